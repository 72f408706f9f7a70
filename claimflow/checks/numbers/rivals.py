"""Swaps: the claim has one quantity's value and another quantity's words."""

from itertools import chain
from typing import NamedTuple

from claimflow.checks.numbers.alignment import affinity, form, holder, ownership
from claimflow.checks.numbers.identity import Fit, fit, metric_fit, same_sense
from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.checks.numbers.values import compare, same_order
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import BORROWED, COUNTED, ELSEWHERE, OWN, RELATIVE, SHARED

# How much better a rival must align. The more alike two places are, the less a stray word can
# favour either. From half the margin up, a person decides, if a word of the claim speaks for it.
_MARGIN_IN_LIST = 0.2
_MARGIN_IN_SENTENCE = 0.4
_MARGIN_ELSEWHERE = 0.8
_DOUBTFUL = 0.5
_CLOSE = 200
_LIST_GAP = len("$, and $")
# The value already speaks for the match, so a word in its favour counts this much more.
_FOR_MATCH = 1.2
_FOR_MATCH_ELSEWHERE = 2.5
# With a leaning this strong in the claim's own clause, other clauses do not count.
_TELLING_FOR_MATCH = 0.1
_TELLING_FOR_RIVAL = 0.5
# Many faint leanings, from common words, do not add up to a reason.
_LEAST_REASON = 0.31
_FOCUS = 1.5
_DISPLACED = 0.5
_AVERAGES = frozenset({"mean", "p50"})


class Rival(NamedTuple):
    quantity: Quantity
    is_certain: bool


def rival_of(claim: Claimed, match: Quantity, stated: Stated) -> Rival | None:
    """A quantity of another value that the claim's words fit better than `match`, or may."""
    quantity = claim.quantity
    rivals = [
        rival
        for rival in stated.quantities
        if _could_be_mixed_up(quantity, match, rival, stated)
        and _fits(quantity, match, rival, stated)
    ]
    strengths = [_gain(claim, match, rival, stated) / _margin(match, rival) for rival in rivals]
    if (best := max(strengths, default=0)) >= _DOUBTFUL:
        rival = rivals[strengths.index(best)]
        words = (quantity.own & rival.own) - match.own - stated.proposed
        if best >= 1 or words:
            return Rival(rival, best >= 1 and not _is_slight(claim, words, match, rival, stated))
    is_paired = quantity.reference or quantity.origin is not None
    if is_paired or (quantity.setting and quantity.dimension in COUNTED):
        return None
    parallel = [
        other
        for other in stated.quantities
        if _are_close(match, other)
        and (other.dimension, other.sense) == (match.dimension, match.sense)
        and not compare(quantity, other)
    ]
    doubts = chain(
        (q for q in stated.quantities if _has_more_words(quantity, match, q, stated)),
        (q for q in rivals if _is_tie(quantity, match, q, stated)),
        (q for q in parallel if _has_the_metric(quantity, match, q, stated)),
        (q for q in parallel if _lacks_the_same(quantity, match, q, stated)),
    )
    return next((Rival(q, is_certain=False) for q in doubts if not holder(claim, q, stated)), None)


def _is_slight(
    claim: Claimed, words: frozenset[str], match: Quantity, rival: Quantity, stated: Stated
) -> bool:
    """Whether the words for the rival, none of them a name, are too little to accuse on."""
    if words & claim.quantity.names or _are_listed(match, rival):
        return False
    # A count has few words of its own, so one stray word is no proof.
    if claim.quantity.setting and len(words) < 2:
        return True
    # The other numbers of the claim's sentence show which sentence of the source it retells.
    retold = {q.sentence for q in stated.quantities if holder(claim, q, stated)}
    return match.sentence in retold and rival.sentence not in retold


def _has_more_words(claim: Quantity, match: Quantity, other: Quantity, stated: Stated) -> bool:
    """A plain count of words, for the sentences whose structure was misread."""
    if (other.sentence, other.dimension) != (match.sentence, match.dimension):
        return False
    if metric_fit(claim, other, stated) < metric_fit(claim, match, stated) and not other.borrowed:
        return False
    if other.sense != match.sense:
        return False
    words = claim.own - stated.vocabulary.vague - stated.proposed - _denied_words(claim, other)
    if metric_fit(claim, match, stated) is Fit.SAME and other.metric in (None, match.metric):
        words -= set(claim.metrics)
    for_other, for_match = (words & other.own) - match.near, (words & match.own) - other.own
    return len(for_other) > len(for_match) and not compare(claim, other)


def _has_the_metric(claim: Quantity, match: Quantity, other: Quantity, stated: Stated) -> bool:
    """The other figure names the claim's metric, and the match measures something of its own."""
    if claim.borrowed or other.borrowed or not claim.metric or claim.metric != other.metric:
        return False
    if (claim.names & match.own) - other.own - stated.proposed:
        return False
    measured = match.measured - stated.vocabulary.vague
    return not match.metrics and bool(measured) and not measured & claim.about.keys()


def _lacks_the_same(claim: Quantity, match: Quantity, other: Quantity, stated: Stated) -> bool:
    """The claim is `without X`, the match `with X`, and the other figure is not."""
    vocabulary = stated.vocabulary
    absent = claim.lacking - vocabulary.vague - vocabulary.metric_table.keys()
    present = (match.condition & match.own) - match.lacking - (other.own - other.lacking)
    return bool(absent & present) and metric_fit(claim, other, stated) > Fit.DIFFERENT


def _is_tie(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> bool:
    """The claim says which case it means, and none of its words picks either of the two."""
    if not _are_close(match, rival) or match.dimension != rival.dimension:
        return False
    if claim.qualifiers & {"up_to", "reaching"} and match.high > rival.high:
        return False
    words = claim.near - stated.vocabulary.vague - stated.proposed - _denied_words(claim, rival)
    named = {word for word in words - claim.baseline if stated.vocabulary.kind(word)}
    cases = named | (words & claim.condition if match.condition != rival.condition else set())
    for_match = (claim.about.keys() & match.own) - rival.own - stated.vocabulary.vague
    if for_match or not cases - match.near:
        return False
    return _preference(claim, match, rival, stated) == 0


def _are_close(one: Quantity, other: Quantity) -> bool:
    return one.sentence == other.sentence and abs(one.start - other.start) <= _CLOSE


def _margin(match: Quantity, rival: Quantity) -> float:
    if not _are_close(match, rival) or match.dimension != rival.dimension:
        return _MARGIN_ELSEWHERE
    return _MARGIN_IN_LIST if _are_listed(match, rival) else _MARGIN_IN_SENTENCE


def _are_listed(one: Quantity, other: Quantity) -> bool:
    gap = max(one.start, other.start) - min(one.end, other.end)
    return gap <= _LIST_GAP and not (one.reference or other.reference)


def _could_be_mixed_up(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> bool:
    """Whether the two look alike, and the source tells them apart by words the claim lacks."""
    if rival is match or not _look_alike(match, rival):
        return False
    if compare(claim, rival) or compare(match, rival):
        return False
    own_baseline = (claim.baseline & match.baseline) - rival.near - stated.vocabulary.vague
    is_unlike = claim.is_range and not rival.is_range
    if (own_baseline or is_unlike) and rival.sentence != match.sentence:
        return False
    if claim.origin and compare(claim.origin, rival) and not match.reference:
        return False
    if not (same_sense(rival, match) or same_sense(rival, claim)):
        return False
    if claim.dimension in COUNTED and claim.setting:
        if rival.sentence != match.sentence or rival.noun[-1:] != claim.noun[-1:]:
            return False
    elif rival.setting != match.setting and rival.dimension != "number":
        return False
    words = (match.terms_within(BORROWED) - rival.own) | (match.near - rival.near)
    words -= claim.own - stated.proposed
    qualifiers = match.qualifiers - rival.qualifiers - claim.qualifiers
    return bool(words or qualifiers) or match.reference or (rival.reference and claim.reference)


def _look_alike(one: Quantity, other: Quantity) -> bool:
    if one.dimension != other.dimension:
        return all(q.dimension in RELATIVE and q.sense == "change" for q in (one, other))
    shapes = {(q.step < 1, q.plain.startswith("+")) for q in (one, other)}
    if one.dimension == "number" and len(shapes) > 1:
        return False
    return one.sentence == other.sentence or same_order(one, other)


def _fits(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> bool:
    if claim.metric and claim.metric == match.metric and rival.metric:
        vocabulary = stated.vocabulary
        ours = {claim.metric} | set(claim.metrics) - vocabulary.things
        is_related = any(vocabulary.related(metric, rival.metric) for metric in ours)
        return is_related and fit(claim, rival, stated) >= Fit.AKIN
    if not rival.metrics and rival.sentence == match.sentence:
        return fit(claim, rival, stated) >= Fit.POSSIBLE
    return fit(claim, rival, stated) >= min(Fit.AKIN, fit(claim, match, stated))


def _gain(claim: Claimed, match: Quantity, rival: Quantity, stated: Stated) -> float:
    """How much better the sentence aligns if the claim pairs with `rival`, not with `match`.

    If a sibling repeats the rival's value, the two would have to change places.
    """
    ours = _preference(claim.quantity, match, rival, stated)
    sibling = holder(claim, rival, stated) if ours > 0 else None
    if sibling is None:
        return ours
    theirs = affinity(sibling, match, stated) - affinity(sibling, rival, stated)
    return ours + (theirs if theirs > 0 else 2 * theirs)


def _preference(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> float:
    near = [_form_preference(claim, match, rival, stated)]
    far: list[float] = []
    # The source's own system is the subject of every result, named or not.
    ignored = set() if match.reference or rival.reference else set(stated.proposed)
    ignored |= _no_sign(claim, match, rival, stated)
    for term, closeness in claim.about.items():
        if term in ignored:
            continue
        for_rival = _held(term, rival, match, claim, stated)
        if difference := for_rival - _held(term, match, rival, claim, stated):
            leaning = closeness**_FOCUS * difference * stated.weights.get(term, 1)
            is_named_case = difference < 0 and closeness >= SHARED and term in match.names
            (near if closeness == OWN or is_named_case else far).append(leaning)
    if max(near + far) < _LEAST_REASON:
        return 0
    is_telling = min(near) < -_TELLING_FOR_MATCH or max(near) > _TELLING_FOR_RIVAL
    doubt = _FOR_MATCH if _are_close(match, rival) else _FOR_MATCH_ELSEWHERE
    return sum(
        max(leaning, 0) + doubt * min(leaning, 0) for leaning in near + far * (not is_telling)
    )


def _no_sign(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> set[str]:
    """Words that the match leaves unsaid, or says in another way."""
    terms = set() if match.metrics or match.measured else {*claim.metrics, *rival.measured}
    terms |= _denied_words(claim, rival)
    if "shared_average" in match.qualifiers:
        terms |= _AVERAGES
    if _is_any_speed(claim, match, stated):
        terms.add("speed")
    return terms


def _denied_words(claim: Quantity, other: Quantity) -> frozenset[str]:
    """`Without X` is no sign for the figure `with X`."""
    return (claim.lacking & other.condition) - other.lacking


def _is_any_speed(claim: Quantity, match: Quantity, stated: Stated) -> bool:
    """`Faster` says a lower latency as well as it says a speed-up or a higher throughput."""
    if match.reference or claim.metric != "speed" or match.metric == "speed":
        return False
    return metric_fit(claim, match, stated) >= Fit.AKIN


def _form_preference(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> float:
    """That the source names no metric for a quantity is no sign against it."""
    leaning = form(claim, rival, stated) - form(claim, match, stated)
    is_unnamed = not match.metrics or (match.borrowed and match.metric != rival.metric)
    if is_unnamed and not (match.reference or match.origin):
        leaning = min(leaning, 0)
    is_same_metric = rival.reference and not claim.reference and match.metrics == rival.metrics
    if is_same_metric or (claim.borrowed and not claim.own) or _is_any_speed(claim, match, stated):
        leaning = min(leaning, 0)
    has_other_object = rival.measured and not rival.measured & claim.own
    if not (rival.metrics or has_other_object) and rival.sentence == match.sentence:
        leaning = max(leaning, 0)
    return leaning


def _held(term: str, source: Quantity, other: Quantity, claim: Quantity, stated: Stated) -> float:
    """A term that `source` only takes over from `other` is lost if it has its own word for it."""
    if term in other.own and term in source.near and term not in source.own:
        instead = source.own - other.own - claim.own
        if instead & stated.vocabulary.contrasts.get(term, frozenset()):
            return ELSEWHERE
        is_case = term in other.names - other.baseline
        is_case &= source.reference or term not in stated.proposed
        if is_case and instead & (source.names - source.baseline):
            return _DISPLACED
    return ownership(source, term)
