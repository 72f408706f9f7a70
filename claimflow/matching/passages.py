"""Ranks the sentences of a source by the terms that they share with a text, in either language."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from claimflow.matching.excerpts import Excerpt, excerpts
from claimflow.quantities import Vocabulary
from claimflow.records import Document, Paper, SourceContent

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


def sentence_index(content: SourceContent, vocabulary: Vocabulary) -> Index:
    """A source's index. The latest are kept, as the statements of an item come together."""
    return _index(content.source, content.paper, content.document, vocabulary)


@lru_cache(maxsize=SOURCES_KEPT)
def _index(
    source: str, paper: Paper | None, document: Document | None, vocabulary: Vocabulary
) -> Index:
    return Index(excerpts(SourceContent(source=source, paper=paper, document=document)), vocabulary)
