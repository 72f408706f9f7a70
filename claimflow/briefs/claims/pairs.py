"""Two values that a sentence sets side by side: `A → B`, `from A to B`, `B against A`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claimflow.briefs.claims.figures import FoundFigure
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Pair
from claimflow.quantities.arithmetic import are_comparable
from claimflow.text.sentences import ASIDE, CLAUSE_END

LONGEST_GAP = 70


class PlacedPair(NamedTuple):
    """A pair, with the indexes of its two values among the figures of a block."""

    first: int
    second: int
    pair: Pair


def find_pairs(block: list[FoundFigure]) -> Iterator[PlacedPair]:
    for first, one in enumerate(block):
        for second, other in enumerate(block[first + 1 : first + 4], first + 1):
            if not _are_near(one, other):
                break
            if are_comparable(one.figure.quantity, other.figure.quantity):
                if pair := _as_pair(one, other):
                    yield PlacedPair(first, second, pair)
                break
            if not other.figure.quantity.setting:
                break


def gap(one: FoundFigure, other: FoundFigure) -> str:
    """The words between two figures of a block, cut short once they exceed `LONGEST_GAP`."""
    end = one.sentence.start + one.figure.quantity.end
    start = other.sentence.start + other.figure.quantity.start
    rest = one.sentence.text.folded[end : end + LONGEST_GAP + 1]
    if one.sentence.column == other.sentence.column:
        return rest[: start - end]
    return f"{rest} | {other.sentence.text.folded[: min(start, LONGEST_GAP)]}"


def _are_near(one: FoundFigure, other: FoundFigure) -> bool:
    return one.sentence.column == other.sentence.column and len(gap(one, other)) <= LONGEST_GAP


def _as_pair(one: FoundFigure, other: FoundFigure) -> Pair | None:
    between = ASIDE.sub("", gap(one, other)).strip()
    before = one.sentence.folded[: one.figure.quantity.start][-30:]
    after = other.sentence.folded[other.figure.quantity.end :].lstrip()
    if one.sentence is other.sentence and other.figure.quantity.comes_from(one.figure.quantity):
        return Pair(one.figure, other.figure, ordered=True)
    if CUES.pattern("changes.to", "changes.arrows").match(after) or (
        CUES.says("changes.from", between) and not between.isascii()
    ):
        return None
    if re.search(r"\bfrom\b", between):
        return Pair(other.figure, one.figure, ordered=True)
    if between in CUES.words("changes.of"):
        part, whole = one.figure.quantity, other.figure.quantity
        is_part = part.value <= whole.value and (between != "/" or part.step >= 1 <= whole.step)
        return Pair(other.figure, one.figure, ordered=False, part=True) if is_part else None
    return _compared(one, other, between, before)


def _compared(one: FoundFigure, other: FoundFigure, between: str, before: str) -> Pair | None:
    quantities = (one.figure.quantity, other.figure.quantity)
    if any(quantity.dimension == "ratio" or quantity.is_signed for quantity in quantities):
        return None
    if all(quantity.setting and quantity.value < 10 for quantity in quantities):
        return None
    # A gain is no before or after, and neither are two values of a parameter.
    gains = [quantity for quantity in quantities if quantity.sense == "change"]
    are_gains = [gain.dimension for gain in gains] == ["percent", "percent"]
    if are_gains or any("change" in gain.explicit for gain in gains) or before.endswith("="):
        return None
    # In `it beats A (94%), and B (88%) by 7`, the subject's own value is not given.
    if before.endswith("(") and between.startswith(")") and CLAUSE_END.search(between):
        return None
    one_metric = len({quantity.metric for quantity in quantities} - {None}) < 2
    compared = CUES.says("changes.versus", between) or CUES.says("changes.earlier", before[-12:])
    # Two plain numbers may count different things.
    plain = quantities[0].dimension == "number" and len(between) > 16
    linked = compared and one_metric and not plain
    return Pair(one.figure, other.figure, ordered=False) if linked else None
