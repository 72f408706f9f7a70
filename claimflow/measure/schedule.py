"""Which approved jobs go to which work queue now, and why the others wait."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from claimflow.measure.job import Job
from claimflow.model import RISKS
from claimflow.settings import Settings


@dataclass(frozen=True)
class Queue:
    """A work queue that is being polled. `workers` changes when a worker comes or goes."""

    name: str
    workers: str


@dataclass(frozen=True)
class WaitingJob:
    """An approved job. `declined` holds, by queue, what the worker said that its machine lacks."""

    job_id: str
    job: Job
    declined: dict[Queue, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Assignment:
    job_id: str
    queue: Queue | None = None
    note: str = ""


def schedule(
    waiting: Sequence[WaitingJob],
    queues: Sequence[Queue],
    busy: Counter[str],
    hours_spent: float,
    settings: Settings,
) -> Iterator[Assignment]:
    """A queue for each job, or why it waits: the highest risk first, then in the order given.

    `busy` counts the open runs of each queue.
    """
    busy = busy.copy()
    for entry in sorted(waiting, key=lambda entry: RISKS.index(entry.job.risk)):
        open_to_it = [queue for queue in queues if queue not in entry.declined]
        if not open_to_it:
            yield Assignment(entry.job_id, note=_no_worker(entry, queues, settings.work_pool))
        elif note := over_budget(entry.job, hours_spent, settings):
            yield Assignment(entry.job_id, note=note)
        else:
            queue = min(open_to_it, key=lambda queue: busy[queue.name])
            busy[queue.name] += 1
            hours_spent += entry.job.gpu_hours
            yield Assignment(entry.job_id, queue)


def over_budget(job: Job, hours_spent: float, settings: Settings) -> str | None:
    budget, needed = settings.gpu_hours_per_day, job.gpu_hours
    if needed > budget:
        return f"waiting: it needs {needed:g} GPU-hours, and gpu_hours_per_day is only {budget:g}"
    if needed and hours_spent + needed > budget:
        left = max(budget - hours_spent, 0)
        return (
            f"waiting: it needs {needed:g} GPU-hours, and {left:.2f} of today's {budget:g} are left"
        )
    return None


def _no_worker(entry: WaitingJob, queues: Sequence[Queue], pool: str) -> str:
    if not queues:
        return f"waiting: it needs {entry.job.hardware}, and no worker polls the pool {pool}"
    lacks = "; ".join(f"queue {queue.name}: {entry.declined[queue]}" for queue in queues)
    return f"waiting: no worker can run it ({lacks})"
