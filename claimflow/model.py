"""The public records: `Report` and all that it holds, which are also the JSON."""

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


Risk = Literal["low", "medium", "medium-high", "high"]
RISKS: tuple[Risk, ...] = ("high", "medium-high", "medium", "low")
"""From the most urgent to the least."""


class Mention(Record):
    """`line` counts from 1; `start` and `end` are code-point offsets into that line."""

    line: int
    start: int
    end: int
    text: str


class Evidence(Record):
    """A verbatim quote and where it stands, or a computation, or a measurement."""

    source: str
    locator: str
    quote: str
    digest: str | None = None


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


class Grid(Record):
    """A small table in a finding."""

    columns: list[str]
    rows: list[list[str]]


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
