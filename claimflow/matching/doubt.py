"""The signs that a claim's value is right or wrong, beside the figures that may be meant."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import Agreement, same_dimension
from claimflow.quantities.figure import Figure
from claimflow.quantities.miscopies import look_alike, same_order
from claimflow.quantities.quantity import RELATIVE, UNITLESS

_NEVER = 1e-4


class Match(NamedTuple):
    """A figure of the source, and how its value agrees with the claim's, if it does."""

    figure: Figure
    probability: float
    agreement: Agreement | None
    is_quoted: bool
    """Whether another number of the claim's sentence has this figure's value."""

    @property
    def is_exact(self) -> bool:
        return bool(self.agreement and self.agreement.is_exact)


class WordOverlap(NamedTuple):
    """The summed rarity of a claim's own words: all, new to the source, and near its value."""

    words: float
    unknown_words: float
    shared_words: float


class Signs(NamedTuple):
    """What trust and doubt are fitted on. The first seven are probabilities of being meant."""

    agreeing: float
    exact: float
    rival: float
    """The likeliest other value."""
    near: float
    """The sum over all other values that a slip could have turned into the claim's."""
    beside: float
    """The sum over other values in one sentence, row or column with the claim's value."""
    in_same_part: float
    none: float
    exact_places: int
    digits: int
    is_setting: bool
    is_relative: bool
    has_unit: bool
    is_excluded: bool
    is_quoted: bool
    is_rival_excluded: bool
    is_rival_near: bool
    is_rival_quoted: bool
    is_rival_a_cell: bool
    is_in_a_cell: bool
    """Whether the likeliest figure with the claim's value is a table cell."""
    is_long: bool
    lead: float
    """How many times likelier the rival is than the claim's value, as a logarithm."""
    words: float
    unknown_words: float
    shared_words: float


def total(matches: Iterable[Match]) -> float:
    return sum(match.probability for match in matches)


def likeliest_other_value(claim: Quantity, matches: Sequence[Match]) -> Match | None:
    """The likeliest match with another value, its probability summed over that value's places."""
    by_value: dict[tuple[str, str], list[Match]] = defaultdict(list)
    for match in _other_values(claim, matches):
        by_value[match.figure.quantity.key].append(match)
    summed = (same[0]._replace(probability=total(same)) for same in by_value.values())
    return max(summed, key=lambda match: match.probability, default=None)


def signs(
    claim: Quantity,
    matches: Sequence[Match],
    rival: Match | None,
    overlap: WordOverlap,
    vocabulary: Vocabulary,
    *,
    is_long: bool,
) -> Signs:
    agreeing = [match for match in matches if match.agreement]
    exact = [match for match in agreeing if match.is_exact]
    others = [m for m in _other_values(claim, matches) if same_order(claim, m.figure.quantity)]
    parts = {match.figure.places[0] for match in exact}
    lines = {place for match in exact for place in match.figure.places[1:]}
    return Signs(
        agreeing=total(agreeing),
        exact=total(exact),
        rival=rival.probability if rival else 0,
        near=total(m for m in others if look_alike(claim, m.figure.quantity)),
        beside=total(m for m in others if not lines.isdisjoint(m.figure.places)),
        in_same_part=total(m for m in others if m.figure.places[0] in parts),
        none=1 - total(matches),
        exact_places=len(exact),
        digits=claim.digits,
        is_setting=claim.setting,
        is_relative=claim.dimension in RELATIVE,
        has_unit=claim.dimension not in UNITLESS,
        is_excluded=bool(agreeing) and _is_excluded(claim, agreeing[0].figure.quantity, vocabulary),
        is_quoted=bool(agreeing) and agreeing[0].is_quoted,
        is_rival_excluded=bool(rival and _is_excluded(claim, rival.figure.quantity, vocabulary)),
        is_rival_near=bool(rival and look_alike(claim, rival.figure.quantity)),
        is_rival_quoted=bool(rival and rival.is_quoted),
        is_rival_a_cell=bool(rival and rival.figure.table),
        is_in_a_cell=bool(agreeing and agreeing[0].figure.table),
        is_long=is_long,
        lead=math.log(((rival.probability if rival else 0) + _NEVER) / (total(agreeing) + _NEVER)),
        **overlap._asdict(),
    )


def _is_excluded(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether two quantities name unrelated metrics, or two of a kind, such as two benchmarks."""
    ours, theirs = claim.own - source.near, source.own - claim.near
    if {*map(vocabulary.kind, ours)} & {*map(vocabulary.kind, theirs)} - {None}:
        return True
    if not (claim.metrics and source.metrics) or not source.near.isdisjoint(claim.metrics):
        return False
    is_related = vocabulary.any_related(claim.metrics, source.metrics)
    return not (is_related or claim.inherits_metric or source.inherits_metric)


def _other_values(claim: Quantity, matches: Sequence[Match]) -> Iterable[Match]:
    for match in matches:
        theirs = match.figure.quantity
        are_changes = all(q.dimension in RELATIVE and q.sense == "change" for q in (claim, theirs))
        # `Falls to 3 ms` is not about the value that the source starts from.
        is_start = claim.remains and theirs.is_baseline and not claim.is_baseline
        if not (match.agreement or is_start) and (are_changes or same_dimension(claim, theirs)):
            yield match
