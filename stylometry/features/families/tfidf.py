"""A text's TF-IDF weights, summed up in a few columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.counting import moments
from stylometry.features.families.ngrams import Ngrams
from stylometry.features.terms.blocks import Block, TermCount

_COLUMNS = (
    Column("mean", "weight of a typical word", "mean TF-IDF of the known words in the text", min_words=50),
    Column("spread", "spread of the weights of the words", "standard deviation of those weights", min_words=50),
    Column("max", "weight of the most telling word", "greatest of those weights", min_words=50),
)


class TfIdf(Family):
    name = "tfidf"
    summary = "The weights of a text's words, as count × idf scaled to length 1: their mean, spread and maximum."
    needs_fit = True
    parts = {"ngrams": 1}

    def __init__(self, terms: TermCount = 20_000) -> None:
        self._block = Block(Ngrams(), "words_only", (1, 1), terms, "plain", 1.0)

    @property
    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def fit(self, batches: Sequence[Batch]) -> None:
        self._block.fit(batches)

    def dense(self, batch: Batch) -> np.ndarray:
        rows = self._block.rows(batch)
        weights = moments(rows.data, rows.indptr.astype(np.int64))
        return np.column_stack([weights.mean, weights.std, weights.max])

    def state(self) -> dict[str, Any]:
        return self._block.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        self._block.restore(state)
