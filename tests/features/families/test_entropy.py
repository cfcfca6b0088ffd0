import zlib
from collections import Counter
from itertools import pairwise
from math import log2, nan

import numpy as np
import pytest

from stylometry.features.core.base import Batch
from stylometry.features.families.entropy import Entropy
from stylometry.features.families.entropy.kernels import lz77
from stylometry.text.hashing import starts_of
from stylometry.text.tokenizer import tokenize
from stylometry.text.tokens import encode


def measure(texts):
    names = [column.name for column in Entropy().columns]
    return [dict(zip(names, row, strict=True)) for row in Entropy().dense(Batch(texts, tokenize(texts)))]


def random_sentences(random, count, vocabulary=150):
    """Words of 4 to 8 characters, from a skewed vocabulary."""
    sizes = random.integers(3, 25, count)
    return [[f"wo{'r' * (n % 3)}d{n}" for n in random.zipf(1.3, size) % vocabulary] for size in sizes]


def written(sentences):
    return " ".join(" ".join(words).capitalize() + ".?!"[len(words) % 3] for words in sentences)


def entropy(items):
    return -sum(count / len(items) * log2(count / len(items)) for count in Counter(items).values())


def distances(words):
    """From each word that was used before, back to its last use."""
    return [words[:i][::-1].index(word) + 1 for i, word in enumerate(words) if word in words[:i]], [
        word for i, word in enumerate(words) if word in words[:i]
    ]


def overlaps(sets):
    return [len(a & b) / max(len(a | b), 1) for a, b in pairwise(sets)]


def naive(sentences):
    text, words = written(sentences), [word for sentence in sentences for word in sentence]
    grams = {n: [tuple(words[i : i + n]) for i in range(len(words) - n + 1)] for n in (2, 3, 4)}
    course = [entropy(words[i : i + 50]) for i in range(0, len(words) - 49, 25)]
    gaps, repeated = distances(words)
    long_gaps = [gap for gap, word in zip(gaps, repeated, strict=True) if len(word) >= 6]
    overlap, half = overlaps([set(sentence) for sentence in sentences]), len(words) // 2
    return {
        "character": entropy(text.lower() + " "),
        "word": entropy(words),
        "word_evenness": entropy(words) / log2(len(set(words))),
        "bigram": entropy(grams[2]),
        "conditional": entropy(grams[2]) - entropy(words[:-1]),
        "punctuation": entropy([mark for mark in text if mark in ".?!"]),
        "window_mean": np.mean(course),
        "window_spread": np.std(course),
        "window_min": min(course),
        "window_max": max(course),
        "window_change": np.abs(np.diff(course)).mean(),
        "window_trend": np.polyfit(np.linspace(0, 1, len(course)), course, 1)[0],
        "repeated_bigrams": 1 - len(set(grams[2])) / len(grams[2]),
        "repeated_trigrams": 1 - len(set(grams[3])) / len(grams[3]),
        "repeated_fourgrams": 1 - len(set(grams[4])) / len(grams[4]),
        "repeat_distance": 2 ** np.log2(gaps).mean(),
        "repeat_distance_spread": np.log2(gaps).std(),
        "close_repeats": sum(gap <= 10 for gap in gaps) / len(words),
        "long_word_repeats": len(long_gaps) / sum(len(word) >= 6 for word in words),
        "long_word_repeat_distance": 2 ** np.log2(long_gaps).mean(),
        "late_new_words": len(set(words[half:]) - set(words[:half])) / len(words[half:]),
        "sentence_overlap": np.mean(overlap),
        "sentence_overlap_spread": np.std(overlap),
        "sentence_overlap_max": max(overlap),
        "sentence_overlap_long_words": np.mean(overlaps([{w for w in s if len(w) >= 6} for s in sentences])),
    }


def naive_lz77(text):
    last, i, literals, matches = {}, 0, 0, 0
    while i < len(text):
        key, length = text[i : i + 4], 0
        if len(key) == 4 and key in last:
            while i + length < len(text) and text[last[key] + length] == text[i + length]:
                length += 1
        last[key] = i
        literals, matches, i = literals + (not length), matches + bool(length), i + (length or 1)
    return [literals, matches]


def test_every_measure_matches_its_definition():
    random = np.random.default_rng(0)
    samples = [random_sentences(random, count) for count in (9, 14, 30, 12)]
    for sample, actual in zip(samples, measure([written(sample) for sample in samples]), strict=True):
        expected = naive(sample)
        assert {name: actual[name] for name in expected} == pytest.approx(expected)


def test_counts_and_distances_beyond_the_table_of_logarithms_are_exact():
    (actual,) = measure(["rare " + "word " * 5000 + "rare"])
    assert actual["word"] == pytest.approx(entropy(["rare"] * 2 + ["word"] * 5000))
    assert actual["repeat_distance"] == pytest.approx(5001 ** (1 / 5000))


def test_the_lz77_parse_matches_a_plain_one():
    random = np.random.default_rng(1)
    # Two letters make only 16 keys, which do not collide in the kernel's table.
    texts = ["".join(random.choice(list("aя"), size)) for size in (0, 3, 4, 5, 60, 500, 60)]
    actual = lz77(encode("".join(texts)).astype(np.int32), starts_of([len(text) for text in texts]))
    assert np.transpose(actual).tolist() == [naive_lz77(text) for text in texts]


def test_the_compression_estimate_follows_zlib():
    random = np.random.default_rng(2)
    texts = [written(random_sentences(random, 25, vocabulary)) for vocabulary in (1, 2, 4, 10, 30, 100, 10**3, 10**6)]
    real = [len(zlib.compress(text.lower().encode())) / len(text) for text in texts]
    assert np.corrcoef(real, [row["compression_ratio"] for row in measure(texts)])[0, 1] > 0.9


def test_one_word_has_entropy_but_no_pairs():
    (actual,) = measure(["Слово"])
    assert [actual[name] for name in ("word", "bigram", "sentence_overlap")] == pytest.approx(
        [0, nan, nan], nan_ok=True
    )
