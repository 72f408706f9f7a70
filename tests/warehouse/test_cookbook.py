"""Each query of docs/sql.md answers its question on the sample warehouse."""

import datetime as dt
import shutil
from pathlib import Path

import pytest

import claimflow
from benchmarks.cookbook import recipes
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.deciding import decide
from claimflow.settings import Settings
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.query import run_query
from tests.support import OFFLINE, ROOT
from tests.warehouse.sample import build

ANSWERS = {
    "What needs a person?": ("action", "fix"),
    "What must be fixed in the latest briefs?": ("text", "26%"),
    "What changed since yesterday?": ("previous_status", "not_found"),
    "Which sources are most often misquoted?": ("source", "arxiv:2612.90001"),
    "How do our numbers go wrong?": ("rule", "arithmetic-differs"),
    "Is our error rate falling?": ("week", dt.datetime(2026, 12, 14)),
    "Which doubts are oldest?": ("age_days", 1),
    "Which doubts were dropped without an answer?": ("brief", "/briefs/2026-12-14.md"),
    "Which briefs cited a paper since withdrawn?": ("withdrawal_notice", "An error."),
    "Which sources could not be read?": ("source", "arxiv:2612.90099"),
    "What was claimed, against what was measured?": ("bearing", "contradicts"),
    "What have people decided?": ("reason", "It is in table 4."),
}
ON_A_WEEK = {
    "What do we know of vLLM's TTFT, from whom, under which conditions?": [
        (310, {"engine": "vllm", "hardware": "h100"})
    ],
    "Where has a wrong figure spread?": [("Osprey", 47)],
    "How often do people dismiss each rule's alarms?": [("figure-drifted", 1, 1)],
    "Whose numbers are wrong most often, and from which sources?": [
        (None, "note:inbox/feeds/2026-12-14-pelican.md", 3, 0.333),
        ("feeds desk", None, 6, 0.333),
    ],
}


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """The example week, with a ruling, a dismissed drift, and an error that was then fixed."""
    folder = shutil.copytree(ROOT / "examples" / "week", tmp_path_factory.mktemp("a") / "week")
    options = OFFLINE | {"home": folder / "home", "notes": [folder / "notes"]}
    monday, tuesday = claimflow.verify(folder / "briefs", **options).briefs
    rulings = {"contradicted": ("47%", monday), "supported": ("4,620 tokens/s / ", tuesday)}
    with Warehouse(folder / "home").write() as con:
        for status, (text, brief) in rulings.items():
            (claim,) = [claim for claim in brief.claims if claim.text.startswith(text)]
            decide(con, claim.id, status, "editor", "", RunContext(Settings(**options)))
    text = Path(monday.path).read_text("utf-8").replace("300 ms", "600 ms")
    Path(monday.path).write_text(f"{text}- vLLM's TTFT is 310 ms on H100.\n", "utf-8")
    claimflow.verify(monday.path, **options)
    return Warehouse(folder / "home")


@pytest.mark.parametrize("question", ON_A_WEEK)
def test_recipe_across_documents(week, question):
    _, rows = run_query(week, recipes()[question])
    for expected in ON_A_WEEK[question]:
        assert expected in [tuple(row[: len(expected)]) for row in rows]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    home = tmp_path_factory.mktemp("sample")
    build(home)
    return Warehouse(home)


@pytest.mark.parametrize("question", [one for one in recipes() if one not in ON_A_WEEK])
def test_recipe(warehouse, question):
    column, expected = ANSWERS[question]
    columns, rows = run_query(warehouse, recipes()[question])
    assert expected in [row[columns.index(column)] for row in rows]
