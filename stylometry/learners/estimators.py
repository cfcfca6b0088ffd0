"""Learners that are scikit-learn estimators. Settings go to the estimator, and `trees` is its `n_estimators`."""

from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np

from stylometry.learners.base import Learner
from stylometry.learners.safe_estimators import dump_estimator, load_estimator
from stylometry.learners.scaling import as_dense, fit_scaling, scaled

_LEAST_CHANCE = 1e-4  # a unanimous forest, or naive Bayes, is never as sure as it says


class Estimator(Learner):
    _CLASS: ClassVar[tuple[str, str]]  # its module in scikit-learn, and its name
    _DEFAULTS: ClassVar[dict[str, Any]] = {}
    _FIXED: ClassVar[dict[str, Any]] = {}  # what `load_estimator` insists on
    _TAKES_SPARSE: ClassVar[bool] = False

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        settings = self._DEFAULTS | self.settings
        if "trees" in settings:
            settings["n_estimators"] = settings.pop("trees")
        module, name = self._CLASS
        estimator = getattr(import_module(f"sklearn.{module}"), name)(**settings, **self._FIXED)
        if hasattr(estimator, "random_state"):
            estimator.random_state = seed
        self.state = fit_scaling(x if self._TAKES_SPARSE else as_dense(x))
        self._estimator = estimator.fit(self._scaled(x), labels, sample_weight=weights)
        self.state = {**self.state, "skops": dump_estimator(estimator)}
        return self

    def restore(self, state: Mapping[str, Any]) -> Self:
        self.state = dict(state)
        if state:
            self._estimator  # noqa: B018 - an unsound file must fail when it is opened
        return self

    @cached_property
    def _estimator(self) -> Any:
        return load_estimator(self.state["skops"], self._CLASS[1])

    def _scaled(self, x: Any) -> Any:
        return scaled(x if self._TAKES_SPARSE else as_dense(x), self.state)

    def margins(self, x: Any) -> np.ndarray:
        return self._margins(self._scaled(x)).reshape(x.shape[0], -1).astype(np.float64)

    def _margins(self, x: Any) -> np.ndarray:
        logs = np.log(np.maximum(self._estimator.predict_proba(x), _LEAST_CHANCE))
        return logs if logs.shape[1] > 2 else logs[:, 1] - logs[:, 0]

    def importances(self) -> np.ndarray | None:
        return getattr(self._estimator, "feature_importances_", None)


class Forest(Estimator):
    _CLASS, _TAKES_SPARSE = ("ensemble", "RandomForestClassifier"), True
    _DEFAULTS, _FIXED = {"trees": 100, "min_samples_leaf": 3}, {"n_jobs": None}


class AdaBoost(Estimator):
    _CLASS, _TAKES_SPARSE = ("ensemble", "AdaBoostClassifier"), True
    _DEFAULTS = {"trees": 100}


class NaiveBayes(Estimator):
    _CLASS = ("naive_bayes", "GaussianNB")


class RbfSvm(Estimator):
    _CLASS, _FIXED = ("svm", "SVC"), {"kernel": "rbf", "decision_function_shape": "ovr"}

    def _margins(self, x: Any) -> np.ndarray:
        return self._estimator.decision_function(x)
