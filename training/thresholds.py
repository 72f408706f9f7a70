"""Fitting the doubt and the judge's thresholds, on claims that the matcher's trees have not seen.

Nearly every real number is true, so each alarm on real text counts as a false one. A threshold is
the lowest that keeps to its budget of alarms, or the highest that keeps its share of confirmations.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from claimflow.checks.numbers.judge import judge
from claimflow.matching.doubt import Signs
from claimflow.matching.matcher import Calibration, Matcher, Model, Thresholds, index_of
from claimflow.matching.trees import Trees
from claimflow.model import Status
from claimflow.quantities import Vocabulary
from claimflow.quantities.figure import Figure
from training.boosting import fit_to_signs
from training.data import Citing
from training.examples import WRONG_UNIT, WRONG_WORDING
from training.planting import altered, coincidences, crossed

# Each table has a figure for abstracts, and one for long sources.
# Of the real numbers of two or more digits that a source gives, the share to confirm.
CONFIRMED = {False: 0.943, True: 0.92}
# Of those with one, two, or more digits, the share that is taken to agree only by chance.
BY_CHANCE = {False: (0.12, 0.03, 0.008), True: (0.18, 0.04, 0.002)}
# Alarms for each 1,000 real numbers: `needs_review`, and `contradicted`.
ALARMS = {False: (8.5, 1.5), True: (42, 2)}
# However few alarms the data show, nobody is accused on less. Against abstracts, most alarms
# from 0.9 to this were false on unseen summaries.
LEAST_TO_ACCUSE = {False: 0.965, True: 0.92}
# With fewer words than this a claim is a bare value, and nobody could tell that it is misplaced.
FEWEST_WORDS = 1.0

_PLANTS = {altered: "contradicted", crossed: "contradicted", coincidences: "not_found"}
_ANY_DOUBT = Thresholds(support=1, floors=[0.05], review=0, accuse=0)
EAGER = Calibration(abstract=_ANY_DOUBT, full_text=_ANY_DOUBT)
"""With these the judge raises every alarm that it could."""


class Trial(NamedTuple):
    """One claim, true or wrong, as the matcher weighs it."""

    origin: str
    label: str
    """`supported`, `contradicted` or `not_found`. Empty for a claim as it was published."""
    signs: Signs
    worst: Status
    """The gravest verdict that its doubt could lead to."""


def trials(citing: Citing, model: Model, vocabulary: Vocabulary) -> Iterator[Trial]:
    """The claims of a text as they stand and, where it has no labels, with errors planted."""

    def trial(claim: Figure, matcher: Matcher, label: str) -> Trial:
        is_real = citing.origin == "brief" and not label
        found = is_real and not getattr(claim, "may_be_own", False) and judge(claim, matcher)
        worst = found.status if found and found.is_of_doubt else Status.NOT_FOUND
        return Trial(citing.origin, label, matcher.weigh(claim).signs, worst)

    claims, source = citing.claims, citing.source
    matcher = Matcher(claims, source, vocabulary, model)
    for claim, (label, kind) in citing.labels.items():
        if not (WRONG_WORDING.search(kind) or WRONG_UNIT.search(kind)):
            yield trial(claim, matcher, label)
    if not citing.labels:
        yield from (trial(claim, matcher, "") for claim in claims)
        for plant, label in _PLANTS.items():
            for planted in plant(claims, index_of(source, model.lexicon)):
                yield trial(
                    planted.wrong, Matcher(planted.claims, source, vocabulary, model), label
                )


def calibrate(tried: Sequence[Trial], seed: int) -> tuple[Trees, Trees, Calibration]:
    """The trees of trust and of doubt, and their thresholds."""

    def fit(among: list[Trial], labels: tuple[str, ...], trend: int) -> Trees:
        answers, weights = [one.label in labels for one in among], list(map(_weight, among))
        return fit_to_signs([one.signs for one in among], answers, weights, trend, seed)

    trust = fit([one for one in tried if one.signs.agreeing], ("", "supported"), 1)
    doubt = fit([one for one in tried if one.signs.rival], ("contradicted",), -1)
    real = [one for one in tried if one.origin == "brief" and not one.label]
    abstract, full_text = (_thresholds(real, trust, doubt, is_long=long) for long in (False, True))
    return trust, doubt, Calibration(abstract=abstract, full_text=full_text)


def _weight(trial: Trial) -> float:
    """Labelled cases are few. Crossed values are easy to plant, and rare in real text."""
    if trial.origin == "case":
        return 3
    if not (trial.label and trial.signs.agreeing):
        return 1
    return 0 if trial.signs.words < FEWEST_WORDS else 0.25 if trial.signs.is_rival_quoted else 1


def _thresholds(tried: Sequence[Trial], trust: Trees, doubt: Trees, *, is_long: bool) -> Thresholds:
    real = [one for one in tried if one.signs.is_long == is_long]
    stated = [one.signs for one in real if one.signs.agreeing]
    trusts = [trust.probability(signs) for signs in stated if signs.digits > 1]
    support = _quantile(trusts, 1 - CONFIRMED[is_long])
    unconfirmed = [o for o in real if not o.signs.agreeing or trust.probability(o.signs) <= support]

    def alarm(per_thousand: float, *statuses: Status) -> float:
        found = [doubt.probability(one.signs) for one in unconfirmed if one.worst in statuses]
        return _quantile(found + [0] * (len(real) - len(found)), 1 - per_thousand / 1000)

    floors = [
        _quantile([signs.agreeing for signs in stated if min(signs.digits, 3) == digits], share)
        for digits, share in enumerate(BY_CHANCE[is_long], 1)
    ]
    to_review, to_accuse = ALARMS[is_long]
    review = alarm(to_review + to_accuse, Status.NEEDS_REVIEW, Status.CONTRADICTED)
    accuse = max(LEAST_TO_ACCUSE[is_long], alarm(to_accuse, Status.CONTRADICTED))
    floors = np.minimum.accumulate(floors).tolist()
    return Thresholds(support=support, floors=floors, review=review, accuse=accuse)


def _quantile(values: Sequence[float], share: float) -> float:
    return float(f"{np.quantile(values or [0], share):.3g}")
