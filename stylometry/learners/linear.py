"""Linear learners. They keep their weights alike, and so explain themselves alike."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from stylometry.features.terms.svm_solver import descend
from stylometry.learners.base import Learner


class LinearSvm(Learner):
    """A linear SVM, one class against the rest.

    With `bayes` above 0, each term is first scaled by its naive Bayes log-count ratio to that power (Wang and Manning,
    2012). Dense columns are standardised. Either scaling is folded into the weights. Of two classes, an error on
    the first costs `caution` times as much, which spends the fit on the low false-positive rates that verdicts use.
    With `passes`, sparse blocks are fitted by so many passes of our own descent, which copies nothing.
    """

    default_inputs: ClassVar[tuple[str, ...]] = ("sparse",)
    default_each = True
    _DEFAULTS: ClassVar[dict[str, Any]] = {"C": 0.3, "dual": False, "tol": 1e-2}
    _DESCENDS: ClassVar[bool] = True
    _BAYES_SMOOTHING = 2.0  # texts

    def _solver(self, settings: dict[str, Any], seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(random_state=seed, **settings)

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        settings = self._DEFAULTS | self.settings
        bayes, centre, scale = settings.pop("bayes", 0), np.zeros(x.shape[1]), np.ones(x.shape[1])
        if isinstance(x, np.ndarray):
            known = np.isfinite(x)
            centre = np.where(known, x, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
            x = np.where(known, x - centre, 0)
            scale = 1 / (np.where(x.any(axis=0), x.std(axis=0), 1) * np.sqrt(x.shape[1]))
            self.state["centre"] = centre
        caution = settings.pop("caution", 1)
        costs = weights * np.where(labels == 0, caution, 1) * 2 / (1 + caution) if labels.max() == 1 else weights
        passes = settings.pop("passes", 0) if self._DESCENDS else 0
        if passes and (isinstance(x, np.ndarray) or set(self.settings) - {"C", "bayes", "caution", "passes"}):
            raise ValueError("`passes` is for sparse blocks, and goes with `C`, `bayes` and `caution` alone.")
        targets = [labels == k for k in range(labels.max() + 1)]
        columns = []
        for target in targets[1:] if len(targets) == 2 else targets:
            if bayes and not isinstance(x, np.ndarray):
                scale = self._log_count_ratio(x, target, weights) ** bayes
            if passes:
                columns.append(np.append(*descend(x, target, settings["C"] * costs, scale, passes, seed)))
                continue
            if isinstance(x, np.ndarray):
                scaled = x * scale
            else:
                scaled = type(x)((x.data * scale[x.indices], x.indices, x.indptr), shape=x.shape)
            svm = self._solver(settings, seed).fit(scaled, target, costs)
            own = svm.coef_[0] * scale
            columns.append(np.append(own, np.ravel(svm.intercept_)[0] - own @ centre))
        stacked = np.column_stack(columns)
        # Three digits of a term's weight are plenty, and halve the model file.
        kept = np.float64 if isinstance(x, np.ndarray) else np.float16
        self.state |= {"weights": stacked[:-1].astype(kept), "bias": stacked[-1]}
        return self

    def _log_count_ratio(self, x: Any, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
        holds = type(x)((np.ones(x.nnz, np.float32), x.indices, x.indptr), shape=x.shape)
        inside, outside = (holds.T @ np.column_stack([weights * target, weights * ~target])).T
        # Each side is brought to the size of the smaller, so that the smoothing weighs the same in both.
        size = min(inside.sum(), outside.sum())
        inside, outside = (side * size / max(side.sum(), 1e-9) + self._BAYES_SMOOTHING for side in (inside, outside))
        return np.abs(np.log(inside / outside))

    @cached_property
    def weights(self) -> np.ndarray:
        """[columns, width]."""
        return self.state["weights"].astype(np.float64 if "centre" in self.state else np.float32)

    def margins(self, x: Any) -> np.ndarray:
        if isinstance(x, np.ndarray):
            x = np.where(np.isfinite(x), x, self.state["centre"])
            return np.einsum("tc,cw->tw", x, self.weights) + self.state["bias"]  # BLAS would round by batch position
        return self.margins_of_blocks([x])

    def margins_of_blocks(self, blocks: Sequence[Any]) -> np.ndarray:
        parts = np.split(self.weights, np.cumsum([block.shape[1] for block in blocks])[:-1])
        return sum((block @ part for block, part in zip(blocks, parts, strict=True)), self.state["bias"])

    def contributions(self, x: Any) -> np.ndarray | None:
        if not isinstance(x, np.ndarray):
            return None  # too wide to hold: multiply a row by `weights`
        centre = self.state["centre"]
        parts = np.where(np.isfinite(x), x - centre, 0)[:, None, :] * self.weights.T
        baseline = np.broadcast_to((centre @ self.weights + self.state["bias"])[:, None], (*parts.shape[:2], 1))
        return np.concatenate([parts, baseline], axis=2)


class Logistic(LinearSvm):
    """Logistic regression, one class against the rest."""

    default_inputs, default_each = ("dense", "margins"), False
    _DEFAULTS = {"C": 1.0, "max_iter": 300}
    _DESCENDS = False

    def _solver(self, settings: dict[str, Any], seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(random_state=seed, **settings)


class Formula(LinearSvm):
    """Learns nothing: the margin is the sum of `slopes` × (column − `centres`), with one of each for every column."""

    default_inputs, default_each = ("dense",), False

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        slopes, centres = (np.array(self.settings.get(key, ()), np.float64) for key in ("slopes", "centres"))
        if not isinstance(x, np.ndarray) or labels.max() != 1:
            raise ValueError("a formula tells two classes apart, by dense columns.")
        if set(self.settings) != {"slopes", "centres"} or not slopes.shape == centres.shape == x.shape[1:]:
            raise ValueError(f"a formula takes `slopes` and `centres`, each a list of {x.shape[1]}.")
        self.state = {"weights": slopes[:, None], "centre": centres, "bias": np.array([-slopes @ centres])}
        return self
