"""`Sources`, through which the pipeline looks up papers, full texts and pages."""

from collections.abc import Iterable

from claimflow.identifiers import is_valid, split_version
from claimflow.records import Document, Lookup, Paper, Unavailable
from claimflow.settings import Settings
from claimflow.sources.full_text import FullTexts
from claimflow.sources.http import Http
from claimflow.sources.library import Library
from claimflow.sources.metadata import Metadata
from claimflow.sources.pages import Pages
from claimflow.sources.robots import Robots
from claimflow.sources.store import DocumentStore


class Sources:
    """Looks up papers and pages. Make one for each run: it remembers failures.

    Threads may share it. Only a faulty library raises (`InputError`). Any other failure is an
    `Unavailable`.
    """

    def __init__(self, settings: Settings) -> None:
        self.http = Http(settings)
        self._library = Library(settings.sources, self.http.cache)
        self._store, robots = DocumentStore(self.http), Robots(self.http)
        self._metadata = Metadata(self.http, robots)
        self._full_texts = FullTexts(self.http, self._library, self._store, robots)
        self._pages = Pages(self.http, self._library, self._store, robots)

    def papers(self, keys: Iterable[str], refresh: bool = False) -> dict[str, Lookup]:
        """The record of each id, versioned or bare. `refresh` asks arXiv again, once a run."""
        local = {key: self._local(key) for key in dict.fromkeys(keys)}
        lacking = [key for key, found in local.items() if found is None]
        remote = self._metadata.papers(lacking, refresh=refresh)
        return {key: found or self._explained(key, remote[key]) for key, found in local.items()}

    def find_titles(self, titles: Iterable[str]) -> dict[str, Lookup]:
        return {
            title: self._library.find_title(title) or self._metadata.find_title(title)
            for title in dict.fromkeys(titles)
        }

    def latest(self, papers: Iterable[Paper]) -> dict[str, Paper]:
        """The newest version of each paper that has since been revised, by id."""
        revised = [p.id for p in papers if p.version and (p.latest_version or 0) > p.version]
        return {
            paper_id: found
            for paper_id, found in self.papers(revised).items()
            if isinstance(found, Paper)
        }

    def full_text(self, paper: Paper) -> Document | Unavailable:
        """The paper's full text, from its HTML or else from its PDF."""
        return self._full_texts.read(paper)

    def pdf(self, paper: Paper) -> Document | Unavailable:
        """The full text from the PDF alone. The HTML can lack part of a paper without a sign."""
        return self._full_texts.read(paper, formats=("pdf",))

    def page(self, url: str) -> Document | Unavailable:
        return self._pages.read(url)

    def kept(self, source: str, digest: str) -> Document | None:
        """The stored document with this digest, from which some evidence was quoted."""
        stored = self._store.by_digest(digest)
        return stored.as_document(source) if stored else None

    def _local(self, key: str) -> Lookup | None:
        if not is_valid(key):
            return Unavailable(reason=f"{key} is not a valid arXiv id")
        return self._library.paper(key) or self._full_texts.saved_record(key)

    def _explained(self, key: str, found: Lookup) -> Lookup:
        if isinstance(found, Unavailable) and (held := self._library.paper(split_version(key)[0])):
            return Unavailable(reason=f"{found.reason}; the library has only {held.key}")
        return found
