"""Whether a value that differs from another looks like a wrong copy of it."""

import math

from claimflow.quantities.arithmetic import SAME_ORDER, SLIP
from claimflow.quantities.quantity import Value, significant_digits


def same_digits(one: Value, other: Value) -> bool:
    """Whether two values are written with the same number, whatever their units."""
    ends = ((one.value, other.value), (one.high, other.high))
    return all(math.isclose(ours / one.scale, theirs / other.scale) for ours, theirs in ends)


def may_be_slip(one: float, other: float) -> bool:
    return max(abs(one), abs(other)) <= SLIP * min(abs(one), abs(other))


def look_alike(one: Value, other: Value) -> bool:
    """Whether two values are of one size, in the base unit or as written, or have equal digits."""
    is_near = may_be_slip(one.high / one.scale, other.high / other.scale)
    return is_near or may_be_slip(one.high, other.high) or digits_of(one) == digits_of(other)


def is_miscopied(one: Value, other: Value) -> bool:
    """Whether two values differ as only a slip of the pen does.

    That is by two digits swapped, by the unit, or by one digit of three or more.
    """
    ours, theirs = digits_of(one), digits_of(other)
    if ours == theirs:
        return len(ours) > 1 or same_digits(one, other)
    is_changed = len(ours) > 2 and differ_by_a_digit(one, other)
    return (is_transposed(one, other) or is_changed) and same_order(one, other)


def is_transposed(one: Value, other: Value) -> bool:
    ours, theirs = digits_of(one), digits_of(other)
    return sum(map(str.__ne__, ours, theirs)) == 2 and sorted(ours) == sorted(theirs)


def differ_by_a_digit(one: Value, other: Value) -> bool:
    ours, theirs = digits_of(one), digits_of(other)
    return len(ours) == len(theirs) and sum(map(str.__ne__, ours, theirs)) == 1


def digits_of(value: Value) -> str:
    return significant_digits(value.high / value.scale)


def same_order(one: Value, other: Value) -> bool:
    """Whether two values are close enough in size for someone to write the one for the other."""
    scales = (one.scale, other.scale) if one.dimension != other.dimension else (1, 1)
    low, high = sorted((one.high / scales[0], other.high / scales[1]))
    return high <= SAME_ORDER * low
