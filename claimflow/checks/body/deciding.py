"""From the places that fit a claim to one finding."""

from collections.abc import Sequence
from dataclasses import replace

from claimflow.checks.body.cells import readings
from claimflow.checks.body.derivation import derive
from claimflow.checks.body.fitting import Candidate, Question
from claimflow.checks.body.identity import (
    FAR_APART,
    TO_CONTRADICT_SENTENCE,
    Match,
    commensurable,
    may_confirm,
)
from claimflow.checks.body.places import Place
from claimflow.checks.body.rivals import counterpart, rival_of
from claimflow.checks.body.sentences import names_its_own
from claimflow.checks.numbers.deciding import decide
from claimflow.checks.numbers.records import Finding, stated
from claimflow.checks.numbers.values import compare
from claimflow.checks.numbers.wording import flipped
from claimflow.model import Passage, Status
from claimflow.quantities import Quantity

TRIED = 6


def decide_in_body(question: Question, places: Sequence[Place]) -> Finding:
    """Papers repeat themselves, and at times disagree, so one place that agrees is enough."""
    claim = question.claim.quantity
    matches, others = _divide(question, places)
    about = [match for match in matches if may_confirm(question, match)]
    findings = [d for match in about[:TRIED] if (d := _judge_match(question, match, others))]
    if supported := next((d for d in findings if d.status is Status.SUPPORTED), None):
        return supported
    if derived := derive(question, places):
        working, *operands = derived
        reason = f"It follows from the source's own numbers: {working}."
        return Finding(
            Status.SUPPORTED, "derived", reason, quotes=_quotes(*operands), working=working
        )
    if findings:
        return findings[0]
    exact = [match.fit.place for match in matches if match.agreement.closeness >= 0.8]
    if right := counterpart(question, others, matches):
        return _contradiction(claim, right.place, next(filter(right.place.is_with, exact), None))
    if exact:
        reason = f"has {exact[0].quantity.text} only for something else"
        return Finding(Status.NOT_FOUND, "digits-elsewhere", reason, quotes=_quotes(exact[0]))
    return Finding(Status.NOT_FOUND, "not-stated", f"does not give {claim.text}")


def _divide(question: Question, places: Sequence[Place]) -> tuple[list[Match], list[Candidate]]:
    """The places that have the claim's value, and those that have another of its kind."""
    claim = question.claim.quantity
    matches, others = [], []
    for place in places:
        forms = list(readings(place.quantity, claim)) if place.cell else [place.quantity]
        if agreements := [agreement for form in forms if (agreement := compare(claim, form))]:
            best = max(agreements, key=lambda agreement: agreement.closeness)
            matches.append(Match(question.fit(place), best))
        elif any(commensurable(claim, form, place) for form in forms):
            others.append(question.fit(place))
    matches.sort(key=lambda match: -match.fit.score - match.agreement.closeness)
    others.sort(key=lambda fit: -fit.score)
    return matches, others


def _judge_match(question: Question, match: Match, others: list[Candidate]) -> Finding | None:
    place, claim, vocabulary = match.fit.place, question.claim, question.lexicon.vocabulary
    if rival := rival_of(question, match.fit, others):
        return _contradiction(claim.quantity, rival.place, place)
    if place.cell:
        # A sign in a cell may be the table's own convention; a word is not.
        if any(map(str.isalpha, place.passage.text)) and (
            fault := flipped(claim.quantity, place.quantity, vocabulary)
        ):
            return replace(fault, quotes=_quotes(place))
    else:
        found = decide(claim, stated((place.passage,), vocabulary))
        if found.status is Status.NOT_FOUND:
            if not match.is_distinctive and match.fit.coverage < TO_CONTRADICT_SENTENCE:
                return None
        elif not _is_overruled(question, found, place):
            return replace(found, quotes=_quotes(place))
    reason = f"The source gives {place.quantity.text}{_where(place)}."
    agreement = match.agreement
    return Finding(
        Status.SUPPORTED, agreement.rule, reason, quotes=_quotes(place), working=agreement.working
    )


def _is_overruled(question: Question, found: Finding, place: Place) -> bool:
    """The rules for abstracts see one sentence, and may pair the claim with a far-off number."""
    if found.rule not in ("other-subject", "other-value", "two-readings"):
        return False
    values = [quantity.high for quantity in found.quantities]
    return names_its_own(question, place) or max(values) > FAR_APART * min(values)


def _contradiction(claim: Quantity, right: Place, misplaced: Place | None) -> Finding:
    given = f"For this the source gives {right.quantity.text}{_where(right)}"
    if misplaced is None:
        return Finding(
            Status.CONTRADICTED, "other-value", f"{given}, not {claim.text}.", quotes=_quotes(right)
        )
    rule = "other-subject"
    if right.cell and misplaced.cell and right.table is misplaced.table:
        rule = "other-column" if right.cell.row == misplaced.cell.row else "other-row"
    reason = f"{given}; its {misplaced.quantity.text} is for something else{_where(misplaced)}."
    return Finding(Status.CONTRADICTED, rule, reason, quotes=_quotes(right, misplaced))


def _quotes(*places: Place) -> list[Passage]:
    return [place.passage for place in places]


def _where(place: Place) -> str:
    headers = [*place.cell.row, *place.cell.column] if place.cell else []
    return f" ({', '.join(headers)})" if headers else ""
