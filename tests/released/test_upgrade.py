"""A warehouse that an earlier release wrote, in the hands of this one."""

import json

import pytest
import requests

import claimflow
from claimflow.flows.scheduled import recheck
from claimflow.orchestration.launch import launch
from claimflow.settings import load_settings
from claimflow.warehouse.database import Warehouse
from tests.support import query, standing, the_number, wait_for, write_brief
from tests.warehouse.sample import contents

FALSELY_ACCUSED = "from verdicts where kind = 'arithmetic' and brief like '%/rough.md'"


@pytest.fixture
def then(desk):
    """The rows of each view, as the release gave them."""
    return json.loads((desk / "views.json").read_text(encoding="utf-8"))


def offline(desk):
    return {"offline": True, "sources": [desk / "sources"]}


def verify_again(desk):
    report = claimflow.verify(desk / "briefs", again=True, **offline(desk))
    assert not report.errors
    return report


def run_recheck(desk):
    report = launch(recheck, load_settings(**offline(desk)))
    assert not report.errors
    return report


def values(rows, *columns):
    return sorted(json.dumps([row[column] for column in columns]) for row in rows)


def places(claim):
    return {
        (claim["brief_id"], claim["kind"], at["line"], offset)
        for at in claim["mentions"]
        for offset in range(at["start"], at["end"])
    }


def test_it_opens_whole(then, home):
    now = contents(home)
    for view, rows in then.items():
        assert rows, view
        assert values(now[view], *rows[0]) == values(rows, *rows[0]), view


@pytest.mark.parametrize("judge_again", [verify_again, run_recheck])
def test_ids_history_and_decisions_are_kept(desk, then, home, judge_again):
    assert len(judge_again(desk).briefs) == len(then["briefs"])
    now = contents(home)

    def assert_same(view, *columns, where=lambda row: True):
        before = values(filter(where, then[view]), *columns)
        assert before, view
        assert values(filter(where, now[view]), *columns) == before, view

    assert_same("briefs", "brief_id", "revision", "first_checked_at")

    ids = {claim["claim_id"] for claim in now["verdicts"]}
    found = set().union(*map(places, now["verdicts"]))
    still_found = {claim["claim_id"] for claim in then["verdicts"] if places(claim) & found}
    assert len(still_found) > 0.9 * len(then["verdicts"])
    assert still_found <= ids
    assert_same(
        "verdict_history",
        *("verdict_id", "claim_id", "status", "rule", "reason", "evidence", "recorded_at"),
        where=lambda row: row["verdict_id"] <= len(then["verdict_history"]),
    )
    assert_same(
        "verdicts",
        *("claim_id", "status", "decided_by", "reason", "look_again"),
        where=lambda row: row["decided_by"] != "rules" and row["rule"] != "ruling-repeated",
    )

    assert max(flag["briefs"] for flag in then["flags"]) > 2
    assert_same("flag_history", "flag_id", "brief_id", "label", "stored_at")
    assert_same("flags", "flag_id", "state", "labels", "decided_by", "decision_note", "look_again")
    assert_same("jobs", "job_id", "flag_id", "state", "approved_by", "attempts", "proposed_at")
    assert_same("measurements", "series_id", "job_id", "metric", "value", "is_current")
    assert_same("measured_claims", "job_id", "claim_id", "bearing")

    once = standing()
    judge_again(desk)
    assert standing() == once


def test_a_job_keeps_its_id_under_a_release_that_derives_ids_differently(desk, home):
    with Warehouse(home).write() as con:
        for (table,) in con.execute(
            "select table_name from duckdb_columns() "
            "where column_name = 'job_id' and ends_with(table_name, '_records')"
        ).fetchall():
            con.execute(f"update {table} set job_id = reverse(job_id)")
    jobs = "select job_id, state from jobs order by job_id"
    before = query(jobs)
    for _ in range(2):
        verify_again(desk)
        assert query(jobs) == before
    assert query("select status from verdicts where decided_by like 'measurement:%'") == [
        ("contradicted",)
    ]


def test_recheck_takes_back_a_false_accusation_as_the_releases_correction(desk, home):
    with Warehouse(home).write() as con:
        con.execute("update brief_records set first_checked_at = '2001-01-01'")
    ((claim_id, status),) = query(f"select claim_id, status {FALSELY_ACCUSED}")
    assert status == "contradicted"
    flips = query("select verdict_id from verdict_history where flipped")

    run_recheck(desk)
    assert query(f"select claim_id, status {FALSELY_ACCUSED}") == [(claim_id, "supported")]
    assert query(
        f"select previous_status, status, release from corrections where claim_id = '{claim_id}'"
    ) == [("contradicted", "supported", claimflow.__version__)]
    assert query("select verdict_id from verdict_history where flipped") == flips
    # A person's ruling stands above a correction.
    ruled = "(from verdicts where decided_by like 'person:%')"
    standing = f"from corrections anti join {ruled} using (claim_id)"
    assert query(f"{standing} anti join verdicts using (claim_id, status)") == []
    assert run_recheck(desk).briefs == []


def test_an_edit_elsewhere_does_not_make_a_correction_a_flip(desk, home):
    brief = desk / "briefs" / "rough.md"
    brief.write_text(brief.read_text() + "\nThat is all.\n")
    claimflow.verify(brief, **offline(desk))
    assert query(f"select status, flipped {FALSELY_ACCUSED}") == [("supported", False)]
    assert query("select status from corrections") == [("supported",)]


def test_a_correction_raises_no_event(desk, home, prefect_api):
    with Warehouse(home).write() as con:  # as if the release had let every error pass
        con.execute("update verdict_records set status = 'supported' where rule like '%differs'")
        con.execute("update verdict_records set status = 'contradicted' where rule = 'id-matches'")
    run_recheck(desk)
    assert {"supported", "contradicted"} <= {
        row[0] for row in query("select status from corrections")
    }

    # Events arrive in order, so once this one is there, any of the recheck would be too.
    last = the_number(claimflow.verify(write_brief(desk / "new.md", saving=26), **offline(desk)))
    names = [f"claimflow.claim.{id}" for (id,) in query("select claim_id from verdicts")]

    def announced():
        wanted = {"filter": {"resource": {"id": names}}}
        events = requests.post(f"{prefect_api}/events/filter", json=wanted, timeout=60).json()
        return [event["payload"]["claim_id"] for event in events["events"]]

    assert wait_for(announced) == [last.id]
