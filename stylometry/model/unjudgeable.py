"""Texts on which a model's score means nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from stylometry.features.core.counting import previous_uses
from stylometry.model.language import Language
from stylometry.runtime.jit import kernel, unsigned
from stylometry.runtime.versions import of_version
from stylometry.text.tokens import NUMBER, SYMBOL, URL, WORD, Tokens, counts_as_word, encode

_IS_CODE_MARK = np.isin(np.arange(129), encode("{}[]();=<>|\\/+_$@&^"))  # the last stands for all beyond ASCII
# Limits of prose. About one human training text in 200 breaks one of them, mostly an abstract full of formulas.
_MIN_WORD_SHARE = 0.5  # share of tokens
_MAX_NUMBERS = 0.3  # share of words, addresses included
_MAX_CODE_MARKS = 0.22  # share of tokens
_MAX_OPERATORS = 0.09  # share of tokens that are signs or braces
_MIN_VARIETY = 0.2  # share of words that are new within `_MEMORY` words
_MEMORY = 100
_MIN_WORDS_TO_TELL = 20  # with fewer, chance alone can leave out the common words


def _reason_codes(tokens: Tokens, language: Language, min_words: int) -> list[str | None]:
    words, size = np.diff(tokens.word_starts), np.diff(tokens.token_starts)
    plain, numbers, marks, operators, fresh, unspaced_letters = _counts(
        tokens, previous_uses(tokens.word_ids, len(tokens.type_hashes))
    ).T
    not_prose = (plain < _MIN_WORD_SHARE * size) | (numbers > _MAX_NUMBERS * words) | (fresh < _MIN_VARIETY * words)
    not_prose |= (marks > _MAX_CODE_MARKS * size) | (operators > _MAX_OPERATORS * size)
    foreign = language.is_foreign(tokens)
    reasons = [
        ("no_words", words == 0),
        # A long text in a script without spaces has few "words", and must not be called too short.
        ("language", foreign & (unspaced_letters > 2 * max(min_words, _MIN_WORDS_TO_TELL))),
        ("too_short", words < min_words),
        ("not_prose", not_prose & (words >= _MIN_WORDS_TO_TELL // 2)),
        ("language", foreign & (words >= _MIN_WORDS_TO_TELL)),
        (None, np.ones(tokens.size, bool)),
    ]
    return [reasons[i][0] for i in np.argmax([holds for _, holds in reasons], axis=0).tolist()]


_SCREENS = {1: _reason_codes}  # by version, which also covers `Language.is_foreign`


@dataclass(frozen=True)
class Screen:
    """Finds the texts that are too short, not prose, or not in the language of the training texts."""

    language: Language
    min_words: int
    version: int = field(default_factory=lambda: max(_SCREENS))

    def __call__(self, tokens: Tokens) -> list[str | None]:
        """For each text, the code of the reason why it cannot be judged, or None."""
        return _SCREENS[self.version](tokens, self.language, self.min_words)

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> Self:
        of_version(_SCREENS, state["version"], "the screen")
        return cls(Language(**state["language"]), state["min_words"], state["version"])


@kernel
def _counts(tokens: Tokens, previous: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(tokens.token_starts) - 1, 6), np.int64)
    kinds, chars, begin, end = tokens.kind, tokens.chars, tokens.begin, tokens.end
    for text in range(len(counts)):
        plain = numbers = marks = operators = fresh = unspaced_letters = 0
        for t in range(unsigned(tokens.token_starts[text]), unsigned(tokens.token_starts[text + 1])):
            kind, char = kinds[t], chars[unsigned(begin[t])]
            is_mark = (not counts_as_word(kind)) & _IS_CODE_MARK[min(char, len(_IS_CODE_MARK) - 1)]
            plain += kind == WORD
            unspaced_letters += (end[t] - begin[t]) * ((kind == WORD) & (char >= 0xE00))  # Thai and beyond
            numbers += (kind == NUMBER) | (kind == URL)
            marks += is_mark
            operators += is_mark & ((kind == SYMBOL) & (char != 36) | (char >= 123))  # not "$"; braces
        first = tokens.word_starts[text]
        for w in range(first, tokens.word_starts[text + 1]):
            fresh += previous[unsigned(w)] < max(first, w - _MEMORY)
        for column, count in enumerate((plain, numbers, marks, operators, fresh, unspaced_letters)):
            counts[text, column] = count
    return counts
