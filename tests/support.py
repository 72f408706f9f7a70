"""A fictional paper and brief, and the command as a user runs it."""

import json
import logging
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from claimflow.cli import main
from claimflow.settings import load_settings
from claimflow.warehouse.database import Warehouse, rows

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "brief.md"
LIBRARY = ROOT / "examples" / "sources"
OFFLINE = {"offline": True, "sources": [LIBRARY]}
OFFLINE_FLAGS = ("--offline", "--sources", LIBRARY)
COMMAND = (sys.executable, "-P", "-m", "claimflow")

PAPER = "2612.90001"
TITLE = "Larkspur: Tiered KV Cache Offloading"
ABSTRACT = "We present Larkspur. Larkspur reduces GPU memory usage by {}%."


def write_brief(path, saving=62, date="2026-12-14", more="", paper=PAPER):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"# Brief {date}\n\n## Larkspur (arXiv {paper})\n\n"
        f"Larkspur reduces GPU memory usage by {saving}%.\n{more}",
        encoding="utf-8",
    )
    return path


def cli(*arguments, before=(), **options):
    command = [*before, *COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def cli_here(*arguments):
    """As `cli`, but in this process, which saves seconds of imports."""
    log = logging.getLogger("claimflow")
    with (
        pytest.MonkeyPatch.context() as patch,
        redirect_stdout(StringIO()) as stdout,
        redirect_stderr(StringIO()) as stderr,
        pytest.raises(SystemExit) as ended,
    ):
        patch.setattr(sys, "argv", ["claimflow", *map(str, arguments)])
        patch.setattr(log, "handlers", [])
        patch.setattr(log, "propagate", log.propagate)
        main()
    return subprocess.CompletedProcess(
        arguments, ended.value.code or 0, stdout.getvalue(), stderr.getvalue()
    )


def cli_json(*arguments, run=cli):
    done = run(*arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def query(sql, home=None):
    with Warehouse(home or load_settings().home).read() as con:
        return [tuple(row.values()) for row in rows(con, sql)]


def standing(home=None):
    """All that two equal runs agree on."""
    return (
        query("select * exclude (recorded_at) from verdicts order by claim_id", home),
        query("select flag_id, state, finding from flags order by all", home),
        query("select count(*) from verdict_history", home),
        query("select count(*) from jobs", home),
    )


def the_number(report):
    (claim,) = [claim for claim in report.briefs[0].claims if claim.kind == "number"]
    return claim


def wait_for(find, seconds=240):
    deadline = time.monotonic() + seconds
    while (started := time.monotonic()) and not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        # Looking must leave the processor to what is awaited.
        time.sleep(min(max(0.2, 4 * (time.monotonic() - started)), 1))
    return found
