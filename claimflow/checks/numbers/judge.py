"""The one judge of a number. The matcher says which figure is meant; the values decide."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from claimflow.checks.numbers.cells import is_named, names_another_cell
from claimflow.checks.numbers.derivation import derivations
from claimflow.checks.numbers.directions import (
    are_opposed,
    other_direction,
    other_order,
    other_sign,
)
from claimflow.checks.numbers.finding import Finding, Quote, described, quotes
from claimflow.checks.numbers.mismatches import (
    find_mismatch,
    holds_equal,
    notes_on,
    other_divisor,
    other_unit,
)
from claimflow.matching.doubt import Match, total
from claimflow.matching.matcher import Matcher, MatchResult
from claimflow.model import Status
from claimflow.names import squash
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import are_complements, leaves_room
from claimflow.quantities.figure import Figure
from claimflow.quantities.miscopies import same_digits, same_order
from claimflow.quantities.numerals import numerals_in
from claimflow.quantities.quantity import RATES, UNITLESS
from claimflow.rules import Rule
from claimflow.text.sentences import sentences

_SUPPORTED = {
    Rule.VALUE_MATCHES: "The source gives {}.",
    Rule.UNIT_CONVERTED: "The source gives {}, the same value in another unit.",
    Rule.ROUNDED: "The source gives {}, which the brief rounds.",
    Rule.RESTATED: "The source gives {}, the same change in another form.",
    Rule.RANGE_END: "The source gives the range {}.",
}
_OPERANDS_A_DIGIT = 8
_SMALLEST_MODEL = 1e8
_LIKELIER_THAN_NOT = 0.5
_TO_NAME_THE_RIGHT_ONE = 0.8
"""How likely the rival must be for an accusation, which has to say which figure is meant."""


def judge(claim: Figure, matcher: Matcher) -> Finding:
    """The finding of the first check that applies to a number. docs/numbers.md lists the checks."""
    matched = matcher.weigh(claim)
    found = (
        _confirmed(claim, matched, matcher)
        or _derived(claim, matched, matcher)
        or _in_another_unit(claim, matched.matches)
        or _in_a_name(claim.quantity, matched, matcher)
        or _disputed(claim, matched, matcher)
        or _missing(claim.quantity, matched.agreeing)
    )
    ours, right = claim.quantity, found.right
    # Other digits do not mend a claim that also runs the wrong way.
    if (
        right
        and ours.direction
        and right.direction
        and (ours.is_opposite(right) or are_opposed(ours, right, matcher.vocabulary))
    ):
        return replace(found, right=None)
    return found


def _floor(claim: Quantity, matcher: Matcher, *, is_exact: bool) -> float:
    """The least probability that confirms a value. Few digits agree by chance, and so need more."""
    floors, digits = matcher.thresholds.floors, claim.digits if is_exact else claim.digits - 1
    return floors[max(0, min(digits, len(floors)) - 1)]


def _confirmed(claim: Figure, matched: MatchResult, matcher: Matcher) -> Finding | None:
    """The finding if a likely figure has the claim's value. One is enough, as sources repeat."""
    agreeing, probability = matched.agreeing, total(matched.agreeing)
    floor = _floor(claim.quantity, matcher, is_exact=bool(matched.signs.exact))
    is_trusted = matched.trust > matcher.thresholds.support
    if probability < floor or not (is_trusted or _is_unopposed(claim.quantity, matched, matcher)):
        return None
    if all(names_another_cell(claim, match.figure, matcher.source) for match in agreeing):
        return None
    ours, theirs = claim.quantity, agreeing[0].figure.quantity
    likely = [m for m in agreeing if m.probability >= agreeing[0].probability / 3]
    findings = [_compared(claim, match, matcher) for match in likely]
    found = next((one for one in findings if one.status is Status.SUPPORTED), findings[0])
    if found.status is Status.SUPPORTED and _has_unknown_baseline(ours, theirs, matcher):
        return _missing(ours, agreeing)
    if found.status is not Status.SUPPORTED and not _is_meant(probability, ours.digits - 1):
        # The value is there, so the words that differ are worth a look, though they accuse nobody.
        if not _is_meant(probability, ours.digits):
            return None
        found = replace(found, status=Status.NEEDS_REVIEW)
    return replace(found, probability=probability)


def _is_unopposed(claim: Quantity, matched: MatchResult, matcher: Matcher) -> bool:
    """Whether an abstract gives this distinctive value and metric, and no word points elsewhere."""
    if matcher.source.is_long or claim.digits < 3 or not (matched.signs.exact and matched.rival):
        return False
    figure, rival = matched.agreeing[0].figure, matched.rival.figure
    theirs, vocabulary = figure.quantity, matcher.vocabulary
    telling = claim.own & rival.quantity.near - vocabulary.terms(figure.sentence) - vocabulary.vague
    is_apart = rival.sentence != figure.sentence and not (telling or matched.signs.is_excluded)
    return is_apart and vocabulary.any_related(claim.metrics[:1], theirs.metrics[:1])


def _is_meant(probability: float, digits: int) -> bool:
    """Whether a figure with the claim's digits is likely meant. More digits lower the bar."""
    return probability >= _LIKELIER_THAN_NOT ** max(1, digits)


def _has_unknown_baseline(claim: Quantity, source: Quantity, matcher: Matcher) -> bool:
    """Whether a claim names a baseline that the abstract lacks, where the abstract has another."""
    named = {term for term in claim.baseline & claim.names if term[0].isalpha()}
    if not (named and source.baseline) or claim.sense != "change" or matcher.source.is_long:
        return False
    text = " ".join(passage.text for passage in matcher.source.passages)
    return claim.baseline.isdisjoint(source.baseline) and named.isdisjoint(
        matcher.vocabulary.terms(text)
    )


def _compared(claim: Figure, match: Match, matcher: Matcher) -> Finding:
    figure, agreement = match.figure, match.agreement
    assert agreement
    ours, theirs = claim.quantity, figure.quantity
    # A bare cell has only its headers to say in which direction, or against what, it is meant.
    is_cell = bool(figure.table or (claim.column and "change" not in ours.explicit))
    name = matcher.source.name
    if not is_cell and (wrong := find_mismatch(ours, theirs, agreement, name, matcher.vocabulary)):
        return _of_mismatch(wrong, figure)
    if (
        figure.table
        and not claim.column
        and (wrong := other_sign(ours, theirs, matcher.vocabulary))
    ):
        return _of_mismatch(wrong, figure)
    if wrong := other_order(ours, claim.neighbours, theirs):
        return _of_mismatch(wrong, figure)
    reason = _SUPPORTED[agreement.rule].format(described(figure) if figure.table else theirs.plain)
    notes = notes_on(ours, theirs, agreement) + _misplaced_condition(ours, theirs, matcher)
    return Finding(
        Status.SUPPORTED, agreement.rule, reason, quotes(figure), notes, agreement.working
    )


def _misplaced_condition(claim: Quantity, source: Quantity, matcher: Matcher) -> list[str]:
    """A note on a condition such as "at equal accuracy" that belongs to another figure."""
    vocabulary = matcher.vocabulary
    ours = frozenset() if "same" in source.near else holds_equal(claim, claim.near, vocabulary)
    for other in matcher.source.figures if ours else ():
        theirs = holds_equal(other.quantity, other.quantity.condition, vocabulary)
        if vocabulary.any_related(ours, theirs):
            attached = f"the source attaches this condition to {other.quantity.plain}"
            return [f"{attached}, not to {source.plain}: {described(other)}"]
    return []


def _of_mismatch(mismatch: Finding, *figures: Figure, probability: float = 0) -> Finding:
    return replace(mismatch, quotes=quotes(*figures), probability=probability)


def _derived(claim: Figure, matched: MatchResult, matcher: Matcher) -> Finding | None:
    thresholds, floor = matcher.thresholds, _floor(claim.quantity, matcher, is_exact=False)
    # A value that the source gives for something else is seldom also worked out.
    if matched.signs.exact_places and matched.doubt > thresholds.review:
        floor = 1
    # The more digits a value has, the more pairs can be tried before one gives it by chance.
    most = _OPERANDS_A_DIGIT * max(1, claim.quantity.digits - 1)
    likeliest = {match.figure: match.probability for match in matched.matches[:most]}
    for operands, working in derivations(claim.quantity, list(likeliest)):
        probability = sum(likeliest[operand] for operand in operands)
        # Of all pairs, one may give a value by chance. The source's own "from A to B" does not,
        # and one sentence seldom gives three digits.
        is_pair = any(
            one.quantity.baseline_value is other.quantity for one, other in permutations(operands)
        )
        is_telling = claim.quantity.digits > 2 and operands[0].sentence is operands[1].sentence
        if is_telling or probability >= (min(thresholds.floors) if is_pair else floor):
            if flipped := _moves_otherwise(claim.quantity, operands, matcher):
                return _of_mismatch(flipped, *operands, probability=probability)
            reason = f"It follows from the source's own numbers: {working}."
            evidence = quotes(*operands)
            return Finding(
                Status.SUPPORTED, Rule.DERIVED, reason, evidence, (), working, probability
            )
    return None


def _moves_otherwise(claim: Quantity, pair: Sequence[Figure], matcher: Matcher) -> Finding | None:
    """The mismatch if the claim's direction is not that of the source's "from A to B"."""
    ends = [figure.quantity for figure in pair]
    end = next((end for end in ends if any(end.baseline_value is start for start in ends)), None)
    # With another baseline than "the baseline", the claim may look from the other end.
    if end is None or end.baseline_value is None or claim.baseline - {"baseline"}:
        return None
    change = replace(
        end,
        plain=f"{end.baseline_value.plain} → {end.plain}",
        sense="change",
        direction="up" if end.value > end.baseline_value.value else "down",
        directions=frozenset({"up" if end.value > end.baseline_value.value else "down"}),
    )
    return other_direction(claim, change, frozenset(), matcher.vocabulary)


def _in_another_unit(claim: Figure, matches: Sequence[Match]) -> Finding | None:
    same = [
        m for m in matches if not m.agreement and same_digits(claim.quantity, m.figure.quantity)
    ]
    is_converted = any(m.agreement and m.probability > total(same) / 4 for m in matches)
    if not same or same[0].is_quoted or claim.column or is_converted:
        return None
    mismatch = other_unit(claim.quantity, same[0].figure.quantity)
    if mismatch and same[0].figure.table:  # its unit comes from a header, which may be misread
        is_scale = claim.quantity.dimension == same[0].figure.quantity.dimension
        mismatch = replace(mismatch, status=Status.NEEDS_REVIEW) if is_scale else None
    # Rates that differ only in their period are as telling as one more digit.
    dimension = claim.quantity.dimension
    digits = claim.quantity.digits - (dimension == "number") + (dimension in RATES)
    if mismatch and _is_meant(total(same), digits):
        found = replace(mismatch, right=same[0].figure.quantity)
        return _of_mismatch(found, same[0].figure, probability=total(same))
    return None


def _in_a_name(claim: Quantity, matched: MatchResult, matcher: Matcher) -> Finding | None:
    """The finding if the source gives a size or a width in a name, as in `Aster-70B` or `INT4`."""
    is_size = claim.dimension == "number" and claim.value >= _SMALLEST_MODEL
    is_size &= claim.inherits_metric or claim.metric in (None, "parameters", "model_size")
    signs = matched.signs
    is_swap = signs.beside > _TO_NAME_THE_RIGHT_ONE / 2 or signs.rival > _TO_NAME_THE_RIGHT_ONE
    if claim.is_range or is_swap or not (is_size or claim.dimension == "bits"):
        return None
    digits = claim.term.rstrip("bitm")
    for passage in matcher.source.passages:
        for sentence in sentences(passage.text) if digits in passage.text else ():
            if claim.term in matcher.vocabulary.terms(sentence):
                reason = f"The source gives {claim.plain} as part of a name."
                quote = Quote(locator=passage.locator, text=sentence)
                return Finding(Status.SUPPORTED, Rule.IN_A_NAME, reason, [quote])
    return None


def _disputed(claim: Figure, matched: MatchResult, matcher: Matcher) -> Finding | None:
    """The finding if the claim seems to be about a figure that has another value."""
    rival, doubt, thresholds = matched.rival, matched.doubt, matcher.thresholds
    if rival is None or doubt <= thresholds.review:
        return None
    # In `45% less, or 1.8× faster` the second only restates the first, whatever its words fit.
    if any(
        m.is_quoted and m.agreement and m.agreement.rule is Rule.RESTATED for m in matched.agreeing
    ):
        return None
    ours, theirs = claim.quantity, rival.figure.quantity
    misplaced = next((match.figure for match in matched.agreeing if match.is_exact), None)
    if matcher.source.is_long and misplaced and misplaced.places[0] != rival.figure.places[0]:
        misplaced = misplaced if ours.digits > 2 or ours.dimension not in UNITLESS else None
    if matched.signs.is_rival_excluded and not misplaced and doubt <= thresholds.accuse:
        return None
    # The 0.9 of a title such as `Aster 0.9 is out` is a name, and a brief may speak of 0.8.
    is_version = theirs.dimension == "number" and rival.figure.sentence == matcher.source.title
    # A small count, or a value of another order, is never accused. A paper's settings are such.
    is_slip = same_order(ours, theirs) and not ours.is_commonplace
    is_setting = matcher.source.is_long and doubt > thresholds.accuse
    if is_version or not ((is_slip or is_setting) and _may_be_mistaken(ours, theirs, misplaced)):
        return None
    is_sure = doubt > thresholds.accuse and rival.probability >= _TO_NAME_THE_RIGHT_ONE and is_slip
    is_sure = is_sure and is_named(rival.figure, claim, matcher)
    is_sure = is_sure and ours.is_range == theirs.is_range
    is_sure = is_sure and not _is_of_another_system(ours, matcher)
    is_sure = is_sure and not (ours.may_include(theirs) or other_divisor(ours, theirs))
    is_sure = is_sure and bool(misplaced or not _is_unread(ours, rival.figure))
    # Both ends of `from A to B` stand under the same words.
    is_sure = is_sure and not (rival.is_quoted and (ours.is_baseline or ours.baseline_value))
    if misplaced and not rival.figure.table:
        is_sure = is_sure and _has_words_of(ours, rival.figure, misplaced, matcher.vocabulary)
    if misplaced:
        rule = _mix_up(ours, misplaced, rival.figure) if is_sure else Rule.TWO_READINGS
        fits = "fit" if is_sure else "may fit"
        reason = f"The source has {described(misplaced)}; "
        is_one_clause = described(misplaced) == described(rival.figure)
        meant = f"its {theirs.plain}" if is_one_clause else described(rival.figure)
        reason += f"the brief's words {fits} {meant}."
    elif is_sure:
        rule, given = (
            Rule.OTHER_VALUE,
            described(rival.figure) if rival.figure.table else theirs.plain,
        )
        reason = f"For this the source gives {given}, not {ours.plain}."
    else:
        rule = Rule.ANOTHER_FIGURE
        reason = (
            f"The source does not give {ours.plain}; the brief may mean {described(rival.figure)}."
        )
    status = Status.CONTRADICTED if is_sure else Status.NEEDS_REVIEW
    evidence = quotes(*filter(None, (rival.figure, misplaced)))
    right = theirs if rule is Rule.OTHER_VALUE else None
    return Finding(status, rule, reason, evidence, probability=doubt, right=right, is_of_doubt=True)


def _is_of_another_system(claim: Quantity, matcher: Matcher) -> bool:
    """Whether a claim names its subject, and the source has no such name."""
    subjects = claim.names - claim.baseline - claim.condition - {*claim.metrics, *claim.noun}
    named = [name for name in subjects if name.isalpha()]
    text = "".join(squash(passage.text) for passage in matcher.source.passages) if named else ""
    return bool(named) and not any(name in text for name in named)


def _is_unread(claim: Quantity, rival: Figure) -> bool:
    """Whether the claim's digits stand beside the rival's, where no figure could be read."""
    return claim.digits > 1 and set() < numerals_in(claim.plain) <= numerals_in(rival.sentence)


def _may_be_mistaken(claim: Quantity, source: Quantity, misplaced: Figure | None) -> bool:
    """Whether the claim's value could be a wrong copy of the source's."""
    # A count of 15 is no slip for 39%.
    if (claim.is_count or source.is_count) and claim.dimension != source.dimension:
        return False
    return bool(misplaced) or not leaves_room(claim, source)


def _has_words_of(claim: Quantity, rival: Figure, other: Figure, vocabulary: Vocabulary) -> bool:
    """Whether the claim names what sets a result apart from another. Counts are never so sure."""
    theirs, misplaced = rival.quantity, other.quantity
    heading = vocabulary.terms(other.locator) - vocabulary.terms(rival.locator) - theirs.near
    telling = claim.own & theirs.own - misplaced.own - vocabulary.vague
    telling -= claim.lacking ^ theirs.lacking
    is_clear = (
        telling
        and heading.isdisjoint(claim.term_weights)
        and not are_complements(theirs, misplaced)
    )
    return bool(is_clear) and theirs.dimension == misplaced.dimension and not claim.is_count


def _mix_up(claim: Quantity, misplaced: Figure, right: Figure) -> Rule:
    """The rule for how the figure with the claim's value differs from the figure that is meant."""
    if right.table and right.table == misplaced.table:
        return Rule.OTHER_COLUMN if right.row == misplaced.row else Rule.OTHER_ROW
    one, other = misplaced.quantity, right.quantity
    if one.metric and other.metric and one.metric != other.metric:
        return Rule.OTHER_METRIC
    return Rule.OTHER_BASELINE if claim.own & other.baseline - one.own else Rule.OTHER_SUBJECT


def _missing(claim: Quantity, agreeing: Sequence[Match]) -> Finding:
    exact = next((m.figure for m in agreeing if m.is_exact), None)
    if exact is None:
        return Finding(Status.NOT_FOUND, Rule.NOT_STATED, f"does not give {claim.plain}")
    reason = f"has this value only in {described(exact)}"
    return Finding(Status.NOT_FOUND, Rule.DIGITS_ELSEWHERE, reason, quotes(exact))
