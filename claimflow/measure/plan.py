"""What planning hands to the warehouse: jobs, and the claims that each could decide."""

from typing import Literal, Self

from pydantic import model_validator

from claimflow.measure.job import Job
from claimflow.measure.results import Conditions
from claimflow.model import Record

Bound = Literal["about", "at_least", "at_most", "best_case"]

A_CHANGE = "a change from one setup to another"
NOT_TOLD_APART = "what sets it apart from the figure beside it"


class Expectation(Record):
    """A claim as a test. `low` to `high` is its rounding interval, in the metric's unit.

    With a `baseline` the figure is a ratio. `unstated` are the conditions on which the metric
    depends and the claim is silent; `beyond` are those that it states and no launcher sets;
    `unknown` are the words around it that may qualify it, and that we cannot read.
    """

    claim_id: str
    text: str
    line: int
    source: str = ""
    metric: str
    statistic: str | None = None
    is_of_output: bool = False
    """A throughput is said to be of the output tokens alone."""
    low: float
    high: float
    bound: Bound = "about"
    conditions: Conditions
    baseline: Conditions | None = None
    unstated: list[str] = []
    beyond: list[str] = []
    unknown: list[str] = []

    @property
    def value(self) -> float:
        return (self.low + self.high) / 2

    @property
    def varied(self) -> set[str]:
        """The names of the conditions in which a ratio's two sides differ."""
        if self.baseline is None:
            return set()
        own, other = self.conditions.known, self.baseline.known
        one_sided = self.conditions.factors.keys() ^ self.baseline.factors.keys()
        return {name for name in own.keys() & other.keys() if own[name] != other[name]} | one_sided

    @property
    def decidable(self) -> bool:
        return not (self.unstated or self.beyond or self.unknown)


class Plan(Record):
    """A planned job, with the claims that it tests.

    `topic` identifies the question less its conditions. `doubt` is the index of the flag that it
    answers, among those of the brief.
    """

    id: str
    topic: str
    job: Job
    expectations: list[Expectation]
    doubt: int | None = None

    @model_validator(mode="after")
    def _names_no_command(self) -> Self:
        if any(arm.executable or arm.arguments for arm in self.job.arms):
            raise ValueError("only a person's job file gives an arm an executable or arguments")
        return self


class Plans(Record):
    jobs: list[Plan] = []
    notes: dict[int, str] = {}
    """For each sighting, why a job is or is not planned."""
