"""Errors planted in true text: a changed value, another figure's value, or two values crossed."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from claimflow.matching.index import FigureIndex
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import compare, same_dimension
from claimflow.quantities.figure import Figure
from claimflow.quantities.miscopies import same_order

# Each claim is read again with the rest of its text, so a long text gives only so many.
_MOST_OF_A_KIND = 24


class Planted(NamedTuple):
    """`claims` are all those of the text, `wrong` among them. It was `true` before."""

    claims: list[Figure]
    wrong: Figure
    true: Quantity


def crossed(claims: Sequence[Figure], index: FigureIndex) -> Iterator[Planted]:
    """Two values of one sentence change places."""
    for sentence, same in groupby(_stated(claims, index), key=lambda pair: pair[0].sentence):
        rng = random.Random(sentence)
        one, *rest = sorted((claim for claim, _ in same), key=lambda _: rng.random())
        other = next((c for c in rest if _may_replace(one.quantity, c.quantity)), None)
        if other:
            a, b = one.quantity, other.quantity
            read = _with_values(claims, {one: _with_digits(a, b), other: _with_digits(b, a)})
            for claim in (one, other):
                yield Planted(list(read.values()), read[claim], claim.quantity)


def altered(claims: Sequence[Figure], index: FigureIndex) -> Iterator[Planted]:
    """One value is changed, or is taken from a figure near the right one."""
    stated = list(_stated(claims, index))
    rng = random.Random(stated[0][0].sentence if stated else "")
    for claim, right in rng.sample(stated, min(len(stated), _MOST_OF_A_KIND)):
        true = claim.quantity
        near = [
            figure.quantity
            for figure in index.source.figures
            if not (index.source.is_long and {*figure.places[1:]}.isdisjoint(right.places))
            and _may_replace(true, figure.quantity)
        ]
        swaps = [_with_digits(true, rng.choice(near))] if near else []
        for wrong in (_changed(true, rng), *swaps):
            if not compare(wrong, true):
                read = _with_values(claims, {claim: wrong})
                yield Planted(list(read.values()), read[claim], true)


def coincidences(claims: Sequence[Figure], index: FigureIndex) -> Iterator[Planted]:
    """A claim that the source does not give gets a value that it has for something else."""
    absent = [claim for claim in claims if not index.agreeing(claim.quantity)]
    rng = random.Random(absent[0].sentence if absent else "")
    for claim in rng.sample(absent, min(len(absent), _MOST_OF_A_KIND)):
        ours = claim.quantity
        alike = [f.quantity for f in index.source.figures if _may_replace(ours, f.quantity)]
        if alike:
            read = _with_values(claims, {claim: _with_digits(ours, rng.choice(alike))})
            yield Planted(list(read.values()), read[claim], ours)


def _stated(claims: Sequence[Figure], index: FigureIndex) -> Iterator[tuple[Figure, Figure]]:
    """The claims whose value shows which figure they quote, each with that figure."""
    for claim in claims:
        quantity = claim.quantity
        found = [at for at, one in index.agreeing(quantity).items() if one.is_exact]
        is_telling = quantity.digits > 1 or (len(found) == 1 and not quantity.is_commonplace)
        if found and is_telling and not quantity.spelled and len(found) <= quantity.digits:
            yield claim, index.source.figures[found[0]]


def _may_replace(ours: Quantity, theirs: Quantity) -> bool:
    is_alike = same_dimension(ours, theirs) and same_order(ours, theirs)
    is_alike &= ours.is_range == theirs.is_range and theirs.scale in (1, ours.scale)
    return is_alike and not (compare(ours, theirs) or theirs.is_commonplace)


def _with_digits(ours: Quantity, theirs: Quantity) -> Quantity:
    size = ours.scale / theirs.scale
    return replace(
        ours, value=theirs.value * size, high=theirs.high * size, step=theirs.step * size
    )


def _changed(true: Quantity, rng: random.Random) -> Quantity:
    factor = 2 ** (rng.choice((-1, 1)) * rng.triangular(0, 1.5, 0.1))
    if true.dimension == "percent" and true.high < 100 < true.high * factor:
        factor = 1 / factor
    low, high = (max(1, round(end * factor / true.step)) for end in (true.value, true.high))
    return replace(true, value=low * true.step, high=high * true.step)


def _with_values(claims: Sequence[Figure], new: Mapping[Figure, Quantity]) -> dict[Figure, Figure]:
    """Each claim as it reads once these values stand in the text."""
    by_id = {id(claim.quantity): quantity for claim, quantity in new.items()}
    sentences = {claim.sentence for claim in new}
    return {
        claim: replace(
            claim,
            quantity=new.get(claim, claim.quantity),
            neighbours=[by_id.get(id(other), other) for other in claim.neighbours],
        )
        if claim.sentence in sentences
        else claim
        for claim in claims
    }
