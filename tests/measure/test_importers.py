"""The files are fictional, with the keys and units of each tool."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from claimflow.errors import InputError
from claimflow.measure.importers import read_results
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.measurements import store_imported
from tests.support import query

COMMON = {
    "completed": 10,
    "total_input_tokens": 5120,
    "total_output_tokens": 640,
    "max_concurrency": 4,
    "request_rate": float("inf"),
    "output_throughput": 320.0,
    "median_ttft_ms": 50.0,
    "median_tpot_ms": 9.0,
}
VLLM = COMMON | {"backend": "openai", "model_id": "m", "failed": 2, "median_e2el_ms": 620.0}
SGLANG = COMMON | {
    "backend": "sglang",
    "median_e2e_latency_ms": 620.0,
    "errors": ["", "timeout", "reset"],
    "server_info": {
        "version": "1.0.1",
        "model_path": "m",
        "disable_radix_cache": True,
        "mamba_ssm_dtype": "float32",
        "api_key": "hunter2",
    },
}


def _successful(median, mean=None):
    return {
        "successful": {"median": median, "mean": mean or median, "percentiles": {"p99": median}}
    }


GUIDELLM = {
    "metadata": {"version": 2, "guidellm_version": "0.8.1"},
    "benchmarks": [
        {
            "config": {
                "strategy": {"type_": "concurrent", "max_concurrency": 4},
                "backend": {"model": "m"},
            },
            "metrics": {
                "request_totals": {"successful": 10, "errored": 2},
                "time_to_first_token_ms": _successful(50),
                "inter_token_latency_ms": _successful(9),
                "time_per_output_token_ms": _successful(27),
                "request_latency": _successful(0.62),
                "output_tokens_per_second": _successful(3, mean=320),
                "prompt_token_count": _successful(512),
            },
        }
    ],
}
AIPERF = {
    "aiperf_version": "0.13.0",
    "is_complete": True,
    "request_count": {"avg": 10.0},
    "error_summary": [{"count": 2}],
    "time_to_first_token": {"unit": "ms", "p50": 50},
    "inter_token_latency": {"unit": "ms", "p50": 9},
    "request_latency": {"unit": "sec", "p50": 0.62},
    "output_token_throughput": {"avg": 320},
    "input_sequence_length": {"avg": 512},
    "input_config": {"models": {"items": [{"name": "m"}]}, "phases": [{"concurrency": 4}]},
}


@pytest.fixture
def read(tmp_path):
    def read(*records, text=None):
        text = "\n".join(map(json.dumps, records)) if text is None else text
        (tmp_path / "result.json").write_text(text)
        return read_results(tmp_path / "result.json")

    return read


@pytest.mark.parametrize(
    ("record", "tool"),
    [
        (VLLM, "vllm bench serve"),
        (SGLANG, "sglang benchmark"),
        (GUIDELLM, "guidellm"),
        (AIPERF, "aiperf"),
    ],
)
def test_each_tool_gives_the_same_run_in_common_units(read, record, tool):
    (run,) = read(record)
    series, conditions = run.series, run.series.conditions
    values = [series.figure(metric).value for metric in ("ttft", "tpot", "latency", "throughput")]

    assert (run.tool, values) == (tool, [50, 9, 620, 320])
    assert (conditions.model, conditions.concurrency, conditions.prompt_tokens) == ("m", 4, 512)
    assert (series.requests, series.failed_requests) == (10, 2)
    assert series.figure("ttft").low is None
    assert "hunter2" not in series.model_dump_json()


def test_an_imported_server_gives_the_conditions_that_a_launched_one_does(read):
    known = read(SGLANG)[0].series.conditions.known
    assert (known["prefix_cache"], known["state_dtype"]) == (False, "float32")


def test_failures_metadata_itl_and_goodput_of_an_older_vllm_file_are_kept(read):
    older = {"num_prompts": 25, "framework": "sgl", "p99_itl_ms": 60, "request_goodput:": 1.5}
    series = read(COMMON | older)[0].series
    assert (series.failed_requests, series.settings["metadata"]) == (15, {"framework": "sgl"})
    assert (series.figure("itl").value, series.figure("goodput").value) == (60, 1.5)
    assert "framework=sgl" in series.arm


def _guidellm(strategy):
    (benchmark,) = GUIDELLM["benchmarks"]
    return GUIDELLM | {
        "benchmarks": [benchmark | {"config": benchmark["config"] | {"strategy": strategy}}]
    }


OLD_GUIDELLM = {
    "type_": "generative_benchmark",
    "args": {"strategy": {"type_": "concurrent", "streams": 4}},
    "worker": {"backend_model": "m"},
    "request_totals": {"successful": 10},
    "metrics": {},
}
OLD_AIPERF = {"endpoint": {"model_names": ["m"]}, "loadgen": {"concurrency": 4}}
TWO_SERVERS = {
    "prefill": [SGLANG["server_info"]],
    "decode": [SGLANG["server_info"] | {"tp_size": 2}],
}
TWO_PHASES = {"phases": [{"concurrency": 4, "requests": n} for n in (5, 9)]}


@pytest.mark.parametrize(
    ("record", "tool", "load"),
    [
        (VLLM | {"request_rate": 2.0}, "vllm", (None, 2)),
        (COMMON | {"input_throughput": 1, "model_id": "m"}, "sglang", (4, None)),
        (SGLANG | {"server_info": TWO_SERVERS}, "sglang", (4, None)),
        (
            _guidellm({"type_": "constant", "max_concurrency": 512, "rate": 3}),
            "guidellm",
            (None, 3),
        ),
        (_guidellm({"type_": "throughput", "max_concurrency": 512}), "guidellm", (None, None)),
        ({"benchmarks": [OLD_GUIDELLM]}, "guidellm", (4, None)),
        ({"request_count": {"avg": 3}, "input_config": OLD_AIPERF}, "aiperf", (4, None)),
        (AIPERF | {"input_config": AIPERF["input_config"] | TWO_PHASES}, "aiperf", (4, None)),
    ],
)
def test_other_layouts_keep_their_tool_model_and_load(read, record, tool, load):
    (run,) = read(record)
    assert (run.tool.split()[0], run.series.conditions.model, run.series.load) == (tool, "m", load)
    assert "hunter2" not in run.model_dump_json()


def test_the_two_files_of_an_aiperf_run_are_one_run(read, home):
    line = {
        "metadata": {"request_start_ns": 0, "request_end_ns": 10**9},
        "metrics": {"request_latency": {"value": 620, "unit": "ms"}},
    }
    summary = AIPERF | {"request_latency": {"unit": "sec", "min": 0.62, "max": 0.62}}
    with Warehouse(home).write() as con:
        assert store_imported(con, read(*[line] * 10), "a", None) == 1
        assert store_imported(con, read(summary), "b", None) == 0
    assert query("select distinct model, concurrency from measurements") == [("m", 4)]


def test_aiperfs_requests_are_summarised_without_warm_up_and_errors(read):
    def request(second, ttft, phase="profiling"):
        times = {"request_start_ns": second * 10**9, "request_end_ns": (second + 1) * 10**9}
        metrics = {
            "time_to_first_token": {"value": ttft, "unit": "ms"},
            "output_sequence_length": {"value": 30, "unit": "tokens"},
        }
        return {"metadata": times | {"benchmark_phase": phase}, "metrics": metrics}

    failed = request(3, 0) | {"error": {"code": 500}}
    (run,) = read(request(0, 900, "warmup"), request(1, 40), request(2, 60), failed)
    assert (run.series.figure("ttft").value, run.series.figure("throughput").value) == (50, 30)
    assert run.series.failed_requests == 1


def test_a_run_keeps_its_id_when_the_file_is_appended_to_or_reformatted(read):
    (first,) = read(text=json.dumps(SGLANG, indent=2, sort_keys=True))
    again, second = read(SGLANG, SGLANG | {"completed": 0}, SGLANG | {"max_concurrency": 8})
    assert first.id == again.id != second.id


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([VLLM, SGLANG, GUIDELLM, AIPERF]), st.floats(0.01, 0.99))
def test_a_file_cut_anywhere_is_refused(read, record, share):
    text = json.dumps(record)
    with pytest.raises(InputError, match="cut short"):
        read(text=text[: int(len(text) * share)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a result file"),
        ("ttft,tpot\n1,2", "not a result file"),
        ('{"name": "a package"}', "not a result file"),
        ("[" * 100_000, "not a result file"),
        (json.dumps(VLLM | {"completed": 0}), "no request in it succeeded"),
        (json.dumps(VLLM | {"median_ttft_ms": "fast"}), "malformed value"),
        (json.dumps(VLLM | {"max_concurrency": 10**30}), "malformed value"),
        (json.dumps(AIPERF | {"is_complete": False}), "did not finish"),
        (json.dumps(GUIDELLM | {"benchmarks": [{}]}), "lacks 'metrics'"),
    ],
    ids=range(9),
)
def test_a_foreign_or_empty_file_gets_a_clear_error(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text=text)


@pytest.fixture
def read_with(tmp_path):
    def read(record, **given):
        (tmp_path / "run.json").write_text(json.dumps(record))
        return read_results(tmp_path / "run.json", given)

    return read


def test_naming_the_card_later_keeps_the_count_of_cards(read_with, home):
    with Warehouse(home).write() as con:
        store_imported(con, read_with(VLLM, gpus=4), "a", None)
        store_imported(con, read_with(VLLM, gpu="H100"), "a", None)
    assert query("select distinct gpu, gpus from measurements") == [("H100", 4)]


def test_sglangs_own_count_of_cards_is_read(read_with):
    record = SGLANG | {"server_info": SGLANG["server_info"] | {"tp_size": 4, "dp_size": 2}}
    (run,) = read_with(record, gpu="H100", engine_version="1.0")
    assert (run.series.conditions.gpus, run.series.conditions.engine_version) == (8, "1.0.1")


def test_a_model_without_the_files_format_is_refused(read_with):
    with pytest.raises(InputError, match="the file gives model as Qwen3-8B-AWQ"):
        read_with(VLLM | {"model_id": "Qwen3-8B-AWQ"}, model="Qwen3-8B")


def test_metadata_names_the_arm_and_a_replayed_trace_has_no_load(read_with):
    (run,) = read_with(VLLM | {"max_num_seqs": "64", "request_rate": "trace"})
    assert (run.series.arm, run.series.load.size) == ("openai max_num_seqs=64", 0)
