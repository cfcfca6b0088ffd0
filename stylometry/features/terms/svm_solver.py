"""A linear SVM for large sparse matrices, by dual coordinate descent (Hsieh et al., 2008).

It minimises the same loss as scikit-learn's LinearSVC: the squared hinge with an L2 penalty. LinearSVC copies its input
at 16 bytes a value and cannot scale columns. This solver reads the matrix in place.
"""

from typing import Any

import numpy as np

from stylometry.runtime.jit import kernel

# The bias is the weight of a constant column with this squared value. A value near a row's squared length, which is
# about 1, would slow the descent.
_BIAS_COLUMN = 0.1
_WEIGHT, _SQUARED_SCALE = range(2)  # kept side by side for each column, so that one memory access reads both


def descend(
    x: Any, target: np.ndarray, costs: np.ndarray, scale: np.ndarray, passes: int, seed: int
) -> tuple[np.ndarray, float]:
    """Fit the weights and the bias for the CSR matrix `x`, as if each column were multiplied by its `scale`.

    `costs` holds the cost of an error on each row. A row with cost 0 is left out.
    """
    rng, rows = np.random.default_rng(seed), np.flatnonzero(costs > 0)
    columns = np.zeros((x.shape[1], 2), np.float32)
    columns[:, _SQUARED_SCALE] = scale**2
    bias = _descend(
        values=x.data.astype(np.float32, copy=False),
        terms=x.indices.astype(np.int32, copy=False),
        starts=x.indptr.astype(np.int64),
        signs=np.where(target, 1.0, -1.0),
        costs=costs.astype(np.float64),
        order=np.concatenate([rng.permutation(rows) for _ in range(passes)]),
        columns=columns,
    )
    return columns[:, _WEIGHT].astype(np.float64), bias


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
    """Update the dual variable of each row in `order`. The weights change in `columns`, and the bias is returned."""
    duals, bias = np.zeros(len(signs)), 0.0
    for row in order:
        row_values, row_terms = values[starts[row] : starts[row + 1]], terms[starts[row] : starts[row + 1]]
        margin, squared_length = np.float32(bias), np.float32(_BIAS_COLUMN)
        for i in range(len(row_values)):
            term = np.uint32(row_terms[i])
            margin += row_values[i] * columns[term, _WEIGHT]
            squared_length += row_values[i] * row_values[i] * columns[term, _SQUARED_SCALE]
        diagonal = 0.5 / costs[row]  # D in the paper
        gradient = signs[row] * margin - 1 + diagonal * duals[row]
        dual = max(duals[row] - gradient / (squared_length + diagonal), 0.0)
        step = np.float32((dual - duals[row]) * signs[row])
        duals[row] = dual
        if step != 0:
            bias += float(step) * _BIAS_COLUMN
            for i in range(len(row_values)):
                term = np.uint32(row_terms[i])
                columns[term, _WEIGHT] += step * row_values[i] * columns[term, _SQUARED_SCALE]
    return bias
