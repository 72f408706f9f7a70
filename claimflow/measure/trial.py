"""One start of one arm: the engine is checked, loaded at each level, and checked again."""

import secrets
from dataclasses import replace
from statistics import fmean

from claimflow.measure import validity
from claimflow.measure.client import Client
from claimflow.measure.engines.base import Engine
from claimflow.measure.job import Load
from claimflow.measure.prompts import Prompts, TokenCosts
from claimflow.measure.results import Conditions, Series
from claimflow.measure.statistics import across_restarts, summarise

WARM_UP_TOKENS = 16
WARM_UP_CLIENTS = 4


def run_trial(engine: Engine, restart: int) -> list[Series]:
    """Start an engine and measure it: a series for each load, whose figures have one sample."""
    job, arm, workload = engine.job, engine.arm, engine.job.workload
    client = Client(
        *(engine.url, engine.served_name, workload.api, job.request_timeout),
        *(engine.headers, engine.certificates),
    )
    # A server that outlives the job must not know the prompts from an earlier one.
    unseen = secrets.token_hex(4) if arm.engine == "endpoint" else ""
    with engine.started():
        report = engine.resolved()
        validity.check_version(arm, report.conditions.engine_version)
        validity.check_model(arm, job, engine.model)
        unconfirmed = validity.check_settings(engine.flags, report.settings)
        costs = TokenCosts.probe(
            lambda text: client.run([text], 2, 1)[0].prompt_tokens, engine.tokenize
        )
        started = Series(
            arm=arm.label,
            conditions=Conditions.model_validate(engine.conditions | report.conditions.known),
            figures=[],
            seed=workload.seed,
            workload=workload.model_dump(),
            settings=report.settings | {"unconfirmed": unconfirmed},
        )
        salt = f"{job.approval}/{restart}/{unseen}"
        return [
            _under_load(engine, client, load, Prompts(workload, costs, f"{salt}/{load}"), started)
            for load in workload.loads
        ]


def _under_load(
    engine: Engine, client: Client, load: Load, prompts: Prompts, started: Series
) -> Series:
    workload, clients = engine.job.workload, load.concurrency or WARM_UP_CLIENTS
    short = min(WARM_UP_TOKENS, workload.output_tokens)
    client.run(prompts.unrelated().take(clients), short, clients)
    flushed = engine.flush()
    if workload.shared_prefix_tokens:
        client.run(prompts.take(clients), short, clients)
    timed = prompts.take(workload.requests_at(load))
    if load.arrival_rate:
        timings = client.run_at(timed, workload.output_tokens, prompts.arrivals(load.arrival_rate))
    else:
        timings = client.run(timed, workload.output_tokens, clients)
    if engine.reports_cache:
        timings = [replace(each, cached_tokens=each.cached_tokens or 0) for each in timings]
    seen = {
        "prompt_tokens": round(fmean(timing.prompt_tokens for timing in timings)),
        "shared_prefix_tokens": prompts.shared_tokens,
        "output_tokens": round(fmean(timing.output_tokens for timing in timings)),
    }
    settings = {
        "cache_control": "flushed, then fresh prompts" if flushed else "fresh prompts",
        "template_tokens": round(prompts.costs.template_tokens),
        "leading_template_tokens": round(prompts.costs.leading_tokens),
    }
    series = started.model_copy(
        update={
            "conditions": started.conditions.model_copy(
                update=load._asdict() | workload.slo | seen
            ),
            "figures": across_restarts([summarise(timings, workload.slo)]),
            "requests": len(timings),
            "settings": settings | started.settings,
        }
    )
    validity.check_cache(series, timings)
    return series
