"""The part of `shape` that counts punctuation."""

import numpy as np

from stylometry.features.core.base import Column
from stylometry.features.core.counting import per_100_words, quotient
from stylometry.runtime.jit import kernel, unsigned, wide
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
_CLASS_OF_FIRST = np.zeros(_FIRSTS.max() + 1, np.uint8)  # by code point, and 0 for the characters that are not listed
_CLASS_OF_FIRST[_FIRSTS] = [_CLASS[name] for name, _, firsts in _MARKS for _ in firsts] + [_CLOSER] * 3
_FULL_STOP, _QUESTION, _EXCLAMATION = _CLASS["full_stops"], _CLASS["question_marks"], _CLASS["exclamation_marks"]
_ELLIPSIS, _REPEATED = _CLASS["ellipses"], _CLASS["repeated_marks"]
_OTHER_MARK, _OTHER_SYMBOL = _CLASS["other_marks"], _CLASS["other_symbols"]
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
_ALL_MARKS, _KINDS, _FIRST_RATE = range(3)  # places in `COLUMNS`


def measure(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The values of `COLUMNS`, and the class of each token (uint8), which is 0 for a word."""
    values, classes = np.zeros((tokens.size, len(COLUMNS))), np.zeros(len(tokens.kind), np.uint8)
    arrays = tokens.chars, tokens.begin, tokens.end, tokens.kind, tokens.token_starts, tokens.word_starts
    _count_marks(*arrays, _CLASS_OF_FIRST, classes, values)
    return values, classes


@kernel
def _count_marks(
    chars: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    kind: np.ndarray,
    token_starts: np.ndarray,
    word_starts: np.ndarray,
    class_of_first: np.ndarray,
    classes: np.ndarray,
    values: np.ndarray,
) -> None:
    for text in range(len(values)):
        for t in range(unsigned(token_starts[text]), unsigned(token_starts[text + 1])):
            if counts_as_word(kind[t]):
                continue
            first = chars[unsigned(begin[t])]
            mark = wide(class_of_first[first if first < len(class_of_first) else unsigned(0)])
            if mark == 0:
                mark = _OTHER_SYMBOL if kind[t] == SYMBOL else _OTHER_MARK
            elif (end[t] - begin[t] > 1) & ((mark == _FULL_STOP) | (mark == _QUESTION) | (mark == _EXCLAMATION)):
                mark = _ELLIPSIS if mark == _FULL_STOP else _REPEATED
            classes[t] = mark
            values[text, _ALL_MARKS] += kind[t] == PUNCTUATION
            if mark != _CLOSER:
                values[text, _FIRST_RATE + mark - 1] += 1
        hundreds_of_words = (word_starts[text + 1] - word_starts[text]) / 100
        values[text, _ALL_MARKS] = quotient(values[text, _ALL_MARKS], hundreds_of_words)
        for column in range(_FIRST_RATE, values.shape[1]):
            values[text, _KINDS] += values[text, column] > 0
            values[text, column] = quotient(values[text, column], hundreds_of_words)
