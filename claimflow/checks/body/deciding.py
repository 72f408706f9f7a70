"""From the places that fit a claim to one decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from claimflow.checks.body.cells import readings
from claimflow.checks.body.fitting import GENERIC_METRICS, Fit, Question
from claimflow.checks.body.index import CAPTION, Place
from claimflow.checks.numbers import identity
from claimflow.checks.numbers.deciding import decide
from claimflow.checks.numbers.derivation import from_pair
from claimflow.checks.numbers.records import Finding, stated
from claimflow.checks.numbers.values import Agreement, compare, is_near, leaves_room
from claimflow.model import Status
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import RELATIVE

# Shares of the claim's words that a place must have.
TO_SUPPORT = 0.5
TO_SUPPORT_DISTINCTIVE = 0.3
TO_CONTRADICT_CELL = 0.55
TO_CONTRADICT_SENTENCE = 0.62
# By how much another place must fit better than the one that has the claim's value.
MARGIN_IN_TABLE = 0.2
MARGIN_ELSEWHERE = 0.7
TRIED = 6


@dataclass(frozen=True)
class Decision:
    status: Status
    rule: str
    reason: str
    places: Sequence[Place] = ()
    notes: Sequence[str] = field(default=())
    working: str = ""


@dataclass(frozen=True)
class Match:
    fit: Fit
    agreement: Agreement

    @property
    def rank(self) -> float:
        return self.fit.score + self.agreement.closeness


def decide_in_body(question: Question) -> Decision:
    claim = question.claim.quantity
    matches, others = _divide(question)
    about = [match for match in matches if _is_about_claim(question, match)]
    decisions = [_judge_match(question, match, others) for match in about[:TRIED]]
    if supported := next((d for d in decisions if d and d.status is Status.SUPPORTED), None):
        return supported
    if decided := _derived(question) or next(filter(None, decisions), None):
        return decided
    if counterpart := _counterpart(question, others):
        same_table = (m.fit.place for m in matches if _together(m.fit.place, counterpart.place))
        return _contradiction(claim, counterpart.place, next(same_table, None))
    if matches and matches[0].agreement.closeness >= 0.8:
        reason = f"has {matches[0].fit.place.quantity.text} only for something else"
        return Decision(Status.NOT_FOUND, "digits-elsewhere", reason, [matches[0].fit.place])
    return Decision(Status.NOT_FOUND, "not-stated", f"does not give {claim.text}")


def _divide(question: Question) -> tuple[list[Match], list[Fit]]:
    """The places that have the claim's value, and those that have another of its kind."""
    claim = question.claim.quantity
    matches, others = [], []
    for place in question.index.places:
        forms = list(readings(place.quantity, claim)) if place.cell else [place.quantity]
        agreements = [agreement for form in forms if (agreement := compare(claim, form))]
        if agreements:
            best = max(agreements, key=lambda agreement: agreement.closeness)
            matches.append(Match(question.fit(place), best))
        elif any(_commensurable(claim, form, place) for form in forms):
            others.append(question.fit(place))
    matches.sort(key=lambda match: -match.rank)
    others.sort(key=lambda fit: -fit.score)
    return matches, others


def _commensurable(claim: Quantity, source: Quantity, place: Place) -> bool:
    if place.cell is None:
        changes = {claim.sense == "change", source.sense == "change"}
        return claim.dimension == source.dimension and (
            len(changes) == 1 or claim.dimension not in RELATIVE
        )
    if claim.dimension in RELATIVE and claim.sense == "change":
        return claim.dimension == place.quantity.dimension
    if claim.dimension == source.dimension:
        return True
    bare = [q for q in (claim, source) if q.dimension == "number" and q.scale == 1]
    return bool(bare) and "ratio" not in (claim.dimension, source.dimension)


def _is_distinctive(match: Match) -> bool:
    """Whether the digits are unlikely to agree by chance."""
    quantity = match.fit.place.quantity
    digits = f"{quantity.high / quantity.step:.0f}".strip("0") if quantity.step else ""
    return len(digits) + (quantity.dimension != "number") >= 3 and match.agreement.closeness >= 0.8


def _is_about_claim(question: Question, match: Match) -> bool:
    place, missing = match.fit.place, question.missing_names(match.fit.place)
    if any(not name.known for name in missing) or _names_another(question, place):
        return False
    if place.cell and not question.names_axes(place):
        return False
    if _is_distinctive(match):
        return match.fit.coverage >= TO_SUPPORT_DISTINCTIVE
    named = not place.cell or question.names_axes(place) == len(place.axes)
    return named and match.fit.coverage >= TO_SUPPORT


def _names_another(question: Question, place: Place) -> bool:
    """Whether the place has another benchmark, model or device in place of the claim's."""
    kinds = question.index.vocabulary.kinds
    missing = {kinds.get(t) for name in question.missing_names(place) for t in name.word.terms}
    theirs = [*place.names, *(word for axis in place.axes for word in axis.telling)]
    unsaid = (word for word in theirs if question.keys.isdisjoint(word.keys))
    return any(term in kinds and kinds[term] in missing for word in unsaid for term in word.terms)


def _judge_match(question: Question, match: Match, others: list[Fit]) -> Decision | None:
    place, claim = match.fit.place, question.claim.quantity
    if rival := _rival(question, match.fit, others):
        return _contradiction(claim, rival.place, place)
    if place.cell is None:
        finding = _in_sentence(question, place)
        if finding.status is not Status.NOT_FOUND:
            return _from_finding(finding, place)
        if not _is_distinctive(match) and match.fit.coverage < TO_CONTRADICT_SENTENCE:
            return None
    reason = f"The source gives {place.quantity.text}{_where(place)}."
    agreement = match.agreement
    return Decision(Status.SUPPORTED, agreement.rule, reason, [place], working=agreement.working)


def _in_sentence(question: Question, place: Place) -> Finding:
    return decide(question.claim, stated((place.passage,), question.index.vocabulary))


def _from_finding(finding: Finding, place: Place) -> Decision:
    return Decision(
        finding.status, finding.rule, finding.reason, [place], finding.notes, finding.working
    )


def _together(one: Place, other: Place) -> bool:
    return one.table is other.table if one.table else one.passage is other.passage


def _rival(question: Question, match: Fit, others: list[Fit]) -> Fit | None:
    """A place with another value that the claim's words fit clearly better."""
    for other in others:
        lead = other.score - match.score
        if lead < MARGIN_IN_TABLE:
            break
        if other.place.passage is match.place.passage or _is_taken(question, other, match):
            continue
        if match.place.table and other.place.table is match.place.table:
            if _is_established(question, other, beside_match=True):
                return other
        elif lead >= MARGIN_ELSEWHERE and _is_established(question, other):
            return other
    return None


def _is_taken(question: Question, other: Fit, match: Fit | None = None) -> bool:
    """Whether another number of the claim's sentence already stands for this place."""
    repeats = any(compare(sibling, other.place.quantity) for sibling in question.claim.siblings)
    return repeats and (match is None or other.score - match.score < MARGIN_ELSEWHERE)


def _counterpart(question: Question, others: list[Fit]) -> Fit | None:
    free = [other for other in others[:40] if not _is_taken(question, other)]
    best = [other for other in free if other.score > free[0].score - MARGIN_ELSEWHERE]
    found = next((other for other in best if _is_established(question, other)), None)
    claim = question.claim.quantity
    return None if found is None or leaves_room(claim, found.place.quantity) else found


def _is_established(question: Question, fit: Fit, *, beside_match: bool = False) -> bool:
    """Whether the place is surely about the claimed thing."""
    place = fit.place
    if beside_match:
        return fit.coverage >= TO_SUPPORT_DISTINCTIVE
    if question.missing_names(place):
        return False
    read = stated((place.passage,), question.index.vocabulary)
    level = identity.fit(question.claim, place.quantity, read)
    if place.cell:
        named = question.names_axes(place) == len(place.axes)
        return named and fit.coverage >= TO_CONTRADICT_CELL and _has_metric(question, place)
    return (
        fit.coverage >= TO_CONTRADICT_SENTENCE
        and level >= identity.Fit.POSSIBLE
        and _has_metric(question, place)
    )


def _has_metric(question: Question, place: Place) -> bool:
    """What the claim measures must be named near the place, unless it goes without saying."""
    claim = question.claim.quantity
    if claim.dimension == place.quantity.dimension and claim.dimension not in {*RELATIVE, "number"}:
        return True
    if claim.dimension not in {*RELATIVE, "number"} and not claim.metrics:
        return False
    measured = {*claim.metrics[:1], *claim.noun[-1:]} - GENERIC_METRICS
    asked = [one for one in question.asked if measured.intersection(one.word.terms)]
    return all(one.credit(place) >= CAPTION * 0.6 for one in asked)


def _contradiction(claim: Quantity, right: Place, misplaced: Place | None) -> Decision:
    given = f"For this the source gives {right.quantity.text}{_where(right)}"
    if misplaced is None:
        return Decision(Status.CONTRADICTED, "other-value", f"{given}, not {claim.text}.", [right])
    rule = "other-subject"
    if right.cell and misplaced.cell and right.table is misplaced.table:
        rule = "other-column" if right.cell.row == misplaced.cell.row else "other-row"
    reason = f"{given}; its {misplaced.quantity.text} is for something else{_where(misplaced)}."
    return Decision(Status.CONTRADICTED, rule, reason, [right, misplaced])


def _where(place: Place) -> str:
    headers = [*place.cell.row, *place.cell.column] if place.cell else []
    return f" ({', '.join(headers)})" if headers else ""


def _derived(question: Question) -> Decision | None:
    """A ratio or a difference of two cells, or of two numbers of one sentence."""
    claim = question.claim.quantity
    if claim.sense != "change" and claim.dimension not in ("ratio", "points"):
        return None
    fits = sorted(map(question.fit, question.index.places), key=lambda fit: -fit.score)
    for one, other in _pairs(question, fits):
        for value, working in from_pair(claim, one.quantity, other.quantity):
            if is_near(claim, claim.value, value):
                reason = f"It follows from the source's own numbers: {working}."
                return Decision(Status.SUPPORTED, "derived", reason, [one, other], working=working)
    return None


def _pairs(question: Question, fits: list[Fit]) -> Iterator[tuple[Place, Place]]:
    for first in fits[:TRIED]:
        one = first.place
        if first.coverage < TO_SUPPORT or (question.missing_names(one) and not one.cell):
            continue
        partners = (fit.place for fit in fits if _comparable(one, fit.place))
        yield from ((one, other) for other, _ in zip(partners, range(3), strict=False))


def _comparable(one: Place, other: Place) -> bool:
    ours, theirs = one.quantity, other.quantity
    if not _together(one, other) or ours.dimension != theirs.dimension:
        return False
    if min(ours.value, theirs.value) <= 0 or ours.value == theirs.value:
        return False
    return not one.axes or any(a is b for a, b in zip(one.axes, other.axes, strict=True))
