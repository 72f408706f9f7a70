"""A right value, written as the brief wrote the wrong one."""

import math
from decimal import Decimal

from claimflow.briefs.records import BriefFigure
from claimflow.quantities.arithmetic import coarse_step
from claimflow.quantities.numerals import find_digits, read_numeral
from claimflow.quantities.quantity import Value

_WIDE = str.maketrans("0123456789,.", "０１２３４５６７８９，．")
_BOUNDS = frozenset({"at_least", "at_most", "about"})


def corrected(figure: BriefFigure, right: Value) -> str | None:
    """The mention with the source's value. None unless changing its digits alone makes it true."""
    ours = figure.quantity
    forms = [(q.dimension, q.sense, q.is_range, q.qualifiers & _BOUNDS) for q in (ours, right)]
    if forms[0] != forms[1] or right.spelled:
        return None
    # The zeros of 15,000 are no decimals of 1.5 万.
    step = right.step if right.scale == ours.scale else coarse_step(right.high, right.step)
    return respelled(figure, sorted({right.value, right.high}), step)


def respelled(figure: BriefFigure, values: list[float], step: float) -> str | None:
    """The mention with `values` for its digits, if they fit. They and `step` are in base units."""
    text, scale = figure.mention.text, figure.quantity.scale
    written = find_digits(text)
    # Its digits must be the whole of each value, and in one unit: not `800 ms to 2 s`.
    ends = sorted({figure.quantity.value, figure.quantity.high})
    given = [n.value * scale for old in written if (n := read_numeral(old.string, old.start()))]
    if not (len(given) == len(ends) == len(values) and all(map(math.isclose, given, ends))):
        return None
    places = max(0, -Decimal(f"{step / scale:.6g}").adjusted())
    for old, value in reversed(list(zip(written, values, strict=True))):
        grouping = "," if "," in old[0] else ""
        new = f"{abs(value) / scale:{grouping}.{places}f}"
        text = (
            text[: old.start()]
            + (new if text[old.start()].isascii() else new.translate(_WIDE))
            + text[old.end() :]
        )
    return text
