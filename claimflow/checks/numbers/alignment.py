"""Score how well quantities of the claim's sentence pair with those of the source."""

from claimflow.checks.numbers.identity import Fit, fit, metric_fit, own_terms
from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.checks.numbers.values import compare
from claimflow.quantities import Quantity
from claimflow.quantities.describing import BORROWED, ELSEWHERE, OWN, SHARED

_METRIC_SCORE = {Fit.DIFFERENT: -1.5, Fit.POSSIBLE: 0.0, Fit.AKIN: 0.8, Fit.SAME: 1.2}
# What a source leaves to ellipsis belongs to a quantity almost as much as what it spells out.
_OWNERSHIP = {BORROWED: 0.92, SHARED: 0.85}
_FOCUS = 1.5
_TELLING = 0.1
_DECISIVE = 0.5
_DISPLACED = 0.5
_FOR_MATCH = 1.2
_FOR_MATCH_ELSEWHERE = 2.5
_SAME_QUALIFIER = 0.15
_OTHER_ROLE = 0.8
_OTHER_SENSE = 0.5
_OF_A_BASELINE = frozenset({"baseline", "original", "existing", "standard", "base", "initial"})


def affinity(claim: Quantity, source: Quantity, stated: Stated) -> float:
    """How much the two are about the same thing. Their values play no part."""
    words = sum(
        closeness * _ownership(source, term) * stated.weights.get(term, 1)
        for term, closeness in claim.about.items()
        if term in source.about
    )
    return words + _form(claim, source, stated)


def _ownership(source: Quantity, term: str) -> float:
    closeness = source.about.get(term, 0)
    return _OWNERSHIP.get(closeness, closeness)


def _form(claim: Quantity, source: Quantity, stated: Stated) -> float:
    score = (0.5 if claim.borrowed else 1) * _METRIC_SCORE[metric_fit(claim, source, stated)]
    if claim.qualifier and claim.qualifier == source.qualifier:
        score += _SAME_QUALIFIER
    if (claim.reference and source.origin) or (source.reference and _is_result(claim, stated)):
        score -= _OTHER_ROLE
    if not same_sense(claim, source):
        score -= _OTHER_SENSE
    return score


def holder(claim: Claimed, source: Quantity, stated: Stated) -> Quantity | None:
    """The other number of the claim's sentence that repeats this quantity of the source."""
    repeats = [other for other in claim.siblings if compare(other, source)]
    return max(repeats, key=lambda other: affinity(other, source, stated), default=None)


def preference(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> float:
    """How much the claim's words favour `rival` over `match`.

    The value already speaks for `match`, so a word in its favour counts for more. If that word
    is in the claim's own clause, the words of other clauses do not count at all.
    """
    form = _form(claim, rival, stated) - _form(claim, match, stated)
    # That the source names no metric for the match is no sign against it.
    is_unnamed = not match.metrics or (match.borrowed and match.metric != rival.metric)
    is_paired = match.reference or match.origin is not None
    if is_unnamed and not is_paired:
        form = min(form, 0)
    if (
        not rival.metrics
        and rival.sentence == match.sentence
        and (not rival.measured or rival.measured & own_terms(claim))
    ):
        form = max(form, 0)
    near, far = [form], []
    for term, closeness in claim.about.items():
        if difference := _against(term, rival, match, claim, stated) - _against(
            term, match, rival, claim, stated
        ):
            leaning = closeness**_FOCUS * difference * stated.weights.get(term, 1)
            (near if closeness == OWN else far).append(leaning)
    leanings = near if min(near) < -_TELLING or max(near) > _DECISIVE else near + far
    doubt = _FOR_MATCH if rival.sentence == match.sentence else _FOR_MATCH_ELSEWHERE
    return sum(leaning if leaning > 0 else doubt * leaning for leaning in leanings)


def _against(
    term: str, source: Quantity, other: Quantity, claim: Quantity, stated: Stated
) -> float:
    """Ownership of a term that `other` spells out is lost if `source` has its own word for it."""
    if SHARED <= source.about.get(term, 0) < OWN and other.about.get(term) == OWN:
        own = own_terms(source) - own_terms(other) - own_terms(claim)
        is_name = term in other.names and term not in other.baseline
        if own & stated.vocabulary.contrasts.get(term, frozenset()):
            return ELSEWHERE
        if (
            is_name
            and own & source.names - source.baseline
            and (source.reference or term not in stated.proposed)
        ):
            return _DISPLACED
    return _ownership(source, term)


def gain(claim: Claimed, match: Quantity, rival: Quantity, stated: Stated) -> float:
    """How much better the sentence aligns if the claim pairs with `rival`, not with `match`.

    If a sibling repeats the rival's value, the two would have to change places.
    """
    ours = preference(claim.quantity, match, rival, stated)
    sibling = holder(claim, rival, stated)
    if sibling is None:
        return ours
    theirs = affinity(sibling, match, stated) - affinity(sibling, rival, stated)
    return ours + theirs if theirs > 0 and ours > 0 else min(ours, ours + 2 * theirs)


def is_taken(claim: Claimed, source: Quantity, stated: Stated) -> bool:
    """Whether a sibling both repeats the quantity and fits it about as well as the claim does."""
    sibling = holder(claim, source, stated)
    if sibling is None:
        return False
    if fit(Claimed(sibling), source, stated) < Fit.AKIN <= fit(claim, source, stated):
        return False
    return affinity(sibling, source, stated) >= affinity(claim.quantity, source, stated) - 0.6


def same_sense(one: Quantity, other: Quantity) -> bool:
    """Whether both are changes or both are levels. Only for per cents is the difference sure."""
    if "percent" not in (one.dimension, other.dimension) or one.fraction or other.fraction:
        return True
    if "share" in (one.sense, other.sense) and "down" in (one.direction, other.direction):
        return True
    if "overhead" in one.subject | other.subject:
        return True
    if any(
        q.borrowed and q.sense == "level" and not (q.origin or q.reference) for q in (one, other)
    ):
        return True
    return (one.sense == "change") == (other.sense == "change")


def _is_result(claim: Quantity, stated: Stated) -> bool:
    """Whether the claim gives its value as the outcome, not as what it is compared against."""
    if claim.origin or claim.reference:
        return not claim.reference
    subject = own_terms(claim) - claim.baseline - claim.condition
    names_system = bool(stated.proposed) and stated.proposed <= subject
    return names_system and not subject & _OF_A_BASELINE
