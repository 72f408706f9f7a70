"""The user's own sources, which are read before the network."""

from pathlib import Path

from claimflow.identifiers import page_key, split_version
from claimflow.model import stamp_of
from claimflow.records import Paper
from claimflow.settings import Settings
from claimflow.sources.cache import Cache
from claimflow.sources.library_files import survey
from claimflow.sources.paper_versions import in_light_of, newest
from claimflow.sources.record_file import RecordFile
from claimflow.text.titles import best_match


def library_stamp(settings: Settings) -> str:
    """A fingerprint that changes when a file of the library is added, changed or removed."""
    return stamp_of(survey(settings.sources))


class Library:
    def __init__(self, paths: list[Path], cache: Cache) -> None:
        self._files = survey(paths)
        self._records = [RecordFile(path, cache) for path in self._files.records]

    def versions(self, paper_id: str) -> list[Paper]:
        return [paper for file in self._records for paper in file.versions(paper_id)]

    def paper(self, key: str) -> Paper | None:
        """The cited version, else a record that stands for any. A bare id means the newest."""
        paper_id, version = split_version(key)
        held = self.versions(paper_id)
        latest = newest(held)
        if version is None or latest is None:
            return latest
        cited = newest(paper for paper in held if paper.version in (version, None))
        return cited and in_light_of(cited, latest)

    def find_title(self, title: str) -> Paper | None:
        candidates = (pair for file in self._records for pair in file.titles_like(title))
        paper_id = best_match(title, candidates)
        return self.paper(paper_id) if paper_id else None

    def saved_papers(self, key: str) -> list[Path]:
        """The saved files of the cited version, else those that stand for any; HTML before PDF."""
        paper_id, version = split_version(key)
        names = [key, paper_id]
        if version is None:
            saved = map(split_version, self._files.papers)
            last = max((number or 0 for held, number in saved if held == paper_id), default=0)
            names = [paper_id, f"{paper_id}v{last}"]
        found = next(filter(None, map(self._files.papers.get, names)), [])
        return sorted(found, key=lambda path: path.suffix.lower() == ".pdf")

    def saved_page(self, url: str) -> Path | None:
        return self._files.pages.get(page_key(url))
