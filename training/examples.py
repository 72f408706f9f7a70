"""Labelling: which candidates a claim may be about, as its hidden value shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from claimflow.checks.numbers.derivation import derivations
from claimflow.matching.candidates import CandidateFinder, Candidates
from claimflow.matching.index import Floats
from claimflow.matching.lexicon import Lexicon
from claimflow.matching.matcher import index_of
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import compare, same_dimension
from claimflow.quantities.figure import Figure
from claimflow.quantities.miscopies import same_digits
from training.data import Citing
from training.planting import crossed

# Summaries of an abstract are many and easy, and our cases few and hard.
WEIGHTS = {"summary": 0.5, "digest": 1, "planted": 1, "brief": 2.5, "written": 2.5, "case": 4}
WRONG_WORDING = re.compile("direction|qualifier|to_vs_by")
WRONG_UNIT = re.compile("unit_changed|wrong_unit|points")
"""The kinds of case that quote the right figure."""


@dataclass(frozen=True)
class Example:
    """One claim. It is about one of its `right` candidates or, if there is none, about nothing."""

    features: Floats
    right: NDArray[np.bool_]
    origin: str
    group: str
    is_long: bool
    digits: int
    label: str = ""

    @property
    def weight(self) -> float:
        """In a long source, a value of few digits often agrees by chance."""
        is_unsure = self.is_long and self.digits < 3 and not self.label
        return WEIGHTS[self.origin] * (0.3 ** (3 - self.digits) if is_unsure else 1)


def examples(citing: Citing, lexicon: Lexicon, vocabulary: Vocabulary) -> Iterator[Example]:
    index = index_of(citing.source, lexicon)
    finder = CandidateFinder(citing.claims, index, vocabulary)
    for claim in citing.labels or citing.claims:
        found = finder.of(claim)
        if found.shortlisted and (example := _example(citing, claim, found)):
            yield example
    # Without these, the trees would never doubt a figure whose neighbour has the other value.
    for planted in crossed(citing.claims, index) if citing.origin in ("brief", "written") else ():
        found = CandidateFinder(planted.claims, index, vocabulary).of(planted.wrong)
        figures = found.figures[: found.shortlisted]
        right = np.array([bool(compare(planted.true, figure.quantity)) for figure in figures])
        if right.any() and (example := _example(citing, planted.wrong, found)):
            yield replace(example, right=right, origin="planted")


def _example(citing: Citing, claim: Figure, found: Candidates) -> Example | None:
    """Only candidates chosen by their words are learned from: the others would betray the value."""
    figures, quantity = found.figures[: found.shortlisted], claim.quantity
    agrees = np.array([agreement is not None for agreement in found.agreements[: len(figures)]])
    exact = np.array([bool(one and one.is_exact) for one in found.agreements[: len(figures)]])
    alike = np.array([same_dimension(quantity, figure.quantity) for figure in figures])
    label, kind = citing.labels.get(claim, ("", ""))
    right = exact if exact.any() else agrees
    if label == "not_found":
        right = np.zeros_like(agrees)
    elif WRONG_UNIT.search(kind):
        right = np.array([same_digits(quantity, figure.quantity) for figure in figures])
    elif label == "contradicted" and not WRONG_WORDING.search(kind):
        # In a long source that leaves too many to learn from.
        right = alike & ~agrees & (not citing.source.is_long)
    elif not right.any() and (label or not citing.source.is_long):
        operands = {figure for one in derivations(quantity, figures) for figure in one.operands}
        right = np.array([figure in operands for figure in figures])
    if label in ("supported", "contradicted") and not right.any():
        return None
    return Example(
        features=found.features[: len(figures)],
        right=right,
        origin=citing.origin,
        group=citing.group,
        is_long=citing.source.is_long,
        digits=quantity.digits,
        label=label,
    )
