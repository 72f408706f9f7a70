"""The right digits with the wrong unit."""

import math

from claimflow.checks.numbers.alignment import affinity, is_taken
from claimflow.checks.numbers.identity import Fit, fit
from claimflow.checks.numbers.records import Claimed, Finding, Stated
from claimflow.model import Status
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import RELATIVE


def other_unit(claim: Claimed, stated: Stated) -> Finding | None:
    quantity = claim.quantity
    candidates = [
        source
        for source in stated.quantities
        if _same_digits(quantity, source)
        and _are_confusable(quantity, source, fit(quantity, source, stated))
        and not is_taken(claim, source, stated)
    ]
    source = max(candidates, key=lambda q: affinity(quantity, q, stated), default=None)
    if source is None:
        return None
    if {quantity.dimension, source.dimension} == {"points", "percent"}:
        return _points_or_per_cent(quantity, source, stated)
    reason = f"The source gives {source.plain}; the brief has the same digits as {quantity.plain}."
    return Finding(Status.CONTRADICTED, "other-unit", reason, [source])


def _same_digits(claim: Quantity, source: Quantity) -> bool:
    ends = ((claim.value, source.value), (claim.high, source.high))
    return all(math.isclose(ours / claim.scale, theirs / source.scale) for ours, theirs in ends)


def _are_confusable(claim: Quantity, source: Quantity, level: Fit) -> bool:
    """The less alike the units, the surer it must be that one thing is meant."""
    if level < (Fit.POSSIBLE if claim.unit else Fit.AKIN):
        return False
    dimensions = {claim.dimension, source.dimension}
    if len(dimensions) == 1:
        return not math.isclose(claim.scale, source.scale)
    if dimensions <= RELATIVE or not dimensions & {*RELATIVE, "number"}:
        return True
    return level is Fit.SAME and bool(claim.unit and source.unit) and claim.sense == source.sense


def _points_or_per_cent(claim: Quantity, source: Quantity, stated: Stated) -> Finding:
    """Papers often write a score's gain of 5 points as 5%, so plain points may be right."""
    is_score = not source.metric or stated.vocabulary.related(source.metric, "quality")
    is_loose = claim.dimension == "points"
    unsure = is_score and is_loose and "relative" not in source.about
    reason = f"The source gives {source.plain}, the brief {claim.plain}: points are not per cent."
    status = Status.NEEDS_REVIEW if unsure else Status.CONTRADICTED
    return Finding(status, "points-or-per-cent", reason, [source])
