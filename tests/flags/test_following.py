"""Flags across days, in the real warehouse, from sightings that need no brief."""

import datetime as dt
import random

import pytest

from claimflow.flags.chains import WINDOW
from claimflow.flags.records import Carry, FlagOccurrence, FlagSignature
from claimflow.model import Evidence, FlagKind, FlagState, fingerprint
from claimflow.pipeline.flag_links import link_flags
from claimflow.records import Brief, FlagText
from claimflow.settings import Settings
from claimflow.warehouse import briefs, flags, queue
from claimflow.warehouse.database import Warehouse, rows

pytestmark = pytest.mark.usefixtures("empty_warehouse")

START = dt.date(2031, 3, 1)


def date(day):
    return START + dt.timedelta(day - 1)


def doubt(topic, label="C1", *, cites=None, facts=("seen",), **fields):
    """Doubts on one topic are alike. `a+b` is like `a` and like `b`; an empty topic, like none."""
    terms = {f"{part}{n}" for part in topic.split("+") if part for n in range(8)}
    carry = cites and Carry(date=date(cites[0]), label=cites[1])
    return FlagOccurrence(
        doubt=FlagText(
            label=label, line=int(label[1:]), last_line=9, title=topic, text=topic + label
        ),
        kind=FlagKind.MATURITY,
        finding=fields.pop("finding", f"{topic}: {', '.join(facts)}"),
        next_step="Decide.",
        facts=list(facts),
        trace=FlagSignature(label=label, carry=carry, terms=frozenset(terms)),
        **fields,
    )


class Desk:
    def __init__(self, con):
        self.con = con

    def store(self, day, *doubts, folder="/desk", path=None, series=None):
        brief_id = fingerprint(folder, day)
        brief = Brief(path=path or f"{folder}/brief-{date(day)}.md", digest="", lines=[])
        briefs.store(self.con, brief_id, brief, title="", date=date(day), stamp="", unsettled=False)
        return link_flags(self.con, brief_id, doubts, Settings(series=series or {}))

    def report(self, day):
        (found,) = flags.of_briefs(self.con, [fingerprint("/desk", day)]).values()
        return found

    @property
    def flags(self):
        return flags.current(self.con)

    def chains(self, folder="/desk"):
        """Each flag's state and sightings, without ids."""
        query = """
            select any_value(state) as state,
                list(h.brief_date || ' ' || h.label order by position, ordinal) as seen
            from flag_history h join flags using (flag_id)
            where starts_with(h.brief, ?) group by flag_id
        """
        return sorted((row["seen"], row["state"]) for row in rows(self.con, query, [folder + "/"]))


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("home")).session() as con:
        yield con


@pytest.fixture
def desk(connection):
    connection.begin()
    yield Desk(connection)
    connection.rollback()


def test_a_repeated_doubt_keeps_its_id_under_another_label(desk):
    first = desk.store(1, doubt("a", "C1"), doubt("b", "C2"))
    assert desk.store(3, doubt("b", "C1"), doubt("a", "C2")) == first[::-1]
    flag = next(flag for flag in desk.flags if flag.title == "a")
    assert flag.labels == {"2031-03-01": "C1", "2031-03-03": "C2"}
    assert (flag.state, flag.age_days, flag.label) == ("open", 2, "C2")
    assert desk.report(1)[0][0].labels == {"2031-03-01": "C1"}


def test_a_cited_label_carries_a_doubt_that_shares_no_words(desk):
    _, second = desk.store(1, doubt("a", "C1"), doubt("b", "C2"))
    assert desk.store(2, doubt("", cites=(1, "C2"))) == [second]


def test_a_wrong_label_loses_to_a_copy_of_another_doubt(desk):
    first, _ = desk.store(1, doubt("a", "C1"), doubt("b", "C2"))
    assert desk.store(2, doubt("a", cites=(1, "C2"))) == [first]


def test_a_cited_brief_that_is_missing_still_gives_the_age_and_joins_its_citers(desk):
    first = desk.store(5, doubt("a", cites=(1, "C4")))
    assert desk.store(6, doubt("", "C2", cites=(1, "C4"))) == first
    (flag,) = desk.flags
    assert (flag.first_seen, flag.age_days, flag.labels["2031-03-01"]) == (date(1), 5, "C4")


def test_two_doubts_of_one_brief_are_never_one_flag(desk):
    desk.store(1, doubt("a"))
    desk.store(2, doubt("a"))
    assert len(set(desk.store(3, doubt("a", "C1"), doubt("a", "C2", cites=(1, "C1"))))) == 2


def test_an_omitted_flag_is_reported_dropped_by_the_first_brief_only(desk):
    (lost,) = desk.store(1, doubt("a"))
    desk.store(2)
    desk.store(3)
    assert [(flag.id, flag.state) for flag in desk.report(2)[1]] == [(lost, "dropped")]
    assert desk.report(3) == ([], [])


def test_a_dropped_flag_that_returns_is_open_again(desk):
    first = desk.store(1, doubt("a"))
    desk.store(2)
    assert desk.store(3, doubt("a")) == first
    assert [flag.state for flag in desk.flags] == ["open"]


def test_a_flag_that_its_brief_closes_is_not_dropped(desk):
    desk.store(1, doubt("a"))
    desk.store(2, doubt("a", closed=True))
    desk.store(3)
    assert [flag.state for flag in desk.flags] == ["resolved"]
    assert desk.report(3) == ([], [])


def test_series_do_not_touch_unless_a_setting_joins_them(desk):
    one = desk.store(1, doubt("a"))
    assert desk.store(2, doubt("a"), folder="/other") != one
    assert {flag.state for flag in desk.flags} == {"open"}
    desk.store(1, doubt("a"), series={"*.md": "all"})
    assert desk.store(2, doubt("a"), folder="/other", series={"*.md": "all"}) == one
    assert desk.store(2, doubt("a"), folder="/other") != one


def test_a_moved_brief_takes_its_series_along(desk):
    first = desk.store(1, doubt("a"))
    assert desk.store(1, doubt("a"), path="/archive/brief-2031-03-01.md") == first
    assert desk.store(2, doubt("a")) == first
    assert desk.store(3, doubt("a"), folder="/archive") == first


def test_a_late_brief_joins_two_flags_and_the_decision_follows(desk):
    (early,) = desk.store(1, doubt("a"))
    (late,) = desk.store(3, doubt("b"))
    flags.decide(desk.con, late, FlagState.RESOLVED, "editor", "asked them")
    assert desk.store(2, doubt("a+b")) == [early]
    (flag,) = desk.flags
    assert (flag.id, flag.aliases, flag.state) == (early, [late], "resolved")
    assert flags.resolve(desk.con, late) == early

    desk.store(2)
    assert {flag.id: flag.state for flag in desk.flags} == {early: "dropped", late: "resolved"}
    assert not any(flag.aliases for flag in desk.flags)


def test_an_earlier_brief_that_arrives_late_does_not_change_the_id(desk):
    later = desk.store(2, doubt("a"))
    assert desk.store(1, doubt("a")) == later


def test_a_citation_reaches_beyond_the_window_in_either_order(desk):
    last = WINDOW + 4
    for day in range(2, last):
        desk.store(day)
    returned = desk.store(last, doubt("", cites=(1, "C1")))
    assert desk.store(1, doubt("a")) == returned
    assert desk.store(last + 1, doubt("", "C2", cites=(1, "C1"))) == returned


def test_an_edit_keeps_the_ids_of_reworded_doubts_and_removes_the_others(desk):
    _, kept = desk.store(1, doubt("a", "C1"), doubt("b", "C2"))
    assert desk.store(1, doubt("b+c", "C1")) == [kept]
    assert [flag.id for flag in desk.flags] == [kept]


def test_a_flag_keeps_its_id_when_its_first_sighting_is_edited_away(desk):
    first = desk.store(1, doubt("a"))
    desk.store(2, doubt("a"))
    desk.store(1)
    assert [flag.id for flag in desk.flags] == first


def _random_brief(rng, day):
    topics = rng.sample(["a", "b", "c", "d", "a+b", "c+d", "e", ""], rng.choice([0, 0, 1, 2, 3]))
    citations = [None] * 4 + [(rng.randint(1, day), label) for label in ("C1", "C2")]
    return [doubt(t, f"C{n}", cites=rng.choice(citations)) for n, t in enumerate(topics, 1)]


@pytest.mark.parametrize("seed", range(2))
def test_any_order_and_any_edits_give_the_same_chains_and_states(desk, seed):
    rng = random.Random(seed)
    days = range(1, 2 * WINDOW + 8)
    final = {day: _random_brief(rng, day) for day in days}
    for day in days:
        desk.store(day, *final[day])
    drafts = [(day, _random_brief(rng, day)) for day in rng.sample(days, 10)]
    for day, doubts in drafts + rng.sample(list(final.items()), len(final)):
        desk.store(day, *doubts, folder="/shuffled")
    assert desk.chains("/shuffled") == desk.chains()
    ids = [name for flag in desk.flags for name in (flag.id, *flag.aliases)]
    assert len(ids) == len(set(ids))


def test_only_a_new_fact_changes_the_finding(desk):
    desk.store(1, doubt("a", facts=["exists"]))
    desk.store(2, doubt("a", facts=["exists"], finding="The same, in other words."))
    desk.store(3, doubt("a", facts=["exists", "superseded"]))
    previous = [desk.report(day)[0][0].previous_finding for day in (1, 2, 3)]
    assert previous == [None, None, "The same, in other words."]


def test_a_recheck_changes_the_finding_but_an_outage_does_not(desk):
    desk.store(1, doubt("a", facts=[], finding="Not looked up.", provisional=True))
    desk.store(1, doubt("a", facts=["exists"]))
    desk.store(1, doubt("a", facts=[], finding="Not looked up.", provisional=True))
    (flag,) = desk.flags
    assert (flag.finding, flag.previous_finding) == ("a: exists", "Not looked up.")


def test_a_bare_repeat_keeps_the_finding_of_the_day_before(desk):
    desk.store(1, doubt("a", risk="high"))
    desk.store(2, doubt("", "C3", cites=(1, "C1"), finding="Nothing to assess.", thin=True))
    (flag,) = desk.flags
    assert (flag.label, flag.finding, flag.risk) == ("C3", "a: seen", "high")


def awaiting_review(con):
    queued = {entry.id for entry in queue.entries(con)}
    return [flag for flag in flags.current(con) if flag.id in queued]


def test_a_decision_survives_and_comes_back_only_for_new_evidence(desk):
    (flag_id,) = desk.store(1, doubt("a"))
    assert len(awaiting_review(desk.con)) == 1
    flags.decide(desk.con, flag_id, FlagState.RESOLVED, "editor", "fine")
    desk.store(1, doubt("a"))
    desk.store(2, doubt("a", facts=[], provisional=True))
    assert awaiting_review(desk.con) == []

    desk.store(3, doubt("a", facts=["seen", "withdrawn"]))
    (flag,) = awaiting_review(desk.con)
    assert (flag.state, flag.look_again, flag.previous_finding) == ("resolved", True, "a: seen")
    assert flag.decision.startswith("resolved, by editor on ")
    flags.decide(desk.con, flag_id, FlagState.RESOLVED, "editor", "")
    assert awaiting_review(desk.con) == []


def test_a_flag_kept_open_can_still_drop_and_be_kept_open_again(desk):
    (flag_id,) = desk.store(1, doubt("a"))
    flags.decide(desk.con, flag_id, FlagState.OPEN, "editor", "watching")
    desk.store(2)
    assert [flag.id for flag in desk.report(2)[1]] == [flag_id]
    flags.decide(desk.con, flag_id, FlagState.OPEN, "editor", "still")
    assert [flag.state for flag in desk.flags] == ["open"]


def test_a_measurement_joins_the_finding_once_and_survives_a_rerun(desk):
    (flag_id,) = desk.store(1, doubt("a"))
    evidence = Evidence(source="job:j", locator="arm 1", quote="40 ms")
    for _ in range(2):
        flags.add_measured_finding(desk.con, flag_id, "j", "The cache explains it.", [evidence])
    desk.store(1, doubt("a"))
    ((flag,), _) = desk.report(1)
    assert (flag.finding, flag.previous_finding) == ("a: seen The cache explains it.", "a: seen")
    assert flag.evidence == [evidence]


def test_every_column_of_the_views_has_a_comment(desk):
    query = """
        select column_name from duckdb_columns()
        where table_name in ('flags', 'flag_history', 'flag_aliases') and comment is null
    """
    assert rows(desk.con, query) == []
