"""Runs a job on this machine: every arm once in each round of restarts."""

import contextlib
import os
import secrets
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from filelock import FileLock, Timeout

from claimflow.measure.client import Client
from claimflow.measure.engines import engine_for
from claimflow.measure.engines.base import Engine, Resolved, Site
from claimflow.measure.hardware import choose_gpus
from claimflow.measure.job import Arm, Job
from claimflow.measure.process import log_tail
from claimflow.measure.prompts import Prompts, Scale
from claimflow.measure.results import AttemptResult, Conditions, JobFault, MeasureError, Series
from claimflow.measure.statistics import Timing, across_restarts, summarise
from claimflow.measure.tiny_model import TINY_MODEL, write_tiny_model

WARM_UP_TOKENS = 16


@dataclass(frozen=True)
class Run:
    """One start of an engine, at one concurrency."""

    timings: list[Timing]
    resolved: Resolved
    flushed: bool


def run_job(
    job: Job, folder: Path, executables: Mapping[str, str], on_step: Callable[[str], None]
) -> AttemptResult:
    """`folder` is scratch space. `on_step` may raise MeasureError to stop the job."""
    steps: list[str] = []

    def announce(step: str) -> None:
        steps.append(step)
        on_step(step)

    began = time.monotonic()
    try:
        site = _prepare(job, folder, executables)
        with contextlib.ExitStack() as held:
            for device in _devices(job, site):
                held.enter_context(_exclusive(device, on_step))
            began = time.monotonic()
            return AttemptResult(
                series=_measure(job, site, announce), seconds=time.monotonic() - began
            )
    except MeasureError as error:
        return AttemptResult(
            fault=error.fault,
            reason=f"{error} ({steps[-1]})" if steps else str(error),
            log_tail=log_tail(folder),
            seconds=time.monotonic() - began,
        )


def _prepare(job: Job, folder: Path, executables: Mapping[str, str]) -> Site:
    """Finds out what the machine lacks before anything is started."""
    launched = [arm for arm in job.arms if arm.engine != "endpoint"]
    site = Site(folder, choose_gpus(job.hardware) if launched else [], executables)
    for arm in launched:
        engine_for(arm, job, site)
    needs_file = {job.model_of(arm): arm.engine == "llama.cpp" for arm in launched}
    files = {model: _locate(model, folder, needed) for model, needed in needs_file.items()}
    return replace(site, model_files=files)


def _locate(model: str, folder: Path, needs_file: bool) -> str:
    if model == TINY_MODEL:
        return str(write_tiny_model(folder / f"{TINY_MODEL}.gguf"))
    path = os.path.expanduser(model)
    if os.path.exists(path):
        return os.path.abspath(path)
    if needs_file or os.path.isabs(path):
        raise MeasureError(JobFault.UNFIT, f"the job needs {model}, and there is no such file")
    return model


def _devices(job: Job, site: Site) -> list[str]:
    return [] if job.engines == ["endpoint"] else [gpu.uuid for gpu in site.gpus] or ["CPU"]


@contextlib.contextmanager
def _exclusive(device: str, on_step: Callable[[str], None]) -> Iterator[None]:
    """Two jobs on one device would measure each other."""
    lock = FileLock(Path(tempfile.gettempdir()) / f"claimflow-{os.getuid()}-{device}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        on_step(f"waiting for another job to leave {device}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _measure(job: Job, site: Site, announce: Callable[[str], None]) -> list[Series]:
    runs: dict[tuple[Arm, int], list[Run]] = defaultdict(list)
    for restart in range(job.restarts):
        # The order turns, so that no arm always meets the machine at its coldest.
        turn = restart % len(job.arms)
        for arm in job.arms[turn:] + job.arms[:turn]:
            announce(f"{arm.label}, start {restart + 1} of {job.restarts}")
            engine = engine_for(arm, job, site)
            with engine.started():
                for clients, run in _load(engine, restart).items():
                    runs[arm, clients].append(run)
    return [_series(job, site, arm, clients, made) for (arm, clients), made in runs.items()]


def _load(engine: Engine, restart: int) -> dict[int, Run]:
    job, workload = engine.job, engine.job.workload
    client = Client(
        engine.url, engine.served_name, workload.api, job.request_timeout, engine.headers
    )
    resolved = engine.resolved()
    scale = Scale.probe(lambda text: client.run([text], WARM_UP_TOKENS, 1)[0].prompt_tokens)
    # A server that outlives the job must not know the prompts from an earlier one.
    unseen = secrets.token_hex(4) if engine.arm.engine == "endpoint" else ""
    runs = {}
    for clients in workload.concurrency:
        salt = f"{restart}/{clients}/{unseen}"
        warm_up = Prompts(workload, scale, f"{salt}/warm-up").take(clients)
        client.run(warm_up, min(WARM_UP_TOKENS, workload.output_tokens), clients)
        flushed = engine.flush()
        prompts = Prompts(workload, scale, salt)
        if workload.shared_prefix_tokens:
            client.run(prompts.take(clients), min(WARM_UP_TOKENS, workload.output_tokens), clients)
        timed = prompts.take(clients * workload.rounds)
        timings = client.run(timed, workload.output_tokens, clients)
        if engine.reports_cache:
            timings = [replace(each, cached_tokens=each.cached_tokens or 0) for each in timings]
        runs[clients] = Run(timings, resolved, flushed)
    return runs


def _series(job: Job, site: Site, arm: Arm, clients: int, runs: list[Run]) -> Series:
    timings = [timing for run in runs for timing in run.timings]
    resolved = runs[0].resolved
    conditions = {
        "engine": arm.engine,
        "model": job.model_of(arm),
        **({} if arm.engine == "endpoint" else _hardware(site)),
        **{knob: value for knob, value in arm.knobs.items() if knob in Conditions.model_fields},
        **resolved.conditions.known,
        "concurrency": clients,
        "prompt_tokens": round(fmean(timing.prompt_tokens for timing in timings)),
        "shared_prefix_tokens": job.workload.shared_prefix_tokens,
        "output_tokens": round(fmean(timing.output_tokens for timing in timings)),
    }
    flushed = all(run.flushed for run in runs)
    control = "flushed, then fresh prompts" if flushed else "fresh prompts"
    return Series(
        arm=arm.label,
        conditions=Conditions.model_validate(conditions),
        figures=across_restarts([summarise(run.timings) for run in runs]),
        requests=len(timings),
        seed=job.workload.seed,
        workload=job.workload.model_dump(),
        settings={"cache_control": control, **resolved.settings},
    )


def _hardware(site: Site) -> dict[str, Any]:
    if not site.gpus:
        return {"device": "cpu", "gpus": 0}
    card = site.gpus[0]
    return {"device": "gpu", "gpus": len(site.gpus), "gpu": card.name, "gpu_variant": card.variant}
