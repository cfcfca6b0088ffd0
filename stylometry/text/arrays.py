"""Plain work on long arrays, where NumPy's or Numba's own way is several times slower."""

import numpy as np

from stylometry.runtime.jit import kernel, unsigned


@kernel
def look_up(table: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`table[ids]`, for ids that are known to lie in it. NumPy would first widen them all to 64 bits."""
    found = np.empty(len(ids), table.dtype)
    for i in range(len(ids)):
        found[i] = table[unsigned(ids[i])]
    return found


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
    """Where the runs begin once only the flagged items are left."""
    return np.cumsum(count_true(flags, np.append(0, starts)))
