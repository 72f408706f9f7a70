"""A paper's full text: a saved copy, else arXiv's HTML, else its PDF."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from claimflow.identifiers import split_version
from claimflow.model import Document, Paper, Unavailable
from claimflow.settings import Settings
from claimflow.sources import titles
from claimflow.sources.cache import FOREVER
from claimflow.sources.documents import Content
from claimflow.sources.documents.formats import MAX_BYTES, Format
from claimflow.sources.http import ARXIV_BANS, Policy
from claimflow.sources.library import Library
from claimflow.sources.robots import Robots
from claimflow.sources.store import DocumentStore, Stored
from claimflow.sources.versions import key_of

FORMATS: dict[str, Format] = {"html": "paper.html", "pdf": "pdf"}
SHARED_TITLE_WORDS = 0.3


class FullTexts:
    def __init__(
        self, settings: Settings, library: Library, store: DocumentStore, robots: Robots
    ) -> None:
        self._settings = settings
        self._library = library
        self._store = store
        self._robots = robots

    def read(
        self, paper: Paper, formats: Sequence[str] = ("html", "pdf")
    ) -> Document | Unavailable:
        """A text that seems incomplete serves only if there is no other."""
        reasons, doubtful = [], []
        for found in self._copies(paper, formats):
            if isinstance(found, Unavailable):
                reasons.append(found.reason)
            elif found.content.flaw or _is_another_text(found.content, paper):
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
            found = self._saved(path)
            if isinstance(found, Stored) and found.content.passages:
                content = found.content
                opening = max(content.passages[:10], key=lambda passage: len(passage.text)).text
                title = content.title or content.passages[0].text[:200]
                version = split_version(path.stem)[1]
                return Paper(
                    id=paper_id, version=version, title=title, abstract=content.abstract or opening
                )
        return None

    def _copies(self, paper: Paper, formats: Sequence[str]) -> Iterator[Stored | Unavailable]:
        key = key_of(paper)
        saved = self._library.saved_papers(key)
        yield from (self._saved(path) for path in saved if _kind(path) in formats)
        # A version never changes. A bare id follows the latest.
        fixed = paper.version or self._settings.offline
        max_age = FOREVER if fixed else self._settings.cache_hours * 3600
        urls = {kind: f"{self._settings.arxiv_url}/{kind}/{key}" for kind in formats}
        for url in urls.values():
            if cached := self._store.recall(url, max_age):
                yield cached
        for kind, url in urls.items():
            policy = Policy(
                bans=ARXIV_BANS, max_bytes=MAX_BYTES[FORMATS[kind]], admit=self._robots.delay
            )
            what = f"arXiv's {kind.upper()}"
            yield self._store.fetch(
                url, policy, key=url, max_age=max_age, what=what, form=FORMATS[kind]
            )

    def _saved(self, path: Path) -> Stored | Unavailable:
        return self._store.from_file(path, "pdf" if _kind(path) == "pdf" else "html")


def _kind(path: Path) -> str:
    return "pdf" if path.suffix.lower() == ".pdf" else "html"


def _is_another_text(content: Content, paper: Paper) -> bool:
    """arXiv sometimes converts the wrong file of a submission, such as its template."""
    wanted = set(titles.words(paper.title))
    opening = " ".join([content.title, *(passage.text for passage in content.passages[:20])])
    return len(wanted.intersection(titles.words(opening))) < SHARED_TITLE_WORDS * len(wanted)
