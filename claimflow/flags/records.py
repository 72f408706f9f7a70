"""A doubt as one brief states it, with what was found about it."""

import datetime as dt
from typing import Literal

from pydantic import Field

from claimflow.model import Evidence, FlagKind, Grid, Record, Risk
from claimflow.records import FlagText

Condition = Literal[
    "model", "gpu", "gpu_variant", "engine_version", "prefix_cache", "lengths", "concurrency"
]


class Reported(Record):
    """What one source reports for one subject. `text` is the value as the brief writes it.

    `value` is in the base unit of its `dimension` (seconds for time), and may be off by `rounding`.
    """

    source: str
    subject: str
    metric: str
    value: float
    dimension: str
    rounding: float = 0
    ends: tuple[float, float] | None = Field(None, exclude=True)
    """What a range or a bound allows. A bound is open on one side."""
    text: str
    line: int
    conditions: dict[Condition, str] = {}


class Comparison(Record):
    """Measurements that a brief sets against each other.

    `subjects` are spelled as in the product data where they are known there. `missing` holds the
    conditions that some source leaves out, `differing` those that sources state differently, and
    `suspected` those that the author names as a possible cause.
    """

    metric: str
    subjects: list[str]
    figures: list[Reported]
    missing: list[Condition] = []
    differing: list[Condition] = []
    suspected: list[Condition] = []


class Provenance(Record):
    """Where a doubted figure comes from.

    A sentence on the same figure holds its `digits` and a name of its `topic`. `remarks` are the
    sentences of the finding that do not depend on the origins.
    """

    figures: list[str]
    digits: str | None = None
    topic: list[str]
    origins: list[str]
    remarks: list[str] = []


class Assessment(Record):
    """What the evidence shows about a doubt.

    `facts` are the things established, free of wording. A finding has changed when it holds a
    fact that the earlier one lacked, so neither a rewording nor an outage changes it. `thin`
    marks a doubt that gives too little to assess, for which an earlier day's finding stands.
    """

    outcome: str | None = None
    finding: str
    next_step: str
    evidence: list[Evidence] = []
    table: Grid | None = None
    not_looked_up: list[str] = []
    facts: list[str] = []
    thin: bool = False
    provisional: bool = False
    """Something could not be read, so a later run should try again."""
    comparison: Comparison | None = None
    provenance: Provenance | None = None


class Carry(Record):
    """The brief's own word on where a doubt comes from. Without a date, the brief before."""

    date: dt.date | None = None
    label: str | None = None
    """The cited doubt's label as written. `label_key` makes labels comparable."""


class FlagSignature(Record):
    """What a doubt is recognised by on another day."""

    version: Literal[1] = 1
    """Raise it when a field changes its meaning: the stored records then need a migration."""
    kind: FlagKind = FlagKind.OTHER
    label: str = ""
    carry: Carry | None = None
    called_new: bool = False
    chinese: bool = False
    papers: frozenset[str] = frozenset()
    versions: frozenset[str] = frozenset()
    figures: frozenset[str] = frozenset()
    metrics: frozenset[str] = frozenset()
    broader_metrics: frozenset[str] = frozenset()
    aspects: frozenset[str] = frozenset()
    """What is doubted: a paper's `method` or `code`, or the terms of a product's feature."""
    subjects: frozenset[str] = frozenset()
    """The names that are products."""
    names: frozenset[str] = frozenset()
    terms: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()


class FlagOccurrence(Assessment):
    """One doubt in one brief. The occurrences of the same doubt form a flag."""

    doubt: FlagText
    kind: FlagKind
    risk: Risk | None = None
    claims: list[str] = []
    closed: bool = False
    """The brief itself says that the doubt is settled."""
    carried_from: str | None = None
    trace: FlagSignature = FlagSignature()
