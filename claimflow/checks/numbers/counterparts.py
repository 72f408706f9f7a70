"""Find the source's own value for the thing that the claim is about."""

import math

from claimflow.checks.numbers.alignment import affinity, gain, is_taken, same_sense
from claimflow.checks.numbers.identity import Fit, fit, novel_terms, own_terms
from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.checks.numbers.values import compare, leaves_room
from claimflow.quantities import Quantity
from claimflow.quantities.describing import SHARED
from claimflow.quantities.quantity import RELATIVE

# How much better a rival must align than the quantity that has the claim's value.
_MARGIN = 0.5


def rival_of(claim: Claimed, match: Quantity, stated: Stated) -> Quantity | None:
    """A quantity of another value that the claim's words fit clearly better than `match`."""
    quantity = claim.quantity
    rivals = [
        (gain(claim, match, source, stated), index)
        for index, source in enumerate(stated.quantities)
        if source is not match
        and (source.dimension == match.dimension or _are_changes(source, match))
        and (source.setting == match.setting or source.dimension == "number")
        and (same_sense(source, match) or same_sense(source, quantity))
        and not compare(quantity, source)
        and not compare(match, source)
        and fit(claim, source, stated) >= min(Fit.AKIN, fit(claim, match, stated))
    ]
    if not rivals:
        return None
    advantage, index = max(rivals)
    rival = stated.quantities[index]
    if quantity.setting and fit(claim, rival, stated) <= fit(claim, match, stated):
        advantage /= 3
    is_parallel = (rival.sentence, rival.dimension) == (match.sentence, match.dimension)
    margin = _MARGIN if is_parallel else 2 * _MARGIN
    return rival if advantage >= margin else None


def counterpart(claim: Claimed, stated: Stated, misplaced: bool) -> Quantity | None:
    """The quantity that is surely about the claimed thing.

    `misplaced` says that the source has the claim's value for something else, which makes a
    mix-up likelier than a figure from elsewhere in the paper.
    """
    quantity = claim.quantity
    candidates = [
        source
        for source in stated.quantities
        if _commensurable(quantity, source)
        and _is_established(claim, source, stated, misplaced)
        and not is_taken(claim, source, stated)
    ]
    best = max(
        candidates,
        key=lambda q: affinity(quantity, q, stated) + (q.dimension == quantity.dimension),
        default=None,
    )
    if best is None or leaves_room(quantity, best):
        return None
    return best


def _commensurable(claim: Quantity, source: Quantity) -> bool:
    if (claim.reference and not source.reference) or (claim.origin and source.reference):
        return False
    if claim.dimension == source.dimension:
        return same_sense(claim, source)
    if {claim.dimension, source.dimension} <= RELATIVE:
        return "level" not in (claim.sense, source.sense) and claim.metric == source.metric
    return False


def _is_established(claim: Claimed, source: Quantity, stated: Stated, misplaced: bool) -> bool:
    quantity, vocabulary = claim.quantity, stated.vocabulary
    level = fit(claim, source, stated)
    if level is Fit.DIFFERENT:
        return False
    shared = (own_terms(quantity) & own_terms(source)) - vocabulary.vague
    if quantity.dimension in ("number", "bits") and (quantity.setting or source.setting):
        counted = set(quantity.noun or quantity.metrics) & set(source.noun or source.metrics)
        if level < Fit.SAME and not counted - vocabulary.vague:
            return False
    elif level is Fit.POSSIBLE and not shared & (source.names | source.measured):
        return False
    if misplaced:
        return True
    novel = novel_terms(quantity, stated)
    if novel & quantity.names or len(novel) > 1 + len(shared):
        return False
    elsewhere = quantity.names - own_terms(source, SHARED)
    if elsewhere and source.names - claim.terms:
        return False
    return not _is_other_statistic(quantity, source)


def _is_other_statistic(claim: Quantity, source: Quantity) -> bool:
    """An average may well lie below the source's best case, and a best case above its average."""
    means, peaks = {"average", "mean_metric"}, {"up_to", "reaching", "shared_up_to"}
    if claim.qualifiers & means and not source.qualifiers & means:
        return bool(source.qualifiers & peaks) and claim.high < source.high
    if claim.qualifiers & peaks and not source.qualifiers & peaks:
        return bool(source.qualifiers & means) and claim.high > source.high
    return False


def in_other_unit(claim: Claimed, stated: Stated) -> Quantity | None:
    """The quantity about the claimed thing that has the claim's digits and another unit."""
    quantity = claim.quantity
    candidates = [
        source
        for source in stated.quantities
        if _same_digits(quantity, source)
        and _units_confusable(quantity, source)
        and fit(claim, source, stated) >= (Fit.POSSIBLE if quantity.unit else Fit.AKIN)
        and not is_taken(claim, source, stated)
    ]
    return max(candidates, key=lambda q: affinity(quantity, q, stated), default=None)


def _same_digits(claim: Quantity, source: Quantity) -> bool:
    return all(
        math.isclose(ours / claim.scale, theirs / source.scale)
        for ours, theirs in ((claim.value, source.value), (claim.high, source.high))
    )


def _units_confusable(claim: Quantity, source: Quantity) -> bool:
    dimensions = {claim.dimension, source.dimension}
    if len(dimensions) == 1:
        return not math.isclose(claim.scale, source.scale)
    return dimensions <= RELATIVE or not dimensions & {*RELATIVE, "number"}


def _are_changes(*quantities: Quantity) -> bool:
    return all(q.dimension in RELATIVE and q.sense == "change" for q in quantities)
