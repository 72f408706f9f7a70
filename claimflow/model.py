"""The public records: `Report` and all that it holds, which are also the JSON."""

import datetime as dt
import hashlib
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict


def fingerprint(*parts: object) -> str:
    """A short id that depends on the parts alone."""
    joined = "\x1f".join(map(str, parts))
    return hashlib.sha256(joined.encode(errors="backslashreplace")).hexdigest()[:16]


def stamp_of(files: Iterable[Path]) -> str:
    """A fingerprint that changes when one of the files is added, changed, replaced or removed."""
    found = ((file, file.stat()) for file in files if file.exists())
    return fingerprint([(str(file), s.st_size, s.st_mtime_ns, s.st_ino) for file, s in found])


def storable(path: str) -> str:
    """The file name with its bytes that are not UTF-8 written as escapes."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Status(StrEnum):
    """What a verdict says of a claim, from the most urgent to the least."""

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
    NOTED = "noted"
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


Risk = Literal["low", "medium", "medium-high", "high"]
RISKS: tuple[Risk, ...] = ("high", "medium-high", "medium", "low")
"""The risks, from the most urgent to the least."""


class Mention(Record):
    """A place in a brief. `line` counts from 1; `start` and `end` count its code points."""

    line: int
    start: int
    end: int
    text: str

    def around(self, line: str, reach: int) -> str:
        """The mention with up to `reach` characters of its line on each side."""
        return line[max(0, self.start - reach) : self.end + reach].strip()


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
    """How far the matcher or a reader doubts the claim, from 0 to 1. It orders the queue."""
    evidence: list[Evidence] = []
    provisional: bool = False
    """Something could not be read, so a later run should try again."""

    @staticmethod
    def of(record: "Verdict") -> "Verdict":
        """Only the verdict of a record that holds more."""
        return Verdict(**{name: getattr(record, name) for name in Verdict.model_fields})

    def with_notes(self, *notes: str) -> Self:
        merged = list(dict.fromkeys((*self.notes, *notes)))
        return self.model_copy(update={"notes": merged}) if notes else self


class Edit(Mention):
    replacement: str


class Fix(Record):
    """The right figure, as the brief would spell it, and every place that has the wrong one."""

    text: str
    edits: list[Edit]


class Claim(Verdict):
    id: str
    kind: ClaimKind
    text: str
    mentions: list[Mention]
    sentence: str = ""
    source: str | None = None
    previous_status: Status | None = None
    """The earlier status, where the verdict has flipped although the claim's words are the same."""
    look_again: bool = False
    """The evidence has changed since a person decided."""
    grade: Grade | None = None
    """Set once the claim is stored."""
    finding: Verdict | None = None
    """Where a person has decided: what the checks or a measurement say."""
    fix: Fix | None = None
    """The correction, where the right value is certain."""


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
    """The flag's label by day."""
    first_seen: dt.date | None = None
    last_seen: dt.date | None = None
    age_days: int | None = None
    series: str = ""
    decision: str | None = None
    """Who decided what, with their note."""
    look_again: bool = False
    """The evidence has changed since that decision."""
    previous_finding: str | None = None
    """The earlier finding, where it has changed."""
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
    silenced: dict[str, int] = {}
    """How many findings the `silence` setting hides, by rule."""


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


@cache
def code_stamp() -> str:
    """A fingerprint of this package's files, cached since a process keeps the code it loaded."""
    package = Path(__file__).parent
    # In a clone, flows, tasks and warehouse are links, which rglob does not enter.
    folders = [package, *(path for path in sorted(package.iterdir()) if path.is_symlink())]
    files = (path for folder in folders for path in sorted(folder.rglob("*")))
    return stamp_of(path for path in files if path.suffix in (".py", ".toml", ".json", ".npz"))
