"""What a measurement yields, and the ways in which it fails."""

from enum import StrEnum
from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict

from claimflow.measure.job import Load, Variant
from claimflow.model import Record


class MetricLabel(NamedTuple):
    title: str
    unit: str


METRICS = {
    "ttft": MetricLabel("TTFT", "ms"),
    "tpot": MetricLabel("TPOT", "ms"),
    "itl": MetricLabel("ITL", "ms"),
    "latency": MetricLabel("request latency", "ms"),
    "throughput": MetricLabel("output throughput", "tokens/s"),
    "total_throughput": MetricLabel("total throughput", "tokens/s"),
    "request_rate": MetricLabel("request rate", "requests/s"),
    "goodput": MetricLabel("goodput", "requests/s"),
    "cached_fraction": MetricLabel("cached share of the prompt", "fraction"),
    "streams": MetricLabel("streams decoding at once", "streams"),
}
LATENCIES = ("ttft", "tpot", "itl", "latency")
PERCENTILES = {"median": 50, "p90": 90, "p95": 95, "p99": 99}


class Conditions(Record):
    """What a figure depends on. None is unstated in a claim, and unknown in a measurement.

    Any other key is a factor with its level, or `arguments` for an arm's own.
    """

    model_config = ConfigDict(extra="allow")

    engine: str | None = None
    engine_version: str | None = None
    model: str | None = None
    device: Literal["cpu", "gpu"] | None = None
    gpu: str | None = None
    gpu_variant: Variant | None = None
    gpus: int | None = None
    prefix_cache: bool | None = None
    slots: int | None = None
    state_dtype: str | None = None
    state_pool: int | None = None
    concurrency: int | None = None
    prompt_tokens: int | None = None
    shared_prefix_tokens: int | None = None
    output_tokens: int | None = None
    arrival_rate: float | None = None
    slo_ttft_ms: float | None = None
    slo_tpot_ms: float | None = None
    slo_latency_ms: float | None = None

    @property
    def factors(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @property
    def known(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class Estimate(Record):
    """A measured figure. `low` to `high` is the 95% interval of `samples`, one for each restart."""

    metric: str
    statistic: str
    value: float
    low: float | None = None
    high: float | None = None
    samples: list[float] = []

    @property
    def ends(self) -> tuple[float, float]:
        if self.low is None or self.high is None:
            return self.value, self.value
        return self.low, self.high


class Series(Record):
    """All that was measured of one arm under one load."""

    arm: str
    conditions: Conditions
    figures: list[Estimate]
    requests: int | None = None
    failed_requests: int = 0
    seed: int | None = None
    workload: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    """The command, how the cache was controlled, and the settings as the engine resolved them."""

    @property
    def load(self) -> Load:
        return Load(self.conditions.concurrency, self.conditions.arrival_rate)

    @property
    def restarts(self) -> int:
        """How many restarts were measured. Zero for an imported run."""
        return min((len(figure.samples) for figure in self.figures), default=0)

    @property
    def requests_a_run(self) -> int:
        return (self.requests or 0) // max(self.restarts, 1)

    def figure(self, metric: str, statistic: str | None = None) -> Estimate | None:
        """The estimate of a metric. Without a statistic, the first: the median, if it has one."""
        wanted = (f for f in self.figures if f.metric == metric)
        return next((f for f in wanted if statistic in (None, f.statistic)), None)


class JobFault(StrEnum):
    UNFIT = "unfit"
    BUSY = "busy"
    INVALID = "invalid"
    OUT_OF_MEMORY = "out_of_memory"
    NOT_READY = "not_ready"
    CRASHED = "crashed"
    LOST = "lost"
    WITHDRAWN = "withdrawn"
    CANCELLED = "cancelled"


TRANSIENT = (JobFault.OUT_OF_MEMORY, JobFault.NOT_READY, JobFault.CRASHED, JobFault.LOST)
NOT_STARTED = (JobFault.UNFIT, JobFault.BUSY, JobFault.WITHDRAWN)


class MeasureError(Exception):
    def __init__(self, fault: JobFault, reason: str) -> None:
        super().__init__(reason)
        self.fault = fault


class AttemptResult(Record):
    """All that an attempt sends back: the series of the arms that finished, and any fault."""

    series: list[Series] = []
    fault: JobFault | None = None
    reason: str = ""
    log_tail: str = ""
    seconds: float = 0
