"""The node that writes a batch to the warehouse, in one transaction."""

from claimflow.briefs import ParsedBrief
from claimflow.flags import FlagOccurrence
from claimflow.measure import Plans
from claimflow.memory.recall import BriefHistory
from claimflow.model import Claim
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline import carrying, flag_links, measured_verdicts, storing
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.fetching import PaperRecords
from claimflow.pipeline.intake import PendingBrief
from claimflow.pipeline.storing import CheckedBrief, StoredVerdicts
from claimflow.warehouse import jobs, papers
from claimflow.warehouse.database import Connection, Warehouse


def gather(
    pending: Batch[PendingBrief],
    briefs: Batch[ParsedBrief],
    histories: Batch[BriefHistory],
    records: Batch[PaperRecords],
    claims: Batch[list[Claim]],
    occurrences: Batch[list[FlagOccurrence]],
    plans: Batch[Plans],
) -> Batch[CheckedBrief]:
    return briefs.map(
        lambda at, brief: CheckedBrief(
            pending[at],
            *(brief.title, brief.date, brief.author, brief.unread),
            *(claims[at], histories[at].signatures(brief), records[at].papers),
            *(occurrences[at], plans[at]),
        )
    )


@node("store")
def store(checked: Batch[CheckedBrief], context: RunContext) -> Batch[StoredVerdicts]:
    with Warehouse(context.settings.home).write() as con:
        stored = _store_verdicts(checked, con, context)
        flag_ids = _link_flags(stored, con, context)
        for at, (one, _) in stored.items():
            jobs.propose(con, one.brief_id, storing.plans_to_store(con, one), flag_ids[at])
        # A job that has finished before answers the new claims that ask its question.
        if any(stored):
            measured_verdicts.weigh_pending(con)
        _carry_rulings(stored, con, context)
    return stored


def _store_verdicts(
    checked: Batch[CheckedBrief], con: Connection, context: RunContext
) -> Batch[StoredVerdicts]:
    current = {at: one for at, one in checked.items() if storing.is_current(con, one)}
    papers.store(con, (paper for one in current.values() for paper in one.papers))
    stored = {at: storing.store_verdicts(con, one, context.stamp) for at, one in current.items()}
    log_step("%d claims are new or changed", sum(len(changed) for _, changed in stored.values()))
    return Batch(checked.paths, stored)


def _carry_rulings(stored: Batch[StoredVerdicts], con: Connection, context: RunContext) -> None:
    claim_ids = [claim.id for one, _ in stored for claim in one.claims]
    overruled = set(carrying.carry(con, claim_ids, context.comparer))
    for one, changed in stored:
        changed += [claim.id for claim in one.claims if claim.id in overruled]


def _link_flags(
    stored: Batch[StoredVerdicts], con: Connection, context: RunContext
) -> Batch[list[str]]:
    """Link each brief's flags, and return their ids. The oldest goes first, to save relinking."""
    in_order = sorted(stored.items(), key=lambda entry: str(entry[1][0].date))
    ids = {
        at: flag_links.link_flags(con, one.brief_id, one.occurrences, context.settings)
        for at, (one, _) in in_order
    }
    return Batch(stored.paths, ids)
