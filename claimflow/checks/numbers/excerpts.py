"""The stretch of a source that a reason quotes: unbroken, and short enough to read at a glance."""

import re
from bisect import bisect_left

from claimflow.quantities import Quantity
from claimflow.quantities.folding import strip_markup

# A comma inside a list of figures or names ends no clause.
_CLAUSE_END = re.compile(r"[;。，]|: |, (?![\d~+-]|and \d|respectively|[A-Z])|\.$| while | -- ")
_BEFORE = 70
_AFTER = 90


def clause_around(text: str, quantity: Quantity) -> str:
    """Without LaTeX or emphasis. An ellipsis marks a clause that was cut."""
    start, end = quantity.sentence
    start, end = max(start, quantity.start - 4 * _BEFORE), min(end, quantity.end + 4 * _AFTER)
    plain = strip_markup(text[start:end])
    first = bisect_left(plain.starts, quantity.start - start)
    last = bisect_left(plain.starts, quantity.end - start)
    before = _CLAUSE_END.split(plain.text[:first])[-1]
    after = _CLAUSE_END.split(plain.text[last:])[0]
    if len(before) > _BEFORE:
        before = "…" + before[-_BEFORE:].split(" ", 1)[-1]
    if len(after) > _AFTER:
        after = after[:_AFTER].rsplit(" ", 1)[0] + "…"
    return " ".join(f"{before}{plain.text[first:last]}{after}".split())
