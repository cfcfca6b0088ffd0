"""How surprising each token is to n-gram language models of human and of machine text."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch, Column, Family, Stream
from stylometry.features.core.counting import moments, ratio
from stylometry.features.core.trajectory import STRETCH, second_side, sides_of, trajectory, trajectory_columns
from stylometry.features.families.ngrams import Ngrams
from stylometry.features.families.surprisal.ngram_model import (
    add_counts,
    estimate,
    link_terms,
    longest_terms,
    surprisals,
    token_surprisals,
)
from stylometry.features.terms.vocabulary import Vocabulary

_UNITS = {
    "word": "wording",
    "chars": "spelling and wording",
    "skeleton": "sentence frames",
    "vocabulary": "choice of words",
}
_VIEWS = {"vocabulary": "word"}  # a second model of the words: at order 1 it shows how much the first owes to context
_DEFAULT_MODELS = {"word": {"order": 3, "terms": 150_000}, "chars": {"order": 5, "terms": 80_000}}
_MOMENTS = {
    "mean": ("unexpectedness of the {}", "mean surprisal of a token, in nats"),
    "spread": ("variation in the unexpectedness of the {}", "its standard deviation"),
    "skew": ("weight of rare surprises in the {}", "its skewness"),
    "change": ("word-to-word change in the unexpectedness of the {}", "its mean absolute first difference"),
    "persistence": ("clustering of surprises in the {}", "its autocorrelation at lag 1"),
}


class Surprisal(Family):
    """One language model for each side, or for each class where the classes have no sides.

    `models` maps a view of `ngrams` to its `order` and number of `terms`. `prior` is the smoothing, in tokens.
    """

    name = "surprisal"
    summary = "Token surprisal under a human and a machine n-gram language model: moments, differences, their ratio."
    needs_fit = needs_labels = True

    def __init__(self, models: Mapping[str, Mapping[str, int]] = _DEFAULT_MODELS, prior: float = 50.0) -> None:
        for view, settings in models.items():
            if view not in _UNITS or set(settings) != {"order", "terms"} or min(settings.values()) < 1 or prior <= 0:
                raise StylometryError(
                    f"surprisal.models.{view} must be one of {', '.join(_UNITS)}, with order, terms and prior above 0."
                )
        self.models, self.prior, self.source = models, prior, Ngrams()
        self.classes: Sequence[str] = ("human", "machine")
        self.vocabularies: dict[str, Vocabulary] = {}
        self.tables: dict[str, np.ndarray] = {}
        self._links: dict[str, np.ndarray] = {}

    @property
    def _names(self) -> Sequence[str]:
        return self.classes if len(self.classes) == 2 or sides_of(self.classes) is None else ("human", "machine")

    @property
    def columns(self) -> Sequence[Column]:
        columns = []
        for view in self.models:
            unit = _UNITS[view]
            if len(self._names) > 2:
                formula = "mean surprisal under all classes' models, less that under this one's"
                columns += [
                    Column(f"{view}_{name}_lead", f"fit of the {unit} to {name} texts", formula, "any")
                    for name in self._names
                ]
                continue
            for name in self._names:
                columns += [
                    Column(f"{view}_{name}_{moment}", meaning.format(f"{unit} against {name} texts"), formula, "any")
                    for moment, (meaning, formula) in _MOMENTS.items()
                ]
            second = second_side(self.classes)
            formula = "mean surprisal under the first model / that under the second"
            columns.append(Column(f"{view}_ratio", f"relative fit of the {unit} to {second} texts", formula, "above 0"))
            columns += trajectory_columns(f"{view}_lead_", f"likeness of the {unit} to {second} texts")
        return columns

    def fit(self, batches: Sequence[Batch]) -> None:
        self.source.fit(batches)
        for view, settings in self.models.items():
            streams = [self._stream(batch, view) for batch in batches]
            self.vocabularies[view], _ = Vocabulary.fit(streams, (1, settings["order"]), settings["terms"], named=False)
            self._links[view] = link_terms(self.vocabularies[view], streams)

    def learn(self, batches: Sequence[Batch], labels: np.ndarray, weights: np.ndarray, classes: Sequence[str]) -> Self:
        learned = copy(self)
        learned.classes, learned.tables, learned._links = list(classes), {}, {}
        sides = sides_of(classes)
        sides = labels if sides is None else sides[labels]
        weights = weights / weights[weights > 0].mean()
        for view, vocabulary in self.vocabularies.items():
            counts, first = np.zeros((len(vocabulary) + 1, len(learned._names))), 0
            for batch in batches:
                rows, first = slice(first, first + len(batch)), first + len(batch)
                add_counts(*self._found(batch, view), sides[rows], weights[rows], counts)
            learned.tables[view] = estimate(counts, self._links[view], self.prior)
        return learned

    def _stream(self, batch: Batch, view: str) -> Stream:
        return self.source.stream(batch, _VIEWS.get(view, view))

    def _found(self, batch: Batch, view: str) -> tuple[np.ndarray, np.ndarray]:
        vocabulary, stream = self.vocabularies[view], self._stream(batch, view)
        return batch.once(vocabulary, lambda: longest_terms(vocabulary, stream)), stream.starts

    def of_tokens(self, batch: Batch, view: str) -> np.ndarray:
        """float64 [sides, tokens]."""
        tokens, (found, starts) = batch.tokens, self._found(batch, view)
        if view == "chars":
            return surprisals(found, starts, self.tables[view], tokens.token_starts, tokens.end)
        return token_surprisals(self.tables[view].take(found, axis=0), starts)

    def dense(self, batch: Batch) -> np.ndarray:
        starts, parts = batch.tokens.token_starts, []
        for view in self.models:
            values = self.of_tokens(batch, view)
            sides = [moments(side, starts) for side in values]
            if len(sides) > 2:
                means = np.column_stack([side.mean for side in sides])
                parts.append(means.mean(axis=1, keepdims=True) - means)
            else:
                parts += [
                    getattr(side, "std" if moment == "spread" else moment) for side in sides for moment in _MOMENTS
                ]
                parts += [ratio(sides[0].mean, sides[1].mean), trajectory(values[0] - values[1], starts, STRETCH)]
        return np.column_stack(parts)

    def state(self) -> dict[str, Any]:
        models = {view: self.vocabularies[view].state() | {"tables": self.tables[view]} for view in self.models}
        return {"classes": self.classes, "source": self.source.state(), "models": models}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.classes = state["classes"]
        self.source.restore(state["source"])
        for view, model in state["models"].items():
            self.vocabularies[view], self.tables[view] = Vocabulary.restored(model), model["tables"]
            if self.tables[view].shape != (len(self.vocabularies[view]) + 1, 2, len(self._names)):
                raise ValueError("a language model does not match its terms")
