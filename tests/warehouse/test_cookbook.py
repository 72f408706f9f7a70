"""Each query of docs/sql.md answers its question on the sample warehouse."""

import datetime as dt

import pytest

from benchmarks.cookbook import recipes
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.query import run_query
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


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    home = tmp_path_factory.mktemp("sample")
    build(home)
    return Warehouse(home)


@pytest.mark.parametrize(("question", "sql"), recipes().items(), ids=list(recipes()))
def test_recipe(warehouse, question, sql):
    column, expected = ANSWERS[question]
    columns, rows = run_query(warehouse, sql)
    assert expected in [row[columns.index(column)] for row in rows]
