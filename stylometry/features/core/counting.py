"""Counts and moments over runs of a flat array, where run `i` is `values[starts[i]:starts[i + 1]]`.

Sums go in text order, never in the order of type ids, so a text's values do not depend on its batch by a single bit.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stylometry.features.core.base import Column
from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.arrays import count_true

Measures = dict[str, np.ndarray]  # column name -> one value for each text


class Moments(NamedTuple):
    """One value for each run, NaN where the run is too short or too even for it."""

    mean: np.ndarray
    spread: np.ndarray  # population standard deviation, of two values or more
    skew: np.ndarray
    least: np.ndarray
    most: np.ndarray
    change: np.ndarray  # mean absolute difference of neighbours
    persistence: np.ndarray  # autocorrelation at lag 1
    trend: np.ndarray  # rise of the least-squares line from the first value to the last


def moments(values: np.ndarray, starts: np.ndarray) -> Moments:
    return Moments(*_moments(np.ascontiguousarray(values, np.float64), starts))


@kernel
def _moments(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.full((8, len(starts) - 1), np.nan)
    for run in range(len(starts) - 1):
        own = values[starts[run] : starts[run + 1]]
        n = len(own)
        if n == 0:
            continue
        total, least, most = 0.0, own[0], own[0]
        for i in range(n):
            total += own[i]
            least, most = own[i] if own[i] < least else least, own[i] if own[i] > most else most
        mean = total / n if least < most else least
        found[0, run], found[3, run], found[4, run] = mean, least, most
        if n == 1:
            continue
        before = own[0] - mean
        squares, cubes, steps, products, tilt = before * before, before * before * before, 0.0, 0.0, 0.0
        for i in range(1, n):
            off = own[i] - mean
            squares += off * off
            cubes += off * off * off
            steps += abs(off - before)
            products += off * before
            tilt += off * i
            before = off
        spread = np.sqrt(squares / n)
        found[1, run], found[5, run], found[7, run] = spread, steps / (n - 1), 12.0 * tilt / (n * (n + 1.0))
        if n > 2 and squares > 0:
            found[2, run], found[6, run] = cubes / (squares * spread), products / squares
    return found


@kernel
def tally(ids: np.ndarray, starts: np.ndarray, classes: np.ndarray, width: int) -> np.ndarray:
    """int64 [runs, width]: how many ids of each run fall in each class, `classes[id]` being the class of an id."""
    counts = np.zeros((len(starts) - 1, width), np.int64)
    for run in range(len(starts) - 1):
        own, row = ids[starts[run] : starts[run + 1]], counts[run]
        for i in range(len(own)):
            row[unsigned(classes[unsigned(own[i])])] += 1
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
    return ratio(count_true(flags, starts), np.diff(starts))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and NaN where `whole` is not positive."""
    return part / np.where(whole > 0, whole, np.nan)


def in_order(measures: Mapping[str, np.ndarray], columns: Sequence[Column]) -> np.ndarray:
    """float64 [texts, columns]."""
    return np.array([measures[column.name] for column in columns], np.float64).T


def per_100_words(name: str, what: str, *, min_words: int = 100, quotes: Sequence[str] = ()) -> Column:
    """The column for how often `what` occurs."""
    return Column(
        name, f"use of {what}", "100 × count / words", "0 or more", "per 100 words", min_words, True, tuple(quotes)
    )
