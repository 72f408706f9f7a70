"""Runs a job on this machine: every arm once in each round of restarts."""

import os
import resource
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from claimflow.measure import validity
from claimflow.measure.engines import engine_for
from claimflow.measure.engines.base import JobResources, Launcher
from claimflow.measure.hardware import choose_gpus, require_idle
from claimflow.measure.job import Job
from claimflow.measure.process import log_tail
from claimflow.measure.results import TRANSIENT, AttemptResult, JobFault, MeasureError, Series
from claimflow.measure.statistics import pooled
from claimflow.measure.tiny_model import TINY_MODEL, write_tiny_model
from claimflow.measure.trial import run_trial

SPARE_FILES = 256


def run_job(
    job: Job, folder: Path, executables: Mapping[str, str], on_step: Callable[[str], None]
) -> AttemptResult:
    """Measure a job, with `folder` as scratch space. `on_step` may stop it with MeasureError."""
    began = time.monotonic()
    try:
        resources = prepare(job, folder, executables)
        with ExitStack() as held:
            for device in _devices(job, resources):
                held.enter_context(_exclusive(device, on_step))
            require_idle(resources.gpus)
            began = time.monotonic()
            result = _measure(job, resources, on_step)
    except MeasureError as error:
        result = AttemptResult(fault=error.fault, reason=str(error), log_tail=log_tail(folder))
    return result.model_copy(update={"seconds": time.monotonic() - began})


def prepare(job: Job, folder: Path, executables: Mapping[str, str]) -> JobResources:
    """Find the job's GPUs and model files. Raises MeasureError for a lack, before any start."""
    _allow_open_files(job.workload.most_open_requests + SPARE_FILES)
    launched = [arm for arm in job.arms if arm.engine != "endpoint"]
    cards = choose_gpus(job.hardware) if launched else []
    needs_file = {job.model_of(arm): arm.engine == "llama.cpp" for arm in launched}
    files = {model: _locate(model, folder, needed) for model, needed in needs_file.items()}
    resources = JobResources(folder, cards, executables, files)
    for arm in job.arms:
        validity.check_workload(arm, job)
        if isinstance(engine := engine_for(arm, job, resources), Launcher):
            validity.check_version(arm, engine.installed_version())
            validity.check_model(arm, job, engine.model)
    return resources


def _allow_open_files(needed: int) -> None:
    """Raise the limit of open files for this process and its engines. Each request takes one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        if 0 <= soft < needed:
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    except (ValueError, OSError):
        reason = f"the job needs {needed} open files, and the machine allows {soft} (ulimit -n)"
        raise MeasureError(JobFault.UNFIT, reason) from None


def _locate(model: str, folder: Path, needs_file: bool) -> str:
    if model == TINY_MODEL:
        return str(write_tiny_model(folder / f"{TINY_MODEL}.gguf"))
    path = os.path.expanduser(model)
    if os.path.exists(path):
        return os.path.abspath(path)
    if needs_file or os.path.isabs(path):
        raise MeasureError(JobFault.UNFIT, f"the job needs {model}, and there is no such file")
    return model


def _devices(job: Job, resources: JobResources) -> list[str]:
    return [] if job.engines == ["endpoint"] else sorted(g.uuid for g in resources.gpus) or ["CPU"]


def _exclusive(device: str, on_step: Callable[[str], None]) -> AbstractContextManager[object]:
    """Lock a device, waiting if it is taken. Two jobs on one device would measure each other."""
    lock = FileLock(Path(tempfile.gettempdir()) / f"claimflow-{os.getuid()}-{device}.lock")
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        on_step(f"waiting for another job to leave {device}")
        return lock.acquire()


def _measure(job: Job, resources: JobResources, on_step: Callable[[str], None]) -> AttemptResult:
    """Run the rounds of restarts. An arm that fails drops out, and the others go on."""
    arms = [arm for arm in job.arms if arm.label not in job.finished_arms]
    trials: dict[str, list[list[Series]]] = {arm.label: [] for arm in arms}
    failures: list[AttemptResult] = []
    for restart in range(job.restarts):
        # The order turns, so that no arm always meets the machine at its coldest.
        turn = restart % len(arms)
        for arm in [each for each in arms[turn:] + arms[:turn] if each.label in trials]:
            step = f"{arm.label}, start {restart + 1} of {job.restarts}"
            on_step(step)
            try:
                trials[arm.label].append(run_trial(engine_for(arm, job, resources), restart))
            except MeasureError as error:
                if error.fault is JobFault.UNFIT:
                    raise
                del trials[arm.label]
                reason, tail = f"{error} ({step})", log_tail(resources.folder)
                failures.append(AttemptResult(fault=error.fault, reason=reason, log_tail=tail))
    series = [pooled(parts) for starts in trials.values() for parts in zip(*starts, strict=True)]
    # If any failure may pass, the job is worth another attempt.
    worst = max(failures, key=lambda each: each.fault in TRANSIENT, default=AttemptResult())
    reasons = "; ".join(failure.reason for failure in failures)
    return worst.model_copy(update={"series": series, "reason": reasons})
