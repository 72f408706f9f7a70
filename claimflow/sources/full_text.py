"""A paper's full text: a saved copy, else arXiv's HTML, else its PDF."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from claimflow.identifiers import split_version
from claimflow.records import Document, Paper, Unavailable
from claimflow.sources.cache import FOREVER
from claimflow.sources.documents.content import CUT_OFF
from claimflow.sources.documents.formats import MAX_BYTES, Format
from claimflow.sources.http import ARXIV_BANS, Http, Policy
from claimflow.sources.library import Library
from claimflow.sources.library_files import key_in_name
from claimflow.sources.robots import Robots
from claimflow.sources.stand_ins import is_paper
from claimflow.sources.store import DocumentStore, StoredDocument

FORMATS: dict[str, Format] = {"html": "paper.html", "pdf": "pdf"}


class FullTexts:
    def __init__(self, http: Http, library: Library, store: DocumentStore, robots: Robots) -> None:
        self._http = http
        self._settings = http.settings
        self._library = library
        self._store = store
        self._robots = robots

    def read(
        self, paper: Paper, formats: Sequence[str] = ("html", "pdf")
    ) -> Document | Unavailable:
        """The first copy of the paper's full text that is whole, else the first that is cut off."""
        reasons, doubtful = [], []
        for found in self._copies(paper, formats):
            if isinstance(found, Unavailable):
                reasons.append(found.reason)
            elif not is_paper(found.content, paper):
                reasons.append("a saved copy is another document")
            elif CUT_OFF in found.content.unread:
                doubtful.append(found)
            else:
                return found.as_document(f"arxiv:{paper.id}")
        if doubtful:
            return doubtful[0].as_document(f"arxiv:{paper.id}")
        return Unavailable(reason="; ".join(dict.fromkeys(reasons)))

    def saved_record(self, key: str) -> Paper | None:
        """The title and abstract of a saved paper, for a library that has no record of it."""
        paper_id, _ = split_version(key)
        for path in self._library.saved_papers(key):
            found = self._store.from_file(path)
            if isinstance(found, StoredDocument) and found.content.passages:
                content = found.content
                opening = max(content.passages[:10], key=lambda passage: len(passage.text)).text
                title = content.title or content.passages[0].text[:200]
                version = split_version(key_in_name(path) or key)[1]
                return Paper(
                    id=paper_id, version=version, title=title, abstract=content.abstract or opening
                )
        return None

    def _copies(
        self, paper: Paper, formats: Sequence[str]
    ) -> Iterator[StoredDocument | Unavailable]:
        key = paper.key
        saved = self._library.saved_papers(key)
        yield from map(self._store.from_file, (path for path in saved if _kind(path) in formats))
        # A version never changes. A bare id follows the latest.
        fixed = paper.version or self._settings.offline
        max_age = FOREVER if fixed else self._settings.cache_seconds
        urls = {kind: f"{self._settings.arxiv_url}/{kind}/{key}" for kind in formats}
        fits = partial(is_paper, paper=paper)
        for url in urls.values():
            if (cached := self._store.recall(url, max_age)) and fits(cached.content):
                yield cached
        for kind, url in urls.items():
            policy = Policy(
                bans=ARXIV_BANS, max_bytes=MAX_BYTES[FORMATS[kind]], admit=self._robots.delay
            )
            yield self._store.fetch(
                url,
                partial(self._http.get, url, policy=policy),
                max_age=max_age,
                what=f"arXiv's {kind.upper()}",
                form=FORMATS[kind],
                fits=fits,
            )


def _kind(path: Path) -> str:
    """Which of arXiv's two copies a saved file stands in for."""
    return "pdf" if path.suffix.lower() == ".pdf" else "html"
