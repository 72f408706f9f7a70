"""The ways in which a stated change can follow from two values, worked by intervals."""

from collections.abc import Iterator
from typing import NamedTuple

from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Change, Pair
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import Interval, as_binary, as_operand, quotient


class Computation(NamedTuple):
    """A formula with its `result` from the values as written, and its `interval` from rounding."""

    formula: str
    result: float
    interval: Interval
    suffix: str
    note: str = ""

    def __str__(self) -> str:
        low, high = (f"{end:.3g}" if end < 1000 else f"{end:,.0f}" for end in self.interval)
        spread = f" ({low}–{high} within rounding)" if low != high else ""
        result = f"{self.result:.4g}" if self.result < 1e4 else f"{self.result:,.0f}"
        return f"{self.formula} = {result}{self.suffix}{spread}"


def computations(change: Change, pair: Pair) -> list[Computation]:
    """The computations that could give a stated change from two values, the plainest first."""
    before, after = pair.before.quantity.with_sign, pair.after.quantity.with_sign
    found = _of_values(change, pair, before, after)
    if after.dimension == before.dimension == "bytes" and before.scale != after.scale:
        in_binary = _of_values(change, pair, as_binary(before), as_binary(after))
        found += [one._replace(note="read with 1,024 to each prefix") for one in in_binary]
    return found


def _of_values(change: Change, pair: Pair, before: Quantity, after: Quantity) -> list[Computation]:
    stated = change.stated.quantity
    if min(before.value, after.value) <= 0:
        is_difference = stated.dimension in ("points", after.dimension)
        return list(_differences(stated, before, after)) if is_difference else []
    if not pair.ordered and (stated.direction == "down") == (before.value < after.value):
        before, after = after, before
    found: list[Computation] = []
    if pair.part:
        whole, part = pair.before.quantity, pair.after.quantity
        ways = [_share(whole, part), _relative(whole, part)]
        return ways if stated.dimension == "percent" else []
    if stated.dimension == "percent":
        found += _percentages(change, before, after, pair.ordered)
    in_a_table = change.series is not None
    if stated.dimension == "ratio" or (stated.dimension == "number" and in_a_table):
        found += _ratios(change, before, after)
    if stated.dimension in ("points", "number", after.dimension):
        found = (
            [*_differences(stated, before, after), *found]
            if stated.dimension == "number"
            else [*found, *_differences(stated, before, after)]
        )
    elif stated.dimension == "percent" and after.dimension == "number" and after.step < 1:
        # Two scores, whose difference is in points.
        found += _differences(stated, before, after)
    return found


def _percentages(
    change: Change, before: Quantity, after: Quantity, ordered: bool
) -> Iterator[Computation]:
    stated = change.stated.quantity
    if stated.sense == "share":
        yield _share(before, after)
        if "level" in stated.explicit:
            return
    yield _relative(before, after)
    if not stated.direction:
        yield _share(before, after)
    if not ordered and not stated.direction:
        yield _relative(after, before)
        yield _share(after, before)
    if after.value < before.value and (
        stated.direction in ("up", "better") or CUES.says("changes.faster", change.words)
    ):
        yield _relative(after, before)._replace(note="read as a gain in speed")


def _relative(before: Quantity, after: Quantity) -> Computation:
    low, high = (100 * (end - 1) for end in quotient(after, before))
    formula = f"|{after.text} − {before.text}| / {before.text}"
    return Computation(
        formula, 100 * abs(after.value / before.value - 1), _magnitude(low, high), "%"
    )


def _share(whole: Quantity, part: Quantity) -> Computation:
    low, high = quotient(part, whole)
    return Computation(
        f"{part.text} / {whole.text}", 100 * part.value / whole.value, (100 * low, 100 * high), "%"
    )


def _ratios(change: Change, before: Quantity, after: Quantity) -> Iterator[Computation]:
    small, large = sorted((before, after), key=lambda quantity: quantity.value)
    top, bottom = (small, large) if change.stated.quantity.value < 1 else (large, small)
    ratio = Computation(
        f"{top.text} / {bottom.text}", top.value / bottom.value, quotient(top, bottom), "×"
    )
    yield ratio
    if change.stated.quantity.may_be_increase:
        low, high = quotient(large, small)
        formula = f"{large.text} / {small.text} − 1"
        yield Computation(
            formula,
            large.value / small.value - 1,
            (low - 1, high - 1),
            "×",
            "read as the increase, not the factor",
        )


def _differences(stated: Quantity, before: Quantity, after: Quantity) -> Iterator[Computation]:
    (low, high), (least, most) = as_operand(after), as_operand(before)
    # A bare difference is in the unit of the values beside it.
    scale = after.scale if stated.dimension == "number" != after.dimension else 1.0
    interval = _magnitude((low - most) / scale, (high - least) / scale)
    in_points = "percent" in (after.dimension, stated.dimension)
    is_per_cent = in_points and stated.dimension == "percent"
    note = "the difference is in points, not per cent" if is_per_cent else ""
    is_scaled = stated.dimension != "number" and stated.scale != 1
    suffix = " points" if in_points else " (in base units)" if is_scaled else ""
    yield Computation(
        f"|{after.text} − {before.text}|",
        abs(after.value - before.value) / scale,
        interval,
        suffix,
        note,
    )


def _magnitude(low: float, high: float) -> Interval:
    return (0 if low < 0 < high else min(abs(low), abs(high))), max(abs(low), abs(high))
