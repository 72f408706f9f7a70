"""Whether a claim and a quantity of the source are about the same thing, values aside."""

from enum import IntEnum

from claimflow.checks.numbers.records import Stated
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.quantity import RELATIVE

_METRIC_OF_DIMENSION = {
    "time": "latency",
    "bytes": "memory",
    "token_rate": "throughput",
    "request_rate": "throughput",
    "frame_rate": "throughput",
    "bandwidth": "throughput",
    "operations": "throughput",
    "efficiency": "energy_efficiency",
    "token_efficiency": "energy_efficiency",
    "money": "cost",
    "energy": "energy",
    "power": "power",
    "area": "area",
}
# A figure is for this stage unless its source names another.
_DEFAULT_STAGE = "inference"
_THINGS_ONLY = frozenset({"tokens", "steps", "calls", "batch_size", "concurrency"})
_RARE_COUNT = 1000


class Fit(IntEnum):
    DIFFERENT = 0
    POSSIBLE = 1
    AKIN = 2
    SAME = 3


def fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    if _exclude_each_other(claim, source, stated):
        return Fit.DIFFERENT
    return metric_fit(claim, source, stated)


def metrics_of(quantity: Quantity) -> tuple[str, ...]:
    implied = _METRIC_OF_DIMENSION.get(quantity.dimension)
    # What is given in hours is a time, even beside the word "tokens".
    is_unsaid = quantity.borrowed or not quantity.metrics or quantity.metric in _THINGS_ONLY
    if implied and is_unsaid:
        return (implied, *quantity.metrics)
    return () if quantity.borrowed and quantity.setting else quantity.metrics


def metric_fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    if claim.dimension == source.dimension == "bits":
        return Fit.SAME
    if claim.dimension == source.dimension == "number" and (claim.setting or source.setting):
        return _count_fit(claim, source, stated.vocabulary)
    ours, theirs = metrics_of(claim), metrics_of(source)
    if not ours:
        return _unnamed_fit(claim, source, stated)
    if ours[:1] == theirs[:1]:
        return Fit.SAME
    # A metric in the name of the source's system says nothing of what is measured.
    further = [metric for metric in ours[1:] if metric not in stated.proposed]
    pairs = [(ours[0], other) for other in theirs] + [(m, t) for m in further for t in theirs[:1]]
    if any(_may_mean(mine, other, stated) for mine, other in pairs):
        return Fit.AKIN
    return _unrelated_fit(claim, source, stated)


def _may_mean(ours: str, theirs: str, stated: Stated) -> bool:
    """A claim may be vaguer than its source. It may be more exact only as the source allows."""
    vocabulary = stated.vocabulary
    if vocabulary.distance(theirs, ours) is not None:
        return True
    steps = vocabulary.distance(ours, theirs)
    if steps is None:
        return False
    is_inverse = vocabulary.polarity(ours) == -vocabulary.polarity(theirs)
    is_broad = theirs in vocabulary.vague or theirs == "speed"
    return (
        ours in stated.terms
        or ours in vocabulary.vague
        or (steps == 1 and (is_broad or is_inverse))
    )


def _unrelated_fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    """The metrics as read differ. That decides only where both were read for certain."""
    vocabulary, metric, theirs = stated.vocabulary, metrics_of(claim)[0], metrics_of(source)
    if (claim.sense, source.sense) == ("share", "change") and theirs and not claim.borrowed:
        return Fit.DIFFERENT
    if metric in vocabulary.things and metric not in claim.measured:
        return _unnamed_fit(claim, source, stated)
    unsure = claim.borrowed or source.borrowed or not theirs
    if _mentions(frozenset(source.about) if unsure else source.own, metric, vocabulary):
        return Fit.POSSIBLE
    if claim.borrowed:
        return _unnamed_fit(claim, source, stated)
    subject = claim.subject if theirs else claim.own
    shared = _content(subject & source.subject, vocabulary) - claim.names
    if unsure and (shared or _goes_unnamed(metric, source, vocabulary)):
        return Fit.POSSIBLE
    return Fit.DIFFERENT


def _mentions(terms: frozenset[str], metric: str, vocabulary: Vocabulary) -> bool:
    named = terms & vocabulary.metric_table.keys()
    return any(vocabulary.distance(term, metric) is not None for term in named)


def _goes_unnamed(metric: str, source: Quantity, vocabulary: Vocabulary) -> bool:
    """`88% on a benchmark` is a score, and `3× over a baseline` a speed-up, without saying so."""
    has_object = bool(_content(source.measured, vocabulary))
    if source.dimension != "ratio":
        is_score = metric == "performance" or vocabulary.distance(metric, "quality") is not None
        return is_score and not (has_object and source.direction == "down")
    if source.direction == "better" and metric in vocabulary.vague:
        return True
    is_gain = source.direction in ("better", None)
    return is_gain and not has_object and vocabulary.related(metric, "speed")


def _content(terms: frozenset[str], vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(term for term in terms - vocabulary.vague - {"mean"} if not term[0].isdigit())


def _unnamed_fit(claim: Quantity, source: Quantity, stated: Stated) -> Fit:
    """The claim names no metric that we know, so its other words must do."""
    vocabulary = stated.vocabulary
    measured = _content(claim.measured, vocabulary)
    has_own = source.metrics or _content(source.measured, vocabulary)
    # Where the source names its metric, a word of the claim elsewhere in the text is no help.
    is_named = source.metrics and source.sense == "change"
    known = source.about.keys() if is_named else stated.terms
    if claim.sense == "change" and measured and has_own and not measured & known:
        return Fit.DIFFERENT
    is_level = claim.sense == "level" and claim.dimension == "percent"
    if is_level and is_named and not source.borrowed and measured and not measured & stated.terms:
        return Fit.DIFFERENT
    ours = _content(claim.subject - claim.names, vocabulary)
    if ours & source.near:
        return Fit.AKIN
    is_foreign = len(ours) > 1 and not ours & stated.terms and not claim.names & source.near
    return Fit.DIFFERENT if is_foreign and source.metrics else Fit.POSSIBLE


def _count_fit(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> Fit:
    if claim.noun and claim.noun[-1:] == source.noun[-1:]:
        return Fit.SAME
    if claim.metric and claim.metric == source.metric and not (claim.noun or claim.borrowed):
        return Fit.SAME
    ours, theirs = (frozenset(q.noun or q.measured or q.subject) for q in (claim, source))
    if ours & theirs:
        return Fit.AKIN
    if claim.metric and not claim.noun and not claim.borrowed:
        return Fit.POSSIBLE if _mentions(source.near, claim.metric, vocabulary) else Fit.DIFFERENT
    if not (ours and theirs) or ours & source.near or claim.near & set(source.noun[:1]):
        return Fit.POSSIBLE
    # A synonym, or a word that we cannot translate, may hide a match. A rare value shows it.
    return Fit.POSSIBLE if source.value >= _RARE_COUNT or source.step < 1 else Fit.DIFFERENT


def _exclude_each_other(claim: Quantity, source: Quantity, stated: Stated) -> bool:
    """Whether a term of one rules out a term of the other, as `prefill` does `decode`."""
    vocabulary = stated.vocabulary
    if _are_other_conditions(claim, source, stated) or _are_other_cutoffs(claim, source):
        return True
    for term in claim.own - source.near:
        theirs = (source.own if term in source.about else source.near) - claim.near
        in_baseline = term in claim.baseline
        peers = theirs & source.baseline if in_baseline else theirs - source.baseline
        if not in_baseline and _contrasts(
            term, claim, source.own - claim.own - source.baseline, stated
        ):
            return True
        kind = vocabulary.kind(term)
        is_compared = source.reference and term in source.about
        if kind and not is_compared and any(vocabulary.kind(peer) == kind for peer in peers):
            return True
    return False


def _are_other_cutoffs(claim: Quantity, source: Quantity) -> bool:
    """Each names a score such as `pass@1` or `recall@10`, and not the same one."""
    ours, theirs = ({term for term in q.own if "@" in term} for q in (claim, source))
    return bool(ours and theirs) and not ours & theirs


def _are_other_conditions(claim: Quantity, source: Quantity, stated: Stated) -> bool:
    """Each names its task or workload, and the source never mentions the claim's."""
    ours, theirs = (_content(q.condition & q.own, stated.vocabulary) for q in (claim, source))
    is_foreign = len(ours) > 1 and not ours & stated.terms and not ours & claim.names
    return (
        is_foreign
        and claim.dimension in RELATIVE
        and bool(theirs)
        and not theirs & claim.about.keys()
    )


def _contrasts(term: str, claim: Quantity, peers: frozenset[str], stated: Stated) -> bool:
    opposites = stated.vocabulary.contrasts.get(term, frozenset())
    if term in stated.terms:
        return bool(opposites & peers)
    return term in claim.subject and bool(opposites & {*peers, _DEFAULT_STAGE})


def same_sense(one: Quantity, other: Quantity) -> bool:
    """Whether both are changes or both are levels. Only for per cents is the difference sure."""
    both = (one, other)
    if all(q.dimension != "percent" for q in both):
        return True
    if any(q.fraction or "overhead" in q.subject for q in both):
        return True
    if "share" in (one.sense, other.sense) and "down" in (one.direction, other.direction):
        return True
    if any(q.borrowed and q.sense == "level" and not (q.origin or q.reference) for q in both):
        return True
    return (one.sense == "change") == (other.sense == "change")
