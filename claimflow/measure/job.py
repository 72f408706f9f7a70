"""A job: what to start, under which load, on which hardware.

What reaches a command line is a number, a choice or a checked name, but for the executable and the
arguments that a person may give an arm in a job file.
"""

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from claimflow.measure.factors import (
    DRAFT,
    USUAL_DRAFT_TOKENS,
    EngineName,
    Factor,
    Level,
    LevelFlags,
    parse_level,
    require_safe,
    shipped_factors,
    spelled,
)
from claimflow.measure.tiny_model import TINY_MODEL
from claimflow.model import Record, Risk, fingerprint
from claimflow.settings import Url

Variant = Literal["SXM", "PCIe", "NVL"]

MOST_GPUS = 64
START_SECONDS = 120
PREFILL_TOKENS_A_SECOND = 10_000
SECONDS_A_TOKEN = 0.03
CHECKPOINTS = "checkpoints."
GGUF = "gguf"
"""The checkpoint that llama.cpp loads, in a job whose model is for other engines."""
NOT_CONDITIONS = ("memory_fraction", "threads", "context_tokens")
SLO_LIMITS = {"ttft": "slo_ttft_ms", "tpot": "slo_tpot_ms", "latency": "slo_latency_ms"}


def _model_name(name: str) -> str:
    if not name or name[0] in "- " or not all(c.isalnum() or c in "._-/:@+~ \\" for c in name):
        raise ValueError("must be a model's repository or path, and not start with a dash")
    return name


def _levels(value: object) -> object:
    if isinstance(value, str):
        return value.strip("[]").split(",")
    return value if isinstance(value, list | tuple) else [value]


def _name(name: str) -> str:
    if not name.strip() or len(name) > 100 or not name.isprintable():
        raise ValueError("must be one line of at most 100 characters")
    return name


ModelName = Annotated[str, AfterValidator(_model_name)]
SafeName = Annotated[str, AfterValidator(_name)]
PositiveCount = Annotated[int, Field(ge=1, le=2_000_000)]
Clients = Annotated[int, Field(ge=1, le=4096)]
Limit = Annotated[float, Field(gt=0, le=86_400)]
Milliseconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class JobState(StrEnum):
    PROPOSED = "proposed"
    APPROVED = "approved"
    DISPATCHED = "dispatched"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


IN_FLIGHT = (JobState.DISPATCHED, JobState.RUNNING)
MAY_BE_APPROVED = (JobState.PROPOSED, JobState.FAILED, JobState.CANCELLED)


class Arm(Record):
    """One configuration of one engine. Any other key names a factor, and gives its level."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Level, AfterValidator(parse_level)]] = Field(init=False)

    engine: EngineName
    name: SafeName | None = None
    model: ModelName | None = None
    """In place of the job's."""
    prefix_cache: bool | None = None
    slots: Clients | None = None
    state_dtype: Literal["float32", "bfloat16", "float16"] | None = None
    state_pool: PositiveCount | None = None
    memory_fraction: Annotated[float, Field(gt=0, le=1)] | None = None
    threads: Clients | None = None
    url: Url | None = None
    context_tokens: PositiveCount | None = None
    gpus: Annotated[int, Field(ge=1, le=MOST_GPUS)] | None = None
    """How many of the job's cards it uses."""
    engine_version: SafeName | None = None
    executable: Annotated[str, Field(min_length=1)] | None = None
    arguments: tuple[str, ...] | None = None

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        if self.engine == "endpoint" and self.url is None:
            raise ValueError("an endpoint needs a url")
        foreign = ("executable", "arguments") if self.engine == "endpoint" else ("url",)
        if wrong := [key for key in foreign if key in self.knobs]:
            raise ValueError(f"{self.engine} has no setting {wrong[0]}")
        if self.url and "@" in self.url:
            raise ValueError("a url may not hold a password, since jobs are stored and shown")
        require_safe(self.arguments or ())
        return self

    @property
    def knobs(self) -> dict[str, Any]:
        """The arm's settings, without its engine, its name and those that are not set."""
        return self.model_dump(mode="json", exclude={"engine", "name"}, exclude_none=True)

    @property
    def levels(self) -> dict[str, Level]:
        """The knobs that are factors."""
        others = ("model", "url", "executable", "arguments")
        return {name: level for name, level in self.knobs.items() if name not in others}

    @property
    def conditions(self) -> dict[str, Level]:
        """The knobs that a claim's set-up must account for."""
        levels = {name: level for name, level in self.levels.items() if name not in NOT_CONDITIONS}
        return levels | ({"arguments": " ".join(self.arguments)} if self.arguments else {})

    @property
    def set_up(self) -> str:
        """The engine and its settings in words, whatever the arm is called."""
        settings = (f"{knob}={spelled(value)}" for knob, value in self.knobs.items())
        return " ".join([self.engine, *settings])

    @property
    def label(self) -> str:
        return self.name or self.set_up


class Load(NamedTuple):
    """One level of load: a number of clients that each await a reply, or arrivals a second."""

    concurrency: int | None = None
    arrival_rate: float | None = None

    @property
    def size(self) -> float:
        return self.arrival_rate or self.concurrency or 0


class Workload(Record):
    """The requests that a job sends, and the loads under which it sends them.

    Each level of `concurrency` is that many clients, each sending `rounds` requests in turn.
    In their place, each `arrival_rate` sends `requests` at random times, whatever the replies do.
    """

    prompt_tokens: PositiveCount = 1024
    shared_prefix_tokens: Annotated[int, Field(ge=0)] = 0
    output_tokens: Annotated[int, Field(ge=2, le=200_000)] = 128
    concurrency: Annotated[list[Clients], BeforeValidator(_levels), Field(min_length=1)] = [8]
    rounds: Annotated[int, Field(ge=1, le=10_000)] = 8
    api: Literal["chat", "completions"] = "chat"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    arrival_rate: Annotated[list[Limit], BeforeValidator(_levels)] = []
    requests: Annotated[int, Field(ge=1, le=100_000)] = 300
    slo_ttft_ms: Milliseconds | None = None
    slo_tpot_ms: Milliseconds | None = None
    slo_latency_ms: Milliseconds | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.shared_prefix_tokens >= self.prompt_tokens:
            raise ValueError("shared_prefix_tokens must be less than prompt_tokens")
        if len(set(self.loads)) < len(self.loads):
            raise ValueError("concurrency or arrival_rate names a level twice")
        return self

    @property
    def loads(self) -> list[Load]:
        rates = [Load(arrival_rate=rate) for rate in self.arrival_rate]
        return rates or [Load(clients) for clients in self.concurrency]

    @property
    def unused(self) -> set[str]:
        """The fields that belong to the other kind of load."""
        return {"concurrency", "rounds"} if self.arrival_rate else {"arrival_rate", "requests"}

    def requests_at(self, load: Load) -> int:
        return load.concurrency * self.rounds if load.concurrency else self.requests

    @property
    def most_open_requests(self) -> int:
        return self.requests if self.arrival_rate else max(self.concurrency)

    @property
    def slo(self) -> dict[str, float]:
        return self.model_dump(include=set(SLO_LIMITS.values()), exclude_none=True)

    @property
    def context_tokens(self) -> int:
        """Room for one request, with a margin for the chat template and the tokenizer."""
        return math.ceil((1.25 * self.prompt_tokens + self.output_tokens) / 256 + 1) * 256

    def seconds_at(self, load: Load) -> float:
        """Roughly how long a load runs, with one wave to warm up and one to fill the cache."""
        prefill = (load.concurrency or 1) * self.prompt_tokens / PREFILL_TOKENS_A_SECOND
        wave = prefill + self.output_tokens * SECONDS_A_TOKEN
        timed = self.requests / load.arrival_rate if load.arrival_rate else self.rounds * wave
        return timed + 2 * wave


class Hardware(Record):
    """The GPUs that a job needs; with none, the CPU. `gpu` is a part of a name, such as H100."""

    gpus: Annotated[int, Field(ge=0, le=MOST_GPUS)] = 0
    gpu: SafeName | None = None
    gpu_variant: Variant | None = None
    gpu_memory_gb: PositiveCount | None = None

    @model_validator(mode="after")
    def _describes_a_gpu(self) -> Self:
        if not self.gpus and (self.gpu or self.gpu_variant or self.gpu_memory_gb):
            raise ValueError("a GPU is described, so gpus must be at least 1")
        return self

    def __str__(self) -> str:
        if not self.gpus:
            return "CPU"
        memory = f"of {self.gpu_memory_gb} GB" if self.gpu_memory_gb else None
        return " ".join(
            filter(None, [f"{self.gpus} ×", self.gpu or "GPU", self.gpu_variant, memory])
        )


class Assumption(Record):
    """A field of the job that the brief does not settle. A person sets it when approving."""

    name: str
    reason: str


class Job(Record):
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    arms: Annotated[list[Arm], Field(min_length=1, max_length=64)]
    model: ModelName | None = None
    checkpoints: dict[str, ModelName] = {}
    """By level: its quantized weights, or its draft model."""
    workload: Workload = Workload()
    hardware: Hardware = Hardware()
    restarts: Annotated[int, Field(ge=3, le=30)] = 3
    startup_timeout: Limit = 900
    request_timeout: Limit = 600
    risk: Risk = "medium"
    assumptions: list[Assumption] = []
    factors: dict[str, Factor] = {}
    """The user's own that the arms set. They travel with the job, so that no worker needs them."""
    approval: int = 0
    """Set for an attempt. It seeds the prompts, so that added restarts are no replay."""
    finished_arms: list[str] = []
    """Set for an attempt: the arms that an earlier attempt of this approval has measured."""

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if len({arm.label for arm in self.arms}) < len(self.arms):
            raise ValueError("two arms are the same, or have the same name")
        for arm in self.arms:
            for flags in self.flags(arm.engine, arm.levels).values():
                require_safe(flags.arguments)
            if (arm.gpus or 0) > self.hardware.gpus:
                raise ValueError(f"an arm uses {arm.gpus} GPUs: set as many in [hardware]")
            if arm.engine != "llama.cpp" and self.model_of(arm) == TINY_MODEL:
                raise ValueError(f"only llama.cpp loads {TINY_MODEL}")
        return self

    @property
    def catalog(self) -> dict[str, Factor]:
        return {**shipped_factors(), **self.factors}

    def flags(self, engine: EngineName, levels: Mapping[str, Level]) -> dict[str, LevelFlags]:
        """For each factor, the flags of its level. Raises ValueError if the engine has none."""
        found = {}
        for name, level in levels.items():
            factor = self.catalog.get(name)
            if factor is None or engine not in factor.engines:
                raise ValueError(f"{engine} has no setting {name}")
            draft = self.checkpoints.get(spelled(level), DRAFT)
            if (
                flags := factor.flags(
                    engine, level, draft, levels.get("draft_tokens", USUAL_DRAFT_TOKENS)
                )
            ) is None:
                raise ValueError(f"{engine} cannot set {name} to {spelled(level)!r}")
            found[name] = flags
        return found

    def experiment(self, *ignored: str) -> str:
        """An id of what is measured, whatever the question and the arms are called."""
        arms = [
            Arm.model_validate({"engine": arm.engine, **dict(sorted(arm.knobs.items()))})
            for arm in self.arms
        ]
        left_out = {"question", "risk", "approval", "finished_arms", *ignored}
        nameless = self.model_copy(update={"arms": arms})
        return fingerprint(nameless.model_dump_json(exclude=left_out, exclude_defaults=True))

    def model_of(self, arm: Arm) -> str:
        """The model that the arm loads. Empty until a person has named one."""
        level = self._own_weights(arm)
        return arm.model or (self.checkpoints.get(level) if level else self.model) or ""

    def _own_weights(self, arm: Arm) -> str | None:
        """The level whose checkpoint the arm loads, unless all arms load that as the model."""
        others = [a for a in self.arms if a.engine in ("vllm", "sglang") and not a.model]
        if arm.engine == "llama.cpp" and others and not (self.model or "").endswith(f".{GGUF}"):
            return GGUF
        for name, flags in self.flags(arm.engine, arm.levels).items():
            if flags.own_weights and any(a.levels.get(name) != arm.levels[name] for a in self.arms):
                return spelled(arm.levels[name])
        return None

    @property
    def missing_models(self) -> list[str]:
        """The settings by which a person has yet to name a model."""
        missing = []
        for arm in self.arms:
            if not self.model_of(arm):
                level = self._own_weights(arm)
                missing.append(CHECKPOINTS + level if level else "model")
            flags = self.flags(arm.engine, arm.levels)
            missing += [CHECKPOINTS + spelled(arm.levels[n]) for n in flags if flags[n].needs_draft]
        return list(dict.fromkeys(missing))

    @property
    def engines(self) -> list[EngineName]:
        return list(dict.fromkeys(arm.engine for arm in self.arms))

    @property
    def gpu_hours(self) -> float:
        """The job's estimated GPU-hours. Once it has run, the budget is charged the real time."""
        seconds = START_SECONDS + sum(map(self.workload.seconds_at, self.workload.loads))
        return round(self.hardware.gpus * len(self.arms) * self.restarts * seconds / 3600, 2)
