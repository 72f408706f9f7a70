"""The phrase that each number of a sentence stands in."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from claimflow.quantities import Quantity

REACH = 120

# Where one item of a list ends and the next begins, strongest first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"[;；]|\bwh(?:ile|ereas)\b",
        r"\bvs\b|\bversus\b|compared",
        r"\band\b|[,，、和]",
        r"[(（]",
    )
]
_PHRASE_END = re.compile(r"[,;，；:：()（）]")


def phrases(text: str, quantities: Sequence[Quantity]) -> Iterator[tuple[Quantity, str, str]]:
    """Each quantity with the text before and after it that no like quantity has a better right to.

    The quantities are those of one sentence of `text`, and come back with like ones together.
    """
    start, end = quantities[0].sentence
    by_kind = sorted(quantities, key=lambda quantity: quantity.dimension)
    for _, group in groupby(by_kind, key=lambda quantity: quantity.dimension):
        like = list(group)
        cuts = [start, *(_cut(text, one, other) for one, other in pairwise(like)), end]
        for quantity, (left, right) in zip(like, pairwise(cuts), strict=True):
            before = text[max(left, quantity.start - REACH) : quantity.start]
            after = text[quantity.end : min(right, quantity.end + REACH)]
            yield (
                quantity,
                _PHRASE_END.split(before.rstrip(":： "))[-1],
                _PHRASE_END.split(after)[0],
            )


def _cut(text: str, one: Quantity, other: Quantity) -> int:
    for pattern in _BREAKS:
        if found := list(pattern.finditer(text, one.end, other.start)):
            return found[-1].start()
    return other.start
