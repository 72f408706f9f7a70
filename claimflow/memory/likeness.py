"""Whether two signatures are of one claim, or of one thing with two values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, IntEnum, auto

from claimflow.briefs import names
from claimflow.briefs.cues import CUES
from claimflow.matching.lexicon import Lexicon
from claimflow.memory.records import ClaimSignature
from claimflow.model import ClaimKind
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import (
    compare,
    differ_by_a_digit,
    is_miscopied,
    is_transposed,
    leaves_room,
    may_be_slip,
    same_order,
)
from claimflow.quantities.quantity import RELATIVE, Value
from claimflow.text.folding import fold
from claimflow.text.words import character_pairs, stem

_DISTINCTIVE = 3
"""A value of this many digits seldom recurs by chance."""
_MOST_OF = 0.5
_COMMON = 0.55
"""Words up to this rarity, such as `data`, fit any statement."""
_OF_ANYTHING = (*RELATIVE, "number", "time", "bytes")
"""Dimensions that do not tell what is measured."""
_JOINT = re.compile(r"[,;]| (?:and|but) ")


class Likeness(IntEnum):
    NONE = 0
    LIKELY = 1
    SURE = 2
    SAME_WORDS = 3


class _Subjects(Enum):
    SAME = auto()
    NEAR = auto()
    """Each has its own, and one's stands around the other."""
    UNKNOWN = auto()
    OTHER = auto()


class Comparer:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._rarity = vocabulary, lexicon.rarity

    def repeats(self, new: ClaimSignature, old: ClaimSignature) -> Likeness:
        """How surely `new` asserts what `old` did."""
        if new.kind is not old.kind or (new.is_retraction and not old.is_retraction):
            return Likeness.NONE
        subjects = _subjects(new, old)
        if subjects is _Subjects.OTHER or _conditions_differ(new, old):
            return Likeness.NONE
        if new.text == old.text and names.squash(new.sentence) == names.squash(old.sentence):
            return Likeness.LIKELY if subjects is _Subjects.NEAR else Likeness.SAME_WORDS
        if new.kind is ClaimKind.STATEMENT:
            return self._statement_repeats(new, old, subjects)
        if not (values := _values(new, old)):
            return Likeness.NONE
        agreement, theirs = compare(*values), values[1]
        if not agreement or (measure := self._measure_alike(new, old)) is False:
            return Likeness.NONE
        is_same = subjects is _Subjects.SAME
        is_distinctive = agreement.is_exact and theirs.digits >= _DISTINCTIVE
        if is_same and agreement.is_exact and (measure or is_distinctive):
            return Likeness.SURE
        are_unnamed = not (new.subject or old.subject) and theirs.digits > 1
        is_named = is_same or (agreement.is_exact and (subjects is _Subjects.NEAR or are_unnamed))
        signs = [is_named, measure, is_distinctive, is_same and agreement.is_exact]
        is_likely = sum(map(bool, signs)) > 1 and not theirs.is_commonplace
        return Likeness.LIKELY if is_likely else Likeness.NONE

    def may_be_same_thing(self, new: ClaimSignature, old: ClaimSignature) -> bool:
        """Whether nothing says that the two numbers measure two things."""
        if (
            not _values(new, old)
            or _subjects(new, old) is _Subjects.OTHER
            or _conditions_differ(new, old)
        ):
            return False
        return self._measure_alike(new, old) is not False

    def drift(self, new: ClaimSignature, old: ClaimSignature) -> float:
        """How surely, from 0 to 1, a number that may be of the same thing has changed.

        The less is known to be the same, the more it must look like a slip of the pen.
        """
        values = _values(new, old)
        if not values or _are_two_ends(new, old):
            return 0
        ours, theirs = values
        if ours.is_range or theirs.is_range or (new.is_update and not is_transposed(*values)):
            return 0
        miscopied = is_miscopied(ours, theirs)
        if not (miscopied or may_be_slip(ours.high, theirs.high)) or agree(new, old):
            return 0
        subjects, measure = _subjects(new, old), self._measure_alike(new, old)
        is_same, share = subjects is _Subjects.SAME, self._share(new.terms, old.terms)
        shared = (new.terms & old.terms).difference(new.metrics, old.metrics)
        is_told = measure and (
            is_same or subjects is _Subjects.NEAR or (share >= _MOST_OF and bool(shared))
        )
        if ours.dimension == "number":
            is_long = min(ours.digits, theirs.digits) >= _DISTINCTIVE and is_transposed(*values)
            is_alike = ours.scale == theirs.scale and miscopied and same_order(*values)
            is_told = is_told and is_alike and (is_same or is_long)
        elif ours.scale != theirs.scale or not same_order(*values):
            is_told = is_told and is_same
        elif subjects is not _Subjects.UNKNOWN and is_transposed(ours, theirs):
            is_told = is_told or ours.digits >= _DISTINCTIVE or ours.dimension not in RELATIVE
        if not is_told:
            return 0
        if miscopied:
            return (1 + share) / 2
        adds_nothing = new.conditions.keys() <= old.conditions.keys()
        is_restated = is_same and adds_nothing and new.metrics[:1] == old.metrics[:1]
        is_slip = differ_by_a_digit(ours, theirs) or is_restated
        return (1 + share) / 4 if is_slip else 0

    def _measure_alike(self, new: ClaimSignature, old: ClaimSignature) -> bool | None:
        """By their metrics, their unit or their words. None where nothing tells."""
        assert new.value and old.value
        directions = {new.value.direction, old.value.direction}
        are_changes = new.value.sense == old.value.sense == "change"
        if are_changes and directions == {"up", "down"} and new.value.dimension != "ratio":
            return False
        benchmarks = [one.conditions.get("benchmark") for one in (new, old)]
        is_same_score = new.value.dimension == "points" and all(benchmarks)
        if is_same_score or (new.origin and new.origin == old.origin):
            return True
        if any(self._vocabulary.related(a, b) for a in new.metrics for b in old.metrics):
            return True
        if not {new.value.dimension, old.value.dimension}.issubset(_OF_ANYTHING):
            return True
        is_worded_alike = self._share(new.terms, old.terms) >= _MOST_OF
        are_named = all(one.metrics and one.is_metric_own for one in (new, old))
        if are_named and new.value.dimension != "bytes":
            return None if is_worded_alike else False
        return is_worded_alike or None

    def _share(self, ours: frozenset[str], theirs: frozenset[str]) -> float:
        """How much of the shorter wording the other holds, in English terms or in Chinese."""
        shares = [0.0]
        for is_english in (True, False):
            one, other = ({t for t in s if t.isascii() is is_english} for s in (ours, theirs))
            if one and other:
                shares.append(self._weight(one & other) / min(map(self._weight, (one, other))))
        return max(shares)

    def _weight(self, terms: set[str] | frozenset[str]) -> float:
        return sum(max(self._rarity.get(stem(term), 1), 0.01) for term in terms)

    def _statement_repeats(
        self, new: ClaimSignature, old: ClaimSignature, subjects: _Subjects
    ) -> Likeness:
        """Short of the same words: most of what it says, of the same system, and not denied."""
        if names.squash(old.text) in names.squash(new.text):
            is_of_it = subjects is _Subjects.SAME or not old.subject
            return Likeness.SURE if is_of_it else Likeness.LIKELY
        if subjects is not _Subjects.SAME:
            return Likeness.NONE
        named = {term for word in old.subject.values() for term in self._vocabulary.terms(word)}
        ours, theirs = (self._wording(one.text) - named for one in (new, old))
        denied, were_denied = ([part - named for part in self._denied(s.text)] for s in (new, old))
        if any(self._covers(one, other) for one in denied for other in were_denied):
            return Likeness.LIKELY
        denials = [any(part & ours & theirs for part in side) for side in (denied, were_denied)]
        is_likely = self._covers(ours, theirs) and denials[0] == denials[1]
        return Likeness.LIKELY if is_likely else Likeness.NONE

    def _covers(self, ours: frozenset[str], theirs: frozenset[str]) -> bool:
        """Whether our words hold most of theirs, in English terms or in Chinese."""
        sides = ({t for t in theirs if t.isascii() is is_english} for is_english in (True, False))
        return any(
            side and self._weight(side & ours) >= _MOST_OF * self._weight(side) for side in sides
        )

    def _wording(self, text: str) -> frozenset[str]:
        words = (self._vocabulary.terms(text) - self._vocabulary.vague) | character_pairs(text)
        return frozenset(word for word in words if self._weight({word}) > _COMMON)

    def _denied(self, text: str) -> Iterator[frozenset[str]]:
        """The words of each part of a sentence that holds a negation."""
        parts = _JOINT.split(fold(text))
        return (self._wording(part) for part in parts if CUES.says("negations", part))


def gives(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Whether the new value is the old one, or fairly rounds it."""
    values = _values(new, old)
    return bool(values and compare(*values) and values[0].step >= values[1].step / 2)


def agree(one: ClaimSignature, other: ClaimSignature) -> bool:
    values = _values(one, other)
    pairs = (values, values[::-1]) if values else ()
    return any(compare(*pair) or leaves_room(*pair) for pair in pairs)


def are_of_two_systems(one: ClaimSignature, other: ClaimSignature) -> bool:
    return bool(one.subject and other.subject) and _subjects(one, other) is _Subjects.OTHER


def _are_two_ends(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Whether one is the A of an `A → B`, and the other a B."""
    return any(a.is_baseline and b.origin for a, b in ((new, old), (old, new)))


def _values(new: ClaimSignature, old: ClaimSignature) -> tuple[Value, Value] | None:
    """The two, if they can be compared. A long number may leave out the other's unit, as the
    second of `5,210 tok/s against 4,180` does."""
    ours, theirs = new.value, old.value
    if not (ours and theirs):
        return None
    if ours.dimension != theirs.dimension:
        ours, theirs = _with_unit_of(ours, theirs), _with_unit_of(theirs, ours)
    return (ours, theirs) if ours.dimension == theirs.dimension else None


def _with_unit_of(bare: Value, other: Value) -> Value:
    is_bare = bare.dimension == "number" and bare.digits >= _DISTINCTIVE and bare.value >= 1000
    is_rate = other.dimension not in _OF_ANYTHING and other.scale == 1
    return replace(bare, dimension=other.dimension) if is_bare and is_rate else bare


def _subjects(new: ClaimSignature, old: ClaimSignature) -> _Subjects:
    ours, theirs = new.subject.keys(), old.subject.keys()
    if ours & theirs:
        are_apart = ours - old.names and theirs - new.names
        return _Subjects.NEAR if are_apart else _Subjects.SAME
    if ours and theirs:
        return _Subjects.NEAR if ours & old.names or theirs & new.names else _Subjects.OTHER
    if new.work and old.work:
        return _Subjects.SAME if new.work == old.work else _Subjects.OTHER
    return _Subjects.UNKNOWN


def _conditions_differ(new: ClaimSignature, old: ClaimSignature) -> bool:
    """`Llama-3-8B` and `Llama` are one condition, and `Llama-3` and `Llama-4` are two."""
    shared = new.conditions.keys() & old.conditions.keys()
    pairs = ((new.conditions[kind], old.conditions[kind]) for kind in shared)
    return any(ours - theirs and theirs - ours for ours, theirs in pairs)
