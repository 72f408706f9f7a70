"""A small fictional warehouse with a row in every view.

`python -m tests.warehouse.sample NAME` keeps it under formats/, once for each released format.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from claimflow.flows.graph import check_and_store
from claimflow.measure.results import AttemptResult
from claimflow.measure.schedule import Queue
from claimflow.model import fingerprint
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue, PendingBrief
from claimflow.pipeline.measured_verdicts import weigh_pending
from claimflow.records import Brief, Paper
from claimflow.settings import Settings
from claimflow.warehouse import attempts, jobs, papers
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.decisions import decide
from tests.measure.samples import STREAMS, series
from tests.support import EXAMPLE, OFFLINE, PAPER, query

FORMATS = Path(__file__).with_name("formats")
MISQUOTED = f"## Larkspur (arXiv {PAPER})\n\nLarkspur reduces GPU memory usage by 26%.\n"


def verify(home, name, text):
    queue = BriefQueue()
    brief = Brief(path=f"/briefs/{name}", digest=fingerprint(text), lines=text.split("\n"))
    queue.pending = [PendingBrief(brief)]
    assert not check_and_store(queue, RunContext(Settings(home=home, **OFFLINE))).problems


def build(home):
    monday = EXAMPLE.read_text(encoding="utf-8")
    verify(home, "2026-12-14.md", monday.replace("62%", "26%"))
    verify(home, "2026-12-14.md", monday)
    verify(home, "2026-12-15.md", monday.replace("12-14", "12-15").partition("- ⚠️ C2")[0])
    verify(home, "engines.md", f"# Engines 2026-12-13\n\n## 1. Slots\n\n{STREAMS.format(8)}")
    verify(home, "misquoted.md", f"# Notes 2026-12-15\n\n{MISQUOTED}")

    ((claim,),) = query("select min(claim_id) from verdicts where text = '18%'", home)
    ((flag,),) = query("select flag_id from flags where state = 'open'", home)
    ((job,),) = query("select job_id from jobs where flag_id is null", home)
    on_cpu = {"engine": "llama.cpp", "device": "cpu", "gpu": None, "slots": 4, "concurrency": 8}
    outcome = AttemptResult(series=[series([4, 4, 4], "streams", **on_cpu)])
    withdrawn = Paper(id=PAPER, version=2, title="Larkspur", abstract="", withdrawn="An error.")
    with Warehouse(home).write() as con:
        decide(con, claim, "supported", "editor", "It is in table 4.")
        decide(con, flag, "open", "editor", "Wait for the measurement.")
        jobs.approve(con, job, [], "editor")
        attempts.end(con, attempts.begin(con, job, Queue("default", "workers")), outcome, 3)
        weigh_pending(con)
        papers.store(con, [withdrawn])


def contents(home):
    """The rows of every view, as JSON values."""
    views = query("select view_name from duckdb_views() where not internal order by 1", home)
    with Warehouse(home).read() as con:
        con.execute("set timezone = 'UTC'")
        return {
            view: [
                json.loads(row)
                for (row,) in con.execute(f"select to_json(v) from {view} v").fetchall()
            ]
            for (view,) in views
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        kept = {
            "duckdb": Warehouse(Path(folder)).store.read_bytes(),
            "json": json.dumps(contents(Path(folder))).encode(),
        }
        for suffix, data in kept.items():
            (FORMATS / f"{sys.argv[1]}.{suffix}.gz").write_bytes(gzip.compress(data))
