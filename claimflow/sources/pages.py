"""The web pages that a brief cites: a saved copy, else the site, by its rules."""

import re
from urllib.parse import SplitResult, urlsplit

from claimflow.records import Document, Unavailable
from claimflow.sources.cache import FOREVER
from claimflow.sources.documents.formats import MAX_BYTES
from claimflow.sources.faults import Fault
from claimflow.sources.github import GitHub, page_of
from claimflow.sources.http import Http, Policy, Reply
from claimflow.sources.library import Library
from claimflow.sources.robots import Robots
from claimflow.sources.store import DocumentStore, StoredDocument

LEAST_DELAY = 1.0

_LOGIN_PATH = re.compile(r"/(?:log-?in|sign[-_]?(?:in|up)|auth(?:wall|orize)?|sso)(?:[/.]|$)", re.I)


class Pages:
    def __init__(self, http: Http, library: Library, store: DocumentStore, robots: Robots) -> None:
        self._http = http
        self._settings = http.settings
        self._library = library
        self._store = store
        self._robots = robots

    def read(self, url: str) -> Document | Unavailable:
        if path := self._library.saved_page(url):
            found = self._store.from_file(path)
        else:
            found = self._from_site(url.partition("#")[0])
        if isinstance(found, Unavailable):
            return found
        if not path and (page := page_of(url)) and page["kind"] == "pull":
            return found.as_document(url, "its diff and its reviews")
        return found.as_document(url)

    def _from_site(self, url: str) -> StoredDocument | Unavailable:
        settings = self._settings
        # A page read under one list of private hosts is not served under another.
        key = f"{url} {sorted(settings.allow_hosts)}"
        if settings.offline or not settings.fetch_pages:
            why = "offline" if settings.offline else "CLAIMFLOW_FETCH_PAGES is off"
            reason = f"{why}, and neither the library nor the cache has the page"
            return self._store.recall(key, FOREVER) or Unavailable(reason=reason)
        max_age = settings.cache_seconds
        return self._store.fetch(key, lambda: self._download(url), max_age=max_age, what="the page")

    def _download(self, url: str) -> Reply:
        if page := page_of(url):
            return GitHub(self._http).page(page)
        policy = Policy(untrusted=True, max_bytes=MAX_BYTES["html"], admit=self._admit)
        reply = self._http.get(url, policy=policy)
        if reply.url == url:
            return reply
        asked, given = urlsplit(url), urlsplit(reply.url)
        if _LOGIN_PATH.search(given.path):
            raise Fault("the page redirects to a login")
        if asked.hostname == given.hostname and _is_front(given) and not _is_front(asked):
            raise Fault("the page redirects to the front page of its site")
        return reply

    def _admit(self, url: str) -> float:
        if "@" in urlsplit(url).netloc:
            raise Fault("an address with a user name or password is not requested")
        return max(self._robots.admit(url), min(LEAST_DELAY, self._settings.arxiv_delay))


def _is_front(address: SplitResult) -> bool:
    return address.path in ("", "/", "/index.html") and not address.query
