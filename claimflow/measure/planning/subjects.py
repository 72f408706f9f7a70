"""Which item of a brief a doubt is about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple, TypeVar

from claimflow.measure.plan import Expectation
from claimflow.measure.planning.reading import SPEEDS
from claimflow.measure.planning.scope import Scope
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import is_near, same_digits, written_as

K = TypeVar("K")

# A doubt with figures must repeat one of the item's. For one without, a shared factor is enough,
# and an engine or a metric is half of that.
ENOUGH = 2
MOST_FIGURES = 12


class Subject(NamedTuple):
    scope: Scope
    claims: Sequence[Expectation]


def subject_of(doubt: Scope, items: Mapping[K, Subject], *, is_alone: bool) -> K | None:
    """The one that shares most with it. A brief's only item need share nothing."""
    scores = {key: _shared(doubt, item) for key, item in items.items() if _may_be(doubt, item)}
    best = max(scores.values(), default=0)
    found = [key for key, score in scores.items() if score == best]
    return found[0] if len(found) == 1 and (best >= ENOUGH or is_alone) else None


def _may_be(doubt: Scope, item: Subject) -> bool:
    """Not if the doubt is about a paper or another engine, or has figures of its own."""
    engines = set(doubt.mentioned.get("engine", ()))
    if engines and engines.isdisjoint(item.scope.mentioned.get("engine", ())):
        return False
    has_own = engines and any(q.dimension in SPEEDS for q in _results(doubt))
    cites_a_paper = doubt.doubt and any(ref.kind == "arxiv" for ref in doubt.doubt.refs)
    return not (has_own or cites_a_paper) or _repeats_a_figure(doubt, item)


def _shared(doubt: Scope, item: Subject) -> int:
    def share(own: Sequence[object], other: Sequence[object]) -> bool:
        return not set(own).isdisjoint(other)

    scope = item.scope
    if _results(doubt):
        return ENOUGH * _repeats_a_figure(doubt, item)
    return (
        ENOUGH * share(_factors(doubt), _factors(scope))
        + share(doubt.mentioned.get("engine", ()), scope.mentioned.get("engine", ()))
        + share(doubt.speeds, [claim.metric for claim in item.claims])
    )


def _factors(scope: Scope) -> list[str]:
    given = (name for name in scope.mentioned if name in scope.lexicon.factors and name != "gpus")
    return [*scope.topics, *given]


def _results(scope: Scope) -> list[Quantity]:
    return [each for reading in scope.readings for each in reading.results][:MOST_FIGURES]


def _repeats_a_figure(doubt: Scope, item: Subject) -> bool:
    """As it stands, or as the gain from one of the item's figures to another."""
    given = [q for q in _results(item.scope) if any(q.text in claim.text for claim in item.claims)]
    pairs = [(a, b) for a, b in permutations(given, 2) if a.dimension == b.dimension in SPEEDS]
    gains = [a.value / b.value for a, b in pairs if a.value > b.value > 0]
    return any(
        any(own.dimension == other.dimension and same_digits(own, other) for other in given)
        or any(is_near(own, own.value, written) for g in gains for written in _as(own, g))
        for own in _results(doubt)
    )


def _as(own: Quantity, gain: float) -> list[float]:
    return written_as(replace(own, sense="change", direction=None), gain)
