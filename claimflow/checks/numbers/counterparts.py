"""Find the source's own value for the thing that the claim is about."""

import math

from claimflow.checks.numbers.alignment import affinity, gain, is_taken, same_sense
from claimflow.checks.numbers.derivation import derive
from claimflow.checks.numbers.identity import Fit, fit, metrics_of, novel_terms, own_terms
from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.checks.numbers.values import compare, leaves_room
from claimflow.quantities import Quantity
from claimflow.quantities.describing import BORROWED, SHARED
from claimflow.quantities.quantity import RELATIVE

# How much better a rival must align than the quantity that has the claim's value.
_MARGIN_IN_LIST = 0.2
_MARGIN = 0.4
_MARGIN_ELSEWHERE = 0.8
_COUNTS = ("number", "bits")
_SAME_ORDER = 200
_SAME_COUNT_ORDER = 20


def rival_of(claim: Claimed, match: Quantity, stated: Stated) -> Quantity | None:
    """A quantity of another value that the claim's words fit clearly better than `match`."""
    least_fit = min(Fit.AKIN, fit(claim, match, stated))

    def advantage(rival: Quantity) -> float:
        return gain(claim, match, rival, stated) - _margin(match, rival)

    def fits(rival: Quantity) -> bool:
        ours = claim.quantity.metric
        if ours and ours == match.metric and rival.metric:
            if not stated.vocabulary.related(ours, rival.metric):
                return False
        is_unnamed = not rival.metrics and rival.sentence == match.sentence
        return fit(claim, rival, stated) >= (Fit.POSSIBLE if is_unnamed else least_fit)

    rivals = [q for q in stated.quantities if _could_be_mixed_up(claim, match, q) and fits(q)]
    best = max(rivals, key=advantage, default=None)
    return best if best and advantage(best) >= 0 else None


def _margin(match: Quantity, rival: Quantity) -> float:
    """The more alike two places are, the less a stray word can favour either."""
    if (rival.sentence, rival.dimension) != (match.sentence, match.dimension):
        return _MARGIN_ELSEWHERE
    gap = max(match.start, rival.start) - min(match.end, rival.end)
    return (
        _MARGIN_IN_LIST
        if gap <= len("$, and $") and not (match.reference or rival.reference)
        else _MARGIN
    )


def _could_be_mixed_up(claim: Claimed, match: Quantity, rival: Quantity) -> bool:
    """Whether the two look alike, and the source tells them apart by words the claim lacks."""
    quantity = claim.quantity
    if rival is match or not (_look_alike(match, rival) or _are_changes(match, rival)):
        return False
    if compare(quantity, rival) or compare(match, rival):
        return False
    if not (same_sense(rival, match) or same_sense(rival, quantity)):
        return False
    if quantity.dimension in _COUNTS and quantity.setting:
        if rival.sentence != match.sentence or rival.noun[-1:] != quantity.noun[-1:]:
            return False
    elif rival.setting != match.setting and rival.dimension != "number":
        return False
    apart = own_terms(match, BORROWED) - own_terms(rival) - own_terms(quantity)
    apart |= match.qualifiers - rival.qualifiers - quantity.qualifiers
    return bool(apart) or match.reference or (rival.reference and quantity.reference)


def _look_alike(one: Quantity, other: Quantity) -> bool:
    if one.dimension != other.dimension:
        return False
    if one.dimension in RELATIVE:
        return True
    if one.dimension == "number" and (one.step < 1, one.plain[0] == "+") != (
        other.step < 1,
        other.plain[0] == "+",
    ):
        return False
    low, high = sorted((one.value, other.value))
    return high <= _SAME_ORDER * low or one.sentence == other.sentence


def counterpart(claim: Claimed, stated: Stated, misplaced: bool) -> Quantity | None:
    """The quantity that is surely about the claimed thing.

    `misplaced` says that the source has the claim's value for something else, which makes a
    mix-up likelier than a figure from elsewhere in the paper.
    """
    quantity = claim.quantity
    if not misplaced and _is_from_elsewhere(claim, stated):
        return None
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
    if {claim.dimension, source.dimension} == {"points", "number"}:
        return claim.sense == source.sense and not (claim.setting or source.setting)
    if {claim.dimension, source.dimension} <= RELATIVE:
        return "level" not in (claim.sense, source.sense) and claim.metric == source.metric
    return False


def _is_established(claim: Claimed, source: Quantity, stated: Stated, misplaced: bool) -> bool:
    quantity = claim.quantity
    if misplaced and fit(claim, source, stated) and not quantity.setting:
        shared = own_terms(quantity) & own_terms(source) - stated.vocabulary.vague - stated.proposed
        if len(shared) > 2:
            return True
    if not _names_same_measure(claim, source, stated, misplaced):
        return False
    if misplaced:
        return True
    if quantity.is_range and not source.is_range:
        return False
    return not (_is_other_case(claim, source, stated) or _is_other_statistic(quantity, source))


def _names_same_measure(claim: Claimed, source: Quantity, stated: Stated, misplaced: bool) -> bool:
    quantity, vague = claim.quantity, stated.vocabulary.vague
    level = fit(claim, source, stated)
    if level is Fit.DIFFERENT:
        return False
    if quantity.dimension == source.dimension == "number":
        low, high = sorted((quantity.value, source.value))
        if high > _SAME_COUNT_ORDER * low or (source.value == 1 and source.setting):
            return False
    if quantity.dimension in _COUNTS and (quantity.setting or source.setting):
        if misplaced and quantity.value < _SAME_COUNT_ORDER:
            return level is Fit.SAME
        counted = set(quantity.noun or quantity.measured) & set(source.noun or source.measured)
        return level is Fit.SAME or bool(counted - vague)
    shared = (own_terms(quantity) & own_terms(source)) - vague - stated.proposed
    is_unnamed = source.borrowed or bool(quantity.metrics and level > Fit.POSSIBLE)
    if shared & source.measured or (shared & source.names and is_unnamed):
        return True
    is_said = not quantity.borrowed or (
        not misplaced and quantity.metric in own_terms(quantity, SHARED)
    )
    is_named = metrics_of(quantity) and (is_said or quantity.dimension not in {*RELATIVE, "number"})
    return bool(is_named) and (
        level is Fit.SAME or (level is Fit.AKIN and source.metric not in vague)
    )


def _is_other_case(claim: Claimed, source: Quantity, stated: Stated) -> bool:
    """Whether the claim speaks of a model, a baseline or a thing that this figure is not for."""
    quantity = claim.quantity
    novel = novel_terms(quantity, stated)
    names = quantity.names - stated.proposed - own_terms(source, SHARED)
    cases = {name for name in names if name in quantity.condition or stated.vocabulary.kind(name)}
    if names & (novel | quantity.baseline) or (
        cases and source.names - claim.terms - stated.proposed
    ):
        return True
    shared = (own_terms(quantity) & own_terms(source, SHARED)) - stated.vocabulary.vague
    is_particular = any(map(stated.vocabulary.kind, source.names - claim.terms))
    return len(novel) > 1 + (0 if is_particular else len(shared))


def _is_from_elsewhere(claim: Claimed, stated: Stated) -> bool:
    """A sentence whose other results are mostly not in the source quotes some other passage."""
    results = [other for other in claim.siblings if not other.setting]
    missing = [
        result
        for result in results
        if not any(compare(result, source) for source in stated.quantities)
        and not derive(Claimed(result, terms=claim.terms), stated)
    ]
    return 2 * len(missing) > len(results) or claim.quantity.origin in missing


def _is_other_statistic(claim: Quantity, source: Quantity) -> bool:
    """An average may well lie below the source's best case, and a best case above its average."""
    means, peaks = (
        {"average", "mean_metric", "shared_average"},
        {"up_to", "reaching", "shared_up_to"},
    )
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
