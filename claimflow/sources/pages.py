"""The web pages that a brief cites: a saved copy, else the site, by its rules."""

import re
from urllib.parse import urlsplit

from claimflow.model import Document, Unavailable
from claimflow.settings import Settings
from claimflow.sources.cache import FOREVER
from claimflow.sources.documents import Unreadable
from claimflow.sources.documents.formats import MAX_BYTES, Format
from claimflow.sources.faults import Fault
from claimflow.sources.http import Policy
from claimflow.sources.library import Library
from claimflow.sources.robots import Robots
from claimflow.sources.store import DocumentStore, Stored

SAVED_FORMATS: dict[str, Format] = {".md": "md", ".markdown": "md", ".txt": "md", ".pdf": "pdf"}
LEAST_DELAY = 1.0

_LOGIN_PATH = re.compile(r"/(?:log-?in|sign[-_]?(?:in|up)|auth(?:wall|orize)?|sso)(?:[/.]|$)", re.I)


class Pages:
    def __init__(
        self, settings: Settings, library: Library, store: DocumentStore, robots: Robots
    ) -> None:
        self._settings = settings
        self._library = library
        self._store = store
        self._robots = robots

    def read(self, url: str) -> Document | Unavailable:
        if path := self._library.saved_page(url):
            found = self._store.from_file(path, SAVED_FORMATS.get(path.suffix.lower(), "html"))
        else:
            found = self._from_site(url.partition("#")[0])
        return found if isinstance(found, Unavailable) else found.as_document(url)

    def _from_site(self, url: str) -> Stored | Unavailable:
        settings = self._settings
        # A page read under one list of private hosts is not served under another.
        key = f"{url} {sorted(settings.allow_hosts)}"
        if settings.offline or not settings.fetch_pages:
            why = "offline" if settings.offline else "CLAIMFLOW_FETCH_PAGES is off"
            reason = f"{why}, and neither the library nor the cache has the page"
            return self._store.recall(key, FOREVER) or Unavailable(reason=reason)

        def vet(final_url: str) -> None:
            if final_url != url and _LOGIN_PATH.search(urlsplit(final_url).path):
                raise Unreadable("redirects to a login")

        policy = Policy(untrusted=True, max_bytes=MAX_BYTES["html"], admit=self._admit)
        max_age = settings.cache_hours * 3600
        return self._store.fetch(url, policy, key=key, max_age=max_age, what="the page", vet=vet)

    def _admit(self, url: str) -> float:
        if "@" in urlsplit(url).netloc:
            raise Fault("an address with a user name or password is not requested")
        return max(self._robots.admit(url), min(LEAST_DELAY, self._settings.arxiv_delay))
