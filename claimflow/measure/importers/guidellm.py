"""guidellm's JSON report: one series for each benchmark of a sweep."""

from typing import Any

from claimflow.measure.importers.base import (
    Importer,
    Json,
    figures,
    load,
    require_successes,
    scaled,
    whole,
)
from claimflow.measure.results import PERCENTILES, Conditions, Series

# Its time_per_output_token_ms includes the first token, so TPOT is its inter-token latency.
LATENCIES = {
    "ttft": ("time_to_first_token_ms", 1),
    "tpot": ("inter_token_latency_ms", 1),
    "latency": ("request_latency", 1000),
}
# Of a rate only the mean is the rate: the median is over instants, most of which are idle.
RATES = {
    "throughput": "output_tokens_per_second",
    "total_throughput": "tokens_per_second",
    "request_rate": "requests_per_second",
    "goodput": "request_goodput",
}


def _recognises(report: Json) -> bool:
    metadata, benchmarks = report.get("metadata"), report.get("benchmarks")
    if not isinstance(benchmarks, list):
        return False
    kinds = (each.get("type_") for each in benchmarks if isinstance(each, dict))
    return "generative_benchmark" in kinds or (
        isinstance(metadata, dict) and "guidellm_version" in metadata
    )


def _totals(benchmark: Json) -> Json:
    return dict(benchmark["metrics"].get("request_totals") or benchmark["request_totals"])


def _read(reports: list[Json]) -> list[tuple[Any, Series]]:
    runs = [
        (benchmark, _series(report, benchmark))
        for report in reports
        for benchmark in report["benchmarks"]
        if _totals(benchmark)["successful"]
    ]
    require_successes(len(runs))
    return runs


def _series(report: Json, benchmark: Json) -> Series:
    # The keys after each `or` are those of 2025.
    metrics, config = benchmark["metrics"], benchmark.get("config") or benchmark["args"]
    model = config.get("backend", {}).get("model") or benchmark.get("worker", {}).get(
        "backend_model"
    )

    def summary(name: str) -> Json:
        found = (metrics.get(name) or {}).get("successful") or {}
        return {**found.get("percentiles", {}), **found}

    values = {
        (metric, statistic): scaled(summary(name).get(statistic), factor)
        for metric, (name, factor) in LATENCIES.items()
        for statistic in (*PERCENTILES, "mean")
    }
    values |= {(metric, "mean"): summary(name).get("mean") for metric, name in RATES.items()}
    strategy, totals = config["strategy"], _totals(benchmark)
    # Of a run that sends as fast as it can, max_concurrency is only the client's cap.
    is_held = strategy.get("type_") in ("synchronous", "concurrent")
    clients = strategy.get("streams") or strategy.get("max_concurrency") or 1
    observed = whole(summary("request_concurrency").get("mean"))
    seed = report.get("config", {}).get("spec", {}).get("seed") or {}
    return Series(
        arm=" ".join(str(strategy[key]) for key in ("type_", "rate") if key in strategy),
        conditions=Conditions(
            model=model,
            **load(clients if is_held else observed, strategy.get("rate")),
            prompt_tokens=whole(summary("prompt_token_count").get("mean")),
            output_tokens=whole(summary("output_token_count").get("mean")),
        ),
        figures=figures(values),
        requests=totals["successful"],
        failed_requests=totals.get("errored", 0),
        seed=seed.get("value", report.get("args", {}).get("random_seed")),
        workload=strategy,
        settings={"guidellm_version": report.get("metadata", {}).get("guidellm_version")},
    )


GUIDELLM = Importer("guidellm", _recognises, _read)
