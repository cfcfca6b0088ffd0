"""Learning the common words by which a model knows the language of its training texts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Batch
from stylometry.features.core.origins import shared_types
from stylometry.model.language import Language
from stylometry.text.tokens import WORD

_COMMON_WORDS = 300  # they make up about half of English prose
_ENOUGH_WORDS = 200_000  # in a smaller set, most of the common words are topics that new texts will not have


def fit_language(name: str, batches: Sequence[Batch]) -> Language:
    counts: Counter[str] = Counter()
    shared = shared_types(batches)  # the words are saved in the model file
    for tokens in (batch.tokens for batch in batches):
        uses = np.bincount(tokens.type_ids) * (tokens.kind[tokens.type_tokens] == WORD)
        uses *= np.isin(tokens.type_hashes, shared)
        for number in np.argsort(-uses, kind="stable")[: 4 * _COMMON_WORDS]:
            if uses[number]:
                first = tokens.type_tokens[number]
                counts[tokens.string(first, first + 1, lower=True)] += int(uses[number])
    words = [word for word, _ in counts.most_common(_COMMON_WORDS)]
    reliable = Language(name, words if counts.total() > _ENOUGH_WORDS else words[: _COMMON_WORDS // 10], 0.0)
    shares = np.nan_to_num(np.concatenate([reliable.shares(batch.tokens) for batch in batches]))
    return Language(name, words, float(np.median(shares)))
