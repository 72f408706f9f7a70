"""The fitted model: for each figure of a source, the probability that a claim is about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from claimflow.matching.candidates import CandidateFinder
from claimflow.matching.index import FigureIndex
from claimflow.matching.lexicon import Lexicon
from claimflow.matching.source import Source
from claimflow.matching.trees import Trees
from claimflow.model import Record
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import Agreement
from claimflow.quantities.figure import Figure

DATA = Path(__file__).parent / "data"


class Thresholds(Record):
    """The probabilities at which the judge acts. training/thresholds.py fits them."""

    support: list[float]
    """For the figures with the claim's value, where that has one, two, or more digits."""
    lead: float
    """They must also reach this share of the likeliest other value's probability."""
    review: float
    accuse: float
    """For another value, where the claim's own stands nowhere."""
    review_swap: float
    accuse_swap: float
    """The same, where the claim's value stands in the source for something else."""


class Calibration(Record):
    abstract: Thresholds
    full_text: Thresholds


@dataclass(frozen=True)
class Model:
    trees: Trees
    lexicon: Lexicon
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> "Model":
        calibration = Calibration.model_validate_json((folder / "thresholds.json").read_bytes())
        lexicon = Lexicon.load(folder / "lexicon.json")
        return cls(Trees.load(folder / "trees.npz"), lexicon, calibration)

    def save(self, folder: Path) -> None:
        self.trees.save(folder / "trees.npz")
        self.lexicon.save(folder / "lexicon.json")
        (folder / "thresholds.json").write_text(self.calibration.model_dump_json(indent=2) + "\n")


@cache
def shipped_model() -> Model:
    return Model.load(DATA)


class Match(NamedTuple):
    """A figure of the source, and how its value agrees with the claim's, if it does."""

    figure: Figure
    probability: float
    agreement: Agreement | None
    is_quoted: bool
    """Another number of the claim's sentence has its value."""


class Matcher:
    """Matches the numbers that one brief rests on one source."""

    def __init__(
        self, claims: Sequence[Figure], source: Source, vocabulary: Vocabulary, model: Model
    ) -> None:
        self.source = source
        self.vocabulary = vocabulary
        calibration = model.calibration
        self.thresholds = calibration.full_text if source.is_long else calibration.abstract
        self._trees = model.trees
        index = (_long_index if source.is_long else _short_index)(source, model.lexicon)
        self._finder = CandidateFinder(claims, index, vocabulary)

    def match(self, claim: Figure) -> list[Match]:
        """The likeliest first. What is left of 1 is the probability that it is about none."""
        found = self._finder.of(claim)
        if not found.figures:
            return []
        odds = np.exp(self._trees.scores(found.features).astype(float))
        # Of the figures that came in by their value alone, only the likeliest is kept.
        by_value = odds[found.shortlisted :]
        by_value[by_value < by_value.max(initial=0)] = 0
        probabilities = odds / (1 + odds.sum())
        matches = map(
            Match, found.figures, probabilities.tolist(), found.agreements, found.is_quoted
        )
        return sorted((m for m in matches if m.probability), key=lambda m: -m.probability)


_short_index = lru_cache(maxsize=256)(FigureIndex)
_long_index = lru_cache(maxsize=2)(FigureIndex)
