"""A sparse block: the TF-IDF of the terms of one stream."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch, Family
from stylometry.features.terms.vocabulary import Vocabulary
from stylometry.runtime.jit import kernel, unsigned

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MOST_TERMS = 100_000
WEIGHTINGS = ("damped", "plain", "frequency")


class Block:
    vocabulary: Vocabulary
    idf: np.ndarray

    def __init__(
        self,
        family: Family,
        view: str,
        orders: Sequence[int] = (1, 1),
        terms: int = 30_000,
        weighting: str = "damped",
        scale: float = 1.0,
    ) -> None:
        if weighting not in WEIGHTINGS:
            raise StylometryError(f"The weighting of {family.name}.{view} must be one of {', '.join(WEIGHTINGS)}.")
        self.weighting, self.scale = weighting, scale
        if view not in family.views:
            offered = ", ".join(family.views) or "none"
            raise StylometryError(f"The family {family.name} has no view {view!r}. It offers: {offered}.")
        if len(orders) != 2 or not 1 <= orders[0] <= orders[1] or not 1 <= terms <= MOST_TERMS:
            raise StylometryError(
                f"The block {family.name}.{view} needs orders = [shortest, longest] and 1 to {MOST_TERMS} terms."
            )
        self.family, self.view, self.orders, self.terms = family, view, tuple(orders), terms

    def fit(self, batches: Sequence[Batch]) -> None:
        streams = [self.family.stream(batch, self.view) for batch in batches]
        self.vocabulary, holders = Vocabulary.fit(streams, self.orders, self.terms)
        self.idf = (np.log((1 + sum(map(len, batches))) / (1 + holders)) + 1).astype(np.float32)

    def transform(self, batch: Batch) -> "csr_matrix":
        """float32 [texts, terms]: (1 + ln count) × idf, in rows of length `scale`. Indices are not sorted."""
        stream = self.family.stream(batch, self.view)
        found, damped = self.vocabulary.find(stream), self.weighting == "damped"
        rows = tf_idf(found, stream.starts, self.idf) if damped else self._undamped(found, np.diff(stream.starts))
        if self.scale != 1:
            rows.data *= self.scale
        return rows

    def _undamped(self, found: np.ndarray, lengths: np.ndarray) -> "csr_matrix":
        """Where "plain", count × idf with each row scaled to length 1; where "frequency", count / positions."""
        from scipy.sparse import csr_matrix

        known, texts = found >= 0, np.arange(len(lengths))
        places = np.repeat(texts, lengths)[np.nonzero(known)[0]], found[known]
        rows = csr_matrix((np.ones(len(places[0]), np.float32), places), shape=(len(texts), len(self.idf)))
        owner = np.repeat(texts, np.diff(rows.indptr))
        if self.weighting == "plain":
            rows.data *= self.idf[rows.indices]
            lengths = np.sqrt(np.bincount(owner, rows.data**2, len(texts)))
        rows.data /= lengths[owner]
        return rows

    def state(self) -> dict[str, Any]:
        return {**self.vocabulary.state(), "idf": self.idf}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.vocabulary, self.idf = Vocabulary.restored(state), state["idf"].astype(np.float32)
        if len(self.idf) != len(self.vocabulary):
            raise ValueError("a block's arrays differ in length")


def tf_idf(found: np.ndarray, starts: np.ndarray, idf: np.ndarray) -> "csr_matrix":
    """The rows for runs of what `Vocabulary.find` gave."""
    from scipy.sparse import csr_matrix

    return csr_matrix(_tf_idf(found.ravel(), starts * found.shape[1], idf), shape=(len(starts) - 1, len(idf)))


@kernel
def _tf_idf(found: np.ndarray, starts: np.ndarray, idf: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, terms = np.empty(len(found), np.float32), np.empty(len(found) + 1, np.int32)
    rows, counts = np.zeros(len(starts), np.int32), np.zeros(len(idf), np.int32)
    known, damped = np.empty(len(found) + 1, np.int32), np.empty(64, np.float32)
    for count in range(1, len(damped)):
        damped[count] = 1 + np.log(count)
    size = 0
    for text in range(len(starts) - 1):
        # Each list is written at its end, which then moves on or not: a branch here would be mispredicted.
        uses = 0
        for i in range(unsigned(starts[text]), unsigned(starts[text + 1])):
            known[unsigned(uses)] = found[i]
            uses += found[i] >= 0
        for i in range(uses):
            term, count = known[i], counts[unsigned(known[i])]
            terms[unsigned(size)], counts[unsigned(term)] = term, count + 1
            size += count == 0
        own_terms, own_values, squares = terms[rows[text] : size], values[rows[text] : size], 0.0
        for i in range(len(own_terms)):
            term = own_terms[i]
            count, counts[unsigned(term)] = counts[unsigned(term)], 0
            frequency = damped[unsigned(count)] if count < len(damped) else 1 + np.log(count)
            value = np.float32(frequency * idf[unsigned(term)])
            own_values[i] = value
            squares += float(value * value)
        scale = 1 / np.sqrt(squares)
        for i in range(len(own_values)):
            own_values[i] *= scale
        rows[text + 1] = size
    return values[:size], terms[:size], rows
