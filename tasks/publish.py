"""The last node: the run's report, and its artifacts and events in the Prefect UI."""

import re
from pathlib import PurePath

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from claimflow.model import BriefResult, Claim, Report, Status
from claimflow.orchestration import events
from claimflow.orchestration.node import in_flow_run, node
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue
from claimflow.pipeline.storing import RunSummary
from claimflow.report import escape, markdown
from claimflow.report.triage import Triage
from claimflow.warehouse import results
from claimflow.warehouse.database import Warehouse

MOST_BRIEFS_SHOWN = 20


class Published:
    """Keeps Prefect from walking through every claim of the report."""

    def __init__(self, report: Report) -> None:
        self.report = report


@node("report")
def report(
    queue: BriefQueue, stored: RunSummary, context: RunContext, *, whole: bool = True
) -> Published:
    """Unless `whole`, it holds only the briefs that this run has checked."""
    paths = dict(stored.brief_ids)
    if whole:
        paths.update({brief_id: path for path, brief_id in queue.unchanged.items()})
    order = {path: position for position, path in enumerate(queue.as_given)}
    with Warehouse(context.settings.home).read() as con:
        briefs = results.of_briefs(con, sorted(paths, key=lambda id: order.get(paths[id], 0)))
    found = Report(
        briefs=[b.model_copy(update={"path": queue.as_given.get(b.path, b.path)}) for b in briefs],
        errors=[*queue.problems, *stored.problems],
    )
    if in_flow_run() and briefs:
        _leave_artifacts(found)
        for brief in briefs:
            for claim in brief.claims:
                if claim.id in stored.changed_claims:
                    _announce(brief, claim)
    return Published(found)


def _leave_artifacts(found: Report) -> None:
    flipped_first = sorted(found.briefs, key=lambda b: not any(c.previous_status for c in b.claims))
    shown = flipped_first[:MOST_BRIEFS_SHOWN]
    text = markdown.render(Report(briefs=shown, errors=found.errors))
    if more := len(found.briefs) - len(shown):
        text += f"\n\n{more} more briefs were checked; `claimflow sql` has their verdicts."
    stem = PurePath(shown[0].path).stem if len(found.briefs) == 1 else ""
    name = "-".join(re.findall("[a-z0-9]+", stem.lower()))[:80] or "briefs"
    create_markdown_artifact(text, key=f"report-{name}", description="What to fix, and why")
    table = [
        {
            "where": escape.markdown(f"{PurePath(brief.path).name}:{claim.mentions[0].line}"),
            "status": claim.status.value,
            "claim": escape.markdown(escape.shorten(claim.text, 120)),
            "reason": escape.markdown(claim.reason),
            "id": claim.id,
        }
        for brief in shown
        for claim in Triage.of(brief).findings
    ]
    create_table_artifact(table, key=f"findings-{name}", description="Claims that need attention")


def _announce(brief: BriefResult, claim: Claim) -> None:
    line = claim.mentions[0].line
    was = f" (was {claim.previous_status})" if claim.previous_status else ""
    text = (
        f"{PurePath(brief.path).name}:{line}: “{claim.text}” is {claim.status}{was}. {claim.reason}"
    )
    details = {
        "claim_id": claim.id,
        "brief": brief.path,
        "line": line,
        "status": claim.status.value,
    }
    if claim.previous_status:
        events.emit(events.FLIPPED, f"claim.{claim.id}", text, **details)
    if claim.status is Status.CONTRADICTED:
        events.emit(events.CONTRADICTED, f"claim.{claim.id}", text, **details)
