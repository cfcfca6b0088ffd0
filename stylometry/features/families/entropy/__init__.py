"""The `entropy` family: how predictable and how repetitive a text is, measured without any other text."""

from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.counting import Measures, moments, previous_uses, ratio, run_lengths, stack_columns
from stylometry.features.families.entropy.kernels import (
    CLOSE,
    entropies,
    longer_grams,
    lz77,
    repeat_sums,
    sentence_words,
)
from stylometry.text.arrays import count_true
from stylometry.text.hashing import starts_of
from stylometry.text.tokens import PUNCTUATION, Tokens

_WINDOW, _STEP = 50, 25  # words: a text of 75 words already has two windows
_LONG = 6  # characters: a stand-in for "content word" that needs no word list, and so no language
_MATCH_BITS = 18  # about what DEFLATE spends on a length and a distance in prose
_GRAMS = {2: ("bigrams", "pairs of"), 3: ("trigrams", "runs of three"), 4: ("fourgrams", "runs of four")}


def _bits(name: str, meaning: str, formula: str, min_words: int = 100, *, rate: bool = False) -> Column:
    return Column(name, meaning, formula, "0 or more", "bits", min_words=min_words, rate=rate)


_SHANNON = "−Σ p log₂ p"
_JACCARD = "shared / all different words of two neighbouring sentences"
_COLUMNS = (
    _bits("character", "variety of characters (entropy)", f"{_SHANNON}, in lower case, with spaces", 20, rate=True),
    _bits("word", "variety of words (entropy)", _SHANNON, 50, rate=True),
    Column("word_evenness", "evenness with which words are used", "word entropy / log₂ V", min_words=50, rate=True),
    _bits("bigram", "variety of word pairs (entropy)", _SHANNON),
    _bits("conditional", "uncertainty of a word, given the one before", "H(pair) − H(its first word)", 200),
    _bits("punctuation", "variety of punctuation (entropy)", _SHANNON, rate=True),
    _bits(
        "window_mean",
        f"variety of words within stretches of {_WINDOW}",
        f"mean word entropy of windows of {_WINDOW} words, {_STEP} apart",
        _WINDOW,
    ),
    _bits("window_spread", "unevenness of word variety along the text", "standard deviation over the windows", 150),
    _bits("window_min", "variety of words in the most repetitive stretch", "minimum over the windows"),
    _bits("window_max", "variety of words in the most varied stretch", "maximum over the windows"),
    _bits("window_change", "change in word variety from one stretch to the next", "mean absolute difference", 150),
    Column(
        "window_trend",
        "growth of word variety from start to end",
        "rise of the least-squares line over the windows",
        "any",
        "bits",
        min_words=150,
    ),
    *(
        Column(
            f"repeated_{name}",
            f"share of {what} words that were used before",
            "repeats / n-grams",
            min_words=100,
            kind="share",
        )
        for name, what in _GRAMS.values()
    ),
    Column(
        "repeat_distance",
        "usual distance between two uses of a word",
        "geometric mean",
        "1 or more",
        "words",
        min_words=100,
    ),
    Column(
        "repeat_distance_spread",
        "spread of the distance between two uses of a word",
        "standard deviation of log₂ distance",
        "0 or more",
        min_words=100,
    ),
    Column(
        "close_repeats", f"share of words used again within {CLOSE} words", "count / words", min_words=50, kind="share"
    ),
    Column(
        "long_word_repeats",
        "share of longer words that were used before",
        f"repeats / words of {_LONG} characters or more",
        min_words=100,
        kind="share",
    ),
    Column(
        "long_word_repeat_distance",
        "usual distance between two uses of a longer word",
        "geometric mean",
        "1 or more",
        "words",
        min_words=200,
    ),
    Column(
        "late_new_words",
        "share of new words in the second half",
        "first uses / words there",
        min_words=100,
        kind="share",
    ),
    Column("sentence_overlap", "overlap in words between neighbouring sentences", f"mean of {_JACCARD}", min_words=100),
    Column(
        "sentence_overlap_spread",
        "spread of the overlap between neighbouring sentences",
        "standard deviation",
        min_words=150,
    ),
    Column("sentence_overlap_max", "greatest overlap between neighbouring sentences", "maximum", min_words=100),
    Column(
        "sentence_overlap_long_words",
        "overlap in longer words between neighbouring sentences",
        f"the same mean, over words of {_LONG} characters or more",
        min_words=100,
    ),
    Column(
        "compression_ratio",
        "size when compressed, beside the full size",
        f"an estimate from a greedy LZ77 parse: (literals × character entropy + matches × {_MATCH_BITS}) / "
        "(8 × characters)",
        "mostly 0.3 to 0.6",
        min_words=100,
    ),
    Column(
        "copied_characters",
        "share of the text that repeats earlier runs of letters",
        "characters inside matches of that parse / characters",
        min_words=100,
        kind="share",
    ),
)


class Entropy(Family):
    name = "entropy"
    summary = "Entropy of characters, words and word pairs, its course along the text, repetition and compression."

    @property
    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def dense(self, batch: Batch) -> np.ndarray:
        tokens = batch.tokens
        values = stack_columns(_characters(tokens) | _words(tokens) | _windows(tokens) | _repetition(tokens), _COLUMNS)
        values[run_lengths(tokens.word_starts) == 0] = np.nan
        return values


def _characters(tokens: Tokens) -> Measures:
    codes = np.maximum(tokens.lower.view(np.int32), np.int32(ord(" ")))  # a blank line reads as a space
    starts, sizes = tokens.char_starts, run_lengths(tokens.char_starts)
    bits = entropies(codes, starts[:-1], starts[1:], int(codes.max(initial=0)) + 1).bits
    literals, matches = lz77(codes, starts)
    marks = np.flatnonzero(tokens.kind == PUNCTUATION)
    cuts = np.searchsorted(marks, tokens.token_starts)
    return {
        "character": bits,
        "punctuation": entropies(tokens.type_ids[marks], cuts[:-1], cuts[1:], len(tokens.type_hashes)).bits,
        "compression_ratio": ratio(literals * bits + matches * _MATCH_BITS, 8 * sizes),
        "copied_characters": ratio(sizes - literals, sizes),
    }


def _words(tokens: Tokens) -> Measures:
    ids, starts, types = tokens.word_ids, tokens.word_starts, len(tokens.type_hashes)
    begins, words = starts[:-1], run_lengths(starts)
    bits, different = entropies(ids, begins, starts[1:], types)
    measures = {"word": bits, "word_evenness": np.minimum(ratio(bits, np.log2(np.maximum(different, 1))), 1)}
    grams, positions = ids, np.arange(len(ids), dtype=np.int32)
    for order, (name, _) in _GRAMS.items():
        grams = longer_grams(grams, ids, starts, order, int(words.max(initial=0)))
        measures[f"repeated_{name}"] = ratio(count_true(grams != positions, starts), words - order + 1)
        if order == 2:
            ends = np.maximum(starts[1:] - 1, begins)
            pairs = measures["bigram"] = entropies(grams, begins, ends, len(ids)).bits
            measures["conditional"] = np.maximum(pairs - entropies(ids, begins, ends, types).bits, 0)
    return measures


def _windows(tokens: Tokens) -> Measures:
    counts = np.maximum((run_lengths(tokens.word_starts) - _WINDOW) // _STEP + 1, 0)
    starts = starts_of(counts)
    begins = np.repeat(tokens.word_starts[:-1] - _STEP * starts[:-1], counts) + _STEP * np.arange(starts[-1])
    windows = moments(entropies(tokens.word_ids, begins, begins + _WINDOW, len(tokens.type_hashes)).bits, starts)
    return {
        "window_mean": windows.mean,
        "window_spread": windows.std,
        "window_min": windows.min,
        "window_max": windows.max,
        "window_change": windows.change,
        "window_trend": windows.trend,
    }


def _repetition(tokens: Tokens) -> Measures:
    starts, words = tokens.word_starts, run_lengths(tokens.word_starts)
    previous = previous_uses(tokens.word_ids, len(tokens.type_hashes))
    long_types = tokens.end[tokens.type_tokens] - tokens.begin[tokens.type_tokens] >= _LONG
    is_long = long_types.view(np.int8).take(tokens.word_ids)
    sums = repeat_sums(previous, is_long, starts)
    mean_log = ratio(sums.log_distance, sums.repeats)
    mean_squared_log = ratio(sums.squared_log_distance, np.where(sums.repeats > 1, sums.repeats, 0))

    sentence_starts = tokens.words_before(tokens.sentence_starts)
    sentence_starts = sentence_starts[np.append(True, run_lengths(sentence_starts) > 0)]
    counts = sentence_words(previous, is_long, sentence_starts)
    text_sentences = np.searchsorted(sentence_starts, starts)
    follows = np.ones(len(sentence_starts), np.bool_)
    follows[text_sentences] = False
    second = np.flatnonzero(follows)  # the second sentence of each pair of neighbours
    pair_starts = np.searchsorted(second, text_sentences)

    def jaccard(sizes: np.ndarray, common: np.ndarray) -> np.ndarray:
        return common[second] / np.maximum(sizes[second - 1] + sizes[second] - common[second], 1)

    overlap = moments(jaccard(counts.different, counts.shared), pair_starts)
    return {
        "repeat_distance": np.exp2(mean_log),
        "repeat_distance_spread": np.sqrt(np.maximum(mean_squared_log - mean_log**2, 0)),
        "close_repeats": ratio(sums.close_repeats, np.where(words > 1, words, 0)),
        "long_word_repeats": ratio(sums.long_repeats, sums.long_words),
        "long_word_repeat_distance": np.exp2(ratio(sums.long_log_distance, sums.long_repeats)),
        "late_new_words": 1 - ratio(sums.late_repeats, np.where(words > 1, words - words // 2, 0)),
        "sentence_overlap": overlap.mean,
        "sentence_overlap_spread": overlap.std,
        "sentence_overlap_max": overlap.max,
        "sentence_overlap_long_words": moments(jaccard(counts.long_different, counts.long_shared), pair_starts).mean,
    }
