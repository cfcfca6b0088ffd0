"""When a text fits none of the classes. Probabilities cannot say so, since they always add up to 1."""

from collections.abc import Mapping, Sequence

import numpy as np

from stylometry.model.stack import Inputs, Member
from stylometry.runtime.progress import OnProgress
from stylometry.training.fitting import map_threads
from stylometry.training.folds import Folds

_MOST_LOST = 0.25  # of the texts of known classes


def _linear(members: Sequence[Member]) -> list[Member]:
    return [member for member in members if member.kind == "svm" and member.blocks and not member.feeders]


def best_fit(members: Sequence[Member], margins: Mapping[str, np.ndarray]) -> np.ndarray:
    """The SVMs' mean margin for the class that they like best, one against the rest."""
    return np.mean([margins[member.name] for member in _linear(members)], axis=0).max(axis=1)


def fit_open_set_threshold(
    members: Sequence[Member], inputs: Inputs, labels: np.ndarray, folds: Folds, jobs: int, progress: OnProgress
) -> tuple[float, dict[str, float]] | None:
    """The least fit for a verdict, from leaving each class out in turn, and what it gives on held-out texts."""
    classes, linear = int(labels.max()) + 1, _linear(members)
    if classes < 4 or not linear:  # one left out, the rest must still be told from each other one by one
        return None

    def without(stranger: int) -> tuple[np.ndarray, np.ndarray]:
        fold = stranger % len(folds.weights)
        seen, held, margins = (folds.weights[fold] > 0) & (labels != stranger), folds.held == fold, {}
        for member in linear:
            x, learner = member.matrix(inputs, {}), type(member.learner)(**member.learner.settings)
            learner.fit(x[seen], labels[seen] - (labels[seen] > stranger), folds.weights[fold][seen], seed=0)
            margins[member.name] = learner.margins(x[held])
        return best_fit(linear, margins), labels[held] == stranger

    fits, strange = map(
        np.concatenate, zip(*map_threads("Leaving classes out", without, classes, jobs, progress), strict=True)
    )
    if not strange.any():
        return None
    choices = np.quantile(fits[~strange], np.linspace(0, _MOST_LOST, 26))
    lost, caught = ((fits[side, None] < choices).mean(axis=0) for side in (~strange, strange))
    best = int(np.argmax(caught - lost))
    return float(choices[best]), {"known_turned_away": float(lost[best]), "unknown_turned_away": float(caught[best])}
