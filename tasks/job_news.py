"""The last node of a run on jobs: its events, the view of the jobs, and its outcome."""

from collections.abc import Iterator, Sequence

from claimflow.measure.job import JobState
from claimflow.measure.results import NOT_STARTED, JobFault
from claimflow.model import Status
from claimflow.orchestration import artifacts, events
from claimflow.orchestration.events import Event
from claimflow.orchestration.node import node
from claimflow.orchestration.outcome import Outcome, Tag
from claimflow.pipeline.measured_verdicts import NewVerdict
from claimflow.report.escape import shorten
from claimflow.settings import Settings
from claimflow.warehouse import jobs
from claimflow.warehouse.attempts import JobUpdate
from claimflow.warehouse.database import Warehouse
from claimflow.wording import plural

_SEE = f"The artifact {artifacts.JOBS_KEY} says why each job waits, and what to do next."


def of_attempt(job_id: str, question: str, fault: JobFault | None, reason: str | None) -> Outcome:
    tag = Tag.DECLINED if fault in NOT_STARTED else Tag.NOT_MEASURED if fault else Tag.MEASURED
    name = f"job {job_id} {tag.replace('-', ' ')}: {shorten(question, 90)}"
    return Outcome(name, reason or question, [Tag.JOBS, tag], failed=fault is not None)


@node("report")
def of_dispatch(sent: Sequence[str], settings: Settings) -> Outcome:
    counts = artifacts.leave_jobs(settings)
    if sent:
        return Outcome(f"dispatch: sent {', '.join(f'job {id}' for id in sent)}", _SEE, [Tag.JOBS])
    return _of_view("dispatch", counts)


@node("report")
def of_collection(
    updates: Sequence[JobUpdate], verdicts: Sequence[NewVerdict], settings: Settings
) -> Outcome:
    events.announce(list(_events(updates, verdicts)), settings)
    for update in updates:
        if update.state is JobState.DONE:
            artifacts.leave_result(update.job_id, settings)
    counts = artifacts.leave_jobs(settings)
    if not (updates or verdicts):
        return _of_view("collect", counts)
    parts = [f"job {update.job_id} is {update.state}" for update in updates]
    parts += [f"{plural(len(verdicts), 'claim')} decided"] if verdicts else []
    applies = {
        Tag.JOBS: True,
        Tag.MEASURED: any(update.state is JobState.DONE for update in updates),
        Tag.DECLINED: any(update.fault in NOT_STARTED for update in updates),
        Tag.CONTRADICTED: any(new.verdict.status is Status.CONTRADICTED for new in verdicts),
    }
    notes = " ".join(f"Job {update.job_id}: {update.note}." for update in updates if update.note)
    tags = [tag for tag, is_so in applies.items() if is_so]
    return Outcome(f"collect: {', '.join(parts)}", notes or _SEE, tags)


@node("report")
def of_local_run(update: JobUpdate, verdicts: Sequence[NewVerdict], settings: Settings) -> Outcome:
    of_collection([update], verdicts, settings)
    with Warehouse(settings.home).read() as con:
        question = jobs.find(con, update.job_id).job.question
    return of_attempt(update.job_id, question, update.fault, update.note)


def _of_view(verb: str, counts: str | None) -> Outcome:
    return (
        Outcome(f"{verb}: the jobs are {counts}", _SEE, [Tag.JOBS])
        if counts
        else Outcome.idle(verb)
    )


def _events(updates: Sequence[JobUpdate], verdicts: Sequence[NewVerdict]) -> Iterator[Event]:
    for update in updates:
        if update.state in (JobState.DONE, JobState.FAILED):
            decided = sum(new.job_id == update.job_id for new in verdicts)
            outcome = update.note or f"claims decided: {decided}"
            text = f"Job {update.job_id} is {update.state}; {outcome}"
            details = {"state": update.state.value}
            yield Event(events.JOB_FINISHED, f"job.{update.job_id}", text, details)
    for claim, verdict in ((new.claim, new.verdict) for new in verdicts if new.flipped):
        text = f"{claim.text}: {verdict.status}. {verdict.reason}"
        yield from events.of_claim(claim.claim_id, text, verdict.status, flipped=True)
