"""What agents and hooks use: dry runs, the compact report, silence, questions and answers."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

import claimflow
from tests.support import (
    OFFLINE,
    OFFLINE_FLAGS,
    PAPER,
    ROOT,
    cli,
    cli_here,
    query,
    standing,
    write_brief,
)

COST = "Osprey lowers serving cost by 47%."
PROSE = f"Larkspur keeps the whole cache on the GPU at all times (arXiv {PAPER})."


@pytest.fixture
def ruled(team):
    team.rule(team.claim(team.brief(1, COST), "47%"))


def test_a_dry_run_uses_the_warehouse_and_stores_nothing(team, ruled):
    before = standing()
    assert team.claim(team.brief(2, COST), "47%", dry_run=True).status == "contradicted"
    assert standing() == before


def test_standard_input_is_never_stored_though_a_file_beside_it_is(team, ruled):
    file = write_brief(team.folder / "a.md")
    done = cli("verify", "-", file, *OFFLINE_FLAGS, "--format", "json", input=COST)
    briefs = json.loads(done.stdout)["briefs"]
    assert [brief["path"] for brief in briefs] == ["-", str(file)]
    assert briefs[0]["claims"][0]["status"] == "contradicted"
    assert query("select parse_filename(brief) from briefs order by all") == [("1.md",), ("a.md",)]


def test_the_hook_refuses_a_wrong_brief_in_a_line_with_its_fix(team):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    command = [*shlex.split(hook["entry"])[1:], *OFFLINE_FLAGS]
    write_brief(team.folder / "wrong.md", saving=26)
    done = cli_here(*command, "wrong.md")
    first, counts = done.stdout.splitlines()
    assert done.returncode == 1
    assert first.startswith("wrong.md:5: contradicted: «26%» → 62%: ")
    assert counts.startswith("Claims: 1 contradicted, ")
    assert cli_here(*command, write_brief(team.folder / "right.md")).returncode == 0


def test_a_silenced_rule_is_counted_fails_nothing_and_can_return(team, monkeypatch):
    file = write_brief(team.folder / "wrong.md", saving=26)
    command = ("verify", file, *OFFLINE_FLAGS, "--fail-on", "contradicted")
    monkeypatch.setenv("CLAIMFLOW_SILENCE", "other-value")
    done = cli_here(*command)
    assert done.returncode == 0
    assert "1 finding hidden by the silence setting (1 other-value)" in done.stdout
    assert not query("from queue")
    monkeypatch.setenv("CLAIMFLOW_SILENCE", "other-valu")
    assert "did you mean other-value" in cli_here(*command).stderr
    monkeypatch.delenv("CLAIMFLOW_SILENCE")
    assert cli_here(*command).returncode == 1


def test_the_morning_follows_a_change_of_the_silence_setting(team, monkeypatch):
    claimflow.verify(write_brief(team.folder / "wrong.md", saving=26), **OFFLINE)
    monkeypatch.setenv("CLAIMFLOW_SILENCE", "other-value")
    page = Path(cli_here("morning").stdout.strip())
    assert "1 finding hidden by the silence setting" in page.read_text("utf-8")


@pytest.fixture
def question(team):
    team.claims(team.brief(1, PROSE))
    (line,) = team.run("questions", "briefs").splitlines()
    return json.loads(line)


def answer(team, question, **fields):
    reply = {"id": question["id"], "verdict": "contradicted", "reason": "It moves."} | fields
    team.write("answers.jsonl", f"```json\n{json.dumps(reply)}\n```\n")
    return cli_here("answer", "answers.jsonl", "--model", "ours")


def test_an_answer_with_a_verbatim_quote_stands_and_survives_a_new_run(team, question):
    assert question["claim"] == PROSE
    assert "character for character" in question["instructions"]
    quote = question["passages"][1]["text"]
    assert answer(team, question, quote=quote).returncode == 0
    claims = claimflow.verify("briefs", again=True, **OFFLINE).briefs[0].claims
    (claim,) = [claim for claim in claims if claim.id == question["id"]]
    assert (claim.status, claim.decided_by) == ("contradicted", "model:ours")
    assert claim.evidence[0].quote == quote
    assert team.run("questions") == ""


@pytest.mark.parametrize("quote", [None, "cache", "Larkspur moves the cache off the GPU at times."])
def test_an_answer_without_one_decides_nothing(team, question, quote):
    assert "its quote is not in the source" in answer(team, question, quote=quote).stdout
    assert query("select status from verdicts where kind = 'statement'") == [("needs_review",)]
    assert json.loads(team.run("questions"))["id"] == question["id"]


def test_an_answer_does_not_overrule_a_person(team, question):
    team.run("review", question["id"], "supported")
    done = answer(team, question, quote=question["passages"][1]["text"])
    assert (done.returncode, "no open claim has this id" in done.stderr) == (2, True)
    assert query("select status from verdicts where kind = 'statement'") == [("supported",)]


def test_a_line_that_is_no_answer_is_named(team, question):
    done = answer(team, question, verdict="maybe")
    assert (done.returncode, "answers.jsonl:2: not an answer" in done.stderr) == (2, True)


def test_the_example_week_shows_each_step(team):
    week = ROOT / "examples" / "week"
    options = (*OFFLINE_FLAGS, "--notes", week / "notes", "--living", week / "living.md")
    claimflow.verify(week / "briefs", notes=[week / "notes"], **OFFLINE)
    ((cost,),) = query("select claim_id from figures where subject = 'Osprey' and line = 20")
    team.run("review", cost, "contradicted")
    team.run("verify", week / "briefs", week / "living.md", *options)
    found = "select parse_filename(brief), line, rule from verdicts join grades using (claim_id)"
    assert query(f"{found} where grade in ('wrong', 'doubtful') order by all") == [
        ("2026-12-14.md", 16, "other-value"),
        ("2026-12-14.md", 20, "decision"),
        ("2026-12-15.md", 9, "other-value"),
        ("2026-12-15.md", 13, "figure-drifted"),
        ("2026-12-15.md", 15, "ruling-repeated"),
        ("living.md", 13, "ruling-repeated"),
    ]


def test_an_indented_answer_is_read(team, question):
    reply = {"id": question["id"], "verdict": "supported", "quote": question["passages"][1]["text"]}
    team.write("answers.json", json.dumps(reply, indent=2))
    assert f"{question['id']}: supported" in team.run("answer", "answers.json")


def test_an_answer_is_asked_for_again_once_the_paper_is_revised(team, question):
    answer(team, question, quote=question["passages"][1]["text"])
    record = {"id": PAPER, "version": 2, "title": "Larkspur", "abstract": "Larkspur is new."}
    revised = team.write("revised.jsonl", json.dumps(record))
    claims = team.claims("briefs", sources=[revised])
    assert [c.status for c in claims if c.id == question["id"]] == ["needs_review"]
    assert json.loads(team.run("questions", "--sources", revised))["id"] == question["id"]


def test_the_compact_report_names_the_briefs_that_it_leaves_out(team):
    claimflow.verify(
        [write_brief(Path("a.md"), 26), write_brief(Path("b.md"), date="2026-12-15")], **OFFLINE
    )
    assert (
        "a.md (2026-12-14): 1 to fix"
        in cli_here("report", "--days", "0", "--format", "compact").stderr
    )


def page_question(team, page):
    team.write("pages/sources.toml", '"https://blog.example/k" = "k.md"')
    team.write("pages/k.md", page)
    file = team.brief(1, "Kestrel keeps cold blocks in host memory (https://blog.example/k).")
    team.claims(file, sources=["pages"])
    return json.loads(team.run("questions", "--sources", "pages"))


def answer_on_page(team, question, verdict):
    reply = {"id": question["id"], "verdict": verdict, "quote": question["passages"][0]["text"]}
    team.write("answers.jsonl", json.dumps(reply))
    return team.run("answer", "answers.jsonl", "--sources", "pages")


def test_an_answer_is_asked_for_again_once_the_page_loses_its_quote(team):
    question = page_question(team, "Kestrel keeps its cold blocks in host memory.")
    assert ": supported" in answer_on_page(team, question, "supported")
    assert page_question(team, "Kestrel drops cold blocks for good.")["id"] == question["id"]


def test_a_model_that_saw_no_table_cannot_say_that_a_page_lacks_a_thing(team):
    page = "Kestrel is a server for long prompts.\n\n|Feature|Has|\n|-|-|\n|Host memory|yes|"
    assert ": needs_review" in answer_on_page(team, page_question(team, page), "not_found")


def test_one_paper_cannot_fault_a_sentence_that_also_cites_another(team):
    both = PROSE.removesuffix(".") + ", and most accelerators stand idle (arXiv 2612.90004)."
    team.claims(team.brief(1, both))
    question = json.loads(team.run("questions", "briefs"))
    answer(team, question, quote=question["passages"][1]["text"])
    claims = claimflow.verify("briefs", **OFFLINE).briefs[0].claims
    (claim,) = [claim for claim in claims if claim.id == question["id"]]
    assert (claim.status, claim.decided_by) == ("needs_review", "model:ours")
    assert "not compared with 2612.90004, also cited" in claim.notes


def test_a_question_shows_the_version_that_the_brief_cites(team):
    abstracts = {1: "Larkspur keeps the cache on the GPU.", 2: "Larkspur moves it to the host."}
    records = (
        {"id": PAPER, "version": n, "title": "Larkspur", "abstract": abstract}
        for n, abstract in abstracts.items()
    )
    library = team.write("versions.jsonl", "\n".join(map(json.dumps, records)))
    file = team.brief(1, f"Larkspur leaves its cache in GPU memory (arXiv {PAPER}v1).")
    team.claims(file, sources=[library])
    shown = team.run("questions", "--sources", library)
    assert (abstracts[1] in shown, abstracts[2] in shown) == (True, False)
