"""The ways in which the right digits can say the wrong thing."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from claimflow.checks.numbers.finding import Finding
from claimflow.model import Status
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import Agreement, is_percentage_points
from claimflow.quantities.quantity import BOUNDS, EXCLUDED_BY, RELATIVE, Direction
from claimflow.rules import Rule

_MOVES = {"up": "a rise", "down": "a fall", "better": "a gain", "worse": "a loss"}
_SIGNS = {"up": 1, "down": -1, "better": 1, "worse": -1}
_LITERAL = frozenset({"up", "down"})
_QUALIFIER_WORDS = {
    "up_to": "up to",
    "reaching": "up to",
    "shared_up_to": "up to",
    "at_least": "at least",
    "at_most": "at most",
    "average": "on average",
    "shared_average": "on average",
    "mean_metric": "on average",
}
_PEAKS = frozenset({"up_to", "reaching"})
_AVERAGES = frozenset({"average", "mean_metric"})
_UP_TO = frozenset({"up_to", "shared_up_to"})


def find_mismatch(
    claim: Quantity, source: Quantity, agreement: Agreement, name: str, vocabulary: Vocabulary
) -> Finding | None:
    """The first mismatch in the wording of two equal values. `name` is the source's own system."""
    return (
        _denied_by_source(claim, source)
        or _one_below_zero(claim, source)
        or other_divisor(claim, source)
        or other_direction(claim, source, vocabulary.terms(name), vocabulary)
        or _share_as_change(claim, source, agreement)
        or _other_part_of_pair(claim, source, vocabulary.terms(name))
        or _other_measure(claim, source, vocabulary)
        or _saving_for_efficiency(claim, source, agreement, vocabulary)
        or _other_hardware(claim, source, vocabulary)
        or _other_qualifier(claim, source, agreement)
        or _bound_not_met(claim, source)
        or _other_baseline(claim, source, vocabulary)
    )


def other_unit(claim: Quantity, source: Quantity) -> Finding | None:
    """The mismatch of units, if any, between two figures of the same digits and other values."""
    dimensions = {claim.dimension, source.dimension}
    if dimensions == {"points", "percent"}:
        reason = (
            f"The source gives {source.plain}, the brief {claim.plain}: points are not per cent."
        )
        # Papers often write a score's gain of 5 points as 5%.
        is_sure = is_percentage_points(source) or "relative" in source.own
        status = Status.CONTRADICTED if is_sure else Status.NEEDS_REVIEW
        return Finding(status, Rule.POINTS_OR_PER_CENT, reason)
    has_units = all(quantity.unit or quantity.scale != 1 for quantity in (claim, source))
    if not has_units or not (dimensions <= RELATIVE or not dimensions & RELATIVE):
        return None
    reason = f"The source gives {source.plain}; the brief has the same digits as {claim.plain}."
    return Finding(Status.CONTRADICTED, Rule.OTHER_UNIT, reason)


def other_divisor(claim: Quantity, source: Quantity) -> Finding | None:
    """The mismatch if one is per million and the other per thousand, or per hour."""
    if not (claim.per and source.per) or claim.per == source.per:
        return None
    reason = f"The source's {source.plain} is for another amount or period than the brief says."
    return Finding(Status.NEEDS_REVIEW, Rule.OTHER_UNIT, reason)


def other_direction(
    claim: Quantity, source: Quantity, name: frozenset[str], vocabulary: Vocabulary
) -> Finding | None:
    """The mismatch if a claim reverses a change. `name` holds the terms of the source's system."""
    is_worded, is_reversed = bool(claim.direction), _is_reversed(claim, source, name)
    claim = _as_multiple(claim, vocabulary) if is_reversed else claim
    if not (claim.direction and source.direction) or {claim.sense, source.sense} != {"change"}:
        return None
    if claim.dimension != source.dimension:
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


def notes_on(claim: Quantity, source: Quantity, agreement: Agreement) -> list[str]:
    """What an editor should know of a number that is right as far as it goes."""
    ours, theirs = claim.qualifiers, source.qualifiers
    if agreement.rule is Rule.RANGE_END and not ours:
        return [f"one end of the source's range {source.plain}"]
    if theirs & _UP_TO and not ours & {*_UP_TO, "reaching", "at_most"} and not claim.is_range:
        return [f'the source says "up to" {source.plain}']
    if "up_to" in ours and not theirs and not source.is_range:
        return [f'the source does not say "up to" of {source.plain}']
    return []


def holds_equal(
    quantity: Quantity, terms: frozenset[str], vocabulary: Vocabulary
) -> frozenset[str]:
    """The metrics among `terms` that are said to be the same, as in "at equal accuracy"."""
    metrics = terms & vocabulary.metric_table.keys() if "same" in terms else frozenset()
    return metrics - set(quantity.metrics[:1])


def _denied_by_source(claim: Quantity, source: Quantity) -> Finding | None:
    """A finding where the source denies a gain. A setting under a denial is itself not denied."""
    if not source.denied or claim.denied or source.sense != "change":
        return None
    return Finding(Status.NEEDS_REVIEW, Rule.DENIED, f"The source may deny {source.plain}.")


def _one_below_zero(claim: Quantity, source: Quantity) -> Finding | None:
    """A finding where a plain number has a minus, and the other has no sign and no direction."""
    signed, bare = (claim, source) if claim.with_sign.value < 0 else (source, claim)
    if signed.with_sign.value >= 0 or bare.directions or {claim.unit, source.unit} != {""}:
        return None
    reason = f"The source gives {source.plain}, and the brief {claim.plain}."
    return Finding(Status.NEEDS_REVIEW, Rule.DIRECTION_UNCLEAR, reason)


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


def _share_as_change(claim: Quantity, source: Quantity, agreement: Agreement) -> Finding | None:
    is_literal = agreement.rule not in (Rule.RESTATED, Rule.RANGE_END)
    # To half and by half are the same.
    if not is_literal or {claim.dimension, source.dimension} != {"percent"} or claim.value == 50:
        return None
    is_share = "part" in source.explicit and source.sense == "share" and not source.directions
    is_reached = "level" in source.explicit and source.sense != "change"
    # `Removes 80%` and `80% of them can go` are one thing, but nothing loses more than all.
    is_reached |= is_share and claim.value > 100 and claim.direction != "down"
    if _is_plain_change(claim) and is_reached:
        reason = f"In the source {source.plain} is the level reached, not the size of the change."
        return Finding(Status.CONTRADICTED, Rule.SHARE_AS_CHANGE, reason)
    is_level = "level" in claim.explicit and claim.sense != "change"
    if is_level and _is_plain_change(source) and source.direction:
        reason = f"In the source {source.plain} is the size of the change, not what it leaves."
        return Finding(Status.CONTRADICTED, Rule.CHANGE_AS_SHARE, reason)
    return None


def _is_plain_change(quantity: Quantity) -> bool:
    return quantity.sense == "change" and "change" in quantity.explicit


def _other_part_of_pair(claim: Quantity, source: Quantity, name: frozenset[str]) -> Finding | None:
    """The mismatch if a lone figure gives B of `from A to B` as the change, or A as the result."""
    is_lone = not (claim.is_baseline or claim.baseline_value)
    if not is_lone or source.sense != "level" or claim.dimension != source.dimension:
        return None
    # A loss may be what is measured.
    is_change = _is_plain_change(claim) and claim.direction != "worse"
    if source.baseline_value and is_change:
        pair = f"{source.baseline_value.plain} to {source.plain}"
        reason = f"The source goes from {pair}; the brief has {claim.plain} as the change."
        return Finding(Status.NEEDS_REVIEW, Rule.SHARE_AS_CHANGE, reason)
    is_of_system = bool(name) and name <= claim.own - claim.baseline - claim.lacking
    if source.is_baseline and (claim.remains or is_of_system):
        reason = f"The source compares against {source.plain}; the brief has it as the result."
        return Finding(Status.NEEDS_REVIEW, Rule.OTHER_SUBJECT, reason)
    return None


def _other_measure(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> Finding | None:
    """The mismatch if one names the mean and the other the median, or the like."""
    ours = vocabulary.decisive & claim.own - source.term_weights.keys()
    if not (terms := _contrast(ours, source.own - claim.term_weights.keys(), vocabulary)):
        return None
    reason = f"The source gives {source.plain} for {terms[1]}, the brief for {terms[0]}."
    return Finding(Status.NEEDS_REVIEW, Rule.OTHER_METRIC, reason)


def _other_hardware(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> Finding | None:
    """The mismatch if each names a card for the figure, and the other's sentence lacks it."""
    ours, theirs = (
        {term for term in one.near if vocabulary.kind(term) == "hardware"}
        for one in (claim, source)
    )
    # A last letter names a variant, as in MI300X.
    cards = [{term.rstrip(ascii_lowercase) or term for term in terms} for terms in (ours, theirs)]
    is_named = ours & source.term_weights.keys() or theirs & claim.term_weights.keys()
    if not (ours and theirs) or is_named or cards[0] & cards[1]:
        return None
    reason = f"The source gives {source.plain} on {min(theirs).upper()}, "
    return Finding(
        Status.NEEDS_REVIEW, Rule.OTHER_SUBJECT, f"{reason}the brief on {min(ours).upper()}."
    )


def _bound_not_met(claim: Quantity, source: Quantity) -> Finding | None:
    """The mismatch if a bound is rounded to its false side, as `over 75%` is for 74.6%."""
    is_alike = len({(one.dimension, one.sense, one.scale) for one in (claim, source)}) == 1
    if not is_alike or claim.is_range or source.spelled or source.qualifiers & {"about", *BOUNDS}:
        return None
    said = claim.explicit & claim.qualifiers
    if not (
        ("at_least" in said and source.high < claim.value)
        or ("at_most" in said and source.value > claim.value)
    ):
        return None
    reason = f"The source gives {source.plain}, which is on the other side of {claim.plain}."
    return Finding(Status.NEEDS_REVIEW, Rule.OTHER_QUALIFIER, reason)


def _contrast(
    ours: frozenset[str], theirs: frozenset[str], vocabulary: Vocabulary
) -> tuple[str, str] | None:
    """The first of our terms that excludes one of theirs, and that one."""
    for term in sorted(ours):
        if opposed := vocabulary.contrasts.get(term, frozenset()) & theirs:
            return term, min(opposed)
    return None


def _saving_for_efficiency(
    claim: Quantity, source: Quantity, agreement: Agreement, vocabulary: Vocabulary
) -> Finding | None:
    """The mismatch if a gain in efficiency is given as a saving: 60% more a joule saves 37.5%."""
    is_gain = source.dimension == claim.dimension == "percent" and source.direction in (
        "up",
        "better",
    )
    is_efficiency = (source.metric or "").endswith("efficiency")
    is_saving = claim.direction == "down" and vocabulary.polarity(claim.metric) < 0
    if (
        not (agreement.is_exact and is_gain and is_efficiency and is_saving)
        or source.inherits_metric
    ):
        return None
    saving = 100 * (1 - 100 / (100 + source.value))
    reason = f"The source's {source.plain} is a gain in efficiency, which saves {saving:.3g}%."
    return Finding(Status.NEEDS_REVIEW, Rule.OTHER_METRIC, reason)


def _other_qualifier(claim: Quantity, source: Quantity, agreement: Agreement) -> Finding | None:
    """The mismatch if qualifiers clash. It accuses only if both are explicit."""
    ours, theirs = claim.qualifiers, source.qualifiers
    sure = claim.explicit & ours | source.explicit & theirs
    if agreement.rule is Rule.RANGE_END:
        is_top = abs(claim.value - source.high) < abs(claim.value - source.value)
        theirs = frozenset({"up_to" if is_top else "at_least"})
        sure |= theirs
    if not agreement.is_exact and (claim.sense != source.sense or not theirs & BOUNDS):
        # Under 1% left is over 99% saved, and "over 4×" is a way of rounding "up to 4.3×".
        ours -= BOUNDS
    if claim.sense != "change" or (ours & _AVERAGES and theirs & _AVERAGES):
        # The highest average is both.
        ours -= _PEAKS | {"mean_metric"}
    if ours & _PEAKS and theirs & (_UP_TO | _PEAKS):
        return None
    for qualifier in sorted(ours - theirs - _AVERAGES if theirs & _AVERAGES else ours - theirs):
        for clash in (other for other in EXCLUDED_BY.get(qualifier, ()) if other in theirs):
            reason = f'The source says "{_QUALIFIER_WORDS[clash]}" of {source.plain}; '
            reason += f'the brief says "{_QUALIFIER_WORDS[qualifier]}".'
            if {qualifier, clash} <= sure:
                return Finding(Status.CONTRADICTED, Rule.OTHER_QUALIFIER, reason)
            # Of two opposite bounds, one that is inferred is mostly negated, or of another figure.
            if {qualifier, clash} & sure and {qualifier, clash} != BOUNDS:
                return Finding(Status.NEEDS_REVIEW, Rule.OTHER_QUALIFIER, reason)
    return None


def _other_baseline(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> Finding | None:
    """The mismatch if the claim and the source name different baselines."""
    theirs = source.baseline - claim.term_weights.keys()
    if terms := _contrast(claim.baseline - source.near, theirs, vocabulary):
        reason = f"The source's {source.plain} is against a {terms[1]} baseline"
        return Finding(Status.CONTRADICTED, Rule.OTHER_BASELINE, f"{reason}, not a {terms[0]} one.")
    ours = {name for name in claim.baseline & claim.names - source.near if name[0].isalpha()}
    shared = claim.baseline & source.baseline - vocabulary.vague
    if ours and theirs & source.names and not shared and claim.sense == "change":
        reason = f"The source gives {source.plain} against another baseline than the brief names."
        return Finding(Status.NEEDS_REVIEW, Rule.OTHER_BASELINE, reason)
    return None
