"""`vllm bench serve` and SGLang's benchmark, which write nearly the same flat record."""

import re
from typing import Any

from claimflow.measure.engines.base import without_secrets
from claimflow.measure.engines.sglang import conditions_of
from claimflow.measure.importers.base import (
    Importer,
    Json,
    agreed,
    figures,
    load,
    require_successes,
    whole,
)
from claimflow.measure.results import PERCENTILES, Conditions, Series

LATENCY_KEYS = {
    "ttft": "ttft",
    "tpot": "tpot",
    "itl": "itl",
    "e2el": "latency",
    "e2e_latency": "latency",
}
RATE_KEYS = {
    "output_throughput": "throughput",
    "total_token_throughput": "total_throughput",
    "total_throughput": "total_throughput",
    "request_throughput": "request_rate",
    "request_goodput": "goodput",
    "request_goodput:": "goodput",  # as vLLM spelled it in 2025
}
WORKLOAD_KEYS = ("backend", "dataset_name", "request_rate", "num_prompts", "duration", "date")
SGLANG_KEYS = {"server_info", "total_throughput", "input_throughput"}
# `--metadata` is written among the tool's own keys, which are these.
_OWN_KEY = re.compile(
    r"(total|request|random|sharegpt|spec_decode|ramp_up)_.*|.*_(ms|throughput)|model_id|rtfx|"
    r"max_(concurrency|concurrent_requests|output_tokens_per_s)|"
    r"tokenizer_id|completed|failed|burstiness|endpoint_type|label|tag|concurrency|accept_length"
)


def _is_benchmark(record: Json) -> bool:
    return {"completed", "output_throughput", "total_input_tokens"} <= record.keys()


def _is_sglang(record: Json) -> bool:
    return _is_benchmark(record) and not SGLANG_KEYS.isdisjoint(record)


def _read(records: list[Json]) -> list[tuple[Any, Series]]:
    """Each run in which a request succeeded, with its record. SGLang appends a line a run."""
    completed = [record for record in records if record["completed"]]
    require_successes(len(completed))
    return [(record, _series(record)) for record in completed]


def _servers(info: Any) -> list[Json]:
    """The settings of each server. A router lists its workers', and a split prefill has two."""
    if isinstance(info, dict) and "model_path" in info:
        return [info]
    parts = info.values() if isinstance(info, dict) else info
    return [s for part in parts or () if isinstance(part, dict | list) for s in _servers(part)]


def _metadata(record: Json) -> Json:
    added = {
        k: v for k, v in record.items() if k not in WORKLOAD_KEYS and not _OWN_KEY.fullmatch(k)
    }
    return without_secrets({k: v for k, v in added.items() if isinstance(v, str | int | float)})


def _failures(record: Json) -> int:
    """How many requests failed. Older files count none, and have fewer replies than prompts."""
    missing = record.get("num_prompts", 0) - record["completed"]
    return int(max(record.get("failed") or 0, sum(map(bool, record.get("errors") or [])), missing))


def _cards(servers: list[Json]) -> int | None:
    """How many cards the servers have, if several each: a run on a CPU has a `tp_size` of 1."""
    count = 0
    for one in servers:
        replicas = 1 if one.get("enable_dp_attention") else one.get("dp_size", 1)
        count += one.get("tp_size", 1) * one.get("pp_size", 1) * replicas
    return count if count > len(servers) else None


def _series(record: Json) -> Series:
    servers = _servers(record.get("server_info"))
    server, metadata = without_secrets(agreed(servers)), _metadata(record)
    completed = record["completed"]
    # `backend` names the protocol that the client spoke, and only the server names the engine.
    engine = "sglang" if any("disable_radix_cache" in each for each in servers) else None
    values = {
        (metric, statistic): record[key]
        for stem, metric in LATENCY_KEYS.items()
        for statistic in (*PERCENTILES, "mean")
        if (key := f"{statistic}_{stem}_ms") in record
    }
    values |= {(metric, "mean"): record[key] for key, metric in RATE_KEYS.items() if key in record}
    name = record.get("tag") or record.get("label") or engine or record.get("backend") or "run"
    return Series(
        arm=" ".join([name, *(f"{key}={value}" for key, value in metadata.items())]),
        conditions=Conditions(
            engine=engine,
            **conditions_of(server).model_dump(exclude_none=True),
            model=record.get("model_id") or server.get("model_path"),
            gpus=_cards(servers),
            **load(record.get("max_concurrency"), record.get("request_rate")),
            prompt_tokens=whole(record["total_input_tokens"] / completed),
            output_tokens=whole(record["total_output_tokens"] / completed),
        ),
        figures=figures(values),
        requests=completed,
        failed_requests=_failures(record),
        workload={key: record[key] for key in WORKLOAD_KEYS if key in record},
        settings={key: value for key, value in server.items() if key != "internal_states"}
        | {"metadata": metadata, "servers": len(servers) or None},
    )


SGLANG = Importer("sglang benchmark", _is_sglang, _read)
VLLM = Importer("vllm bench serve", _is_benchmark, _read)
