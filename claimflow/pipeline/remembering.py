"""What the warehouse, the other briefs of the run and the local notes add to a batch of briefs."""

import datetime as dt

from claimflow.briefs import ParsedBrief
from claimflow.memory.recall import BriefHistory
from claimflow.memory.records import EarlierFigure, Ruling
from claimflow.memory.signatures import SignatureMaker
from claimflow.model import ClaimKind, Status
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import PendingBrief
from claimflow.records import CheckResult
from claimflow.warehouse import rulings, signatures
from claimflow.warehouse.database import Warehouse, now


def recall(
    pending: Batch[PendingBrief], parsed: Batch[ParsedBrief], context: RunContext
) -> Batch[BriefHistory]:
    """Each brief's history: the rulings, and earlier briefs' figures, stored or in the batch."""
    start = now()
    if not context.remembers:
        return parsed.map(lambda _, brief: _history(brief, [], context))
    places = parsed.map(
        lambda at, b: pending[at].place(b.date, start + dt.timedelta.resolution * at)
    )
    dates = [None if place.is_living else place.date for place in places]
    with Warehouse(context.settings.home).read() as con:
        ruled = rulings.standing(con)
        histories = parsed.map(lambda _, brief: _history(brief, ruled, context))
        known = signatures.earlier_figures(
            con,
            (signature for one in histories for signature in one.wanted),
            but_for=[place.id for place in places],
            until=max(filter(None, dates), default=None) if all(dates) else None,
        )
    known += [
        EarlierFigure(signature, places[at])
        for at, one in histories.items()
        for signature in one.figures.values()
    ]
    known.sort(key=lambda figure: figure.brief.order)
    return histories.map(
        lambda at, one: one.set_beside(f for f in known if f.brief.precedes(places[at]))
    )


def _history(brief: ParsedBrief, ruled: list[Ruling], context: RunContext) -> BriefHistory:
    maker = SignatureMaker(brief, context.vocabulary, context.model.lexicon)
    return BriefHistory(brief, maker, context.comparer, ruled)


def find_drift(
    histories: Batch[BriefHistory], numbers: Batch[list[CheckResult]]
) -> Batch[list[CheckResult]]:
    """For each brief, a result for each figure that differs from what an earlier brief gave."""
    numbers = numbers.map(lambda _, results: [r for r in results if r.kind is ClaimKind.NUMBER])
    judged = {
        id(histories[at].figures[result.mentions[0]]): result.verdict.status
        for at, results in numbers.items()
        for result in results
    }

    def status_of(figure: EarlierFigure) -> Status | None:
        return figure.status or judged.get(id(figure.signature))

    return numbers.map(lambda at, results: list(histories[at].drifts(results, status_of)))
