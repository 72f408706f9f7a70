import json
import re
import subprocess
from pathlib import Path

import pytest

from claimflow.cli import app
from claimflow.errors import ClaimflowError
from tests.measure.samples import CONFLICT, STREAMS, added, job, stored_jobs, verified
from tests.measure.test_importers import VLLM
from tests.support import COMMAND, ROOT, query, wait_for

pytestmark = pytest.mark.usefixtures("empty_warehouse")

EXAMPLE = ROOT / "examples" / "jobs" / "cpu-prefix-cache.toml"


@pytest.fixture
def cli(capsys, caplog):
    """Runs a command in this process. What it logs stands for its standard error."""

    def cli(*arguments):
        caplog.clear()
        try:
            status, said = app(list(map(str, arguments)), standalone_mode=False) or 0, ""
        except ClaimflowError as error:
            status, said = error.exit_status, str(error)
        return subprocess.CompletedProcess(
            arguments, status, capsys.readouterr().out, caplog.text + said
        )

    return cli


@pytest.fixture
def cli_json(cli):
    return lambda *arguments: json.loads(cli(*arguments, "--format", "json").stdout)


def test_the_example_runs_without_a_gpu_once_it_is_approved(llama_server_path, cli, cli_json):
    refused = cli("jobs", "run", EXAMPLE)
    assert (refused.returncode, "add --approve" in refused.stderr) == (2, True)

    done = cli("jobs", "run", EXAMPLE, "--approve", "--set", "rounds=2", "--set", "threads=1")
    assert done.returncode == 0, done.stderr
    assert re.search(r"median TTFT .* cache o\w+ is [\d.]+× \(95% interval", done.stdout)
    cached = dict(query("select arm, value from measurements where metric = 'cached_fraction'"))
    assert 0.7 < cached["cache on"] < 0.8 and cached["cache off"] == 0
    (listed,) = cli_json("jobs", "list")
    assert (listed["state"], listed["flag"], listed["arms"][0]["engine"]) == (
        "done",
        None,
        "llama.cpp",
    )


def test_a_start_that_runs_out_of_memory_fails_after_its_retries(machine, monkeypatch, cli):
    monkeypatch.setenv("CLAIMFLOW_JOB_ATTEMPTS", "2")
    added(job(model="too-large", question="Too \x1b[2J large?"))
    done = cli("jobs", "run")

    assert (done.returncode, len(machine.starts)) == (3, 2)
    assert "is failed (attempt 2 of 2 failed: the engine ran out of memory" in done.stderr
    assert "Tried to allocate" in done.stdout and "\x1b" not in done.stdout


def test_a_run_that_was_killed_is_noticed(machine, home, cli, cli_json):
    job_id = added(job(model="hangs"))
    with subprocess.Popen([*COMMAND, "jobs", "run", job_id]) as running:
        wait_for(
            lambda: any("for ever" in log.read_text() for log in home.glob("jobs/*/engine.log"))
        )
        assert cli_json("jobs", "show", job_id)["state"] == "running"
        running.kill()
    shown = cli_json("jobs", "show", job_id)

    assert (shown["state"], "was killed" in shown["note"]) == ("approved", True)
    assert "decoding for ever" in shown["log_tail"]
    assert (machine.survivors(), list(home.glob("jobs/*"))) == ([], [])
    assert cli("jobs", "cancel", job_id).returncode == 0
    assert [stored.state for stored in stored_jobs()] == ["cancelled"]


def test_importing_twice_adds_nothing_and_a_bad_file_stops_no_other(tmp_path, cli):
    (good := tmp_path / "good.json").write_text(json.dumps(VLLM))
    (cut := tmp_path / "cut.json").write_text(json.dumps(VLLM)[:50])
    first = cli("jobs", "import", cut, good)
    assert (first.returncode, "cut.json: cut short" in first.stderr) == (2, True)
    assert query("select job_id, count(*) from measurements group by all") == [(None, 4)]

    job_id = added(job())
    assert "0 of 1 runs are new" in cli("jobs", "import", good, "--job", job_id).stdout
    assert query("select job_id, count(*) from measurements group by all") == [(job_id, 4)]

    cli("jobs", "import", good, "--set", "engine=vLLM", "--set", "gpu=L4", "--set", "kv_dtype=fp8")
    described = "select distinct job_id, engine, gpu, factors ->> 'kv_dtype' from measurements"
    assert query(described) == [(job_id, "vllm", "L4", "fp8")]
    assert (
        "the file gives concurrency as 4"
        in cli("jobs", "import", good, "--set", "concurrency=9").stderr
    )


def test_each_claim_of_a_job_is_shown_with_its_brief(tmp_path, cli, cli_json):
    paths = [verified(tmp_path, CONFLICT.format(label="C1"), day=day).path for day in (1, 2)]
    (stored,) = stored_jobs()
    claims = cli_json("jobs", "show", stored.id)["claims"]
    shown = cli("jobs", "approve", stored.id, "--set", "model=org/m").stdout

    assert {claim["brief"] for claim in claims} == set(paths)
    assert all(f"{Path(claim['brief']).name}:{claim['line']}" in shown for claim in claims)


def test_approving_says_which_claims_the_job_can_no_longer_decide(tmp_path, cli):
    verified(tmp_path, STREAMS.format(4))
    (stored,) = stored_jobs()
    assert "cannot decide" not in cli("jobs", "approve", stored.id, "--set", "rounds=1").stderr
    done = cli("jobs", "approve", stored.id, "--set", "slots=2")
    assert "cannot decide claim" in done.stderr and "the job differs in slots" in done.stderr
    assert "supported by" not in done.stdout


def test_review_records_conditions_and_clears_words_that_a_person_has_checked(tmp_path, cli):
    verified(tmp_path, "In a nightly trial with 4 slots, llama.cpp decodes 3 streams at once.")
    ((claim_id,),) = query("select claim_id from verdicts where text like '3%'")

    def review(*words):
        return cli("review", claim_id[:8], *words)

    assert "“nightly trial”" in review("--set", "concurrency=8").stdout
    assert "supported by" in review("--set", "ignore=all").stdout
    assert review("supported", "--set", "slots=4").returncode == 2
    assert "not among the words" in review("--set", "ignore=weekly").stderr


def test_the_failed_requests_of_an_imported_run_are_shown(tmp_path, cli):
    (file := tmp_path / "run.json").write_text(json.dumps(VLLM | {"failed": 1988}))
    job_id = added(job())
    assert "1,988 requests failed" in cli("jobs", "import", file, "--job", job_id).stderr
    assert "1,988" in cli("jobs", "show", job_id).stdout
