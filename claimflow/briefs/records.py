"""What is found in a brief. None of it refers to the outline, so it pickles small."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal

from claimflow.briefs.dates import Day
from claimflow.model import Assertion, Brief, Citation, Doubt, Item, Mention
from claimflow.quantities import Quantity

Place = tuple[Mention, str]
"""A mention, and the sentence that it stands in."""


@dataclass(frozen=True, slots=True)
class Figure:
    """A quantity where it is written. `block` is alike for the figures of one paragraph or row.

    `work` is the source or the item that it is about. It is a `restatement` if it stands in a
    heading, a summary or a doubt, rather than in the body of that item.
    """

    mention: Mention
    quantity: Quantity
    sentence: str
    block: int
    table: tuple[int, int] | None = None
    """Where the header of its table begins."""
    work: str = ""
    restatement: bool = False
    wording: frozenset[str] = frozenset()
    """The content words of its clause, kept for a count, which has no metric to go by."""
    aside: bool = False
    """The words around it suggest the author's own figure, a supposition or a third party's."""
    earlier: tuple[Quantity, ...] = ()
    """The amounts of its dimension that earlier sentences of its item give."""


@dataclass(frozen=True, slots=True)
class Pair:
    """`ordered` says that `before` is the starting value, and `part` that it is the whole."""

    before: Figure
    after: Figure
    ordered: bool
    part: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    """A percentage, ratio or difference, and the pairs of values that it may follow from.

    Unless it is `certain`, the figure may be about something else. The changes of one table
    column share a `series`. `words` are those around the figure.
    """

    stated: Figure
    pairs: list[Pair]
    certain: bool
    words: str
    series: int | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    """One way to count, such as 5 `items` at lines 10, 20, 30, 40 and 50."""

    what: str
    count: int
    lines: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Count:
    """What a brief says of itself.

    If no tally agrees, a `firm` count is wrong and a `likely` one needs a look. A `possible` one
    was then about something else.
    """

    mention: Mention
    sentence: str
    noun: str
    stated: int
    tallies: list[Tally]
    reading: Literal["firm", "likely", "possible"]
    at_least: bool = False

    def allows(self, held: int) -> bool:
        return held >= self.stated if self.at_least else held == self.stated


@dataclass(frozen=True, slots=True)
class Event:
    """Something is said to have happened to `subject` on a day."""

    mention: Mention
    sentence: str
    subject: str
    what: str
    day: Day
    names: frozenset[str] = frozenset()
    wording: frozenset[str] = frozenset()
    """The words around the date, which stand in for an empty `subject` or `what`."""


@dataclass(frozen=True, slots=True)
class Slip:
    """Places that should agree and seem not to, where only a person can tell."""

    rule: str
    key: str
    reason: str
    places: list[Place]


@dataclass(frozen=True, slots=True)
class Extraction:
    """`figures` is parallel to `numbers`. `titles` are the titles of papers to look up."""

    brief: Brief
    title: str
    date: dt.date | None
    items: list[Item]
    citations: list[Citation]
    numbers: list[Assertion]
    statements: list[Assertion]
    doubts: list[Doubt]
    titles: list[str]
    visible: list[str]
    """The brief's lines, with all that a reader does not see blanked."""
    figures: list[Figure]
    changes: list[Change]
    counts: list[Count]
    events: list[Event]
    slips: list[Slip]

    @property
    def arxiv_ids(self) -> list[str]:
        """The valid keys to fetch."""
        return list(dict.fromkeys(c.ref.key for c in self.citations if c.ref.kind == "arxiv"))
