"""Hands the statements of a brief, and its open numbers, to a reader."""

from collections.abc import Mapping, Sequence

from claimflow.briefs import Extraction
from claimflow.checks.cited import reading_for
from claimflow.model import Assertion, ClaimKind, Judged, Reading, Ref, Status, Verdict
from claimflow.readers.interface import Reader, wording


def check_statements(
    extraction: Extraction, readings: Mapping[Ref, Reading], reader: Reader
) -> list[Judged]:
    """One for each of `extraction.statements`, in order."""
    return [_check(statement, readings, reader) for statement in extraction.statements]


def reread_numbers(
    extraction: Extraction,
    judged: Sequence[Judged],
    readings: Mapping[Ref, Reading],
    reader: Reader,
) -> list[Judged]:
    """`judged` is parallel to `extraction.numbers`. What a rule has decided is left alone."""
    results = list(judged)
    for place, (number, result) in enumerate(zip(extraction.numbers, judged, strict=True)):
        if result.verdict.status is not Status.NEEDS_REVIEW:
            continue
        cited = (readings[ref] for ref in number.refs if ref in readings)
        reading = next((each for each in cited if each.source == result.source), None)
        if reading and (reading.paper or reading.document):
            verdict = reader.reread(number, reading, result.verdict)
            results[place] = result.model_copy(update={"verdict": verdict})
    return results


def _check(statement: Assertion, readings: Mapping[Ref, Reading], reader: Reader) -> Judged:
    reading = reading_for(statement, readings)
    if isinstance(reading, Verdict):
        source, verdict = None, reading
    else:
        source, verdict = reading.source, reader.read(statement, reading)
        if reading.notes:
            verdict = verdict.model_copy(update={"notes": [*verdict.notes, *reading.notes]})
    text = wording(statement)
    # The key leaves out the source that was read, which an outage would change.
    cited = statement.refs[0].key if statement.refs else ""
    return Judged(
        kind=ClaimKind.STATEMENT,
        key=f"{cited}|{''.join(text.casefold().split())}",
        text=text,
        mentions=[statement.mention],
        sentence=statement.sentence,
        source=source,
        verdict=verdict,
    )
