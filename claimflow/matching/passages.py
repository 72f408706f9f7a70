"""Ranks the sentences of a source by the terms that they share with a text, in either language."""

import heapq
import math
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence

from claimflow.matching.excerpts import Excerpt, excerpts
from claimflow.quantities import Vocabulary
from claimflow.records import SourceContent

SOURCES_KEPT = 32
# BM25's usual constants.
SATURATION = 1.2
LENGTH_WEIGHT = 0.75


class Index:
    def __init__(self, sentences: Sequence[Excerpt], vocabulary: Vocabulary) -> None:
        self.excerpts = sentences
        self.abstract = [excerpt for excerpt in sentences if not excerpt.in_body]
        self._vocabulary = vocabulary
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        lengths = []
        for place, excerpt in enumerate(sentences):
            terms = vocabulary.terms(excerpt.text)
            lengths.append(len(terms))
            for term in terms:
                self._places[term].append(place)
        mean = max(sum(lengths), 1) / max(len(lengths), 1)
        self._damping = [
            1 + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / mean)
            for length in lengths
        ]

    def closest(
        self, text: str, count: int, among: Iterable[Excerpt] | None = None
    ) -> list[Excerpt]:
        """The `count` sentences closest to a text, the best first. Each shares a term with it."""
        return self.with_terms(self._vocabulary.terms(text), count, among)

    def with_terms(
        self, terms: frozenset[str], count: int, among: Iterable[Excerpt] | None = None
    ) -> list[Excerpt]:
        scores: defaultdict[int, float] = defaultdict(float)
        for term in sorted(terms & self._places.keys()):
            places = self._places[term]
            rarity = math.log((len(self.excerpts) + 1) / (len(places) + 0.5))
            for place in places:
                scores[place] += rarity / self._damping[place]
        eligible = scores.keys() if among is None else scores.keys() & {e.place for e in among}
        best = heapq.nlargest(count, eligible, key=lambda place: (scores[place], -place))
        return [self.excerpts[place] for place in best]


class Indexes:
    """A cache of the latest sources' indexes: the statements of an item come one after another."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._recent: OrderedDict[tuple[object, ...], Index] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, content: SourceContent) -> Index:
        paper, document = content.paper, content.document
        key = content.source, paper and (paper.title, paper.abstract), document and document.digest
        with self._lock:
            index = self._recent.pop(key, None) or Index(excerpts(content), self._vocabulary)
            self._recent[key] = index
            if len(self._recent) > SOURCES_KEPT:
                self._recent.popitem(last=False)
        return index
