"""Keeping the warehouse's list of unreadable files true to the last run that met each."""

import os
from collections.abc import Sequence

from claimflow.model import Problem, storable
from claimflow.pipeline.intake import BriefQueue
from claimflow.warehouse import problems
from claimflow.warehouse.database import Warehouse


def remember(queue: BriefQueue, found: Sequence[Problem], warehouse: Warehouse) -> list[Problem]:
    """Store this run's problems, drop those that are gone, and return those that are new."""
    placed = [p.model_copy(update={"path": storable(os.path.abspath(p.path))}) for p in found]
    with warehouse.read() as con:
        known = problems.current(con, with_dismissed=True)
    new = [problem for problem in placed if problem not in known]
    to_keep = [problem for problem in new if problem.path in queue.as_given]
    gone = [
        old.path
        for old in known
        if old not in placed and (old.path in queue.as_given or not os.path.exists(old.path))
    ]
    if gone or to_keep:
        with warehouse.write() as con:
            problems.replace(con, gone, to_keep)
    return new
