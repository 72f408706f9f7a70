"""A job: what to start, under which load, on which hardware.

Every field that reaches a command line is a number, a choice or a checked name.
"""

import math
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from claimflow.measure.tiny_model import TINY_MODEL
from claimflow.model import Record, Risk
from claimflow.settings import Url

EngineName = Literal["vllm", "sglang", "llama.cpp", "endpoint"]
Variant = Literal["SXM", "PCIe", "NVL"]

START_SECONDS = 120
PREFILL_TOKENS_A_SECOND = 10_000
SECONDS_A_TOKEN = 0.03


def _model_name(name: str) -> str:
    if not name or name[0] in "- " or not all(c.isalnum() or c in "._-/:@+~ \\" for c in name):
        raise ValueError("must be a model's repository or path, and not start with a dash")
    return name


def _levels(value: object) -> object:
    if isinstance(value, str):
        return value.strip("[]").split(",")
    return value if isinstance(value, list | tuple) else [value]


ModelName = Annotated[str, AfterValidator(_model_name)]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w .+=,-]{0,99}$")]
Count = Annotated[int, Field(ge=1, le=2_000_000)]
Clients = Annotated[int, Field(ge=1, le=4096)]
Limit = Annotated[float, Field(gt=0, le=86_400)]


class JobState(StrEnum):
    PROPOSED = "proposed"
    APPROVED = "approved"
    DISPATCHED = "dispatched"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


IN_FLIGHT = (JobState.DISPATCHED, JobState.RUNNING)

KNOBS: dict[EngineName, set[str]] = {
    "vllm": {"prefix_cache", "slots", "state_dtype", "memory_fraction"},
    "sglang": {"prefix_cache", "slots", "state_dtype", "state_pool", "memory_fraction"},
    "llama.cpp": {"prefix_cache", "slots", "threads"},
    "endpoint": {"url"},
}


class Arm(Record):
    """One configuration of one engine. A knob left unset keeps the engine's default."""

    engine: EngineName
    name: Name | None = None
    model: ModelName | None = None
    """In place of the job's."""
    prefix_cache: bool | None = None
    slots: Clients | None = None
    state_dtype: Literal["float32", "bfloat16", "float16"] | None = None
    state_pool: Count | None = None
    memory_fraction: Annotated[float, Field(gt=0, le=1)] | None = None
    threads: Clients | None = None
    url: Url | None = None

    @model_validator(mode="after")
    def _engine_has_knobs(self) -> Self:
        if foreign := sorted(self.knobs.keys() - KNOBS[self.engine] - {"model"}):
            raise ValueError(f"{self.engine} has no setting {foreign[0]}")
        if self.engine == "endpoint" and self.url is None:
            raise ValueError("an endpoint needs a url")
        if self.url and "@" in self.url:
            raise ValueError("a url may not hold a password, since jobs are stored and shown")
        return self

    @property
    def knobs(self) -> dict[str, object]:
        return self.model_dump(exclude={"engine", "name"}, exclude_none=True)

    @property
    def label(self) -> str:
        settings = (f"{knob}={spelled(value)}" for knob, value in self.knobs.items())
        return self.name or " ".join([self.engine, *settings])


class Workload(Record):
    """Each level of `concurrency` is that many clients, each sending `rounds` requests in turn."""

    prompt_tokens: Count = 1024
    shared_prefix_tokens: Annotated[int, Field(ge=0)] = 0
    output_tokens: Annotated[int, Field(ge=2, le=200_000)] = 128
    concurrency: Annotated[list[Clients], BeforeValidator(_levels), Field(min_length=1)] = [8]
    rounds: Annotated[int, Field(ge=1, le=10_000)] = 8
    api: Literal["chat", "completions"] = "chat"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.shared_prefix_tokens >= self.prompt_tokens:
            raise ValueError("shared_prefix_tokens must be less than prompt_tokens")
        if len(set(self.concurrency)) < len(self.concurrency):
            raise ValueError("concurrency names a level twice")
        return self

    @property
    def context_tokens(self) -> int:
        """Room for one request, with a margin for the chat template and the tokenizer."""
        return math.ceil((1.25 * self.prompt_tokens + self.output_tokens) / 256 + 1) * 256


class Hardware(Record):
    """With no GPUs the job runs on the CPU. `gpu` is a part of the card's name, such as H100."""

    gpus: Annotated[int, Field(ge=0, le=64)] = 0
    gpu: Name | None = None
    gpu_variant: Variant | None = None
    gpu_memory_gb: Count | None = None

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
    workload: Workload = Workload()
    hardware: Hardware = Hardware()
    restarts: Annotated[int, Field(ge=3, le=30)] = 3
    startup_timeout: Limit = 900
    request_timeout: Limit = 600
    risk: Risk = "medium"
    assumptions: list[Assumption] = []

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if len({arm.label for arm in self.arms}) < len(self.arms):
            raise ValueError("two arms are the same, or have the same name")
        for arm in self.arms:
            if arm.engine in ("vllm", "sglang") and not self.hardware.gpus:
                raise ValueError(f"{arm.engine} needs a GPU: set gpus in [hardware]")
            if arm.engine != "llama.cpp" and self.model_of(arm) == TINY_MODEL:
                raise ValueError(f"only llama.cpp loads {TINY_MODEL}")
        return self

    def model_of(self, arm: Arm) -> str:
        """Empty until a person has named one."""
        return arm.model or self.model or ""

    @property
    def lacks_model(self) -> bool:
        return not all(map(self.model_of, self.arms))

    @property
    def engines(self) -> list[EngineName]:
        return list(dict.fromkeys(arm.engine for arm in self.arms))

    @property
    def gpu_hours(self) -> float:
        """A rough estimate. The budget is charged the real time once the job has run."""
        load = self.workload
        waves = load.rounds + 2  # one to warm up and one to fill the cache
        seconds = START_SECONDS + waves * sum(
            clients * load.prompt_tokens / PREFILL_TOKENS_A_SECOND
            + load.output_tokens * SECONDS_A_TOKEN
            for clients in load.concurrency
        )
        return round(self.hardware.gpus * len(self.arms) * self.restarts * seconds / 3600, 2)


def spelled(value: object) -> str:
    """A setting as a person would write it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
