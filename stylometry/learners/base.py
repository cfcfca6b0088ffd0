"""What a learner is, and the table of all kinds.

A learner gives raw margins [texts, width]. The width is 1 for two classes (the second against the first), and
otherwise the number of classes. It uses one thread: folds are fitted side by side, so --jobs changes no model.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np

from stylometry.errors import StylometryError

LEARNERS = {
    "svm": "linear:LinearSvm",
    "lightgbm": "boosting:LightGbm",
    "catboost": "boosting:CatBoost",
    "logistic": "linear:Logistic",
    "formula": "linear:Formula",
    "network": "network:Network",
    "forest": "estimators:Forest",
    "adaboost": "estimators:AdaBoost",
    "naive-bayes": "estimators:NaiveBayes",
    "rbf-svm": "estimators:RbfSvm",
}


def learner_class(kind: str) -> type["Learner"]:
    if kind not in LEARNERS:
        raise StylometryError(f"There is no kind of learner {kind!r}. Choose from: {', '.join(LEARNERS)}.")
    module, _, attribute = LEARNERS[kind].partition(":")
    found: type[Learner] = getattr(import_module(f"stylometry.learners.{module}"), attribute)
    return found


def make_learner(kind: str, settings: Mapping[str, Any]) -> "Learner":
    if "select" in settings or "densify" in settings:
        from stylometry.learners.feature_selection import FeatureSelection

        return FeatureSelection(**{**settings, "kind": kind})
    return learner_class(kind)(**settings)


class Learner:
    """`x` is a dense float32 array with NaN where undefined or, if any input is a sparse block, a CSR matrix."""

    default_inputs: ClassVar[tuple[str, ...]] = ("dense", "margins")
    default_each: ClassVar[bool] = False  # one learner for each sparse block

    def __init__(self, **settings: Any) -> None:
        self.settings = settings
        self.state: dict[str, Any] = {}  # all that was learned: arrays, bytes and JSON values

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        raise NotImplementedError

    def margins(self, x: Any) -> np.ndarray:
        raise NotImplementedError

    def margins_of_blocks(self, blocks: Sequence[Any]) -> np.ndarray:
        """The margins of sparse blocks side by side, which a learner may give without joining them."""
        from scipy.sparse import hstack

        return self.margins(hstack(blocks, format="csr"))

    def contributions(self, x: Any) -> np.ndarray | None:
        """[texts, width, columns + 1]: parts that add up to the margins, the baseline last. None if it has none."""
        return None

    def importances(self) -> np.ndarray | None:
        """How much it relies on each column, on a scale of its own. None if it cannot say."""
        return None

    def restore(self, state: Mapping[str, Any]) -> Self:
        self.state = dict(state)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"settings": self.settings, "state": self.state}
