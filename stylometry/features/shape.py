"""The `shape` family: lengths of words and sentences, punctuation, capitals and readability."""

from collections.abc import Sequence

import numpy as np

from stylometry.features import shape_marks, shape_sentences, shape_words
from stylometry.features.base import Batch, Column, Family
from stylometry.features.counting import in_order
from stylometry.features.spelling import spell

_COLUMNS = (
    Column("words", "number of words", "count, with numbers and web addresses", "0 or more", "words"),
    *shape_sentences.COLUMNS,
    *shape_words.COLUMNS,
    *shape_marks.COLUMNS,
)


class Shape(Family):
    name = "shape"
    summary = "Word and sentence lengths, punctuation, capitals, word endings and readability."

    @property
    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def dense(self, batch: Batch) -> np.ndarray:
        tokens = batch.tokens
        spelling, marks = spell(tokens), shape_marks.mark_classes(tokens)
        measures = shape_sentences.measure(tokens, spelling, marks)
        measures |= shape_words.measure(tokens, spelling, measures["sentence_length_mean"])
        measures |= shape_marks.measure(tokens, marks)
        measures["words"] = np.diff(tokens.word_starts)
        return in_order(measures, _COLUMNS)
