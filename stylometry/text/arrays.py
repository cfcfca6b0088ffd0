"""Simple operations on long arrays, for which the usual NumPy or Numba form is several times slower."""

import numpy as np

from stylometry.runtime.jit import kernel, unsigned


@kernel
def take(table: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`table[ids]`, without a check of the ids. NumPy would first convert them all to 64 bits."""
    values = np.empty(len(ids), table.dtype)
    for i in range(len(ids)):
        values[i] = table[unsigned(ids[i])]
    return values


@kernel
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """`target[: len(source)] = source`, for kernels."""
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def count_true(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How many of `flags[starts[i] : starts[i + 1]]` are set, for each `i`."""
    counts = np.empty(len(starts) - 1, np.int64)
    for run in range(len(counts)):
        count = 0
        for i in range(unsigned(starts[run]), unsigned(starts[run + 1])):
            count += flags[i]
        counts[run] = count
    return counts


def starts_among(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The values that `starts` has after all items without a flag are removed."""
    return np.cumsum(count_true(flags, np.append(0, starts)))
