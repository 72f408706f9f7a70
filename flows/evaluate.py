"""Labelled cases, through the same DAG as a brief. Nothing is stored."""

import logging
from collections.abc import Iterator

from claimflow.errors import ClaimflowError
from claimflow.flows.graph import check_batch
from claimflow.model import Claim
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue, PendingBrief
from claimflow.records import Brief
from claimflow.settings import Settings
from claimflow.sources.metadata import BATCH

log = logging.getLogger(__name__)


def claims_of(briefs: list[Brief], settings: Settings) -> Iterator[list[Claim]]:
    context = RunContext(settings, remembers=False).open()
    queue = BriefQueue()
    queue.pending = [PendingBrief(brief) for brief in briefs]
    done = 0
    for batch in queue.batches(BATCH):
        checked = check_batch(batch, context)
        for problem in checked.problems.values():
            raise ClaimflowError(f"{problem.path}: {problem.reason}")
        yield from (one.claims for one in checked)
        done += len(batch.paths)
        log.info("checked %d of %d cases", done, len(briefs))
