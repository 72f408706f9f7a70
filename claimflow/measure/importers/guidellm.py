"""guidellm's JSON report: one series for each benchmark of a sweep."""

from typing import Any

from claimflow.measure.importers.base import (
    Importer,
    Json,
    figures,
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
}


def _recognises(report: Json) -> bool:
    metadata = report.get("metadata")
    return "benchmarks" in report and isinstance(metadata, dict) and "guidellm_version" in metadata


def _read(reports: list[Json]) -> list[tuple[Any, Series]]:
    runs = [
        (benchmark, _series(report, benchmark))
        for report in reports
        for benchmark in report["benchmarks"]
        if benchmark["metrics"]["request_totals"]["successful"]
    ]
    require_successes(len(runs))
    return runs


def _series(report: Json, benchmark: Json) -> Series:
    metrics, config = benchmark["metrics"], benchmark["config"]

    def summary(name: str) -> Json:
        found = metrics.get(name, {}).get("successful") or {}
        return {**found.get("percentiles", {}), **found}

    values = {
        (metric, statistic): scaled(summary(name).get(statistic), factor)
        for metric, (name, factor) in LATENCIES.items()
        for statistic in (*PERCENTILES, "mean")
    }
    values |= {(metric, "mean"): summary(name).get("mean") for metric, name in RATES.items()}
    strategy, totals = config["strategy"], metrics["request_totals"]
    seed = report.get("config", {}).get("spec", {}).get("seed") or {}
    return Series(
        arm=" ".join(str(strategy[key]) for key in ("type_", "rate") if key in strategy),
        conditions=Conditions(
            model=config.get("backend", {}).get("model"),
            concurrency=strategy.get("max_concurrency"),
            prompt_tokens=whole(summary("prompt_token_count").get("mean")),
            output_tokens=whole(summary("output_token_count").get("mean")),
        ),
        figures=figures(values),
        requests=totals["successful"],
        failed_requests=totals.get("errored", 0),
        seed=seed.get("value"),
        workload=strategy,
        settings={"guidellm_version": report["metadata"]["guidellm_version"]},
    )


GUIDELLM = Importer("guidellm", _recognises, _read)
