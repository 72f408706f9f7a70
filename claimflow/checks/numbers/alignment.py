"""Score how well quantities of the claim's sentence pair with those of the source."""

from claimflow.checks.numbers.identity import Fit, fit, metric_fit, same_sense
from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.checks.numbers.values import compare
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import BORROWED, SHARED

# Scores are in units of one shared word that belongs to no other quantity.
_METRIC_SCORE = {Fit.DIFFERENT: -1.5, Fit.POSSIBLE: 0.0, Fit.AKIN: 0.8, Fit.SAME: 1.2}
_SAME_QUALIFIER = 0.15
_OTHER_ROLE = 0.8
_OTHER_SENSE = 0.5
_ABOUT_AS_WELL = 0.6
# What a source leaves to ellipsis belongs to a quantity almost as much as what it spells out.
_OWNERSHIP = {BORROWED: 0.92, SHARED: 0.85}
_OF_A_BASELINE = frozenset({"baseline", "original", "existing", "standard", "base", "initial"})


def affinity(claim: Quantity, source: Quantity, stated: Stated) -> float:
    """How much the two are about the same thing. Their values play no part."""
    words = sum(
        closeness * ownership(source, term) * stated.weights.get(term, 1)
        for term, closeness in claim.about.items()
        if term in source.about
    )
    return words + form(claim, source, stated)


def ownership(source: Quantity, term: str) -> float:
    closeness = source.about.get(term, 0)
    return _OWNERSHIP.get(closeness, closeness)


def form(claim: Quantity, source: Quantity, stated: Stated) -> float:
    """The part of the affinity that comes from metric, qualifier, role and sense."""
    score = (0.5 if claim.borrowed else 1) * _METRIC_SCORE[metric_fit(claim, source, stated)]
    if claim.qualifier and claim.qualifier == source.qualifier:
        score += _SAME_QUALIFIER
    if (claim.reference and source.origin) or (source.reference and _is_result(claim, stated)):
        score -= _OTHER_ROLE
    if not same_sense(claim, source):
        score -= _OTHER_SENSE
    return score


def _is_result(claim: Quantity, stated: Stated) -> bool:
    """Whether the claim gives its value as the outcome, not as what it is compared against."""
    if claim.origin or claim.reference:
        return not claim.reference
    subject = claim.own - claim.baseline - claim.condition
    return bool(stated.proposed) and stated.proposed <= subject and not subject & _OF_A_BASELINE


def holder(claim: Claimed, source: Quantity, stated: Stated) -> Quantity | None:
    """The other number of the claim's sentence that repeats this quantity of the source."""
    repeats = [other for other in claim.siblings if compare(other, source)]
    return max(repeats, key=lambda other: affinity(other, source, stated), default=None)


def is_taken(claim: Claimed, source: Quantity, stated: Stated) -> bool:
    """Whether a sibling both repeats the quantity and fits it about as well as the claim does."""
    sibling, quantity = holder(claim, source, stated), claim.quantity
    if sibling is None or fit(sibling, source, stated) < Fit.AKIN <= fit(quantity, source, stated):
        return False
    return affinity(sibling, source, stated) >= affinity(quantity, source, stated) - _ABOUT_AS_WELL
