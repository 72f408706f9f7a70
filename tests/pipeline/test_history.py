"""Identity and history: re-runs, edits, moves, outages, revisions and decisions."""

import os

import pytest

import claimflow
from claimflow.flows.scheduled import recheck
from claimflow.model import Status, Verdict
from claimflow.orchestration.launch import launch
from claimflow.settings import load_settings
from claimflow.warehouse import verdicts
from claimflow.warehouse.database import Warehouse
from tests.sources.arxiv_server import latexml
from tests.sources.server import Answer
from tests.support import (
    ABSTRACT,
    EXAMPLE,
    OFFLINE,
    OFFLINE_FLAGS,
    PAPER,
    TITLE,
    cli_here,
    cli_json,
    query,
    standing,
    the_number,
    write_brief,
)

pytestmark = pytest.mark.usefixtures("empty_warehouse")


def run_recheck():
    return launch(recheck, load_settings())


def test_an_unchanged_rerun_adds_no_verdict():
    first = claimflow.verify(EXAMPLE, **OFFLINE)
    before = standing()
    assert claimflow.verify(EXAMPLE, **OFFLINE) == first
    assert claimflow.verify(EXAMPLE, again=True, **OFFLINE) == first
    assert standing() == before


def test_an_edit_supersedes_and_history_keeps_both(tmp_path):
    path = tmp_path / "brief.md"
    claimflow.verify(write_brief(path, saving=26), **OFFLINE)
    fixed = the_number(claimflow.verify(write_brief(path), **OFFLINE))
    assert fixed.previous_status is None
    assert query("select status from verdicts where kind = 'number'") == [("supported",)]
    assert query(
        "select revision, status, is_current from verdict_history where kind = 'number' order by 1"
    ) == [(1, "contradicted", False), (2, "supported", True)]


def test_an_id_survives_an_edit_elsewhere(tmp_path):
    path = write_brief(tmp_path / "brief.md")
    before = the_number(claimflow.verify(path, **OFFLINE))
    path.write_text("Draft.\n\n" + path.read_text())
    after = the_number(claimflow.verify(path, **OFFLINE))
    assert (after.id, after.mentions[0].line) == (before.id, before.mentions[0].line + 2)


def test_a_new_date_is_a_new_brief(tmp_path):
    for date in ("2026-12-14", "2026-12-15"):
        claimflow.verify(write_brief(tmp_path / "today.md", date=date), **OFFLINE)
    assert query("select revision from briefs") == [(1,), (1,)]


def test_a_moved_file_is_the_same_brief_and_a_copy_is_not(tmp_path):
    first = claimflow.verify(write_brief(tmp_path / "a.md"), **OFFLINE)
    moved = (tmp_path / "a.md").rename(tmp_path / "b.md")
    assert the_number(claimflow.verify(moved, **OFFLINE)).id == the_number(first).id
    assert query("select brief from briefs") == [(str(moved),)]
    claimflow.verify(write_brief(tmp_path / "a.md"), **OFFLINE)
    assert query("select count(distinct brief_id) from briefs") == [(2,)]


def test_yesterdays_file_archived_and_replaced(tmp_path):
    first = claimflow.verify(write_brief(tmp_path / "today.md"), **OFFLINE).briefs[0]
    (tmp_path / "today.md").rename(tmp_path / "monday.md")
    write_brief(tmp_path / "today.md", date="2026-12-15")
    monday, today = claimflow.verify(tmp_path, **OFFLINE).briefs
    assert monday.id == first.id != today.id


def test_another_library_is_noticed(tmp_path):
    path = write_brief(tmp_path / "brief.md")
    assert the_number(claimflow.verify(path, offline=True)).status == "unavailable"
    assert the_number(claimflow.verify(path, **OFFLINE)).status == "supported"


def test_an_outage_does_not_erase_a_verdict(tmp_path):
    path = write_brief(tmp_path / "brief.md", saving=26)
    claimflow.verify(path, **OFFLINE)
    assert the_number(claimflow.verify(path, offline=True)).status == "contradicted"


def test_a_verdict_does_not_outlive_its_citation(tmp_path):
    path = write_brief(tmp_path / "brief.md", saving=26)
    claimflow.verify(path, **OFFLINE)
    write_brief(path, saving=26, more="An edit elsewhere, during an outage.")
    assert the_number(claimflow.verify(path, offline=True)).status == "contradicted"
    write_brief(path, saving=26, paper="2612.99999")
    claim = the_number(claimflow.verify(path, **OFFLINE))
    assert (claim.status, claim.source) == ("unavailable", "arxiv:2612.99999")


def test_recheck_reads_what_was_unavailable_even_if_the_file_is_gone(tmp_path, arxiv):
    arxiv.outage = Answer("", 503)
    path = write_brief(tmp_path / "brief.md", saving=26)
    assert the_number(claimflow.verify(path)).status == "unavailable"
    arxiv.outage = None
    path.unlink()
    claim = the_number(run_recheck())
    assert (claim.status, claim.previous_status) == ("contradicted", "unavailable")


def test_full_text_is_fetched_only_where_the_abstract_is_silent(tmp_path, arxiv):
    body = latexml('<p class="ltx_p">Larkspur reduces energy per request by 18%.</p>', TITLE)
    arxiv.add("2612.90005", TITLE, ABSTRACT.format(62), html=body)
    claimflow.verify(write_brief(tmp_path / "a.md", paper="2612.90005"))
    assert set(arxiv.paths) == {"/api/query"}
    more = "It reduces energy per request by 18%.\n"
    claimflow.verify(write_brief(tmp_path / "b.md", paper="2612.90005", more=more))
    assert query("select status from verdicts where text like '%18%' and kind = 'number'") == [
        ("supported",)
    ]


def test_a_withdrawal_is_noticed(tmp_path, arxiv):
    claimflow.verify(write_brief(tmp_path / "brief.md"))
    arxiv.add(PAPER, TITLE, ABSTRACT.format(62), comment="This paper has been withdrawn")
    run_recheck()
    assert query("select version, withdrawn from papers where version = 2") == [(2, True)]
    assert query("select flipped from verdicts where kind = 'citation'") == [(True,)]


def test_a_decision_survives_and_returns_when_its_evidence_changes(tmp_path, arxiv):
    path = write_brief(tmp_path / "brief.md", saving=26)
    claim = the_number(claimflow.verify(path))
    done = cli_here(
        "review", claim.id[:8], "supported", "--note", "See table 2", "--author", "editor"
    )
    assert done.returncode == 0, done.stderr
    decided = the_number(claimflow.verify(path, again=True))
    assert (decided.status, decided.decided_by) == ("supported", "person:editor")
    assert (decided.reason, decided.look_again) == ("See table 2", False)

    arxiv.add(PAPER, TITLE, ABSTRACT.format(40))
    again = the_number(run_recheck())
    assert (again.status, again.look_again) == ("supported", True)
    assert cli_json("review", run=cli_here)["claims"][0]["id"] == claim.id
    cli_here("review", claim.id, "contradicted")
    assert query("select status, look_again from verdicts where kind = 'number'") == [
        ("contradicted", False)
    ]


def test_a_person_outranks_a_measurement_which_outranks_a_rule(tmp_path, home):
    path = write_brief(tmp_path / "brief.md")
    claim = the_number(claimflow.verify(path, **OFFLINE))

    def after(decided_by, status):
        verdict = Verdict(status=status, rule="test", reason="Because.", decided_by=decided_by)
        with Warehouse(home).write() as con:
            verdicts.append(con, claim.id, verdict)
        return the_number(claimflow.verify(path, again=True, **OFFLINE)).decided_by

    assert after("measurement:1", Status.CONTRADICTED) == "measurement:1"
    assert after("person:editor", Status.SUPPORTED) == "person:editor"
    assert after("measurement:2", Status.CONTRADICTED) == "person:editor"


def test_one_request_for_each_hundred_ids_over_all_briefs(tmp_path, arxiv):
    for number in range(120):
        paper = f"2612.{91000 + number}"
        arxiv.add(paper, TITLE, ABSTRACT.format(62))
        write_brief(tmp_path / "briefs" / f"{number}.md", paper=paper)
    assert len(claimflow.verify(tmp_path / "briefs").briefs) == 120
    assert arxiv.paths == ["/api/query"] * 2


def test_a_file_name_that_is_not_utf8(tmp_path):
    write_brief(tmp_path / "in" / os.fsdecode("简报.md".encode("gbk")))
    (brief,) = cli_json("verify", tmp_path / "in", *OFFLINE_FLAGS)["briefs"]
    assert query("select brief from briefs") == [(brief["path"],)]


def test_silent_html_is_not_final_while_the_pdf_cannot_be_read(tmp_path, arxiv):
    arxiv.add("2612.90005", TITLE, ABSTRACT.format(62), html=latexml('<p class="ltx_p">Cut.</p>'))
    arxiv.routes["/pdf/2612.90005v1"] = Answer("", 503)
    more = "It reduces energy per request by 18%.\n"
    claimflow.verify(write_brief(tmp_path / "a.md", paper="2612.90005", more=more))
    assert query("select status, provisional from verdicts where text = '18%'") == [
        ("not_found", True)
    ]


def test_a_brief_corrected_and_filed_in_one_go_is_still_one_brief(tmp_path):
    path = write_brief(tmp_path / "monday.md", saving=26)
    claimflow.verify(path, **OFFLINE)
    path.unlink()
    filed = write_brief(tmp_path / "archive" / "monday.md")
    claimflow.verify(filed, **OFFLINE)
    assert query("select brief, revision from briefs") == [(str(filed), 2)]


def test_a_figure_of_an_earlier_version_is_supported_with_a_note(tmp_path, arxiv):
    arxiv.add(PAPER, TITLE, ABSTRACT.format(40))
    claim = the_number(claimflow.verify(write_brief(tmp_path / "any.md")))
    assert (claim.status, claim.notes[0]) == ("supported", "matched v1, since revised")
    pinned = write_brief(tmp_path / "pinned.md", paper=f"{PAPER}v2")
    assert the_number(claimflow.verify(pinned)).status == "contradicted"


def test_a_decision_survives_a_release_that_derives_ids_differently(tmp_path, home):
    path = write_brief(tmp_path / "brief.md", saving=26)
    claim = the_number(claimflow.verify(path, **OFFLINE))
    cli_here("review", claim.id, "supported")
    with Warehouse(home).write() as con:
        for table in ("claim_records", "verdict_records"):
            con.execute(f"update {table} set claim_id = 'older' where claim_id = ?", [claim.id])
    kept = the_number(claimflow.verify(path, again=True, **OFFLINE))
    assert (kept.id, kept.status) == ("older", "supported")


def as_an_earlier_release_left_it(home, status=None):
    with Warehouse(home).write() as con:
        for table in ("brief_records", "claim_records"):
            con.execute(f"update {table} set release = '0.0.1'")
        con.execute("update brief_records set first_checked_at = '2001-01-01'")
        con.execute("update verdict_records set status = coalesce(?, status)", [status])


def test_a_source_that_returns_during_an_upgrade_is_new_evidence(tmp_path, home, arxiv):
    arxiv.outage = Answer("", 503)
    claimflow.verify(write_brief(tmp_path / "brief.md", saving=26))
    as_an_earlier_release_left_it(home)
    arxiv.outage = None
    assert the_number(run_recheck()).previous_status == "unavailable"
    assert query("from corrections") == []


def test_a_paper_revised_during_an_upgrade_is_new_evidence(tmp_path, home, arxiv):
    claimflow.verify(write_brief(tmp_path / "brief.md"))
    as_an_earlier_release_left_it(home)
    arxiv.add(PAPER, TITLE, ABSTRACT.format(62), comment="This paper has been withdrawn")
    run_recheck()
    assert query("select flipped from verdicts where kind = 'citation'") == [(True,)]
    assert query("from corrections") == []


def test_an_outage_during_an_upgrade_only_delays_the_correction(tmp_path, home):
    claimflow.verify(write_brief(tmp_path / "brief.md"), **OFFLINE)
    as_an_earlier_release_left_it(home, "contradicted")
    assert the_number(launch(recheck, load_settings(offline=True))).status == "contradicted"
    claim = the_number(launch(recheck, load_settings(**OFFLINE)))
    assert (claim.status, claim.previous_status) == ("supported", None)
    assert (claim.id,) in query("select claim_id from corrections")
    assert launch(recheck, load_settings(**OFFLINE)).briefs == []
