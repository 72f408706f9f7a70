"""The records that the stages pass on. `Report` and all below it are the public JSON."""

import datetime as dt
import hashlib
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict


def fingerprint(*parts: object) -> str:
    """A short id that depends on the parts alone."""
    joined = "\x1f".join(map(str, parts))
    return hashlib.sha256(joined.encode(errors="backslashreplace")).hexdigest()[:16]


def storable(path: str) -> str:
    """The bytes of a file name that are not UTF-8 become escapes."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Status(StrEnum):
    """From the most urgent to the least."""

    CONTRADICTED = "contradicted"
    NEEDS_REVIEW = "needs_review"
    NOT_FOUND = "not_found"
    UNAVAILABLE = "unavailable"
    UNSOURCED = "unsourced"
    SUPPORTED = "supported"


class ClaimKind(StrEnum):
    CITATION = "citation"
    NUMBER = "number"
    ARITHMETIC = "arithmetic"
    COUNT = "count"
    CONSISTENCY = "consistency"
    VERSION = "version"
    STATEMENT = "statement"


class Grade(StrEnum):
    """What a verdict amounts to for a reader. The `grades` view gives it."""

    WRONG = "wrong"
    DOUBTFUL = "doubtful"
    MISSING = "missing"
    CONFIRMED = "confirmed"
    MEASURED = "measured"
    ACCEPTED = "accepted"
    CONSISTENT = "consistent"
    UNCHECKED = "unchecked"


class Action(StrEnum):
    """What an entry of the queue asks of a person, from the most urgent to the least."""

    UNREADABLE = "unreadable"
    FIX = "fix"
    LOOK_AGAIN = "look_again"
    DECIDE = "decide"
    FIND_SOURCE = "find_source"
    SETTLE = "settle"
    APPROVE = "approve"
    TIDY = "tidy"


class FlagKind(StrEnum):
    VERSION_ADVICE = "version_advice"
    CONFLICTING_MEASUREMENTS = "conflicting_measurements"
    SINGLE_SOURCE = "single_source"
    MATURITY = "maturity"
    METHOD_OR_ARTIFACT = "method_or_artifact"
    OTHER = "other"


class FlagState(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    DROPPED = "dropped"


# What a brief holds


Risk = Literal["low", "medium", "medium-high", "high"]
RISKS: tuple[Risk, ...] = ("high", "medium-high", "medium", "low")
"""From the most urgent to the least."""


class Brief(Record):
    """A file, decoded. `digest` is of its bytes."""

    path: str
    digest: str
    lines: list[str]
    unread: list[str] = []
    """The parts of the file that are not read, each a phrase such as `comments`."""


class Mention(Record):
    """`line` counts from 1; `start` and `end` are code-point offsets into that line."""

    line: int
    start: int
    end: int
    text: str


class Ref(Record):
    """A source as the brief cites it.

    `key` is an arXiv id with the cited version if any, a malformed id, a title, an address,
    or the name of a source that has no address.
    """

    kind: Literal["arxiv", "placeholder", "title", "url", "name"]
    key: str


class Item(Record):
    """One entry of a brief, from its first line to its last. The main source comes first."""

    title: str
    line: int
    last_line: int
    refs: list[Ref] = []


class Citation(Record):
    """One place where a paper is cited. `names` are what stands beside it, surest first."""

    ref: Ref
    mention: Mention
    shown: Mention | None = None
    """Where the words of a link give the id again."""
    names: list[str] = []


class Assertion(Record):
    """A number or a statement, in its sentence, with the sources that it may rest on.

    `sentence[start:end]` is the number or the statement. `context` is what a reader sees
    around it, nearest first: column header, row header, other cells, lead-in. `topic` is the
    title of its item. `refs` holds the likeliest source first.
    """

    mention: Mention
    sentence: str
    start: int
    end: int
    context: list[str] = []
    topic: str = ""
    refs: list[Ref] = []


class Doubt(Record):
    """A flagged doubt as written. `text` is all of it, the heading included."""

    label: str
    line: int
    last_line: int
    title: str
    text: str
    refs: list[Ref] = []


# What the sources hold


class Paper(Record):
    """One version of an arXiv record. Without a version it stands for any."""

    id: str
    version: int | None = None
    title: str
    abstract: str
    authors: list[str] = []
    published: dt.date | None = None
    updated: dt.date | None = None
    categories: list[str] = []
    comment: str | None = None
    latest_version: int | None = None
    withdrawn: str | None = None
    """The notice, if this version or a later one withdraws the paper."""


class Absent(Record):
    """The service answered, whole and more than once, that there is no such thing."""

    reason: str


class Unavailable(Record):
    """We could not look. Never cached."""

    reason: str


Lookup = Paper | Absent | Unavailable


class Passage(Record):
    """A paragraph or a caption. `locator` says where, such as `abstract` or `§3.2 Setup`."""

    locator: str
    text: str


class Cell(Record):
    """A table cell under its headers, outermost first."""

    text: str
    row: list[str]
    column: list[str]


class Table(Record):
    locator: str
    caption: str
    cells: list[Cell]


class Document(Record):
    """A full text or a web page. `digest` is the hash under which its bytes are kept."""

    source: str
    digest: str
    title: str = ""
    passages: list[Passage]
    tables: list[Table] = []
    links: list[str] = []
    unread: list[str] = []
    """A note for each part that it lacks, such as `not read: Table 2 after row 5,000`."""


class Need(StrEnum):
    """What more of a source a check may ask for."""

    PAGE = "page"
    FULL_TEXT = "full_text"
    PDF = "pdf"
    EARLIER_VERSIONS = "earlier_versions"


class SourceContent(Record):
    """All that could be read of one cited source.

    `source` is `arxiv:<id>` or an address. With neither paper nor document, `blocked` is the
    status of whatever rests on the source. `reason` says why the document is missing.
    `notes` go onto every verdict that uses the reading.
    """

    source: str
    paper: Paper | None = None
    latest: Paper | None = None
    """The newest version, where the brief's version has since been revised."""
    earlier: list[Paper] | None = None
    """Where the brief names no version: the versions before `paper` that could be read."""
    document: Document | None = None
    blocked: Status | None = None
    reason: str = ""
    notes: list[str] = []
    asked: frozenset[Need] = frozenset()
    """What has been fetched for it, or tried in vain."""
    miscited: dict[int, str] = {}
    """The lines that cite it and mean another paper, each with the reason."""
    doubted: frozenset[int] = frozenset()
    """The lines that may mean another paper. It can confirm their figures, but accuses none."""


# What the checks find


class Evidence(Record):
    """A verbatim quote and where it stands, or a computation, or a measurement."""

    source: str
    locator: str
    quote: str
    digest: str | None = None
    marks: tuple[tuple[int, int], ...] = ()
    """Where the deciding figures stand in the quote, as code-point offsets."""


class Verdict(Record):
    status: Status
    rule: str
    reason: str
    decided_by: str = "rules"
    """`rules`, `model:<name>`, `measurement:<job id>` or `person:<name>`."""
    notes: list[str] = []
    suggestion: Status | None = None
    doubt: float | None = None
    """How strongly the matcher or a reader doubts it, from 0 to 1. It orders the review queue."""
    evidence: list[Evidence] = []
    provisional: bool = False
    """Something could not be read, so a later run should try again."""


class CheckResult(Record):
    """One mention with its verdict, before repeats are merged.

    `key` says what is asserted, whatever its place or spelling: mentions of one kind with the
    same key and status are one claim, and the claim's id comes from it.
    """

    kind: ClaimKind
    key: str
    text: str
    mentions: list[Mention]
    sentence: str = ""
    source: str | None = None
    verdict: Verdict
    needs: list[tuple[Ref, Need]] = []
    """What could change the verdict, and has not been asked for yet."""


class StoredClaim(Record):
    """A claim that an earlier run found in a brief, as far as it takes to know it again."""

    id: str
    kind: ClaimKind
    text: str
    sentence: str
    mentions: list[Mention]


class Claim(Verdict):
    id: str
    kind: ClaimKind
    text: str
    mentions: list[Mention]
    sentence: str = ""
    source: str | None = None
    previous_status: Status | None = None
    """Set where the verdict has flipped although the claim's words have not changed."""
    look_again: bool = False
    """The evidence has changed since a person decided."""
    grade: Grade | None = None
    """Set once the claim is stored."""
    finding: Verdict | None = None
    """Where a person has decided: what the checks or a measurement say."""


class Grid(Record):
    """A small table in a finding."""

    columns: list[str]
    rows: list[list[str]]
    values: list[float] = []
    """Where each row gives one figure: its size, in one unit for each metric."""


class Flag(Record):
    id: str
    label: str
    line: int
    kind: FlagKind
    state: FlagState = FlagState.OPEN
    finding: str
    next_step: str
    evidence: list[Evidence] = []
    jobs: list[str] = []
    title: str = ""
    brief: str = ""
    risk: Risk | None = None
    outcome: str | None = None
    claims: list[str] = []
    table: Grid | None = None
    not_looked_up: list[str] = []
    carried_from: str | None = None
    labels: dict[str, str] = {}
    """Its label by day."""
    first_seen: dt.date | None = None
    last_seen: dt.date | None = None
    age_days: int | None = None
    series: str = ""
    decision: str | None = None
    """Who decided what, with their note."""
    look_again: bool = False
    """The evidence has changed since that decision."""
    previous_finding: str | None = None
    """Set where the finding has changed."""
    aliases: list[str] = []
    job_note: str | None = None
    """Why a measurement is, or is not, planned."""


class QueueEntry(Record):
    """A row of the `queue` view."""

    action: Action
    subject: Literal["claim", "flag", "job", "file"]
    id: str
    brief: str | None
    brief_id: str | None
    line: int | None
    text: str
    reason: str
    echoes: list[str]
    """The ids of other claims that the same words make wrong or doubtful."""


class BriefResult(Record):
    id: str
    path: str
    title: str
    date: dt.date | None
    claims: list[Claim]
    flags: list[Flag]
    dropped_flags: list[Flag] = []
    """Open flags of the series that this brief is the first to omit."""
    unread: list[str] = []
    """The parts of the file that were not read."""
    queue: list[QueueEntry] = []
    """What needs a person, worst first."""


class Problem(Record):
    """An input that could not be read or, where it is `our_fault`, on which a check failed."""

    path: Annotated[str, AfterValidator(storable)]
    reason: Annotated[str, AfterValidator(storable)]
    our_fault: bool = False

    @classmethod
    def of(cls, path: str, error: Exception) -> "Problem":
        return cls(path=path, reason=str(error).removeprefix(path).lstrip(": "))


class Report(Record):
    briefs: list[BriefResult]
    errors: list[Problem] = []
