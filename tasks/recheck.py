"""Which stored briefs deserve another look."""

from claimflow.model import Paper
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline.context import RunContext
from claimflow.tasks.intake import BriefQueue, PendingBrief
from claimflow.warehouse import briefs, papers, verdicts
from claimflow.warehouse.database import Warehouse


@node("find revised papers")
def revised_papers(context: RunContext) -> list[str]:
    """Asks arXiv afresh for every cited paper. A withdrawal is a revision too."""
    warehouse = Warehouse(context.settings.home)
    with warehouse.read() as con:
        cited = papers.cited_ids(con)
    found = context.sources.papers(cited, refresh=True).values()
    with warehouse.read() as con:
        revised = papers.changed(con, (paper for paper in found if isinstance(paper, Paper)))
    log_step("%d of %d cited papers have changed", len(revised), len(cited))
    return [paper.id for paper in revised]


@node("select briefs")
def select_briefs(revised: list[str], context: RunContext) -> BriefQueue:
    intake = BriefQueue()
    with Warehouse(context.settings.home).read() as con:
        texts = briefs.texts(con, briefs.to_recheck(con, context.settings.recheck_days, revised))
        decided = verdicts.decided_claims(con)
    intake.arrivals = [
        PendingBrief(brief, id, from_warehouse=True, decided=decided) for id, brief in texts.items()
    ]
    log_step("%d briefs to check again", len(texts))
    return intake
