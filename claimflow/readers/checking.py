"""Hands the statements of a brief, and its open numbers, to a reader."""

from collections.abc import Mapping

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure
from claimflow.checks.sources import NO_SOURCE, readable
from claimflow.model import ClaimKind, Status, Verdict
from claimflow.readers.interface import Reader, allowing_for_other_works, wording
from claimflow.records import Assertion, CheckResult, Contents


def check_statements(brief: ParsedBrief, contents: Contents, reader: Reader) -> list[CheckResult]:
    """A result for each of `brief.statements`, in order."""
    return [_check(statement, contents, reader) for statement in brief.statements]


def reread_numbers(
    results: Mapping[BriefFigure, CheckResult],
    contents: Contents,
    reader: Reader,
) -> list[CheckResult]:
    """Hands the reader the numbers that the rules left to a person, and no others."""
    reread = []
    for number, result in results.items():
        cited = (contents[ref] for ref in number.refs if ref in contents)
        content = next((each for each in cited if each.source == result.source), None)
        if result.verdict.status is Status.NEEDS_REVIEW and content:
            verdict = reader.reread(number.assertion, content, result.verdict)
            result = result.model_copy(update={"verdict": verdict})
        reread.append(result)
    return reread


def _check(statement: Assertion, contents: Contents, reader: Reader) -> CheckResult:
    line = statement.mention.line
    content = readable(statement.refs[0], line, contents) if statement.refs else NO_SOURCE
    if isinstance(content, Verdict):
        source, verdict = None, content
    else:
        source = content.source
        verdict = allowing_for_other_works(statement, reader.read(statement, content))
        verdict = verdict.with_notes(*content.notes)
    text = wording(statement)
    # The key leaves out the source that was read, which an outage would change.
    cited = statement.refs[0].key if statement.refs else ""
    return CheckResult(
        kind=ClaimKind.STATEMENT,
        key=f"{cited}|{''.join(text.casefold().split())}",
        text=text,
        mentions=[statement.mention],
        sentence=statement.sentence,
        source=source,
        verdict=verdict,
    )
