"""Fitting the trees. A claim's candidates compete in a softmax with "none of them", scored 0."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from claimflow.matching.doubt import Signs
from claimflow.matching.trees import Trees
from training.examples import Example

DEPTH = 7
SIGNS_DEPTH = 4
SIGNS_ROUNDS = 150
PARAMETERS = {
    "learning_rate": 0.09,
    "num_leaves": 48,
    "max_depth": DEPTH,
    "min_sum_hessian_in_leaf": 4,
    "lambda_l2": 20,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "verbosity": -1,
}
NO_TREES = Trees(
    np.zeros((1, 1), np.int16), np.zeros((1, 1), np.float32), np.zeros((1, 2), np.float32)
)


def fit_trees(examples: Sequence[Example], rounds: int, seed: int) -> Trees:
    sizes = [len(example.right) for example in examples]
    claim = np.repeat(np.arange(len(examples)), sizes)
    right = np.concatenate([example.right for example in examples])
    weights = np.repeat([example.weight for example in examples], sizes)

    def objective(scores: NDArray[np.float64], _: object) -> tuple[Any, Any]:
        """Where several candidates are right, it is enough that their probabilities add up."""
        odds = np.exp(scores)
        predicted = odds / (1 + np.bincount(claim, odds))[claim]
        wanted = odds * right / (np.bincount(claim, odds * right) + 1e-30)[claim]
        return weights * (predicted - wanted), weights * (predicted * (1 - predicted) + 1e-4)

    data = lightgbm.Dataset(np.vstack([example.features for example in examples]), right)
    booster = lightgbm.train(PARAMETERS | {"objective": objective, "seed": seed}, data, rounds)
    return _as_arrays(booster, DEPTH)


def fit_to_signs(
    signs: Sequence[Signs], answers: Sequence[bool], weights: Sequence[float], trend: int, seed: int
) -> Trees:
    """The answer follows the claim's own value by the `trend`, 1 or -1, and others against it."""
    if len(set(answers)) < 2:
        return NO_TREES
    trends = dict.fromkeys(
        ("rival", "near", "beside", "in_same_part", "is_excluded", "lead"), -trend
    )
    trends |= dict.fromkeys(("agreeing", "exact", "is_rival_excluded", "shared_words"), trend)
    parameters = PARAMETERS | {
        "objective": "binary",
        "boost_from_average": False,
        "max_depth": SIGNS_DEPTH,
        "max_bin": 255,
        "feature_fraction": 0.8,
        "monotone_constraints": [trends.get(name, 0) for name in Signs._fields],
        "seed": seed,
    }
    data = lightgbm.Dataset(np.array(signs, dtype=np.float32), np.array(answers), weight=weights)
    return _as_arrays(lightgbm.train(parameters, data, SIGNS_ROUNDS), SIGNS_DEPTH)


def _as_arrays(booster: lightgbm.Booster, depth: int) -> Trees:
    """A leaf above the last level becomes a node that sends everything to its first child."""
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    inner = 2**depth - 1
    features = np.zeros((len(roots), inner), dtype=np.int16)
    thresholds = np.full((len(roots), inner), np.inf, dtype=np.float32)
    leaves = np.zeros((len(roots), inner + 1), dtype=np.float32)

    def place(tree: int, at: int, node: dict[str, Any]) -> None:
        if at >= inner:
            leaves[tree, at - inner] = node["leaf_value"]
        elif "leaf_value" in node:
            place(tree, 2 * at + 1, node)
        else:
            features[tree, at], thresholds[tree, at] = node["split_feature"], node["threshold"]
            place(tree, 2 * at + 1, node["left_child"])
            place(tree, 2 * at + 2, node["right_child"])

    for tree, root in enumerate(roots):
        place(tree, 0, root)
    return Trees(features, thresholds, leaves)
