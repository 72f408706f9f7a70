"""The nodes that judge a batch of briefs."""

from functools import partial

from claimflow import readers
from claimflow.briefs import ParsedBrief
from claimflow.checks import internal, merge
from claimflow.checks.numbers.check import NumberChecker
from claimflow.flags import ParsedFlags
from claimflow.memory.notes import NoteChecker
from claimflow.model import Claim
from claimflow.orchestration.node import node
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.fetching import CheckedCitations, PaperRecords
from claimflow.pipeline.intake import PendingBrief
from claimflow.records import CheckResult, Contents
from claimflow.tasks import fetch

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
    flags: Batch[ParsedFlags],
    citations: Batch[CheckedCitations],
    notes: Batch[NoteChecker],
    context: RunContext,
) -> tuple[Results, Batch[Contents]]:
    """Judge the numbers, fetching what they need. Returns the results and all that was read."""
    contents = fetch.fetch_cited(briefs, flags, citations, context)
    checkers = briefs.map(lambda _, b: NumberChecker(b, context.vocabulary, context.model))
    while True:
        checkers = checkers.map(partial(_check, contents))
        if not any(checker.needs for checker in checkers):
            break
        contents = fetch.fetch_needed(checkers, contents, context)
    judged = checkers.map(lambda at, one: notes[at].combined(one.results))
    contents = contents.map(lambda at, read: read | notes[at].contents)
    reread = judged.map(lambda at, one: readers.reread_numbers(one, contents[at], context.reader))
    return reread.map(lambda at, results: [*results, *notes[at].missing_notes()]), contents


def _check(contents: Batch[Contents], at: int, checker: NumberChecker) -> NumberChecker:
    return checker.check(contents[at])


@node("check statements")
def check_statements(
    briefs: Batch[ParsedBrief], contents: Batch[Contents], context: RunContext
) -> Results:
    return briefs.map(lambda at, one: readers.check_statements(one, contents[at], context.reader))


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
