"""The main DAG: briefs in, verdicts stored, a report out."""

import logging

from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue, PendingBrief
from claimflow.pipeline.storing import CheckedBrief, RunSummary
from claimflow.settings import load_settings
from claimflow.tasks import briefs, check, fetch, flags, memory, publish, store

log = logging.getLogger(__name__)


def check_batch(pending: Batch[PendingBrief], context: RunContext) -> Batch[CheckedBrief]:
    """Run every check on a batch. It writes nothing to the warehouse, so it can run anywhere."""
    parsed, doubts = briefs.parse(pending, context)
    parsed, histories, notes = memory.recall(pending, parsed, context)
    records = fetch.fetch_metadata(parsed, context)
    citations = check.check_citations(parsed, records, context)
    numbers, contents = check.judge_numbers(parsed, doubts, citations, notes, context)
    drifted = memory.find_drift(histories, numbers)
    statements = check.check_statements(parsed, contents, context)
    versions, facts = flags.check_versions(doubts, contents, context)
    internal = check.check_internal(parsed, context)
    results = (internal, numbers, drifted, statements, versions)
    claims = check.merge_claims(pending, parsed, citations, *results)

    assessed = flags.assess_flags(parsed, doubts, claims, contents, facts)
    plans = flags.plan_jobs(parsed, claims, assessed, context)
    return store.gather(pending, parsed, histories, records, claims, assessed, plans)


def check_and_store(queue: BriefQueue, context: RunContext) -> RunSummary:
    summary, batches = RunSummary(), queue.batches()
    if len(batches) > 1:
        fetch.prefetch_metadata(queue, context)
    for batch in batches:
        summary.add(check_batch(batch, context.open()), lambda b: store.store(b, context))
        if len(batches) > 1:
            log.info("checked %d of %d briefs", len(summary.brief_ids), len(queue.pending))
    return summary


def verify_paths(paths: list[str], again: bool) -> publish.Published:
    context = RunContext(load_settings())
    queue = briefs.read_briefs(paths, context, again=again)
    return publish.report(queue, check_and_store(queue, context), context, with_unchanged=True)
