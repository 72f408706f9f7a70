"""A → B against the stated percentage, ratio or difference."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Change, Pair
from claimflow.checks.numbers.respelling import respelled
from claimflow.model import ClaimKind, Evidence, Mention, Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import are_comparable, overlap, stands_for
from claimflow.quantities.formulas import Computation, Relation, computations
from claimflow.quantities.miscopies import may_be_slip
from claimflow.quantities.quantity import RATES, RELATIVE
from claimflow.quantities.units import METRIC_OF
from claimflow.records import CheckResult, Correction
from claimflow.rules import Rule

_MOST_VALUES = 12

JudgedPair = tuple[Pair, Verdict]


def check_changes(changes: list[Change], vocabulary: Vocabulary) -> Iterator[CheckResult]:
    """A result for each stated change that follows from its two values, or should and does not."""
    outcomes = [(change, outcome) for change in changes if (outcome := _judge(change, vocabulary))]
    held: defaultdict[int | None, list[bool]] = defaultdict(list)
    for change, (_, verdict) in outcomes:
        held[change.series].append(verdict.status is Status.SUPPORTED)
    # Two values have one change in each form. Another figure near them is of something else.
    explained = {_form(c, pair) for c, (pair, v) in outcomes if v.status is Status.SUPPORTED}
    best: dict[Mention, CheckResult] = {}
    for change, (pair, verdict) in outcomes:
        mention, holds = change.stated.mention, verdict.status is Status.SUPPORTED
        is_open = mention not in best and _form(change, pair) not in explained
        if holds or (is_open and _is_derived(change, held[change.series])):
            best[mention] = _result(change, pair, verdict)
    return iter(best.values())


def _form(change: Change, pair: Pair) -> tuple[Mention, Mention, str]:
    return pair.before.mention, pair.after.mention, change.stated.quantity.dimension


def _is_derived(change: Change, column: list[bool]) -> bool:
    """Whether a figure was worked from the values. In a table, the other rows show it."""
    if change.series is None or (len(column) < 3 and change.certain):
        return change.certain
    return sum(column) * 2 >= len(column) or (change.certain and any(column))


def _judge(change: Change, vocabulary: Vocabulary) -> JudgedPair | None:
    stated = change.stated.quantity
    worked = [
        (pair, computation) for pair in change.pairs for computation in _computations(change, pair)
    ]
    if not worked:
        return None
    for pair, computation in worked:
        if computation.gives(stated):
            return pair, _holding(change, pair, computation, vocabulary)
    pair, computation = (
        worked[0]
        if len(change.pairs) == 1
        else min(worked, key=lambda w: abs(w[1].result - stated.value))
    )
    if not may_be_slip(stated.value, computation.result) or _follows_otherwise(change):
        return None
    reason = f"The brief says {change.stated.mention.text}, but {computation}."
    # A round figure may be a rough one, though the brief does not say "about".
    rough = replace(stated, qualifiers=stated.qualifiers | {"about"})
    is_rough = stated.digits == 1 and overlap(computation.interval, stands_for(rough, stated.value))
    status = Status.NEEDS_REVIEW if is_rough else Status.CONTRADICTED
    verdict = _verdict(status, Rule.ARITHMETIC_DIFFERS, reason, computation)
    is_plain = (
        len(change.pairs) == 1 and not is_rough and not _runs_backwards(change, pair, vocabulary)
    )
    replacement = is_plain and respelled(change.stated, [computation.result], stated.step)
    if replacement and stated.dimension in RELATIVE:
        verdict = Correction(**dict(verdict), replacement=replacement)
    return pair, verdict


def _computations(change: Change, pair: Pair) -> list[Computation]:
    is_of_speed = CUES.says("changes.faster", change.words)
    relation = Relation(pair.ordered, pair.part, change.series is not None, is_of_speed)
    return computations(change.stated.quantity, pair.before.quantity, pair.after.quantity, relation)


def _follows_otherwise(change: Change) -> bool:
    """Whether another two values of the sentence give the figure, so that the pair was misread."""
    stated = change.stated
    others = [other for other in stated.neighbours[:_MOST_VALUES] if other is not stated.quantity]
    pairs = (
        Pair(replace(stated, quantity=one), replace(stated, quantity=other), ordered=False)
        for one, other in combinations(others, 2)
        if are_comparable(one, other)
    )
    known = {id(end.quantity) for pair in change.pairs for end in (pair.before, pair.after)}
    return any(
        computation.gives(stated.quantity)
        for pair in pairs
        if not {id(pair.before.quantity), id(pair.after.quantity)} <= known
        for computation in _computations(change, pair)
    )


def _holding(
    change: Change, pair: Pair, computation: Computation, vocabulary: Vocabulary
) -> Verdict:
    if not _runs_backwards(change, pair, vocabulary):
        return _verdict(Status.SUPPORTED, Rule.ARITHMETIC_HOLDS, f"{computation}.", computation)
    moved = "rises" if pair.after.quantity.value > pair.before.quantity.value else "falls"
    values = f"{pair.before.mention.text} → {pair.after.mention.text}"
    reason = f"The size is right, but the value {moved}: {values}."
    # The words for a cost are often loose, and `better` rests on our reading of the metric.
    stated = change.stated.quantity
    is_literal = stated.direction != "better" and _merit(pair, vocabulary) > 0
    status = Status.CONTRADICTED if is_literal or stated.is_signed else Status.NEEDS_REVIEW
    return _verdict(status, Rule.ARITHMETIC_DIRECTION, reason, computation)


def _runs_backwards(change: Change, pair: Pair, vocabulary: Vocabulary) -> bool:
    """Whether the values move against the stated direction."""
    stated, before, after = change.stated.quantity, pair.before.quantity, pair.after.quantity
    # Below zero, a rise may be of the value or of its size.
    is_negative = min(before.with_sign.value, after.with_sign.value) < 0
    merit = _merit(pair, vocabulary)
    # A factor is often of the inverse measure: a time is `2× faster`.
    is_loose = stated.dimension == "ratio" and merit > 0 and after.dimension not in RATES
    if not (pair.ordered and change.certain) or is_loose or is_negative:
        return False
    stated_merit = 0 if stated.inherits_metric else vocabulary.polarity(stated.metric)
    if after.value < before.value:
        return merit > 0 and stated.direction in ("up", "better")
    if stated.direction == "better":  # 提升 is also said of a cost that rises, but `faster` is not
        return after.value > before.value and merit < 0 < stated_merit
    # Beside a cost that rises, a fall may be that of the speed.
    is_of_it = merit > 0 or stated.is_signed or (stated_merit or merit) < 0
    return stated.direction == "down" and after.value > before.value and is_of_it


def _merit(pair: Pair, vocabulary: Vocabulary) -> int:
    """1 if more of the pair's measure is better, -1 if less is, else 0."""
    after = pair.after.quantity
    # More of a time or of money may be a gain, as an uptime or a saving is.
    is_gain = after.dimension in RATES or vocabulary.polarity(METRIC_OF.get(after.dimension)) > 0
    return 1 if is_gain else vocabulary.polarity(after.metric)


def _verdict(status: Status, rule: Rule, reason: str, computation: Computation) -> Verdict:
    evidence = [Evidence(source="computation", locator="arithmetic", quote=str(computation))]
    notes = [computation.note] if computation.note and status is Status.SUPPORTED else []
    return Verdict(status=status, rule=rule, reason=reason, notes=notes, evidence=evidence)


def _result(change: Change, pair: Pair, verdict: Verdict) -> CheckResult:
    figures = (pair.before, pair.after, change.stated)
    before, after, stated = (figure.mention.text for figure in figures)
    return CheckResult(
        kind=ClaimKind.ARITHMETIC,
        key="|".join(part for figure in figures for part in figure.quantity.key),
        text=f"{before} {'→' if pair.ordered else 'vs'} {after} ({stated})",
        mentions=[
            change.stated.mention,
            *(f.mention for f in figures[:2] if f.block == change.stated.block),
        ],
        sentence=change.stated.sentence,
        verdict=verdict,
    )
