"""The learners of the default stack, and the table of all kinds.

A learner gives raw margins [texts, width]. The width is 1 for two classes (the second against the first), and
otherwise the number of classes. It uses one thread: folds are fitted side by side, so --jobs changes no model.
"""

import tempfile
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from stylometry.errors import StylometryError
from stylometry.learn.tree_walk import Forest, read_forest, walk

LEARNERS = {
    "svm": "learners:LinearSvm",
    "lightgbm": "learners:LightGbm",
    "catboost": "learners:CatBoost",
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
    found: type[Learner] = getattr(import_module(f"stylometry.learn.{module}"), attribute)
    return found


def make_learner(kind: str, settings: Mapping[str, Any]) -> "Learner":
    if "select" in settings or "densify" in settings:
        from stylometry.learn.narrowed import Narrowed

        return Narrowed(**{**settings, "kind": kind})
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


class LinearSvm(Learner):
    """A linear SVM, one class against the rest.

    With `bayes` above 0, each term is first scaled by its naive Bayes log-count ratio to that power (Wang and Manning,
    2012). Dense columns are standardised. Either scaling is folded into the weights. Of two classes, an error on
    the first costs `caution` times as much, which spends the fit on the low false-positive rates that verdicts use.
    """

    default_inputs: ClassVar[tuple[str, ...]] = ("sparse",)
    default_each = True
    _DEFAULTS: ClassVar[dict[str, Any]] = {"C": 0.3, "dual": False, "tol": 1e-2}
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
        targets = [labels == k for k in range(labels.max() + 1)]
        columns = []
        for target in targets[1:] if len(targets) == 2 else targets:
            if isinstance(x, np.ndarray):
                scaled = x * scale
            else:
                scale = self._log_count_ratio(x, target, weights) ** bayes if bayes else scale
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
        blocks = x if isinstance(x, list) else [x]  # blocks side by side, without the cost of joining them
        parts = np.split(self.weights, np.cumsum([block.shape[1] for block in blocks])[:-1])
        return sum((block @ part for block, part in zip(blocks, parts, strict=True)), self.state["bias"])

    def contributions(self, x: Any) -> np.ndarray | None:
        if not isinstance(x, np.ndarray):
            return None  # too wide to hold: multiply a row by `weights`
        centre = self.state["centre"]
        parts = np.where(np.isfinite(x), x - centre, 0)[:, None, :] * self.weights.T
        baseline = np.broadcast_to((centre @ self.weights + self.state["bias"])[:, None], (*parts.shape[:2], 1))
        return np.concatenate([parts, baseline], axis=2)


def import_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise StylometryError(
            "LightGBM cannot load its OpenMP library. On macOS run `brew install libomp`; on Debian or Ubuntu, "
            "`apt-get install libgomp1`; on Windows, install the Visual C++ Redistributable."
        ) from error
    return lightgbm


class LightGbm(Learner):
    _DEFAULTS = {"trees": 300, "learning_rate": 0.05, "num_leaves": 15, "feature_fraction": 0.25, "max_bin": 63}

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        lightgbm, classes = import_lightgbm(), int(labels.max()) + 1
        settings = self._DEFAULTS | self.settings
        settings["min_data_in_leaf"] = min(settings.get("min_data_in_leaf", 20), max(2, len(labels) // (10 * classes)))
        settings |= {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
        settings |= {"seed": seed, "num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}
        trees = settings.pop("trees")
        self.state["model"] = (
            lightgbm.train(settings, lightgbm.Dataset(x, labels, weight=weights), trees).model_to_string().encode()
        )
        return self

    @cached_property
    def _booster(self) -> Any:
        # LightGBM ends the process on CRLF line ends.
        return import_lightgbm().Booster(model_str=self.state["model"].decode().replace("\r\n", "\n"))

    @cached_property
    def _forest(self) -> Forest | None:
        return read_forest(self.state["model"].decode())

    def margins(self, x: Any) -> np.ndarray:
        if isinstance(x, np.ndarray) and self._forest and x.shape[1] == self._forest.columns:
            return walk(self._forest, np.ascontiguousarray(x, np.float32))
        return self._booster.predict(x, raw_score=True, num_threads=1).reshape(x.shape[0], -1)

    def contributions(self, x: Any) -> np.ndarray | None:
        if not isinstance(x, np.ndarray):
            return None
        return self._booster.predict(x, pred_contrib=True, num_threads=1).reshape(len(x), -1, x.shape[1] + 1)

    def importances(self) -> np.ndarray:
        return self._booster.feature_importance("gain")


class CatBoost(Learner):
    _DEFAULTS = {"trees": 300, "learning_rate": 0.08, "depth": 5, "border_count": 32, "rsm": 0.2}

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        import catboost

        settings = self._DEFAULTS | self.settings
        settings |= {"iterations": settings.pop("trees"), "random_seed": seed, "thread_count": 1}
        settings |= {"loss_function": "Logloss" if labels.max() == 1 else "MultiClass", "boosting_type": "Plain"}
        model = catboost.CatBoost(settings | {"allow_writing_files": False, "logging_level": "Silent"})
        model.fit(catboost.Pool(x, labels, weight=weights, thread_count=1))
        self.state["importances"] = model.get_feature_importance(type="PredictionValuesChange", thread_count=1)
        for key in ("train_finish_time", "model_guid", "training"):  # so that the same data give the same file
            if key in model.get_metadata():
                del model.get_metadata()[key]
        with tempfile.TemporaryDirectory() as folder:
            model.save_model(str(Path(folder, "model.cbm")))
            self.state["cbm"] = Path(folder, "model.cbm").read_bytes()
        return self

    @cached_property
    def _model(self) -> Any:
        import catboost

        return catboost.CatBoost().load_model(blob=self.state["cbm"])

    def margins(self, x: Any) -> np.ndarray:
        import catboost

        pool = catboost.Pool(np.asfortranarray(x) if isinstance(x, np.ndarray) else x, thread_count=1)
        return self._model.predict(pool, prediction_type="RawFormulaVal", thread_count=1).reshape(x.shape[0], -1)

    def contributions(self, x: Any) -> np.ndarray | None:
        import catboost

        if not isinstance(x, np.ndarray):
            return None
        parts = self._model.get_feature_importance(catboost.Pool(x, thread_count=1), type="ShapValues", thread_count=1)
        return parts.reshape(len(x), -1, x.shape[1] + 1)

    def importances(self) -> np.ndarray:
        return self.state["importances"]
