"""A person's ruling reaches whatever repeats the claim, and nothing else."""

import json

import pytest

from tests.support import OFFLINE_FLAGS, PAPER, cli_here, query

COST = "Osprey lowers serving cost by 47%."
MEMORY = f"## Larkspur (arXiv {PAPER})\n\nLarkspur reduces GPU memory usage by 62%"


@pytest.fixture
def ruled(team):
    claim = team.claim(team.brief(1, COST), "47%")
    team.rule(claim)
    return claim


@pytest.mark.parametrize(
    "text",
    [
        COST,
        "As we saw, the serving cost falls by 47% with Osprey.",
        "Osprey 把推理成本降低了 47%。",
        "| System | Serving cost |\n|---|---|\n| Heron | −12% |\n| Osprey | −47% |",
        "## Osprey\n\n- It lowers the cost by 47%.",
        "| System | Gain | Catch |\n|---|---|---|\n| Osprey | serving cost down 47% | 9 GB more |",
        "If Osprey lowers serving cost by 47%, we should try it.",
    ],
)
def test_a_repeat_is_contradicted_with_the_ruling_as_evidence(team, ruled, text):
    claim = team.claim(team.brief(2, text), "47%")
    assert (claim.status, claim.rule, claim.decided_by) == (
        "contradicted",
        "ruling-repeated",
        "person:editor",
    )
    earlier, decision = claim.evidence[:2]
    assert (earlier.source, earlier.locator) == (str(team.folder / "briefs/1.md"), "line 3")
    assert (earlier.quote, decision.quote) == (COST, "The vendor took it back.")


@pytest.mark.parametrize(
    "text",
    [
        "Heron lowers serving cost by 47%.",
        "Osprey lowers TTFT by 47%.",
        "Osprey raises serving cost by 47%.",
        "That Osprey lowers serving cost by 47% was wrong.",
    ],
)
def test_a_look_alike_is_left_alone(team, ruled, text):
    assert {c.status for c in team.claims(team.brief(2, text))} <= {"unsourced"}


def test_one_value_of_two_systems_is_two_claims(team, ruled):
    file = team.brief(2, f"Heron lowers serving cost by 47%.\n\n{COST}")
    numbers = [(c.mentions[0].line, c.status) for c in team.claims(file) if c.kind == "number"]
    assert numbers == [(3, "unsourced"), (5, "contradicted")]


def test_one_value_of_two_things_of_a_system_is_two_claims(team, ruled):
    file = team.brief(2, f"{COST}\n\nOsprey is preferred by 47% of the teams that tried it.")
    assert [c.mentions[0].line for c in team.claims(file) if c.status == "contradicted"] == [3]


def test_a_model_is_what_a_system_was_tried_on(team):
    first = "Osprey is a router. On Tern-70B it lowers serving cost by 47%."
    team.rule(team.claim(team.brief(1, first), "47%"))
    assert team.claim(team.brief(2, COST), "47%").status == "contradicted"


def test_the_teams_own_result_is_not_surely_the_papers(team):
    team.rule(team.claim(team.brief(1, f"{MEMORY}."), "62%"))
    own = team.brief(2, "In our own test Larkspur reduces GPU memory usage by 62%.")
    assert team.claim(own, "62%").status == "needs_review"


def test_a_sentence_that_also_has_the_notes_figure_may_be_the_correction(team):
    team.rule(team.claim(team.brief(1, COST), "47%"), note="It is 27%.")
    both = team.brief(2, "I had Osprey lowering serving cost by 47%, and the vendor has 27%.")
    assert team.claim(both, "47%").status == "needs_review"


@pytest.mark.parametrize(
    "text",
    [
        "Osprey lowers serving cost by about 50%.",
        "Osprey's batch tier is 47% off.",
        'The slide still reads "Osprey cuts serving cost by 47%".',
        "有人说“Osprey 把推理成本降低了 47%”。",
        "Does Osprey really cut serving cost by 47%?",
        "Osprey cuts serving cost by 47%, we heard. That was wrong.",
    ],
)
def test_a_repeat_that_is_likely_or_only_quoted_needs_review(team, ruled, text):
    claim = team.claim(team.brief(2, text), "%")
    assert (claim.status, claim.suggestion) == ("needs_review", "contradicted")


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("In short, Larkspur needs no calibration data.", ["contradicted"]),
        ("Larkspur 不需要校准，可以直接上线。", ["needs_review"]),
        ("Larkspur is calibration-free, which suits us.", ["needs_review"]),
        ("Larkspur is small.\nIt runs without any calibration.", ["needs_review"]),
        ("Larkspur needs a set of prompts for calibration.", []),
        ("Heron needs no calibration data at all.", []),
    ],
)
def test_a_statement_is_followed_into_prose_that_cites_nothing(team, text, statuses):
    file = team.brief(1, f"Larkspur needs no calibration data (arXiv {PAPER}).")
    team.rule(team.claim(file, "calibration", "statement"))
    assert [claim.status for claim in team.claims(team.brief(2, text))] == statuses


@pytest.mark.parametrize("heading", ["Engines", "Commentary"])
def test_a_statement_that_cites_a_page_is_followed_into_the_other_language(team, heading):
    text = f"## {heading}\n\nThe news is mixed. Osprey has prefix caching on by default"
    file = team.brief(1, f"{text} (https://osprey.example/notes).")
    team.rule(team.claim(file, "prefix", "statement"))
    again = team.brief(2, "Osprey 默认开启前缀缓存。\n\nOsprey has no prefix caching by default.")
    assert [(c.mentions[0].line, c.status) for c in team.claims(again)] == [(3, "needs_review")]


def test_a_ruling_reaches_stored_briefs_at_once_and_so_does_undoing_it(team):
    first = team.claim(team.brief(1, COST), "47%")
    later = team.brief(2, "Osprey 把推理成本降低了 47%。")
    assert team.claim(later, "47%").status == "unsourced"
    assert "also changes 1 repeat" in team.rule(first)
    assert query("select distinct status from verdicts") == [("contradicted",)]
    assert cli_here("verify", later, *OFFLINE_FLAGS, "--fail-on", "contradicted").returncode == 1
    team.rule(first, "undo")
    assert team.claim(later, "47%").status == "unsourced"


@pytest.mark.parametrize("change", ["words", "date", "moved over", "link"])
def test_no_handling_of_the_file_loses_a_ruling(team, change):
    older = team.brief(1, "Nothing today.")
    team.claims(older)
    file = team.brief(2, f"{MEMORY}.")
    team.rule(team.claim(file, "62%"))
    if change == "words":
        team.brief(2, f"{MEMORY} on long prompts, the authors say.")
    elif change == "date":
        team.brief(3, f"{MEMORY}.", name="briefs/2.md")
    elif change == "moved over":
        file = file.replace(older)
    else:
        (team.folder / "today.md").symlink_to(file)
        file = team.folder / "today.md"
    assert team.claim(file, "62%").status == "contradicted"


def test_supported_carries_over_only_on_the_same_evidence(team):
    wrong = MEMORY.replace("62", "26") + "."
    team.rule(team.claim(team.brief(1, wrong), "26%"), "supported")
    same = team.claim(team.brief(2, wrong), "26%")
    assert (same.status, same.rule) == ("supported", "ruling-repeated")
    elsewhere = team.brief(3, wrong.replace(f"arXiv {PAPER}", "https://example.org/post"))
    assert team.claim(elsewhere, "26%").status == "unavailable"


def test_exported_rulings_hold_in_a_fresh_checkout_until_their_line_goes(team, ruled, tmp_path):
    team.run("review", "--export", "rulings.jsonl")
    (line,) = (team.folder / "rulings.jsonl").read_text("utf-8").splitlines()
    assert json.loads(line)["brief"] == "briefs/1.md"
    fresh = {"home": tmp_path / "fresh", "decisions": "rulings.jsonl"}
    later = team.brief(2, "Osprey 把推理成本降低了 47%。")
    assert team.claim(later, "47%", **fresh).status == "contradicted"
    team.write("rulings.jsonl", "")
    assert team.claim(later, "47%", **fresh).status == "unsourced"


def test_an_export_keeps_other_peoples_lines_and_drops_what_was_undone(team, ruled):
    team.run("review", "--export", "rulings.jsonl")
    ours = (team.folder / "rulings.jsonl").read_text("utf-8")
    team.write("rulings.jsonl", ours + ours.replace(ruled.id, "0" * 16).replace("editor", "other"))
    team.run("review", ruled.id, "undo", "--export", "rulings.jsonl")
    (line,) = (team.folder / "rulings.jsonl").read_text("utf-8").splitlines()
    assert json.loads(line)["author"] == "other"


def test_a_file_that_holds_no_rulings_is_named_and_never_replaced(team, ruled):
    before = (team.folder / "briefs/1.md").read_bytes()
    for arguments in (("review", "--export"), ("verify", "briefs", "--offline", "--decisions")):
        done = cli_here(*arguments, "briefs/1.md")
        assert done.returncode == 2
        assert "briefs/1.md:1: not a ruling" in done.stderr
    assert (team.folder / "briefs/1.md").read_bytes() == before


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-16", "\r\n"), ("utf-8-sig", "\r")])
def test_rulings_hold_however_their_file_was_saved(team, ruled, tmp_path, encoding, line_end):
    team.run("review", "--export", "rulings.jsonl")
    file = team.folder / "rulings.jsonl"
    file.write_bytes((file.read_text("utf-8") * 2).replace("\n", line_end).encode(encoding))
    fresh = {"home": tmp_path / "fresh", "decisions": file}
    assert team.claim(team.brief(2, COST), "47%", **fresh).status == "contradicted"


@pytest.mark.parametrize("typo", [('"status"', '"state"'), ('"value": 47.0', '"value": NaN')])
def test_a_damaged_ruling_is_named_and_not_passed_over(team, ruled, typo):
    team.run("review", "--export", "rulings.jsonl")
    team.write("rulings.jsonl", (team.folder / "rulings.jsonl").read_text("utf-8").replace(*typo))
    done = cli_here("review", "--export", "rulings.jsonl")
    assert (done.returncode, "rulings.jsonl:1: not a ruling" in done.stderr) == (2, True)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_an_export_keeps_the_permissions_of_its_file(team, ruled, mode):
    file = team.folder / "rulings.jsonl"
    team.run("review", "--export", file.name)
    file.chmod(mode)
    team.run("review", "--export", file.name)
    assert file.stat().st_mode & 0o777 == mode


def test_a_person_attaches_a_source(team):
    file = team.brief(1, "Larkspur reduces GPU memory usage by 62%.")
    claim = team.claim(file, "62%")
    assert claim.status == "unsourced"
    team.run("review", claim.id, "--source", f"https://arxiv.org/abs/{PAPER}", "--author", "editor")
    again = team.claim(file, "62%")
    assert (again.id, again.status) == (claim.id, "supported")
    assert "source given by editor" in again.notes
    assert cli_here("review", claim.id, "--source", "my memory").returncode == 2


def test_a_benchmark_in_common_does_not_make_two_systems_one(team):
    first = team.brief(1, "## Osprey\n\n- Even on SumTower it loses only 0.7 points.")
    team.rule(team.claim(first, "0.7 points"))
    other = team.claim(team.brief(2, "HeronKV loses 0.7 points on SumTower."), "0.7 points")
    assert other.status != "contradicted"


def test_a_ruling_holds_however_the_papers_version_is_cited(team):
    text = "## Tiered offloading (arXiv {})\n\nIt reduces GPU memory usage by 62%."
    team.rule(team.claim(team.brief(1, text.format(f"{PAPER}v1")), "62%"))
    assert team.claim(team.brief(2, text.format(PAPER)), "62%").rule == "ruling-repeated"


def test_a_ruling_on_a_range_reaches_a_stored_repeat_of_its_end(team):
    first = team.claim(team.brief(1, "Osprey speeds up decoding by 2.1-4.7x."), "4.7x")
    later = team.brief(2, "Osprey speeds up decoding by up to 4.7x.")
    team.claims(later)
    team.rule(first)
    assert query("select distinct status from verdicts") == [("contradicted",)]


def test_mending_the_wording_is_no_repeat(team):
    wrong = team.brief(1, MEMORY.replace("by 62%", "to 62%."))
    team.rule(team.claim(wrong, "62%"))
    assert team.claim(team.brief(2, f"{MEMORY}."), "62%").status == "supported"


def test_a_ruling_stays_about_the_words_that_were_ruled_on(team, ruled):
    mended = COST.replace("Osprey", "Heron")
    assert team.claim(team.brief(1, mended), "47%").look_again
    assert team.claim(team.brief(2, COST), "47%").status == "contradicted"
    assert team.claim(team.brief(3, mended), "47%").status == "unsourced"
    team.rule(ruled, "supported")
    assert team.claim(team.brief(2, COST), "47%").status == "contradicted"
    for status in ("contradicted", "unsourced"):
        team.run("review", ruled.id, "undo")
        assert team.claim("briefs/2.md", "47%").status == status


@pytest.mark.parametrize("fate", ["removed", "reworded", "forgotten"])
def test_a_ruling_can_be_undone_whatever_became_of_its_claim(team, ruled, fate):
    if fate == "forgotten":
        team.run("forget", "briefs/1.md")
    else:
        team.claims(team.brief(1, "Nothing." if fate == "removed" else f"We hear that {COST}"))
    repeat = team.claim(team.brief(2, COST), "47%")
    team.run("review", "--export", "rulings.jsonl")
    before = team.write("before.jsonl", (team.folder / "rulings.jsonl").read_text("utf-8"))
    assert f"review {ruled.id} undo" in cli_here("review", repeat.id, "undo").stderr
    assert "1 repeat" in team.run("review", ruled.id, "undo", "--export", "rulings.jsonl")
    assert (team.folder / "rulings.jsonl").read_text("utf-8") == ""
    assert team.claim("briefs/2.md", "47%", decisions=before).status == "unsourced"


def test_a_source_that_a_person_gave_can_be_undone(team):
    file = team.brief(1, "Larkspur reduces GPU memory usage by 62%.")
    claim = team.claim(file, "62%")
    team.run("review", claim.id, "--source", PAPER)
    assert team.claim(file, "62%").status == "supported"
    team.run("review", claim.id, "undo")
    assert team.claim(file, "62%").status == "unsourced"


def test_a_deleted_line_ends_its_ruling_after_the_file_has_moved(team, ruled, tmp_path):
    team.run("review", "--export", "rulings.jsonl")
    later, fresh = team.brief(2, COST), tmp_path / "fresh"
    team.claims(later, home=fresh, decisions="rulings.jsonl")
    moved = (team.folder / "rulings.jsonl").rename(team.folder / "moved.jsonl")
    assert team.claim(later, "47%", home=fresh, decisions=moved).status == "contradicted"
    moved.write_text("", encoding="utf-8")
    assert team.claim(later, "47%", home=fresh, decisions=moved).status == "unsourced"


def test_a_note_in_another_encoding_is_kept_with_escapes(team, ruled):
    team.rule(ruled, note="caf\udce9")
    assert query("select reason from verdicts where kind = 'number'") == [("caf\\xe9",)]


def test_ones_own_decision_and_its_undoing_leave_a_colleagues_line(
    team, ruled, monkeypatch, tmp_path
):
    team.run("review", "--export", "rulings.jsonl")
    theirs = (team.folder / "rulings.jsonl").read_text("utf-8")
    monkeypatch.setenv("CLAIMFLOW_HOME", str(tmp_path / "other"))
    team.claims("briefs/1.md", decisions="rulings.jsonl")
    assert "deleting its line" in cli_here("review", ruled.id, "undo").stderr
    team.rule(ruled, "supported")
    team.run("review", ruled.id, "undo", "--export", "rulings.jsonl")
    assert (team.folder / "rulings.jsonl").read_text("utf-8") == theirs
    assert team.claim("briefs/1.md", "47%").status == "contradicted"


def test_a_source_ends_with_its_line(team, tmp_path):
    file = team.brief(1, "Larkspur reduces GPU memory usage by 62%.")
    team.run("review", team.claim(file, "62%").id, "--source", PAPER, "--export", "rulings.jsonl")
    fresh = {"home": tmp_path / "fresh", "decisions": "rulings.jsonl"}
    assert team.claim(file, "62%", **fresh).status == "supported"
    team.write("rulings.jsonl", "")
    assert team.claim(file, "62%", **fresh).status == "unsourced"


@pytest.mark.parametrize(
    ("first", "second", "status", "then"),
    [("平均", "最高", "contradicted", "supported"), ("最高", "平均", "supported", "contradicted")],
)
def test_a_ruling_on_an_average_is_not_on_a_peak(team, first, second, status, then):
    text = f"Larkspur（arXiv {PAPER}）吞吐{{}}提升 2.4 倍。"
    team.rule(team.claim(team.brief(1, text.format(first)), "2.4"), status)
    assert team.claim(team.brief(2, text.format(second)), "2.4").status == then
