"""A small feed-forward network."""

from typing import Any, Self

import numpy as np

from stylometry.learn.learners import Learner
from stylometry.learn.scaling import fit_scaling, scaled

_FEWEST_STEPS = 16  # in an epoch, so that a small set is not left half learned


class Network(Learner):
    """ReLU layers of the sizes in `hidden`, trained by scikit-learn's MLPClassifier and kept as plain arrays."""

    default_inputs = ("dense", "sparse")
    _DEFAULTS: dict[str, Any] = {"hidden": [32], "epochs": 8, "learning_rate_init": 0.002, "batch_size": 200}

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        from sklearn.neural_network import MLPClassifier

        settings = self._DEFAULTS | self.settings
        settings |= {"hidden_layer_sizes": settings.pop("hidden"), "max_iter": settings.pop("epochs")}
        settings["batch_size"] = max(1, min(settings["batch_size"], len(labels) // _FEWEST_STEPS))
        scaling = fit_scaling(x)
        network = MLPClassifier(activation="relu", random_state=seed, **settings)
        network.fit(scaled(x, scaling), labels, sample_weight=weights)
        layers = zip(network.coefs_, network.intercepts_, strict=True)
        self.state = scaling | {"layers": {str(i): {"weights": w, "bias": b} for i, (w, b) in enumerate(layers)}}
        return self

    def margins(self, x: Any) -> np.ndarray:
        values = scaled(x, self.state)
        for depth, layer in enumerate(self.state["layers"].values()):
            if isinstance(values, np.ndarray):  # BLAS would round by batch position
                values = np.einsum("tc,cw->tw", np.maximum(values, 0) if depth else values, layer["weights"])
            else:
                values = values @ layer["weights"]
            values = values + layer["bias"]
        return values.astype(np.float64)
