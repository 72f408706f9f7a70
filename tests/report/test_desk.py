"""What the desk refuses, over HTTP."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

import claimflow
from claimflow.warehouse import attempts
from claimflow.warehouse.database import Warehouse
from tests.measure.samples import CONFLICT, added, job, verified
from tests.report.samples import queued
from tests.support import COMMAND, OFFLINE, cli_here, query, write_brief

pytestmark = pytest.mark.usefixtures("empty_warehouse")

DISMISS = {"decision": "supported"}


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def test_only_its_own_page_may_read_or_decide(desk, http, tmp_path):
    claimflow.verify(write_brief(tmp_path / "a.md", saving=26), **OFFLINE)
    before = queued("id")
    review = f"{desk}/review/{before[0][0]}"
    for foreign in (
        {"Host": "briefs.example"},
        {"Host": "localhost.example"},
        {"Origin": "http://briefs.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert http.get(desk, headers=foreign).status_code == 403
        assert http.post(review, json=DISMISS, headers=foreign).status_code == 403
    assert http.post(review, data='{"decision": "supported"}').status_code == 403
    assert http.get(review, params=DISMISS).status_code == 405
    assert queued("id") == before

    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert "frame-ancestors 'none'" in http.get(desk).headers["Content-Security-Policy"]
    assert http.post(review, json=DISMISS, headers=tunnel).status_code == 200
    assert queued() == []


def test_bad_requests_change_nothing(desk, http, tmp_path):
    assert "No brief has been verified yet" in http.get(desk).text
    (flag,) = verified(tmp_path, CONFLICT.format(label="C1")).flags
    job = f"jobs/{flag.jobs[0]}"
    for path, body, cause in [
        ("review/zzz", DISMISS, "no claim or flag"),
        (f"review/{flag.id}", DISMISS, "no decision on a flag"),
        (f"review/{flag.id}", [], "object"),
        (job, {"decision": "run"}, "decision"),
        (job, {"decision": "approve"}, "needs a model"),
        (job, {"decision": "approve", "settings": ["model=-x"]}, "dash"),
        (job, {"decision": "approve", "settings": ["model=a/b"]}, "GPU-hours"),
    ]:
        reply = http.post(f"{desk}/{path}", json=body)
        assert (reply.status_code, cause in reply.json()["message"]) == (400, True), reply.text
    assert query("select state, model from jobs") == [("proposed", None)]
    assert [http.get(f"{desk}/briefs{p}").status_code for p in ("/x", "?page=x")] == [404, 404]


def test_pages_are_served_while_decisions_are_written(desk, tmp_path):
    claimflow.verify(write_brief(tmp_path / "a.md", saving=26), **OFFLINE)
    ((claim,),) = queued("id")

    def ask(number):
        with requests.Session() as http:
            http.trust_env = False
            reply = (
                http.get(desk) if number % 2 else http.post(f"{desk}/review/{claim}", json=DISMISS)
            )
            return reply.status_code

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(ask, range(6))) == {200}
    assert query("select count(*) from verdict_history where rule = 'decision'") == [(3,)]


def test_the_command_serves_until_it_is_ended(http):
    with subprocess.Popen([*COMMAND, "desk", "--port", "0"], stdout=subprocess.PIPE) as process:
        try:
            address = process.stdout.readline().decode().removeprefix("Desk: ").strip()
            assert address.startswith("http://127.0.0.1:")
            assert "<title>claimflow desk</title>" in http.get(address).text
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_busy_port_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli_here("serve", "--desk-port", taken.getsockname()[1])
    assert done.returncode == 2
    assert "choose another with --desk-port" in done.stderr


def test_a_job_whose_process_has_gone_is_not_shown_as_running(desk, http, home):
    job_id = added(job())
    with Warehouse(home).write() as con:
        attempts.begin(con, job_id, None)
    assert "was killed" in http.get(f"{desk.rstrip('/')}/briefs").text
