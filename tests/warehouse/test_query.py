"""`claimflow sql` takes what reads and touches no file, and a full disk gives a true message."""

import errno
import shutil
from contextlib import suppress

import pytest
from typer.testing import CliRunner

import claimflow
from claimflow.cli import app
from claimflow.errors import InputError
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.query import run_query
from tests.support import OFFLINE, query, the_number, write_brief


@pytest.fixture
def claim(tmp_path):
    return the_number(claimflow.verify(write_brief(tmp_path / "a.md"), **OFFLINE))


def test_every_kind_of_reading_query_is_taken(claim, home):
    for sql in (
        "pivot (select kind, status from verdicts) on status using count(*)",
        "from (pivot verdicts on kind using count(*) group by brief)",
        "pragma table_info('verdicts')",
        "call duckdb_views()",
        "summarize verdicts",
        "explain analyze from verdicts",
    ):
        assert run_query(Warehouse(home), sql)[1], sql


@pytest.mark.parametrize(
    "sql",
    [
        "explain analyze copy (select 1) to '.tmp/notes.txt'",
        "explain analyze copy (select 1) to '{snapshot}.wal'",
        "copy (pivot (select 1 a) on a) to '.tmp/notes.txt'",
        "from read_text('.tmp/notes.txt')",
        "from read_csv('.tmp/missing.csv')",
        "from read_blob('{snapshot}')",
        "create table t as pivot (select 1 a) on a",
        "explain analyze delete from migrations",
    ],
)
def test_no_file_is_read_or_written(home, tmp_path, monkeypatch, sql):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".tmp").mkdir()
    (tmp_path / ".tmp" / "notes.txt").write_text("mine")
    with pytest.raises(InputError):
        run_query(Warehouse(home), sql.format(snapshot=home / "claimflow.duckdb"))
    assert (tmp_path / ".tmp" / "notes.txt").read_text() == "mine"
    assert not list(home.glob("*.wal"))


@pytest.mark.parametrize(
    "sql",
    [
        "call enable_profiling(format := 'json', save_location := 'out.json')",
        "from enable_logging(storage := 'file', storage_path := 'out.csv')",
        "pragma profile_output = 'out.json'",
    ],
)
def test_nor_by_a_log_or_a_profile(home, tmp_path, monkeypatch, sql):
    monkeypatch.chdir(tmp_path)
    with suppress(InputError):
        run_query(Warehouse(home), sql)
    assert not list(tmp_path.glob("out*"))


def test_a_decision_on_a_nearly_full_disk_is_said_to_be_saved(claim, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    standing = f"select status from verdicts where claim_id = '{claim.id}'"
    with monkeypatch.context() as disk:
        disk.setattr(shutil, "copyfile", full)
        assert CliRunner().invoke(app, ["review", claim.id, "unsourced"]).exit_code == 0
        assert "changes are saved" in caplog.text
        assert query(standing) == [("supported",)]
        assert "may be stale" in caplog.text and "No space" in caplog.text
    assert query(standing) == [("unsourced",)]
