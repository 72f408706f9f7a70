"""The name, state, tags and artifacts of a run for each outcome, on a real Prefect server."""

import json

import pytest
import requests
from prefect import flow

import claimflow
from claimflow.desk.server import running
from claimflow.errors import ClaimflowError
from claimflow.flows.jobs import dispatch_jobs
from claimflow.flows.measure import measure_job
from claimflow.flows.scheduled import recheck, verify_inbox
from claimflow.measure.schedule import Queue
from claimflow.orchestration.detection import ADDRESS_FILE
from claimflow.orchestration.events import CONTRADICTED, JOB_FINISHED
from claimflow.settings import load_settings
from claimflow.warehouse import attempts
from claimflow.warehouse.database import Warehouse
from tests.measure.conftest import machine, own_device_locks  # noqa: F401
from tests.measure.samples import CONFLICT, added, approve, job, verified
from tests.pipeline.runs import artifacts_of, events_of, found, latest_run
from tests.sources.server import Answer, Server
from tests.support import LIBRARY, OFFLINE, OFFLINE_FLAGS, cli_here, wait_for, write_brief

pytestmark = pytest.mark.usefixtures("empty_warehouse")


@pytest.fixture
def api(prefect_api, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_OFFLINE", "true")
    monkeypatch.setenv("CLAIMFLOW_SOURCES", str(LIBRARY))
    monkeypatch.setenv("CLAIMFLOW_INBOX_SETTLE", "0")
    for left in found(prefect_api, "artifacts", artifacts={"key": {"any_": ["jobs"]}}):
        requests.delete(f"{prefect_api}/artifacts/{left['id']}", timeout=60)  # of another home
    return prefect_api


@pytest.fixture
def chat(monkeypatch):
    """A server behind Apprise's `json://`."""
    with Server() as server:
        server.routes["/chat"] = Answer("ok")
        monkeypatch.setenv("CLAIMFLOW_NOTIFY", f"json://127.0.0.1:{server.port}/chat")
        yield server


def outcome(run):
    return run["state_name"], run["name"], set(run["tags"])


def test_a_clean_brief_and_a_missing_one(api, tmp_path):
    claimflow.verify(write_brief(tmp_path / "a.md"))
    run = latest_run(api)
    assert outcome(run) == ("Completed", "verify a.md: nothing to decide", {"clean", "a.md"})
    assert "confirmed by a source: 1 figure, 1 citation" in run["state"]["message"]
    assert [one["description"] for one in artifacts_of(api, run).values()] == [
        "a.md: nothing to decide"
    ]

    assert cli_here("verify", tmp_path / "b.md", *OFFLINE_FLAGS).returncode == 2
    run = latest_run(api)
    assert outcome(run) == ("Failed", "verify b.md: 1 file unreadable", {"unreadable", "b.md"})
    assert "no such file" in run["state"]["message"]
    assert "b.md" in artifacts_of(api, run)["unreadable-files"]["data"]


def test_the_inbox_tells_of_each_brief_and_fault_once(api, chat, tmp_path):
    inbox = tmp_path / "inbox"
    write_brief(inbox / "日报.md", saving=26)
    write_brief(inbox / "周报.md")
    verify_inbox(str(inbox))
    run = latest_run(api)
    tags = {"contradicted", "needs-a-person", "日报.md", "周报.md"}
    assert outcome(run) == ("Completed", "inbox 周报.md, 日报.md: 1 to fix", tags)
    pages = {one["description"]: one["data"] for one in artifacts_of(api, run).values()}
    assert set(pages) == {"日报.md: 1 to fix", "周报.md: nothing to decide"}
    assert "Retract or fix" in pages["日报.md: 1 to fix"]
    (event,) = wait_for(lambda: events_of(api, run, CONTRADICTED))
    assert event["resource"]["prefect.resource.name"].startswith("日报.md:5: “26%” is contradicted")
    (sent,) = [json.loads(request.body) for request in chat.seen]
    assert (sent["title"], sent["message"]) == (
        "claimflow: 1 contradiction",
        event["payload"]["text"],
    )

    (inbox / "broken.md").write_bytes(bytes(200))
    with pytest.raises(ClaimflowError, match="NUL byte"):
        verify_inbox(str(inbox))
    assert outcome(latest_run(api))[:2] == ("Failed", "inbox broken.md: 1 file unreadable")

    for _ in range(2):
        verify_inbox(str(inbox))
    assert outcome(latest_run(api)) == ("Completed", "inbox: nothing new", {"idle"})
    assert len(found(api, "flow_runs", flow_runs={"name": {"any_": ["inbox: nothing new"]}})) == 1
    assert len(chat.seen) == 1


def test_the_jobs_have_one_current_view(api, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_WORK_POOL", "nobody")
    ((planned,),) = [flag.jobs for flag in verified(tmp_path, CONFLICT.format(label="C1")).flags]
    left = artifacts_of(api, latest_run(api))
    assert f"`claimflow jobs approve {planned} --set model=" in left.pop("jobs")["data"]
    assert ["proposed" in one["data"] for one in left.values()] == [False]
    assert len(recheck().briefs) == 1
    assert latest_run(api)["name"] == "recheck: nothing new"

    approve(planned, "model=example/model")
    dispatch_jobs()
    run = latest_run(api)
    assert outcome(run) == ("Completed", "dispatch: the jobs are 1 approved", {"jobs"})
    assert "no worker polls the pool nobody" in artifacts_of(api, run)["jobs"]["data"]
    dispatch_jobs()
    assert outcome(latest_run(api)) == ("Completed", "dispatch: nothing new", {"idle"})


@pytest.mark.usefixtures("machine")
def test_a_declined_job_fails_and_a_measured_one_completes(api, chat):
    with pytest.raises(ClaimflowError, match="the machine has 1"):
        measure_job("big", job(hardware={"gpus": 8}).model_dump(mode="json"))
    run = latest_run(api)
    assert outcome(run) == ("Failed", "job big declined: How fast?", {"jobs", "declined"})
    assert "the machine has 1" in run["state"]["message"]

    job_id = added(job())
    assert cli_here("jobs", "run", job_id).returncode == 0
    run = latest_run(api)
    assert outcome(run) == ("Completed", f"job {job_id} measured: How fast?", {"jobs", "measured"})
    left = artifacts_of(api, run)
    assert left["jobs"]["description"] == "1 done"
    assert "| vllm | concurrency 2 |" in left[f"job-{job_id}"]["data"]
    assert wait_for(lambda: events_of(api, run, JOB_FINISHED))
    assert json.loads(chat.seen[0].body)["title"] == "claimflow: 1 finished job"


def test_the_morning_saves_the_report_and_sends_its_summary(api, chat, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_MORNING_FOLDER", str(tmp_path / "out"))
    claimflow.verify(write_brief(tmp_path / "<!here>.md", saving=26), notify="")
    done = cli_here("morning")
    (page,) = (tmp_path / "out").iterdir()
    assert done.stdout == f"{page}\n"
    assert "Retract or fix" in page.read_text(encoding="utf-8")
    run, title = latest_run(api), f"morning {page.stem.replace('-', ' ', 1)}: 1 to fix"
    assert outcome(run) == ("Completed", title, {"morning"})
    assert "Retract or fix" in artifacts_of(api, run)["morning-report"]["data"]
    (sent,) = [json.loads(request.body) for request in chat.seen]
    assert sent["title"] == f"claimflow {title}"
    assert "Retract or fix: ‹!here›.md:5 “26%”" in sent["message"]
    assert "not checked: 1 statement" in sent["message"]
    assert [one["filename"] for one in sent["attachments"]] == [page.name]

    chat.routes["/chat"] = Answer("no", 500)
    done = cli_here("morning")
    assert (done.returncode, latest_run(api)["state_name"]) == (3, "Failed")
    assert "JSON did not take it" in done.stderr
    assert str(chat.port) not in done.stderr


def test_a_users_own_flow_keeps_its_name_and_gets_the_report(api, tmp_path):
    @flow(flow_run_name="theirs")
    def theirs():
        return len(claimflow.verify(write_brief(tmp_path / "a.md"), **OFFLINE).briefs)

    assert theirs() == 1
    assert found(api, "flow_runs", flow_runs={"name": {"any_": ["theirs"]}})


def test_cancelling_on_the_desk_stops_the_run(api, home, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_WORK_POOL", "unpolled")
    job_id = added(job())
    with Warehouse(home).write() as con:
        attempts.begin(con, job_id, Queue("default", "a worker"))
    assert dispatch_jobs.fn() == [job_id]
    (home / ADDRESS_FILE).write_text(api)  # the desk's thread does not see this test's settings
    with running(load_settings(), 0, "editor") as desk:
        assert requests.post(f"{desk}/jobs/{job_id}", json={"decision": "cancel"}, timeout=240).ok
    (run,) = found(api, "flow_runs", work_pools={"name": {"any_": ["unpolled"]}})
    assert run["state_name"] == "Cancelled"
