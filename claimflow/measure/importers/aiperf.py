"""aiperf's summary, and its file of one line a request."""

from statistics import fmean
from typing import Any

from claimflow.measure.importers.base import (
    Importer,
    Json,
    agreed,
    figures,
    load,
    require_successes,
    scaled,
    whole,
)
from claimflow.measure.results import Conditions, Series
from claimflow.measure.statistics import distribution
from claimflow.model import fingerprint

LATENCIES = {
    "ttft": "time_to_first_token",
    "tpot": "inter_token_latency",
    "itl": "inter_chunk_latency",
    "latency": "request_latency",
}
RATES = {
    "throughput": "output_token_throughput",
    "total_throughput": "total_token_throughput",
    "request_rate": "request_throughput",
    "goodput": "goodput",
}
STATISTICS = {"median": "p50", "p90": "p90", "p95": "p95", "p99": "p99", "mean": "avg"}
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1.0, "s": 1e3, "sec": 1e3}


def _milliseconds(metric: Json, key: str) -> float | None:
    if metric["unit"] not in MILLISECONDS:
        raise ValueError(f"{metric['unit']} is not a unit of time")
    return scaled(metric.get(key), MILLISECONDS[metric["unit"]])


def _run_mark(count: float, fastest: float | None, slowest: float | None) -> str | None:
    """A fingerprint that is the same for both files of one run, which share no id."""
    return fingerprint(int(count), f"{fastest:.4f}", f"{slowest:.4f}") if slowest else None


def _summary(export: Json) -> Series:
    def average(name: str) -> Any:
        return (export.get(name) or {}).get("avg")

    if export.get("is_complete") is False or export.get("was_cancelled"):
        raise ValueError("the run did not finish")
    require_successes(average("request_count"))
    values = {
        (metric, statistic): _milliseconds(export[name], key)
        for metric, name in LATENCIES.items()
        if export.get(name)
        for statistic, key in STATISTICS.items()
    }
    values |= {(metric, "mean"): average(name) for metric, name in RATES.items()}
    if prompt := average("input_sequence_length"):
        cached = average("usage_prompt_cache_read_tokens")
        values["cached_fraction", "mean"] = scaled(cached, 1 / prompt)
    config = export.get("input_config", {})
    phases = [phase for phase in config.get("phases", []) if phase.get("kind") != "warmup"]
    phase = agreed(phases) or config.get("loadgen", {})
    models = [model["name"] for model in config.get("models", {}).get("items", [])]
    models = models or config.get("endpoint", {}).get("model_names", [])
    latency = export.get("request_latency") or {"unit": "ms"}
    extremes = (_milliseconds(latency, key) for key in ("min", "max"))
    return Series(
        arm="summary",
        conditions=Conditions(
            model=", ".join(models) or None,
            **load(phase.get("concurrency"), phase.get("rate", phase.get("request_rate"))),
            prompt_tokens=whole(prompt),
            output_tokens=whole(average("output_sequence_length")),
        ),
        figures=figures(values),
        requests=whole(average("request_count")),
        failed_requests=sum(error.get("count", 1) for error in export.get("error_summary") or []),
        workload={"phases": phases},
        settings={
            "aiperf_version": export.get("aiperf_version"),
            "run": _run_mark(average("request_count"), *extremes),
        },
    )


def _is_request(line: Json) -> bool:
    metadata = line.get("metadata")
    return "metrics" in line and isinstance(metadata, dict) and "request_start_ns" in metadata


def _requests(lines: list[Json]) -> Series:
    timed = [line for line in lines if line["metadata"].get("benchmark_phase") != "warmup"]
    good = [line for line in timed if not line.get("error") and line["metrics"]]
    require_successes(len(good))

    def column(name: str) -> list[Json]:
        return [line["metrics"][name] for line in good if name in line["metrics"]]

    def times(name: str) -> list[float]:
        """A metric's times in milliseconds. A cell holds one time, or one for each chunk."""
        return [
            _milliseconds(cell | {"value": value}, "value") or 0
            for cell in column(name)
            for value in (cell["value"] if isinstance(cell["value"], list) else [cell["value"]])
        ]

    values: dict[tuple[str, str], float] = {}
    for metric, name in LATENCIES.items():
        values |= distribution(metric, times(name))
    latencies = times("request_latency") or [0]
    began = min(line["metadata"]["request_start_ns"] for line in good)
    seconds = (max(line["metadata"]["request_end_ns"] for line in good) - began) / 1e9
    prompts = [cell["value"] for cell in column("input_sequence_length")]
    outputs = [cell["value"] for cell in column("output_sequence_length")]
    values["request_rate", "mean"] = len(good) / seconds
    if outputs:
        values["throughput", "mean"] = sum(outputs) / seconds
    return Series(
        arm="requests",
        conditions=Conditions(
            prompt_tokens=round(fmean(prompts)) if prompts else None,
            output_tokens=round(fmean(outputs)) if outputs else None,
        ),
        figures=figures(values),
        requests=len(good),
        failed_requests=len(timed) - len(good),
        settings={"run": _run_mark(len(good), min(latencies), max(latencies))},
    )


SUMMARY = Importer(
    "aiperf",
    lambda export: "aiperf_version" in export or {"input_config", "request_count"} <= export.keys(),
    lambda exports: [(export, _summary(export)) for export in exports],
)
REQUESTS = Importer("aiperf", _is_request, lambda lines: [(lines, _requests(lines))])
