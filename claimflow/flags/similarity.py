"""How likely two doubts are to be one, in whichever language each is written."""

from collections.abc import Iterable
from functools import lru_cache

from claimflow.flags.records import FlagSignature
from claimflow.model import FlagKind

SAME = 0.29
"""The likeness from which two doubts are taken to be one."""

WEIGHTS = {"papers": 3.0, "figures": 2.5, "versions": 2.0, "names": 1.5, "terms": 1.0}
CHARACTER_PAIR = 0.35
ANYTHING = 0.8
SUBJECT = {"names": 2.5, "papers": 2.0, "versions": 2.0}
"""The weight that two different doubts share by having a name, a paper or a version in common."""
ADVISED_VERSION = 0.8
"""How much of a shared version's weight counts after all for advice, where it is the doubt."""
LONG = 12.0
"""The weight beyond which a doubt's words are mostly commentary, and count half."""
COMMON = 40
"""The most doubts that may share a word for it still to single them out."""
SAME_KIND, OTHER_KIND = 0.1, -0.12

# What is left of the likeness when both doubts name such things, and none in common.
UNLESS_SHARED = {"papers": 0.3, "aspects": 0.4, "names": 0.5, "versions": 0.5, "figures": 0.6}
UNLESS_SAME_METRIC = 0.5
UNLESS_SAME_PRODUCT = 0.3
_ABOUT_FIGURES = (FlagKind.CONFLICTING_MEASUREMENTS, FlagKind.SINGLE_SOURCE)


class SignatureIndex:
    """Finds the doubts worth comparing with one, so that long lists are not compared pairwise."""

    def __init__(self, signatures: Iterable[tuple[str, FlagSignature]]) -> None:
        self._holders: dict[object, set[str]] = {}
        self._order: dict[str, int] = {}
        for name, signature in signatures:
            self._order.setdefault(name, len(self._order))
            for mark in _marks(signature):
                self._holders.setdefault(mark, set()).add(name)

    def like(self, signature: FlagSignature) -> list[str]:
        """The ids of the doubts that share something uncommon with a signature, in given order."""
        holders = (self._holders.get(mark, set()) for mark in _marks(signature))
        found = set().union(*(each for each in holders if len(each) <= COMMON))
        return sorted(found, key=self._order.__getitem__)


def _marks(signature: FlagSignature) -> list[object]:
    content = [getattr(signature, part) for part in (*WEIGHTS, "words")]
    cited = [signature.carry.date] if signature.carry else []
    return [*frozenset().union(*content), tuple(content), ("label", signature.label), *cited]


@lru_cache(maxsize=16384)
def likeness(one: FlagSignature, other: FlagSignature) -> float:
    """How alike two doubts are, from about 0 to 1. The shorter doubt mostly sets the scale."""
    weights = WEIGHTS | {"words": CHARACTER_PAIR * (one.chinese and other.chinese)}
    shared = sum(w * len(getattr(one, part) & getattr(other, part)) for part, w in weights.items())
    smaller, larger = sorted(
        sum(w * len(getattr(signature, part)) for part, w in weights.items())
        for signature in (one, other)
    )
    if not shared:
        return 0.0
    if shared == larger:
        return 1 + SAME_KIND
    subjects = (w for part, w in SUBJECT.items() if getattr(one, part) & getattr(other, part))
    advice = one.kind is other.kind is FlagKind.VERSION_ADVICE and one.versions & other.versions
    allowance = max(ANYTHING, sum(subjects) - ADVISED_VERSION * bool(advice))
    size = float(smaller**0.7 * larger**0.3)
    size -= max(0, size - LONG) / 2
    score = min(1, max(0, shared - allowance) / max(2, size - allowance))
    return score * _mismatch_factor(one, other) + _by_kind(one.kind, other.kind)


def _mismatch_factor(one: FlagSignature, other: FlagSignature) -> float:
    factor = 1.0
    for part, left in UNLESS_SHARED.items():
        mine, theirs = getattr(one, part), getattr(other, part)
        if mine and theirs and mine.isdisjoint(theirs):
            factor *= left
    named = one.subjects & other.names or other.subjects & one.names
    if one.subjects and other.subjects and not named:
        factor *= UNLESS_SAME_PRODUCT
    measured = one.kind in _ABOUT_FIGURES and other.kind in _ABOUT_FIGURES
    if measured and one.metrics and other.metrics and not one.figures & other.figures:
        related = one.metrics & (other.metrics | other.broader_metrics)
        factor *= 1 if related or other.metrics & one.broader_metrics else UNLESS_SAME_METRIC
    return factor


def _by_kind(one: FlagKind, other: FlagKind) -> float:
    if one is other:
        return SAME_KIND
    return 0 if FlagKind.OTHER in (one, other) else OTHER_KIND
