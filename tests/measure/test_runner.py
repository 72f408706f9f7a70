"""The launchers and the runner, against stand-ins for vLLM and SGLang and the real llama.cpp."""

import os
import resource
import shutil
import signal
import ssl
import subprocess
import sys
import threading
import time

import pytest
import trustme

from claimflow.measure.process import serving
from claimflow.measure.results import JobFault, MeasureError
from claimflow.measure.runner import run_job
from tests.measure import stand_in
from tests.measure.samples import job
from tests.sources.server import Answer, Server
from tests.support import wait_for

CLOSED = "http://127.0.0.1:9"
SHARING = {
    "prompt_tokens": 40,
    "shared_prefix_tokens": 32,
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
        "shared_prefix_tokens": 32,
        "output_tokens": 8,
    }
    assert vllm.seed == 5
    assert vllm.figure("cached_fraction").samples == [0.8] * 3
    assert (sglang.conditions.engine_version, sglang.conditions.prefix_cache) == ("1.0.1", False)
    assert sglang.figure("cached_fraction").samples == [0] * 3
    assert "hunter2" not in sglang.model_dump_json()
    assert {each.settings["cache_control"] for each in (vllm, sglang)} == {
        "flushed, then fresh prompts"
    }
    assert machine.survivors() == []


def test_an_engine_gets_its_card_no_telemetry_and_none_of_our_secrets(machine, trial, monkeypatch):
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
    (measured,) = trial(job(arm, hardware={"gpus": 1, "gpu": "H100"}))

    flags, variables = machine.starts[0]["flags"], machine.starts[0]["variables"]
    assert (flags["mamba_ssm_cache_dtype"], flags["gpu_memory_utilization"]) == ("bfloat16", 0.8)
    assert flags["enable_prefix_caching"] is False
    assert variables["CUDA_VISIBLE_DEVICES"] == "GPU-test-1"
    assert variables["VLLM_NO_USAGE_STATS"] == variables["DO_NOT_TRACK"] == "1"
    assert not any(name.startswith(("PREFECT_", "CLAIMFLOW_")) for name in variables)
    assert measured.conditions.gpu_variant == "PCIe"


def test_sglang_state_pool_caps_the_streams(machine, run):
    workload = {"prompt_tokens": 20, "output_tokens": 80, "concurrency": 4, "rounds": 1}
    arm = {"engine": "sglang", "state_dtype": "float32", "state_pool": 10}
    (measured,) = run(job(arm, workload=workload)).series

    assert measured.settings["effective_max_running_requests"] == 2
    assert measured.figure("streams").samples == [2, 2, 2]
    assert (measured.conditions.state_dtype, measured.conditions.state_pool) == ("float32", 10)


def test_a_reset_that_fails_with_status_200_is_not_called_a_flush(machine, trial):
    (measured,) = trial(job(model="cannot-flush"))
    assert measured.settings["cache_control"] == "fresh prompts"
    assert measured.figure("cached_fraction").value == 0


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


@pytest.mark.parametrize(
    ("model", "fault", "reason"),
    [
        ("builds-kernels", JobFault.INVALID, "FileNotFoundError: [Errno 2]"),
        ("oom-killed", JobFault.OUT_OF_MEMORY, "out of memory"),
        ("old", JobFault.UNFIT, "needs sglang 0.5.20 or later, and the machine has 0.5.9"),
    ],
)
def test_sglang_failing_to_start_is_told_apart(machine, run, model, fault, reason):
    outcome = run(job({"engine": "sglang"}, model=model))
    assert (outcome.fault, len(machine.starts)) == (fault, 1)
    assert reason in outcome.reason


def test_an_engine_finds_its_helpers_and_its_own_port(machine, trial, tmp_path, monkeypatch):
    (own := tmp_path / "environment").mkdir()
    for name in ("sglang", "stand-in-ninja"):
        shutil.copy(machine.folder / "sglang", own / name)
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    monkeypatch.setenv("SGLANG_TUNING", "1")
    monkeypatch.setenv("SGLANG_HOST_IP", "elsewhere")
    arm = {"engine": "sglang", "executable": str(own / "sglang")}
    (measured,) = trial(job(arm, model="builds-kernels", hardware={}))

    recorded = measured.settings["variables"]
    assert (recorded["SGLANG_TUNING"], recorded["SGLANG_HOST_IP"]) == ("1", "127.0.0.1")
    assert (measured.conditions.device, machine.starts[0]["flags"]["device"]) == ("cpu", "cpu")


def test_a_download_does_not_count_against_the_time_to_start(tmp_path):
    until = time.monotonic() + 0.5
    with serving(
        ["sleep", "60"], os.environ, tmp_path, lambda: time.monotonic() > until, 0.1, time.time_ns
    ):
        pass


def test_an_arm_that_fails_leaves_the_others(machine, run):
    arms = {"engine": "vllm", "model": "too-large"}, {"engine": "sglang"}
    outcome = run(job(*arms))
    assert (outcome.fault, [s.arm for s in outcome.series]) == (JobFault.OUT_OF_MEMORY, ["sglang"])
    assert "Tried to allocate" in outcome.log_tail
    assert [start["engine"] for start in machine.starts] == ["vllm", *["sglang"] * 3]

    run(job(*arms, finished_arms=["sglang"]))
    assert [start["engine"] for start in machine.starts[4:]] == ["vllm"]


@pytest.mark.parametrize(
    ("arm", "fields", "reason"),
    [
        ({"quantization": "fp8"}, {"model": "ignores-flags"}, "the engine ignored quantization"),
        (
            {"prefix_cache": True, "arguments": ["--block-size", "784"]},
            {"workload": SHARING},
            "never hit by 32 shared tokens: it holds whole blocks of 784",
        ),
    ],
)
def test_an_arm_that_did_not_do_what_it_is_named_for_has_no_figures(
    machine, run, arm, fields, reason
):
    outcome = run(job({"engine": "vllm", **arm}, **fields))
    assert (outcome.fault, outcome.series, len(machine.starts)) == (JobFault.INVALID, [], 1)
    assert reason in outcome.reason


def test_a_setting_that_the_engine_does_not_confirm_is_named(machine, trial):
    (measured,) = trial(job({"engine": "vllm", "kv_dtype": "fp8"}, model="no-server-info"))
    assert "kv_dtype" in measured.settings["unconfirmed"]


def test_a_job_that_cannot_answer_its_question_starts_nothing(machine, run, trial, tmp_path):
    (model := tmp_path / "weights").mkdir()
    (model / "config.json").write_text('{"layer_types": ["full_attention"]}')
    states = job({"engine": "vllm", "state_dtype": "float32"}, model=str(model))
    assert "needs a hybrid model" in run(states).reason
    caches = job(*({"engine": "vllm", "prefix_cache": cache} for cache in (True, False)))
    assert "set shared_prefix_tokens" in run(caches).reason
    assert machine.starts == []

    (model / "config.json").write_text('{"layer_types": ["linear_attention"]}')
    assert trial(states)[0].conditions.slots == 2  # and not the default of 1,024


def test_a_version_chooses_its_executable_and_is_checked_before_the_start(machine, run, tmp_path):
    (about := tmp_path / "lib/python3.11/site-packages/vllm-0.30.1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: vllm\nVersion: 0.30.1\n")
    executables = {"vllm": "/nowhere", "vllm@0.31": str(machine.folder / "vllm")}
    outcome = run(job({"engine": "vllm", "engine_version": "0.31"}), **executables)
    assert (outcome.fault, machine.starts) == (JobFault.UNFIT, [])
    assert "needs vllm 0.31, and the machine has 0.30.1" in outcome.reason


def test_a_busy_card_is_passed_over_and_never_measured(machine, run, trial):
    cards = [
        f"{n}, NVIDIA L4, 23034 MiB, GPU-{n}, {used} MiB, 0 %, 72 W"
        for n, used in enumerate([9000, 3, 3])
    ]
    machine.install_gpus(*cards)
    outcome = run(job(hardware={"gpus": 3}))
    assert (outcome.fault, machine.starts) == (JobFault.BUSY, [])
    assert "GPU 0 is in use" in outcome.reason

    (measured,) = trial(job({"engine": "vllm", "gpus": 1}, hardware={"gpus": 2}))
    assert machine.starts[0]["variables"]["CUDA_VISIBLE_DEVICES"] == "GPU-1"
    assert (measured.conditions.gpus, machine.starts[0]["flags"]["tensor_parallel_size"]) == (1, 1)
    assert measured.settings["cards"][0]["power_limit_watts"] == 72


def test_mig_slices_are_not_called_no_gpu(machine, run, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-a1")
    assert "MIG slices" in run(job()).reason


def test_requests_arrive_at_their_rate_whatever_the_replies_do(machine, trial):
    workload = {"prompt_tokens": 20, "output_tokens": 40, "arrival_rate": 500, "requests": 8}
    limit = {"slo_ttft_ms": 1e6, "slo_latency_ms": 1e6}
    (measured,) = trial(job({"engine": "vllm", "slots": 1}, workload=workload | limit))

    assert (measured.load, measured.requests) == ((None, 500), 8)
    assert measured.figure("ttft", "p90").value > 3 * 40  # a queue, behind replies of 40 ms
    assert measured.figure("goodput").value == measured.figure("request_rate").value
    assert measured.conditions.slo_ttft_ms == 1e6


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
        by_route = arm | {"url": arm["url"] + "/chat/completions"}
        outcomes = [run(job(one, hardware={})) for one in (arm, by_route)]
        server.shutdown()

    (again,) = outcomes[1].series
    assert (again.conditions.engine_version, again.conditions.device) == ("1.0.1", None)
    assert again.settings["cache_control"] == "fresh prompts"
    assert all(share < 0.25 for share in again.figure("cached_fraction").samples)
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


@pytest.mark.parametrize(
    ("log", "fault", "reason"),
    [
        (
            "failed to allocate pinned memory\nTraceback\nAssertionError: timed out",
            "crashed",
            "out",
        ),
        (
            "Traceback\nValueError: not supported, see https://docs.test/models",
            "invalid",
            "not sup",
        ),
        (
            "Traceback\nValidationError: 1 validation error for Config\n  too long",
            "invalid",
            "too long",
        ),
    ],
)
def test_an_engines_fault_is_told_by_its_exception(tmp_path, log, fault, reason):
    command = [sys.executable, "-c", f"raise SystemExit({log!r})"]
    with (
        pytest.raises(MeasureError, match=reason) as raised,
        serving(command, os.environ, tmp_path, lambda: False, 60),
    ):
        pass
    assert raised.value.fault == fault


def test_the_limit_of_open_files_is_raised_or_named(run, monkeypatch):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    crowded = job({"engine": "endpoint", "url": CLOSED}, workload={"concurrency": 1000})
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, limits[1]))
    try:
        assert run(crowded).fault is JobFault.NOT_READY
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 1000
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    monkeypatch.setattr("claimflow.measure.runner.SPARE_FILES", 2**40)
    assert "open files" in run(crowded).reason


def test_an_endpoint_says_why_it_is_not_ready_and_a_named_certificate_is_trusted(
    run, tmp_path, monkeypatch
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "company.pem")
    with Server(context) as server:
        measured = job({"engine": "endpoint", "url": f"https://127.0.0.1:{server.port}"})
        assert "CERTIFICATE_VERIFY_FAILED" in run(measured).reason
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "company.pem"))
        server.routes["/v1/models"] = [Answer(status=404), Answer(status=401), Answer("{}")]
        assert "HTTP 404 (" in run(measured).reason
        assert "ENDPOINT_API_KEY" in run(measured).reason
        assert "a request got HTTP 404" in run(measured).reason
