from collections import Counter
from math import comb, isnan, log, nan

import numpy as np
import pytest

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch
from stylometry.features.families.diversity import Diversity
from stylometry.text.tokenizer import tokenize


def measure(texts, **settings):
    family = Diversity(**settings)
    rows = family.dense(Batch(texts, tokenize(texts)))
    return [dict(zip([column.name for column in family.columns], row, strict=True)) for row in rows]


def words(*numbers):
    return " ".join(f"w{number}" for number in numbers)


def ttr(some):
    return len(set(some)) / len(some)


def naive_mtld(some):
    factors, segment = 0, []
    for word in some:
        segment.append(word)
        if ttr(segment) <= 0.72:
            factors, segment = factors + 1, []
    factors += (1 - ttr(segment)) / 0.28 if segment else 0
    return len(some) / factors if factors else nan


def naive(some, window):
    n, counts = len(some), list(Counter(some).values())
    v, once = len(counts), counts.count(1)
    windows = [ttr(some[i : i + window]) for i in range(n - window + 1)]
    return {
        "ttr": v / n,
        "mattr": np.mean(windows) if windows else nan,
        "msttr": np.mean(windows[::window]) if windows else nan,
        "mtld": (naive_mtld(some) + naive_mtld(some[::-1])) / 2,
        "hdd": sum(1 - comb(n - k, 42) / comb(n, 42) for k in counts) / 42 if n >= 42 else nan,
        "yule_k": 1e4 * (sum(k * k for k in counts) - n) / n**2,
        "simpson_d": sum(k * (k - 1) for k in counts) / (n * (n - 1)),
        "honore_r": 100 * log(n) / (1 - once / v) if once < v else nan,
        "sichel_s": counts.count(2) / v,
        "maas": (log(n) - log(v)) / log(n) ** 2,
        "hapax": once / n,
    }


@pytest.mark.parametrize("window", [1, 7, 50])
def test_every_measure_matches_its_definition(window):
    random = np.random.default_rng(window)
    texts = [words(*random.zipf(1.3, size) % 90) for size in (2, 3, 41, 42, 49, 50, 51, 100, 333, 600)]
    for text, actual in zip(texts, measure(texts, window=window), strict=True):
        assert actual == pytest.approx(naive(text.split(), window), nan_ok=True)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("yule_k", "a b c d d e e f f f", 1000),
        ("yule_k", "a b c d d e e f f f g g g g", 1122.449),
        ("mattr", "a b c d d e e f f f", 0.633333),
        ("hdd", words(*range(25), *range(25)), 0.581633),
        ("hdd", words(*range(50)), 1),
        ("hdd", words(*range(41)), nan),
        ("mtld", words(*range(18), *range(7), *range(100, 110)), 42),
        ("mtld", words(*range(60)), nan),
    ],
)
def test_check_values(name, text, value):
    assert measure([text], window=5)[0][name] == pytest.approx(value, rel=1e-6, nan_ok=True)


def test_case_and_punctuation_make_no_new_words_in_any_alphabet():
    assert [row["ttr"] for row in measure(["The cat, the CAT!", "Кот спит. кот СПИТ"])] == [0.5, 0.5]


def test_a_text_without_words_has_no_diversity():
    assert all(isnan(value) for value in measure(["?!"])[0].values())


@pytest.mark.parametrize("window", [0, -3, 2.5, "50", True])
def test_a_wrong_window_is_refused(window):
    with pytest.raises(UsageError, match="whole number"):
        Diversity(window=window)
