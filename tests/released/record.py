"""Record a release: its public names, and a warehouse that it wrote from fictional briefs.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE:. python -P -m tests.released.record

VERSION.json holds the names. VERSION.tar.xz holds the briefs, their sources, the warehouse and the
rows of its views. Neither is recorded again once the version is out.
"""

import json
import os
import shutil
import tarfile
from pathlib import Path

import claimflow
from claimflow.measure.results import Outcome
from claimflow.measure.schedule import Queue
from claimflow.warehouse import attempts, jobs
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.decisions import decide
from tests.measure.samples import STREAMS, series
from tests.released.surface import PARTS
from tests.support import EXAMPLE, LIBRARY, ROOT, query
from tests.warehouse.sample import contents

HERE = Path(__file__).parent
DESK = Path("/tmp/claimflow-release")
"""The warehouse holds absolute paths, so it is written in a folder that says nothing of anyone."""

# 0.1.0 held "about" to a tighter tolerance in a brief's own arithmetic than in a source.
ROUGH = (
    "# Notes 2026-12-12\n\n## 1. Start-up\n\nIt fell from 400.0 s to 183.0 s, about 50% lower.\n"
)


def write_briefs(folder):
    monday = EXAMPLE.read_text(encoding="utf-8")
    texts = {
        "daily/2026-12-14.md": monday,
        "daily/2026-12-15.md": monday.replace("12-14", "12-15").partition("- ⚠️ C2")[0],
        "engines.md": f"# Engines 2026-12-13\n\n## 1. Slots\n\n{STREAMS.format(8)}",
        "rough.md": ROUGH,
    }
    (folder / "daily").mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in ("platform-notes", "算力日报"):
        shutil.copytree(ROOT / "benchmarks" / "cases" / "flags-1" / name, folder / name)


def decide_and_measure(home):
    def the(sql):
        ((found,),) = query(sql)
        return found

    of_monday = "select claim_id from verdicts where brief like '%12-14.md' and"
    flag = "select min(flag_id) from flags where briefs > 1 and state = 'open' and brief like"
    decisions = [
        (the(f"{of_monday} text = '18%'"), "supported"),
        (the(f"{of_monday} kind = 'number' and status = 'contradicted'"), "not_found"),
        (the(f"{of_monday} kind = 'arithmetic' and status = 'contradicted'"), "supported"),
        (the(f"{of_monday} rule = 'id-placeholder'"), "supported"),
        (the(f"{of_monday} kind = 'statement' and line = 9"), "supported"),
        (the(f"{flag} '%/daily/%'"), "open"),
        (the(f"{flag} '%/platform-notes/%'"), "resolved"),
    ]
    measured = the(
        "select job_id from jobs where arms::varchar like '%llama.cpp%' and flag_id is null"
    )
    approved = the(
        "select job_id from jobs join flags using (flag_id) where brief like '%/daily/%'"
    )
    on_cpu = {"engine": "llama.cpp", "device": "cpu", "gpu": None, "slots": 4, "concurrency": 8}
    outcome = Outcome(series=[series([4, 4, 4], "streams", **on_cpu)])
    with Warehouse(home).write() as con:
        for prefix, decision in decisions:
            decide(con, prefix, decision, "editor", "Asked the authors.")
        jobs.approve(con, approved, ["model=example/model"], "editor")
        jobs.approve(con, measured, [], "editor")
        attempts.end(con, attempts.begin(con, measured, Queue("default", "workers")), outcome, 3)


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def record():
    home = DESK / "home"
    os.environ["CLAIMFLOW_HOME"] = str(home)
    write_briefs(DESK / "briefs")
    shutil.copytree(LIBRARY, DESK / "sources")
    assert not claimflow.verify(DESK / "briefs", offline=True, sources=[DESK / "sources"]).errors
    decide_and_measure(home)
    (DESK / "views.json").write_text(json.dumps(contents(home)), encoding="utf-8")
    with tarfile.open(HERE / f"{claimflow.__version__}.tar.xz", "w:xz") as archive:
        for name in ("briefs", "sources", "views.json", "home/warehouse/store.duckdb"):
            archive.add(DESK / name, name, filter=anonymous)
    names = {name: sorted(set(part())) for name, part in PARTS.items()}
    (HERE / f"{claimflow.__version__}.json").write_text(json.dumps(names, indent=1) + "\n")


if __name__ == "__main__":
    DESK.mkdir()
    try:
        record()
    finally:
        shutil.rmtree(DESK)
