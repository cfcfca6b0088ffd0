"""Linear learners beside the SVM. They keep their weights as it does, so they explain themselves alike."""

from typing import Any, Self

import numpy as np

from stylometry.learn.learners import LinearSvm


class Logistic(LinearSvm):
    """Logistic regression, one class against the rest."""

    default_inputs, default_each = ("dense", "margins"), False
    _DEFAULTS = {"C": 1.0, "max_iter": 300}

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
