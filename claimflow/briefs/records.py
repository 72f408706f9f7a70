"""What is found in a brief. None of it refers to the outline, so it pickles small."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from pydantic import InstanceOf

from claimflow.briefs.dates import Day
from claimflow.model import Mention
from claimflow.quantities import Quantity
from claimflow.quantities.figure import Figure
from claimflow.records import Assertion, Brief, Citation, FlagText, Item, Ref

Place = tuple[Mention, str]
"""A mention, and the sentence that it stands in."""


class Stance(IntEnum):
    ASSERTED = 0
    QUOTED = 1
    """It may only be mentioned: in quotation marks, in a question or ahead of a correction."""
    CORRECTING = 2
    """Its sentence says that something is wrong, which may be this."""
    WITHDRAWN = 3
    """As 9× is in `We said 9×, but it is 3×`. Such a figure is no claim."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BriefFigure(Figure):
    """A figure of a brief, with its place in the file and the sources that it may rest on."""

    mention: Mention
    stance: Stance = Stance.ASSERTED
    block: int
    """The same for the figures of one paragraph or row."""
    refs: Sequence[Ref] = ()
    """The likeliest source first."""
    notes: Sequence[str] = ()
    """The paths of the local notes that it may rest on."""
    via: str = ""
    """Where the brief cites nothing: how a source was come by."""
    topic: str = ""
    """The title of its item."""
    work: str = ""
    """The source or the item that it is about."""
    restatement: bool = False
    """It stands in a heading, a summary or a flag, and not in the body of that item."""
    wording: frozenset[str] = frozenset()
    """The content words of its clause, kept for a count, which has no metric to go by."""
    may_be_own: bool = False
    """The words around it suggest the author's own figure, a supposition or a third party's."""

    @property
    def assertion(self) -> Assertion:
        """As a reader of prose is shown it."""
        return Assertion(
            mention=self.mention,
            sentence=self.sentence,
            start=self.quantity.start,
            end=self.quantity.end,
            context=[*self.column, *self.row, *self.context],
            topic=self.topic,
            refs=list(self.refs),
        )


class BriefFlag(FlagText):
    """A flag of a brief, with the quantities that were found in it."""

    prose: str
    """Without markup. In a table under it, each cell follows its header, as in `TTFT 80 ms`."""
    quantities: list[InstanceOf[Quantity]]
    """Their offsets are into `prose`."""
    line_at: dict[int, int]
    """For the start of each quantity, its line in the file."""


@dataclass(frozen=True, slots=True)
class BriefSentence:
    """A sentence or a cell as a reader sees it, with all its quantities, be they claims or not."""

    line: int
    text: str
    quantities: Sequence[Quantity]
    header: str
    """Of a cell's column."""
    block: int
    """The line on which its paragraph or its row begins."""
    section: int
    """That of the heading or the line that it stands under."""
    stance: Stance = Stance.ASSERTED


@dataclass(frozen=True, slots=True)
class Pair:
    """`ordered` says that `before` is the starting value, and `part` that it is the whole."""

    before: BriefFigure
    after: BriefFigure
    ordered: bool
    part: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    """A percentage, ratio or difference, and the pairs of values that it may follow from.

    Unless it is `certain`, the figure may be about something else. The changes of one table
    column share a `series`. `words` are those around the figure.
    """

    stated: BriefFigure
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
class DatedEvent:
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
class Inconsistency:
    """Places that should agree and seem not to, where only a person can tell."""

    rule: str
    key: str
    reason: str
    places: list[Place]


@dataclass(frozen=True, slots=True)
class ParsedBrief:
    """All that is found in a brief. `titles` are the titles of papers to look up."""

    brief: Brief
    title: str
    date: dt.date | None
    author: str | None
    items: list[Item]
    citations: list[Citation]
    sentences: list[BriefSentence]
    numbers: list[BriefFigure]
    other_figures: list[BriefFigure]
    """Counts that are no claims, until they repeat a wrong figure or have drifted."""
    statements: list[Assertion]
    unsourced_prose: list[Assertion]
    """Sentences that are no statements, but may rest on a note or repeat what was ruled wrong."""
    notes: dict[str, list[Place]]
    """Where each local note is cited, by its path."""
    doubts: list[BriefFlag]
    titles: list[str]
    visible: list[str]
    """The brief's lines, with all that a reader does not see blanked."""
    changes: list[Change]
    counts: list[Count]
    events: list[DatedEvent]
    inconsistencies: list[Inconsistency]

    @property
    def arxiv_ids(self) -> list[str]:
        """The valid keys to fetch."""
        refs = [*(c.ref for c in self.citations), *(r for n in self.numbers for r in n.refs)]
        return list(dict.fromkeys(ref.key for ref in refs if ref.kind == "arxiv"))
