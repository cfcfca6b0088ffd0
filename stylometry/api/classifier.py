"""A model as a scikit-learn classifier."""

from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from stylometry.api.classifying import classify
from stylometry.api.results import Result
from stylometry.batch.workers import count_jobs
from stylometry.errors import UsageError
from stylometry.features.core.base import Batch
from stylometry.features.core.inputs import as_items
from stylometry.io.read.labels import Example
from stylometry.judge.choose import choose_model
from stylometry.judge.spans import curves
from stylometry.model.model_file import save_model
from stylometry.model.stack import probabilities
from stylometry.text.tokens import in_chunks
from stylometry.training.calibrate import calibrate
from stylometry.training.recipe import load_recipe, recipe_names
from stylometry.training.sampling import name_classes
from stylometry.training.train import train

if TYPE_CHECKING:
    import pandas as pd


class StyleClassifier(ClassifierMixin, BaseEstimator):
    """Trains the stack of a recipe on texts, or holds a model that `stylometry.load` opened.

    `predict` gives the likelier class, as scikit-learn expects: it never declines and keeps to no error rate.
    For verdicts on people's texts use `explain`, or `stylometry.classify(texts, model=classifier)`.

    Parameters
    ----------
    recipe : str or path
        A name that `stylometry models` lists, or a TOML file.
    jobs : int
        Cores for `fit`. The model does not depend on it.
    """

    def __init__(self, recipe: Any = "detect-fast", jobs: int = 1) -> None:
        self.recipe = recipe
        self.jobs = jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Texts of one group are never both trained on and held out."""
        texts, labels = _strings(X), column_or_1d(y)
        groups = [None] * len(texts) if groups is None else [str(group) for group in column_or_1d(groups)]
        if not len(texts) == len(labels) == len(groups):
            raise UsageError(f"There are {len(texts)} texts: give as many labels, and as many groups if any.")
        if type_of_target(labels) not in ("binary", "multiclass"):
            raise UsageError("The labels must be classes, not continuous values.")
        recipe, (classes, indices) = load_recipe(self.recipe), np.unique(labels, return_inverse=True)
        names = [str(int(label) if isinstance(label, float) else label) for label in classes.tolist()]
        _, class_of = name_classes(names, recipe)
        if len(set(class_of.values())) < len(names):
            raise UsageError(f"Some of the labels {names} mean the same class. Spell each class one way.")
        examples = [Example(text, names[i], group) for text, i, group in zip(texts, indices, groups, strict=True)]
        model = train(examples, recipe, jobs=count_jobs(self.jobs)).model
        self.model_, self.classes_ = model, classes
        self._order = [model.classes.index(class_of[name]) for name in names]
        return self

    def _margins(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        none = np.empty((0, len(self.model_.stack.bias)))
        return np.vstack([none, *(self.model_.score(chunk).margins for chunk in in_chunks(_strings(X)))])

    def decision_function(self, X: Any) -> np.ndarray:
        """The logit of `classes_[1]` [texts]; for more classes, the margins [texts, classes]."""
        margins = self._margins(X)
        return margins[:, self._order] if margins.shape[1] > 1 else margins[:, 0] * (1 if self._order[1] else -1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """[texts, classes], as if all classes were equally likely beforehand."""
        return probabilities(self._margins(X))[:, self._order]

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any, *, fpr: float | None = None, whole_text: bool = False) -> list[Result]:
        """The results of `stylometry.classify`, with `evidence`, `baseline` and `explanation`."""
        check_is_fitted(self)
        return classify(X, model=self.model_, explain=True, fpr=fpr, whole_text=whole_text, jobs=self.jobs)

    def importance(self, X: Any = None, y: Any = None) -> "pd.DataFrame":
        """What the model relies on, by family and by feature; with labelled texts, measured on them too."""
        from stylometry.api.labelled import as_classes
        from stylometry.explain.importance import importance

        check_is_fitted(self)
        if (X is None) != (y is None):
            raise UsageError("Give both texts and labels, or neither.")
        if X is None:
            return importance(self.model_)
        labels = as_classes(map(str, column_or_1d(y).tolist()), self.model_.classes, self.model_.recipe)
        return importance(self.model_, _strings(X), labels)

    def calibrate(self, human_texts: Any, fpr: float = 0.01) -> Self:
        """Take the thresholds from these texts, all of which people wrote. No score changes."""
        check_is_fitted(self)
        self.model_ = calibrate(self.model_, _strings(human_texts), fpr)
        return self

    def curve(self, text: str) -> np.ndarray:
        """[tokens, 2]: the offset in `text` at which each token ends, and the running correlation sum there."""
        check_is_fitted(self)
        if not isinstance(text, str):
            raise UsageError(f"curve takes one text, not a {type(text).__name__}.")
        model = self.model_
        batch = Batch([text], model.prepare([text]).tokens, model.parser)
        found = curves(model, batch, model.score(batch).margins.argmax(axis=1))[0]
        if found is None:
            raise UsageError(f"The model {model.name} has no curve. Add the family correlation to its recipe.")
        return np.column_stack([found["offsets"], found["values"]])

    def save(self, path: "str | PathLike[str]") -> None:
        """Write a model file, for `stylometry.load` and for `--model`."""
        check_is_fitted(self)
        self.model_ = save_model(self.model_, path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def load(model: "str | PathLike[str]") -> StyleClassifier:
    """A fitted classifier, from the name of a default model or from a file. Its `classes_` are the class names."""
    opened = choose_model(model)
    shipped = opened.recipe.name in recipe_names() and load_recipe(opened.recipe.name) == opened.recipe
    classifier = StyleClassifier(opened.recipe.name if shipped else opened.recipe)
    classifier.model_, classifier.classes_ = opened, np.array(opened.classes)
    classifier._order = list(range(len(opened.classes)))
    return classifier


def _strings(texts: Any) -> list[str]:
    """A model parses the text as its recipe cleans it, so of a spaCy doc it takes the text alone."""
    items = as_items(texts)
    if not all(isinstance(item, str) or hasattr(item, "vocab") for item in items):
        raise UsageError("A classifier reads strings or spaCy docs, not trees. Pass the texts.")
    return [item if isinstance(item, str) else item.text for item in items]
