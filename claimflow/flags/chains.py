"""Which earlier occurrence each doubt continues, and the chains that those links form.

A brief's links depend only on the briefs before it in its series, and on no id. So the order in
which briefs arrive cannot matter, as long as the briefs after a late one are linked again.
"""

import datetime as dt
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from claimflow.flags.header import label_key
from claimflow.flags.records import Carry, FlagSignature
from claimflow.flags.similarity import SAME, SignatureIndex, likeness

WINDOW = 14
"""How many briefs back a doubt is recognised by its words alone."""
WORDINGS = 4
"""How many of a flag's latest wordings a doubt is compared with."""

# What the author's own word adds to the likeness of two doubts. A cited label wins unless
# another doubt is near to a copy.
CITED = 0.55
CITED_IN_A_MISSING_BRIEF = 0.12
CARRIED = 0.06
CARRIED_UNDER_THE_SAME_LABEL = 0.12
SAME_LABEL = 0.02
CALLED_NEW = -0.15

T = TypeVar("T", bound=Hashable)


@dataclass(eq=False)
class FlagLink:
    """An occurrence of a flag, and the id of the occurrence that it continues."""

    id: str
    trace: FlagSignature
    follows: str | None = None
    flag_id: str | None = None


@dataclass(eq=False)
class SeriesEntry:
    """A brief in its series, which is ordered by `position`."""

    position: str
    date: dt.date | None
    links: list[FlagLink] = field(default_factory=list)


def link(entry: SeriesEntry, window: Sequence[SeriesEntry], older: Sequence[SeriesEntry]) -> bool:
    """Set what each doubt follows, and say whether anything changed.

    `window` holds the briefs just before, in order. Doubts of `older` briefs can be continued
    only by citing them.
    """
    threads = _threads(window)
    tips = {each: tip for tip, thread in threads.items() for each in thread}
    candidates = SignatureIndex((tip, each.trace) for each, tip in tips.items())
    latest = set(window[-1].links) if window else set()
    scores: dict[tuple[int, str], float] = {}
    for index, each in enumerate(entry.links):
        cited = _cited(each.trace, window, older)
        for tip in dict.fromkeys(
            [*(tips[c] for c in cited if c in tips), *candidates.like(each.trace)]
        ):
            thread = threads[tip]
            alike = max(likeness(each.trace, old.trace) for old in thread[-WORDINGS:])
            scores[index, tip] = alike + _credit(each.trace, thread, cited, thread[-1] in latest)
        for old in cited:
            if old not in tips:
                scores[index, old.id] = likeness(each.trace, old.trace) + CITED
    chosen = pair_off(scores)
    before = [each.follows for each in entry.links]
    for index, each in enumerate(entry.links):
        each.follows = chosen.get(index)
    return before != [each.follows for each in entry.links]


def pair_off(scores: Mapping[tuple[int, str], float]) -> dict[int, str]:
    """Pair doubts with earlier ones, best score first and each once. The first listed wins ties."""
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for (index, other), score in sorted(scores.items(), key=lambda pair: -pair[1]):
        if score >= SAME and index not in chosen and other not in taken:
            chosen[index] = other
            taken.add(other)
    return chosen


def _threads(window: Sequence[SeriesEntry]) -> dict[str, list[FlagLink]]:
    """Each chain's occurrences in the window, by the id of its last; the latest chain first."""
    threads: dict[str, list[FlagLink]] = {}
    for entry in window:
        continued = {each.id: [*threads.pop(each.follows or "", []), each] for each in entry.links}
        threads = continued | threads
    return threads


def _cited(
    signature: FlagSignature, window: Sequence[SeriesEntry], older: Sequence[SeriesEntry]
) -> list[FlagLink]:
    carry = signature.carry
    if carry is None or carry.label is None:
        return []
    label = label_key(carry.label)
    entries = [e for e in (*older, *window) if e.date == carry.date] if carry.date else window[-1:]
    return [each for e in entries[-1:] for each in e.links if each.trace.label == label]


def _credit(
    signature: FlagSignature, thread: Sequence[FlagLink], cited: Sequence[FlagLink], recent: bool
) -> float:
    carry, tip = signature.carry, thread[-1]
    yesterdays_label = tip.trace.label if recent else None
    if any(each in thread for each in cited):
        return CITED
    if carry and carry.date and carry.label and _same_citation(carry, thread):
        return CITED
    if signature.called_new:
        return CALLED_NEW
    if carry is None:
        return SAME_LABEL if yesterdays_label == signature.label else 0
    if carry.label:
        return (
            CITED_IN_A_MISSING_BRIEF
            if not cited and yesterdays_label == label_key(carry.label)
            else 0
        )
    return CARRIED_UNDER_THE_SAME_LABEL if yesterdays_label == signature.label else CARRIED


def _same_citation(carry: Carry, thread: Sequence[FlagLink]) -> bool:
    theirs = (each.trace.carry for each in thread if each.trace.carry)
    return (carry.date, label_key(carry.label or "")) in (
        (other.date, label_key(other.label or "")) for other in theirs
    )


def revise(old: Sequence[FlagLink], signatures: Sequence[FlagSignature]) -> dict[int, str]:
    """For the index of each doubt of an edited brief, its id in the last revision, if any."""
    former = {each.id: each.trace for each in old}
    candidates = SignatureIndex(former.items())
    return pair_off(
        {
            (index, other): likeness(signature, former[other])
            + CARRIED_UNDER_THE_SAME_LABEL * (signature.label == former[other].label)
            + CITED * (signature == former[other])
            for index, signature in enumerate(signatures)
            for other in candidates.like(signature)
        }
    )


def components(pairs: Iterable[tuple[T, T]]) -> dict[T, T]:
    """For each node of a graph, the node that stands for its connected component."""
    parent: dict[T, T] = {}

    def root(node: T) -> T:
        while parent.setdefault(node, node) != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for one, other in pairs:
        first, second = root(one), root(other)
        parent[first] = second
    return {node: root(node) for node in list(parent)}
