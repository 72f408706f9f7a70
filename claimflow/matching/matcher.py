"""The fitted model: for each figure of a source, the probability that a claim is about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from claimflow.matching.candidates import CandidateFinder, Candidates
from claimflow.matching.doubt import Match, Signs, likeliest_other_value, signs
from claimflow.matching.index import FigureIndex
from claimflow.matching.lexicon import Lexicon
from claimflow.matching.source import Source
from claimflow.matching.trees import Trees
from claimflow.model import Record
from claimflow.quantities import Vocabulary
from claimflow.quantities.figure import Figure

DATA = Path(__file__).parent / "data"
_ENSEMBLES = ("trees", "trust", "doubt")


class Thresholds(Record):
    """The probabilities at which the judge acts. training/thresholds.py fits them."""

    support: float
    """The trust from which a figure with the claim's value confirms it."""
    floors: list[float]
    """How likely that figure must also be meant, where the value has one, two, or more digits."""
    review: float
    """The doubt above which a claim needs review."""
    accuse: float
    """The doubt above which a claim may be contradicted."""


class Calibration(Record):
    abstract: Thresholds
    full_text: Thresholds


@dataclass(frozen=True)
class Model:
    trees: Trees
    lexicon: Lexicon
    trust: Trees
    doubt: Trees
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> "Model":
        calibration = Calibration.model_validate_json((folder / "thresholds.json").read_bytes())
        lexicon = Lexicon.load(folder / "lexicon.json")
        trees, trust, doubt = (Trees.load(folder / f"{name}.npz") for name in _ENSEMBLES)
        return cls(trees, lexicon, trust, doubt, calibration)

    def save(self, folder: Path) -> None:
        for name in _ENSEMBLES:
            getattr(self, name).save(folder / f"{name}.npz")
        self.lexicon.save(folder / "lexicon.json")
        (folder / "thresholds.json").write_text(self.calibration.model_dump_json(indent=2) + "\n")


@cache
def shipped_model() -> Model:
    return Model.load(DATA)


class MatchResult(NamedTuple):
    """The figures that a claim may be about, the likeliest first, with the trust and the doubt.

    What their probabilities leave of 1 is the probability that the claim is about none.
    """

    matches: list[Match]
    agreeing: list[Match]
    rival: Match | None
    """The likeliest other value."""
    signs: Signs
    trust: float
    """The probability that a figure with the claim's value is the one meant."""
    doubt: float
    """The probability that the claim is a wrong copy of another value."""


class Matcher:
    """Matches the numbers that one brief rests on one source."""

    def __init__(
        self, claims: Sequence[Figure], source: Source, vocabulary: Vocabulary, model: Model
    ) -> None:
        self.source = source
        self.vocabulary = vocabulary
        calibration = model.calibration
        self.thresholds = calibration.full_text if source.is_long else calibration.abstract
        self._model = model
        self._finder = CandidateFinder(claims, index_of(source, model.lexicon), vocabulary)

    def weigh(self, claim: Figure) -> MatchResult:
        candidates = self._finder.of(claim)
        matches = self._matches(candidates)
        rival = likeliest_other_value(claim.quantity, matches)
        found = signs(
            claim.quantity,
            matches,
            rival,
            candidates.overlap,
            self.vocabulary,
            is_long=self.source.is_long,
        )
        agreeing = [match for match in matches if match.agreement]
        trust = self._model.trust.probability(found) if agreeing else 0
        doubt = self._model.doubt.probability(found) if rival else 0
        return MatchResult(matches, agreeing, rival, found, trust, doubt)

    def _matches(self, found: Candidates) -> list[Match]:
        if not found.figures:
            return []
        odds = np.exp(self._model.trees.scores(found.features).astype(float))
        # Of the figures that came in by their value alone, only the likeliest is kept.
        by_value = odds[found.shortlisted :]
        by_value[by_value < by_value.max(initial=0)] = 0
        probabilities = odds / (1 + odds.sum())
        matches = map(
            Match, found.figures, probabilities.tolist(), found.agreements, found.is_quoted
        )
        return sorted((m for m in matches if m.probability), key=lambda m: -m.probability)


def index_of(source: Source, lexicon: Lexicon) -> FigureIndex:
    return (_long_index if source.is_long else _short_index)(source, lexicon)


_short_index = lru_cache(maxsize=256)(FigureIndex)
_long_index = lru_cache(maxsize=2)(FigureIndex)
