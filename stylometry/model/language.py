"""Whether a text is in the language of the training texts, judged by the most common words of those texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylometry.features.core.counting import ratio, run_lengths, tally
from stylometry.text.hashing import hash_strings, positions_in
from stylometry.text.tokens import Tokens

# A text is foreign below this part of the usual share of common words. English prose in the training corpora,
# abstracts and pupils' essays included, hardly ever falls under half; other languages rarely reach a third.
_FOREIGN_BELOW = 0.38
_MAX_FROM_ONE_WORD = 0.03  # of a text's words, so that a foreign "a", "in" or "de" cannot pass it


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
        words = run_lengths(tokens.word_starts)
        return ratio(np.minimum(counts[:, 1:], np.maximum(_MAX_FROM_ONE_WORD * words, 2)[:, None]).sum(axis=1), words)

    def is_foreign(self, tokens: Tokens) -> np.ndarray:
        if self.name == "any":
            return np.zeros(tokens.size, bool)
        return self.shares(tokens) < _FOREIGN_BELOW * self.usual_share
