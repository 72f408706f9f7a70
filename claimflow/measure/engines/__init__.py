"""One launcher for each engine."""

from collections.abc import Callable

from claimflow.measure.engines.base import Engine, JobResources
from claimflow.measure.engines.endpoint import Endpoint
from claimflow.measure.engines.llamacpp import LlamaCpp
from claimflow.measure.engines.sglang import Sglang
from claimflow.measure.engines.vllm import Vllm
from claimflow.measure.factors import EngineName
from claimflow.measure.job import Arm, Job

ENGINES: dict[EngineName, Callable[[Arm, Job, JobResources], Engine]] = {
    "vllm": Vllm,
    "sglang": Sglang,
    "llama.cpp": LlamaCpp,
    "endpoint": Endpoint,
}


def engine_for(arm: Arm, job: Job, resources: JobResources) -> Engine:
    """The arm's engine, not yet started. Raises MeasureError if this machine lacks it."""
    return ENGINES[arm.engine](arm, job, resources)
