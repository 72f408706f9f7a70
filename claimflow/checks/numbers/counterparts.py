"""Find the source's own value for the thing claimed.

Most numbers that an abstract lacks are true and come from the paper's body, so every doubt
that it is the same thing counts against a contradiction.
"""

from claimflow.checks.numbers.alignment import affinity, is_taken
from claimflow.checks.numbers.derivation import derive
from claimflow.checks.numbers.identity import Fit, fit, metrics_of, same_sense
from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.checks.numbers.values import compare, leaves_room, same_order
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import COUNTED, RELATIVE

_MEANS = frozenset({"average", "mean_metric", "shared_average"})
_PEAKS = frozenset({"up_to", "reaching", "shared_up_to"})
_SMALL_COUNT = 20
_ENOUGH_WORDS = 3


def counterpart(claim: Claimed, stated: Stated, misplaced: bool) -> Quantity | None:
    """The quantity that is surely about the claimed thing.

    `misplaced` says that the source has the claim's value for something else, which makes a
    mix-up likelier than a figure from elsewhere in the paper.
    """
    quantity = claim.quantity
    is_established = _is_mixed_up_with if misplaced else _is_same_thing
    candidates = [
        source
        for source in stated.quantities
        if _commensurable(quantity, source)
        and fit(quantity, source, stated) > Fit.DIFFERENT
        and is_established(claim, source, stated)
        and not is_taken(claim, source, stated)
    ]

    def score(source: Quantity) -> float:
        return affinity(quantity, source, stated) + (source.dimension == quantity.dimension)

    best = max(candidates, key=score, default=None)
    if best is None or (leaves_room(quantity, best) and not (misplaced and quantity.is_range)):
        return None
    return best if misplaced or not _is_from_elsewhere(claim, stated) else None


def _commensurable(claim: Quantity, source: Quantity) -> bool:
    if (claim.reference and not source.reference) or (claim.origin and source.reference):
        return False
    dimensions = {claim.dimension, source.dimension}
    if len(dimensions) == 1:
        return same_sense(claim, source) and same_order(claim, source)
    if dimensions == {"points", "number"}:
        return claim.sense == source.sense and not (claim.setting or source.setting)
    is_level = "level" in (claim.sense, source.sense)
    return dimensions <= RELATIVE and not is_level and claim.metric == source.metric


def _is_count(claim: Quantity, source: Quantity) -> bool:
    return claim.dimension in COUNTED and (claim.setting or source.setting)


def _shared(claim: Quantity, source: Quantity, stated: Stated) -> frozenset[str]:
    return (claim.own & source.own) - stated.vocabulary.vague - stated.proposed


def _is_mixed_up_with(claim: Claimed, source: Quantity, stated: Stated) -> bool:
    quantity = claim.quantity
    if not quantity.setting and len(_shared(quantity, source, stated)) >= _ENOUGH_WORDS:
        return True
    if _is_count(quantity, source):
        is_common = quantity.value < _SMALL_COUNT and fit(quantity, source, stated) < Fit.SAME
        return not is_common and _counts_the_same(quantity, source, stated)
    vocabulary = stated.vocabulary
    stray = (quantity.subject | quantity.condition) & quantity.own - source.near
    stray -= vocabulary.vague | stated.proposed | vocabulary.metric_table.keys()
    is_other_thing = len(stray) > 1 and fit(quantity, source, stated) < Fit.SAME
    is_other_thing &= not quantity.names & source.names
    if is_other_thing or any(map(vocabulary.kind, stray - stated.terms)):
        return False
    return _measures_the_same(quantity, source, stated, is_said=not quantity.borrowed)


def _is_same_thing(claim: Claimed, source: Quantity, stated: Stated) -> bool:
    quantity = claim.quantity
    if _is_count(quantity, source):
        same = _counts_the_same(quantity, source, stated)
    else:
        is_said = not quantity.borrowed or quantity.metric in quantity.near
        same = _measures_the_same(quantity, source, stated, is_said)
    if not same or (quantity.is_range and not source.is_range):
        return False
    return not (_is_other_case(claim, source, stated) or _is_other_statistic(quantity, source))


def _counts_the_same(claim: Quantity, source: Quantity, stated: Stated) -> bool:
    # "1-shot" names a setting among others; it counts nothing.
    if source.dimension == "number" and source.value == 1:
        return False
    counted = set(claim.noun or claim.measured) & set(source.noun or source.measured)
    return fit(claim, source, stated) is Fit.SAME or bool(counted - stated.vocabulary.vague)


def _measures_the_same(claim: Quantity, source: Quantity, stated: Stated, is_said: bool) -> bool:
    """By a word for what is measured, by a shared name, or by the metric."""
    level, shared = fit(claim, source, stated), _shared(claim, source, stated)
    if shared & source.measured:
        return True
    is_unnamed = source.borrowed and (claim.borrowed or source.sense != "change" or len(shared) > 1)
    if shared & source.names and (is_unnamed or (claim.metrics and level >= Fit.AKIN)):
        return True
    has_unit = claim.dimension not in {*RELATIVE, "number"}
    if not (metrics_of(claim) and (is_said or has_unit)):
        return False
    return level is Fit.SAME or (level is Fit.AKIN and source.metric not in stated.vocabulary.vague)


def _is_other_case(claim: Claimed, source: Quantity, stated: Stated) -> bool:
    """Whether the claim speaks of a model, a baseline or a thing that this figure is not for."""
    quantity, vocabulary = claim.quantity, stated.vocabulary
    novel = _novel_terms(quantity, stated)
    ours = quantity.names - stated.proposed - source.near
    theirs = source.names - stated.proposed - claim.terms
    if ours & (novel | quantity.baseline):
        return True
    if theirs and any(name in quantity.condition or vocabulary.kind(name) for name in ours):
        return True
    if any(map(vocabulary.kind, theirs)):
        return len(novel) > 1 or fit(quantity, source, stated) < Fit.SAME
    return len(novel) > 1 + len((quantity.own & source.near) - vocabulary.vague)


def _novel_terms(claim: Quantity, stated: Stated) -> frozenset[str]:
    """What the claim says of its number that the source never mentions."""
    vocabulary = stated.vocabulary
    telling = claim.own & (claim.names | claim.condition | claim.baseline | claim.measured)
    novel = telling - stated.terms - vocabulary.vague
    return frozenset(
        t for t in novel if t not in stated.weights and t not in vocabulary.metric_table
    )


def _is_other_statistic(claim: Quantity, source: Quantity) -> bool:
    """An average may well lie below the source's best case, and a best case above its average."""
    ours, theirs = claim.qualifiers, source.qualifiers
    if ours & _MEANS and not theirs & _MEANS:
        return bool(theirs & _PEAKS) and claim.high < source.high
    if ours & _PEAKS and not theirs & _PEAKS:
        return bool(theirs & _MEANS) and claim.high > source.high
    return False


def _is_from_elsewhere(claim: Claimed, stated: Stated) -> bool:
    """A sentence whose other results are mostly not in the source quotes some other passage."""
    results = [other for other in claim.siblings if not other.setting]
    missing = [
        result
        for result in results
        if not any(compare(result, source) for source in stated.quantities)
        and not derive(result, stated)
    ]
    return 2 * len(missing) > len(results) or claim.quantity.origin in missing
