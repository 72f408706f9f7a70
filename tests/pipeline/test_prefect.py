"""Against a real Prefect server."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from itertools import pairwise

import duckdb
import psutil
import pytest
import requests
import yaml
from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.exceptions import ObjectAlreadyExists

import claimflow
from claimflow.errors import InputError
from claimflow.orchestration import launch, pauses
from claimflow.orchestration.events import CONTRADICTED
from claimflow.orchestration.scheduler import deployments
from claimflow.orchestration.serve import serve
from claimflow.pipeline.inbox import whole_files
from claimflow.processes import free_port
from claimflow.settings import Settings, load_settings
from tests.pipeline.runs import artifacts_of, events_of, found, latest_run
from tests.sources.server import Answer, Server
from tests.support import (
    COMMAND,
    EXAMPLE,
    LIBRARY,
    OFFLINE,
    OFFLINE_FLAGS,
    ROOT,
    cli,
    query,
    standing,
    wait_for,
    write_brief,
)

OPERATING = (ROOT / "docs" / "operating.md").read_text(encoding="utf-8")
STAGES = re.split(r"\s*─► ", re.search(r"read briefs ─►[^`]+report", OPERATING)[0])


def test_the_same_verdicts_with_a_server_as_without(tmp_path, request):
    direct = claimflow.verify(EXAMPLE, home=tmp_path / "direct", **OFFLINE)
    api = request.getfixturevalue("prefect_api")
    assert claimflow.verify(EXAMPLE, **OFFLINE) == direct

    run = latest_run(api)
    of_run = {"flow_runs": {"id": {"any_": [run["id"]]}}}
    wait_for(lambda: len(found(api, "task_runs", **of_run)) == len(STAGES))
    tasks = {task["name"]: task for task in found(api, "task_runs", **of_run)}
    for before, after in pairwise(STAGES):
        edges = [edge["id"] for edges in tasks[after]["task_inputs"].values() for edge in edges]
        assert edges == [tasks[before]["id"]]


@contextmanager
def serving(inbox, port):
    command = [*COMMAND, "serve", "--inbox", inbox.name, "--port", str(port)]
    with subprocess.Popen(command, cwd=inbox.parent, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"http://127.0.0.1:{port}" in process.stdout.readline()
            assert requests.get(process.stdout.readline().split()[-1], timeout=60).ok  # the desk
            yield process
        finally:
            process.terminate()


def test_serve_verifies_the_inbox_while_someone_holds_the_snapshot(
    tmp_path, home, monkeypatch, empty_prefect_database
):
    (home / "prefect").mkdir(parents=True)
    shutil.copy(empty_prefect_database, home / "prefect")
    inbox, port = tmp_path / "收件 箱", free_port()
    api = f"http://127.0.0.1:{port}/api"
    write_brief(inbox / "first.md")
    (tmp_path / "claimflow").mkdir()  # as a clone beside the inbox would be
    (inbox / "broken.md").write_bytes(b"\x00\x01\x02" * 50)
    monkeypatch.setenv("CLAIMFLOW_OFFLINE", "true")
    monkeypatch.setenv("CLAIMFLOW_SOURCES", os.path.relpath(LIBRARY, tmp_path))
    monkeypatch.setenv("CLAIMFLOW_INBOX_INTERVAL", "15")
    with Server() as hook:
        hook.routes["/hook"] = Answer("ok")
        monkeypatch.setenv("CLAIMFLOW_WEBHOOK_URL", f"{hook.url}/hook")
        with serving(inbox, port) as process:
            numbers = "select status from verdicts where kind = 'number' order by brief"
            assert wait_for(lambda: query(numbers)) == [("supported",)]
            with duckdb.connect(home / "claimflow.duckdb", read_only=True):
                write_brief(inbox / 'second "{{ 7 * 7 }}" <!here>.md', saving=26, date="2026-12-15")
                wait_for(lambda: query(numbers) == [("supported",), ("contradicted",)])
            key = {"artifacts": {"key": {"like_": "report-second"}}}
            assert "contradicted" in wait_for(lambda: found(api, "artifacts", **key))[0]["data"]

            posted = json.loads(wait_for(lambda: hook.seen)[0].body)
            assert posted["event"] == "claimflow.claim.contradicted"
            assert posted["text"].startswith('second "{{ 7 * 7 }}" ‹!here›.md:5:')

            assert {d["name"] for d in found(api, "deployments")} > set(deployments(Settings()))
            assert cli("verify", EXAMPLE, *OFFLINE_FLAGS).returncode == 0
            assert found(api, "flow_runs", flow_runs={"name": {"like_": "verify brief.md: 2 to"}})
            services = requests.get(f"{api}/admin/settings", timeout=60).json()["server"][
                "services"
            ]
            assert "flow_runs" in services["db_vacuum"]["enabled"]
            assert services["db_vacuum"]["retention_period"] == "P30D"

            family = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGTERM)
            assert process.wait(90) == 0
    assert not [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_an_operators_pause_outlasts_a_restart_and_the_pause_at_a_stop_does_not(prefect_api, home):
    served = [deployments(Settings())[name] for name in ("verify", "backfill")]
    with get_client(sync_client=True) as client:
        ids = [one.apply() for one in served]
        client.pause_deployment(ids[0])
        assert not pauses.keep_pause(client, served[0], home)  # an earlier release's stop
        pauses.pause(client, ids, home)
        assert all(client.read_deployment(id).paused for id in ids)
        assert [pauses.keep_pause(client, one, home) for one in served] == [True, False]
        assert [client.read_deployment(one.apply()).paused for one in served] == [True, False]
        for id in ids:
            client.delete_deployment(id)


def test_a_webhook_that_is_no_address_is_refused_at_once(monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_WEBHOOK_URL", "hooks.test/secret")
    with pytest.raises(InputError, match="webhook_url must be an address"):
        serve(load_settings(), free_port(), print)


def test_a_busy_port_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli("serve", "--port", port)
    assert done.returncode == 2
    assert f"port {port} is in use" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the mode of an open file")
def test_a_runs_own_server_replaces_a_dead_one_for_its_processes(monkeypatch):
    dead, own = (f"http://127.0.0.1:{free_port()}/{name}" for name in ("dead", "own"))
    monkeypatch.setenv("PREFECT_API_URL", dead)
    monkeypatch.setattr(launch, "find_api", lambda _: None)
    monkeypatch.setattr(launch, "local_server", lambda *_: nullcontext(own))
    monkeypatch.setattr(launch, "refresh_global_settings_context", lambda: None)
    assert launch.launch_on_server(lambda: os.environ["PREFECT_API_URL"], Settings()) == own
    assert os.environ["PREFECT_API_URL"] == dead


def test_a_half_written_file_is_not_taken(tmp_path):
    whole = write_brief(tmp_path / "whole.md")
    with (tmp_path / "half.md").open("w") as half:
        print("# Brief", file=half, flush=True)
        assert whole_files(tmp_path, settle=0) == [str(whole)]
    assert len(whole_files(tmp_path, settle=0)) == 2


def test_prefect_yaml_deploys_what_serve_does(prefect_api, home):
    with get_client(sync_client=True) as client:
        for pool in ("claimflow", "gpu"):
            try:
                client.create_work_pool(WorkPoolCreate(name=pool, type="process"))
            except ObjectAlreadyExists:
                continue
    command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    deployed = {one["name"]: one for one in found(prefect_api, "deployments")}
    assert set(deployed) >= {
        one["name"] for one in yaml.safe_load((ROOT / "prefect.yaml").read_text())["deployments"]
    }
    for name, served in deployments(Settings()).items():
        assert deployed[name]["entrypoint"] == served.entrypoint
        assert "Args" not in served.description
        assert deployed[name]["description"] == served.description
        schedules = [DeploymentSchedule(**one).schedule for one in deployed[name]["schedules"]]
        assert schedules == [one.schedule for one in served.schedules or ()]
        if name == "inbox":
            with get_client(sync_client=True) as client:
                assert not pauses.keep_pause(client, served, home)
                ids = deployed[name]["id"], deployed[name]["schedules"][0]["id"]
                client.update_deployment_schedule(*ids, active=False)
                assert pauses.keep_pause(client, served, home)
                assert not client.read_deployment(served.apply()).schedules[0].active
        requests.delete(f"{prefect_api}/deployments/{deployed[name]['id']}", timeout=60)


@pytest.mark.parametrize("runner", [(), ("--dask", "local")], ids=["processes", "dask"])
def test_backfill_resumes_and_agrees_with_a_serial_run(
    tmp_path, request, monkeypatch, empty_prefect_database, runner
):
    archive = tmp_path / "archive"
    doubt = "\n## Doubts\n\n- C1: The Larkspur figure has one source only. Risk: low.\n"
    paths = [
        write_brief(archive / f"2026-12-{day}.md", 40 + day * 2, f"2026-12-{day}", more=doubt)
        for day in range(10, 17)
    ]
    claimflow.verify(archive, home=tmp_path / "serial", **OFFLINE)
    claimflow.verify(paths[:2], **OFFLINE)  # all that an interrupted run leaves behind
    # The other case starts a server of its own.
    api = request.getfixturevalue("prefect_api") if runner else None
    database = shutil.copy(empty_prefect_database, tmp_path)
    monkeypatch.setenv("PREFECT_SERVER_DATABASE_CONNECTION_URL", f"sqlite+aiosqlite:///{database}")
    done = cli("backfill", archive, *OFFLINE_FLAGS, "--batch-size", 2, *runner)
    assert done.stdout == "Briefs: 5 checked, 2 unchanged, 0 not read.\n", done.stderr
    assert standing() == standing(tmp_path / "serial")
    if api:
        run = latest_run(api)
        assert run["name"].startswith("backfill 2026-12-12.md, 2026-12-13.md, 2026-12-14.md and 2")
        assert "contradicted" in run["tags"]
        assert len(artifacts_of(api, run)) == 5
        assert wait_for(lambda: events_of(api, run, CONTRADICTED))
