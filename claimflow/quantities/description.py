"""The working record of one amount: token positions, sorted by the part that they play."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from claimflow.quantities.clauses import Clause
from claimflow.quantities.quantity import Amount, Direction, Sense
from claimflow.quantities.vocabulary import Token, Vocabulary

# An offset that makes the word after an amount nearer than the word before it.
_LEAN_RIGHT = 0.6


@dataclass(kw_only=True)
class Description:
    position: int
    amount: Amount
    clause: Clause
    core: list[int]
    roles: dict[int, str]
    weights: dict[int, float]
    qualifiers: set[str]
    directions: list[Direction]
    sense: Sense
    metrics: tuple[str, ...]
    inherits_metric: bool = False
    item: list[int] = field(default_factory=list)
    """The token positions of the amount's own entry in a list of things."""
    foreign: set[int] = field(default_factory=set)
    """The token positions of the other entries of that list."""

    def share(self, positions: Iterable[int], closeness: float) -> None:
        for position in positions:
            self.weights.setdefault(position, closeness)


def metrics_at(
    tokens: Sequence[Token], positions: Iterable[int], anchor: int, vocabulary: Vocabulary
) -> tuple[str, ...]:
    """The metrics named at `positions`: heads before modifiers, then the nearest to `anchor`.

    In `cache latency`, the head is `latency`.
    """
    named = {at for at in positions if tokens[at].metric}

    def rank(at: int) -> tuple[bool, float]:
        modifies = not tokens[at].cue and any(
            head in named and not any(token.cue for token in tokens[at + 1 : head + 1])
            for head in (at + 1, at + 2)
        )
        is_thing = tokens[at].metric in vocabulary.things and not -3 < at - anchor <= 4
        return modifies or is_thing, abs(at - anchor - _LEAN_RIGHT)

    return vocabulary.narrowest(tokens[at].metric for at in sorted(named, key=rank))
