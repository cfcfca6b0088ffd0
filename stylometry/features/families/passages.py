"""A score for each sentence from a linear model of single sentences, and the shape of those scores along the text."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.trajectory import STRETCH, second_side, sides_of, trajectory, trajectory_columns
from stylometry.features.core.windows import sentences
from stylometry.features.families.correlation import equal_sides
from stylometry.features.families.ngrams import Ngrams
from stylometry.features.terms.blocks import Block
from stylometry.features.terms.svm_solver import descend

_ORDERS = {"word": (1, 2), "skeleton": (1, 3), "echoes": (1, 3), "glue": (2, 3)}
_REGULARISATION, _PASSES = 0.05, 4  # of the SVM


class Passages(Family):
    name = "passages"
    summary = "How machine-like each sentence is, and the course of that along the text."
    needs_fit = needs_labels = True
    weights: np.ndarray  # of the terms of all blocks, then the bias

    def __init__(self, terms: int = 25_000) -> None:
        self.source = Ngrams()
        self.blocks = {view: Block(self.source, view, orders, terms) for view, orders in _ORDERS.items()}
        self.side = "machine"

    @property
    def columns(self) -> Sequence[Column]:
        return trajectory_columns("", f"likeness of single sentences to {self.side} ones")

    def fit(self, batches: Sequence[Batch]) -> None:
        self.source.fit(batches)
        for block in self.blocks.values():
            block.fit(batches)

    def _terms(self, batch: Batch) -> Any:
        from scipy.sparse import hstack

        def joined() -> Any:
            single = sentences(batch)
            return hstack([block.transform(single) for block in self.blocks.values()], format="csr")

        return batch.once(self.source, joined)

    def learn(self, batches: Sequence[Batch], labels: np.ndarray, weights: np.ndarray, classes: Sequence[str]) -> Self:
        from scipy.sparse import vstack

        sides = sides_of(classes)
        if sides is None:
            raise StylometryError("The family passages needs two classes, or human and machine ones. Take it out.")
        counts = np.concatenate([np.diff(batch.tokens.text_sentences) for batch in batches])
        side = np.repeat(sides[labels], counts)
        weight = equal_sides(side, np.repeat(weights, counts))
        terms = vstack([self._terms(batch) for batch in batches], format="csr")
        costs = _REGULARISATION * weight / weight[weight > 0].mean()
        found = descend(terms, side == 1, costs, np.ones(terms.shape[1]), _PASSES, seed=0)
        learned = copy(self)
        learned.side, learned.weights = second_side(classes), np.append(*found).astype(np.float16)
        return learned

    def dense(self, batch: Batch) -> np.ndarray:
        weights, tokens = self.weights.astype(np.float64), batch.tokens
        scores = self._terms(batch) @ weights[:-1] + weights[-1]
        return trajectory(np.repeat(scores, np.diff(tokens.sentence_starts)), tokens.token_starts, STRETCH)

    def state(self) -> dict[str, Any]:
        blocks: dict[str, Any] = {view: block.state() | {"names": []} for view, block in self.blocks.items()}
        return {"source": self.source.state(), "blocks": blocks, "side": self.side, "weights": self.weights}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.source.restore(state["source"])
        self.side, self.weights = state["side"], state["weights"]
        for view, block in self.blocks.items():
            block.restore(state["blocks"][view])
