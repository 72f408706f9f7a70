"""From aligned quantities to one finding."""

import re

from claimflow.checks.numbers.alignment import affinity
from claimflow.checks.numbers.counterparts import counterpart, in_other_unit, rival_of
from claimflow.checks.numbers.derivation import derive
from claimflow.checks.numbers.identity import Fit, fit, own_terms
from claimflow.checks.numbers.records import Claimed, Finding, Stated
from claimflow.checks.numbers.values import Agreement, compare, is_percentage_points
from claimflow.checks.numbers.wording import find_fault, note_on_condition, notes_on
from claimflow.model import Passage, Status
from claimflow.quantities import Quantity

_SUPPORTED = {
    "value-matches": "The source gives {}.",
    "unit-converted": "The source gives {}, the same value in another unit.",
    "rounded": "The source gives {}, which the brief rounds.",
    "restated": "The source gives {}, the same change in another form.",
    "range-end": "The source gives the range {}.",
}
_SENTENCE = re.compile(r"(?:[^.。]|\.(?=\S))+[.。]?")

Match = tuple[Quantity, Agreement]


def decide(claim: Claimed, stated: Stated) -> Finding:
    """Judge one quantity against all that a source states."""
    quantity = claim.quantity
    matches = [(q, agreement) for q in stated.quantities if (agreement := compare(quantity, q))]
    fitting = [match for match in matches if _is_about_claim(claim, match, stated)]
    fitting.sort(key=lambda m: affinity(quantity, m[0], stated) + m[1].closeness, reverse=True)
    if fitting and fitting[0][1].closeness == 1:
        fitting = [match for match in fitting if match[1].rule != "restated"]
    findings = [_judge_match(claim, match, stated) for match in fitting[:4]]
    if supported := next((f for f in findings if f.status is Status.SUPPORTED), None):
        return supported
    if findings and fitting[0][1].closeness == 1:
        return findings[0]
    if source := in_other_unit(claim, stated):
        return _other_unit(quantity, source, stated)
    if decided := derive(claim, stated) or next(iter(findings), None):
        return decided
    if named := _in_a_name(quantity, stated):
        return named
    misplaced = next((q for q, agreement in matches if agreement.closeness >= 0.8), None)
    if source := counterpart(claim, stated, misplaced=misplaced is not None):
        if misplaced:
            return _swapped(quantity, misplaced, source, stated)
        reason = f"For this the source gives {source.plain}, not {quantity.plain}."
        return Finding(Status.CONTRADICTED, "other-value", reason, [source])
    if misplaced:
        reason = f"has {misplaced.plain} only for {stated.label(misplaced) or 'something else'}"
        return Finding(Status.NOT_FOUND, "digits-elsewhere", reason, [misplaced])
    return Finding(Status.NOT_FOUND, "not-stated", f"does not give {quantity.plain}")


def _is_about_claim(claim: Claimed, match: Match, stated: Stated) -> bool:
    """The more liberties the value needs, the better the words must fit."""
    source, agreement = match
    level = fit(claim, source, stated)
    if agreement.rule == "restated" and level is Fit.AKIN and source.sense == "share":
        return source.metric not in stated.vocabulary.vague
    if level is Fit.POSSIBLE and agreement.closeness < 0.8 and claim.quantity.metrics:
        return bool(own_terms(claim.quantity) & own_terms(source)) or not source.metrics
    return level > Fit.DIFFERENT


def _judge_match(claim: Claimed, match: Match, stated: Stated) -> Finding:
    source, agreement = match
    rival = rival_of(claim, source, stated)
    fault = find_fault(claim, source, agreement, stated)
    if rival:
        return _swapped(claim.quantity, source, rival, stated)
    if fault:
        return fault
    return Finding(
        Status.SUPPORTED,
        agreement.rule,
        _SUPPORTED[agreement.rule].format(source.plain),
        [source],
        notes_on(claim.quantity, source, agreement)
        + note_on_condition(claim.quantity, source, stated),
        agreement.working,
    )


def _other_unit(claim: Quantity, source: Quantity, stated: Stated) -> Finding:
    if {claim.dimension, source.dimension} != {"points", "percent"}:
        reason = f"The source gives {source.plain}; the brief has the same digits as {claim.plain}."
        return Finding(Status.CONTRADICTED, "other-unit", reason, [source])
    reason = f"The source gives {source.plain}, the brief {claim.plain}: points are not per cent."
    # Papers often write a score's gain of 5 points as 5%.
    is_score = not source.metric or stated.vocabulary.related(source.metric, "quality")
    is_loose = claim.dimension == "points" and not is_percentage_points(claim)
    unsure = is_score and is_loose and "relative" not in source.about
    status = Status.NEEDS_REVIEW if unsure else Status.CONTRADICTED
    return Finding(status, "points-or-per-cent", reason, [source])


def _swapped(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> Finding:
    telling = (own_terms(claim) & own_terms(rival)) - own_terms(match)
    if match.metric and rival.metric and match.metric != rival.metric:
        part = "metric"
    else:
        part = "baseline" if telling & rival.baseline else "subject"
    if match.reference:
        use = "what it is compared against"
    else:
        use = f"for {stated.label(match, unlike=rival) or f'another {part}'}"
    reason = f"For this the source gives {rival.plain}; its {match.plain} is {use}."
    return Finding(Status.CONTRADICTED, f"other-{part}", reason, [rival, match])


def _in_a_name(claim: Quantity, stated: Stated) -> Finding | None:
    """A size or a width that the source gives only inside a name, as in `Aster-70B` or `INT4`."""
    is_size = claim.dimension == "number" and claim.value >= 1e8
    is_size &= claim.metric in (None, "parameters", "model_size") or claim.borrowed
    if claim.is_range or not (is_size or claim.dimension == "bits"):
        return None
    for passage in stated.passages:
        for sentence in _SENTENCE.findall(passage.text):
            if claim.term in stated.vocabulary.terms(sentence):
                reason = f"The source gives {claim.plain} as part of a name."
                quote = Passage(locator=passage.locator, text=sentence.strip())
                return Finding(Status.SUPPORTED, "in-a-name", reason, quote=quote)
    return None
