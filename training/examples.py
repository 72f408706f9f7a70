"""Labelling: which candidates a claim may be about, as its hidden value shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from claimflow.checks.numbers.derivation import derivations
from claimflow.checks.numbers.judge import may_be_mistaken
from claimflow.matching.candidates import CandidateFinder, Candidates
from claimflow.matching.index import FigureIndex, Floats
from claimflow.matching.lexicon import Lexicon
from claimflow.matching.source import Source
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import same_digits, same_dimension
from claimflow.quantities.figure import Figure
from training.data import Citing

# Summaries of an abstract are many and easy, and our cases few and hard.
WEIGHTS = {"summary": 0.5, "digest": 1.0, "brief": 2.5, "paper": 1.0, "written": 2.5, "case": 4.0}
_RIGHT_FIGURE = ("direction_flipped", "qualifier_changed")


@dataclass(frozen=True)
class Example:
    """One claim. It is about one of its `right` candidates or, if there is none, about nothing."""

    features: Floats
    right: NDArray[np.bool_]
    agrees: NDArray[np.bool_]
    values: NDArray[np.int16]
    """The same for candidates of one value; -1 for those of another dimension than the claim's."""
    origin: str
    group: str
    is_long: bool
    digits: int
    may_accuse: NDArray[np.bool_]
    """Whether the judge would raise an alarm, were it sure that this candidate is meant."""
    label: str = ""

    @property
    def weight(self) -> float:
        """In a long source, a value of few digits often agrees by chance."""
        is_unsure = self.is_long and self.digits < 3 and not self.label
        return WEIGHTS[self.origin] * (0.3 ** (3 - self.digits) if is_unsure else 1)


@lru_cache(maxsize=2)
def _index(source: Source, lexicon: Lexicon) -> FigureIndex:
    return FigureIndex(source, lexicon)


def examples(citing: Citing, lexicon: Lexicon, vocabulary: Vocabulary) -> Iterator[Example]:
    for claims, source in _readings(citing):
        finder = CandidateFinder(claims, _index(citing.source, lexicon), vocabulary, source)
        for claim in [claim for claim in claims if claim in citing.labels or not citing.labels]:
            found = finder.of(claim)
            if found.shortlisted and (example := _example(citing, claim, found)):
                yield example


def _readings(citing: Citing) -> Iterator[tuple[list[Figure], frozenset[Figure]]]:
    """The claims that are read together, and the source's figures that are hidden from them."""
    if citing.origin != "paper" or citing.labels:
        yield list(citing.claims), frozenset()
        return
    by_sentence: dict[str, list[Figure]] = {}
    for figure in citing.source.figures:
        by_sentence.setdefault(figure.sentence, []).append(figure)
    for sentence in dict.fromkeys(claim.sentence for claim in citing.claims):
        figures = by_sentence[sentence]
        yield [figure for figure in figures if figure.quantity.digits > 1], frozenset(figures)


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
    elif kind == "unit_changed":
        right = np.array([same_digits(quantity, figure.quantity) for figure in figures])
    elif label == "contradicted" and kind not in _RIGHT_FIGURE:
        right = alike & ~agrees
    elif not right.any() and (label or not citing.source.is_long):
        operands = {figure for one in derivations(quantity, figures) for figure in one.operands}
        right = np.array([figure in operands for figure in figures])
    if label in ("supported", "contradicted") and not right.any():
        return None
    keys = [figure.quantity.key for figure in figures]
    return Example(
        features=found.features[: len(figures)],
        right=right,
        agrees=agrees,
        values=np.where(alike, [keys.index(key) for key in keys], -1).astype(np.int16),
        origin=citing.origin,
        group=citing.group,
        is_long=citing.source.is_long,
        digits=quantity.digits,
        may_accuse=np.array([may_be_mistaken(quantity, f.quantity, exact.any()) for f in figures])
        & (not quantity.is_commonplace and not getattr(claim, "may_be_own", False)),
        label=label,
    )
