"""arXiv's records by id and by title, in as few requests as the cache allows."""

import logging
from collections.abc import Collection, Iterable

from claimflow.identifiers import split_version
from claimflow.records import Absent, Lookup, Paper, Unavailable
from claimflow.sources.cache import FOREVER
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http
from claimflow.sources.paper_versions import in_light_of, newest
from claimflow.sources.robots import Robots
from claimflow.text import titles

log = logging.getLogger(__name__)


BATCH = 100
# At the 15 s that arXiv's robots.txt asks for, these take a run under eight minutes.
ABS_PAGES = 30
# A paper may be announced at any hour, so its absence is believed only briefly.
ABSENCE_SECONDS = 3600.0
OFFLINE = Unavailable(reason="offline, and neither the library nor the cache has it")


class Metadata:
    """Looks up arXiv's records, and remembers every answer, failures too, for one run."""

    def __init__(self, http: Http, robots: Robots) -> None:
        self._http = http
        self._robots = robots
        self._abs_pages_left = ABS_PAGES
        self._cache = http.cache
        self._service = http.settings.arxiv_api_url
        self._offline = http.settings.offline
        self._max_age = FOREVER if self._offline else http.settings.cache_seconds
        self._known: dict[str, Lookup] = {}
        self._asked: set[str] = set()

    def papers(self, keys: Collection[str], *, refresh: bool = False) -> dict[str, Lookup]:
        """The record of each key, which is an id with or without a version."""
        # Bare ids go first: the latest version tells of withdrawals, and may be the cited one.
        cited = {key: split_version(key) for key in keys}
        self._learn([paper_id for paper_id, _ in cited.values()], refresh=refresh)
        self._learn(
            key
            for key, (paper_id, version) in cited.items()
            if version and _may_have_other(self._known[paper_id], version)
        )
        return {key: self._answer(key) for key in keys}

    def find_title(self, title: str) -> Lookup:
        key = f"title {titles.normalise(title)}"
        if key not in self._known and not self._recall(key, self._max_age):
            with self._cache.lock("arXiv metadata"):
                if key not in self._known and not self._recall(key, self._max_age):
                    self._settle(key, OFFLINE if self._offline else self._search(title))
        return self._known[key]

    def _answer(self, key: str) -> Lookup:
        paper_id, version = split_version(key)
        latest = self._known[paper_id]
        if version is None or not _may_have_other(latest, version):
            return latest
        cited = self._known[key]
        if not isinstance(latest, Paper):
            return cited
        if isinstance(cited, Paper):
            return in_light_of(cited, latest)
        if isinstance(cited, Absent) and version > (latest.version or 0):
            return Absent(reason=f"arXiv has no {key}; the latest is v{latest.version}")
        if "/" in key and not self._offline and version < (latest.version or 0):
            # arXiv is known to fail on earlier versions of old-style ids.
            return latest.model_copy(update={"version": None})
        return cited if isinstance(cited, Unavailable) else Unavailable(reason=cited.reason)

    def _learn(self, keys: Iterable[str], *, refresh: bool = False) -> None:
        wanted = list(dict.fromkeys(keys))
        refresh = refresh and not self._offline
        if not self._lacking(wanted, refresh):
            return
        with self._cache.lock("arXiv metadata"):
            lacking = self._lacking(wanted, refresh)
            for key, answer in self._fetch(lacking).items():
                self._settle(key, answer)
            self._asked.update(lacking)

    def _lacking(self, keys: list[str], refresh: bool) -> list[str]:
        if refresh:
            return [key for key in keys if key not in self._asked]
        return [
            key
            for key in keys
            if key not in self._known
            and not self._recall(key, FOREVER if split_version(key)[1] else self._max_age)
        ]

    def _recall(self, key: str, max_age: float) -> bool:
        entry = f"{self._service} {key}"
        found: Lookup | None = self._cache.load("arxiv", entry, Paper, max_age)
        if found is None and not self._offline:
            believed = min(self._max_age, ABSENCE_SECONDS)
            found = self._cache.load("arxiv-absent", entry, Absent, believed)
        if found is not None:
            self._known[key] = found
        return found is not None

    def _settle(self, key: str, answer: Lookup) -> None:
        entry = f"{self._service} {key}"
        if isinstance(answer, Paper):
            for name in {key, answer.key}:
                self._cache.save("arxiv", f"{self._service} {name}", answer)
        elif earlier := self._cache.load("arxiv", entry, Paper):
            answer = earlier  # arXiv never removes a record, so an old one beats none
        elif isinstance(answer, Absent):
            self._cache.save("arxiv-absent", entry, answer)
        self._known[key] = answer

    def _fetch(self, keys: list[str]) -> dict[str, Lookup]:
        """arXiv's answer for each key. A key is absent only if two sound replies leave it out."""
        if self._offline:
            return dict.fromkeys(keys, OFFLINE)
        answers = self._ask(keys)
        answers |= self._ask([key for key in keys if key not in answers])
        return {key: answers.get(key) or Absent(reason=f"arXiv has no {key}") for key in keys}

    def _ask(self, keys: list[str]) -> dict[str, Lookup]:
        fragile = {key for key in keys if "/" in key and split_version(key)[1]}
        sound = [key for key in keys if key not in fragile]
        batches = [sound[start : start + BATCH] for start in range(0, len(sound), BATCH)]
        answers: dict[str, Lookup] = {}
        for batch in (*batches, *([key] for key in sorted(fragile))):
            log.info("asking arXiv for %d papers", len(batch))
            answers |= self._ask_batch(batch)
        return answers

    def _ask_batch(self, keys: list[str]) -> dict[str, Lookup]:
        from claimflow.sources.arxiv_api import Rejected, by_ids

        try:
            papers = by_ids(self._http, keys)
        except Fault as fault:
            failed: dict[str, Lookup] = dict.fromkeys(keys, Unavailable(reason=str(fault)))
            if self._http.is_busy(self._service):
                return failed | self._ask_abs_pages(keys)
            blamed = fault.explanation if isinstance(fault, Rejected) else ""
            innocent = [key for key in keys if key not in blamed]
            if not 0 < len(innocent) < len(keys):
                return failed
            return {key: failed[key] for key in keys if key in blamed} | self._ask_batch(innocent)
        return {key: paper for key in keys if (paper := _match(key, papers))}

    def _ask_abs_pages(self, keys: list[str]) -> dict[str, Paper]:
        """Records from the `/abs` pages, for the papers that the cache has no record of at all."""
        from claimflow.sources.arxiv_abs import from_abs_page

        new = [key for key in keys if not self._cache.read("arxiv", f"{self._service} {key}")]
        asked = new[: self._abs_pages_left]
        self._abs_pages_left -= len(asked)
        if asked:
            log.info("arXiv's API is busy; reading the pages of %d papers instead", len(asked))
        papers = {key: from_abs_page(self._http, self._robots, key) for key in asked}
        return {key: paper for key, paper in papers.items() if paper}

    def _search(self, title: str) -> Lookup:
        from claimflow.sources.arxiv_api import TITLE_RESULTS, by_title

        terms = titles.words(title)
        if terms and all(ord(letter) < 0x2E80 for letter in "".join(terms)):
            for loosely in (False, True):
                try:
                    papers = {p.id: p for p in by_title(self._http, title, loosely=loosely)}
                except Fault as fault:
                    return Unavailable(reason=str(fault))
                known = ((paper.id, titles.normalise(paper.title)) for paper in papers.values())
                if paper_id := titles.best_match(title, known):
                    return papers[paper_id]
                if not loosely and len(papers) >= TITLE_RESULTS:
                    return Unavailable(reason="too many titles on arXiv hold these words")
        return Absent(reason="no one paper on arXiv has this title")


def _may_have_other(latest: Lookup, version: int) -> bool:
    if isinstance(latest, Paper):
        return latest.version not in (version, None)
    return isinstance(latest, Unavailable)


def _match(key: str, papers: list[Paper]) -> Paper | None:
    paper_id, version = split_version(key)
    return newest(p for p in papers if p.id == paper_id and version in (None, p.version))
