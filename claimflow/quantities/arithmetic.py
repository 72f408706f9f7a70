"""Whether two values agree, through rounding, units and restatement. All tolerances are here."""

import math
import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from claimflow.quantities.quantity import BOUNDS, RELATIVE, Value
from claimflow.rules import Rule

V = TypeVar("V", bound=Value)
Interval = tuple[float, float]

# The tolerances, each as a share of the written value.
ROUNDING = 0.075
"""The most that plain rounding may move a value: 2× stands for 2.1×, and not for 2.4×."""
ROUGHLY = 0.13
"""The most that rounding may move a value after "about", or a value in words."""
TRUNCATION = 0.02
"""The most that dropping digits may move a value: 47% stands for 47.8%, and 1,200 for 1,217."""
BOUND = 0.3
"""How far past N a value may lie for "over N" to be a way of rounding it."""
RUN_TO_RUN = 0.05
"""How much two runs of a serving benchmark commonly differ."""
LENGTH_TOLERANCE = 0.1
"""How much two lengths of a prompt or a reply may differ and still be one condition."""
SLIP = 3
"""A slip lands within this factor of the truth. What is further off is about something else."""
SAME_ORDER = 20
"""Values of one thing differ by at most this factor."""

_BINARY = 1.024
_EXACT_COUNTS = 30
_FLOAT_ERROR = 1e-9
_PERCENTAGE_POINTS = re.compile(r"percent|百分|p\.?p|%", re.IGNORECASE)


class Agreement(NamedTuple):
    """How two values agree. It `is_exact` if no digit had to change."""

    rule: Rule
    is_exact: bool
    working: str = ""


def stands_for(value: Value, written: float) -> Interval:
    """The exact values that may fairly be written as `written`, one end of `value`."""
    size, coarse = abs(written), coarse_step(written, value.step)
    below = min(value.step / 2, ROUNDING * size)
    if value.step >= value.scale:  # the zeros of 1,200 may be padding, and that of 74.0 is not
        below = max(below, min(coarse / 2, TRUNCATION * size))
    if "about" in value.qualifiers or value.spelled:
        below = max(below, min(0.6 * coarse, ROUGHLY * size), TRUNCATION * size)
    above = max(below, min(0.99 * value.step, TRUNCATION * size))
    past_bound = min(max(coarse, 1) if value.spelled else coarse, BOUND * size)
    if "at_least" in value.qualifiers:
        above = max(above, past_bound)
    if "at_most" in value.qualifiers:
        below = max(below, past_bound)
    return written - below - _FLOAT_ERROR * size, written + above + _FLOAT_ERROR * size


def is_rounding(rough: Value, exact: Value) -> bool:
    """Whether `rough` may be a way of writing `exact`, or one end of it."""
    low, high = reaches(rough)
    ends = [low <= end <= high for end in (exact.value, exact.high)]
    return all(ends) if rough.is_range else any(ends)


def reaches(value: Value) -> Interval:
    """The exact values that `value` may stand for: `could_be`, with a bound's open side closed."""
    low, high = could_be(value)
    return max(low, value.value / (1 + 2 * BOUND) - value.step), min(
        high, value.high * (1 + 2 * BOUND) + value.step
    )


def could_be(value: Value) -> Interval:
    """The exact values that do not make `value` false. A bound is open on one side."""
    low = min(value.interval[0], stands_for(value, value.value)[0])
    high = max(value.interval[1], stands_for(value, value.high)[1])
    if "about" in value.qualifiers or value.spelled:
        low, high = min(low, value.value * (1 - ROUGHLY)), max(high, value.high * (1 + ROUGHLY))
    if "at_least" in value.qualifiers:
        high = math.inf
    if "at_most" in value.qualifiers:
        low = 0
    return low, high


def as_operand(value: Value) -> Interval:
    """The exact values that `value` may stand for in a calculation.

    A small count is exact. A width in bits is not, since a format's scales add to it.
    """
    if value.dimension == "number" and value.step == 1 and value.value < _EXACT_COUNTS:
        return value.value, value.value
    return reaches(value) if "about" in value.qualifiers else value.interval


def quotient(top: Value, bottom: Value) -> Interval:
    """The interval of `top / bottom`, given the rounding of both."""
    (low, high), (least, most) = as_operand(top), as_operand(bottom)
    return low / most, high / least if least > 0 else math.inf


def overlap(one: Interval, other: Interval) -> bool:
    return one[0] <= other[1] + _FLOAT_ERROR and other[0] <= one[1] + _FLOAT_ERROR


def is_near(value: Value, written: float, exact: float, slack: float = 0) -> bool:
    """Whether `exact`, give or take half of `slack`, may fairly be written as `written`."""
    low, high = stands_for(value, written)
    return low <= exact <= high or abs(written - exact) <= slack / 2


def compare(claim: Value, source: Value) -> Agreement | None:
    """How the claim gives the source's value, if it does. Direction and subject play no part."""
    about_equal = f"{source.plain} ≈ {claim.plain}"
    if _is_proportion(claim, source) or _is_proportion(source, claim):
        return Agreement(Rule.UNIT_CONVERTED, False, about_equal)
    if _is_abbreviated(claim, source) or _is_abbreviated(source, claim):
        return Agreement(Rule.VALUE_MATCHES, True)
    if not same_dimension(claim, source):
        return _restated(claim, source)
    if claim.is_range and not source.is_range:
        return None
    if source.is_range and not claim.is_range:
        if any(is_near(claim, claim.value, end) for end in (source.high, source.value)):
            return Agreement(Rule.RANGE_END, True)
        return _restated(claim, source)
    lacks_unit = claim.dimension != source.dimension or _lacks_multiplier(claim, source)
    scale = claim.scale / source.scale if lacks_unit else 1
    ends = ((claim.value, source.value * scale), (claim.high, source.high * scale))
    if all(math.isclose(ours, theirs) for ours, theirs in ends):
        if lacks_unit or math.isclose(claim.scale, source.scale):
            return Agreement(Rule.VALUE_MATCHES, True)
        return Agreement(Rule.UNIT_CONVERTED, True, f"{source.plain} = {claim.plain}")
    if not lacks_unit and _is_binary(claim, source):
        return Agreement(Rule.UNIT_CONVERTED, True, about_equal)
    # 95% may round a cell's bare 94.9, but a count of 2 does not round 2.1%.
    is_bare_result = source.dimension == "number" != claim.dimension and source.step < 1
    is_coarse = lacks_unit and claim.step / claim.scale >= 1 and not is_bare_result
    if is_coarse or _is_exact_count(claim, source):
        return None
    is_loose = source.spelled and source.dimension in RELATIVE and claim.digits < 3
    slack = source.step if is_loose else 0
    if all(is_near(claim, ours, theirs, slack) for ours, theirs in ends):
        return Agreement(Rule.ROUNDED, False, about_equal)
    return _restated(claim, source)


def same_dimension(one: Value, other: Value) -> bool:
    """Whether two values may be in one dimension.

    A result without a unit may be a per cent, points, or in the unit of a table's header.
    """
    if one.dimension == other.dimension:
        return True
    if {one.dimension, other.dimension} == {"points", "percent"}:
        return one.sense == other.sense == "level" and not is_percentage_points(one, other)
    bare = one if one.dimension == "number" else other
    if bare.dimension != "number" or bare.scale != 1 or bare.spelled:
        return False
    if "bits" in (one.dimension, other.dimension) or max(one.step, other.step) > 1:
        return bare.step < 1
    return bare.step < 1 or not bare.setting


def are_comparable(one: Value, other: Value) -> bool:
    """Whether a change from one value to the other can be worked out."""
    return one.dimension == other.dimension != "points" and not (one.is_range or other.is_range)


def are_complements(one: Value, other: Value) -> bool:
    """Whether one per cent is what the other leaves of the whole."""
    rest = abs(100 - one.value - other.value)
    return one.dimension == other.dimension == "percent" and rest <= min(one.step, other.step) / 2


def leaves_room(claim: Value, source: Value) -> bool:
    """Whether two values that do not agree could still both be true of one thing."""
    if claim.dimension != source.dimension:
        return False
    is_increase = claim.may_be_increase and math.isclose(claim.high + 1, source.high)
    if is_increase or are_complements(claim, source) or _is_from_other_side(claim, source):
        return True
    if source.spelled and source.dimension in RELATIVE and claim.digits > 2:
        return True
    shared = claim.qualifiers & source.qualifiers & BOUNDS
    if shared:
        return abs(claim.value - source.value) <= BOUND / 2 * source.value
    if source.is_range:
        ends = ((claim.value, source.value), (claim.high, source.high))
        is_rounded = all(abs(a - b) <= coarse_step(a, claim.step) / 2 for a, b in ends)
        if claim.is_range and (is_rounded or compare(source, claim)):
            return True
        is_inside = source.value <= claim.value and claim.high <= source.high
        return is_inside and not claim.is_range and not claim.qualifiers & {"up_to", "reaching"}
    low, high = could_be(source)
    if claim.step < source.step and source.digits > 1:  # the source may have cut 17.6 to 17
        high = max(high, source.high + 0.99 * source.step)
    is_within = (
        low <= claim.high <= (high if source.spelled else min(high, source.high * (1 + BOUND)))
    )
    is_loose = claim.spelled or claim.qualifiers & BOUNDS
    return is_within or bool(is_loose and overlap(could_be(claim), (source.value, source.high)))


def is_percentage_points(*values: Value) -> bool:
    """Whether any value is written as percentage points. Plain points may be those of a score."""
    return any(v.dimension == "points" and _PERCENTAGE_POINTS.search(v.plain) for v in values)


def factors(value: Value, written: float) -> list[float]:
    """The ratios of larger to smaller that a relative value may stand for: 20% less is 1.25."""
    if written <= 0 or value.dimension not in ("ratio", "percent"):
        return []
    if value.dimension == "ratio":
        return [max(written, 1 / written)]
    part = written / 100
    if value.sense != "change":
        return [max(part, 1 / part)] if _is_part(value) else []
    grown = [1 + part] if value.direction != "down" or part >= 1 else []
    shrunk = [1 / (1 - part)] if value.direction != "up" and part < 1 else []
    return grown + shrunk


def written_as(value: Value, factor: float) -> list[float]:
    """What `value` would show for a ratio of larger to smaller. The inverse of `factors`."""
    if value.dimension == "ratio":
        return [factor if value.value >= 1 else 1 / factor]
    if value.dimension != "percent":
        return []
    if value.sense != "change":
        return [100 / factor, 100 * factor] if _is_part(value) else []
    grown = [100 * (factor - 1)] if value.direction != "down" else []
    shrunk = [100 * (1 - 1 / factor)] if value.direction != "up" else []
    return grown + shrunk


def _in_form_of(claim: Value, source: Value, end: float) -> list[float]:
    """What one end of the source's change would be if it were written as the claim is."""
    return [value for factor in factors(source, end) for value in written_as(claim, factor)]


def _restated(claim: Value, source: Value) -> Agreement | None:
    """The agreement of one change in two forms: 1.6× as 60% more, 20% of the size as 80% less."""
    if (claim.dimension, claim.sense) == (source.dimension, source.sense):
        return None
    if claim.is_range and not source.is_range:
        return None

    def agrees(written: float, end: float) -> bool:
        # How far the source's own rounding reaches once it is a ratio.
        spread = min(source.step / (end or 1), TRUNCATION) if claim.dimension == "ratio" else 0
        return any(
            is_near(claim, written, restated, slack=restated * spread)
            for restated in _in_form_of(claim, source, end)
        )

    ends = {source.value, source.high}
    if all(any(agrees(written, end) for end in ends) for written in {claim.value, claim.high}):
        return Agreement(Rule.RESTATED, False, f"{source.plain} ≈ {claim.plain}")
    return None


@lru_cache(maxsize=4096)
def coarse_step(value: float, step: float) -> float:
    """The step if trailing zeros are not significant, and a final 5 marks a half."""
    if value <= 0:
        return step
    while step * 10 <= value and math.isclose(value / step / 10, round(value / step / 10)):
        if step < 1 <= value and not math.isclose(value, round(value)):
            break
        step *= 10
    return step * 5 if value >= 15 * step and round(value / step) % 5 == 0 else step


def _lacks_multiplier(one: Value, other: Value) -> bool:
    """Whether one of two numbers is a bare decimal, as a cell's 6.9 is beside 6.9B."""
    bare = one if one.scale == 1 else other
    return one.dimension == "number" and bare.scale == 1 and bare.step < 1


def _is_exact_count(claim: Value, source: Value) -> bool:
    whole = claim.dimension in ("number", "bits") and min(claim.step, source.step) >= 1
    return whole and source.value < _EXACT_COUNTS and not claim.qualifiers


def _is_abbreviated(short: Value, full: Value) -> bool:
    """Whether a size gives only the first letter of the other's unit, as `24G` does of 24 GB."""
    is_prefix = short.dimension == "number" and full.unit[:1] == short.plain[-1]
    return is_prefix and full.dimension == "bytes" and short.interval == full.interval


def as_binary(size: V) -> V:
    """A size in bytes, where each prefix stands for 1,024 and not for 1,000."""
    factor = _BINARY ** round(math.log(size.scale, 1000))
    return replace(
        size, value=size.value * factor, high=size.high * factor, step=size.step * factor
    )


def _is_binary(claim: Value, source: Value) -> bool:
    """Whether one is the other counted in 1,024s: 32K and 32,768, or 1.5 GiB and 1.61 GB."""
    if ("iB" in claim.plain) != ("iB" in source.plain):
        ours, theirs = (as_binary(one) if "iB" in one.plain else one for one in (claim, source))
        if overlap(ours.interval, theirs.interval):
            return True
    if claim.dimension not in ("number", "bytes", "bandwidth") or claim.scale == source.scale:
        return False
    low, high = sorted((claim.value, source.value))
    return math.isclose(low * _BINARY, high, rel_tol=1e-3)


def _is_from_other_side(claim: Value, source: Value) -> bool:
    """Whether two changes are one if the sides are swapped, as 25% more and 20% less are."""
    are_changes = all(one.sense == "change" and not one.is_range for one in (claim, source))
    is_swapped = (claim.direction == "down") != (source.direction == "down")
    restated = _in_form_of(claim, source, source.value) if are_changes and is_swapped else []
    return any(is_near(claim, claim.value, value) for value in restated)


def _is_part(value: Value) -> bool:
    return value.sense == "share" or value.fraction or (value.remains and value.direction == "down")


def _is_proportion(percent: Value, number: Value) -> bool:
    """Whether a bare number is a per cent written as a proportion, as 0.038 is for 3.8%."""
    if percent.dimension != "percent" or number.dimension != "number" or number.high > 1:
        return False
    error = max(abs(percent.value - 100 * number.value), abs(percent.high - 100 * number.high))
    return number.step < 0.1 and error <= min(percent.step / 2, TRUNCATION * percent.value)
