"""A quantity of a document, with the words around it and how near they stand."""

from dataclasses import dataclass

from claimflow.checks.body.words import Word
from claimflow.model import Cell, Passage, Table
from claimflow.quantities import Quantity

# How near a word stands. Its own clause, row or column counts 1.
SENTENCE = 0.75
CAPTION = 0.7
HEADING = 0.55
PARAGRAPH = 0.45
MENTION = 0.4
SECTION = 0.25
SUBJECT_OF_PROSE = 0.7
SUBJECT_OF_TABLE = 0.45

Ring = tuple[float, frozenset[str]]


@dataclass(frozen=True, eq=False)
class Axis:
    """The headers of one row or column. `telling` are those words that not all others share."""

    keys: frozenset[str]
    telling: tuple[Word, ...]
    is_implied: bool
    """Without telling words it needs no naming: it is the only one, or the others' plain form."""
    family: frozenset[str]
    """The keys of all rows, or of all columns."""


@dataclass(frozen=True, eq=False)
class Place:
    """`passage` is its sentence or cell. `rings` are the sets of keys around it, nearest first."""

    quantity: Quantity
    passage: Passage
    rings: tuple[Ring, ...]
    names: tuple[Word, ...] = ()
    """The names and metrics in its sentence or its caption."""
    table: Table | None = None
    cell: Cell | None = None
    axes: tuple[Axis, ...] = ()
    before: tuple[Word, ...] = ()
    after: tuple[Word, ...] = ()
    """The words of its own phrase, on each side."""
    elsewhere: frozenset[str] = frozenset()
    """The keys of the phrases of the like numbers next to it."""

    def nearness(self, word: Word) -> float:
        for near, keys in self.rings:
            if not keys.isdisjoint(word.keys):
                return near
        return 0

    def is_with(self, other: "Place") -> bool:
        """Whether both are in one table, or in one sentence."""
        return self.table is other.table if self.table else self.passage is other.passage

    def shares_axis(self, other: "Place") -> bool:
        return any(ours is theirs for ours, theirs in zip(self.axes, other.axes, strict=False))
