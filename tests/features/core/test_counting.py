from collections import Counter

import numpy as np
import pytest
from scipy.stats import skew

from stylometry.features.core.counting import moments, previous_uses, tally
from stylometry.text.arrays import count_true, starts_among, take
from stylometry.text.hashing import starts_of

STARTS = starts_of([0, 1, 2, 3, 0, 40, 7, 0])


def naive_moments(values):
    n, nan = len(values), np.nan
    if n == 0:
        return [nan] * 8
    off = values - values.mean()
    return [
        values.mean(),
        values.std() if n > 1 else nan,
        skew(values) if n > 2 else nan,
        values.min(),
        values.max(),
        np.abs(np.diff(values)).mean() if n > 1 else nan,
        off[1:] @ off[:-1] / (off @ off) if n > 2 else nan,
        np.polyfit(np.linspace(0, 1, n), values, 1)[0] if n > 1 else nan,
    ]


def test_moments_match_their_definitions():
    values = np.random.default_rng(0).gamma(2, 5, STARTS[-1])
    expected = [naive_moments(run) for run in np.split(values, STARTS[1:-1])]
    np.testing.assert_allclose(np.transpose(moments(values, STARTS)), expected)


def test_equal_values_have_no_deviation_and_no_skew_despite_rounding():
    actual = moments(np.full(7, 0.1), starts_of([7]))
    assert actual.std[0] == 0
    assert np.isnan(actual.skew[0])


@pytest.mark.parametrize("seed", range(3))
def test_counts_match_a_plain_count(seed):
    random = np.random.default_rng(seed)
    ids, classes = random.integers(9, size=STARTS[-1], dtype=np.int32), random.integers(4, size=9, dtype=np.int32)
    runs = np.split(ids, STARTS[1:-1])
    assert tally(ids, STARTS, classes, 4).tolist() == [[Counter(classes[run])[c] for c in range(4)] for run in runs]
    assert take(np.arange(100.0) ** 2, ids).tolist() == (ids**2).tolist()
    assert count_true(ids > 4, STARTS).tolist() == [sum(run > 4) for run in runs]
    assert starts_among(ids > 4, STARTS[1:]).tolist() == [sum(ids[:start] > 4) for start in STARTS[1:]]
    earlier = [max((j for j in range(i) if ids[j] == ids[i]), default=-1) for i in range(len(ids))]
    assert previous_uses(ids, 9).tolist() == earlier
