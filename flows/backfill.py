"""Thousands of briefs: batches are checked on a task runner, and this process alone writes."""

import logging
from collections import deque
from dataclasses import replace
from typing import Any

from prefect import Flow, flow
from prefect.futures import PrefectFuture
from prefect.task_runners import ProcessPoolTaskRunner, TaskRunner

from claimflow.defaults import BATCH_SIZE
from claimflow.errors import InputError
from claimflow.flows.graph import check_batch
from claimflow.model import Problem, Record
from claimflow.orchestration.conclusion import conclude
from claimflow.orchestration.task_runs import as_task
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import PendingBrief
from claimflow.pipeline.storing import CheckedBrief, RunSummary
from claimflow.settings import load_settings
from claimflow.tasks import publish, store
from claimflow.tasks.briefs import read_briefs
from claimflow.tasks.fetch import prefetch_metadata

log = logging.getLogger(__name__)


class Backfilled(Record):
    checked: int
    unchanged: int
    errors: list[Problem]

    def __str__(self) -> str:
        return f"{self.checked} checked, {self.unchanged} unchanged, {len(self.errors)} not read"


def _check(batch: Batch[PendingBrief], context: RunContext) -> Batch[CheckedBrief]:
    return check_batch(batch, context.open())


_check_task = as_task(_check, "check a batch")


@flow(
    name="backfill",
    flow_run_name="backfill",
    description="Verify a large archive. After an interruption it goes on from what is stored.",
    persist_result=False,
)
def backfill(paths: list[str], batch_size: int = BATCH_SIZE, ahead: int = 4) -> Backfilled:
    """Prefect's form shows these.

    Args:
        paths: Briefs, or folders of briefs, by their absolute paths.
        batch_size: Briefs in one task.
        ahead: Batches in flight at once, which bounds the memory in use.
    """
    context = RunContext(load_settings())
    queue = read_briefs(paths, context, only_changed=True)
    prefetch_metadata(queue, context)
    stored = RunSummary()
    waiting = deque(queue.batches(batch_size))
    running: deque[PrefectFuture[Batch[CheckedBrief]]] = deque()
    while waiting or running:
        # A living document is checked against all the briefs, so they must be stored first.
        while waiting and len(running) < (1 if any(b.is_living for b in waiting[0]) else ahead):
            running.append(_check_task.submit(waiting.popleft(), context))
        stored.add(running.popleft().result(), lambda batch: store.store(batch, context))
        log.info("checked %d of %d briefs", len(stored.brief_ids), len(queue.pending))
    published = publish.report(queue, stored, context, with_briefs=False)
    done = Backfilled(
        checked=len(stored.brief_ids),
        unchanged=len(queue.unchanged),
        errors=published.report.errors,
    )
    outcome = published.outcome("backfill")
    # Briefs that an earlier run stored are work done too.
    return conclude(replace(outcome, failed=outcome.failed and not queue.unchanged), done)


def on_runner(workers: int, dask: str | None) -> Flow[..., Backfilled]:
    """The backfill flow on a pool of processes, or on `dask`: a scheduler's address, or `local`."""
    runner: TaskRunner[Any]
    if dask is None:
        runner = ProcessPoolTaskRunner(max_workers=workers)
    else:
        try:
            from prefect_dask.task_runners import DaskTaskRunner
        except ImportError as error:
            raise InputError("--dask needs the extra: pip install '.[dask]' in a clone") from error
        local = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
        runner = (
            DaskTaskRunner(cluster_kwargs=local)
            if dask == "local"
            else DaskTaskRunner(address=dask)
        )
    return backfill.with_options(task_runner=runner)
