"""Whether two signatures are of one claim, or of one thing with two values.

Signs that two numbers are about one thing earn points, and so does the way their values are alike.
`ENOUGH` points ask a person to look. No sum of points makes a repeat sure: that needs the same
subject, value and measure, asserted in the same voice. benchmarks/score_week.py shows what a change
of the points catches, and real briefs what it costs.
"""

import re
from dataclasses import replace
from enum import IntEnum

from claimflow import names
from claimflow.briefs.cues import CUES
from claimflow.matching.lexicon import Lexicon
from claimflow.memory.bilingual import BilingualWords, Words
from claimflow.memory.records import ClaimSignature, label
from claimflow.model import ClaimKind
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import BOUND, compare, leaves_room
from claimflow.quantities.miscopies import (
    differ_by_a_digit,
    digits_of,
    is_transposed,
    may_be_slip,
    same_digits,
    same_order,
)
from claimflow.quantities.quantity import BOUNDS, EXCLUDED_BY, Value
from claimflow.quantities.units import CURRENCIES
from claimflow.text.sentences import CLAUSE_END
from claimflow.text.words import stem

ENOUGH = 7.5
"""The points for a likely repeat or drift. The same system, metric and wording alone give them."""
_DISTINCTIVE = 3
"""A value of this many digits seldom recurs by chance."""
_MOST_OF = 0.5
_A_THING = 1.2
"""The weight of two uncommon words, which is what it takes to name something."""
_OF_ANYTHING = ("ratio", "percent", "number", "time", "bytes", *CURRENCIES.values())
"""Dimensions that do not tell what is measured."""
_WITHOUT = re.compile(r"\b(\w+)-free\b|\bun(\w+ed)\b")


class Likeness(IntEnum):
    """How surely a claim repeats another."""

    NONE = 0
    LIKELY = 1
    SURE = 2
    SAME_WORDS = 3


class _SubjectFit(IntEnum):
    """How well the subjects of two claims match. Each member's value is its points."""

    SAME = 5
    NEAR = 4
    """The subjects overlap in part, or the subject of one claim is named around the other."""
    BOTH_UNNAMED = 1
    ONE_UNNAMED = 0
    DOUBTFUL = -2
    """The subjects differ, but at least one is only a guess."""
    OTHER = -100


class ClaimComparer:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self.vocabulary, self._wording = vocabulary, BilingualWords(vocabulary, lexicon)

    def repeats(self, new: ClaimSignature, old: ClaimSignature) -> Likeness:
        """How surely `new` asserts what `old` did."""
        if new.kind is not old.kind or (new.is_retraction and not old.is_retraction):
            return Likeness.NONE
        subjects = _subjects(new, old)
        if subjects is _SubjectFit.OTHER or _conditions_differ(new, old):
            return Likeness.NONE
        if new.text == old.text and names.squash(new.sentence) == names.squash(old.sentence):
            is_same = subjects is _SubjectFit.SAME or not (new.subject and old.subject)
            return Likeness.SAME_WORDS if is_same else Likeness.LIKELY
        if new.kind is ClaimKind.STATEMENT:
            return self._statement_repeats(new, old, subjects)
        values = _values(new, old)
        if not values or not (agreement := compare(*values)):
            return Likeness.NONE
        if (points := self.sameness(new, old)) is None or _may_be_correction(*values):
            return Likeness.NONE
        is_same = agreement.is_exact and len({one.qualifiers & BOUNDS for one in values}) == 1
        if is_same and subjects is _SubjectFit.SAME and self._says_the_same(new, old):
            return Likeness.SURE
        points += 2 + agreement.is_exact * 1.5 * min(values[1].digits, _DISTINCTIVE)
        is_likely = points >= ENOUGH and not values[1].is_commonplace
        return Likeness.LIKELY if is_likely else Likeness.NONE

    def _says_the_same(self, new: ClaimSignature, old: ClaimSignature) -> bool:
        """Whether both assert the same measure in the same voice, and do not each add a thing."""
        sides = [(a.terms, b.terms | b.context) for a, b in ((new, old), (old, new))]
        is_worded_alike = any(self._wording.share(held, own) >= _MOST_OF for own, held in sides)
        is_measure = self._share_a_metric(new, old) or _has_telling_unit(new, old)
        added = min(self._wording.weight(filter(str.isascii, own - held)) for own, held in sides)
        is_alike = added < _A_THING * (is_measure + is_worded_alike)
        is_elsewhere = _only_in(new, old) and _only_in(old, new)
        is_another = is_elsewhere or _is_own_instead(new, old) or _share_only_a_name(new, old)
        return is_alike and not (new.is_quoted or is_another)

    def sameness(self, new: ClaimSignature, old: ClaimSignature) -> float | None:
        """The points for two numbers being about one thing. None if something sets them apart."""
        subjects, values = _subjects(new, old), _values(new, old)
        if not values or subjects is _SubjectFit.OTHER or _conditions_differ(new, old):
            return None
        ours, theirs = values
        if ours.is_opposite(theirs) and ours.sense == theirs.sense == "change":
            return None
        share = max(self._wording.share(a.terms, b.terms) for a, b in ((new, old), (old, new)))
        is_metric, is_unit = self._share_a_metric(new, old), _has_telling_unit(new, old)
        are_named = all(one.metrics and one.is_metric_own for one in (new, old))
        if are_named and not (is_metric or is_unit or share >= _MOST_OF):
            return None
        shared = (new.terms & old.terms).difference(map(stem, new.metrics if is_metric else ()))
        echoed = (new.terms & old.context) | (old.terms & new.context)
        return (
            subjects
            + is_metric
            + is_unit
            + 1.5 * share
            + min(self._wording.weight(shared) + self._wording.weight(echoed) / 2, 2)
            + 2 * bool(new.beside & old.beside)
            + 0.25 * min(len(new.conditions.keys() & old.conditions.keys()), 2)
            - 1.5 * _is_own_instead(new, old)
            - 3
            * bool(subjects < _SubjectFit.SAME and new.work and old.work not in (None, new.work))
        )

    def drift(self, new: ClaimSignature, old: ClaimSignature) -> float:
        """How surely, from 0 to 1, a number is of the same thing as another and has changed."""
        values = _values(new, old)
        if not values or _subjects(new, old) is _SubjectFit.OTHER:
            return 0
        if (points := _slip(*values)) is None:
            return 0
        if label(values[0]) in old.beside or label(values[1]) in new.beside:
            return 0
        if new.is_update and not is_transposed(*values):
            return 0
        if (sameness := self.sameness(new, old)) is None:
            return 0
        points += (
            sameness
            - 2.5 * (sameness <= _subjects(new, old))
            - 0.75 * min(len(_only_in(new, old)), 2)
            - 0.5 * min(len(_only_in(old, new)), 2)
            - 1.5 * max(new.rivals, old.rivals)
        )
        return 1 - ENOUGH / points / 2 if points >= ENOUGH and not agree(new, old) else 0

    def _share_a_metric(self, new: ClaimSignature, old: ClaimSignature) -> bool:
        """Whether the two have related metrics, or count the same thing."""
        is_related = self.vocabulary.any_related(new.metrics, old.metrics)
        return is_related or bool(new.counted & old.counted)

    def _statement_repeats(
        self, new: ClaimSignature, old: ClaimSignature, subjects: _SubjectFit
    ) -> Likeness:
        """How surely a statement denies or affirms, in other words, what `old` did."""
        (said, denied), (was_said, was_denied) = self._parts(new), self._parts(old)
        if names.squash(old.text) in names.squash(new.text):
            is_of_it = subjects is _SubjectFit.SAME or not old.subject
            is_sure = is_of_it and not new.is_quoted and denied == was_denied
            return Likeness.SURE if is_sure else Likeness.LIKELY
        if subjects < _SubjectFit.NEAR:
            return Likeness.NONE
        ours, theirs = ({word.removeprefix("re") for word in s} for s in (denied, was_denied))
        if ours & theirs:
            return Likeness.LIKELY
        is_negative = CUES.says("negations", old.text)
        is_affirmed = not denied and self._wording.share(said, was_denied) >= _MOST_OF
        if is_affirmed or (denied & was_said - said and not is_negative):
            return Likeness.NONE
        shared = (said | denied) & (was_said | was_denied)
        least = _A_THING / 2 if subjects is _SubjectFit.SAME else _A_THING
        is_most = self._wording.share(shared, was_said | was_denied) >= _MOST_OF
        return (
            Likeness.LIKELY if is_most or self._wording.weight(shared) >= least else Likeness.NONE
        )

    def _parts(self, statement: ClaimSignature) -> tuple[Words, Words]:
        """The words that a statement affirms, and the words that follow a negation in it."""
        said, denied = set[str](), set[str]()
        for part in CLAUSE_END.split(_WITHOUT.sub(r"no \1\2,", statement.text)):
            before, *after = CUES.pattern("negations").split(part)
            said |= self._wording.words(before)
            denied |= self._wording.words(" ".join(after))
        named = {word for word in said | denied if word.startswith(tuple(statement.names))}
        named |= self._wording.words(" ".join(statement.names))
        return frozenset(said - named), frozenset(denied - named)


def gives(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Whether the new value is the old one, or fairly rounds it."""
    values = _values(new, old)
    return bool(values and compare(*values) and values[0].step >= values[1].step / 2)


def agree(one: ClaimSignature, other: ClaimSignature) -> bool:
    values = _values(one, other)
    pairs = (values, values[::-1]) if values else ()
    return any(compare(*pair) or leaves_room(*pair) for pair in pairs)


def are_of_two_systems(one: ClaimSignature, other: ClaimSignature) -> bool:
    return bool(one.subject and other.subject) and _subjects(one, other) <= _SubjectFit.DOUBTFUL


def _slip(ours: Value, theirs: Value) -> float | None:
    """The points for how much a value looks like the other miscopied. None if it cannot be."""
    is_slip = sorted(digits_of(ours)) == sorted(digits_of(theirs)) and (
        same_order(ours, theirs) or (same_digits(ours, theirs) and ours.dimension != "number")
    )
    if ours.is_range or theirs.is_range or not (is_slip or may_be_slip(ours.high, theirs.high)):
        return None
    is_close = abs(ours.high - theirs.high) <= BOUND * max(ours.high, theirs.high)
    if is_transposed(ours, theirs) and (ours.step == theirs.step or is_close):
        return (6.5 if ours.digits >= _DISTINCTIVE else 5.5) + is_close
    are_as_long = len(str(int(ours.high))) == len(str(int(theirs.high)))
    if is_slip or (are_as_long and differ_by_a_digit(ours, theirs)):
        return (3.5 if ours.digits > 1 else 2.5) + is_close
    return is_close - 2 * (ours.step != theirs.step)


def _may_be_correction(ours: Value, theirs: Value) -> bool:
    """Whether the wordings exclude each other: `to 37%` and `by 37%`, `up to` and `on average`."""
    said = [one.explicit & {"level", "change"} for one in (ours, theirs)]
    excluding = {
        one for own in ours.qualifiers - theirs.qualifiers for one in EXCLUDED_BY.get(own, ())
    }
    is_other_sense = ours.dimension == "percent" and all(said) and said[0] != said[1]
    return is_other_sense or bool(excluding & theirs.qualifiers - ours.qualifiers - BOUNDS)


def _only_in(one: ClaimSignature, other: ClaimSignature) -> list[str]:
    """The kinds of condition that `one` states and `other` does not, less such as `decode`."""
    return [kind for kind in one.conditions if kind not in other.conditions and "/" not in kind]


def _share_only_a_name(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Whether each has its own work or system, so that a shared name may be a benchmark's."""
    is_other_work = new.work and old.work not in (None, new.work)
    return bool(is_other_work or (new.subject.keys() - old.names and old.names - new.names))


def _is_own_instead(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Whether the new figure is the team's own, where the old one was a source's."""
    return bool(new.is_own and old.work and not old.is_own)


def _has_telling_unit(new: ClaimSignature, old: ClaimSignature) -> bool:
    return all(one.value and one.value.dimension not in _OF_ANYTHING for one in (new, old))


def _values(new: ClaimSignature, old: ClaimSignature) -> tuple[Value, Value] | None:
    """The values of two signatures, if they can be compared.

    A long number may leave out the other's unit, as in `5,210 tok/s against 4,180`.
    """
    ours, theirs = new.value, old.value
    if not (ours and theirs):
        return None
    if ours.dimension != theirs.dimension and not (new.counted or old.counted):
        ours, theirs = _with_unit_of(ours, theirs), _with_unit_of(theirs, ours)
    return (ours, theirs) if ours.dimension == theirs.dimension else None


def _with_unit_of(bare: Value, other: Value) -> Value:
    is_bare = bare.dimension == "number" and bare.digits >= _DISTINCTIVE and bare.value >= 1000
    is_rate = other.dimension not in _OF_ANYTHING and other.scale == 1
    return replace(bare, dimension=other.dimension) if is_bare and is_rate else bare


def _subjects(new: ClaimSignature, old: ClaimSignature) -> _SubjectFit:
    ours, theirs = new.subject.keys(), old.subject.keys()
    if ours & theirs:
        are_apart = ours - old.names and theirs - new.names
        return _SubjectFit.NEAR if are_apart else _SubjectFit.SAME
    sure = sum(bool(one.subject and one.is_subject_sure) for one in (new, old))
    if sure and (ours & old.names or theirs & new.names):
        return _SubjectFit.NEAR
    if ours and theirs:
        return _SubjectFit.OTHER if sure == 2 else _SubjectFit.DOUBTFUL
    if new.work and old.work:
        return _SubjectFit.SAME if new.work == old.work else _SubjectFit.OTHER
    return _SubjectFit.ONE_UNNAMED if sure else _SubjectFit.BOTH_UNNAMED


def _conditions_differ(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Whether the two conflict on a condition: `Llama-3` does with `Llama-4`, not with `Llama`."""
    shared = new.conditions.keys() & old.conditions.keys()
    pairs = ((new.conditions[kind], old.conditions[kind]) for kind in shared)
    return any(ours - theirs and theirs - ours for ours, theirs in pairs)
