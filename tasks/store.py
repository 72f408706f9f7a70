"""The nodes that write a batch to the warehouse."""

import datetime as dt
from dataclasses import dataclass

from claimflow.briefs import Extraction
from claimflow.flags import Sighting
from claimflow.measure import Plans
from claimflow.model import Claim, Paper, Problem
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline.context import RunContext
from claimflow.tasks.batch import Batch
from claimflow.tasks.fetch import Records
from claimflow.tasks.intake import PendingBrief
from claimflow.warehouse import briefs, flags, jobs, papers, verdicts
from claimflow.warehouse.database import Connection, Warehouse, transaction


@dataclass(frozen=True)
class Checked:
    """All that is stored of one brief."""

    arrival: PendingBrief
    title: str
    date: dt.date | None
    claims: list[Claim]
    papers: list[Paper]
    sightings: list[Sighting]
    plans: Plans

    @property
    def unsettled(self) -> bool:
        unread = any(claim.provisional for claim in self.claims)
        return unread or any(sighting.provisional for sighting in self.sightings)


class Stored:
    """What a run has written so far."""

    def __init__(self) -> None:
        self.brief_ids: dict[str, str] = {}
        """The path of each brief, by id."""
        self.changed_claims: set[str] = set()
        self.problems: list[Problem] = []


@node("gather results")
def gather(
    arrivals: Batch[PendingBrief],
    extractions: Batch[Extraction],
    records: Batch[Records],
    claims: Batch[list[Claim]],
    sightings: Batch[list[Sighting]],
    plans: Batch[Plans],
) -> Batch[Checked]:
    return extractions.map(
        lambda at, one: Checked(
            arrivals[at],
            one.title,
            one.date,
            claims[at],
            records[at].papers,
            sightings[at],
            plans[at],
        )
    )


@node("store verdicts")
def store(batch: Batch[Checked], context: RunContext, stored: Stored) -> Stored:
    """Adds to `stored`. Each brief is one transaction, and the batch one snapshot."""
    stored.problems.extend(batch.problems.values())
    with Warehouse(context.settings.home).session() as con:
        for checked in batch:
            with transaction(con):
                _store_brief(con, checked, context, stored)
    log_step("%d claims are new or stand at another status", len(stored.changed_claims))
    return stored


def _store_brief(con: Connection, checked: Checked, context: RunContext, stored: Stored) -> None:
    brief, brief_id = checked.arrival.brief, checked.arrival.identify(checked.date)
    if checked.arrival.from_warehouse and not briefs.holds(con, brief_id, brief):
        return  # the file was edited and verified while we rechecked its earlier text
    revision = briefs.store(
        con,
        brief_id,
        brief,
        title=checked.title,
        date=checked.date,
        stamp=context.stamp,
        unsettled=checked.unsettled,
    )
    papers.store(con, checked.papers)
    stored.changed_claims.update(verdicts.store(con, brief_id, revision, checked.claims))
    followed = flags.store(con, brief_id, checked.sightings, context.settings)
    jobs.propose(con, brief_id, checked.plans, followed)
    stored.brief_ids[brief_id] = brief.path
