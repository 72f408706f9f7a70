"""aiperf's summary, and its file of one line a request."""

from statistics import fmean
from typing import Any

from claimflow.measure.importers.base import (
    Importer,
    Json,
    figures,
    require_successes,
    scaled,
    whole,
)
from claimflow.measure.results import Conditions, Series
from claimflow.measure.statistics import distribution

LATENCIES = {
    "ttft": "time_to_first_token",
    "tpot": "inter_token_latency",
    "latency": "request_latency",
}
RATES = {
    "throughput": "output_token_throughput",
    "total_throughput": "total_token_throughput",
    "request_rate": "request_throughput",
}
STATISTICS = {"median": "p50", "p90": "p90", "p95": "p95", "p99": "p99", "mean": "avg"}
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1.0, "s": 1e3, "sec": 1e3}


def _milliseconds(metric: Json, key: str) -> float | None:
    if metric["unit"] not in MILLISECONDS:
        raise ValueError(f"{metric['unit']} is not a unit of time")
    return scaled(metric.get(key), MILLISECONDS[metric["unit"]])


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
    models = config.get("models", {}).get("items", [])
    return Series(
        arm="summary",
        conditions=Conditions(
            model=", ".join(model["name"] for model in models) or None,
            concurrency=phases[0].get("concurrency") if len(phases) == 1 else None,
            prompt_tokens=whole(prompt),
            output_tokens=whole(average("output_sequence_length")),
        ),
        figures=figures(values),
        requests=whole(average("request_count")),
        failed_requests=sum(error.get("count", 1) for error in export.get("error_summary") or []),
        workload={"phases": phases},
        settings={"aiperf_version": export["aiperf_version"]},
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

    values: dict[tuple[str, str], float] = {}
    for metric, name in LATENCIES.items():
        values |= distribution(metric, [_milliseconds(cell, "value") or 0 for cell in column(name)])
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
    )


SUMMARY = Importer(
    "aiperf",
    lambda export: "aiperf_version" in export,
    lambda exports: [(export, _summary(export)) for export in exports],
)
REQUESTS = Importer("aiperf", _is_request, lambda lines: [(lines, _requests(lines))])
