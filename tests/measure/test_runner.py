"""The launchers and the runner, against stand-ins for vLLM and SGLang and the real llama.cpp."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from claimflow.measure.results import JobFault, MeasureError
from claimflow.measure.runner import run_job
from tests.measure import stand_in
from tests.measure.samples import job
from tests.support import wait_for

SHARING = {
    "prompt_tokens": 40,
    "shared_prefix_tokens": 30,
    "output_tokens": 8,
    "concurrency": 1,
    "rounds": 2,
}


@pytest.fixture
def run(tmp_path):
    return lambda job, **executables: run_job(job, tmp_path, executables, lambda step: None)


def test_arms_take_turns_and_record_their_conditions(machine, run):
    arms = {"engine": "vllm", "slots": 7}, {"engine": "sglang", "prefix_cache": False}
    vllm, sglang = run(job(*arms, workload=SHARING | {"seed": 5})).series

    assert "".join(start["engine"][0] for start in machine.starts) == "vssvvs"
    assert vllm.conditions.known == {
        "engine": "vllm",
        "engine_version": "0.35.0",
        "model": "example/model",
        "device": "gpu",
        "gpu": "NVIDIA H100 80GB HBM3",
        "gpu_variant": "SXM",
        "gpus": 1,
        "prefix_cache": True,
        "slots": 7,
        "concurrency": 1,
        "prompt_tokens": 40,
        "shared_prefix_tokens": 30,
        "output_tokens": 8,
    }
    assert vllm.seed == 5
    assert vllm.figure("cached_fraction").samples == [0.75] * 3
    assert (sglang.conditions.engine_version, sglang.conditions.prefix_cache) == ("1.0.1", False)
    assert sglang.figure("cached_fraction").samples == [0] * 3
    assert "hunter2" not in sglang.model_dump_json()
    assert {each.settings["cache_control"] for each in (vllm, sglang)} == {
        "flushed, then fresh prompts"
    }
    assert machine.survivors() == []


def test_an_engine_gets_its_card_no_telemetry_and_none_of_our_secrets(machine, run, monkeypatch):
    monkeypatch.setenv("PREFECT_API_KEY", "secret")
    machine.install_gpus(
        "0, NVIDIA L4, 23034 MiB, GPU-test-0", "1, NVIDIA H100 PCIe, 81559 MiB, GPU-test-1"
    )
    arm = {
        "engine": "vllm",
        "state_dtype": "bfloat16",
        "memory_fraction": 0.8,
        "prefix_cache": False,
    }
    (measured,) = run(job(arm, hardware={"gpus": 1, "gpu": "H100"})).series

    flags, variables = machine.starts[0]["flags"], machine.starts[0]["variables"]
    assert (flags["mamba_ssm_cache_dtype"], flags["gpu_memory_utilization"]) == ("bfloat16", 0.8)
    assert flags["enable_prefix_caching"] is False
    assert variables["CUDA_VISIBLE_DEVICES"] == "GPU-test-1"
    assert variables["VLLM_NO_USAGE_STATS"] == variables["DO_NOT_TRACK"] == "1"
    assert not any(name.startswith(("PREFECT_", "CLAIMFLOW_")) for name in variables)
    assert measured.conditions.gpu_variant == "PCIe"


def test_sglang_state_pool_caps_the_streams(machine, run):
    workload = {"prompt_tokens": 20, "output_tokens": 120, "concurrency": 4, "rounds": 1}
    arm = {"engine": "sglang", "state_dtype": "float32", "state_pool": 6}
    (measured,) = run(job(arm, workload=workload)).series

    assert measured.settings["effective_max_running_requests"] == 2
    assert measured.figure("streams").samples == [2, 2, 2]
    assert (measured.conditions.state_dtype, measured.conditions.state_pool) == ("float32", 6)


def test_a_reset_that_fails_with_status_200_is_not_called_a_flush(machine, run):
    (measured,) = run(job(model="cannot-flush")).series
    assert measured.settings["cache_control"] == "fresh prompts"
    assert measured.figure("cached_fraction").value < 0.05


@pytest.mark.parametrize(
    ("model", "fault", "reason", "logged"),
    [
        (
            "too-large",
            JobFault.OUT_OF_MEMORY,
            "ran out of memory at its start",
            "CUDA out of memory",
        ),
        ("never-ready", JobFault.NOT_READY, "not ready after 3 s", "loading weights"),
        ("dies", JobFault.CRASHED, "exited under load", "exited with status 70"),
        ("hangs", JobFault.CRASHED, "took more than 1 s", "decoding for ever"),
    ],
)
def test_a_failure_is_named_and_leaves_no_process(machine, run, model, fault, reason, logged):
    timeouts = {"startup_timeout": 3} if model == "never-ready" else {"request_timeout": 1}
    outcome = run(job(model=model, **timeouts))

    assert (outcome.fault, outcome.series) == (fault, [])
    assert reason in outcome.reason
    assert logged in outcome.log_tail and "\x1b" not in outcome.log_tail
    assert machine.starts and machine.survivors() == []


def test_a_killed_runner_takes_its_engine_along(machine, tmp_path):
    script = (
        "import sys, pathlib; from claimflow.measure import job, runner;"
        "runner.run_job(job.Job.model_validate_json(sys.argv[1]), pathlib.Path(), {}, print)"
    )
    command = [sys.executable, "-c", script, job(model="hangs").model_dump_json()]
    with subprocess.Popen(command, cwd=tmp_path) as runner:
        wait_for(lambda: machine.starts)
        os.kill(runner.pid, signal.SIGKILL)
    assert machine.survivors() == []


@pytest.mark.parametrize(
    ("fields", "executables", "reason"),
    [
        ({"hardware": {"gpus": 2}}, {}, "needs 2 × GPU, and the machine has 1 × NVIDIA H100"),
        ({"hardware": {"gpus": 1, "gpu_variant": "PCIe"}}, {}, "needs 1 × GPU PCIe"),
        ({}, {"vllm": "/nowhere/vllm"}, "/nowhere/vllm is not found"),
        ({"model": "/nowhere/weights"}, {}, "no such file"),
    ],
)
def test_a_machine_that_lacks_something_starts_nothing(machine, run, fields, executables, reason):
    outcome = run(job(**fields), **executables)
    assert (outcome.fault, machine.starts) == (JobFault.UNFIT, [])
    assert reason in outcome.reason


def test_a_job_can_be_stopped_between_starts(machine, tmp_path):
    def on_step(step):
        if "start 2" in step:
            raise MeasureError(JobFault.CANCELLED, "enough")

    assert run_job(job(), tmp_path, {}, on_step).fault is JobFault.CANCELLED
    assert len(machine.starts) == 1


def test_an_endpoint_is_measured_as_it_is(run):
    flags = [
        "serve",
        "--model-path",
        "m",
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        "--enable-cache-report",
    ]
    with stand_in.Engine("sglang", stand_in.parse_flags("sglang", flags)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        arm = {"engine": "endpoint", "url": f"http://127.0.0.1:{server.server_port}/v1"}
        outcomes = [run(job(arm, hardware={})) for _ in range(2)]
        server.shutdown()

    (again,) = outcomes[1].series
    assert (again.conditions.engine_version, again.conditions.device) == ("1.0.1", None)
    assert again.settings["cache_control"] == "fresh prompts"
    assert all(share < 0.2 for share in again.figure("cached_fraction").samples)
    assert run(job(arm, hardware={})).fault is JobFault.NOT_READY


def test_a_cpu_build_is_never_passed_off_as_a_gpu_run(llama_server_path, machine, run):
    devices = subprocess.run([llama_server_path, "--list-devices"], capture_output=True, text=True)
    if "CUDA0" in devices.stdout:
        pytest.skip("this llama-server has a GPU")
    outcome = run(job({"engine": "llama.cpp"}, model="tiny-random"))
    assert (outcome.fault, "CUDA0" in outcome.log_tail) == (JobFault.INVALID, True)


def test_llama_cpp_refuses_a_file_that_is_no_model(llama_server_path, run, tmp_path):
    (model := tmp_path / "notes.gguf").write_text("not a model")
    outcome = run(job({"engine": "llama.cpp"}, hardware={}, model=str(model)))
    assert outcome.fault is JobFault.INVALID
    assert "notes.gguf" in outcome.log_tail
