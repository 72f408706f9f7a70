"""The nodes that write a batch to the warehouse. They share one transaction."""

from claimflow.briefs import ParsedBrief
from claimflow.flags import FlagOccurrence
from claimflow.measure import Plans
from claimflow.model import Claim
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline import flag_links, measured_verdicts, storing
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.fetching import PaperRecords
from claimflow.pipeline.intake import PendingBrief
from claimflow.pipeline.storing import CheckedBrief, StoredVerdicts
from claimflow.warehouse import jobs
from claimflow.warehouse.database import Connection


@node("gather results")
def gather(
    pending: Batch[PendingBrief],
    briefs: Batch[ParsedBrief],
    records: Batch[PaperRecords],
    claims: Batch[list[Claim]],
    sightings: Batch[list[FlagOccurrence]],
    plans: Batch[Plans],
) -> Batch[CheckedBrief]:
    return briefs.map(
        lambda at, b: CheckedBrief(
            pending[at], b.title, b.date, claims[at], records[at].papers, sightings[at], plans[at]
        )
    )


@node("store verdicts")
def store_verdicts(
    checked: Batch[CheckedBrief], con: Connection, context: RunContext
) -> Batch[StoredVerdicts]:
    current = {at: one for at, one in checked.items() if storing.is_current(con, one)}
    stored = {at: storing.store_verdicts(con, one, context.stamp) for at, one in current.items()}
    log_step("%d claims are new or changed", sum(len(changed) for _, changed in stored.values()))
    return Batch(checked.paths, stored)


@node("link flags")
def link_flags(
    stored: Batch[StoredVerdicts], con: Connection, context: RunContext
) -> Batch[list[str]]:
    """Gives the ids of each brief's flags. The oldest brief goes first, which saves relinking."""
    in_order = sorted(stored.items(), key=lambda entry: str(entry[1][0].date))
    ids = {
        at: flag_links.link_flags(con, one.brief_id, one.sightings, context.settings)
        for at, (one, _) in in_order
    }
    return Batch(stored.paths, ids)


@node("propose jobs")
def propose_jobs(
    stored: Batch[StoredVerdicts], flag_ids: Batch[list[str]], con: Connection
) -> Batch[StoredVerdicts]:
    for at, (one, _) in stored.items():
        jobs.propose(con, one.brief_id, storing.plans_to_store(con, one), flag_ids[at])
    return stored


@node("weigh measurements")
def weigh_measurements(stored: Batch[StoredVerdicts], con: Connection) -> None:
    """A job that has finished before answers the new claims that ask its question."""
    if any(stored):
        measured_verdicts.weigh_pending(con)
