"""Attempts that run on this machine. Each holds a file lock, so one that was killed is noticed."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from claimflow.errors import ClaimflowError
from claimflow.measure.process import log_tail
from claimflow.measure.results import AttemptResult, JobFault
from claimflow.measure.schedule import over_budget
from claimflow.settings import Settings
from claimflow.warehouse import attempts, jobs
from claimflow.warehouse.attempts import Attempt, JobUpdate
from claimflow.warehouse.database import Warehouse


def _folder(settings: Settings, attempt: Attempt) -> Path:
    return settings.home / "jobs" / attempt.id


@contextmanager
def running(job_id: str, settings: Settings) -> Iterator[tuple[Attempt, Path]]:
    """Begin an attempt within the budget, and yield it with a scratch folder."""
    with ExitStack() as held:
        with Warehouse(settings.home).write() as con:
            job = jobs.find(con, job_id).job
            if note := over_budget(job, attempts.hours_spent_today(con), settings):
                raise ClaimflowError(f"job {job_id} is {note}")
            attempt = attempts.begin(con, job_id, None)
            folder = _folder(settings, attempt)
            folder.mkdir(parents=True)
            held.callback(shutil.rmtree, folder, ignore_errors=True)
            held.enter_context(FileLock(folder / "lock"))
        yield attempt, folder


def end_abandoned(settings: Settings) -> list[JobUpdate]:
    """End as lost the local attempts whose process has gone, and return where their jobs stand."""
    warehouse = Warehouse(settings.home)
    with warehouse.read() as con:
        local = [attempt for attempt in attempts.unfinished(con) if attempt.queue is None]
    updates = []
    for attempt in local:
        folder = _folder(settings, attempt)
        if _is_held(folder):
            continue
        reason = "`claimflow jobs run` was killed"
        outcome = AttemptResult(fault=JobFault.LOST, reason=reason, log_tail=log_tail(folder))
        with warehouse.write() as con:
            updates.append(attempts.end(con, attempt, outcome, settings.job_attempts))
        shutil.rmtree(folder, ignore_errors=True)
    return [update for update in updates if update]


def _is_held(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    try:
        with FileLock(folder / "lock", timeout=0):
            return False
    except Timeout:
        return True
