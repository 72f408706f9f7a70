"""Whether two quantities have the same value, through rounding, units and restatement."""

import math
import re
from typing import NamedTuple

from claimflow.quantities import Quantity
from claimflow.quantities.quantity import RELATIVE

# The most that rounding may move a value: as written, and after "about".
_ROUNDING = 0.075
_ROUGHLY = 0.13
_TRUNCATION = 0.02
# How far past its bound a value may lie for "over N" to be a way of rounding it.
_BOUND = 0.3
_BINARY = 1.024
_SAME_ORDER = 200
_SAME_COUNT_ORDER = 20
_PERCENTAGE_POINTS = re.compile(r"percent|百分|p\.?p|%", re.IGNORECASE)


class Agreement(NamedTuple):
    rule: str
    closeness: float
    """1 for the same digits, less for each liberty taken."""
    working: str = ""


def compare(claim: Quantity, source: Quantity) -> Agreement | None:
    """Direction, qualifier and subject play no part here."""
    if _is_proportion(claim, source) or _is_proportion(source, claim):
        return Agreement("unit-converted", 0.7, f"{source.plain} ≈ {claim.plain}")
    if not _same_dimension(claim, source):
        return _restated(claim, source)
    if claim.is_range and not source.is_range:
        return None
    if source.is_range and not claim.is_range:
        ends = (source.high, source.value)
        if any(is_near(claim, claim.value, end) for end in ends):
            return Agreement("range-end", 0.8)
        return _restated(claim, source)
    bare = claim.dimension != source.dimension
    scale = claim.scale / source.scale if bare else 1
    ends_of = ((claim.value, source.value * scale), (claim.high, source.high * scale))
    if all(math.isclose(ours, theirs, rel_tol=1e-9) for ours, theirs in ends_of):
        if bare or math.isclose(claim.scale, source.scale):
            return Agreement("value-matches", 0.8 if bare else 1)
        return Agreement("unit-converted", 1, f"{source.plain} = {claim.plain}")
    if not bare and _is_binary(claim, source):
        return Agreement("unit-converted", 0.9, f"{source.plain} ≈ {claim.plain}")
    if _is_exact_count(claim, source) or (bare and claim.step / claim.scale >= 1):
        return None
    slack = source.step if source.spelled and source.dimension in ("ratio", "percent") else 0
    if all(is_near(claim, ours, theirs, slack=slack) for ours, theirs in ends_of):
        return Agreement("rounded", 0.6, f"{source.plain} ≈ {claim.plain}")
    return _restated(claim, source)


def is_near(claim: Quantity, written: float, exact: float, slack: float = 0) -> bool:
    """Whether `exact` may fairly be written as `written`, given the claim's qualifier."""
    error, size = abs(written - exact), max(abs(exact), 1e-12)
    if error <= slack / 2 + 1e-9 * size:
        return True
    if error <= claim.step / 2 * (1 + 1e-9) and error <= _ROUNDING * size:
        return True
    if written < exact < written + claim.step and error <= _TRUNCATION * size:
        return True
    coarse = _coarse_step(written, claim.step)
    reach = max(coarse, 1) if claim.spelled else coarse
    if "at_least" in claim.qualifiers and written < exact:
        return error <= min(reach, _BOUND * size)
    if "at_most" in claim.qualifiers and written > exact:
        return error <= min(reach, _BOUND * written)
    if "about" in claim.qualifiers or claim.spelled:
        return error <= min(coarse * 0.6, _ROUGHLY * size) or error <= _TRUNCATION * size
    return error <= coarse / 2 and error <= _TRUNCATION * size


def _coarse_step(value: float, step: float) -> float:
    """The step if trailing zeros are not significant, and a final 5 marks a half."""
    if value <= 0:
        return step
    while step * 10 <= value and math.isclose(value / step / 10, round(value / step / 10)):
        if step < 1 <= value and not math.isclose(value, round(value)):
            break
        step *= 10
    return step * 5 if value >= 15 * step and round(value / step) % 5 == 0 else step


def _same_dimension(claim: Quantity, source: Quantity) -> bool:
    """A result without a unit may be a per cent, points, or the unit of a table's header."""
    if claim.dimension == source.dimension:
        return True
    if {claim.dimension, source.dimension} == {"points", "percent"}:
        return claim.sense == source.sense == "level" and not is_percentage_points(claim, source)
    bare = [q for q in (claim, source) if q.dimension == "number"]
    if not bare or bare[0].scale != 1 or bare[0].spelled:
        return False
    if "bits" in (claim.dimension, source.dimension) or max(claim.step, source.step) > 1:
        return bare[0].step < 1
    return bare[0].step < 1 or not (bare[0].setting or bare[0].noun)


def _is_exact_count(claim: Quantity, source: Quantity) -> bool:
    whole = claim.dimension in ("number", "bits") and min(claim.step, source.step) >= 1
    return whole and source.value < 30 and not claim.qualifiers


def _is_binary(claim: Quantity, source: Quantity) -> bool:
    if claim.dimension not in ("number", "bytes", "bandwidth") or claim.scale == source.scale:
        return False
    low, high = sorted((claim.value, source.value))
    return math.isclose(low * _BINARY, high, rel_tol=1e-3)


def _is_part(quantity: Quantity) -> bool:
    is_left = quantity.remains and quantity.direction == "down" and not quantity.origin
    return quantity.sense == "share" or quantity.fraction or is_left


def factors(quantity: Quantity, value: float) -> list[float]:
    """The ratios of larger to smaller that a relative value may stand for."""
    if value <= 0:
        return []
    if quantity.dimension == "ratio":
        return [max(value, 1 / value)]
    if quantity.dimension != "percent":
        return []
    part = value / 100
    if quantity.sense != "change":
        return [max(part, 1 / part)] if _is_part(quantity) else []
    grown = [1 + part] if quantity.direction != "down" or part >= 1 else []
    shrunk = [1 / (1 - part)] if quantity.direction != "up" and part < 1 else []
    return grown + shrunk


def written_as(claim: Quantity, factor: float) -> list[float]:
    """The values that the claim would show for a ratio of larger to smaller."""
    if claim.dimension == "ratio":
        return [factor if claim.value >= 1 else 1 / factor]
    if claim.dimension != "percent":
        return []
    if claim.sense != "change":
        return [100 / factor, 100 * factor] if _is_part(claim) else []
    grown = [100 * (factor - 1)] if claim.direction != "down" else []
    shrunk = [100 * (1 - 1 / factor)] if claim.direction != "up" else []
    return grown + shrunk


def _restated(claim: Quantity, source: Quantity) -> Agreement | None:
    """1.6× as 60% more, a tenth as 10× less, 20% of the size as 80% less."""
    if (claim.dimension, claim.sense) == (source.dimension, source.sense):
        return None
    if claim.is_range and not source.is_range:
        return None

    def agrees(written: float, value: float) -> bool:
        return any(
            is_near(claim, written, restated, slack=_spread(claim, source, value, restated))
            for factor in factors(source, value)
            for restated in written_as(claim, factor)
        )

    ends = (source.value, source.high)
    if all(any(agrees(written, end) for end in ends) for written in (claim.value, claim.high)):
        return Agreement("restated", 0.5, f"{source.plain} ≈ {claim.plain}")
    return None


def _spread(claim: Quantity, source: Quantity, value: float, restated: float) -> float:
    """How far the source's own rounding reaches once restated, at most 2%."""
    relative = min(source.step / value, _TRUNCATION)
    return restated * relative if claim.dimension == "ratio" else 0


def leaves_room(claim: Quantity, source: Quantity) -> bool:
    """Whether both could be true of one thing, although the source does not give the value."""
    if claim.dimension != source.dimension:
        return False
    if claim.dimension == "percent" and math.isclose(claim.value + source.value, 100):
        return True
    low, high = source.interval
    if source.is_range and low <= claim.value and claim.high <= high:
        return not claim.qualifiers & {"up_to", "reaching"}
    error = abs(claim.high - source.high) / max(source.high, 1e-12)
    is_finer = claim.step < source.step and low <= claim.high <= high
    if (is_finer and error <= _ROUGHLY / 2) or (
        "about" in source.qualifiers and error <= _ROUNDING
    ):
        return True
    if "at_least" in source.qualifiers and claim.value > source.value:
        return "at_least" not in claim.qualifiers and error <= _BOUND
    if "at_most" in source.qualifiers and claim.high < source.high:
        return "at_most" not in claim.qualifiers
    if "at_least" in claim.qualifiers and claim.value < source.value:
        return "at_least" not in source.qualifiers or error <= _BOUND / 2
    if "at_most" in claim.qualifiers and claim.value > source.high:
        return "at_most" not in source.qualifiers or error <= _BOUND
    return False


def _is_proportion(percent: Quantity, number: Quantity) -> bool:
    """Whether the two are as 3.8% and 0.038."""
    if (percent.dimension, number.dimension) != ("percent", "number") or number.high > 1:
        return False
    error = max(abs(percent.value - 100 * number.value), abs(percent.high - 100 * number.high))
    return number.step < 0.1 and error <= min(percent.step / 2, _TRUNCATION * percent.value)


def is_percentage_points(*quantities: Quantity) -> bool:
    """Whether one of them says so in full. Plain points may be those of a score."""
    return any(q.dimension == "points" and _PERCENTAGE_POINTS.search(q.plain) for q in quantities)


def same_order(one: Quantity, other: Quantity) -> bool:
    """Whether two values of one dimension are near enough to be of one kind of thing."""
    if one.dimension in RELATIVE:
        return True
    low, high = sorted((one.value, other.value))
    return high <= low * (_SAME_COUNT_ORDER if one.dimension == "number" else _SAME_ORDER)
