"""Each term's correlation with each label, summed along the text (after Seeliger et al., PAN 2025)."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from stylometry.features.core.base import Batch, Column, Family, Stream
from stylometry.features.core.trajectory import STRETCH, second_side, sides_of, trajectory, trajectory_columns
from stylometry.features.families.ngrams import Ngrams
from stylometry.features.terms.blocks import tf_idf
from stylometry.features.terms.vocabulary import Vocabulary
from stylometry.runtime.jit import kernel


class Correlation(Family):
    """A step of the running sum is the φ of the terms that end at a token, less the mean step in training.

    Where the classes fall into two sides there is one such sum, and with more than two classes one level for each.
    """

    name = "correlation"
    summary = "Each term's correlation with each label, summed along the text: level, slope, extremes, change points."
    needs_fit = needs_labels = True
    vocabulary: Vocabulary
    phi: np.ndarray  # float32 [channels, terms + 1]; the last term is the unknown one, with φ = 0
    centres: np.ndarray

    def __init__(self, orders: Sequence[int] = (1, 3), terms: int = 50_000, stems: bool = False) -> None:
        self.orders, self.terms, self.stems = orders, terms, stems
        self.classes: Sequence[str] = ("human", "machine")

    @property
    def columns(self) -> Sequence[Column]:
        def lean(name: str) -> str:
            return f"lean of the wording towards {name} texts"

        if sides_of(self.classes) is None:
            return [column for name in self.classes for column in trajectory_columns(f"{name}_", lean(name))]
        many = self.classes if len(self.classes) > 2 else ()
        levels = [trajectory_columns(f"{name}_", lean(name))[0] for name in many]
        return trajectory_columns("", lean(second_side(self.classes))) + levels

    def term_stream(self, batch: Batch) -> Stream:
        return Ngrams().stream(batch, "stems" if self.stems else "word")

    def fit(self, batches: Sequence[Batch]) -> None:
        self.vocabulary, _ = Vocabulary.fit([self.term_stream(batch) for batch in batches], self.orders, self.terms)

    def learn(self, batches: Sequence[Batch], labels: np.ndarray, weights: np.ndarray, classes: Sequence[str]) -> Self:
        sides = sides_of(classes)
        targets = [(labels == k, weights) for k in range(len(classes))] if len(classes) > 2 else []
        if sides is not None:
            targets.insert(0, (sides[labels] == 1, equal_sides(sides[labels], weights)))
        shares = np.column_stack([own / own.sum() for _, own in targets])
        hits = shares * np.column_stack([target for target, _ in targets])
        present, both, uses = np.zeros((3, len(self.vocabulary), len(targets)))
        first = 0
        for batch in batches:
            rows, first = slice(first, first + len(batch)), first + len(batch)
            holds, rates = batch.once((self.vocabulary, "counts"), lambda batch=batch: self._counts(batch))  # type: ignore[misc]
            present += holds @ shares[rows]
            both += holds @ hits[rows]
            uses += rates @ shares[rows]
        prior = hits.sum(axis=0)
        spread = np.sqrt(np.maximum(present * (1 - present) * prior * (1 - prior), 1e-12))
        learned = copy(self)
        learned.classes = list(classes)
        learned.phi = np.pad(((both - present * prior) / spread).T, ((0, 0), (0, 1))).astype(np.float16)
        learned.phi = np.ascontiguousarray(learned.phi, np.float32)
        learned.centres = (learned.phi[:, :-1] * uses.T).sum(axis=1)
        return learned

    def _counts(self, batch: Batch) -> tuple[Any, Any]:
        """[terms, texts]: whether a text holds a term, and how often for each token."""
        from scipy.sparse import csc_matrix

        found, starts = self._found(batch), batch.tokens.token_starts
        holds = tf_idf(found, starts, np.ones(len(self.vocabulary), np.float32)).T
        holds = holds.astype(bool).astype(np.int8)
        positions, orders = np.nonzero(found >= 0)
        texts = np.searchsorted(starts, positions, "right") - 1
        each = (1 / np.diff(starts)[texts]).astype(np.float32)
        return holds, csc_matrix((each, (found[positions, orders], texts)), shape=holds.shape)

    def _found(self, batch: Batch) -> np.ndarray:
        return batch.once(self.vocabulary, lambda: self.vocabulary.find(self.term_stream(batch)))

    def steps(self, batch: Batch, channel: int = 0) -> np.ndarray:
        """float64 [tokens]. The channel is 0 where there are two sides, else the index of a class."""
        return _steps(self._found(batch), self.phi[channel], self.centres[channel])

    def dense(self, batch: Batch) -> np.ndarray:
        starts = batch.tokens.token_starts
        courses = [trajectory(self.steps(batch, channel), starts, STRETCH) for channel in range(len(self.phi))]
        if sides_of(self.classes) is not None:
            courses[1:] = [one[:, :1] for one in courses[1:]]
        return np.hstack(courses)

    def state(self) -> dict[str, Any]:
        learned = {"classes": self.classes, "phi": self.phi.astype(np.float16), "centres": self.centres}
        return self.vocabulary.state() | learned

    def restore(self, state: Mapping[str, Any]) -> None:
        self.vocabulary, self.classes, self.centres = Vocabulary.restored(state), state["classes"], state["centres"]
        self.phi = np.ascontiguousarray(state["phi"], np.float32)
        if self.phi.shape[1] != len(self.vocabulary) + 1:
            raise ValueError("the correlations do not match their terms")


def equal_sides(sides: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` scaled so that both sides weigh the same, and 0 for a text of neither."""
    totals = [max(weights[sides == side].sum(), 1e-12) for side in (0, 1)]
    return weights * np.array([min(totals) / totals[0], min(totals) / totals[1], 0.0])[sides]


@kernel
def _steps(found: np.ndarray, phi: np.ndarray, centre: float) -> np.ndarray:
    steps = np.empty(len(found))
    for i in range(len(found)):
        steps[i] = -centre
        for order in range(found.shape[1]):
            steps[i] += phi[found[i, order]]
    return steps
