"""The ways in which the right digits can say the wrong thing."""

from string import ascii_lowercase

from claimflow.checks.numbers.directions import one_below_zero, other_direction
from claimflow.checks.numbers.finding import Finding
from claimflow.model import Status
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import Agreement, is_percentage_points
from claimflow.quantities.quantity import BOUNDS, EXCLUDED_BY, RELATIVE
from claimflow.rules import Rule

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
        or one_below_zero(claim, source)
        or other_divisor(claim, source)
        or other_direction(claim, source, vocabulary.terms(name), vocabulary)
        or _share_as_change(claim, source, agreement, vocabulary)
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


def _share_as_change(
    claim: Quantity, source: Quantity, agreement: Agreement, vocabulary: Vocabulary
) -> Finding | None:
    is_literal = agreement.rule not in (Rule.RESTATED, Rule.RANGE_END)
    # To half and by half are the same.
    if not is_literal or {claim.dimension, source.dimension} != {"percent"} or claim.value == 50:
        return None
    is_reached = "level" in source.explicit and source.sense != "change"
    # `Removes 80%` and `80% of them can go` are one thing, but nothing loses more than all.
    is_reached |= _is_plain_share(source) and claim.value > 100 and claim.direction != "down"
    if _is_plain_change(claim) and is_reached:
        reason = f"In the source {source.plain} is the level reached, not the size of the change."
        return Finding(Status.CONTRADICTED, Rule.SHARE_AS_CHANGE, reason)
    is_level = "level" in claim.explicit and claim.sense != "change"
    if is_level and _is_plain_change(source) and source.direction:
        reason = f"In the source {source.plain} is the size of the change, not what it leaves."
        return Finding(Status.CONTRADICTED, Rule.CHANGE_AS_SHARE, reason)
    if _is_share_of_cut(source, claim, vocabulary):
        reason = f"In the source {source.plain} may be the share that is left, not the share saved."
        return Finding(Status.NEEDS_REVIEW, Rule.SHARE_AS_CHANGE, reason)
    if _is_share_of_cut(claim, source, vocabulary):
        reason = f"In the source {source.plain} is the share saved; the brief may have it as left."
        return Finding(Status.NEEDS_REVIEW, Rule.CHANGE_AS_SHARE, reason)
    return None


def _is_share_of_cut(share: Quantity, cut: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether one says `37% of the memory`, and the other that it cuts the memory by 37%."""
    if not (_is_plain_share(share) and _is_plain_change(cut) and cut.direction == "down"):
        return False
    if not cut.metric or share.metric != cut.metric or share.inherits_metric or cut.inherits_metric:
        return False
    # `80% of the steps` is as often the part that goes.
    return cut.metric not in vocabulary.things and vocabulary.related(cut.metric, "overhead")


def _is_plain_share(quantity: Quantity) -> bool:
    return quantity.sense == "share" and "part" in quantity.explicit and not quantity.directions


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
