"""From aligned quantities to one finding."""

import re

from claimflow.checks.numbers.alignment import affinity
from claimflow.checks.numbers.counterparts import counterpart
from claimflow.checks.numbers.derivation import derive
from claimflow.checks.numbers.identity import Fit, fit
from claimflow.checks.numbers.qualifiers import notes_on
from claimflow.checks.numbers.records import Claimed, Finding, Stated
from claimflow.checks.numbers.rivals import rival_of
from claimflow.checks.numbers.units import other_unit
from claimflow.checks.numbers.values import Agreement, compare
from claimflow.checks.numbers.wording import find_fault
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
_SAME_DIGITS = 0.8
_MOST_MATCHES = 4
_SMALLEST_MODEL = 1e8

Match = tuple[Quantity, Agreement]


def decide(claim: Claimed, stated: Stated) -> Finding:
    """Judge one quantity against all that a source states."""
    quantity = claim.quantity
    matches = [(q, agreement) for q in stated.quantities if (agreement := compare(quantity, q))]
    fitting = [match for match in matches if _is_about_claim(quantity, match, stated)]
    fitting.sort(key=lambda m: affinity(quantity, m[0], stated) + m[1].closeness, reverse=True)
    is_exact = bool(fitting) and fitting[0][1].closeness == 1
    fault = None
    for match in fitting[:_MOST_MATCHES]:
        if is_exact and match[1].rule == "restated":
            continue
        finding = _judge_match(claim, match, stated)
        if finding.status is Status.SUPPORTED:
            return finding
        fault = fault or finding
    if fault and is_exact:
        return fault
    return (
        other_unit(claim, stated)
        or derive(quantity, stated)
        or fault
        or _in_a_name(quantity, stated)
        or _without_match(claim, matches, stated)
    )


def _is_about_claim(claim: Quantity, match: Match, stated: Stated) -> bool:
    """The more liberties the value needs, the better the words must fit."""
    source, agreement = match
    level = fit(claim, source, stated)
    if agreement.rule == "restated" and level is Fit.AKIN and source.sense == "share":
        return source.metric not in stated.vocabulary.vague
    if level is Fit.POSSIBLE and agreement.closeness < _SAME_DIGITS and claim.metrics:
        return bool(claim.own & source.own) or not source.metrics
    return level > Fit.DIFFERENT


def _judge_match(claim: Claimed, match: Match, stated: Stated) -> Finding:
    source, agreement = match
    rival = rival_of(claim, source, stated)
    if rival and rival.is_certain:
        if agreement.closeness < _SAME_DIGITS:
            return _other_value(claim.quantity, rival.quantity)
        return _swapped(claim.quantity, source, rival.quantity, stated)
    if fault := find_fault(claim, source, agreement, stated):
        return fault
    if rival:
        other = rival.quantity
        reason = f"The source gives {source.plain}, but the brief's words may fit {other.plain}."
        return Finding(Status.NEEDS_REVIEW, "two-readings", reason, [source, other])
    if claim.quantity.unread and not claim.quantity.metrics and (source.measured or source.metrics):
        unread = claim.quantity.unread
        reason = f"The source has {stated.excerpt(source)}; {unread} is not in the vocabulary."
        return Finding(Status.NEEDS_REVIEW, "unknown-measure", reason, [source])
    reason = _SUPPORTED[agreement.rule].format(source.plain)
    notes = notes_on(claim.quantity, source, agreement, stated)
    return Finding(Status.SUPPORTED, agreement.rule, reason, [source], notes, agreement.working)


def _without_match(claim: Claimed, matches: list[Match], stated: Stated) -> Finding:
    quantity = claim.quantity
    misplaced = next((q for q, agreement in matches if agreement.closeness >= _SAME_DIGITS), None)
    source = counterpart(claim, stated, misplaced=misplaced is not None)
    if source and misplaced:
        return _swapped(quantity, misplaced, source, stated)
    if source:
        return _other_value(quantity, source)
    if misplaced:
        reason = f"has {misplaced.plain} only in {stated.excerpt(misplaced)}"
        return Finding(Status.NOT_FOUND, "digits-elsewhere", reason, [misplaced])
    return Finding(Status.NOT_FOUND, "not-stated", f"does not give {quantity.plain}")


def _other_value(claim: Quantity, source: Quantity) -> Finding:
    reason = f"For this the source gives {source.plain}, not {claim.plain}."
    return Finding(Status.CONTRADICTED, "other-value", reason, [source])


def _swapped(claim: Quantity, match: Quantity, rival: Quantity, stated: Stated) -> Finding:
    if match.metric and rival.metric and match.metric != rival.metric:
        part = "metric"
    else:
        part = "baseline" if (claim.own & rival.baseline) - match.own else "subject"
    reason = stated.mix_up(match, rival)
    return Finding(Status.CONTRADICTED, f"other-{part}", reason, [rival, match])


def _in_a_name(claim: Quantity, stated: Stated) -> Finding | None:
    """A size or a width that the source gives only inside a name, as in `Aster-70B` or `INT4`."""
    is_size = claim.dimension == "number" and claim.value >= _SMALLEST_MODEL
    is_size &= claim.borrowed or claim.metric in ("parameters", "model_size")
    if claim.is_range or not (is_size or claim.dimension == "bits"):
        return None
    for passage in stated.passages if claim.term in stated.terms else ():
        for sentence in _SENTENCE.findall(passage.text):
            if claim.term in stated.vocabulary.terms(sentence):
                reason = f"The source gives {claim.plain} as part of a name."
                quote = Passage(locator=passage.locator, text=sentence.strip())
                return Finding(Status.SUPPORTED, "in-a-name", reason, quotes=[quote])
    return None
