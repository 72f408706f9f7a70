"""The ways in which the right digits can run the wrong way, or compare the wrong way round."""

from collections.abc import Sequence
from dataclasses import replace

from claimflow.checks.numbers.finding import Finding
from claimflow.model import Status
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.quantity import Direction
from claimflow.rules import Rule

_MOVES = {"up": "a rise", "down": "a fall", "better": "a gain", "worse": "a loss"}
_SIGNS = {"up": 1, "down": -1, "better": 1, "worse": -1}
_LITERAL = frozenset({"up", "down"})


def other_direction(
    claim: Quantity, source: Quantity, name: frozenset[str], vocabulary: Vocabulary
) -> Finding | None:
    """The mismatch if a claim reverses a change. `name` holds the terms of the source's system."""
    is_worded, is_reversed = bool(claim.direction), _is_reversed(claim, source, name)
    is_of_baseline = "multiple" in claim.explicit and claim.names & claim.baseline & source.baseline
    if is_reversed or (is_of_baseline and claim.metric == source.metric):
        claim = _as_multiple(claim, vocabulary)
    if not (claim.direction and source.direction) or {claim.sense, source.sense} != {"change"}:
        return None
    if claim.dimension != source.dimension:  # `by 0.4×` on both sides is a gain on both
        claim, source = _as_moved(claim), _as_moved(source)
    is_opposed = are_opposed(claim, source, vocabulary)
    if is_reversed:
        if is_opposed:
            return None
        reason = f"The source has the comparison of {source.plain} the other way round"
        if is_worded:
            return Finding(Status.CONTRADICTED, Rule.DIRECTION_FLIPPED, f"{reason}.")
        return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, f"{reason}, it seems.")
    # That A beats B by 3% is what a source means by `B loses 3%`.
    subjects = source.names - source.baseline - source.condition - name
    if not is_opposed or (subjects & claim.baseline and not source.baseline):
        return None
    reason = f"The source reports {source.plain} as {_MOVES[str(source.direction)]}; "
    reason += f"the brief has {_MOVES[str(claim.direction)]}"
    if _is_ablation(claim, source, name):
        reason += ", but one may tell of doing without what the other adds."
        return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)
    if _may_speak_of_baseline(claim, source, name, vocabulary):
        if claim.baseline - source.baseline:
            return None
        reason += ", but perhaps for the baseline."
        return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)
    if claim.is_signed and {1, -1} <= {*_merits(claim, source, vocabulary).values()}:
        reason += ", unless its minus is a dash."
        return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)
    is_same_metric = bool(claim.metric) and claim.metric == source.metric
    is_explicit = all("change" in q.explicit or q.is_signed for q in (claim, source))
    if is_same_metric and is_explicit and not (claim.inherits_metric or source.inherits_metric):
        return Finding(Status.CONTRADICTED, Rule.DIRECTION_FLIPPED, f"{reason}.")
    # A fall may be for the better and a rise for the worse, so only like is set against like.
    is_plain = len({claim.direction, source.direction} & _LITERAL) != 1
    alike = ({*claim.metrics} & {*source.metrics}, claim.baseline & source.baseline)
    if is_plain + sum(map(bool, alike)) + is_explicit >= 2:
        reason += ", but perhaps in another measure."
        return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)
    return None


def other_order(claim: Quantity, beside: Sequence[Quantity], source: Quantity) -> Finding | None:
    """The mismatch if the source goes from A to B, and the claim is the B of `from B to A`."""
    start = source.baseline_value
    ends = (other for other in beside if other.start > claim.start and other.comes_from(claim))
    if not (start and start.start < source.start and any(end.key == start.key for end in ends)):
        return None
    reason = f"The source goes from {start.plain} to {source.plain}, and the brief the other way."
    return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)


def other_sign(claim: Quantity, cell: Quantity, vocabulary: Vocabulary) -> Finding | None:
    """The mismatch if a claim moves against a cell's sign. The sign of a cost says nothing."""
    if not (claim.direction and cell.direction and "change" in claim.explicit):
        return None
    is_literal = not _LITERAL.isdisjoint((claim.direction, cell.direction))
    is_of_cost = any(vocabulary.polarity(quantity.metric) < 0 for quantity in (claim, cell))
    is_unknown = not (cell.is_signed or vocabulary.polarity(claim.metric))
    ours, theirs = ({_SIGNS[way] for way in q.directions} for q in (claim, cell))
    if ours & theirs or cell.sense != "change" or (is_literal and (is_of_cost or is_unknown)):
        return None
    reason = f"The source's table has {cell.plain} as {_MOVES[cell.direction]}; "
    reason += f"the brief has {_MOVES[claim.direction]}."
    return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)


def one_below_zero(claim: Quantity, source: Quantity) -> Finding | None:
    """A finding where a plain number has a minus, and the other has no sign and no direction."""
    signed, bare = (claim, source) if claim.with_sign.value < 0 else (source, claim)
    if signed.with_sign.value >= 0 or bare.directions or {claim.unit, source.unit} != {""}:
        return None
    reason = f"The source gives {source.plain}, and the brief {claim.plain}."
    return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)


def are_opposed(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether the nearest directions are opposite, and neither clause also names the other's."""
    # A rise is mostly a loose word for a gain, as 提高 is, even of an error rate.
    is_loose = {claim.direction, source.direction} == {"up", "better"} and not claim.is_signed
    if claim.direction == source.direction or is_loose:
        return False
    if "change" in claim.explicit:  # then the words further off excuse nothing
        claim = replace(claim, directions=frozenset(filter(None, [claim.direction])))
    unsure = any(q.inherits_metric or not q.metrics for q in (claim, source))
    are_literal = {claim.direction, source.direction} <= _LITERAL
    if are_literal and (unsure or claim.metric == source.metric):
        return not claim.directions & source.directions & _LITERAL
    ours, theirs = _merits(claim, source, vocabulary), _merits(source, claim, vocabulary)
    mine, other = ours[str(claim.direction)], theirs[str(source.direction)]
    return mine * other < 0 and mine not in theirs.values() and other not in ours.values()


def _merits(quantity: Quantity, other: Quantity, vocabulary: Vocabulary) -> dict[str, int]:
    """For each direction named: 1 if it is for the better, -1 if for the worse, else 0."""
    metric = quantity.metric or other.metric
    if quantity.inherits_metric and other.inherits_metric and metric in vocabulary.things:
        metric = None
    is_score = not metric and (quantity.dimension == "points" or quantity.plain.startswith("+"))
    polarity = 1 if is_score else vocabulary.polarity(metric)
    return {d: _SIGNS[d] * (polarity if d in _LITERAL else 1) for d in quantity.directions}


def _as_multiple(claim: Quantity, vocabulary: Vocabulary) -> Quantity:
    """The claim, with `2× the latency of` as a loss, and `2× the throughput of` as a gain."""
    merit = 0 if claim.inherits_metric else vocabulary.polarity(claim.metric)
    if claim.dimension != "ratio" or claim.direction or claim.value <= 1 or not merit:
        return claim
    direction: Direction = "better" if merit > 0 else "worse"
    return replace(claim, direction=direction, directions=frozenset({direction}))


def _as_moved(quantity: Quantity) -> Quantity:
    """The quantity, with a speed-up under 1×, such as 0.9×, turned into a loss."""
    if quantity.dimension != "ratio" or quantity.high >= 1 or quantity.direction != "better":
        return quantity
    return replace(quantity, direction="worse", directions=frozenset({"worse"}))


def _is_reversed(claim: Quantity, source: Quantity, name: frozenset[str]) -> bool:
    """Whether subject and baseline have changed places."""
    subjects = claim.names - claim.baseline - claim.condition
    theirs = name or source.names - source.baseline - source.condition
    return (
        bool(theirs and subjects & source.baseline) and theirs <= claim.baseline - source.baseline
    )


def _is_ablation(claim: Quantity, source: Quantity, name: frozenset[str]) -> bool:
    """Whether one tells of a thing and the other of doing without it, which turns the direction."""
    ours, theirs = claim.lacking - source.lacking, source.lacking - claim.lacking
    return bool(ours & (source.near | name) or theirs & claim.near)


def _may_speak_of_baseline(
    claim: Quantity, source: Quantity, name: frozenset[str], vocabulary: Vocabulary
) -> bool:
    """Whether the claim's subject may be the source's baseline: `the baseline is 3× slower`."""
    subject = claim.own - claim.baseline - claim.condition
    if claim.baseline & source.baseline - vocabulary.vague or (name and name <= subject):
        return False
    words = subject - vocabulary.vague - vocabulary.metric_table.keys() - source.subject
    return bool(words & source.baseline)
