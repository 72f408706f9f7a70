"""Every service here is a loopback server of the test's own."""

import json
import sys

import pytest
from typer.testing import CliRunner

from claimflow.cli import app
from claimflow.measure import hardware
from claimflow.orchestration import doctor
from claimflow.processes import free_port
from tests.sources.arxiv_server import ArxivServer
from tests.sources.server import Answer

SECRET = "hush-hush"
CHAT = "/v1/chat/completions"


@pytest.fixture
def services(monkeypatch):
    with ArxivServer() as server:
        server.routes = {
            "/rate_limit": Answer('{"resources": {"core": {"remaining": 57}}}'),
            CHAT: Answer(
                json.dumps({"choices": [{"message": {"content": '{"verdict": "unsure"}'}}]})
            ),
        }
        settings = {"GITHUB_API_URL": server.url, "GITHUB_TOKEN": SECRET, "READER": "llm"}
        settings |= {"LLM_URL": server.url, "LLM_MODEL": "wren", "LLM_KEY": SECRET}
        for name, value in (
            server.variables | {f"CLAIMFLOW_{n}": v for n, v in settings.items()}
        ).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(doctor, "visible_gpus", list)
        yield server


def examine(*flags):
    done = CliRunner().invoke(app, ["doctor", *flags], catch_exceptions=False)
    assert SECRET not in done.output
    return done.exit_code, {line[8:21].strip(): line for line in done.stdout.splitlines()}


def test_each_service_gets_one_request_every_time(services, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_ENGINES", json.dumps({"vllm": sys.executable}))
    for _ in range(2):
        status, lines = examine()
    passed = {name for name, line in lines.items() if line.startswith("ok")}
    assert status == 0 and "57 requests" in lines["GitHub"]
    assert passed >= {"home", "arXiv API", "arXiv pages", "GitHub", "reader", "vllm"}
    assert services.paths == ["/api/query", "/abs/1706.03762", "/rate_limit", CHAT] * 2


def test_each_failure_is_named_with_what_to_do(services, monkeypatch, home, tmp_path):
    home.write_text("in the way")
    services.outage = Answer("<html>Sign in</html>")
    services.routes = dict.fromkeys(("/rate_limit", CHAT), Answer(f"bad key {SECRET}", 401))
    monkeypatch.setenv("CLAIMFLOW_ENGINES", json.dumps({"vllm": str(tmp_path / "gone")}))
    monkeypatch.setattr(
        doctor, "proxy_for", lambda _: f"http://me:{SECRET}@127.0.0.1:{free_port()}"
    )
    status, lines = examine("--sources", str(tmp_path / "gone"))
    advice = {"home": "CLAIMFLOW_HOME", "libraries": "--sources", "proxy": "HTTPS_PROXY"}
    advice |= {
        "arXiv API": "arxiv_api_url",
        "GitHub": "token",
        "reader": "llm_key",
        "vllm": "engines",
    }
    assert status == 3
    assert all(lines[n].startswith("FAILED") and words in lines[n] for n, words in advice.items())


def test_offline_only_a_reader_on_this_machine_is_asked(services):
    status, lines = examine("--offline")
    assert (status, services.paths) == (0, [CHAT])
    assert lines["GitHub"].startswith("skipped")


def test_a_slice_of_a_gpu_is_a_failure_with_a_reason(services, monkeypatch):
    monkeypatch.setattr(doctor, "visible_gpus", hardware.visible_gpus)
    monkeypatch.setattr(hardware, "QUERY", [sys.executable, "-c", ""])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-1")
    status, lines = examine("--offline")
    assert status == 3
    assert "MIG slices" in lines["GPU"] and "CUDA_VISIBLE_DEVICES" in lines["GPU"]


def test_an_engine_that_is_set_by_version_is_tried(services, monkeypatch, tmp_path):
    engines = {"vllm": sys.executable, "vllm@0.9": str(tmp_path / "gone")}
    monkeypatch.setenv("CLAIMFLOW_ENGINES", json.dumps(engines))
    assert "gone is not an executable" in examine()[1]["vllm"]
