"""Whether a place is about the claimed thing. It takes more to accuse than to confirm."""

from dataclasses import dataclass

from claimflow.checks.body.fitting import GENERIC_METRICS, Fit, Question
from claimflow.checks.body.places import MENTION, SECTION, Place
from claimflow.checks.numbers.values import Agreement
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import RELATIVE

# Shares of the claim's words that a place must have.
TO_SUPPORT = 0.42
TO_SUPPORT_DISTINCTIVE = 0.28
TO_CONTRADICT_CELL = 0.5
TO_CONTRADICT_SENTENCE = 0.58

UNITLESS = RELATIVE | {"number"}


@dataclass(frozen=True)
class Match:
    """A place that has the claim's value."""

    fit: Fit
    agreement: Agreement

    @property
    def is_distinctive(self) -> bool:
        """Whether the digits are unlikely to agree by chance."""
        quantity = self.fit.place.quantity
        digits = f"{quantity.high / quantity.step:.0f}".strip("0") if quantity.step else ""
        evidence = len(digits) + (quantity.dimension != "number") + quantity.is_range
        return evidence >= 3 and self.agreement.closeness >= 0.8


def commensurable(claim: Quantity, source: Quantity, place: Place) -> bool:
    """Whether the two could be different values of one thing."""
    if claim.dimension in RELATIVE and claim.sense == "change":
        return claim.dimension == place.quantity.dimension
    if claim.dimension == source.dimension:
        return source.sense != "change" or claim.dimension not in RELATIVE or bool(place.cell)
    bare = any(q.dimension == "number" and q.scale == 1 for q in (claim, source))
    return bool(place.cell) and bare and "ratio" not in (claim.dimension, source.dimension)


def may_confirm(question: Question, match: Match) -> bool:
    place = match.fit.place
    missing = question.missing_names(place)
    if any(not name.known for name in missing) or _names_another(question, place):
        return False
    if _measures_another(question, place) or (place.cell and not question.names_axes(place)):
        return False
    if match.is_distinctive:
        return match.fit.coverage >= TO_SUPPORT_DISTINCTIVE
    named = question.names_axes(place) == len(place.axes) and bool(place.cell)
    return match.fit.coverage >= TO_SUPPORT and (named or not missing)


def may_accuse(question: Question, fit: Fit) -> bool:
    place = fit.place
    if question.missing_names(place) or not _has_metric(question, place):
        return False
    if place.cell:
        return question.names_axes(place) == len(place.axes) and fit.coverage >= TO_CONTRADICT_CELL
    return fit.coverage >= TO_CONTRADICT_SENTENCE and _counts_the_same(question, place)


def _names_another(question: Question, place: Place) -> bool:
    """Whether the place has another benchmark, model or device in place of the claim's."""
    kinds = question.index.vocabulary.kinds
    missing = {kinds.get(t) for name in question.missing_names(place) for t in name.word.terms}
    theirs = [*place.names, *(word for axis in place.axes for word in axis.telling)]
    unsaid = (word for word in theirs if not question.has(word))
    return any(term in kinds and kinds[term] in missing for word in unsaid for term in word.terms)


def _measures_another(question: Question, place: Place) -> bool:
    claim, source = question.claim.quantity, place.quantity
    ours = set(() if claim.borrowed else claim.metrics) - GENERIC_METRICS
    if not ours or claim.dimension not in UNITLESS:
        return False
    asked = [one for one in question.asked if ours.intersection(one.word.terms)]
    if not asked or any(one.credit(place) > SECTION for one in asked):
        return False
    return bool(source.metrics) or not any(one.known for one in asked)


def _has_metric(question: Question, place: Place) -> bool:
    """What the claim measures must be named near the place, unless the unit says it."""
    claim = question.claim.quantity
    if claim.dimension not in UNITLESS:
        if claim.dimension == place.quantity.dimension:
            return True
        if not claim.metrics:
            return False
    measured = {*claim.metrics[:1], *claim.noun[-1:]} - GENERIC_METRICS
    asked = [one for one in question.asked if measured.intersection(one.word.terms)]
    return all(one.credit(place) >= MENTION for one in asked)


def _counts_the_same(question: Question, place: Place) -> bool:
    """Prose is full of bare numbers. Only the words right beside one say what it is."""
    if question.claim.quantity.dimension != "number":
        return True
    subject = question.index.subject
    beside = (*place.before[-3:], *place.after[:3])
    return any(question.has(word) and subject.isdisjoint(word.keys) for word in beside)
