"""A linear SVM for large sparse matrices, by dual coordinate descent (Hsieh et al., 2008).

It minimises what LinearSVC does by default. That copies its input at 16 bytes a value and cannot scale columns; this
reads the matrix where it lies, and is several times as fast for it.
"""

from typing import Any

import numpy as np

from stylometry.runtime.jit import kernel

_BIAS_COLUMN = 0.1  # the squared value of the constant column; near that of a row, it would slow the descent


def descend(
    x: Any, target: np.ndarray, costs: np.ndarray, scale: np.ndarray, passes: int, seed: int
) -> tuple[np.ndarray, float]:
    """The weights for the CSR matrix `x`, and the bias. It learns as if each column were multiplied by its `scale`.

    `costs` are those of an error on each row; a row that costs nothing is left out.
    """
    chance, rows = np.random.default_rng(seed), np.flatnonzero(costs > 0)
    order = np.concatenate([chance.permutation(rows) for _ in range(passes)])
    columns = np.column_stack([np.zeros(x.shape[1]), scale**2]).astype(np.float32)
    arrays = x.data.astype(np.float32, copy=False), x.indices.astype(np.int32, copy=False), x.indptr.astype(np.int64)
    bias = _descend(*arrays, np.where(target, 1.0, -1.0), costs.astype(np.float64), order, columns)
    return columns[:, 0].astype(np.float64), bias


@kernel
def _descend(
    values: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    order: np.ndarray,
    columns: np.ndarray,
) -> float:
    """A row of `columns` is its weight, which is learned in place, and its squared scale."""
    duals, bias = np.zeros(len(signs)), 0.0
    for row in order:
        own_values, own_terms = values[starts[row] : starts[row + 1]], terms[starts[row] : starts[row + 1]]
        margin, length = np.float32(bias), np.float32(_BIAS_COLUMN)
        for i in range(len(own_values)):
            term = np.uint32(own_terms[i])
            margin += own_values[i] * columns[term, 0]
            length += own_values[i] * own_values[i] * columns[term, 1]
        slack = 0.5 / costs[row]
        dual = max(duals[row] - (signs[row] * margin - 1 + slack * duals[row]) / (length + slack), 0.0)
        step, duals[row] = np.float32((dual - duals[row]) * signs[row]), dual
        if step != 0:
            bias += float(step) * _BIAS_COLUMN
            for i in range(len(own_values)):
                term = np.uint32(own_terms[i])
                columns[term, 0] += step * own_values[i] * columns[term, 1]
    return bias
