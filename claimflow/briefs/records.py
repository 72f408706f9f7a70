"""The records of what is found in a brief. None refers to the outline, so they pickle small."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from pydantic import InstanceOf

from claimflow.briefs.dates import Day
from claimflow.model import Mention
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import ROUGHLY
from claimflow.quantities.figure import Figure
from claimflow.records import Assertion, Brief, Citation, FlagText, Item, Ref

Place = tuple[Mention, str]
"""A mention, and the sentence that it stands in."""


class Stance(IntEnum):
    ASSERTED = 0
    QUOTED = 1
    """Perhaps only mentioned: in quotation marks, a question or a doubt, or before a correction."""
    CORRECTING = 2
    """In a sentence that says that something is wrong, which may be this very claim."""
    WITHDRAWN = 3
    """Taken back, as 9× is in `We said 9×, but it is 3×`. Such a figure is no claim."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BriefFigure(Figure):
    """A figure of a brief, with its place in the file and the sources that it may rest on."""

    mention: Mention
    stance: Stance = Stance.ASSERTED
    block: int
    """The number of its paragraph or row, which the figures there share."""
    refs: Sequence[Ref] = ()
    """The sources that it may rest on, the likeliest first."""
    notes: Sequence[str] = ()
    """The paths of the local notes that it may rest on."""
    via: str = ""
    """How a source was found for it, where the brief cites none."""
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
        """The figure in the form that a reader of prose is given."""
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
    """Its text without markup. Each cell of a table follows its header, as in `TTFT 80 ms`."""
    quantities: list[InstanceOf[Quantity]]
    """The quantities in `prose`, with offsets into it."""
    line_at: dict[int, int]
    """For the start of each quantity, its line in the file."""
    points_to: list[int]
    """The lines that bear a number to which it points, as with `item 3`."""


@dataclass(frozen=True, slots=True)
class BriefSentence:
    """A sentence or a cell as a reader sees it, with all its quantities, be they claims or not."""

    line: int
    text: str
    quantities: Sequence[Quantity]
    header: str
    """The header of a cell's column, or empty."""
    block: int
    """The line on which its paragraph or its row begins."""
    section: int
    """The line of the heading or the lead-in that it stands under."""
    stance: Stance = Stance.ASSERTED
    is_heading: bool = False


@dataclass(frozen=True, slots=True)
class Pair:
    """Two values that a brief compares.

    `ordered` says that `before` is the starting value, and `part` that `before` is the whole.
    """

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
    """A count that a brief gives of its own parts, with the tallies to check it against.

    If no tally agrees, a `firm` count is wrong and a `likely` one needs a look. A `possible` one
    was then about something else.
    """

    mention: Mention
    sentence: str
    noun: str
    stated: int
    tallies: list[Tally]
    reading: Literal["firm", "likely", "possible"]
    qualifier: str = ""

    def allows(self, held: int) -> bool:
        match self.qualifier:
            case "at_least":
                return held >= self.stated
            case "at_most":
                return held <= self.stated
            case "about":
                return abs(held - self.stated) <= max(1, ROUGHLY * self.stated)
        return held == self.stated


@dataclass(frozen=True, slots=True)
class DatedEvent:
    """The day on which a brief says that something happened to `subject`."""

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
    unread: list[str]
    """The parts of the file that are not read, each a phrase such as `images at line 3`."""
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
        """The well-formed arXiv ids that are cited or that numbers rest on, each once."""
        refs = [*(c.ref for c in self.citations), *(r for n in self.numbers for r in n.refs)]
        return list(dict.fromkeys(ref.key for ref in refs if ref.kind == "arxiv"))
