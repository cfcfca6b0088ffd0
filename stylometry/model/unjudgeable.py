"""Texts on which a model's score means nothing."""

import numpy as np

from stylometry.features.core.counting import previous_uses
from stylometry.model.language import Language
from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.tokens import NUMBER, SYMBOL, URL, WORD, Tokens, counts_as_word, encode

_IS_CODE_MARK = np.isin(np.arange(129), encode("{}[]();=<>|\\/+_$@&^"))  # the last stands for all beyond ASCII
# Limits of prose. About one human training text in 200 passes one of them, mostly an abstract full of formulas.
_LEAST_WORDS = 0.5  # share of tokens
_MOST_NUMBERS = 0.3  # share of words, addresses included
_MOST_CODE_MARKS = 0.22  # share of tokens
_MOST_OPERATORS = 0.09  # share of tokens that are signs or braces
_LEAST_VARIETY = 0.2  # share of words that are new within `_MEMORY` words
_MEMORY = 100
_FEWEST_WORDS = 20  # with fewer, chance alone can leave out the common words


def screen(tokens: Tokens, language: Language, min_words: int) -> list[str | None]:
    """For each text, the code of the reason why it cannot be judged, or None."""
    words, size = np.diff(tokens.word_starts), np.diff(tokens.token_starts)
    plain, numbers, marks, operators, fresh, letters = _counts(
        tokens, previous_uses(tokens.word_ids, len(tokens.type_hashes))
    ).T
    not_prose = (plain < _LEAST_WORDS * size) | (numbers > _MOST_NUMBERS * words) | (fresh < _LEAST_VARIETY * words)
    not_prose |= (marks > _MOST_CODE_MARKS * size) | (operators > _MOST_OPERATORS * size)
    foreign = language.is_foreign(tokens)
    reasons = [
        ("no_words", words == 0),
        (
            "language",
            foreign & (letters > 2 * max(min_words, _FEWEST_WORDS)),
        ),  # a script without spaces makes few "words" of a long text
        ("too_short", words < min_words),
        ("not_prose", not_prose & (words >= _FEWEST_WORDS // 2)),
        ("language", foreign & (words >= _FEWEST_WORDS)),
        (None, np.ones(tokens.size, bool)),
    ]
    return [reasons[i][0] for i in np.argmax([holds for _, holds in reasons], axis=0).tolist()]


@kernel
def _counts(tokens: Tokens, previous: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(tokens.token_starts) - 1, 6), np.int64)
    kinds, chars, begin, end = tokens.kind, tokens.chars, tokens.begin, tokens.end
    for text in range(len(counts)):
        plain = numbers = marks = operators = fresh = far_letters = 0
        for t in range(unsigned(tokens.token_starts[text]), unsigned(tokens.token_starts[text + 1])):
            kind, char = kinds[t], chars[unsigned(begin[t])]
            is_mark = (not counts_as_word(kind)) & _IS_CODE_MARK[min(char, len(_IS_CODE_MARK) - 1)]
            plain += kind == WORD
            far_letters += (end[t] - begin[t]) * ((kind == WORD) & (char >= 0xE00))  # Thai and beyond
            numbers += (kind == NUMBER) | (kind == URL)
            marks += is_mark
            operators += is_mark & ((kind == SYMBOL) & (char != 36) | (char >= 123))  # not "$"; braces
        first = tokens.word_starts[text]
        for w in range(first, tokens.word_starts[text + 1]):
            fresh += previous[unsigned(w)] < max(first, w - _MEMORY)
        for column, count in enumerate((plain, numbers, marks, operators, fresh, far_letters)):
            counts[text, column] = count
    return counts
