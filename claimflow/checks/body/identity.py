"""Whether a place is about the claimed thing. It takes more to accuse than to confirm."""

import math
import re
from dataclasses import dataclass

from claimflow.checks.body.fitting import GENERIC_METRICS, Candidate, Question
from claimflow.checks.body.places import CAPTION, HEADING, MENTION, SECTION, Axis, Place
from claimflow.checks.body.words import Word
from claimflow.checks.numbers.values import Agreement
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import RELATIVE

# Shares of the claim's words that a place must have.
TO_SUPPORT = 0.42
TO_SUPPORT_DISTINCTIVE = 0.28
TO_CONTRADICT_CELL = 0.5
TO_CONTRADICT_SENTENCE = 0.58
BEYOND_DOUBT = 0.75

FAR_APART = 30
UNITLESS = RELATIVE | {"number"}

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Match:
    """A place that has the claim's value."""

    fit: Candidate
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
        return (
            claim.dimension == (source if claim.dimension == "ratio" else place.quantity).dimension
        )
    if claim.dimension == source.dimension:
        return bool(place.cell) or source.sense != "change" or claim.sense == "change"
    bare = any(q.dimension == "number" and q.scale == 1 for q in (claim, source))
    return bool(place.cell) and bare and "ratio" not in (claim.dimension, source.dimension)


def may_confirm(question: Question, match: Match) -> bool:
    place = match.fit.place
    missing = question.missing_names(place)
    if any(not name.known for name in missing) or _names_another(question, place):
        return False
    if any(_names_other_header(question, axis) for axis in place.axes):
        return False
    if _measures_another(question, place) or (place.cell and not question.names_axes(place)):
        return False
    if match.is_distinctive:
        return match.fit.coverage >= TO_SUPPORT_DISTINCTIVE
    named = question.names_axes(place) == len(place.axes)
    if match.agreement.rule == "restated":
        return named and not missing and match.fit.coverage >= TO_CONTRADICT_SENTENCE
    named = named and bool(place.cell)
    return match.fit.coverage >= TO_SUPPORT and (named or not missing)


def may_accuse(question: Question, fit: Candidate) -> bool:
    place = fit.place
    if question.missing_names(place):
        return False
    if not (_has_metric(question, place) or (place.cell and fit.coverage >= BEYOND_DOUBT)):
        return False
    if _names_another(question, place) or _differ_in_metric(question, place):
        return False
    if not _is_plausible(question.claim.quantity, place):
        return False
    if place.cell:
        return question.names_axes(place) == len(place.axes) and fit.coverage >= TO_CONTRADICT_CELL
    noun = question.claim.quantity.noun[-1:]
    needed = TO_SUPPORT if noun and noun == place.quantity.noun[-1:] else TO_CONTRADICT_SENTENCE
    if fit.coverage < needed or _has_substitute(question, place):
        return False
    return _counts_the_same(question, place, reach=8 if fit.coverage >= BEYOND_DOUBT else 3)


def _is_plausible(claim: Quantity, place: Place) -> bool:
    """Whether someone could have written the one for the other."""
    source = place.quantity
    if claim.is_range and not source.is_range:
        return False
    if claim.dimension != source.dimension:
        return True
    if claim.unit and source.setting and not claim.setting:
        return False
    low, high = sorted((claim.high, source.high))
    if place.cell and not source.unit and (claim.scale != 1 or high < 1):
        return True
    return high <= FAR_APART * low or math.isclose(
        claim.high / claim.scale, source.high / source.scale
    )


def _has_substitute(question: Question, place: Place) -> bool:
    """Whether the sentence has another name, or size, where the claim has one that it lacks."""
    lacking = {name.word.is_number for name in question.names if name.credit(place) < HEADING}
    return any(word.is_name and word.is_number in lacking for word in question.unsaid(place))


def _names_another(question: Question, place: Place) -> bool:
    """Whether the place has another benchmark, model or device in place of the claim's."""
    kinds = question.lexicon.vocabulary.kinds
    missing = {kinds.get(t) for name in question.missing_names(place) for t in name.word.terms}
    theirs = {
        kinds[term] for word in question.unsaid(place) for term in word.terms if term in kinds
    }
    return bool(theirs & missing) or any(_renumbered(a.word, place) for a in question.asked)


def _names_other_header(question: Question, axis: Axis) -> bool:
    """Whether the claim names another row of the table, and not all of this one."""
    others = axis.family - axis.keys
    names = (name.word for name in question.names if not name.word.is_number)
    elsewhere = any(word.keys & others and axis.keys.isdisjoint(word.keys) for word in names)
    return elsewhere and any(word.is_name and not question.has(word) for word in axis.telling)


def _renumbered(word: Word, place: Place) -> bool:
    """Whether the claim says `level 1` or `TP8` where the place says `level 2` or `TP4`."""
    if word.numbered is None or place.nearness(word) >= CAPTION:
        return False
    noun, number = word.numbered
    near = (key for nearness, keys in place.rings if nearness >= CAPTION for key in keys)
    others = (key.partition("#")[2] for key in near if key.startswith(f"{noun}#"))
    return any(_DIGITS.sub("", other) == _DIGITS.sub("", number) for other in others)


def _measures_another(question: Question, place: Place) -> bool:
    claim, source = question.claim.quantity, place.quantity
    ours = set(() if claim.borrowed else claim.metrics) - GENERIC_METRICS
    asked = [one for one in question.asked if ours.intersection(one.word.terms)]
    if not asked or claim.dimension not in UNITLESS:
        return False
    credit = max(one.credit(place) for one in asked)
    if source.metrics and not source.borrowed:
        return credit < HEADING
    return credit <= SECTION and (bool(source.metrics) or not any(one.known for one in asked))


def _differ_in_metric(question: Question, place: Place) -> bool:
    both = (question.claim.quantity, place.quantity)
    ours, theirs = (set(() if q.borrowed else q.metrics) - GENERIC_METRICS for q in both)
    related = question.lexicon.vocabulary.related
    return bool(ours and theirs) and not any(related(a, b) for a in ours for b in theirs)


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
    needed = HEADING if place.cell and claim.noun else MENTION
    return all(one.credit(place) >= needed for one in asked)


def _counts_the_same(question: Question, place: Place, reach: int) -> bool:
    """Prose is full of bare numbers. Only the words right beside one say what it is."""
    if question.claim.quantity.dimension != "number":
        return True
    subject = question.lexicon.subject
    beside = (*place.before[-reach:], *place.after[:reach])
    return any(question.has(word) and subject.isdisjoint(word.keys) for word in beside)
