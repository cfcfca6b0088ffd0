"""Counts and moments over runs of a flat array, where run `i` is `values[starts[i]:starts[i + 1]]`.

Sums follow the order of the text, never that of the type ids, so a text's values are exactly the same in any batch.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stylometry.features.core.base import Column
from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.arrays import count_true

Measures = dict[str, np.ndarray]  # column name -> one value for each text


class Moments(NamedTuple):
    """Statistics with one value for each run. A value is NaN if the run is too short, or too constant, to define it."""

    mean: np.ndarray
    std: np.ndarray  # population standard deviation, of two values or more
    skew: np.ndarray
    min: np.ndarray
    max: np.ndarray
    change: np.ndarray  # mean absolute difference of neighbours
    persistence: np.ndarray  # autocorrelation at lag 1
    trend: np.ndarray  # rise of the least-squares line from the first value to the last


def moments(values: np.ndarray, starts: np.ndarray) -> Moments:
    result = Moments(*np.full((len(Moments._fields), len(starts) - 1), np.nan))
    _fill_moments(np.ascontiguousarray(values, np.float64), starts, result)
    return result


@kernel
def _fill_moments(values: np.ndarray, starts: np.ndarray, result: Moments) -> None:
    for run in range(len(starts) - 1):
        x = values[starts[run] : starts[run + 1]]
        n = len(x)
        if n == 0:
            continue
        total, lowest, highest = 0.0, x[0], x[0]
        for i in range(n):
            total += x[i]
            lowest = x[i] if x[i] < lowest else lowest
            highest = x[i] if x[i] > highest else highest
        mean = total / n if lowest < highest else lowest  # rounding must not make equal values vary
        result.mean[run] = mean
        result.min[run] = lowest
        result.max[run] = highest
        if n == 1:
            continue
        previous = x[0] - mean
        squares, cubes = previous * previous, previous * previous * previous
        differences = lag_products = position_products = 0.0
        for i in range(1, n):
            deviation = x[i] - mean
            squares += deviation * deviation
            cubes += deviation * deviation * deviation
            differences += abs(deviation - previous)
            lag_products += deviation * previous
            position_products += deviation * i
            previous = deviation
        std = np.sqrt(squares / n)
        result.std[run] = std
        result.change[run] = differences / (n - 1)
        result.trend[run] = 12.0 * position_products / (n * (n + 1.0))
        if n > 2 and squares > 0:
            result.skew[run] = cubes / (squares * std)
            result.persistence[run] = lag_products / squares


@kernel
def tally(ids: np.ndarray, starts: np.ndarray, classes: np.ndarray, width: int) -> np.ndarray:
    """int64 [runs, width]: how many ids of each run fall in each class, `classes[id]` being the class of an id."""
    counts = np.zeros((len(starts) - 1, width), np.int64)
    for run in range(len(starts) - 1):
        run_ids, row = ids[starts[run] : starts[run + 1]], counts[run]
        for i in range(len(run_ids)):
            row[unsigned(classes[unsigned(run_ids[i])])] += 1
    return counts


@kernel
def previous_uses(ids: np.ndarray, types: int) -> np.ndarray:
    """For each position, the last one before it with the same id, or -1. It may lie in an earlier text."""
    last = np.full(types, -1, np.int32)
    previous = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        previous[i] = last[unsigned(ids[i])]
        last[unsigned(ids[i])] = i
    return previous


def share_true(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The share of each run's flags that are set."""
    return ratio(count_true(flags, starts), np.diff(starts))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and NaN where `whole` is not positive."""
    return part / np.where(whole > 0, whole, np.nan)


def stack_columns(measures: Mapping[str, np.ndarray], columns: Sequence[Column]) -> np.ndarray:
    """The measures as a float64 matrix [texts, columns], in the order of `columns`."""
    return np.array([measures[column.name] for column in columns], np.float64).T


def per_100_words(name: str, what: str, *, min_words: int = 100, quotes: Sequence[str] = ()) -> Column:
    """The column for how often `what` occurs."""
    return Column(
        name,
        f"use of {what}",
        "100 × count / words",
        "0 or more",
        "per 100 words",
        min_words=min_words,
        rate=True,
        quotes=tuple(quotes),
        kind="frequency",
        counted=what,
    )
