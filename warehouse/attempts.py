"""Attempts at a job. Each ends once, in the transaction that stores what it brought back."""

import datetime as dt
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from claimflow.errors import InputError
from claimflow.measure.job import Job, JobState
from claimflow.measure.restarts import added_up
from claimflow.measure.results import NOT_STARTED, TRANSIENT, AttemptResult, JobFault, Series
from claimflow.measure.schedule import Queue, WaitingJob
from claimflow.warehouse import jobs, measurements
from claimflow.warehouse.database import AMONG, Connection, column, insert, json_list, now, rows

# A machine that lacked something is asked again after this long, or when its workers change.
DECLINE_STANDS = dt.timedelta(hours=6)


@dataclass(frozen=True)
class Attempt:
    id: str
    job_id: str
    job: Job
    queue: str | None = None
    flow_run_id: str | None = None


@dataclass(frozen=True)
class JobUpdate:
    """Where a job stands after an attempt."""

    job_id: str
    state: JobState
    note: str | None
    fault: JobFault | None = None


def _select(con: Connection, condition: str) -> list[Attempt]:
    query = f"""
        select attempt_id as id, job_id, queue, flow_run_id, definition
        from attempt_records where {condition} order by began_at
    """
    return [
        Attempt(job=Job.model_validate_json(row.pop("definition")), **row)
        for row in rows(con, query)
    ]


def unfinished(con: Connection) -> list[Attempt]:
    return _select(con, "ended_at is null")


def to_stop(con: Connection) -> list[Attempt]:
    """The cancelled attempts whose flow runs have yet to be stopped."""
    return _select(con, "to_stop and flow_run_id is not null")


def stopped(con: Connection, attempt: Attempt) -> None:
    con.execute("update attempt_records set to_stop = false where attempt_id = ?", [attempt.id])


def waiting(con: Connection) -> list[WaitingJob]:
    """The approved jobs, each with the queues that have lately declined it."""
    query = """
        select job_id, a.queue, a.workers, a.reason
        from attempt_records a join job_records using (job_id, approval)
        where a.fault = 'unfit' and a.queue is not null and a.ended_at > ?::timestamptz
    """
    declined: dict[str, dict[Queue, str]] = defaultdict(dict)
    for row in rows(con, query, [str(now() - DECLINE_STANDS)]):
        declined[row["job_id"]][Queue(row["queue"], row["workers"])] = row["reason"]
    return [WaitingJob(j.id, j.job, declined[j.id]) for j in jobs.listing(con, JobState.APPROVED)]


def busy_queues(con: Connection) -> Counter[str]:
    return Counter(attempt.queue for attempt in unfinished(con) if attempt.queue)


def hours_spent_today(con: Connection) -> float:
    """The GPU-hours spent since midnight UTC, with the estimates of unfinished attempts."""
    midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
    query = """
        select coalesce(sum(gpu_hours), 0) as hours from attempt_records
        where ended_at is null or ended_at >= ?::timestamptz
    """
    return float(rows(con, query, [str(midnight)])[0]["hours"])


def begin(con: Connection, job_id: str, queue: Queue | None) -> Attempt:
    """Reserve an approved job for a queue, or without one for this machine."""
    query = """
        select job_id, approval, approved_by, gpu_hours from job_records
        where job_id = ? and state = 'approved'
    """
    stored = jobs.find(con, job_id)
    if not (approved := rows(con, query, [job_id])):
        raise InputError(f"job {job_id} is {stored.state}, and only an approved job runs")
    query = """
        select unnest(finished_arms) as arm from attempt_records
        join job_records using (job_id, approval) where job_id = ?
    """
    finished = column(con, query, [job_id])
    job = stored.job.model_copy(
        update={"approval": approved[0]["approval"], "finished_arms": finished}
    )
    attempt = Attempt(uuid.uuid4().hex, job_id, job, queue.name if queue else None)
    record = approved[0] | {
        "attempt_id": attempt.id,
        "definition": job.model_dump(mode="json", exclude_none=True),
        "queue": attempt.queue,
        "workers": queue.workers if queue else None,
        "to_stop": False,
        "began_at": now(),
    }
    insert(con, "attempt_records", [record])
    jobs.set_state(con, job_id, JobState.DISPATCHED if queue else JobState.RUNNING)
    return attempt


def sent(con: Connection, attempt: Attempt, flow_run_id: str) -> None:
    query = "update attempt_records set flow_run_id = ? where attempt_id = ?"
    con.execute(query, [flow_run_id, attempt.id])


def is_open(con: Connection, attempt: Attempt) -> bool:
    query = "select 1 from attempt_records where attempt_id = ? and ended_at is null"
    return bool(rows(con, query, [attempt.id]))


def progress(con: Connection, attempt: Attempt, step: str) -> None:
    if is_open(con, attempt):
        jobs.set_state(con, attempt.job_id, JobState.RUNNING, step)


def end(
    con: Connection, attempt: Attempt, outcome: AttemptResult, most_attempts: int
) -> JobUpdate | None:
    """Store an attempt's outcome and its job's next state. None if it had ended already."""
    if not is_open(con, attempt):
        return None
    hours = attempt.job.hardware.gpus * outcome.seconds / 3600
    con.execute(
        "update attempt_records set ended_at = now(), gpu_hours = ?, fault = ?, reason = ?, "
        "log_tail = ? where attempt_id = ?",
        [
            hours,
            outcome.fault and outcome.fault.value,
            outcome.reason,
            outcome.log_tail,
            attempt.id,
        ],
    )
    if outcome.series:
        _keep(con, attempt, outcome.series)
    state, note = _next_state(con, attempt, outcome, most_attempts)
    jobs.set_state(con, attempt.job_id, state, note)
    return JobUpdate(attempt.job_id, state, note, outcome.fault)


def _keep(con: Connection, attempt: Attempt, measured: Sequence[Series]) -> None:
    """Store the arms that finished, with the restarts that earlier attempts made of them."""
    query = "update attempt_records set finished_arms = ? where attempt_id = ?"
    con.execute(query, [sorted({series.arm for series in measured}), attempt.id])
    if earlier_job := measurements.as_run(con, attempt.job_id):
        earlier = measurements.of_job(con, attempt.job_id)
        measured = added_up(earlier_job, earlier, attempt.job, measured)
    measurements.store(con, attempt.job_id, attempt.id, measured)


def _next_state(
    con: Connection, attempt: Attempt, outcome: AttemptResult, most_attempts: int
) -> tuple[JobState, str | None]:
    if outcome.fault is None:
        return JobState.DONE, None
    if outcome.fault is JobFault.CANCELLED:
        return JobState.CANCELLED, outcome.reason
    if outcome.fault in NOT_STARTED:
        return JobState.APPROVED, f"waiting: {outcome.reason}"
    if outcome.fault not in TRANSIENT:
        return JobState.FAILED, outcome.reason
    query = f"""
        select count(*) as failures from attempt_records join job_records using (job_id, approval)
        where job_id = ? and fault {AMONG}
    """
    failures = rows(con, query, [attempt.job_id, json_list(TRANSIENT)])[0]["failures"]
    note = f"attempt {failures} of {most_attempts} failed: {outcome.reason}"
    return JobState.APPROVED if failures < most_attempts else JobState.FAILED, note


def cancel(con: Connection, prefix: str, author: str) -> jobs.StoredJob:
    """Cancel a job, and return it as it was. A run on the pool is marked to be stopped."""
    stored = jobs.find(con, prefix)
    if stored.state in (JobState.DONE, JobState.FAILED):
        raise InputError(f"job {stored.id} is {stored.state}, so there is nothing to cancel")
    if stored.state is JobState.CANCELLED:
        return stored
    note = f"cancelled by {author}"
    gpus = stored.job.hardware.gpus if stored.state is JobState.RUNNING else 0
    con.execute(
        """
        update attempt_records set
            ended_at = now(), fault = 'cancelled', reason = ?, to_stop = queue is not null,
            gpu_hours = least(gpu_hours, ? * (epoch(now()) - epoch(began_at)) / 3600)
        where job_id = ? and ended_at is null
        """,
        [note, gpus, stored.id],
    )
    jobs.set_state(con, stored.id, JobState.CANCELLED, note)
    return stored
