"""The main DAG: briefs in, verdicts stored, a report out."""

import logging

from prefect import flow
from prefect.runtime import flow_run

from claimflow.model import Report
from claimflow.pipeline.context import RunContext
from claimflow.settings import load_settings
from claimflow.tasks import check, doubts, fetch, publish
from claimflow.tasks.batch import Batch, label_of
from claimflow.tasks.intake import BriefQueue, PendingBrief, read_briefs, take_batch
from claimflow.tasks.store import Checked, Stored, gather, store

log = logging.getLogger(__name__)


def check_batch(arrivals: Batch[PendingBrief], context: RunContext) -> Batch[Checked]:
    """Every check. It writes nothing to the warehouse, so it can run anywhere."""
    briefs = check.extract(arrivals, context)
    internal = check.check_internal(briefs, context)

    records = fetch.fetch_metadata(briefs, context)
    citations = check.check_citations(briefs, records, context)
    on_abstracts = check.check_abstracts(briefs, citations, context)
    readings = fetch.fetch_documents(briefs, on_abstracts, context)
    judged = check.check_again(briefs, on_abstracts, readings, context)
    judged = check.check_again(briefs, judged, fetch.fetch_pdfs(judged, context), context)
    judged = check.check_again(
        briefs, judged, fetch.fetch_earlier_versions(judged, context), context
    )
    numbers = check.reread_numbers(briefs, judged, context)
    statements = check.check_statements(briefs, readings, context)

    facts = doubts.fetch_releases(briefs, readings, context)
    versions = doubts.check_versions(briefs, facts, context)

    claims = check.merge_claims(
        arrivals, briefs, citations, internal, numbers, statements, versions
    )
    flags = doubts.assess_flags(briefs, claims, readings, facts, context)
    plans = doubts.plan_jobs(briefs, claims, flags, context)
    return gather(arrivals, briefs, records, claims, flags, plans)


def check_and_store(intake: BriefQueue, context: RunContext) -> Stored:
    stored = Stored()
    batches = intake.batches()
    if len(batches) > 1:
        fetch.prefetch_metadata(intake, context)
    for batch in batches:
        stored = store(check_batch(take_batch(batch, intake), context.open()), context, stored)
        if len(batches) > 1:
            log.info("checked %d of %d briefs", len(stored.brief_ids), len(intake.arrivals))
    return stored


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
    intake = read_briefs(paths, context, again=again)
    stored = check_and_store(intake, context)
    return publish.report(intake, stored, context).report
