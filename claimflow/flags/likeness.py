"""How likely two doubts are to be one, in whichever language each is written."""

from functools import lru_cache

from claimflow.flags.records import Trace
from claimflow.model import FlagKind

SAME = 0.34
"""The likeness from which two doubts are taken to be one."""

WEIGHTS = {"papers": 3.0, "figures": 2.5, "versions": 2.5, "names": 1.5, "terms": 1.0}
CHARACTER_PAIR = 0.3
SUBJECT = 2.5
"""What two different doubts about one product or paper share anyway."""
SAME_KIND, OTHER_KIND = 0.08, -0.12

# What is left of the likeness when both doubts name such things, and none in common.
UNLESS_SHARED = {"papers": 0.3, "names": 0.5, "versions": 0.6, "figures": 0.7, "metrics": 0.6}


@lru_cache(maxsize=16384)
def likeness(one: Trace, other: Trace) -> float:
    """From about 0 to 1. A short repeat is measured mostly against its own length."""
    weights = WEIGHTS | {"words": CHARACTER_PAIR * (one.chinese and other.chinese)}
    shared = sum(w * len(getattr(one, part) & getattr(other, part)) for part, w in weights.items())
    smaller, larger = sorted(
        sum(w * len(getattr(trace, part)) for part, w in weights.items()) for trace in (one, other)
    )
    if not shared:
        return 0.0
    allowance = SUBJECT if shared < larger else 0
    score = max(0, shared - allowance) / max(1, (smaller**0.7 * larger**0.3 - allowance))
    for part, left in UNLESS_SHARED.items():
        mine, theirs = getattr(one, part), getattr(other, part)
        if mine and theirs and mine.isdisjoint(theirs):
            score *= left
    return float(score) + _by_kind(one.kind, other.kind)


def _by_kind(one: FlagKind, other: FlagKind) -> float:
    if one is other:
        return SAME_KIND
    return 0 if FlagKind.OTHER in (one, other) else OTHER_KIND
