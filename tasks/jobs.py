"""The nodes that dispatch jobs, collect their results, and run them on this machine."""

import logging

from prefect import get_client

from claimflow.measure.job import JobState
from claimflow.measure.results import NOT_STARTED, AttemptResult, JobFault, MeasureError
from claimflow.measure.schedule import Queue, schedule
from claimflow.orchestration import local_runs
from claimflow.orchestration.node import node
from claimflow.orchestration.pool import Pool
from claimflow.pipeline import measured_verdicts
from claimflow.pipeline.measured_verdicts import NewVerdict
from claimflow.settings import Settings
from claimflow.warehouse import attempts, jobs
from claimflow.warehouse.attempts import Attempt, JobUpdate
from claimflow.warehouse.database import Warehouse

log = logging.getLogger(__name__)


@node("find workers")
def find_queues(settings: Settings) -> list[Queue]:
    with get_client(sync_client=True) as client:
        return Pool(client, settings).queues()


@node("schedule by risk and budget")
def reserve(queues: list[Queue], settings: Settings) -> None:
    """Begin an attempt for each approved job that gets a queue, and note why the others wait.

    Attempts are on record before they are sent, so a crash in between spends nothing twice.
    """
    warehouse = Warehouse(settings.home)
    with warehouse.read() as con:
        if not attempts.waiting(con):
            return
    with warehouse.write() as con:
        busy, spent = attempts.busy_queues(con), attempts.hours_spent_today(con)
        for decision in schedule(attempts.waiting(con), queues, busy, spent, settings):
            if decision.queue:
                attempts.begin(con, decision.job_id, decision.queue)
            else:
                jobs.set_state(con, decision.job_id, JobState.APPROVED, decision.note)
                log.info("job %s is %s", decision.job_id, decision.note)


@node("send to the work pool")
def send(settings: Settings) -> list[str]:
    warehouse = Warehouse(settings.home)
    with warehouse.read() as con:
        unsent = [a for a in attempts.unfinished(con) if a.queue and not a.flow_run_id]
    with get_client(sync_client=True) as client:
        for attempt in unsent:
            run_id = Pool(client, settings).send(attempt)
            with warehouse.write() as con:
                attempts.sent(con, attempt, run_id)
    return [attempt.job_id for attempt in unsent]


@node("stop cancelled runs")
def stop_cancelled(settings: Settings) -> None:
    warehouse = Warehouse(settings.home)
    with warehouse.read() as con:
        cancelled = attempts.to_stop(con)
    with get_client(sync_client=True) as client:
        for attempt in cancelled:
            Pool(client, settings).stop(attempt)
            with warehouse.write() as con:
                attempts.stopped(con, attempt)


@node("store results")
def collect(settings: Settings) -> list[JobUpdate]:
    warehouse = Warehouse(settings.home)
    updates = local_runs.end_abandoned(settings)
    with warehouse.read() as con:
        out = [attempt for attempt in attempts.unfinished(con) if attempt.flow_run_id]
    with get_client(sync_client=True) as client:
        for attempt in out:
            if (report := Pool(client, settings).follow(attempt)) is None:
                continue
            with warehouse.write() as con:
                if not isinstance(report, AttemptResult):
                    attempts.progress(con, attempt, report.step)
                elif update := attempts.end(con, attempt, report, settings.job_attempts):
                    updates.append(update)
    return updates


@node("measure on this machine")
def run_here(job_id: str, settings: Settings) -> JobUpdate:
    """Run a job on this machine, and retry after a transient fault as often as the pool would."""
    while True:
        update = _attempt_here(job_id, settings)
        if update.state is not JobState.APPROVED or update.fault in NOT_STARTED:
            return update
        log.warning("%s", update.note)


def _attempt_here(job_id: str, settings: Settings) -> JobUpdate:
    from claimflow.measure.runner import run_job

    warehouse = Warehouse(settings.home)

    def end(attempt: Attempt, outcome: AttemptResult) -> JobUpdate:
        with warehouse.write() as con:
            update = attempts.end(con, attempt, outcome, settings.job_attempts)
        return update or JobUpdate(
            job_id, JobState.CANCELLED, "it was cancelled", JobFault.CANCELLED
        )

    with local_runs.running(job_id, settings) as (attempt, folder):

        def on_step(step: str) -> None:
            with warehouse.read() as con:
                if not attempts.is_open(con, attempt):
                    raise MeasureError(JobFault.CANCELLED, "it was cancelled")
            log.info("%s", step)

        try:
            outcome = run_job(attempt.job, folder, settings.engines, on_step)
        except KeyboardInterrupt:
            end(attempt, AttemptResult(fault=JobFault.CANCELLED, reason="interrupted with Ctrl-C"))
            raise
        return end(attempt, outcome)


@node("weigh measurements")
def weigh(settings: Settings) -> list[NewVerdict]:
    return measured_verdicts.catch_up(Warehouse(settings.home))
