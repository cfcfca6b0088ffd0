"""The part of `shape` that looks at single words, and the readability formulas built on it."""

import numpy as np

from stylometry.features.core.base import Column
from stylometry.features.core.counting import Measures, moments, per_100_words, ratio, tally
from stylometry.features.families.shape.spelling import ENDING_COLUMNS, LONGEST_WORD, Spelling
from stylometry.features.families.shape.syllables import MAX_SYLLABLES
from stylometry.text.arrays import count_true, take
from stylometry.text.tokens import NUMBER, UPPER_CASE, URL, Tokens

_SHORT, _LONG = 3, 7  # 7 is where LIX and RIX call a word long
_CURVE = 12  # Mendenhall's curve of word lengths has a column for each length up to this
_POLYSYLLABLE = 3  # syllables, as in the fog index and SMOG
_ENGLISH_SHARE = 0.5  # with fewer words than this in the letters a to z, syllables cannot be counted

_LENGTH = f"characters, a word counting {LONGEST_WORD} at most"


def _share(name: str, which: str, formula: str = "count / words") -> Column:
    return Column(name, f"share of {which}", formula, min_words=50, rate=True, kind="share")


def _readability(name: str, meaning: str, formula: str, usual: str) -> Column:
    return Column(name, meaning, formula, f"mostly {usual}", min_words=100, rate=True)


COLUMNS = (
    Column("word_length_mean", "average word length", _LENGTH, "1 to 30", "characters", min_words=20, rate=True),
    Column(
        "word_length_spread",
        "spread of word length",
        "standard deviation",
        "0 to 15",
        "characters",
        min_words=50,
        rate=True,
    ),
    Column(
        "word_length_change",
        "change in length from one word to the next",
        "mean absolute difference",
        "0 to 29",
        "characters",
        min_words=50,
    ),
    _share("short_words", f"short words ({_SHORT} characters or fewer)"),
    _share("long_words", f"long words ({_LONG} characters or more)"),
    *(_share(f"word_length_{n}", f"{n}-character words") for n in range(1, _CURVE)),
    _share(f"word_length_{_CURVE}_plus", f"very long words ({_CURVE} characters or more)"),
    per_100_words("hyphenated_words", "hyphenated words"),
    per_100_words("numbers", "numbers in digits"),
    per_100_words("web_addresses", "web addresses"),
    per_100_words("all_capitals", "words of two letters or more in capitals"),
    *ENDING_COLUMNS,
    Column(
        "syllables_mean",
        "average number of syllables in a word",
        "runs of vowels, corrected by spelling rules; English only",
        "1 or more",
        "syllables",
        min_words=20,
        rate=True,
    ),
    _share("polysyllables", f"words of {_POLYSYLLABLE} syllables or more", "count / words; English only"),
    _readability(
        "flesch_reading_ease",
        "reading ease (Flesch; higher is easier)",
        "206.835 − 1.015 words/sentence − 84.6 syllables/word",
        "0 to 100",
    ),
    _readability(
        "flesch_kincaid_grade",
        "school grade needed to read it (Flesch-Kincaid)",
        "0.39 words/sentence + 11.8 syllables/word − 15.59",
        "0 to 20",
    ),
    _readability(
        "gunning_fog",
        "years of school needed to read it (fog index)",
        "0.4 (words/sentence + 100 polysyllables/word)",
        "4 to 25",
    ),
    _readability(
        "smog", "years of school needed to read it (SMOG)", "1.043 √(30 polysyllables/sentence) + 3.1291", "4 to 20"
    ),
    _readability(
        "automated_readability_index",
        "school grade needed to read it (automated readability index)",
        "4.71 characters/word + 0.5 words/sentence − 21.43",
        "0 to 20",
    ),
    _readability(
        "coleman_liau_index",
        "school grade needed to read it (Coleman-Liau)",
        "5.88 characters/word − 29.6 sentences/word − 15.8",
        "0 to 20",
    ),
    _readability("lix", "reading difficulty (LIX)", "words/sentence + 100 long words/word", "20 to 70"),
    _readability("rix", "number of long words in a sentence (RIX)", "long words / sentences", "0 to 12"),
)


def measure(tokens: Tokens, spelling: Spelling, sentence_length: np.ndarray) -> Measures:
    ids, starts = tokens.word_ids, tokens.word_starts
    words = np.diff(starts)
    per_word, hundreds_of_words = ratio(np.ones(len(words)), words), words / 100
    length = moments(take(spelling.length, ids), starts)
    curve = tally(ids, starts, np.minimum(spelling.length, _CURVE), _CURVE + 1)
    endings = ratio(tally(ids, starts, spelling.ending, len(ENDING_COLUMNS) + 1).T, hundreds_of_words)
    capitals = np.flatnonzero(tokens.case == UPPER_CASE)
    capitals = capitals[tokens.end[capitals] - tokens.begin[capitals] > 1]
    long_words = curve[:, _LONG:].sum(axis=1) * per_word

    by_syllables = tally(ids, starts, spelling.syllables, MAX_SYLLABLES + 1)
    per_english_word = np.where(by_syllables[:, 1:].sum(axis=1) >= _ENGLISH_SHARE * words, per_word, np.nan)
    syllables = by_syllables @ np.maximum(np.arange(MAX_SYLLABLES + 1), 1) * per_english_word
    polysyllables = by_syllables[:, _POLYSYLLABLE:].sum(axis=1) * per_english_word
    return {
        "word_length_mean": length.mean,
        "word_length_spread": length.std,
        "word_length_change": length.change,
        "short_words": curve[:, : _SHORT + 1].sum(axis=1) * per_word,
        "long_words": long_words,
        **{f"word_length_{n}": curve[:, n] * per_word for n in range(1, _CURVE)},
        f"word_length_{_CURVE}_plus": curve[:, _CURVE] * per_word,
        "hyphenated_words": ratio(tally(ids, starts, spelling.hyphenated, 2)[:, 1], hundreds_of_words),
        "numbers": ratio(count_true(tokens.kind == NUMBER, tokens.token_starts), hundreds_of_words),
        "web_addresses": ratio(count_true(tokens.kind == URL, tokens.token_starts), hundreds_of_words),
        "all_capitals": ratio(np.diff(np.searchsorted(capitals, tokens.token_starts)), hundreds_of_words),
        **{column.name: rate for column, rate in zip(ENDING_COLUMNS, endings[1:], strict=True)},
        "syllables_mean": syllables,
        "polysyllables": polysyllables,
        "flesch_reading_ease": 206.835 - 1.015 * sentence_length - 84.6 * syllables,
        "flesch_kincaid_grade": 0.39 * sentence_length + 11.8 * syllables - 15.59,
        "gunning_fog": 0.4 * (sentence_length + 100 * polysyllables),
        "smog": 1.043 * np.sqrt(30 * polysyllables * sentence_length) + 3.1291,
        "automated_readability_index": 4.71 * length.mean + 0.5 * sentence_length - 21.43,
        "coleman_liau_index": 5.88 * length.mean - 29.6 / sentence_length - 15.8,
        "lix": sentence_length + 100 * long_words,
        "rix": long_words * sentence_length,
    }
