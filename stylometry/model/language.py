"""Whether a text is prose in the language of the training texts. Both are judged by those texts' commonest words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylometry.features.core.counting import ratio, tally
from stylometry.text.hashing import hash_strings, positions_in
from stylometry.text.tokens import WORD, Tokens

_COMMON_WORDS = 300
# A text is foreign below this part of the usual share of common words. English prose in the training corpora,
# abstracts and pupils' essays included, hardly ever falls under half; other languages rarely reach a third.
_FOREIGN_BELOW = 0.38
_MOST_FROM_ONE_WORD = 0.03  # of a text's words, so that a foreign "a", "in" or "de" cannot pass it


@dataclass(frozen=True)
class Language:
    name: str  # "auto": whatever the training texts were in; "any": never checked
    words: list[str]
    usual_share: float

    @cached_property
    def _hashes(self) -> np.ndarray:
        return hash_strings(self.words)

    def shares(self, tokens: Tokens) -> np.ndarray:
        """The share of each text's words that are common ones."""
        classes = positions_in(self._hashes, tokens.type_hashes) + 1
        counts = tally(tokens.word_ids, tokens.word_starts, classes, len(self.words) + 1)
        words = np.diff(tokens.word_starts)
        return ratio(np.minimum(counts[:, 1:], np.maximum(_MOST_FROM_ONE_WORD * words, 2)[:, None]).sum(axis=1), words)

    def is_foreign(self, tokens: Tokens) -> np.ndarray:
        if self.name == "any":
            return np.zeros(tokens.size, bool)
        return self.shares(tokens) < _FOREIGN_BELOW * self.usual_share


def fit_language(name: str, batches: Sequence[Tokens]) -> Language:
    counts: Counter[str] = Counter()
    for tokens in batches:
        uses = np.bincount(tokens.type_ids) * (tokens.kind[tokens.type_tokens] == WORD)
        for number in np.argsort(-uses, kind="stable")[: 4 * _COMMON_WORDS]:
            if uses[number]:
                first = tokens.type_tokens[number]
                counts[tokens.string(first, first + 1, lower=True)] += int(uses[number])
    words = [word for word, _ in counts.most_common(_COMMON_WORDS)]
    # In a small set the later words are topics that new texts lack, so the usual share is taken from the first alone.
    plenty = counts.total() > 200_000
    unfitted = Language(name, words if plenty else words[: _COMMON_WORDS // 10], 0.0)
    shares = np.nan_to_num(np.concatenate([unfitted.shares(tokens) for tokens in batches]))
    return Language(name, words, float(np.median(shares)))
