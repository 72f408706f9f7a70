"""Each number against the source that it rests on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from claimflow.briefs import Extraction
from claimflow.briefs.figures import value_key
from claimflow.briefs.records import Figure
from claimflow.checks.asides import unless_another_figure
from claimflow.checks.internal.arithmetic import check_changes
from claimflow.checks.likeness import may_be_one_fact
from claimflow.checks.number_verdicts import judge
from claimflow.model import Assertion, ClaimKind, Judged, Reading, Ref, Status, Verdict
from claimflow.quantities import Vocabulary

_MOST_VARIANTS = 30


def check_numbers(
    extraction: Extraction, readings: Mapping[Ref, Reading], vocabulary: Vocabulary
) -> list[Judged]:
    """One for each of `extraction.numbers`, in order."""
    judged = []
    keys = _keys(extraction, vocabulary)
    for number, figure, key in zip(extraction.numbers, extraction.figures, keys, strict=True):
        source, verdict = _judge(number, readings, vocabulary)
        verdict = unless_another_figure(verdict, figure, vocabulary)
        judged.append(
            Judged(
                kind=ClaimKind.NUMBER,
                key=key,
                text=number.sentence[number.start : number.end],
                mentions=[number.mention],
                sentence=number.sentence,
                source=source,
                verdict=verdict,
            )
        )
    return _with_derived(judged, extraction, vocabulary)


def reading_for(assertion: Assertion, readings: Mapping[Ref, Reading]) -> Reading | Verdict:
    """What can be read of the likeliest source, or the verdict if nothing can."""
    if not assertion.refs:
        return _unsourced("The brief cites nothing for it.")
    return _reading(assertion.refs[0], assertion, readings)


def misattributed(ref: Ref, line: int) -> Ref:
    """The key of the reading for a line whose id is right for another item and wrong for this."""
    return Ref(kind="name", key=f"{ref.key} at line {line}")


def _reading(ref: Ref, assertion: Assertion, readings: Mapping[Ref, Reading]) -> Reading | Verdict:
    reading = readings.get(misattributed(ref, assertion.mention.line)) or readings.get(ref)
    if reading and (reading.paper or reading.document):
        return reading
    if ref.kind == "name":
        return _unsourced(f"The brief names {ref.key} as the source, and gives no address.")
    reason = reading.reason if reading and reading.reason else f"{ref.key} was not read."
    if ref.kind == "url" and ref.key not in reason:
        reason = f"{ref.key} could not be read: {reason}"
    if reading and reading.blocked is Status.UNSOURCED:
        return _unsourced(f"Not judged: {reason}")
    return Verdict(
        status=Status.UNAVAILABLE, rule="source-unavailable", reason=reason, provisional=True
    )


def _unsourced(reason: str) -> Verdict:
    return Verdict(status=Status.UNSOURCED, rule="no-source", reason=reason)


def _judge(
    number: Assertion, readings: Mapping[Ref, Reading], vocabulary: Vocabulary
) -> tuple[str | None, Verdict]:
    """The likeliest source decides, unless another that the sentence may rest on supports it."""
    first: tuple[str | None, Verdict] | None = None
    for ref in number.refs:
        reading = _reading(ref, number, readings)
        source = readings[ref].source if ref in readings else ref.key
        verdict = reading if isinstance(reading, Verdict) else judge(number, reading, vocabulary)
        if verdict.status is Status.SUPPORTED:
            return source, verdict
        first = first or (source, verdict)
    return first or (None, _unsourced("The brief cites nothing for it."))


def _with_derived(
    judged: list[Judged], extraction: Extraction, vocabulary: Vocabulary
) -> list[Judged]:
    """A source need not state what the brief rightly works out from two of the source's values."""
    at = {entry.mentions[0]: index for index, entry in enumerate(judged)}
    for worked in check_changes([c for c in extraction.changes if c.certain], vocabulary):
        if len(worked.mentions) < 3 or not all(mention in at for mention in worked.mentions):
            continue
        stated, *values = (judged[at[mention]] for mention in worked.mentions)
        verdicts = [worked.verdict, *(value.verdict for value in values)]
        holds = all(verdict.status is Status.SUPPORTED for verdict in verdicts)
        if holds and stated.verdict.status is not Status.SUPPORTED:
            verdict = Verdict(
                status=Status.SUPPORTED,
                rule="derived-in-brief",
                reason=f"The source gives both values, and {worked.verdict.reason}",
                evidence=list(dict.fromkeys(e for v in verdicts for e in v.evidence)),
            )
            judged[at[worked.mentions[0]]] = stated.model_copy(update={"verdict": verdict})
    return judged


def _keys(extraction: Extraction, vocabulary: Vocabulary) -> Iterator[str]:
    """A repeat that says less than its original takes the original's key."""
    facts: defaultdict[tuple[str, ...], list[Figure]] = defaultdict(list)
    keys: dict[int, str] = {}
    order = sorted(range(len(extraction.figures)), key=lambda i: extraction.figures[i].restatement)
    for index in order:
        figure = extraction.figures[index]
        amount = (figure.work, *value_key(figure.quantity))
        same = (
            f
            for f in facts[amount][:_MOST_VARIANTS]
            if f.block != figure.block and may_be_one_fact(f.quantity, figure.quantity, vocabulary)
        )
        original = next(same, figure)
        if original is figure:
            facts[amount].append(figure)
        quantity = original.quantity
        frame = (sorted(quantity.baseline), sorted(quantity.condition), sorted(quantity.noun))
        keys[index] = "|".join(
            [
                *amount,
                quantity.metric or "",
                quantity.sense,
                quantity.direction or "",
                *map(" ".join, frame),
            ]
        )
    return (keys[index] for index in range(len(keys)))
