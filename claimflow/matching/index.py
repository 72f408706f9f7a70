"""A source's figures, ready to be searched by their words and by their values."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from claimflow.matching.abbreviations import find_long_forms, with_other_forms
from claimflow.matching.headers import Headers
from claimflow.matching.lexicon import Lexicon
from claimflow.matching.source import Source
from claimflow.matching.windows import Surroundings, Window, in_order, mask, surroundings
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import TRUNCATION, Agreement, compare, stands_for
from claimflow.quantities.figure import Figure
from claimflow.quantities.quantity import RELATIVE, UNITLESS
from claimflow.text.words import keys_of

Floats = NDArray[np.float32]

SHORTLIST = 36
"""How many figures of a source are scored for a claim, apart from those that have its value."""

_BITS = np.arange(len(Window))
CLOSE = mask(Window.OWN, Window.PHRASE)
_HEADERS = mask(Window.ROW, Window.COLUMN)
_SAME_SENTENCE = mask(Window.SENTENCE)


def unpack(masks: NDArray[np.int32]) -> Floats:
    """The masks with a new last axis, which has a 1 for each window that a mask holds."""
    return ((masks[..., None] >> _BITS) & 1).astype(np.float32)


def may_pair(claim: Quantity, source: Quantity) -> bool:
    """Whether a claim could be a source's quantity, be mistaken for it, or follow from it."""
    dimensions = {claim.dimension, source.dimension}
    return len(dimensions) == 1 or claim.dimension in UNITLESS or source.dimension == "number"


class FigureIndex:
    def __init__(self, source: Source, lexicon: Lexicon) -> None:
        self.source = source
        self.lexicon = lexicon
        self.name_keys = keys_of(source.name)
        self.windows = [surroundings(figure, lexicon).windows for figure in source.figures]
        for windows in self.windows:
            # "We" and "ours" stand for the source's own system.
            if bits := windows.get("we", 0) | windows.get("our", 0):
                windows.update({key: windows.get(key, 0) | bits for key in self.name_keys})
        self.windows = list(map(in_order, self.windows))
        self.keys = frozenset().union(*self.windows, self.name_keys)
        """All the words near any figure."""
        self._posting = cache(self._find_posting)
        self.headers = Headers(source.figures, self.windows, lexicon.rarity)
        self.total = cache(self._total)
        captions = dict.fromkeys(text for f in source.figures if f.table for text in f.context)
        self._long_forms = find_long_forms([*captions, *(p.text for p in source.passages)])
        self._headers = frozenset(
            key for windows in self.windows for key, bits in windows.items() if bits & _HEADERS
        )

    def words_of(self, claim: Figure) -> Surroundings:
        """The words around a claim, also as this source may write them."""
        words = surroundings(claim, self.lexicon)
        return with_other_forms(words, self._long_forms, self._headers)

    def _total(self, position: int) -> Floats:
        """For each window of a figure, the summed rarity of its words."""
        windows, rarity = self.windows[position], self.lexicon.rarity
        weights = np.array([rarity.get(key, 1) for key in windows], dtype=np.float32)
        return weights @ unpack(np.fromiter(windows.values(), np.int32))

    def said(self, words: Surroundings) -> dict[str, float]:
        """A claim's words, each weighed by its rarity and by how near it stands."""
        rarity, strength = self.lexicon.rarity, words.strength
        return {
            key: rarity.get(key, 1) * _nearness(bits) * strength.get(key, 1)
            for key, bits in words.windows.items()
        }

    def relevance(self, words: Surroundings) -> Floats:
        """For each figure, how many rare words it shares with a claim. Long phrases count less."""
        scores = np.zeros(len(self.windows), dtype=np.float32)
        for key, bits in words.windows.items():
            if key in self._places:
                positions, weights = self._posting(key)
                scores[positions] += weights * (_nearness(bits) * words.strength.get(key, 1))
        return scores / self._lengths

    def shortlist(self, claim: Quantity, relevance: Floats) -> list[int]:
        """The positions of the most relevant figures. Prose and cells each get their share."""
        figures = self.source.figures
        if len(figures) <= SHORTLIST:
            return [at for at, figure in enumerate(figures) if may_pair(claim, figure.quantity)]
        same = (self._dimensions == claim.dimension) | (self._dimensions == "number")
        scores = relevance * np.where(same, 1, 0.6 if claim.dimension in RELATIVE else 0)
        best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        cells, prose = best[self._is_cell[best]], best[~self._is_cell[best]]
        prose = prose[: max(SHORTLIST // 3, SHORTLIST - len(cells))]
        return [*prose.tolist(), *cells[: SHORTLIST - len(prose)].tolist()]

    def agreeing(self, claim: Quantity) -> dict[int, Agreement]:
        """The figures that have the claim's value. In a long source, not those that restate it."""
        figures = self.source.figures
        positions: range | list[int] = range(len(figures))
        if len(figures) > SHORTLIST:
            low, high = stands_for(claim, claim.high)
            low, high = low * (1 - 2 * TRUNCATION), high * (1 + 2 * TRUNCATION)
            near = np.zeros(len(figures), dtype=bool)
            for size in {1, claim.scale, 100, 0.01}:
                near |= ((low / size <= self._values) & (self._values <= high / size)).any(axis=1)
            positions = np.flatnonzero(near).tolist()
        compared = ((at, compare(claim, figures[at].quantity)) for at in positions)
        return {at: found for at, found in compared if found}

    @cached_property
    def _dimensions(self) -> NDArray[np.str_]:
        return np.array([figure.quantity.dimension for figure in self.source.figures])

    @cached_property
    def _is_cell(self) -> NDArray[np.bool_]:
        return np.array([bool(figure.table) for figure in self.source.figures])

    @cached_property
    def _lengths(self) -> Floats:
        rarity = self.lexicon.rarity
        sums = [
            sum(rarity.get(key, 1) for key, bits in windows.items() if bits & CLOSE)
            for windows in self.windows
        ]
        return np.sqrt(np.array(sums, dtype=np.float32) + 3)

    @cached_property
    def _values(self) -> NDArray[np.float64]:
        quantities = (figure.quantity for figure in self.source.figures)
        return np.array([(q.value, q.high, q.high / q.scale) for q in quantities])

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for position, windows in enumerate(self.windows):
            for key in windows:
                found[key].append(position)
        return dict(found)

    def _find_posting(self, key: str) -> tuple[NDArray[np.intp], Floats]:
        """The figures that a word stands near, and how much that tells of each."""
        positions = self._places[key]
        nearness = np.array([_nearness(self.windows[at][key]) for at in positions], np.float32)
        weight = self.lexicon.rarity.get(key, 1) * np.log1p(len(self.windows) / len(positions))
        return np.array(positions), nearness * float(weight)


def _nearness(bits: int) -> float:
    return 1 if bits & CLOSE else 0.5 if bits & _SAME_SENTENCE else 0.25
