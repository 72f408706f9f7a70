"""The ways in which the right digits can say the wrong thing."""

from claimflow.checks.numbers.qualifiers import other_qualifier
from claimflow.checks.numbers.records import Claimed, Finding, Stated
from claimflow.checks.numbers.values import Agreement, compare
from claimflow.model import Status
from claimflow.quantities import Quantity, Vocabulary

_MOVES = {"up": "a rise", "down": "a fall", "better": "a gain", "worse": "a loss"}
_SIGNS = {"up": 1, "down": -1, "better": 1, "worse": -1}
# The plain way of doing a thing, which a named rival is not.
_PLAIN_BASELINES = frozenset({"traditional", "standard", "autoregressive"})
_LITERAL = frozenset({"up", "down"})


def find_fault(
    claim: Claimed, source: Quantity, agreement: Agreement, stated: Stated
) -> Finding | None:
    quantity = claim.quantity
    return (
        flipped(quantity, source, stated.vocabulary, stated.proposed)
        or _share_as_change(quantity, source, agreement)
        or other_qualifier(quantity, source, agreement)
        or _opposite_baseline(quantity, source, stated.vocabulary)
        or _other_baseline(claim, source, stated)
    )


def flipped(
    claim: Quantity,
    source: Quantity,
    vocabulary: Vocabulary,
    proposed: frozenset[str] = frozenset(),
) -> Finding | None:
    """`proposed` names the source's own system, which the claim may use as its baseline."""
    if not (claim.direction and source.direction) or {claim.sense, source.sense} != {"change"}:
        return None
    is_opposed = _are_opposed(claim, source, vocabulary)
    if _is_reversed(claim, source, proposed):
        reason = f"The source has the comparison of {source.plain} the other way round."
        return (
            None
            if is_opposed
            else Finding(Status.CONTRADICTED, "direction-flipped", reason, [source])
        )
    if not is_opposed:
        return None
    said = f"The source reports {source.plain} as {_MOVES[source.direction]}"
    if _may_speak_of_baseline(claim, source, vocabulary, proposed):
        if claim.baseline - source.baseline:
            return None
        reason = f"{said}; the brief has {_MOVES[claim.direction]}, but perhaps for the baseline."
        return Finding(Status.NEEDS_REVIEW, "direction-unclear", reason, [source])
    if claim.plain.startswith("+") and source.direction == "better":
        reason = f"{said}; the brief's plus sign may mean that, or a rise in what should fall."
        return Finding(Status.NEEDS_REVIEW, "direction-unclear", reason, [source])
    reason = f"{said}; the brief has {_MOVES[claim.direction]}."
    return Finding(Status.CONTRADICTED, "direction-flipped", reason, [source])


def _is_reversed(claim: Quantity, source: Quantity, proposed: frozenset[str]) -> bool:
    """Whether subject and baseline have changed places."""
    subjects = claim.names - claim.baseline - claim.condition
    theirs = proposed or source.names - source.baseline - source.condition
    return (
        bool(theirs and subjects & source.baseline) and theirs <= claim.baseline - source.baseline
    )


def _may_speak_of_baseline(
    claim: Quantity, source: Quantity, vocabulary: Vocabulary, proposed: frozenset[str]
) -> bool:
    """`The baseline is 3× slower` agrees with `3× faster than the baseline`."""
    subject = claim.own - claim.baseline - claim.condition
    if claim.baseline & source.baseline - vocabulary.vague or (proposed and proposed <= subject):
        return False
    words = subject - vocabulary.vague - vocabulary.metric_table.keys() - source.subject
    return bool(words & source.baseline)


def _are_opposed(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> bool:
    """The nearest directions differ, and neither clause also names the other's."""
    if claim.direction == source.direction:
        return False
    unsure = any(q.borrowed or not q.metrics for q in (claim, source))
    if {claim.direction, source.direction} <= _LITERAL and (
        unsure or claim.metric == source.metric
    ):
        return not claim.directions & source.directions & _LITERAL
    ours, theirs = _merits(claim, source, vocabulary), _merits(source, claim, vocabulary)
    mine, other = ours[str(claim.direction)], theirs[str(source.direction)]
    return mine * other < 0 and mine not in theirs.values() and other not in ours.values()


def _merits(quantity: Quantity, other: Quantity, vocabulary: Vocabulary) -> dict[str, int]:
    """For each direction named: 1 if it is for the better, -1 if for the worse, else 0."""
    metric = quantity.metric or other.metric
    if quantity.borrowed and other.borrowed and metric in vocabulary.things:
        metric = None
    is_score = not metric and (quantity.dimension == "points" or quantity.plain.startswith("+"))
    polarity = 1 if is_score else vocabulary.polarity(metric)
    return {d: _SIGNS[d] * (polarity if d in _LITERAL else 1) for d in quantity.directions}


def _share_as_change(claim: Quantity, source: Quantity, agreement: Agreement) -> Finding | None:
    if agreement.rule in ("restated", "range-end") or {claim.dimension, source.dimension} != {
        "percent"
    }:
        return None
    # To half and by half are the same.
    if round(claim.value) == 50 and "down" in (claim.direction, source.direction):
        return None
    # To recover a share of a gap is to narrow it by that much.
    if source.metric == "gap" and source.sense == "share" and not source.direction:
        return None
    is_share = source.sense == "share" and claim.direction not in source.directions
    is_reached = (source.origin or source.remains) and source.sense != "change"
    is_change = claim.sense == "change" and claim.direction and not claim.remains
    if is_change and (is_share or is_reached):
        reason = f"In the source {source.plain} is the level reached, not the size of the change."
        return Finding(Status.CONTRADICTED, "share-as-change", reason, [source])
    is_left = claim.remains and source.direction == "down" and claim.metric == source.metric
    is_level = is_left or claim.origin or claim.directions == {source.direction}
    if is_level and claim.sense != "change" and source.sense == "change" and source.direction:
        reason = f"In the source {source.plain} is the size of the change, not what it leaves."
        return Finding(Status.CONTRADICTED, "change-as-share", reason, [source])
    return None


def _opposite_baseline(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> Finding | None:
    theirs = source.baseline - claim.baseline
    for term in sorted(claim.baseline - source.near):
        if opposed := vocabulary.contrasts.get(term, frozenset()) & theirs:
            reason = f"The source's {source.plain} is against a {min(opposed)} baseline"
            return Finding(
                Status.CONTRADICTED, "other-baseline", f"{reason}, not a {term} one.", [source]
            )
    return None


def _other_baseline(claim: Claimed, source: Quantity, stated: Stated) -> Finding | None:
    """The claim names a baseline, and the source gives this figure against another."""
    quantity, vague = claim.quantity, stated.vocabulary.vague
    theirs = source.baseline - claim.terms - vague
    ours = {
        name for name in (quantity.baseline & quantity.names) - source.near if name[0].isalpha()
    }
    if not (ours and theirs) or (quantity.baseline & source.baseline) - vague:
        return None
    for other in stated.quantities:
        if ours & other.baseline and not other.setting and not compare(quantity, other):
            reason = stated.mix_up(source, other)
            return Finding(Status.CONTRADICTED, "other-baseline", reason, [other, source])
    is_product = any(stated.vocabulary.kind(name) or name not in stated.terms for name in ours)
    if is_product and theirs & (source.names | _PLAIN_BASELINES) and "sota" not in source.baseline:
        reason = f"has {source.plain} only against another baseline: {stated.excerpt(source)}"
        return Finding(Status.NOT_FOUND, "digits-elsewhere", reason, [source])
    return None
