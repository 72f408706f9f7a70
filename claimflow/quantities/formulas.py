"""The ways in which a stated change can follow from two values, worked by intervals."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from claimflow.quantities.arithmetic import (
    Interval,
    as_binary,
    as_operand,
    overlap,
    quotient,
    reaches,
)
from claimflow.quantities.quantity import RELATIVE, Quantity


class Relation(NamedTuple):
    """What a text says of two values and their change, beyond the three quantities."""

    ordered: bool = False
    """The first is the starting value."""
    part: bool = False
    """The first is the whole, and the second a part of it."""
    in_a_table: bool = False
    """The change has a column, where a bare number may be a ratio."""
    is_of_speed: bool = False
    """The change is worded as `faster`, though the values may be times."""


class Computation(NamedTuple):
    """A formula with its `result` from the values as written, and its `interval` from rounding."""

    formula: str
    result: float
    interval: Interval
    suffix: str
    note: str = ""

    def gives(self, stated: Quantity) -> bool:
        return overlap(self.interval, reaches(stated))

    def __str__(self) -> str:
        low, high = (f"{end:.3g}" if end < 1000 else f"{end:,.0f}" for end in self.interval)
        spread = f" ({low}–{high} within rounding)" if low != high else ""
        result = f"{self.result:.4g}" if self.result < 1e4 else f"{self.result:,.0f}"
        return f"{self.formula} = {result}{self.suffix}{spread}"


def follows_from(stated: Quantity, one: Quantity, other: Quantity) -> Computation | None:
    """The computation by which two values, in either order, give a change, if there is one."""
    is_change = stated.dimension in RELATIVE or stated.sense == "change"
    is_pair = one.dimension == other.dimension and one.value != other.value
    if not (is_change and is_pair) or stated.value in (one.value, other.value):
        return None
    small, large = sorted((one, other), key=lambda quantity: quantity.value)
    return next(
        (c for c in computations(stated, large, small, Relation()) if c.gives(stated)), None
    )


def inputs_of(stated: Quantity, values: Sequence[Quantity]) -> Iterator[tuple[Quantity, Quantity]]:
    """The pairs of these values from which a change follows."""
    return (pair for pair in combinations(values, 2) if follows_from(stated, *pair))


def computations(
    stated: Quantity, before: Quantity, after: Quantity, relation: Relation
) -> list[Computation]:
    """The computations that could give a stated change from two values, the plainest first."""
    before, after = before.with_sign, after.with_sign
    found = _of_values(stated, before, after, relation)
    if after.dimension == before.dimension == "bytes" and before.scale != after.scale:
        in_binary = _of_values(stated, as_binary(before), as_binary(after), relation)
        found += [one._replace(note="read with 1,024 to each prefix") for one in in_binary]
    return found


def _of_values(
    stated: Quantity, before: Quantity, after: Quantity, relation: Relation
) -> list[Computation]:
    if min(before.value, after.value) <= 0:
        is_difference = stated.dimension in ("points", after.dimension)
        return list(_differences(stated, before, after)) if is_difference else []
    if relation.part:
        ways = [_share(before, after), _relative(before, after)]
        return ways if stated.dimension == "percent" else []
    if not relation.ordered and (stated.direction == "down") == (before.value < after.value):
        before, after = after, before
    found: list[Computation] = []
    if stated.dimension == "percent":
        found += _percentages(stated, before, after, relation)
    if stated.dimension == "ratio" or (stated.dimension == "number" and relation.in_a_table):
        found += _ratios(stated, before, after)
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
    stated: Quantity, before: Quantity, after: Quantity, relation: Relation
) -> Iterator[Computation]:
    if stated.sense == "share":
        yield _share(before, after)
        if "level" in stated.explicit:
            return
    yield _relative(before, after)
    if not stated.direction:
        yield _share(before, after)
    if not relation.ordered and not stated.direction:
        yield _relative(after, before)
        yield _share(after, before)
    if after.value < before.value and (
        stated.direction in ("up", "better") or relation.is_of_speed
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


def _ratios(stated: Quantity, before: Quantity, after: Quantity) -> Iterator[Computation]:
    small, large = sorted((before, after), key=lambda quantity: quantity.value)
    top, bottom = (small, large) if stated.value < 1 else (large, small)
    ratio = Computation(
        f"{top.text} / {bottom.text}", top.value / bottom.value, quotient(top, bottom), "×"
    )
    yield ratio
    if stated.may_be_increase:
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
