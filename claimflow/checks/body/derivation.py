"""A ratio or a difference of two cells, or of two numbers of one sentence."""

from collections.abc import Sequence
from itertools import islice

from claimflow.checks.body.fitting import Question
from claimflow.checks.body.identity import TO_SUPPORT
from claimflow.checks.body.places import Place
from claimflow.checks.numbers.derivation import from_pair
from claimflow.checks.numbers.values import is_near

TRIED = 6
PARTNERS = 3


def derive(question: Question, places: Sequence[Place]) -> tuple[str, Place, Place] | None:
    """The working and its operands. Any two of a table's many cells would give any value."""
    claim = question.claim.quantity
    if claim.sense != "change" and claim.dimension not in ("ratio", "points"):
        return None
    fits = sorted(map(question.fit, places), key=lambda fit: -fit.score)
    for one in (fit.place for fit in fits[:TRIED] if fit.coverage >= TO_SUPPORT):
        partners = (fit.place for fit in fits if _comparable(one, fit.place))
        partners = (other for other in partners if _names_both(question, one, other))
        for other in islice(partners, PARTNERS):
            lacking = question.missing_names(one)
            if any(name in lacking for name in question.missing_names(other)):
                continue
            for value, working in from_pair(claim, one.quantity, other.quantity):
                if is_near(claim, claim.value, value):
                    return working, one, other
    return None


def _names_both(question: Question, one: Place, other: Place) -> bool:
    """The source's own system, and an unnamed baseline, go without saying."""
    differing = set(one.axes).symmetric_difference(other.axes)
    implied = question.lexicon.subject | {"baseline"}
    return all(question.on_axis(axis)[0] or axis.keys & implied for axis in differing)


def _comparable(one: Place, other: Place) -> bool:
    ours, theirs = one.quantity, other.quantity
    if not one.is_with(other) or ours.dimension != theirs.dimension:
        return False
    if min(ours.value, theirs.value) <= 0 or ours.value == theirs.value:
        return False
    return one.shares_axis(other) if one.cell else not (ours.is_range or theirs.is_range)
