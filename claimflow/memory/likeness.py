"""Whether two signatures are of one claim, or of one thing with two values."""

from enum import IntEnum
from functools import lru_cache

from claimflow.briefs import names
from claimflow.matching.lexicon import Lexicon
from claimflow.memory.records import ClaimSignature
from claimflow.model import ClaimKind
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import compare
from claimflow.quantities.quantity import RELATIVE
from claimflow.text.folding import fold
from claimflow.text.words import keys_of

_DISTINCTIVE = 3
"""A value of this many digits seldom recurs by chance."""
_MOST_OF = 0.5


class Likeness(IntEnum):
    NONE = 0
    LIKELY = 1
    SURE = 2
    SAME_WORDS = 3


class Comparer:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._lexicon = vocabulary, lexicon
        self._meaning = lru_cache(maxsize=4096)(self._find_meaning)

    def repeats(self, new: ClaimSignature, old: ClaimSignature) -> Likeness:
        """How surely `new` asserts what `old` did."""
        if new.kind is not old.kind or (new.is_retraction and not old.is_retraction):
            return Likeness.NONE
        subjects = self._subjects(new, old)
        if (new.text, names.squash(new.sentence)) == (old.text, names.squash(old.sentence)):
            is_apart = subjects is False or self._conditions_differ(new, old)
            return Likeness.NONE if is_apart else Likeness.SAME_WORDS
        if new.kind is ClaimKind.STATEMENT:
            return self._statement_repeats(new, old, subjects)
        if not (new.value and old.value) or new.value.dimension != old.value.dimension:
            return Likeness.NONE
        agreement = compare(new.value, old.value)
        if not agreement or subjects is False or self._are_apart(new, old):
            return Likeness.NONE
        signs = [subjects, self._measure_alike(new, old), old.value.digits >= _DISTINCTIVE]
        if subjects and any(signs[1:]) and agreement.is_exact:
            return Likeness.SURE
        is_likely = sum(map(bool, signs)) > 1 or (subjects and agreement.is_exact)
        return Likeness.LIKELY if is_likely and not old.value.is_commonplace else Likeness.NONE

    def is_same_thing(self, new: ClaimSignature, old: ClaimSignature) -> bool:
        """Whether the two numbers measure one thing, whatever their values."""
        if not (new.value and old.value) or new.value.dimension != old.value.dimension:
            return False
        if not self._subjects(new, old) or self._are_apart(new, old):
            return False
        return new.is_baseline == old.is_baseline and bool(self._measure_alike(new, old))

    def _subjects(self, new: ClaimSignature, old: ClaimSignature) -> bool | None:
        """Whether they are about one system. None where one of them does not say."""
        ours, theirs = new.subject.keys(), old.subject.keys()
        if ours - old.names and theirs - new.names:
            return False
        if ours & old.names and theirs & new.names:
            return True
        if new.work and old.work and not (ours and theirs):
            return new.work == old.work
        return None

    def _are_apart(self, new: ClaimSignature, old: ClaimSignature) -> bool:
        assert new.value and old.value
        senses = {new.value.sense, old.value.sense}
        if new.value.dimension != "ratio" and (
            senses == {"share", "change"}
            or {new.value.direction, old.value.direction} == {"up", "down"}
        ):
            return True
        return self._measure_alike(new, old) is False or self._conditions_differ(new, old)

    def _conditions_differ(self, new: ClaimSignature, old: ClaimSignature) -> bool:
        """`Llama-3-8B` and `Llama` are one condition, and `Llama-3` and `Llama-4` are two."""
        shared = new.conditions.keys() & old.conditions.keys()
        pairs = ((new.conditions[kind], old.conditions[kind]) for kind in shared)
        return any(ours - theirs and theirs - ours for ours, theirs in pairs)

    def _measure_alike(self, new: ClaimSignature, old: ClaimSignature) -> bool | None:
        """By their metrics, else by their unit or their words. None where nothing tells."""
        assert new.value
        if new.metrics and old.metrics:
            return any(self._vocabulary.related(a, b) for a in new.metrics for b in old.metrics)
        if new.value.dimension not in (*RELATIVE, "number", "time", "bytes"):
            return True
        return self._share(new.terms, old.terms) >= _MOST_OF or None

    def _share(self, ours: frozenset[str], theirs: frozenset[str]) -> float:
        """How much of the shorter wording the other holds. Chinese counts only on both sides."""
        if all(map(str.isascii, ours)) or all(map(str.isascii, theirs)):
            ours, theirs = (frozenset(filter(str.isascii, side)) for side in (ours, theirs))
        return len(ours & theirs) / max(1, min(len(ours), len(theirs)))

    def _statement_repeats(
        self, new: ClaimSignature, old: ClaimSignature, subjects: bool | None
    ) -> Likeness:
        if subjects is False:
            return Likeness.NONE
        if names.squash(old.text) in names.squash(new.text):
            return Likeness.SURE
        if not subjects:
            return Likeness.NONE
        ours, theirs = self._meaning(new.text), self._meaning(old.text)
        wanted = {
            key: weight * self._lexicon.rarity.get(key, 1)
            for key, weight in theirs.items()
            if key.isascii() and key not in old.names
        }
        found = sum(weight * ours.get(key, 0) for key, weight in wanted.items())
        return Likeness.LIKELY if found > _MOST_OF * sum(wanted.values()) else Likeness.NONE

    def _find_meaning(self, text: str) -> dict[str, float]:
        """A sentence's English stems and terms, with the strength of those that are translated."""
        keys = keys_of(fold(text))
        meaning: dict[str, float] = {}
        for key in keys:
            for english, weight in self._lexicon.translations.get(key, {}).items():
                meaning[english] = max(weight, meaning.get(english, 0))
        return meaning | dict.fromkeys(keys | self._vocabulary.terms(text), 1)
