"""The part of `shape` that looks at sentences. A sentence without a word is not counted."""

import numpy as np

from stylometry.features.core.base import Column
from stylometry.features.core.counting import Measures, moments, per_100_words, previous_uses, ratio, share_true
from stylometry.features.families.shape.marks import COMMA, LAST_STOP
from stylometry.features.families.shape.spelling import ING, Spelling, types_among
from stylometry.text.arrays import count_true, take
from stylometry.text.languages.english.spelling import AND_OR, FORMS_OF_I
from stylometry.text.tokens import LOWER_CASE, TITLE_CASE, WORD, Tokens, counts_as_word, decode

_SHORT, _LONG = 8, 30  # words: about the shortest and the longest sixth of sentences in ordinary prose
_MEDIUM_MIN, _MEDIUM_MAX = 15, 25  # words
_LEAD_IN = 3  # words before the comma in "On the whole,"


def _length(name: str, meaning: str, formula: str, *, rate: bool = True) -> Column:
    return Column(name, meaning, formula, "0 or more", "words", min_words=100, rate=rate)


def _share(name: str, which: str, *, rate: bool = True) -> Column:
    return Column(name, f"share of {which}", "count / sentences", min_words=100, rate=rate, kind="share")


COLUMNS = (
    Column("sentences", "number of sentences", "count", "0 or more", "sentences", kind="count"),
    _length("sentence_length_mean", "average sentence length", "words / sentences"),
    _length("sentence_length_spread", "spread of sentence length", "standard deviation"),
    Column(
        "sentence_length_variation",
        "spread of sentence length beside its average",
        "standard deviation / mean",
        "0 or more",
        min_words=100,
        rate=True,
    ),
    Column(
        "sentence_length_skew", "lean towards a few very long sentences", "skewness", "any", min_words=200, rate=True
    ),
    _length("sentence_length_min", "length of the shortest sentence", "minimum"),
    _length("sentence_length_max", "length of the longest sentence", "maximum"),
    _length(
        "sentence_length_change",
        "change in length from one sentence to the next",
        "mean absolute difference",
        rate=False,
    ),
    Column(
        "sentence_length_relative_change",
        "change in length from one sentence to the next, beside the average length",
        "mean absolute difference / mean",
        "0 or more",
        min_words=100,
    ),
    Column(
        "sentence_length_persistence",
        "tendency of long sentences to follow long ones",
        "autocorrelation at lag 1",
        "−1 to 1",
        min_words=200,
    ),
    Column(
        "sentence_length_trend",
        "growth of sentence length from start to end",
        "rise of the least-squares line",
        "any",
        "words",
        min_words=200,
    ),
    _share("short_sentences", f"short sentences ({_SHORT} words or fewer)"),
    _share("middling_sentences", f"sentences of middling length ({_MEDIUM_MIN} to {_MEDIUM_MAX} words)"),
    _share("long_sentences", f"long sentences ({_LONG} words or more)"),
    _length("phrase_length_mean", "average stretch of words between punctuation marks", "mean"),
    _length("phrase_length_spread", "spread of the stretches between punctuation marks", "standard deviation"),
    _length("phrase_length_max", "longest stretch of words without punctuation", "maximum"),
    Column(
        "commas_per_sentence", "number of commas in a sentence", "mean", "0 or more", "commas", min_words=100, rate=True
    ),
    Column(
        "commas_per_sentence_spread",
        "spread of the number of commas in a sentence",
        "standard deviation",
        "0 or more",
        "commas",
        min_words=100,
        rate=True,
    ),
    _share("commaless_sentences", "sentences without a comma"),
    _share("lead_in_commas", 'sentences that open with a few words and a comma, as in "However,"'),
    per_100_words("comma_and", 'a comma before "and" or "or"'),
    per_100_words("comma_ing", 'a comma before an -ing word, as in ", making"'),
    _share("unclosed_sentences", "sentences without a full stop, question mark or exclamation mark"),
    _share("lower_case_starts", "sentences that start in lower case"),
    per_100_words("inner_capitals", "capitalised words inside sentences"),
    per_100_words("lower_case_i", '"i" in lower case'),
    _share("repeated_openers", "sentences that open with the same word as an earlier one", rate=False),
    _share("echoed_openers", "sentences that open with the same word as the one before", rate=False),
    Column(
        "opener_length",
        "average length of a sentence's first word",
        "mean",
        "1 to 30",
        "characters",
        min_words=100,
        rate=True,
    ),
)


def measure(tokens: Tokens, spelling: Spelling, marks: np.ndarray) -> Measures:
    """`marks` is what `mark_classes` gives."""
    hundreds_of_words = np.diff(tokens.word_starts) / 100
    # One more place than tokens, so that "the token after" always exists; it counts as the start of a sentence.
    mark = np.append(take(marks.astype(np.int8), tokens.type_ids), np.int8(0))
    opens = np.zeros(len(mark), np.bool_)
    opens[tokens.sentence_starts] = True

    phrase_first, phrase_stop = _phrases(counts_as_word(tokens.kind), opens)
    phrase_length = phrase_stop - phrase_first
    phrases = moments(phrase_length, np.searchsorted(phrase_first, tokens.token_starts))

    sentence_phrases = np.searchsorted(phrase_first, tokens.sentence_starts)
    has_words = np.diff(sentence_phrases) > 0
    first_phrase = sentence_phrases[:-1][has_words]
    opener = phrase_first[first_phrase]
    starts = np.searchsorted(opener, tokens.token_starts)
    sentences = np.diff(starts)
    words = np.diff(np.append(0, np.cumsum(phrase_length))[sentence_phrases])[has_words]
    length = moments(words, starts)

    comma = (mark == COMMA) & ~opens
    sentence_commas = count_true(mark == COMMA, tokens.sentence_starts)[has_words]
    commas = moments(sentence_commas, starts)
    after_comma = np.flatnonzero(comma[:-1] & ~opens[1:]) + 1
    comma_starts = np.searchsorted(after_comma, tokens.token_starts)
    after_types = tokens.type_ids[after_comma]
    stops = count_true((mark > 0) & (mark <= LAST_STOP), tokens.sentence_starts)[has_words]

    inner = (tokens.case == TITLE_CASE) & (tokens.end - tokens.begin > 1)
    inner[opener] = False
    small_i = take(types_among(tokens, FORMS_OF_I), tokens.type_ids)
    small_i &= tokens.case == LOWER_CASE
    opener_types = tokens.type_ids[opener]
    earlier = previous_uses(opener_types, len(tokens.type_hashes))
    repeated = earlier >= np.repeat(starts[:-1], sentences)
    return {
        "sentences": sentences,
        "sentence_length_mean": length.mean,
        "sentence_length_spread": length.std,
        "sentence_length_variation": length.std / length.mean,
        "sentence_length_skew": length.skew,
        "sentence_length_min": length.min,
        "sentence_length_max": length.max,
        "sentence_length_change": length.change,
        "sentence_length_relative_change": length.change / length.mean,
        "sentence_length_persistence": length.persistence,
        "sentence_length_trend": length.trend,
        "short_sentences": share_true(words <= _SHORT, starts),
        "middling_sentences": share_true((words >= _MEDIUM_MIN) & (words <= _MEDIUM_MAX), starts),
        "long_sentences": share_true(words >= _LONG, starts),
        "phrase_length_mean": phrases.mean,
        "phrase_length_spread": phrases.std,
        "phrase_length_max": phrases.max,
        "commas_per_sentence": commas.mean,
        "commas_per_sentence_spread": commas.std,
        "commaless_sentences": share_true(sentence_commas == 0, starts),
        "lead_in_commas": share_true(
            comma[phrase_stop[first_phrase]] & (phrase_length[first_phrase] <= _LEAD_IN), starts
        ),
        "comma_and": ratio(count_true(types_among(tokens, AND_OR)[after_types], comma_starts), hundreds_of_words),
        "comma_ing": ratio(count_true(spelling.ending[after_types] == ING, comma_starts), hundreds_of_words),
        "unclosed_sentences": share_true(stops == 0, starts),
        "lower_case_starts": share_true(_in_lower_case(tokens, opener), starts),
        "inner_capitals": ratio(count_true(inner, tokens.token_starts), hundreds_of_words),
        "lower_case_i": ratio(count_true(small_i, tokens.token_starts), hundreds_of_words),
        "repeated_openers": ratio(count_true(repeated, starts), sentences - 1),
        "echoed_openers": ratio(count_true(repeated & (earlier == np.arange(len(opener)) - 1), starts), sentences - 1),
        "opener_length": moments(spelling.length[opener_types], starts).mean,
    }


def _phrases(is_word: np.ndarray, opens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each unbroken run of words within a sentence begins and stops, in tokens."""
    here, before = np.append(is_word, False), np.append(False, is_word)
    return np.flatnonzero(here & (opens | ~before)), np.flatnonzero(before & (opens | ~here))


def _in_lower_case(tokens: Tokens, which: np.ndarray) -> np.ndarray:
    """Whether these tokens begin with a small letter. A script without capitals has no small letters either."""
    lower = (tokens.case[which] == LOWER_CASE) & (tokens.kind[which] == WORD)
    firsts, places = np.unique(tokens.chars[tokens.begin[which[lower]]], return_inverse=True)
    lower[lower] = np.array([first.islower() for first in decode(firsts)], np.bool_)[places]
    return lower
