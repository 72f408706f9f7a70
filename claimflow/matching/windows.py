"""The words around a figure, sorted by where they stand. The figure's own value is left out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from claimflow.matching.lexicon import Lexicon
from claimflow.quantities import Quantity
from claimflow.quantities.figure import Figure
from claimflow.quantities.quantity import OWN, SHARED, size_term
from claimflow.text.folding import fold
from claimflow.text.sentences import clause_span
from claimflow.text.spans import share_text
from claimflow.text.words import Word, stem, words

_ADJACENT = 3
_NEARBY = 12
_MOST_NEIGHBOURS = 24
_LONGEST_CONTEXT = 400
# Where one entry of a list ends and the next begins, the strongest first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r";|\bwh(?:ile|ereas)\b",
        r"\bvs\b|\bversus\b|compared",
        r"\band\b|[,，、和]",
        r"\(",
    )
]
_PUNCTUATION = re.compile(r"[，;。、]|,(?!\d)|\. |$")


class Window(IntEnum):
    BEFORE = 0
    """The few words just before the figure."""
    AFTER = auto()
    LEFT = auto()
    """The words back to the previous figure, that one included."""
    RIGHT = auto()
    """The words on to the next figure or comma."""
    CLAUSE = auto()
    PHRASE = auto()
    """The words that are nearer to the figure than to any other of its dimension."""
    OWN = auto()
    """The terms that the grammar gives to the figure. `NEAR` adds those of shared phrases."""
    NEAR = auto()
    BASELINE = auto()
    CONDITION = auto()
    SENTENCE = auto()
    ROW = auto()
    COLUMN = auto()
    CONTEXT = auto()
    """The figure's sentence and all the text around that."""
    NAME = auto()
    """The names of the figure's phrase. `NUMBER` holds the numbers of that phrase."""
    NUMBER = auto()
    VALUES = auto()
    """The other figures of its sentence or row."""
    SCOPE = auto()
    """Its heading, or its table's caption."""


class Surroundings(NamedTuple):
    """For each key, the windows that hold it, as bits. A translation has a strength under 1."""

    windows: dict[str, int]
    strength: dict[str, float]


def mask(*windows: Window) -> int:
    return sum(1 << window for window in windows)


(_BEFORE, _AFTER, _LEFT, _RIGHT, _CLAUSE, _PHRASE, _OWN, _NEAR, _BASELINE, _CONDITION, _SENTENCE,
 _ROW, _COLUMN, _CONTEXT, _NAME, _NUMBER, _VALUES, _SCOPE) = map(mask, Window)  # fmt: skip
_ANYWHERE = _SENTENCE | _CONTEXT
_HEADER = _CLAUSE | _PHRASE | _OWN | _NEAR | _ANYWHERE


def surroundings(figure: Figure, lexicon: Lexicon) -> Surroundings:
    windows: dict[str, int] = {}
    for keys, bits in _placed(figure):
        for key in keys:
            windows[key] = windows.get(key, 0) | bits
    strength: dict[str, float] = {}
    translated: dict[str, int] = {}
    for key, bits in windows.items():
        for english, weight in lexicon.translations.get(key, {}).items():
            translated[english] = translated.get(english, 0) | bits
            if english not in windows and weight > strength.get(english, 0):
                strength[english] = weight
    for english, bits in translated.items():
        windows[english] = windows.get(english, 0) | bits
    return Surroundings(windows, strength)


def in_order(windows: dict[str, int]) -> dict[str, int]:
    """By key. Sums in the order of a set would differ between runs, and so might a verdict."""
    return dict(sorted(windows.items()))


def number_keys(quantity: Quantity) -> set[str]:
    """The keys of a figure as a word: the `32` of `batch 32`, the `70b` of `700 亿`."""
    size = quantity.scale if quantity.dimension != "number" else 1
    return {size_term(quantity.value / size), size_term(quantity.high / size)}


def _placed(figure: Figure) -> Iterator[tuple[Iterable[str], int]]:
    quantity = figure.quantity
    at = next((n for n, other in enumerate(figure.neighbours) if other is quantity), 0)
    nearby = figure.neighbours[max(0, at - _MOST_NEIGHBOURS) : at + _MOST_NEIGHBOURS]
    others = [other for other in nearby if other is not quantity]
    for other in others:
        yield number_keys(other), _VALUES | _ANYWHERE
    # A row's other figures stand in other cells, so their offsets say nothing here.
    here = [o for o in others if figure.sentence[o.start : o.end] == o.text]
    yield from _in_sentence(figure, [o for o in here if not share_text(o, quantity)])
    for term, closeness in quantity.term_weights.items():
        if not term[0].isdigit() or term[-1].isalpha():
            bits = _OWN | _NEAR if closeness >= OWN else _NEAR if closeness >= SHARED else 0
            bits |= _BASELINE if term in quantity.baseline else 0
            bits |= _CONDITION if term in quantity.condition else 0
            yield (stem(term),), bits | _ANYWHERE
    for headers, axis in ((figure.row, _ROW | _LEFT), (figure.column, _COLUMN | _RIGHT)):
        for word in (word for header in headers for word in _words(header)[1]):
            yield word.keys, axis | _HEADER | _kind(word)
    for text in figure.context:
        yield _context_keys(text), _CONTEXT
    for text in figure.context[1:] if figure.table else figure.context[-1:]:
        yield _context_keys(text), _SCOPE


def _in_sentence(figure: Figure, others: Sequence[Quantity]) -> Iterator[tuple[Iterable[str], int]]:
    quantity = figure.quantity
    folded, found = _words(figure.sentence)
    start, end = quantity.start, quantity.end
    earlier = [other for other in others if other.start < start]
    later = [other for other in others if other.start > start]
    stop = _PUNCTUATION.search(folded, min(end, len(folded)))
    right = min([stop.start() if stop else end, *(other.start + 1 for other in later[:1])])
    left = earlier[-1].start if earlier else 0
    clause = clause_span(folded, start)
    phrase = _phrase(folded, quantity, earlier, later)
    spans = [(other.start, other.end) for other in (quantity, *others)]
    placed = [word for word in found if not any(a <= word.start < b for a, b in spans)]
    placed += [Word(other.start, tuple(number_keys(other))) for other in others]
    placed.sort()
    before = [word for word in reversed(placed) if word.start < start]
    after = [word for word in placed if word.start > start]
    for side, adjacent, near in ((before, _BEFORE, _LEFT), (after, _AFTER, _RIGHT)):
        distance = 0.0
        for word in side:
            bits = _ANYWHERE
            if left <= word.start < right and distance < _NEARBY:
                bits |= near | adjacent if distance < _ADJACENT else near
            if clause[0] <= word.start < clause[1]:
                bits |= _CLAUSE
            if phrase[0] <= word.start < phrase[1]:
                bits |= _PHRASE | _kind(word)
            yield word.keys, bits
            distance += 1 if word.keys[0].isascii() else 0.5


def _kind(word: Word) -> int:
    return _NUMBER if word.keys[0][0].isdigit() else _NAME if word.is_name else 0


def _phrase(
    folded: str, quantity: Quantity, earlier: Sequence[Quantity], later: Sequence[Quantity]
) -> tuple[int, int]:
    def like(other: Quantity) -> bool:
        return other.dimension == quantity.dimension and other.setting == quantity.setting

    previous, following = (
        next(filter(like, reversed(earlier)), None),
        next(filter(like, later), None),
    )
    return (
        _cut(folded, previous, quantity) if previous else 0,
        _cut(folded, quantity, following) if following else len(folded),
    )


def _cut(folded: str, one: Quantity, other: Quantity) -> int:
    for pattern in _BREAKS:
        if found := list(pattern.finditer(folded, one.end, other.start)):
            return found[-1].start()
    return other.start


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, tuple[Word, ...]]:
    folded = fold(text)
    return folded, tuple(word for word in words(folded) if word.keys)


@lru_cache(maxsize=4096)
def _context_keys(text: str) -> frozenset[str]:
    """The keys of a text near a figure, less decimals, which might be the figure's own value."""
    found = _words(text[:_LONGEST_CONTEXT])[1]
    return frozenset(key for word in found for key in word.keys if "." not in key)
