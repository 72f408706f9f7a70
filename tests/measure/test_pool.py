"""The whole loop, on a real Prefect server with a real worker that has a home of its own."""

import os
import uuid
from contextlib import contextmanager, suppress

import psutil
import pytest
import requests
from prefect import get_client

from claimflow.flows.jobs import collect_jobs, dispatch_jobs
from claimflow.measure.results import AttemptResult
from claimflow.measure.schedule import Queue
from claimflow.orchestration.events import JOB_FINISHED
from claimflow.orchestration.pool import Pool
from claimflow.orchestration.server import child
from claimflow.settings import load_settings
from claimflow.warehouse import attempts
from claimflow.warehouse.database import Warehouse
from tests.measure.samples import STREAMS, added, approve, job, stored_jobs, verified
from tests.support import cli, query, wait_for


@pytest.fixture
def worker(prefect_api, tmp_path, monkeypatch):
    pool = f"gpu-{uuid.uuid4().hex[:8]}"
    monkeypatch.setenv("CLAIMFLOW_WORK_POOL", pool)
    with get_client(sync_client=True) as client:
        Pool(client, load_settings()).deployment()

    @contextmanager
    def started():
        variables = {
            "CLAIMFLOW_HOME": str(tmp_path / "worker"),
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "TMPDIR": str(tmp_path),
        }
        arguments = ["-m", "prefect", "worker", "start", "--pool", pool, "--type", "process"]
        with child(arguments, variables, tmp_path / "worker.log") as process:
            with get_client(sync_client=True) as client:
                wait_for(Pool(client, load_settings()).queues)
            yield psutil.Process(process.pid)

    return started


def collected(job_id, *states):
    """The job, once a collection has brought it to one of these states."""

    def arrived():
        collect_jobs.fn()
        return next((s for s in stored_jobs() if s.id == job_id and s.state in states), None)

    return wait_for(arrived)


def finished_events(api, job_id):
    wanted = {"event": {"name": [JOB_FINISHED]}, "resource": {"id": [f"claimflow.job.{job_id}"]}}
    with requests.Session() as session:
        session.trust_env = False
        return session.post(f"{api}/events/filter", json={"filter": wanted}).json()["events"]


def test_a_measurement_on_a_worker_changes_a_verdict(
    llama_server_path, worker, prefect_api, tmp_path
):
    wrong, right = STREAMS.format(6), STREAMS.format(4)
    before = verified(tmp_path, wrong)
    verified(tmp_path, right, day=2)
    (planned,) = stored_jobs()
    assert {claim.status for claim in before.claims if claim.kind == "number"} == {"unsourced"}

    with worker():
        assert dispatch_jobs() == []
        approve(planned.id, "shared_prefix_tokens=20", "output_tokens=48", "rounds=1", "threads=1")
        assert (dispatch_jobs(), dispatch_jobs()) == ([planned.id], [])
        wait_for(lambda: isinstance(heartbeat(), AttemptResult))
        assert len(collect_jobs()) == 1
    assert collect_jobs() == []

    (done,) = stored_jobs()
    assert done.state == "done", (done.note, done.log_tail)
    figures = dict(
        query("select metric, samples from measurements where statistic in ('peak', 'mean')")
    )
    assert figures["streams"] == [4, 4, 4]
    assert all(0.6 < share < 0.8 for share in figures["cached_fraction"])
    assert query("select count(distinct series_id), min(slots), min(device) from measurements") == [
        (1, 4, "cpu")
    ]
    assert not (tmp_path / "worker").exists()
    assert len(wait_for(lambda: finished_events(prefect_api, planned.id))) == 1

    verified(tmp_path, f"{wrong}\n\nA line added later.")
    measured = f"select status from verdicts where decided_by = 'measurement:{planned.id}'"
    assert query(measured + " order by brief_date") == [("contradicted",), ("supported",)]


def test_waiting_cancelling_and_a_killed_worker(machine, worker, monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_JOB_ATTEMPTS", "1")
    too_large = added(job(hardware={"gpus": 8}))
    assert dispatch_jobs.fn() == []
    assert "no worker polls the pool" in stored_jobs()[0].note

    with worker() as process:
        assert dispatch_jobs.fn() == [too_large]
        collected(too_large, "approved")
        assert dispatch_jobs.fn() == []
        assert "the machine has 1 × NVIDIA H100 80GB HBM3" in stored_jobs()[0].note

        cancelled = added(job(model="hangs"))
        dispatch_jobs.fn()
        wait_for(lambda: machine.starts)
        assert cli("jobs", "cancel", cancelled).returncode == 0
        assert machine.survivors(seconds=120) == []

        lost = added(job(model="hangs", restarts=4))
        with monkeypatch.context() as patch:
            patch.setenv("CLAIMFLOW_JOB_SILENCE", "2")
            dispatch_jobs.fn()
        collected(lost, "running")
        wait_for(lambda: "for ever" in heartbeat().log_tail)
        engine_session = os.getsid(machine.starts[-1]["pids"][0])
        # Its engine, in a session of its own, gets no signal: it must notice by itself.
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                if os.getsid(member.pid) != engine_session:
                    member.kill()
        assert machine.survivors() == []

    monkeypatch.setenv("CLAIMFLOW_JOB_SILENCE", "2")
    failed = collected(lost, "failed")
    assert "the worker was silent" in failed.note
    assert "decoding for ever" in failed.log_tail
    assert [stored.state for stored in stored_jobs()] == ["approved", "cancelled", "failed"]


def test_a_run_is_sent_once_and_taken_back_if_its_worker_has_gone(worker, monkeypatch, home):
    job_id, settings = added(job()), load_settings()
    with Warehouse(home).write() as con:
        attempt = attempts.begin(con, job_id, Queue("default", "a worker that has gone"))
    # As if a dispatcher had crashed between sending the run and recording it.
    with get_client(sync_client=True) as client:
        run_id = Pool(client, settings).send(attempt)
        assert dispatch_jobs.fn() == [job_id]
        assert query("select flow_run_id from attempt_records") == [(run_id,)]
        assert collect_jobs.fn() == []

        monkeypatch.setenv("CLAIMFLOW_JOB_SILENCE", "0.01")
        assert "has gone" in collected(job_id, "approved").note
        assert client.read_flow_run(run_id).state.is_cancelled()


def heartbeat():
    settings = load_settings()
    with Warehouse(settings.home).read() as con, get_client(sync_client=True) as client:
        (attempt,) = attempts.unfinished(con)
        return Pool(client, settings).follow(attempt)
