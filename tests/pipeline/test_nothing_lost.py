"""Neither a restored backup nor a file that a person wrote is ever replaced."""

import os
import shutil

import duckdb
import pytest

import claimflow
from claimflow.cli.output import check_output
from claimflow.errors import InputError, WarehouseError
from claimflow.flows.graph import check_and_store
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import read_briefs
from claimflow.settings import load_settings
from claimflow.sources.cache import write_whole
from claimflow.warehouse.database import Warehouse
from tests.support import EXAMPLE, OFFLINE, OFFLINE_FLAGS, cli, cli_here, query, write_brief


@pytest.fixture
def backup(tmp_path):
    claimflow.verify(EXAMPLE, home=tmp_path / "old", **OFFLINE)
    return (tmp_path / "old" / "claimflow.duckdb").read_bytes()


def restore(home, data):
    home.mkdir(exist_ok=True)
    (home / "claimflow.duckdb").unlink(missing_ok=True)
    (home / "claimflow.duckdb").write_bytes(data)
    return home / "claimflow.duckdb"


def test_a_backup_that_a_client_holds_open_is_not_replaced(backup, home):
    with duckdb.connect(restore(home, backup)):
        done = cli("sql", "from verdicts")
    assert done.returncode == 3
    assert "nothing was changed" in done.stderr
    assert query("select count(*) from briefs") == [(1,)]


def test_a_truncated_backup_is_not_replaced(backup, home):
    file = restore(home, backup[:5000])
    with pytest.raises(WarehouseError, match="nothing was changed"):
        query("from verdicts")
    assert file.read_bytes() == backup[:5000]
    assert not Warehouse(home).store.exists()


def test_a_backup_copied_over_the_snapshot_is_kept(backup, home, tmp_path, caplog):
    claimflow.verify(write_brief(tmp_path / "a.md"), **OFFLINE)
    restore(home, backup)
    claimflow.verify(write_brief(tmp_path / "b.md"), **OFFLINE)
    (kept,) = (home / "warehouse").glob("snapshot-*.duckdb")
    assert kept.read_bytes() == backup
    assert str(kept) in caplog.text


@pytest.mark.parametrize(
    "target",
    ["in/a.md", "in/link.json", "other.txt", "library/p.jsonl", "home/claimflow.duckdb",
     "home/claimflow.toml", "rulings.jsonl"],
)  # fmt: skip
def test_output_spares_briefs_sources_and_the_home(target, tmp_path, home):
    brief = write_brief(tmp_path / "in" / "a.md")
    (tmp_path / "in" / "link.json").symlink_to(brief)
    for name in ("other.txt", "library/p.jsonl", "home/claimflow.duckdb", "rulings.jsonl"):
        write_brief(tmp_path / name)
    settings = load_settings(sources=[tmp_path / "library"])
    with pytest.raises(InputError, match="would be overwritten"):
        check_output(tmp_path / target, settings, [tmp_path / "in"])


@pytest.mark.parametrize("command", ["report", "verify"])
def test_a_command_refuses_to_write_over_its_brief(command, tmp_path):
    brief = write_brief(tmp_path / "in" / "a.md")
    before = brief.read_bytes()
    done = cli_here(command, brief.parent, "--output", brief)
    assert (done.returncode, brief.read_bytes()) == (2, before)
    assert "would be overwritten" in done.stderr


@pytest.mark.parametrize("name", ["report.md", "report.html", "report.txt"])
def test_an_earlier_report_is_replaced_and_is_no_brief(name, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(EXAMPLE, tmp_path / "in")
    for _ in range(2):
        done = cli_here(
            "verify", tmp_path / "in", "--output", tmp_path / "in" / name, *OFFLINE_FLAGS
        )
        assert done.returncode == 0, done.stderr
    assert query("select count(*) from briefs") == [(1,)]


@pytest.mark.parametrize(("saving", "unreadable"), [(26, False), (62, False), (62, True)])
def test_a_compact_report_is_replaced_and_is_no_brief(saving, unreadable, tmp_path):
    folder = write_brief(tmp_path / "in" / "a.md", saving).parent
    if unreadable:
        (folder / "empty.md").touch()
    for _ in range(2):
        done = cli_here(
            "verify", folder, "--format", "compact", "--output", folder / "out.txt", *OFFLINE_FLAGS
        )
        assert "would be overwritten" not in done.stderr
    assert query("select count(*) from briefs") == [(1,)]


@pytest.mark.parametrize("text", ["Claims: 2 to look into.\n", "Claims: none.\n\nBut see below.\n"])
def test_a_note_that_opens_like_a_compact_report_is_spared(text, tmp_path):
    (tmp_path / "note.txt").write_text(text)
    with pytest.raises(InputError, match="may be a brief"):
        check_output(tmp_path / "note.txt", load_settings())


def test_a_slow_run_does_not_put_back_a_text_that_was_corrected_meanwhile(tmp_path):
    path, context = write_brief(tmp_path / "a.md", saving=26), RunContext(load_settings(**OFFLINE))
    queue = read_briefs([str(path)], context)
    claimflow.verify(write_brief(path, saving=62), **OFFLINE)
    check_and_store(queue, context)
    assert query("select status from verdicts where kind = 'number'") == [("supported",)]


def test_a_new_file_is_as_private_as_the_umask_asks(tmp_path):
    before = os.umask(0o077)
    try:
        write_whole(tmp_path / "report.html", b"text")
    finally:
        os.umask(before)
    assert (tmp_path / "report.html").stat().st_mode & 0o777 == 0o600
