"""Small jobs, claims and results for the tests to vary."""

import time

from claimflow.measure.job import Job
from claimflow.measure.plan import Expectation
from claimflow.measure.results import Conditions, Series
from claimflow.measure.statistics import across_restarts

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


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.5)
    return result
