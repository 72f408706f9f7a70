"""What is remembered of a claim. These are stored as JSON, so a new field needs a default."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, PlainSerializer

from claimflow.identifiers import without_citations
from claimflow.model import ClaimKind, Evidence, Record, Status, fingerprint
from claimflow.quantities.miscopies import digits_of
from claimflow.quantities.quantity import RELATIVE, Value
from claimflow.records import Ref

Terms = Annotated[frozenset[str], PlainSerializer(sorted)]

MOST_ALIKE = 24
"""How many of the latest earlier figures that may be of one thing are recalled."""
MOST_ORIGINS = 3
"""How many of the first figures that gave the very same value are recalled, however old."""


class ClaimSignature(Record):
    """What a claim is recognised by in another document. Names are in lower case."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)

    kind: ClaimKind
    text: Annotated[str, AfterValidator(without_citations)]
    sentence: str
    line: int
    subject: dict[str, str] = {}
    """The names of what the claim is about, each with its spelling."""
    is_subject_sure: bool = True
    """The subject is not merely what an earlier sentence spoke of."""
    names: Terms = frozenset()
    """All the names of its sentence and its headings."""
    refs: list[Ref] = []
    notes: list[str] = []
    is_retraction: bool = False
    """The claim stands in a correction, or is denied."""
    is_quoted: bool = False

    # The rest is set for a number.
    value: Value | None = None
    metrics: tuple[str, ...] = ()
    is_metric_own: bool = True
    """Its metrics stand in its own clause."""
    counted: Terms = frozenset()
    """What a plain number counts."""
    conditions: dict[str, Terms] = {}
    """The stated conditions by kind, such as `hardware`, `concurrency` or `baseline`."""
    terms: Terms = frozenset()
    """The other words of its clause and its headers."""
    context: Terms = frozenset()
    """The words of the rest of its sentence and of its headings."""
    beside: Terms = frozenset()
    """The other values of its sentence or its row, as `label` writes them."""
    rivals: int = 0
    """How many of the values beside it its words could as well be about."""
    is_own: bool = False
    """The figure is given as the team's own result."""
    is_update: bool = False
    """The figure is announced as replacing an earlier one."""

    @cached_property
    def amount(self) -> float | None:
        """A number's value in the base unit."""
        return self.value.value if self.value else None

    @cached_property
    def keys(self) -> list[str]:
        """The keys that the claim is filed under: its subject, measure and any telling digits."""
        return [*self.subject, *self._measure_keys, *self._digits_key]

    @property
    def lookups(self) -> set[str]:
        """The keys under which to look for the claims that this one could repeat."""
        return {*self.keys, *self.names}

    @property
    def _measure_keys(self) -> list[str]:
        return [f":{m}" for m in (self.value.dimension, *self.metrics[:1])] if self.value else []

    @property
    def _digits_key(self) -> list[str]:
        is_telling = self.value and self.value.digits > 1 + (self.value.dimension in RELATIVE)
        return ["#" + "".join(sorted(digits_of(self.value)))] if self.value and is_telling else []

    @cached_property
    def work(self) -> str | None:
        """The paper or the page that the claim cites."""
        return next((ref.work for ref in self.refs[:1] if ref.is_readable), None)


class Ruling(Record):
    """A person's word on a claim: a status, or else the source that the brief left out."""

    model_config = ConfigDict(extra="ignore")

    status: Status | None = None
    source: Ref | None = None
    note: str = ""
    author: str
    decided_at: AwareDatetime
    brief: str
    claim_id: str
    grounds: str = ""
    """A fingerprint of the evidence that the person saw."""
    signatures: list[ClaimSignature] = Field(min_length=1)

    @property
    def id(self) -> str:
        return ruling_id(self.claim_id, self.decided_at)

    @property
    def place(self) -> str:
        return f"{PurePath(self.brief).name}:{self.signatures[0].line}"

    def covers(self, signatures: Iterable[ClaimSignature]) -> bool:
        """Whether a claim with these signatures says nothing but what the person ruled on."""
        seen = [(one.sentence, one.subject, one.conditions) for one in self.signatures]
        return all((one.sentence, one.subject, one.conditions) in seen for one in signatures)


def decision_evidence(author: str, note: str) -> Evidence:
    return Evidence(
        source=f"person:{author}", locator="decision", quote=note or "No note was given."
    )


def label(value: Value) -> str:
    return " ".join(value.key)


def ruling_id(claim_id: str, decided_at: dt.datetime) -> str:
    return fingerprint(claim_id, decided_at.timestamp())


def grounds_of(evidence: Iterable[Evidence]) -> str:
    return fingerprint(*sorted({one.quote for one in evidence}))


@dataclass(frozen=True)
class BriefPlace:
    """A brief's place in the order of documents."""

    id: str
    path: str
    date: dt.date | None
    first_checked_at: dt.datetime
    is_living: bool = False

    @cached_property
    def order(self) -> tuple[bool, dt.date, dt.datetime, str]:
        """An undated brief is of the day of its first check. A living document is after all."""
        day = self.date or self.first_checked_at.date()
        return self.is_living, day, self.first_checked_at, self.path

    def precedes(self, other: "BriefPlace") -> bool:
        return not self.is_living and self.id != other.id and self.order < other.order


@dataclass(frozen=True, eq=False)
class EarlierFigure:
    """A figure of an earlier brief. `status` is None if the same run has yet to judge it."""

    signature: ClaimSignature
    brief: BriefPlace
    status: Status | None = None

    @property
    def place(self) -> str:
        return f"{PurePath(self.brief.path).name}:{self.signature.line}"
