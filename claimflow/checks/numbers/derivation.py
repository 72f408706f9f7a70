"""Values that follow from two figures of a source."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import is_near, written_as
from claimflow.quantities.figure import Figure
from claimflow.quantities.quantity import Value

_PART_OF = ("of", "out of", "of the", "out of the", "/")
_SCORES = ("percent", "number")


class Derivation(NamedTuple):
    operands: tuple[Figure, Figure]
    working: str


def derivations(claim: Quantity, figures: Sequence[Figure]) -> Iterator[Derivation]:
    """Each pair of comparable figures whose difference, ratio, share, sum or span is the claim."""
    for one, other in combinations(figures, 2):
        for value, working in _results(claim, one, other):
            if is_near(claim, claim.high, value):
                yield Derivation((one, other), working)


def _results(claim: Quantity, one: Figure, other: Figure) -> Iterator[tuple[float, str]]:
    if one.sentence is other.sentence and not (one.table or claim.is_range):
        yield from _from_level_and_gap(claim, one.quantity, other.quantity)
        yield from _from_level_and_gap(claim, other.quantity, one.quantity)
    small, large = sorted((one.quantity, other.quantity), key=lambda quantity: quantity.value)
    if small.dimension != large.dimension or not 0 < small.value <= large.value:
        return
    if claim.is_range:
        if claim.dimension == small.dimension and is_near(claim, claim.value, small.value):
            yield large.high, f"{small.plain} to {large.plain}"
        return
    if small.value < large.value and _are_comparable(one, other):
        yield from _from_pair(claim, small, large)
    if small.dimension == "number" and one.sentence is other.sentence and not one.table:
        yield from _from_counts(claim, small, large, one.sentence)


def _are_comparable(one: Figure, other: Figure) -> bool:
    ours, theirs = one.quantity, other.quantity
    if ours.is_range or theirs.is_range:
        return False
    if one.table or other.table:
        return one.table == other.table and (one.row == other.row or one.column == other.column)
    if ours.baseline_value is theirs or theirs.baseline_value is ours:
        return True
    if ours.dimension == "ratio":  # two speed-ups of prose are seldom of one thing
        return False
    if ours.setting or theirs.setting:
        return one.sentence is other.sentence and ours.noun[-1:] == theirs.noun[-1:]
    is_same_metric = bool(ours.metric) and ours.metric == theirs.metric
    is_alike = ours.sense == theirs.sense or ours.dimension != "percent"
    return is_alike and (is_same_metric or one.sentence is other.sentence)


def _from_pair(claim: Quantity, small: Value, large: Value) -> Iterator[tuple[float, str]]:
    if _may_be_difference(claim, large) and "relative" not in claim.own:
        difference, formula = large.value - small.value, f"{large.plain} − {small.plain}"
        yield difference, f"{formula} = {difference / claim.scale:.4g}"
        if claim.dimension in ("points", "percent") and large.value <= 1:
            yield 100 * difference, f"{formula} = {100 * difference:.4g} points"
    if large.dimension == "percent" and large.sense == "change":
        return
    factor = large.value / small.value
    working = f"{large.plain} / {small.plain} = {factor:.4g}"
    for value in written_as(claim, factor):
        yield value, working if claim.dimension == "ratio" else f"{working}, or {value:.3g}%"


def _from_level_and_gap(claim: Value, level: Value, gap: Value) -> Iterator[tuple[float, str]]:
    """The baseline that a level and its gap imply, as in `83.8%, 3.7 points above the baseline`."""
    is_level = claim.sense != "change" != level.sense and claim.dimension == level.dimension
    if is_level and _may_be_difference(gap, level) and gap.direction and claim.digits > 2:
        is_lead = gap.direction in ("up", "better")
        start = level.value - gap.value if is_lead else level.value + gap.value
        sign, size = "−" if is_lead else "+", gap.plain.lstrip("+-−")
        yield start, f"{level.plain} {sign} {size} = {start:.4g}"


def _may_be_difference(claim: Value, source: Value) -> bool:
    is_change = claim.sense == "change" and claim.dimension != "ratio"
    if claim.dimension == source.dimension:
        return is_change or claim.dimension == "points"
    in_points = claim.dimension == "points" or (is_change and claim.dimension in _SCORES)
    return in_points and source.dimension in _SCORES and not source.setting


def _from_counts(
    claim: Quantity, small: Quantity, large: Quantity, sentence: str
) -> Iterator[tuple[float, str]]:
    """The values from two counts: `12 of 15` as a per cent, the sum of `100 easy and 20 hard`."""
    between = sentence[min(small.end, large.end) : max(small.start, large.start)].strip()
    if claim.dimension == "percent" and claim.sense != "change" and between in _PART_OF:
        share = 100 * small.value / large.value
        yield share, f"{small.plain} / {large.plain} = {share:.3g}%"
    is_counted = {*claim.noun} & {*small.noun, *large.noun}
    if is_counted and between.endswith(" and") and between.count(" ") < 4:
        total = small.value + large.value
        yield total, f"{small.plain} + {large.plain} = {total:g}"
