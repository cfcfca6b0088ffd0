"""The margins of a LightGBM model from its text. This is several times quicker than the library's own prediction,
which takes a mispredicted branch at most nodes, and it spares `classify` the seconds that importing it takes."""

from typing import NamedTuple

import numpy as np

from stylometry.jit import kernel

_CATEGORICAL, _DEFAULT_LEFT, _MISSING_ZERO, _MISSING_NAN = 1, 2, 4, 8  # bits of a node's `decision_type`
_ROWS = 32  # walked together, so that their steps overlap and their features stay in the cache


class Forest(NamedTuple):
    """The nodes of all trees. A leaf is its own child."""

    feature: np.ndarray
    threshold: np.ndarray
    missing_right: np.ndarray
    children: np.ndarray  # left and right of each node in turn
    value: np.ndarray
    roots: np.ndarray
    width: int
    columns: int


def read_forest(model: str) -> Forest | None:
    """None for the kinds of model that only the library can evaluate."""
    head, *trees = (
        dict(line.partition("=")[::2] for line in part.splitlines())
        for part in model.partition("end of trees")[0].split("\nTree=")
    )
    if "average_output" in head or not trees:
        return None
    parts, roots = [], [0]
    for tree in trees:
        feature, threshold, kind, left, right, leaves = (
            np.array(tree.get(key, "").split(), float)
            for key in ("split_feature", "threshold", "decision_type", "left_child", "right_child", "leaf_value")
        )
        kind, inner = kind.astype(int), len(feature)
        if tree.get("is_linear") == "1" or (kind & (_CATEGORICAL | _MISSING_ZERO)).any():
            return None
        nodes = np.zeros((inner + len(leaves), 6))
        # Where training saw no NaN, LightGBM reads it as 0.
        missing_right = np.where(kind & _MISSING_NAN, kind & _DEFAULT_LEFT == 0, threshold < 0)
        children = np.column_stack([left, right])
        nodes[:inner, :5] = np.column_stack(
            [feature, threshold, missing_right, np.where(children < 0, inner - 1 - children, children)]
        )
        nodes[inner:, 3:5], nodes[inner:, 5] = np.arange(inner, len(nodes))[:, None], leaves
        nodes[:, 3:5] += roots[-1]
        parts.append(nodes)
        roots.append(roots[-1] + len(nodes))
    nodes, columns = np.vstack(parts), int(head["max_feature_idx"]) + 1
    feature, children = nodes[:, 0].astype(np.uint32), nodes[:, 3:5].astype(np.uint32)
    if feature.max() >= columns or children.max() >= len(nodes):
        return None
    return Forest(
        *(feature, nodes[:, 1].copy(), nodes[:, 2] > 0, children.ravel(), nodes[:, 5].copy()),
        *(np.array(roots, np.uint32), int(head["num_tree_per_iteration"]), columns),
    )


@kernel
def walk(forest: Forest, x: np.ndarray) -> np.ndarray:
    """float64 [rows, width], for float32 rows of `forest.columns` values."""
    feature, threshold, missing_right, children = (
        forest.feature,
        forest.threshold,
        forest.missing_right,
        forest.children,
    )
    margins, at = np.zeros((len(x), forest.width)), np.empty(_ROWS, np.uint32)
    for first in range(0, len(x), _ROWS):
        rows = x[first : first + _ROWS]
        for tree in range(len(forest.roots) - 1):
            at[:] = forest.roots[tree]
            for _ in range(forest.roots[tree + 1] - forest.roots[tree]):
                moved = False
                for row in range(len(rows)):
                    node = at[row]
                    value = rows[row, feature[node]]
                    right = (value > threshold[node]) | ((value != value) & missing_right[node])
                    at[row] = children[np.uint32(2 * node + right)]
                    moved |= at[row] != node
                if not moved:
                    break
            for row in range(len(rows)):
                margins[first + row, tree % forest.width] += forest.value[at[row]]
    return margins
