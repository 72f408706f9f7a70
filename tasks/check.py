"""The nodes that judge a batch of briefs."""

from claimflow import readers
from claimflow.briefs import ParsedBrief
from claimflow.checks import internal, merge
from claimflow.checks.numbers.check import NumberChecker
from claimflow.model import Claim
from claimflow.orchestration.node import node
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.fetching import CheckedCitations, Contents, PaperRecords
from claimflow.pipeline.intake import PendingBrief
from claimflow.records import CheckResult

Results = Batch[list[CheckResult]]


@node("check the brief against itself")
def check_internal(briefs: Batch[ParsedBrief], context: RunContext) -> Results:
    return briefs.map(lambda _, brief: internal.check_brief(brief, context.vocabulary))


@node("check citations")
def check_citations(
    briefs: Batch[ParsedBrief], records: Batch[PaperRecords], context: RunContext
) -> Batch[CheckedCitations]:
    return briefs.map(lambda at, brief: CheckedCitations.of(brief, records[at], context))


@node("judge numbers")
def judge_numbers(
    briefs: Batch[ParsedBrief],
    contents: Batch[Contents],
    context: RunContext,
    so_far: Batch[NumberChecker] | None = None,
) -> Batch[NumberChecker]:
    """Given `so_far`, only the numbers that asked for more are judged again."""
    checkers = so_far or briefs.map(
        lambda _, b: NumberChecker(b, context.vocabulary, context.model)
    )
    return checkers.map(lambda at, checker: checker.check(contents[at]))


@node("read open numbers")
def reread_numbers(
    numbers: Batch[NumberChecker], contents: Batch[Contents], context: RunContext
) -> Results:
    reader = context.reader
    return numbers.map(lambda at, one: readers.reread_numbers(one.results, contents[at], reader))


@node("check statements")
def check_statements(
    briefs: Batch[ParsedBrief], contents: Batch[Contents], context: RunContext
) -> Results:
    return briefs.map(lambda at, one: readers.check_statements(one, contents[at], context.reader))


@node("merge repeats")
def merge_claims(
    pending: Batch[PendingBrief],
    briefs: Batch[ParsedBrief],
    citations: Batch[CheckedCitations],
    *others: Results,
) -> Batch[list[Claim]]:
    def merged(at: int, brief: ParsedBrief) -> list[Claim]:
        results = [*citations[at].results, *(one for batch in others for one in batch[at])]
        brief_id = pending[at].identify(brief.date)
        stored = pending[at].stored_claims.get(brief_id, [])
        return merge.to_claims(brief_id, results, stored, is_same_text=bool(pending[at].brief_id))

    return briefs.map(merged)
