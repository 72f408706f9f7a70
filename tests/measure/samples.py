"""Small jobs, claims and results for the tests to vary."""

import claimflow
from claimflow.measure.job import Job
from claimflow.measure.jobfile import JobFile
from claimflow.measure.plan import Expectation
from claimflow.measure.results import Conditions, Series
from claimflow.measure.statistics import across_restarts
from claimflow.model import fingerprint
from claimflow.pipeline.measured_verdicts import catch_up
from claimflow.settings import load_settings
from claimflow.warehouse import jobs, measurements
from claimflow.warehouse.database import Warehouse

H100 = {
    "model": "example/Llama-3.1-8B-Instruct",
    "engine_version": "0.35.0",
    "device": "gpu",
    "gpu": "NVIDIA H100 80GB HBM3",
    "gpu_variant": "SXM",
    "gpus": 1,
    "prefix_cache": False,
    "concurrency": 8,
    "prompt_tokens": 1030,
    "output_tokens": 128,
}


def job(*arms, **fields):
    defaults = {
        "question": "How fast?",
        "model": "example/model",
        "arms": list(arms) or [{"engine": "vllm"}],
        "hardware": {"gpus": 1},
        "workload": {"prompt_tokens": 40, "output_tokens": 8, "concurrency": [2], "rounds": 1},
    }
    return Job.model_validate(defaults | fields)


def series(samples, metric="ttft", arm=None, **conditions):
    statistics = {"streams": ["peak"], "ttft": ["median", "mean"]}.get(metric, ["mean"])
    summaries = [{(metric, statistic): value for statistic in statistics} for value in samples]
    measured = Conditions(**{"engine": "vllm"} | H100 | conditions)
    return Series(
        arm=arm or measured.engine, conditions=measured, figures=across_restarts(summaries)
    )


def claim(value, metric="ttft", conditions=(), step=1, **fields):
    stated = {"engine": "vllm", "model": "Llama 3.1 8B", "device": "gpu", "gpu": "H100"}
    return Expectation(
        claim_id="c1",
        text=str(value),
        line=1,
        metric=metric,
        low=value - step / 2,
        high=value + step / 2,
        conditions=Conditions(**stated | dict(conditions)),
        **fields,
    )


STREAMS = "With 4 slots and 8 clients, llama.cpp decodes {} streams at once on the CPU."
CONFLICT = (
    "⚠️ {label}: TTFT figures conflict. Northbench measured SGLang at 70 ms and vLLM at 130 ms, "
    "while Southlab measured SGLang at 55 ms and vLLM at 58 ms. Neither says whether prefix "
    "caching was on. Risk: high."
)


def verified(folder, text, day=1):
    """Verify a brief of one item, or of one doubt, and return its result."""
    heading = "## Open doubts" if text.startswith("⚠") else "## 1. Engines"
    path = folder / f"brief-2026-12-{day:02}.md"
    path.write_text(f"# Brief 2026-12-{day:02}\n\n{heading}\n\n{text}\n", encoding="utf-8")
    result = claimflow.verify(path, offline=True)
    warehouse = Warehouse(load_settings().home)
    with warehouse.read() as con:
        is_weighed = not measurements.jobs_to_weigh(con)
    if not is_weighed:
        catch_up(warehouse)
        result = claimflow.verify(path, offline=True)
    return result.briefs[0]


def stored_jobs():
    with Warehouse(load_settings().home).read() as con:
        return jobs.listing(con)


def approve(job_id, *settings, **options):
    with Warehouse(load_settings().home).write() as con:
        return jobs.approve(con, job_id, settings, "editor", **options)


def added(written, **subjects):
    """Add and approve a job, as from a file."""
    with Warehouse(load_settings().home).write() as con:
        file = JobFile(id=fingerprint(written), job=written, **subjects)
        return jobs.approve(con, jobs.add(con, file), [], "editor").id
