"""`vllm bench serve` and SGLang's benchmark, which write nearly the same flat record."""

from typing import Any

from claimflow.measure.engines.base import without_secrets
from claimflow.measure.importers.base import Importer, Json, figures, require_successes, whole
from claimflow.measure.results import PERCENTILES, Conditions, Series

LATENCY_KEYS = {"ttft": "ttft", "tpot": "tpot", "e2el": "latency", "e2e_latency": "latency"}
RATE_KEYS = {
    "output_throughput": "throughput",
    "total_token_throughput": "total_throughput",
    "total_throughput": "total_throughput",
    "request_throughput": "request_rate",
}
WORKLOAD_KEYS = ("backend", "dataset_name", "request_rate", "num_prompts", "duration", "date")


def _is_benchmark(record: Json) -> bool:
    return {"completed", "output_throughput", "total_input_tokens"} <= record.keys()


def _is_sglang(record: Json) -> bool:
    return _is_benchmark(record) and not {"server_info", "total_throughput"}.isdisjoint(record)


def _read(records: list[Json]) -> list[tuple[Any, Series]]:
    """SGLang appends a line for each run, so one run that failed does not spoil the others."""
    completed = [record for record in records if record["completed"]]
    require_successes(len(completed))
    return [(record, _series(record)) for record in completed]


def _series(record: Json) -> Series:
    server = without_secrets(record.get("server_info") or {})
    completed = record["completed"]
    # `backend` names the protocol that the client spoke, and only the server names the engine.
    engine = "sglang" if "disable_radix_cache" in server else None
    values = {
        (metric, statistic): record[key]
        for stem, metric in LATENCY_KEYS.items()
        for statistic in (*PERCENTILES, "mean")
        if (key := f"{statistic}_{stem}_ms") in record
    }
    values |= {(metric, "mean"): record[key] for key, metric in RATE_KEYS.items() if key in record}
    return Series(
        arm=record.get("tag") or record.get("label") or engine or record.get("backend") or "run",
        conditions=Conditions(
            engine=engine,
            engine_version=server.get("version"),
            model=record.get("model_id") or server.get("model_path"),
            prefix_cache=not server["disable_radix_cache"] if engine else None,
            slots=server.get("max_running_requests"),
            concurrency=record.get("max_concurrency"),
            prompt_tokens=whole(record["total_input_tokens"] / completed),
            output_tokens=whole(record["total_output_tokens"] / completed),
        ),
        figures=figures(values),
        requests=completed,
        failed_requests=record.get("failed") or sum(map(bool, record.get("errors") or [])),
        workload={key: record[key] for key in WORKLOAD_KEYS if key in record},
        settings={key: value for key, value in server.items() if key != "internal_states"},
    )


SGLANG = Importer("sglang benchmark", _is_sglang, _read)
VLLM = Importer("vllm bench serve", _is_benchmark, _read)
