"""The part of `shape` that counts punctuation."""

import numpy as np

from stylometry.features.core.base import Column
from stylometry.features.core.counting import Measures, per_100_words, ratio, tally
from stylometry.text.hashing import positions_in
from stylometry.text.tokens import PUNCTUATION, SYMBOL, Tokens, counts_as_word, encode

# Column name, what it is called, and the characters that begin such a token. A pair of brackets counts once.
_MARKS = (
    ("full_stops", "full stops", ".。।۔"),
    ("question_marks", "question marks", "?؟"),
    ("exclamation_marks", "exclamation marks", "!"),
    ("ellipses", "ellipses (...)", "…"),
    ("repeated_marks", "doubled question or exclamation marks", ""),
    ("commas", "commas", ",،、"),
    ("semicolons", "semicolons", ";؛"),
    ("colons", "colons", ":"),
    ("dashes", "dashes", "—"),
    ("hyphens", "hyphens outside words", "-"),
    ("double_quotes", "double quotation marks", '"'),
    ("single_quotes", "single quotation marks", "'"),
    ("parentheses", "parentheses", "("),
    ("brackets", "square and curly brackets", "[{"),
    ("slashes", "slashes", "/\\"),
    ("ampersands", "ampersands", "&"),
    ("percent_signs", "percent signs", "%"),
    ("currency_signs", "currency signs", "$£€¥₽₹"),
    ("asterisks", "asterisks", "*"),
    ("maths_signs", "mathematical signs", "+=<>±×÷^~"),
    ("other_marks", "other punctuation marks", ""),
    ("other_symbols", "other symbols, such as emoji", ""),
)
_CLASS = {name: number for number, (name, _, _) in enumerate(_MARKS, 1)}  # 0 is for words
_CLOSER = len(_MARKS) + 1  # the class of closing brackets, which have no column
_FIRSTS = encode("".join(firsts for _, _, firsts in _MARKS) + ")]}")
_FIRST_CLASSES = np.array([_CLASS[name] for name, _, firsts in _MARKS for _ in firsts] + [_CLOSER] * 3)
_QUOTED_RUNS = {"ellipses": ("...",), "repeated_marks": ("!!", "!!!", "??", "???")}

COMMA = _CLASS["commas"]
LAST_STOP = _CLASS["repeated_marks"]  # the classes from 1 to this one can close a sentence

COLUMNS = (
    per_100_words("punctuation", "punctuation", min_words=50),
    Column(
        "punctuation_kinds",
        "number of different kinds of mark and symbol",
        "count",
        "0 to 22",
        "kinds",
        min_words=100,
        kind="count",
    ),
    *(per_100_words(name, what, quotes=_QUOTED_RUNS.get(name, tuple(firsts))) for name, what, firsts in _MARKS),
)


def mark_classes(tokens: Tokens) -> np.ndarray:
    """int32 [types]: the class of each mark or symbol, and 0 for a word."""
    marks = np.flatnonzero(~counts_as_word(tokens.kind[tokens.type_tokens]))
    first = tokens.type_tokens[marks]
    of_mark = np.where(tokens.kind[first] == SYMBOL, _CLASS["other_symbols"], _CLASS["other_marks"])
    position = positions_in(_FIRSTS, tokens.chars[tokens.begin[first]])
    of_mark[position >= 0] = _FIRST_CLASSES[position[position >= 0]]
    is_run = tokens.end[first] - tokens.begin[first] > 1
    asks_or_exclaims = (of_mark == _CLASS["question_marks"]) | (of_mark == _CLASS["exclamation_marks"])
    of_mark[is_run & (of_mark == _CLASS["full_stops"])] = _CLASS["ellipses"]
    of_mark[is_run & asks_or_exclaims] = _CLASS["repeated_marks"]
    classes = np.zeros(len(tokens.type_tokens), np.int32)
    classes[marks] = of_mark
    return classes


def measure(tokens: Tokens, classes: np.ndarray) -> Measures:
    hundreds_of_words = np.diff(tokens.word_starts) / 100
    counts = tally(tokens.type_ids, tokens.token_starts, classes, _CLOSER + 1)[:, 1:_CLOSER]
    is_mark = (tokens.kind[tokens.type_tokens] == PUNCTUATION).astype(np.int32)
    return {
        "punctuation": ratio(tally(tokens.type_ids, tokens.token_starts, is_mark, 2)[:, 1], hundreds_of_words),
        "punctuation_kinds": np.count_nonzero(counts, axis=1),
        **dict(zip(_CLASS, ratio(counts.T, hundreds_of_words), strict=True)),
    }
