"""Jobs in the warehouse, from a brief to a verdict. The outcomes are made up."""

import pytest

from claimflow.errors import InputError
from claimflow.measure.jobfile import JobFile
from claimflow.measure.results import AttemptResult, JobFault
from claimflow.measure.schedule import Queue
from claimflow.model import Status, Verdict
from claimflow.pipeline.claim_conditions import set_conditions
from claimflow.pipeline.measured_verdicts import catch_up, weigh_pending
from claimflow.warehouse import attempts, jobs, measurements, verdicts
from claimflow.warehouse.database import Warehouse
from tests.measure.samples import (
    CONFLICT,
    STREAMS,
    added,
    approve,
    job,
    series,
    stored_jobs,
    verified,
)
from tests.support import query

pytestmark = pytest.mark.usefixtures("empty_warehouse")

QUEUE = Queue("default", "workers")
ON_CPU = {
    "arm": "llama.cpp slots=4",
    "engine": "llama.cpp",
    "device": "cpu",
    "gpu": None,
    "slots": 4,
    "concurrency": 8,
}
FOUR_STREAMS = AttemptResult(series=[series([4, 4, 4], "streams", **ON_CPU)])


@pytest.fixture
def write(home):
    return Warehouse(home).write


@pytest.fixture
def finish(write):
    def finish(job_id, outcome):
        with write() as con:
            ending = attempts.end(con, attempts.begin(con, job_id, QUEUE), outcome, 3)
            weigh_pending(con)
        return ending

    return finish


@pytest.fixture
def measured(tmp_path, finish):
    """A job that has contradicted a brief's eight streams."""
    verified(tmp_path, STREAMS.format(8))
    (stored,) = stored_jobs()
    finish(approve(stored.id).id, FOUR_STREAMS)
    return stored.id


def by_measurement(result):
    return [c.status for c in result.claims if c.decided_by.startswith("measurement:")]


def test_nothing_runs_unapproved_or_without_a_model(tmp_path, write):
    verified(tmp_path, CONFLICT.format(label="C1"))
    (stored,) = stored_jobs()
    with write() as con:
        assert attempts.waiting(con) == []
        with pytest.raises(InputError, match="only an approved job runs"):
            attempts.begin(con, stored.id, QUEUE)
    with pytest.raises(InputError, match="needs a model"):
        approve(stored.id)
    assert (
        approve(stored.id[:6], "model=org/m", "gpu_variant=PCIe").job.hardware.gpu_variant == "PCIe"
    )


def test_a_carried_flag_keeps_its_job_whatever_the_day_adds(tmp_path):
    verified(tmp_path, CONFLICT.format(label="C1"))
    (first,) = stored_jobs()
    later = CONFLICT.format(label="C3 (yesterday's C1)").replace(
        "conflict.", "conflict. Both ran Qwen3-8B on one L40S."
    )
    (flag,) = verified(tmp_path, later, day=2).flags
    (same,) = stored_jobs()
    assert flag.jobs == [first.id] == [same.id]
    assert (first.job.hardware.gpu, same.job.hardware.gpu) == (None, "L40S")


def test_a_proposal_goes_with_its_claim_and_an_approved_job_stays(tmp_path):
    verified(tmp_path, STREAMS.format(4))
    verified(tmp_path, "Nothing to measure.")
    assert stored_jobs() == []
    verified(tmp_path, STREAMS.format(4))
    approve(stored_jobs()[0].id)
    verified(tmp_path, "Nothing to measure.")
    assert [stored.state for stored in stored_jobs()] == ["approved"]


def test_a_measured_verdict_survives_a_rerun_and_is_appended_once(tmp_path, measured):
    result = verified(tmp_path, f"A new first line.\n\n{STREAMS.format(8)}")
    assert by_measurement(result) == [Status.CONTRADICTED]
    assert query("select count(*) from verdict_history where decided_by like 'measurement:%'") == [
        (1,)
    ]


def test_a_crash_between_storing_and_weighing_only_delays_the_verdict(tmp_path, write, home):
    verified(tmp_path, STREAMS.format(8))
    job_id = approve(stored_jobs()[0].id).id
    with write() as con:
        attempts.end(con, attempts.begin(con, job_id, QUEUE), FOUR_STREAMS, 3)
    with pytest.raises(KeyboardInterrupt), write() as con:
        weigh_pending(con)
        raise KeyboardInterrupt
    assert query("select * from verdicts where decided_by like 'measurement:%'") == []

    (new,) = catch_up(Warehouse(home))
    assert (new.job_id, new.verdict.status) == (job_id, Status.CONTRADICTED)
    assert catch_up(Warehouse(home)) == []


def test_a_verdict_goes_when_further_results_no_longer_decide(measured, finish):
    noisy = AttemptResult(series=[series([8, 8, 8], "streams", **ON_CPU)])
    finish(approve(measured, again=True).id, noisy)
    standing = "select status, rule from verdicts where decided_by like 'measurement:%'"
    assert query(standing) == [("needs_review", "measurement-outdated")]


def test_a_later_brief_gets_the_answer_without_another_run(tmp_path, measured):
    assert by_measurement(verified(tmp_path, STREAMS.format(4), day=2)) == [Status.SUPPORTED]
    assert [stored.state for stored in stored_jobs()] == ["done"]


def test_a_verdict_does_not_outlive_the_conditions_that_it_was_measured_under(tmp_path, measured):
    edited = verified(tmp_path, STREAMS.format(8).replace("4 slots", "9 slots"))
    assert Status.CONTRADICTED not in [claim.status for claim in edited.claims]
    assert by_measurement(verified(tmp_path, STREAMS.format(8))) == [Status.CONTRADICTED]


def test_a_person_outranks_a_measurement(tmp_path, write, finish):
    result = verified(tmp_path, STREAMS.format(6))
    (claim,) = [claim for claim in result.claims if claim.mentions[0].text.startswith("6")]
    decision = Verdict(
        status=Status.SUPPORTED, rule="review", reason="", decided_by="person:editor"
    )
    with write() as con:
        verdicts.append(con, claim.id, decision)
    finish(approve(stored_jobs()[0].id).id, FOUR_STREAMS)
    standing = f"select status, look_again from verdicts where claim_id = '{claim.id}'"
    assert query(standing) == [("supported", True)]


def test_assumed_conditions_change_the_finding_and_no_verdict(tmp_path, finish):
    text = CONFLICT.format(label="C1")
    verified(tmp_path, text)
    stored = approve(stored_jobs()[0].id, "model=org/m")
    arms = [
        series([speed] * 3, arm=arm.label, engine=arm.engine, prefix_cache=arm.prefix_cache)
        for arm, speed in zip(stored.job.arms, [50, 140, 50, 75], strict=True)
    ]
    finish(stored.id, AttemptResult(series=arms))
    approve(stored.id, "slots=16", again=True)
    result = verified(tmp_path, f"{text}\n\nAn edit.")

    assert by_measurement(result) == []
    assert "the prefix cache could account for that" in result.flags[0].finding
    assert query("select distinct bearing from measured_claims") == [("other_conditions",)]
    assert any("under other conditions" in note for claim in result.claims for note in claim.notes)


def test_a_job_file_can_take_up_a_claim_but_not_restate_its_conditions(tmp_path, finish):
    result = verified(tmp_path, "On one L40S, llama.cpp decodes 6 streams at once with 4 slots.")
    (claim,) = [claim for claim in result.claims if claim.mentions[0].text.startswith("6")]
    finish(
        added(job({"engine": "llama.cpp", "slots": 4}, hardware={}), claims=[claim.id]),
        FOUR_STREAMS,
    )

    ((reason,),) = query("select reason from measured_claims")
    assert "a CPU run does not judge a claim about a GPU" in reason
    assert query("select * from verdicts where decided_by like 'measurement:%'") == []
    for subject in ({"claims": ["nothing"]}, {"flag": "nothing"}):
        with pytest.raises(InputError, match="the id nothing"):
            added(job(), **subject)


def test_a_result_is_stored_once(write):
    job_id = added(job())
    with write() as con:
        attempt = attempts.begin(con, job_id, QUEUE)
        assert attempts.end(con, attempt, FOUR_STREAMS, 3).state == "done"
        assert attempts.end(con, attempt, FOUR_STREAMS, 3) is None
    assert query("select count(*) from measurements") == [(1,)]


def test_restarts_add_up_until_the_experiment_or_the_engine_changes(measured, finish, home):
    def again(samples, *settings, **conditions):
        result = AttemptResult(series=[series(samples, "streams", **ON_CPU, **conditions)])
        finish(approve(measured, *settings, again=True).id, result)
        return query("select samples from measurements where is_current")

    with pytest.raises(InputError, match="--again"):
        approve(measured)
    assert again([3] * 4, "restarts=4") == [([4, 4, 4, 3, 3, 3, 3],)]
    assert again([2] * 3, "seed=1") == [([2] * 3,)]
    assert again([3] * 3, engine_version="0.36.0") == [([3] * 3,)]
    assert query("select value from measurements order by stored_at")[0] == (4,)
    assert query("select value from measurements where is_current") == [(3,)]


def test_a_retry_measures_only_the_arms_that_failed(write):
    job_id = added(job({"engine": "vllm"}, {"engine": "sglang"}))
    with write() as con:
        partial = AttemptResult(series=[series([5, 6, 7], engine="sglang")], fault=JobFault.CRASHED)
        assert attempts.end(con, attempts.begin(con, job_id, QUEUE), partial, 3).state == "approved"
        retry = attempts.begin(con, job_id, QUEUE)
        assert retry.job.finished_arms == ["sglang"]
        attempts.end(con, retry, AttemptResult(series=[series([1, 2, 3])]), 3)
        kept = measurements.of_job(con, job_id)
    assert [(each.arm, each.restarts) for each in kept] == [("vllm", 3), ("sglang", 3)]


def test_conditions_from_the_source_let_a_stored_measurement_decide(tmp_path, finish, write, home):
    text = "With 8 clients, llama.cpp decodes 6 streams at once on the CPU."
    verified(tmp_path, text)
    finish(approve(stored_jobs()[0].id).id, FOUR_STREAMS)
    row = "select claim_id, bearing, claimed, measured, low, high, outcome, conditions ->> 'slots'"
    ((claim_id, bearing, *_),) = query(f"{row} from measured_claims")
    assert bearing == "other_conditions"

    def give(*settings):
        with write() as con:
            return set_conditions(con, home, claim_id[:8], settings, "editor")[-1]

    for bad, message in [("concurrency=2", "brief states another"), ("slot=4", "mean slots")]:
        with pytest.raises(InputError, match=message):
            give(bad)
    assert "contradicts" in give("slots=4")
    assert query(f"{row} from measured_claims") == [
        (claim_id, "contradicts", 6, 4, 4, 4, "smaller", "4")
    ]
    assert by_measurement(verified(tmp_path, f"{text}\n\nAn edit.")) == [Status.CONTRADICTED]
    assert "does not state slots" in give("slots=")
    assert query(f"select status from verdicts where claim_id = '{claim_id}'") == [
        ("needs_review",)
    ]


def test_retries_are_bounded_and_a_machine_without_the_hardware_costs_none(finish):
    job_id = added(job())
    faults = [JobFault.LOST, JobFault.UNFIT, JobFault.NOT_READY, JobFault.OUT_OF_MEMORY]
    states = [
        finish(job_id, AttemptResult(fault=f, reason=f, log_tail=f"log of {f}")).state
        for f in faults
    ]

    assert states == ["approved", "approved", "approved", "failed"]
    assert query("select attempts, note, log_tail from jobs") == [
        (3, "attempt 3 of 3 failed: out_of_memory", "log of out_of_memory")
    ]
    assert finish(approve(job_id).id, AttemptResult(fault=JobFault.LOST)).state == "approved"
    assert finish(job_id, AttemptResult(fault=JobFault.INVALID)).state == "failed"


def test_the_budget_holds_the_estimate_and_is_then_charged_the_real_time(write):
    two_cards = job(hardware={"gpus": 2})
    job_id = added(two_cards)
    with write() as con:
        attempt = attempts.begin(con, job_id, QUEUE)
        assert attempts.hours_spent_today(con) == two_cards.gpu_hours
        attempts.end(con, attempt, AttemptResult(fault=JobFault.CRASHED, seconds=5400), 3)
        assert attempts.hours_spent_today(con) == 3


def test_a_cancelled_job_takes_no_late_result(write):
    job_id = added(job())
    with write() as con:
        attempt = attempts.begin(con, job_id, QUEUE)
        attempts.cancel(con, job_id, "editor")
        assert attempts.end(con, attempt, FOUR_STREAMS, 3) is None
        assert attempts.hours_spent_today(con) == 0
    assert query("select state, note from jobs") == [("cancelled", "cancelled by editor")]


def test_a_proposal_follows_a_correction_of_its_only_brief(tmp_path):
    text = CONFLICT.format(label="C1").replace(
        "conflict.", "conflict. Both ran Qwen3-8B on one A100."
    )
    verified(tmp_path, text)
    verified(tmp_path, text.replace("A100", "H100"))
    assert [stored.job.hardware.gpu for stored in stored_jobs()] == ["H100"]


def test_adding_a_finished_jobs_file_again_keeps_the_job_as_it_was_measured(write, finish):
    written = job()
    job_id = added(written)
    finish(approve(job_id, "model=another").id, FOUR_STREAMS)
    with write() as con:
        assert jobs.add(con, JobFile(id=job_id, job=written)) == job_id
    assert [(one.state, one.job.model) for one in stored_jobs()] == [("done", "another")]


def test_cancelling_twice_keeps_who_cancelled(write):
    job_id = added(job())
    with write() as con:
        attempts.cancel(con, job_id, "first")
        attempts.cancel(con, job_id, "second")
    assert stored_jobs()[0].note == "cancelled by first"
