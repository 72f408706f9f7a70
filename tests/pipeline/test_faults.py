"""No fault loses a verdict, a decision or a measurement."""

import os
import resource
import shutil
import subprocess
import sys

import duckdb
import pytest

import claimflow
from claimflow.errors import WarehouseError
from claimflow.warehouse.database import Warehouse
from tests.support import (
    COMMAND,
    EXAMPLE,
    OFFLINE,
    OFFLINE_FLAGS,
    ROOT,
    cli,
    cli_here,
    query,
    standing,
    the_number,
    write_brief,
)


@pytest.fixture
def stored(tmp_path, home):
    """A warehouse that already holds a brief and a decision."""
    claim = the_number(claimflow.verify(write_brief(tmp_path / "old.md", saving=26), **OFFLINE))
    assert cli_here("review", claim.id, "supported").returncode == 0
    return Warehouse(home)


@pytest.mark.parametrize(("mode", "first_run"), [("kill", True), ("kill", False), ("fail", False)])
def test_broken_at_every_step_the_next_run_ends_clean(tmp_path, home, request, mode, first_run):
    home.mkdir() if first_run else request.getfixturevalue("stored")
    homes = tmp_path / "homes"
    shutil.copytree(home, homes / "start")
    command = [sys.executable, "-m", "tests.pipeline.interrupted", mode, homes, EXAMPLE]
    subprocess.run(command, cwd=ROOT, check=True, timeout=1800)
    claimflow.verify(EXAMPLE, **OFFLINE)
    clean, broken = standing(), list(homes.glob("[0-9]*"))
    assert len(broken) > 10
    assert [one.name for one in broken if standing(one) != clean] == []
    shutil.rmtree(homes)


@pytest.mark.parametrize("room", [1_000, 200_000])
def test_a_full_disk(stored, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = standing()
    done = cli("verify", EXAMPLE, *OFFLINE_FLAGS, preexec_fn=limit)
    assert done.returncode == 3
    assert "cannot write" in done.stderr
    assert "Traceback" not in done.stderr
    assert cli_here("verify", EXAMPLE, *OFFLINE_FLAGS).returncode == 0
    assert all(row in standing()[0] for row in before[0])


def test_a_read_only_home_can_be_queried_and_refuses_a_run(stored, home):
    as_user = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    try:
        done = cli("verify", EXAMPLE, *OFFLINE_FLAGS, before=as_user)
        answer = cli("sql", "select decided_by from verdicts", before=as_user)
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert done.returncode == 3
    assert "Permission denied" in done.stderr
    assert "person:" in answer.stdout


def test_four_runs_at_once_with_a_reader_attached(stored, tmp_path):
    paths = [write_brief(tmp_path / f"{day}.md", date=f"2026-12-{day}") for day in range(20, 24)]
    with duckdb.connect(stored.snapshot, read_only=True) as reader:
        runs = [
            subprocess.Popen([*COMMAND, "verify", path, EXAMPLE, *OFFLINE_FLAGS]) for path in paths
        ]
        assert [run.wait(600) for run in runs] == [0] * 4
        assert reader.execute("select count(*) from briefs").fetchall() == [(1,)]
    assert query("select count(*), max(revision) from briefs") == [(6, 1)]
    assert query("select count(*) - count(distinct claim_id) from verdict_history") == [(1,)]


def scribble(path, start):
    data = path.read_bytes()
    path.chmod(0o644)
    path.write_bytes(data[:start] + b"\xab" * (len(data) - start))


@pytest.mark.parametrize("start", [0, 20_000, 400_000])
def test_a_damaged_snapshot_is_rebuilt(stored, start):
    before = cli_here("sql", "from verdict_history").stdout
    scribble(stored.snapshot, start)
    assert cli_here("sql", "from verdict_history").stdout == before


def test_a_readers_leftover_log_is_not_replayed(stored):
    stored.snapshot.with_name("claimflow.duckdb.wal").write_bytes(b"leftover")
    claimflow.verify(EXAMPLE, **OFFLINE)
    assert not stored.snapshot.with_name("claimflow.duckdb.wal").exists()
    assert stored.snapshot.stat().st_mode & 0o777 == 0o444


@pytest.mark.parametrize("damage", ["header", "blocks", "emptied", "deleted"])
def test_a_damaged_warehouse_is_reported_untouched_and_recovers(stored, damage):
    before = standing()
    if damage == "deleted":
        stored.store.unlink()
    elif damage == "emptied":
        stored.store.write_bytes(b"")
    else:
        scribble(stored.store, 0 if damage == "header" else 400_000)
    files = {path: path.read_bytes() for path in (stored.store, stored.snapshot) if path.exists()}
    with pytest.raises(WarehouseError, match=r"damaged.*copy the snapshot"):
        claimflow.verify(EXAMPLE, **OFFLINE)
    assert {path: path.read_bytes() for path in files} == files

    shutil.copyfile(stored.snapshot, stored.store)
    claimflow.verify(EXAMPLE, **OFFLINE)
    assert all(row in standing()[0] for row in before[0])


def test_a_newer_format_is_refused_untouched(stored):
    with stored.write() as con:
        con.execute("insert into migrations values ('9999_future.sql', now())")
    before = stored.store.read_bytes()
    for done in (cli_here("verify", EXAMPLE, *OFFLINE_FLAGS), cli_here("review", "a", "supported")):
        assert done.returncode == 3
        assert "newer format" in done.stderr
    assert stored.store.read_bytes() == before
