"""What needs a person, and how decisions take it out of the queue and put it back."""

import pytest

import claimflow
from claimflow.model import Action, Grade
from tests.measure.samples import CONFLICT, added, job, verified
from tests.report.samples import ONE_WRONG_LINE, checked, page, printed, queued
from tests.support import EXAMPLE, OFFLINE, OFFLINE_FLAGS, cli_here, cli_json, query, write_brief

pytestmark = pytest.mark.usefixtures("empty_warehouse")


def test_the_worst_comes_first_and_housekeeping_last_and_prose_not_at_all():
    (brief,) = claimflow.verify(EXAMPLE, **OFFLINE).briefs
    actions = [action for action, _ in queued()]
    assert actions == sorted(actions, key=list(Action).index)
    assert (actions[0], queued()[-1]) == ("fix", ("tidy", "2612.xxxxx"))
    assert {"settle", "approve"} < set(actions)
    assert [(entry.id,) for entry in brief.queue] == queued("id")
    assert not query("from queue join verdicts on id = claim_id where kind = 'statement'")
    assert any(claim.kind == "statement" for claim in brief.claims)


def test_only_a_source_confirms():
    (brief,) = claimflow.verify(EXAMPLE, **OFFLINE).briefs
    grades = {(claim.kind, claim.text): claim.grade for claim in brief.claims}
    assert grades["number", "62%"] is Grade.CONFIRMED
    assert grades["count", "Five items"] is Grade.CONSISTENT
    assert grades["number", "18%"] is Grade.UNCHECKED  # only the abstract was read
    assert grades["number", "40%"] is Grade.UNCHECKED


def test_one_fault_is_one_entry_until_it_is_dismissed(tmp_path):
    brief = checked(tmp_path / "a.md", ONE_WRONG_LINE)
    ((wrong, text, echoes),) = queued("id, text, echoes")
    assert text == "26%"
    assert [claim.kind for claim in brief.claims if claim.id in echoes] == ["consistency"]

    printed("review", wrong, "contradicted")
    assert queued() == []
    printed("review", wrong, "supported")
    assert queued("id") == [(echoes[0],)]


def test_a_decision_keeps_the_finding_and_can_be_undone(tmp_path):
    path = write_brief(tmp_path / "a.md", saving=26)
    claimflow.verify(path, **OFFLINE)
    before = query("from verdicts order by claim_id")
    ((claim, reason),) = queued("id, reason")
    assert cli_here("review", claim, "undo").returncode == 2

    printed("review", claim, "supported", "--note", "See table 2", "--author", "editor")
    assert query(f"select grade from grades where claim_id = '{claim}'") == [("accepted",)]
    for form in ("text", "markdown"):
        shown = printed("report", "--format", form)
        assert reason in shown
        assert shown.count("editor says that it is fine: See table 2") == 1

    printed("review", claim, "undo")
    claimflow.verify(path, again=True, **OFFLINE)
    assert query("from verdicts order by claim_id") == before
    history = f"select rule from verdict_history where claim_id = '{claim}' order by verdict_id"
    assert query(history)[1:] == [("decision",), ("decision-undone",)]


def test_a_resolved_flag_keeps_its_note_and_takes_its_job_along(tmp_path):
    (flag,) = verified(tmp_path, CONFLICT.format(label="C1")).flags
    before = queued("subject, id")
    assert before == [("flag", flag.id), ("job", flag.jobs[0])]
    printed("review", flag.id, "resolved", "--note", "Both hold")
    assert queued() == []
    assert "Both hold" in page().xpath("//nav")[0].text_content()
    printed("review", flag.id, "undo")
    assert queued("subject, id") == before
    assert query("select state, decided_by from flags") == [("open", None)]


def test_a_resolved_flag_returns_with_new_evidence(tmp_path):
    (flag,) = verified(tmp_path, CONFLICT.format(label="C1")).flags
    printed("review", flag.id, "resolved")
    verified(tmp_path, CONFLICT.format(label="C1").replace("58 ms", "98 ms"))
    assert queued("action, id") == [("look_again", flag.id)]
    assert "The evidence has changed" in page().xpath("//nav")[0].text_content()


def test_a_dropped_flag_waits_in_the_brief_that_dropped_it(tmp_path):
    (flag,) = verified(tmp_path, CONFLICT.format(label="C1")).flags
    later = verified(tmp_path, "Nothing new.", day=2)
    assert [(entry.id, entry.line) for entry in later.queue] == [(flag.id, None)]
    assert "omits a doubt that nobody has closed" in printed("review")
    assert [one["id"] for one in cli_json("review", run=cli_here)["flags"]] == [flag.id]
    assert "This brief omits the doubt" in page(later.path).text_content()


def test_an_unreadable_file_stays_until_it_is_mended_gone_or_dismissed(tmp_path):
    folder = tmp_path / "in"
    write_brief(folder / "good.md")
    mended, gone, dismissed = broken = [folder / f"{name}.md" for name in "abc"]
    for path in broken:
        path.write_bytes(bytes(200))
    assert cli_here("verify", folder, tmp_path / "nowhere.md", *OFFLINE_FLAGS).returncode == 2
    assert queued("action, id") == [("unreadable", str(path)) for path in broken]
    for form in ("text", "markdown", "html", "json"):
        assert "b.md" in printed("report", "--format", form)

    write_brief(mended, date="2026-12-15")
    gone.unlink()
    printed("review", dismissed, "resolved")
    cli_here("verify", folder, *OFFLINE_FLAGS)
    assert queued() == []


def test_briefs_past_the_limit_are_counted_with_their_findings(tmp_path):
    for day, saving in ((10, 26), (11, 27), (12, 62)):
        write_brief(tmp_path / "in" / f"{day}.md", saving, f"2026-12-{day}")
    claimflow.verify(tmp_path / "in", **OFFLINE)
    added(job())
    shown, rest = printed("report", "--most", 1, "--format", "text").split("Not shown above:")
    assert "11.md:5" in shown
    assert "10.md (2026-12-10): 1 to fix" in rest
    assert "12.md (2026-12-12): nothing to decide" in rest
    assert "10.md" in cli_here("report", "--most", 1, "--format", "json").stderr
    overview = page("--most", 1).get_element_by_id("overview")
    assert overview.xpath("header/p[@class='todo']/text()") == ["2 to fix."]
    assert [row.get("href") is None for row in overview.find_class("row")] == [False, True, True]
    assert "How fast?" in overview.text_content()
