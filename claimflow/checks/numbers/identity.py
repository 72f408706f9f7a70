"""Whether a claim and a quantity of the source are about the same thing, values aside."""

from enum import IntEnum

from claimflow.checks.numbers.records import Claimed, Stated
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.describing import OWN, SHARED

_METRIC_OF_DIMENSION = {
    "time": "latency",
    "bytes": "memory",
    "token_rate": "throughput",
    "request_rate": "throughput",
    "frame_rate": "throughput",
    "bandwidth": "throughput",
    "operations": "throughput",
    "money": "cost",
    "energy": "energy",
    "power": "power",
    "area": "area",
}


class Fit(IntEnum):
    DIFFERENT = 0
    POSSIBLE = 1
    AKIN = 2
    SAME = 3


def own_terms(quantity: Quantity, closeness: float = OWN) -> frozenset[str]:
    return frozenset(term for term, weight in quantity.about.items() if weight >= closeness)


def metrics_of(quantity: Quantity) -> tuple[str, ...]:
    implied = _METRIC_OF_DIMENSION.get(quantity.dimension)
    if implied and (quantity.borrowed or not quantity.metrics):
        return (implied, *quantity.metrics)
    return () if quantity.borrowed and quantity.setting else quantity.metrics


def fit(claim: Claimed, source: Quantity, stated: Stated) -> Fit:
    if excluding_terms(claim, source, stated):
        return Fit.DIFFERENT
    return metric_fit(claim.quantity, source, stated)


def metric_fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    if claim.dimension == source.dimension == "bits":
        return Fit.SAME
    if claim.dimension == source.dimension == "number" and (claim.setting or source.setting):
        return _count_fit(claim, source, stated)
    ours, theirs = metrics_of(claim), metrics_of(source)
    if not ours:
        return _unnamed_fit(claim, source, stated)
    vocabulary = stated.vocabulary
    if theirs and ours[0] == theirs[0]:
        return Fit.SAME
    pairs = [(ours[0], other) for other in theirs] + [(m, t) for m in ours for t in theirs[:1]]
    if any(_may_mean(mine, other, stated) for mine, other in pairs):
        return Fit.AKIN
    if (claim.sense, source.sense) == ("share", "change") and not claim.borrowed and theirs:
        return Fit.DIFFERENT
    unsure = claim.borrowed or source.borrowed or not theirs
    nearby = own_terms(source, 0 if unsure else OWN)
    if ours[0] in vocabulary.things and ours[0] not in claim.measured:
        return _unnamed_fit(claim, source, stated)
    if _mentions(nearby, ours[0], vocabulary):
        return Fit.POSSIBLE
    if claim.borrowed:
        return _unnamed_fit(claim, source, stated)
    if unsure and _goes_unnamed(ours[0], source, vocabulary):
        return Fit.POSSIBLE
    shared = _content(claim.subject & source.subject, vocabulary) - claim.names
    return Fit.POSSIBLE if unsure and shared else Fit.DIFFERENT


def _may_mean(ours: str, theirs: str, stated: Stated) -> bool:
    """A claim may be vaguer than its source. It may be more exact only as the source allows."""
    vocabulary = stated.vocabulary
    if vocabulary.distance(theirs, ours) is not None:
        return True
    steps = vocabulary.distance(ours, theirs)
    if steps is None:
        return False
    is_broad = theirs in vocabulary.vague or theirs == "speed"
    is_broad |= vocabulary.polarity(ours) == -vocabulary.polarity(theirs)
    return ours in stated.terms or (steps == 1 and is_broad)


def _mentions(terms: frozenset[str], metric: str, vocabulary: Vocabulary) -> bool:
    return any(
        vocabulary.distance(term, metric) is not None
        for term in terms
        if term in vocabulary.metric_table
    )


def _goes_unnamed(metric: str, source: Quantity, vocabulary: Vocabulary) -> bool:
    """`88% on a benchmark` is a score, and `3× over a baseline` a speed-up, without saying so."""
    if source.dimension == "ratio":
        if metric in vocabulary.vague and source.direction == "better":
            return True
        is_gain = source.direction == "better" or not _content(source.subject, vocabulary)
        return (
            vocabulary.related(metric, "speed")
            and is_gain
            and not _content(source.measured, vocabulary)
        )
    is_score = metric == "performance" or vocabulary.distance(metric, "quality") is not None
    return is_score and not (source.direction == "down" and _content(source.measured, vocabulary))


def _content(terms: frozenset[str], vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(term for term in terms - vocabulary.vague if not term[0].isdigit())


def _unnamed_fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    """The claim names no metric that we know, so its other words must do."""
    vocabulary = stated.vocabulary
    measured = _content(claim.measured, vocabulary)
    has_own = source.metrics or _content(source.measured, vocabulary)
    if claim.sense == "change" and measured and has_own and not measured & stated.terms:
        return Fit.DIFFERENT
    ours = _content(claim.subject - claim.names, vocabulary)
    if ours & own_terms(source, SHARED):
        return Fit.AKIN
    is_foreign = not ours & stated.terms and not claim.names & own_terms(source, SHARED)
    return Fit.DIFFERENT if is_foreign and source.metrics and len(ours) > 1 else Fit.POSSIBLE


def _count_fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    if claim.noun and source.noun and claim.noun[-1] == source.noun[-1]:
        return Fit.SAME
    ours, theirs = (q.noun or tuple(q.measured or q.subject) for q in (claim, source))
    if set(ours) & set(theirs):
        return Fit.AKIN
    if not claim.noun and claim.metrics and not claim.borrowed:
        named = _mentions(own_terms(source, SHARED), claim.metrics[0], stated.vocabulary)
        return Fit.POSSIBLE if named else Fit.DIFFERENT
    if not (ours and theirs) or set(ours) & own_terms(source, SHARED):
        return Fit.POSSIBLE
    # A word that we cannot translate, or a synonym, may hide a match. A rare value shows it.
    is_distinctive = source.value >= 1000 or source.step < 1
    is_echoed = bool(source.noun) and source.noun[0] in own_terms(claim, SHARED)
    return Fit.POSSIBLE if is_distinctive or is_echoed else Fit.DIFFERENT


def excluding_terms(claim: Claimed, source: Quantity, stated: Stated) -> tuple[str, str] | None:
    """A term of each side that rules the other out, such as `prefill` and `decode`."""
    vocabulary, quantity = stated.vocabulary, claim.quantity
    near_source, near_claim = own_terms(source, SHARED), own_terms(quantity, SHARED)
    theirs = own_terms(source) - near_claim
    for term in sorted(own_terms(quantity) - near_source):
        in_baseline = term in quantity.baseline
        peers = {other for other in theirs if (other in source.baseline) == in_baseline}
        if rivals := None if in_baseline else vocabulary.contrasts.get(term):
            is_known = term in stated.terms
            if (opposed := rivals & peers) and (is_known or term in quantity.subject):
                return term, min(opposed)
            if "inference" in rivals and term in quantity.subject and not is_known:
                return term, ""
        if (kind := vocabulary.kind(term)) and not (source.reference and term in source.about):
            if others := [other for other in peers if vocabulary.kind(other) == kind]:
                return term, min(others)
    return None


def novel_terms(claim: Quantity, stated: Stated) -> frozenset[str]:
    """What the claim says of its number that the source never mentions."""
    vocabulary = stated.vocabulary
    telling = claim.names | claim.condition | claim.baseline | claim.measured
    novel = (own_terms(claim) & telling) - stated.terms - vocabulary.vague - stated.weights.keys()
    return frozenset(term for term in novel if term not in vocabulary.metric_table)
