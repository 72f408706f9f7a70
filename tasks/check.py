"""The nodes that judge a batch of briefs."""

from dataclasses import replace

from claimflow import briefs, readers
from claimflow.briefs import Extraction
from claimflow.checks import citations, cited, internal, merge
from claimflow.model import Claim, Judged, Reading, Status, Verdict
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline.context import RunContext
from claimflow.tasks.batch import Batch
from claimflow.tasks.fetch import Judgement, Readings, Records
from claimflow.tasks.intake import PendingBrief
from claimflow.warehouse.verdicts import with_decided_ids


@node("extract claims")
def extract(arrivals: Batch[PendingBrief], context: RunContext) -> Batch[Extraction]:
    found = arrivals.map(lambda _, arrival: briefs.extract(arrival.brief, context.vocabulary))
    for one in found:
        counts = len(one.citations), len(one.numbers), len(one.statements), len(one.doubts)
        log_step("%s: %d citations, %d numbers, %d statements, %d flags", one.brief.path, *counts)
    return found


@node("check the brief against itself")
def check_internal(extractions: Batch[Extraction], context: RunContext) -> Batch[list[Judged]]:
    return extractions.map(lambda _, one: internal.check_brief(one, context.vocabulary))


@node("check citations")
def check_citations(
    extractions: Batch[Extraction], records: Batch[Records], context: RunContext
) -> Batch[Judgement]:
    def check(at: int, extraction: Extraction) -> Judgement:
        held = records[at]
        judged, readings = citations.check_citations(
            extraction, held.by_id, held.by_title, context.vocabulary
        )
        return Judgement(judged, {ref: _with_latest(r, held) for ref, r in readings.items()})

    return extractions.map(check)


def _with_latest(reading: Reading, records: Records) -> Reading:
    latest = reading.paper and records.latest.get(reading.paper.id)
    revised = latest and reading.paper and latest.version != reading.paper.version
    return reading.model_copy(update={"latest": latest}) if revised else reading


@node("check numbers against abstracts")
def check_abstracts(
    extractions: Batch[Extraction], cited_papers: Batch[Judgement], context: RunContext
) -> Batch[Judgement]:
    def check(at: int, extraction: Extraction) -> Judgement:
        readings = cited_papers[at].readings
        return Judgement(cited.check_numbers(extraction, readings, context.vocabulary), readings)

    return extractions.map(check)


@node("check open numbers again")
def check_again(
    extractions: Batch[Extraction],
    so_far: Batch[Judgement],
    readings: Batch[Readings],
    context: RunContext,
) -> Batch[Judgement]:
    """Judges again the open numbers of which more has now been read."""

    def check(at: int, extraction: Extraction) -> Judgement:
        before, judged = so_far[at].readings, list(so_far[at].judged)
        news = {ref for ref, reading in readings[at].items() if reading is not before.get(ref)}
        still_open = {
            position: number
            for position, number in enumerate(extraction.numbers)
            if news.intersection(number.refs) and _is_open(judged[position].verdict)
        }
        figures = [extraction.figures[position] for position in still_open]
        part = replace(extraction, numbers=list(still_open.values()), figures=figures)
        again = cited.check_numbers(part, readings[at], context.vocabulary)
        for position, one in zip(still_open, again, strict=True):
            judged[position] = one.model_copy(update={"key": judged[position].key})
        return Judgement(judged, readings[at])

    return extractions.map(check)


def _is_open(verdict: Verdict) -> bool:
    return verdict.provisional or verdict.status is not Status.SUPPORTED


@node("read open numbers")
def reread_numbers(
    extractions: Batch[Extraction], numbers: Batch[Judgement], context: RunContext
) -> Batch[list[Judged]]:
    return extractions.map(
        lambda at, one: readers.reread_numbers(
            one, numbers[at].judged, numbers[at].readings, context.reader
        )
    )


@node("check statements")
def check_statements(
    extractions: Batch[Extraction], readings: Batch[Readings], context: RunContext
) -> Batch[list[Judged]]:
    return extractions.map(
        lambda at, one: readers.check_statements(one, readings[at], context.reader)
    )


@node("merge repeats")
def merge_claims(
    arrivals: Batch[PendingBrief],
    extractions: Batch[Extraction],
    cited_papers: Batch[Judgement],
    *others: Batch[list[Judged]],
) -> Batch[list[Claim]]:
    def gather(at: int, extraction: Extraction) -> list[Claim]:
        judged = [*cited_papers[at].judged, *(one for batch in others for one in batch[at])]
        brief_id = arrivals[at].identify(extraction.date)
        claims = merge.to_claims(brief_id, judged)
        return with_decided_ids(claims, arrivals[at].decided.get(brief_id, {}))

    return extractions.map(gather)
