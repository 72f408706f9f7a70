"""From briefs on disk to `claimflow flags` and the `flags` view."""

import json

import pytest
from typer.testing import CliRunner

import claimflow
from claimflow.cli import app

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("empty_warehouse")]

MONDAY = """# Serving notes 2031-03-03

## Open questions

### F1: Pin Quillon to v1.4.1rc1
Quillon v1.4.0 leaks memory in the LoRA loader. Risk: high.

### F2: Ember's 7.5× cost advantage has a single source
Norvik claims it, and nobody else has tested it.

### F3: Brindle may change its licence \x1b[31m
A maintainer hinted at it.
"""
TUESDAY = """# 推理简报 2031-03-04

## 待核实

### F1：Ember 成本优势 7.5 倍待第三方验证
Pellam Labs 宣称复测得到 7.5 倍，仍缺独立来源。

### F2（沿用昨日 F1）：版本建议
无新进展。
"""


@pytest.fixture
def report(github, tmp_path):
    paths = [tmp_path / "notes-2031-03-03.md", tmp_path / "notes-2031-03-04.md"]
    for path, text in zip(paths, (MONDAY, TUESDAY), strict=True):
        path.write_text(text, "utf-8")
    return [claimflow.verify(path).briefs[0] for path in paths]


def run(*arguments):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_flags_are_followed_from_brief_to_list_to_view(report):
    (pin, cost, licence), tuesday = report[0].flags, report[1]
    assert [flag.id for flag in tuesday.flags] == [cost.id, pin.id]
    assert [flag.id for flag in tuesday.dropped_flags] == [licence.id]
    assert set(pin.claims) <= {claim.id for claim in report[0].claims if claim.kind == "version"}
    assert pin.claims

    listed = {flag["id"]: flag for flag in json.loads(run("flags", "--format", "json"))}
    assert listed[pin.id]["labels"] == {"2031-03-03": "F1", "2031-03-04": "F2"}
    assert (listed[pin.id]["finding"], listed[pin.id]["risk"]) == (pin.finding, "high")
    assert "Pellam Labs and Norvik (brief of 2031-03-03)" in listed[cost.id]["finding"]
    assert listed[cost.id]["previous_finding"] == cost.finding

    view = json.loads(run("sql", "select flag_id, state, finding from flags", "--format", "json"))
    assert {row["flag_id"]: (row["state"], row["finding"]) for row in view} == {
        flag_id: (flag["state"], flag["finding"]) for flag_id, flag in listed.items()
    }

    table = run("flags")
    assert "F1 (2031-03-03) → F2 (2031-03-04)" in table
    assert "CHANGED: Two origins" in table
    assert "\x1b" not in table
    assert pin.id not in run("flags", "--state", "dropped")


def test_an_empty_home_has_no_flags():
    assert run("flags") == "No flags.\n"
    assert json.loads(run("flags", "--format", "json")) == []


def test_the_last_label_shows_the_day_that_it_was_last_seen(github, tmp_path):
    for day in ("2031-03-03", "2031-03-06"):
        (path := tmp_path / f"notes-{day}.md").write_text(
            MONDAY.replace("2031-03-03", day), "utf-8"
        )
        claimflow.verify(path)
    assert "F1 (2031-03-03, last 2031-03-06)" in run("flags")
