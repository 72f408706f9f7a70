"""One figure given twice, with one value or with two."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from claimflow.briefs.records import BriefFigure
from claimflow.checks.internal.places import consistency
from claimflow.checks.same_fact import differ, may_be_one_fact
from claimflow.model import Status
from claimflow.names import share_most
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import are_complements, compare, is_rounding
from claimflow.quantities.miscopies import may_be_slip
from claimflow.records import CheckResult, FlagText
from claimflow.rules import Rule
from claimflow.wording import at_lines

Repeats = list[BriefFigure]
"""The figures that give one value for one work."""

_MOST_VALUES = 40
_MOST_FIGURES = 6


def check_repeats(figures: list[BriefFigure], vocabulary: Vocabulary) -> Iterator[CheckResult]:
    """A result for each figure that a brief repeats, with the same value or with another."""
    groups: defaultdict[tuple[str, str], defaultdict[tuple[str, str], Repeats]]
    groups = defaultdict(lambda: defaultdict(list))
    for figure in figures:
        # The author's own figures are about no work, and are told apart by what they measure.
        about = figure.work or figure.quantity.metric or ("count" if figure.wording else "")
        if about:
            groups[about, figure.quantity.dimension][figure.quantity.key].append(figure)
    for by_value in groups.values():
        yield from _check_values(list(by_value.values()), vocabulary)


def check_flag_titles(
    figures: list[BriefFigure], flags: Sequence[FlagText]
) -> Iterator[CheckResult]:
    """A conflict for each figure in a flag's title that its body nearly repeats, but not quite."""
    for flag in flags:
        inside = [f for f in figures if flag.line <= f.mention.line <= flag.last_line]
        body = [figure for figure in inside if figure.mention.line > flag.line]
        for figure in inside[: len(inside) - len(body)]:
            ours = figure.quantity
            alike = [other for other in body if other.quantity.dimension == ours.dimension]
            if len(alike) == 1 and ours.digits > 1 and _may_be_misquoted(ours, alike[0].quantity):
                yield _conflict([figure], alike)


def _may_be_misquoted(ours: Quantity, theirs: Quantity) -> bool:
    is_near = may_be_slip(ours.high, theirs.high) and not _restates(ours, theirs)
    return is_near and len(ours.own & theirs.own) > len(ours.own - theirs.own) / 2


def _check_values(values: list[Repeats], vocabulary: Vocabulary) -> Iterator[CheckResult]:
    disputed: set[int] = set()
    candidates = values[:_MOST_VALUES]
    for value in sorted(candidates, key=lambda value: (_has_original(value), len(value))):
        if id(value) not in disputed and (rival := _rival(value, candidates, vocabulary)):
            disputed |= {id(value), id(rival)}
            yield _conflict(value, rival)
    for value in values:
        repeats = [f for f in value if may_be_one_fact(f.quantity, value[0].quantity, vocabulary)]
        if (
            id(value) not in disputed
            and len({f.block for f in repeats}) > 1
            and not _is_bare(value[0].quantity)
        ):
            lines = at_lines(figure.mention.line for figure in repeats)
            reason = f"{value[0].mention.text} is given alike at {lines}."
            places = [(figure.mention, figure.sentence) for figure in repeats]
            yield consistency(_key(value), Status.SUPPORTED, Rule.VALUES_AGREE, reason, places)


def _rival(value: Repeats, values: list[Repeats], vocabulary: Vocabulary) -> Repeats | None:
    """The other value that the brief gives for the same thing."""
    others = [other for other in values if other is not value]
    if _is_bare(value[0].quantity) or any(
        _restates(value[0].quantity, o[0].quantity) for o in others
    ):
        return None
    # Values side by side in a sentence, a row or a table are meant to differ.
    blocks = {figure.table or figure.block for figure in value}
    restated = not _has_original(value)
    scored = [
        (score, index)
        for index, other in enumerate(others)
        if blocks.isdisjoint(figure.table or figure.block for figure in other)
        and may_be_slip(value[0].quantity.high, other[0].quantity.high)
        and (score := _likeness(value, other, restated, len(others) == 1, vocabulary))
    ]
    return others[max(scored)[1]] if scored else None


def _likeness(
    value: Repeats, other: Repeats, restated: bool, alone: bool, vocabulary: Vocabulary
) -> float:
    """A score of how surely two values are about one thing, or 0 if they are not.

    Within an item's body, they must have the same words.
    """
    if any(_count_one_thing(a, b) for a in value[:_MOST_FIGURES] for b in other[:_MOST_FIGURES]):
        return 1
    pairs = [(a.quantity, b.quantity) for a in value[:_MOST_FIGURES] for b in other[:_MOST_FIGURES]]
    best = 0.0
    for ours, theirs in pairs:
        if not may_be_one_fact(ours, theirs, vocabulary) or _set_apart(ours, theirs):
            continue
        overlap = _overlap(ours, theirs, vocabulary)
        same_metric = vocabulary.any_related(ours.metrics, theirs.metrics)
        counted = bool(set(ours.noun) & set(theirs.noun))
        if restated and _has_original(other) and not value[0].work:
            alike = overlap >= 0.5
        elif restated and _has_original(other):
            unnamed = not (ours.metrics and theirs.metrics) and ours.dimension != "number"
            alike = same_metric or counted or (unnamed and (alone or overlap >= 0.3))
        else:
            framed = ours.baseline == theirs.baseline and ours.condition == theirs.condition
            framed = framed and not differ(
                frozenset(ours.term_weights), frozenset(theirs.term_weights), vocabulary
            )
            alike = (
                (same_metric or counted)
                and ours.metrics[:1] == theirs.metrics[:1]
                and framed
                and overlap >= 0.6
            )
        if alike:
            best = max(best, 1 + same_metric + overlap)
    return best


def _count_one_thing(one: BriefFigure, other: BriefFigure) -> bool:
    """Whether a restated count has the other's words or, of one work, the other's noun."""
    if not (one.wording and one.restatement) or not other.wording:
        return False
    nouns = {figure.sentence[figure.quantity.end :].strip()[:3] for figure in (one, other)}
    same_noun = bool(one.work) and len(nouns) == 1 and not any(map(str.isascii, nouns))
    return same_noun or share_most(one.wording, other.wording, 3)


def _set_apart(ours: Quantity, theirs: Quantity) -> bool:
    if ours.qualifier != theirs.qualifier and "average" in (ours.qualifier, theirs.qualifier):
        return True
    senses = {ours.sense, theirs.sense}
    if len(senses) > 1 and any(q.baseline_value or q.is_signed for q in (ours, theirs)):
        return True
    named_apart = bool(
        ours.names - theirs.names and theirs.names - ours.names and ours.sense == "level"
    )
    return ours.is_baseline != theirs.is_baseline or named_apart


def _overlap(ours: Quantity, theirs: Quantity, vocabulary: Vocabulary) -> float:
    one, other = ((q.subject | q.baseline | q.condition) - vocabulary.vague for q in (ours, theirs))
    return len(one & other) / max(len(one | other), 1)


def _restates(ours: Quantity, theirs: Quantity) -> bool:
    """Whether one value is the other converted, rounded or bounded, an end of it, or the rest."""
    pairs = ((ours, theirs), (theirs, ours))
    return are_complements(ours, theirs) or any(compare(*p) or is_rounding(*p) for p in pairs)


def _is_bare(quantity: Quantity) -> bool:
    """Whether a quantity is a small setting or a bit width, which vary and recur by chance."""
    if quantity.dimension == "number" and quantity.setting:
        return quantity.value < (10 if quantity.noun else 100)
    return quantity.dimension == "bits"


def _has_original(value: Repeats) -> bool:
    return not all(figure.restatement for figure in value)


def _conflict(value: Repeats, rival: Repeats) -> CheckResult:
    metric = value[0].quantity.metric or rival[0].quantity.metric
    both = " and ".join(
        f"{v[0].mention.text} ({at_lines(f.mention.line for f in v)})" for v in (value, rival)
    )
    named = f" ({metric.replace('_', ' ')})" if metric else ""
    reason = f"What seems to be one figure{named} is given as {both}."
    places = [(figure.mention, figure.sentence) for figure in value + rival]
    return consistency(
        _key(rival) + "|" + _key(value), Status.NEEDS_REVIEW, Rule.VALUES_DIFFER, reason, places
    )


def _key(value: Repeats) -> str:
    return "|".join(["value", value[0].work, *value[0].quantity.key])
