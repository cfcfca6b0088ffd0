"""The margins of a CatBoost model from plain arrays, so that scoring need not import the library and pandas.

In an oblivious tree all nodes of one level make the same test. The answers are the bits of the number of the leaf.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

_ROWS_AT_ONCE = 256  # keeps the arrays [rows, trees, levels] in the CPU cache


def read_oblivious_trees(model: Mapping[str, Any]) -> dict[str, Any] | None:
    """The arrays for CatBoost's JSON form of a model, or None for the kinds that only the library can evaluate."""
    trees, features = model.get("oblivious_trees"), model["features_info"].get("float_features", [])
    splits = [tree["splits"] or [] for tree in trees or ()]
    if not trees or any(split["split_type"] != "FloatFeature" for of_tree in splits for split in of_tree):
        return None
    # A shallow tree is padded with tests that no value passes.
    shape = len(trees), max(map(len, splits))
    column, border, missing_above = np.zeros(shape, np.int64), np.full(shape, np.inf, np.float32), np.zeros(shape, bool)
    for tree, of_tree in enumerate(splits):
        for level, split in enumerate(of_tree):
            feature = features[split["float_feature_index"]]
            column[tree, level], border[tree, level] = feature["flat_feature_index"], split["border"]
            missing_above[tree, level] = feature["nan_value_treatment"] == "AsTrue"
    leaves = [np.reshape(tree["leaf_values"], (1 << len(splits[i]), -1)) for i, tree in enumerate(trees)]
    scale, bias = model["scale_and_bias"]
    return {
        "column": column,
        "border": border,
        "missing_above": missing_above,
        "first_leaf": np.cumsum([0, *map(len, leaves[:-1])]),
        "leaves": np.vstack(leaves) * float(scale),
        "bias": np.array(bias or [0], np.float64),
    }


def oblivious_margins(trees: Mapping[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    """The margins [rows, width] for float32 [rows, columns]."""
    margins = np.empty((len(x), trees["leaves"].shape[1]))
    bits = 1 << np.arange(trees["column"].shape[1])
    for first in range(0, len(x), _ROWS_AT_ONCE):
        values = x[first : first + _ROWS_AT_ONCE].take(trees["column"], axis=1)
        above = (values > trees["border"]) | (np.isnan(values) & trees["missing_above"])
        leaves = trees["leaves"].take(above @ bits + trees["first_leaf"], axis=0)
        margins[first : first + _ROWS_AT_ONCE] = leaves.cumsum(axis=1)[:, -1]  # `sum` does not promise an order
    return margins + trees["bias"]
