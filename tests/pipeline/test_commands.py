import csv
import json
import sys

import pytest

import claimflow
from claimflow.errors import InputError
from claimflow.model import Status
from claimflow.orchestration.detection import may_have_server
from claimflow.settings import load_settings
from tests.support import (
    EXAMPLE,
    LIBRARY,
    OFFLINE,
    OFFLINE_FLAGS,
    PAPER,
    cli,
    cli_here,
    cli_json,
    query,
    write_brief,
)


def test_the_example_shows_every_status_with_exact_spans_and_evidence():
    printed = cli_json("verify", EXAMPLE, *OFFLINE_FLAGS)
    assert printed == claimflow.verify(EXAMPLE, **OFFLINE).model_dump(mode="json")
    (brief,) = printed["briefs"]
    assert {claim["status"] for claim in brief["claims"]} == set(Status)
    lines = EXAMPLE.read_text(encoding="utf-8").split("\n")
    for claim in brief["claims"]:
        assert claim["evidence"] or claim["status"] not in ("supported", "contradicted")
        for at in claim["mentions"]:
            assert lines[at["line"] - 1][at["start"] : at["end"]] == at["text"]
    wrong = [c["mentions"][0]["text"] for c in brief["claims"] if c["status"] == "contradicted"]
    assert [text.strip("+") for text in wrong] == ["1.8 倍", "65%"]
    assert [flag["label"] for flag in brief["flags"]] == ["C1", "C2"]


def test_bad_files_get_a_line_each_and_the_rest_are_verified(tmp_path):
    (tmp_path / "empty.md").touch()
    (tmp_path / "binary.md").write_bytes(bytes(range(256)) * 8)
    bad = [tmp_path / name for name in ("missing.md", "empty.md", "binary.md")]
    done = cli("verify", *bad, write_brief(tmp_path / "good.md"), *OFFLINE_FLAGS)
    assert done.returncode == 2
    assert [sum(path.name in line for line in done.stderr.splitlines()) for path in bad] == [1] * 3
    assert "good.md" in done.stdout
    with pytest.raises(InputError, match="missing"):
        claimflow.verify(bad[0], **OFFLINE)


@pytest.mark.parametrize(
    ("statuses", "exit_status"), [("not_found,contradicted", 1), ("not_found", 0), ("wrong", 2)]
)
def test_fail_on(tmp_path, statuses, exit_status):
    path = write_brief(tmp_path / "brief.md", saving=26)
    assert cli_here("verify", path, *OFFLINE_FLAGS, "--fail-on", statuses).returncode == exit_status


def test_the_output_never_replaces_a_brief(tmp_path):
    path = write_brief(tmp_path / "brief.md")
    assert cli_here("verify", path, *OFFLINE_FLAGS, "--output", path).returncode == 2
    assert path.read_text().startswith("# Brief")


def test_a_json_file_gets_the_errors_though_no_brief_was_read(tmp_path):
    output = tmp_path / "report.json"
    done = cli_here("verify", tmp_path / "missing.md", *OFFLINE_FLAGS, "--output", output)
    assert (done.returncode, len(json.loads(output.read_text())["errors"])) == (2, 1)


def test_report_shows_what_is_stored(tmp_path):
    path = write_brief(tmp_path / "brief.md", saving=26)
    printed = cli_json("verify", path, *OFFLINE_FLAGS, run=cli_here)
    path.unlink()
    assert cli_json("report", run=cli_here) == cli_json("report", tmp_path, run=cli_here) == printed
    assert "Retract or fix" in cli_here("report").stdout
    assert cli_here("report", tmp_path / "other.md").returncode == 2


def test_sql_formats():
    sql = "select '=1+1' as a, -2 as a, 0.5 as share, date '2026-12-14' as day"
    assert cli_json("sql", sql, run=cli_here) == [
        {"a": "=1+1", "a_1": -2, "share": 0.5, "day": "2026-12-14"}
    ]
    table = list(csv.reader(cli_here("sql", sql, "--format", "csv").stdout.splitlines()))
    assert table[1] == ["'=1+1", "-2", "0.5", "2026-12-14"]
    assert "\x1b" not in cli_here("sql", "select chr(27) || '[2J'").stdout


def test_sql_converts_nested_values_for_json():
    sql = "select map([date '2026-01-01'], [1]) a, ['nan'::double] b, {'c': [1.5]::decimal[1]} c"
    assert cli_json("sql", sql, run=cli_here) == [
        {"a": {"2026-01-01": 1}, "b": [None], "c": {"c": [1.5]}}
    ]


def test_sql_keeps_a_column_that_is_named_like_a_repeated_one():
    sql = "select 1 a, 2 a, 3 a_1, 4 a"
    assert cli_json("sql", sql, run=cli_here) == [{"a": 1, "a_2": 2, "a_1": 3, "a_3": 4}]


@pytest.mark.parametrize(
    "sql",
    [
        "delete from verdict_records",
        "copy verdicts to 'out.csv'",
        "select 1; drop view verdicts",
        "select * from read_text('brief.md')",
        "select nothing from verdicts",
    ],
)
def test_sql_refuses(tmp_path, monkeypatch, sql):
    write_brief(tmp_path / "brief.md")
    monkeypatch.chdir(tmp_path)
    done = cli_here("sql", sql)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["sql", "select 1"], ["review"], ["flags"], ["verify", EXAMPLE, *OFFLINE_FLAGS]],
)
def test_commands_without_a_server_never_import_prefect(monkeypatch, arguments):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = cli(*arguments)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "claimflow.cli" in imported
    assert "prefect" not in imported


def test_review_of_a_flag_and_bad_decisions():
    flag = claimflow.verify(EXAMPLE, **OFFLINE).briefs[0].flags[0]
    assert flag.id in cli_here("review").stdout
    assert "resolved, open" in cli_here("review", flag.id, "supported").stderr
    assert "no claim or flag" in cli_here("review", "zzz", "resolved").stderr
    assert cli_here("review", flag.id, "resolved", "--note", "Both were right").returncode == 0
    assert claimflow.verify(EXAMPLE, again=True, **OFFLINE).briefs[0].flags[0].state == "resolved"
    assert flag.id not in cli_here("review").stdout


def test_eval_scores_cases_and_stores_nothing(tmp_path):
    cases = [
        {"case": f"c{n}", "lang": "en", "paper": PAPER, "span": f"{n}%", "label": label}
        | {"text": f"Larkspur reduces GPU memory usage by {n}%.", "kind": "verbatim"}
        for n, label in [(62, "supported"), (26, "supported")]
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    done = cli_here("eval", tmp_path / "cases.jsonl", "--offline", "--sources", LIBRARY)
    assert "0.50" in done.stdout
    assert "c26" in done.stdout
    assert "c62" not in done.stdout
    assert query("select count(*) from verdicts") == [(0,)]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".env", "PREFECT_API_URL={}"),
        ("prefect.toml", 'api.url = "{}"'),
        ("pyproject.toml", '[tool.prefect.api]\nurl = "{}"'),
        ("prefect/profiles.toml", 'active = "ours"\n[profiles.ours]\nPREFECT_API_URL = "{}"'),
    ],
)
def test_a_server_is_looked_for_wherever_prefect_reads_its_address(
    tmp_path, monkeypatch, file, text
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    monkeypatch.delitem(sys.modules, "prefect", raising=False)
    assert not may_have_server(load_settings())
    (tmp_path / "prefect").mkdir()
    (tmp_path / file).write_text(text.format("http://127.0.0.1:9/api"))
    assert may_have_server(load_settings())
