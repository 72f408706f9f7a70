"""The main DAG: briefs in, verdicts stored, a report out."""

import logging

from prefect import flow
from prefect.runtime import flow_run

from claimflow.model import Report
from claimflow.pipeline.batch import Batch, label_of
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue, PendingBrief
from claimflow.pipeline.storing import CheckedBrief, RunSummary, StoredVerdicts
from claimflow.settings import load_settings
from claimflow.tasks import briefs, check, fetch, flags, publish, store
from claimflow.warehouse.database import Warehouse

log = logging.getLogger(__name__)


def check_batch(
    pending: Batch[PendingBrief], context: RunContext, queue: BriefQueue | None = None
) -> Batch[CheckedBrief]:
    """Every check. It writes nothing to the warehouse, so it can run anywhere."""
    parsed = briefs.parse(pending, context, queue)
    doubts = flags.parse_flags(parsed, context)
    records = fetch.fetch_metadata(parsed, context)
    citations = check.check_citations(parsed, records, context)

    contents = fetch.fetch_cited(parsed, doubts, citations, context)
    judged = check.judge_numbers(parsed, contents, context)
    while any(brief.needs for brief in judged):
        contents = fetch.fetch_needed(judged, contents, context)
        judged = check.judge_numbers(parsed, contents, context, judged)

    numbers = check.reread_numbers(judged, contents, context)
    statements = check.check_statements(parsed, contents, context)
    internal = check.check_internal(parsed, context)
    facts = flags.fetch_releases(doubts, contents, context)
    versions = flags.check_versions(doubts, facts)
    claims = check.merge_claims(pending, parsed, citations, internal, numbers, statements, versions)

    assessed = flags.assess_flags(parsed, doubts, claims, contents, facts)
    plans = flags.plan_jobs(parsed, claims, assessed, context)
    return store.gather(pending, parsed, records, claims, assessed, plans)


def store_batch(checked: Batch[CheckedBrief], context: RunContext) -> Batch[StoredVerdicts]:
    with Warehouse(context.settings.home).write() as con:
        stored = store.store_verdicts(checked, con, context)
        flag_ids = store.link_flags(stored, con, context)
        store.weigh_measurements(store.propose_jobs(stored, flag_ids, con), con)
    return stored


def check_and_store(queue: BriefQueue, context: RunContext) -> RunSummary:
    summary, batches = RunSummary(), queue.batches()
    if len(batches) > 1:
        fetch.prefetch_metadata(queue, context)
    for batch in batches:
        summary.add(check_batch(batch, context.open(), queue), lambda b: store_batch(b, context))
        if len(batches) > 1:
            log.info("checked %d of %d briefs", len(summary.brief_ids), len(queue.pending))
    return summary


@flow(
    name="verify-briefs",
    flow_run_name=lambda: f"verify {label_of(flow_run.parameters['paths'])}",
    persist_result=False,
)
def verify_briefs(paths: list[str], again: bool = False) -> Report:
    """Check briefs against their sources, store the verdicts and report them.

    Args:
        paths: Briefs, or folders of briefs.
        again: Check a brief even if neither it nor its sources can have changed.
    """
    context = RunContext(load_settings())
    queue = briefs.read_briefs(paths, context, again=again)
    return publish.report(queue, check_and_store(queue, context), context).report
