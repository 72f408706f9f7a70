"""The main DAG: briefs in, verdicts stored, a report out."""

import logging

from prefect import flow
from prefect.runtime import flow_run

from claimflow.model import Report
from claimflow.settings import load_settings
from claimflow.tasks import check, doubts, fetch, publish
from claimflow.tasks.batch import Batch, label_of
from claimflow.tasks.intake import Arrival, Intake, read_briefs, take_batch
from claimflow.tasks.store import Checked, Stored, gather, store
from claimflow.tasks.tools import Tools

log = logging.getLogger(__name__)


def check_batch(arrivals: Batch[Arrival], tools: Tools) -> Batch[Checked]:
    """Every check. It writes nothing to the warehouse, so it can run anywhere."""
    briefs = check.extract(arrivals, tools)
    internal = check.check_internal(briefs, tools)

    records = fetch.fetch_metadata(briefs, tools)
    citations = check.check_citations(briefs, records, tools)
    on_abstracts = check.check_abstracts(briefs, citations, tools)
    readings = fetch.fetch_documents(briefs, on_abstracts, tools)
    judged = check.check_again(briefs, on_abstracts, readings, tools)
    judged = check.check_again(briefs, judged, fetch.fetch_pdfs(judged, tools), tools)
    judged = check.check_again(briefs, judged, fetch.fetch_earlier_versions(judged, tools), tools)
    numbers = check.reread_numbers(briefs, judged, tools)
    statements = check.check_statements(briefs, readings, tools)

    facts = doubts.fetch_releases(briefs, readings, tools)
    versions = doubts.check_versions(briefs, facts, tools)

    claims = check.merge_claims(
        arrivals, briefs, citations, internal, numbers, statements, versions
    )
    flags = doubts.assess_flags(briefs, claims, readings, facts, tools)
    plans = doubts.plan_jobs(briefs, claims, flags, tools)
    return gather(arrivals, briefs, records, claims, flags, plans)


def check_and_store(intake: Intake, tools: Tools) -> Stored:
    stored = Stored()
    batches = intake.batches()
    if len(batches) > 1:
        fetch.prefetch_metadata(intake, tools)
    for batch in batches:
        stored = store(check_batch(take_batch(batch, intake), tools.open()), tools, stored)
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
    tools = Tools(load_settings())
    intake = read_briefs(paths, tools, again=again)
    stored = check_and_store(intake, tools)
    return publish.report(intake, stored, tools).report
