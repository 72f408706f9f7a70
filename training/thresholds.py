"""Fitting the judge's thresholds, on predictions for claims that the trees have not seen.

Nearly every real number is true, so each alarm on real text counts as a false one. A threshold is
the lowest that keeps to its budget of alarms, or the highest that keeps its share of confirmations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from claimflow.matching.matcher import Thresholds
from claimflow.matching.trees import Trees
from training.examples import Example

# Of the true figures that a source gives, with one, two, or more digits, the share to confirm.
CONFIRMED = {False: (0.88, 0.965, 0.985), True: (0.68, 0.93, 0.998)}
# The share of them that may be lost to a likelier figure of another value.
OUTRANKED = {False: 0.038, True: 0.04}
# Alarms for each 1,000 real numbers: (review, accuse, review_swap, accuse_swap).
ALARMS = {False: (7, 1.6, 4, 1.2), True: (16, 0.5, 35, 0.5)}
# However few alarms the data show, nobody is accused on less.
LEAST_TO_ACCUSE = 0.9


class Prediction(NamedTuple):
    example: Example
    agreeing: float
    """The probability that the claim is about a figure with its value."""
    rival: float
    """That of the likeliest other value."""
    may_accuse: bool


def predict(trees: Trees, examples: Sequence[Example]) -> list[Prediction]:
    predictions = []
    for example in examples:
        odds = np.exp(trees.scores(example.features).astype(float))
        chances = odds / (1 + odds.sum())
        others = (example.values >= 0) & ~example.agrees
        by_value = np.bincount(example.values[others], chances[others], minlength=1)
        may_accuse = example.may_accuse[by_value.argmax()]
        agreeing = chances[example.agrees].sum()
        predictions.append(Prediction(example, agreeing, by_value.max(), may_accuse))
    return predictions


def fit_thresholds(predictions: Sequence[Prediction], *, is_long: bool) -> Thresholds:
    real = [p for p in predictions if p.example.origin == "brief" and p.example.is_long == is_long]
    stated = [p for p in real if p.example.agrees.any()]

    def floor(digits: int, kept: float) -> float:
        found = [p.agreeing for p in stated if min(p.example.digits, 3) == digits]
        return _quantile(found, 1 - kept)

    def alarm(per_thousand: float, *, is_stated: bool) -> float:
        rivals = [
            p.rival if p.example.agrees.any() == is_stated and p.may_accuse else 0 for p in real
        ]
        return _quantile(rivals, 1 - per_thousand / 1000)

    review, accuse, review_swap, accuse_swap = ALARMS[is_long]
    leads = [p.agreeing / max(p.rival, 1e-9) for p in stated if p.example.digits > 1]
    floors = [floor(digits, kept) for digits, kept in enumerate(CONFIRMED[is_long], 1)]
    return Thresholds(
        support=np.minimum.accumulate(floors).tolist(),
        lead=min(1, _quantile(leads, OUTRANKED[is_long])),
        review=alarm(review, is_stated=False),
        accuse=max(LEAST_TO_ACCUSE, alarm(accuse, is_stated=False)),
        review_swap=alarm(review_swap, is_stated=True),
        accuse_swap=max(LEAST_TO_ACCUSE, alarm(accuse_swap, is_stated=True)),
    )


def share_picked(predictions: Sequence[Prediction]) -> float:
    """Where values compete and one is right, how often that one is the likeliest."""
    contested = [
        p
        for p in predictions
        if p.example.right.any() and p.rival and p.example.label in ("", "supported")
    ]
    return float(np.mean([p.agreeing > p.rival for p in contested] or [0]))


def _quantile(values: Sequence[float], share: float) -> float:
    return float(f"{np.quantile(values or [0], share):.3g}")
