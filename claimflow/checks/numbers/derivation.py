"""Values that follow from two of the source's own numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from claimflow.checks.numbers.alignment import affinity
from claimflow.checks.numbers.identity import Fit, fit, metrics_of
from claimflow.checks.numbers.records import Finding, Stated
from claimflow.checks.numbers.values import compare, is_near, written_as
from claimflow.checks.numbers.wording import flipped
from claimflow.model import Status
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import Direction

_MOST_CANDIDATES = 24
_PART_OF = (["of"], ["out", "of"], ["of", "the"], ["out", "of", "the"], ["/"])
_SCORES = ("percent", "number")

Derived = tuple[float, str]


def derive(quantity: Quantity, stated: Stated) -> Finding | None:
    fitting = [q for q in stated.quantities if fit(quantity, q, stated) > Fit.DIFFERENT]
    fitting.sort(key=lambda q: affinity(quantity, q, stated), reverse=True)
    fitting = fitting[:_MOST_CANDIDATES]
    if quantity.is_range:
        return _span(quantity, fitting)
    for pair in combinations(fitting, 2):
        if _comparable(*pair, stated):
            for value, working in from_pair(quantity, *pair):
                if is_near(quantity, quantity.value, value):
                    return _moves_otherwise(quantity, pair, stated) or _found(working, *pair)
    # A value that the source states for something else is a mix-up, however it could be derived.
    is_stated = any(compare(quantity, source) for source in stated.quantities)
    for pair in () if is_stated else pairwise(stated.quantities):
        for value, working in _of_counts(quantity, *pair, stated):
            if is_near(quantity, quantity.value, value):
                return _found(working, *pair)
    for source in (q for q in fitting if fit(quantity, q, stated) >= Fit.AKIN):
        for value, working in _complement(quantity, source):
            if is_near(quantity, quantity.value, value):
                return _found(working, source)
    return None


def _found(working: str, *sources: Quantity) -> Finding:
    reason = f"It follows from the source's own numbers: {working}."
    return Finding(Status.SUPPORTED, "derived", reason, sources, working=working)


def _moves_otherwise(claim: Quantity, pair: Sequence[Quantity], stated: Stated) -> Finding | None:
    """A change from A to B has a direction, which the claim must share."""
    end = next((quantity for quantity in pair if quantity.origin in pair), None)
    if end is None or end.origin is None or claim.baseline & stated.proposed:
        return None
    direction: Direction = "up" if end.value > end.origin.value else "down"
    change = replace(
        end,
        plain=f"{end.origin.plain} → {end.plain}",
        sense="change",
        direction=direction,
        directions=frozenset({direction}),
        metrics=metrics_of(end),
    )
    fault = flipped(claim, change, stated.vocabulary) if end.baseline >= claim.baseline else None
    return replace(fault, quantities=pair) if fault else None


def _comparable(one: Quantity, other: Quantity, stated: Stated) -> bool:
    if one.dimension != other.dimension or one.is_range or other.is_range:
        return False
    if min(one.value, other.value) <= 0 or one.value == other.value:
        return False
    if one.origin == other or other.origin == one:
        return True
    if one.setting or other.setting:
        return one.sentence == other.sentence and one.noun[-1:] == other.noun[-1:]
    if one.sense != other.sense and one.dimension == "percent":
        return False
    ours, theirs = metrics_of(one), metrics_of(other)
    if ours and theirs:
        return stated.vocabulary.related(ours[0], theirs[0])
    return one.sentence == other.sentence


def from_pair(claim: Quantity, one: Quantity, other: Quantity) -> Iterator[Derived]:
    """What the claim would show as the difference or the ratio of two values."""
    small, large = sorted((one, other), key=lambda quantity: quantity.value)
    if _may_be_difference(claim, large):
        difference = large.value - small.value
        yield difference, f"{large.plain} − {small.plain} = {difference / claim.scale:.4g}"
        if claim.dimension == "points" and large.dimension == "number" and large.value <= 1:
            yield 100 * difference, f"{large.plain} − {small.plain} = {100 * difference:.4g} points"
    if large.dimension == "percent" and large.sense == "change":
        return
    factor = large.value / small.value
    working = f"{large.plain} / {small.plain} = {factor:.4g}"
    for value in written_as(claim, factor):
        yield value, working if claim.dimension == "ratio" else f"{working}, or {value:.3g}%"


def _may_be_difference(claim: Quantity, source: Quantity) -> bool:
    is_change = claim.sense == "change" and claim.dimension != "ratio"
    if claim.dimension == source.dimension:
        return is_change or claim.dimension == "points"
    in_points = claim.dimension == "points" or (is_change and claim.dimension in _SCORES)
    return in_points and source.dimension in _SCORES and not source.setting


def _of_counts(
    claim: Quantity, one: Quantity, other: Quantity, stated: Stated
) -> Iterator[Derived]:
    """`12 of 15` as a per cent, and the sum of `100 easy and 20 hard cases`."""
    passage = stated.places[id(one)]
    if {one.dimension, other.dimension} != {"number"} or passage is not stated.places[id(other)]:
        return
    between = passage.text[one.end : other.start].split()
    if claim.dimension == "percent" and claim.sense != "change" and between in _PART_OF:
        share = 100 * one.value / max(other.value, 1)
        yield share, f"{one.plain} / {other.plain} = {share:.3g}%"
    is_counted = claim.noun and {*claim.noun} & {*other.noun}
    is_alike = one.noun[-1:] == other.noun[-1:] or between[1:] == ["and"]
    if is_counted and is_alike and between[-1:] == ["and"] and one.sentence == other.sentence:
        total = one.value + other.value
        yield total, f"{one.plain} + {other.plain} = {total:g}"


def _complement(claim: Quantity, source: Quantity) -> Iterator[Derived]:
    """Within 3% of a level is 97% of it, and 20% kept is 80% dropped."""
    is_part = {claim.dimension, source.dimension} == {"percent"} and source.value < 100
    if is_part and not source.is_range and claim.sense != source.sense and claim.direction != "up":
        yield 100 - source.value, f"100% − {source.plain} = {100 - source.value:.4g}%"


def _span(claim: Quantity, fitting: list[Quantity]) -> Finding | None:
    """A range whose ends are two results of the source."""
    ends = []
    for written in (claim.value, claim.high):
        holders = (
            source
            for source in fitting
            if source.dimension == claim.dimension and not compare(claim, source)
            if any(is_near(claim, written, end) for end in (source.value, source.high))
        )
        if (source := next(holders, None)) is None:
            return None
        ends.append(source)
    return _found(f"{ends[0].plain} to {ends[1].plain}", *ends)
