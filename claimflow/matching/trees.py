"""Gradient-boosted trees, evaluated with NumPy alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimflow.matching.index import Floats


@dataclass(frozen=True, eq=False)
class Trees:
    """Complete binary trees, one in each row. Node n has the children 2n + 1 and 2n + 2."""

    features: NDArray[np.int16]
    thresholds: Floats
    """A value above the threshold goes to the second child."""
    leaves: Floats

    @classmethod
    def load(cls, path: Path) -> "Trees":
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))

    def probability(self, row: Sequence[float]) -> float:
        """The probability of a yes for one row of features, from trees fitted to a yes or a no."""
        return 1 / (1 + math.exp(-self.scores(np.array([row], dtype=np.float32))[0]))

    def scores(self, rows: Floats) -> Floats:
        count, inner = self.features.shape
        first_node, first_value = np.arange(count) * inner, np.arange(len(rows)) * rows.shape[1]
        nodes = np.zeros((len(rows), count), dtype=np.intp)
        for _ in range(inner.bit_length()):
            at = nodes + first_node
            values = rows.take(self.features.take(at) + first_value[:, None])
            nodes = 2 * nodes + 1 + (values > self.thresholds.take(at))
        leaves = self.leaves.take(nodes - inner + np.arange(count) * (inner + 1))
        return np.asarray(leaves.sum(axis=1), dtype=np.float32)
