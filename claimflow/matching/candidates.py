"""For each claim that a brief rests on one source, the figures that it may be about."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from claimflow.matching.doubt import WordOverlap
from claimflow.matching.features import (
    rank_features,
    reading_features,
    telling_words,
    word_features,
)
from claimflow.matching.index import FigureIndex, Floats
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import Agreement, compare, same_dimension
from claimflow.quantities.figure import Figure

_MOST_AGREEING = 40


class Candidates(NamedTuple):
    """The figures that a claim may be about, each with its agreement and its row of features.

    The first `shortlisted` were chosen by their words, and the rest for having the value.
    """

    figures: list[Figure]
    agreements: list[Agreement | None]
    is_quoted: list[bool]
    """Whether another number of the claim's sentence has this figure's value."""
    shortlisted: int
    features: Floats
    overlap: WordOverlap


class CandidateFinder:
    """Finds each claim's candidates. A figure that one claim quotes is less likely another's."""

    def __init__(
        self, claims: Sequence[Figure], index: FigureIndex, vocabulary: Vocabulary
    ) -> None:
        self._index, self._vocabulary = index, vocabulary
        self._agreeing = {claim: index.agreeing(claim.quantity) for claim in claims}
        self._by_quantity = {id(claim.quantity): found for claim, found in self._agreeing.items()}
        self._quoted = Counter(at for found in self._agreeing.values() for at in _exact(found))
        self._telling = [claim for claim in claims if _is_telling(claim)]
        self._found = sum(bool(_exact(self._agreeing[claim])) for claim in self._telling)

    def of(self, claim: Figure) -> Candidates:
        index, quantity = self._index, claim.quantity
        words = index.words_of(claim)
        agreeing = self._agreeing[claim]
        relevance = index.relevance(words)
        shortlist = index.shortlist(quantity, relevance)
        by_value = sorted(
            agreeing.keys() - {*shortlist}, key=lambda at: (not agreeing[at].is_exact, at)
        )
        positions = shortlist + by_value[:_MOST_AGREEING]
        figures = [index.source.figures[at] for at in positions]
        telling = telling_words(words, index)
        near_value = {key for at in agreeing for key in telling if key in index.windows[at]}
        overlap = WordOverlap(
            words=sum(telling.values()),
            unknown_words=sum(weight for key, weight in telling.items() if key not in index.keys),
            shared_words=sum(weight for key, weight in telling.items() if key in near_value),
        )
        if not positions:
            return Candidates([], [], [], 0, np.zeros((0, 0), dtype=np.float32), overlap)
        competing = [
            rank < len(shortlist) and same_dimension(quantity, figure.quantity)
            for rank, figure in enumerate(figures)
        ]
        of_brief = self._brief_features(claim, positions, competing)
        said = index.said(words) if any(figure.table for figure in figures) else {}
        features = [
            of_brief,
            rank_features(relevance[positions], figures, competing),
            word_features(words, positions, competing, index),
            reading_features(claim, words, positions, len(shortlist), index, self._vocabulary),
            np.array(index.headers.features(said, figures), dtype=np.float32),
        ]
        return Candidates(
            figures,
            [
                agreeing.get(at) or compare(quantity, f.quantity)
                for at, f in zip(positions, figures, strict=True)
            ],
            (of_brief[:, 0] > 0).tolist(),
            len(shortlist),
            np.hstack(features),
            overlap,
        )

    def _brief_features(self, claim: Figure, positions: list[int], competing: list[bool]) -> Floats:
        """For each candidate, features from the other numbers of the sentence and of the brief."""
        own = _exact(self._agreeing[claim])
        beside = [
            _exact(found)
            for other in claim.neighbours[:_MOST_AGREEING]
            if other is not claim.quantity
            and (found := self._by_quantity.get(id(other))) is not None
        ]
        taken = Counter(at for found in beside for at in found)
        others = len(self._telling) - _is_telling(claim)
        confirmed = self._found - (_is_telling(claim) and bool(own))
        free = [
            at
            for at, competes in zip(positions, competing, strict=True)
            if competes and not taken[at]
        ]
        shared = (
            len(beside),
            sum(not found for found in beside),
            confirmed,
            others - confirmed,
            (confirmed + 0.5) / (others + 1),
            sum(competing),
            len(free),
        )
        figures = self._index.source.figures
        # A place counts for a number beside the claim by its share of that number's finds.
        company: Counter[Hashable] = Counter()
        for finds in beside:
            for place in {place for at in finds for place in figures[at].places}:
                company[place] += 1 / len(finds) ** 0.5
        rows = [
            (
                taken[at],
                self._quoted[at] - (at in own),
                *(company[place] for place in figures[at].places),
                *shared,
            )
            for at in positions
        ]
        return np.array(rows, dtype=np.float32)


def _exact(agreeing: dict[int, Agreement]) -> set[int]:
    return {at for at, agreement in agreeing.items() if agreement.is_exact}


def _is_telling(claim: Figure) -> bool:
    """Whether finding a claim's value in a source shows that the writer read that source."""
    return claim.quantity.dimension != "number" or claim.quantity.digits > 1
