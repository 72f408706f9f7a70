"""The nodes that read sources."""

from claimflow.briefs import ParsedBrief
from claimflow.checks.numbers.check import NumberChecker
from claimflow.flags import ParsedFlags
from claimflow.identifiers import find_ids
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline import fetching
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.fetching import CheckedCitations, PaperRecords
from claimflow.pipeline.intake import BriefQueue
from claimflow.records import Contents, Paper
from claimflow.warehouse import papers
from claimflow.warehouse.database import Warehouse


@node("prefetch arXiv metadata")
def prefetch_metadata(queue: BriefQueue, context: RunContext) -> None:
    """Cache the metadata of all queued briefs' papers, in full requests whatever the batches."""
    if not context.settings.offline:
        lines = (line for pending in queue.pending for line in pending.brief.lines)
        context.sources.papers(sorted({i.key for line in lines for i in find_ids(line) if i.valid}))


@node("fetch arXiv metadata")
def fetch_metadata(briefs: Batch[ParsedBrief], context: RunContext) -> Batch[PaperRecords]:
    records = PaperRecords.fetch(list(briefs), context.sources)
    found = sum(isinstance(paper, Paper) for paper in records.by_id.values())
    log_step("Found %d of %d arXiv ids", found, len(records.by_id))
    return briefs.map(lambda _, brief: records.of(brief))


def fetch_cited(
    briefs: Batch[ParsedBrief],
    flags: Batch[ParsedFlags],
    citations: Batch[CheckedCitations],
    context: RunContext,
) -> Batch[Contents]:
    def fetch(at: int, brief: ParsedBrief) -> Contents:
        needs = fetching.first_needs(brief, flags[at], context)
        return fetching.fetch_needed(needs, citations[at].contents, context.sources)

    return briefs.map(fetch)


def fetch_needed(
    numbers: Batch[NumberChecker], contents: Batch[Contents], context: RunContext
) -> Batch[Contents]:
    """Fetch what the numbers still need: a paper's full text, its PDF or its earlier versions."""
    wanted = numbers.map(lambda at, checker: (checker.needs, contents[at]))
    log_step("%d texts are needed", sum(len(needs) for needs, _ in wanted))
    fetching.prefetch_earlier_versions(wanted, context.sources)
    return wanted.map(lambda _, one: fetching.fetch_needed(*one, context.sources))


@node("find revised papers")
def revised_papers(context: RunContext) -> list[str]:
    """The ids of the cited papers that arXiv, asked afresh, shows as revised or withdrawn."""
    warehouse = Warehouse(context.settings.home)
    with warehouse.read() as con:
        cited = papers.cited_ids(con)
    found = context.sources.papers(cited, refresh=True).values()
    with warehouse.read() as con:
        revised = papers.changed(con, (paper for paper in found if isinstance(paper, Paper)))
    log_step("%d of %d cited papers have changed", len(revised), len(cited))
    return [paper.id for paper in revised]
