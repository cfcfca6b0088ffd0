"""Fit features and the stack out of fold, so that each level learns from what the one below says of unseen texts."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch
from stylometry.features.core.featureset import FeatureSet
from stylometry.io.read.labels import Example
from stylometry.learners.base import Learner
from stylometry.model.stack import Inputs, Member, Stack, probabilities
from stylometry.runtime.memory import trim_heap
from stylometry.runtime.progress import OnProgress, Progress
from stylometry.syntax.parser import Parser
from stylometry.text.tokenize import tokenize
from stylometry.text.tokens import in_chunks
from stylometry.training.folds import Folds, assign_folds, class_balanced, weigh_folds
from stylometry.training.recipe import Recipe

_Result = TypeVar("_Result")

# Margins that nearly repeat each other leave their weights to chance, and a mix of kinds holds better on new genres.
# So each kind keeps at least this weight for its standardised margins.
_LEAST_WEIGHT = 0.25
_RIDGE = 1.0  # in texts; keeps the scores of a small, separable set from running to 0 and 1


def map_threads(
    stage: str, work: Callable[[int], _Result], count: int, jobs: int, progress: OnProgress
) -> list[_Result]:
    """`work` for each number below `count`, in threads: the kernels and the learners all let go of the GIL."""
    from sklearn.exceptions import ConvergenceWarning

    results = []
    progress(Progress(stage, 0, count))
    pool = ThreadPoolExecutor(jobs)
    try:
        with warnings.catch_warnings():  # here, since it is not safe in threads
            warnings.simplefilter("ignore", ConvergenceWarning)  # a recipe's limit on iterations is meant
            for result in pool.map(work, range(count)):
                results.append(result)
                trim_heap()
                progress(Progress(stage, len(results), count))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return results


def fold_batches(
    examples: Sequence[Example], recipe: Recipe, parser: Parser | None
) -> tuple[list[Example], list[Batch], Folds]:
    """The examples in the order of their folds, as batches that each lie in one fold."""
    held, by_source = assign_folds(examples, recipe.folds, recipe.seed)
    order = np.argsort(held, kind="stable")
    rows, held, batches = [examples[i] for i in order], held[order], []
    for fold in range(held.max() + 1):
        texts = [rows[i].text for i in np.flatnonzero(held == fold)]
        batches += [Batch(chunk, tokenize(chunk, recipe.cleanup), parser) for chunk in in_chunks(texts)]
    return rows, batches, weigh_folds(rows, held, by_source, recipe)


def fit_features(
    features: FeatureSet,
    batches: Sequence[Batch],
    labels: np.ndarray,
    classes: Sequence[str],
    folds: Folds,
    jobs: int,
    progress: OnProgress,
) -> tuple[FeatureSet, Inputs]:
    """The features fitted on everything, and their out-of-fold values. All texts of a batch belong to one fold."""
    from scipy.sparse import vstack

    progress(Progress("Building vocabularies", 0, 1))
    features.fit(batches)
    every = [*folds.weights, folds.final]
    learned = map_threads(
        "Learning features", lambda i: features.learn(batches, labels, every[i], classes), len(every), jobs, progress
    )
    held = folds.held[np.cumsum([len(batch) for batch in batches]) - 1]

    def out_of_fold(i: int) -> tuple[np.ndarray, dict[str, Any]]:
        inputs = measure(learned[held[i]], batches[i])
        batches[i].forget()
        return inputs.dense, {name: rows.copy() for name, rows in inputs.sparse.items()}  # without spare room

    parts = map_threads("Measuring texts", out_of_fold, len(batches), jobs, progress)
    sparse = {}
    for name in features.blocks:
        sparse[name] = vstack([own.pop(name) for _, own in parts], format="csr")
        trim_heap()
    return learned[-1], Inputs(np.vstack([dense for dense, _ in parts]), sparse)


def measure(features: FeatureSet, batch: Batch) -> Inputs:
    return Inputs(features.dense(batch).astype(np.float32), features.sparse(batch))


def fit_members(
    members: Sequence[Member],
    inputs: Inputs,
    labels: np.ndarray,
    folds: Folds,
    seed: int,
    jobs: int,
    progress: OnProgress,
) -> tuple[list[Member], dict[str, np.ndarray]]:
    """The members fitted on everything, and their out-of-fold margins."""
    fitted: list[Member] = []
    margins: dict[str, np.ndarray] = {}
    for member in members:
        x = member.matrix(inputs, margins)
        if not x.shape[1]:
            raise StylometryError(f"No term of {member.name} occurs in two texts. Give more or longer texts.")
        learner, margins[member.name] = cross_fit(member.name, member.learner, x, labels, folds, seed, jobs, progress)
        fitted.append(replace(member, learner=learner))
    return fitted, margins


def cross_fit(
    name: str, like: Learner, x: Any, labels: np.ndarray, folds: Folds, seed: int, jobs: int, progress: OnProgress
) -> tuple[Learner, np.ndarray]:
    every = [*folds.weights, folds.final]

    def fit(i: int) -> Learner:
        rows = every[i] > 0
        try:
            return type(like)(**like.settings).fit(x[rows], labels[rows], every[i][rows], seed=seed)
        except (StylometryError, MemoryError):
            raise
        except Exception as error:  # each library has error types of its own
            cause = " ".join(str(error).split())
            raise StylometryError(f"The learner {name} failed: {cause} Check its settings in the recipe.") from error

    *each, final = map_threads(f"Fitting {name}", fit, len(every), jobs, progress)
    parts = [learner.margins(x[folds.held == fold]) for fold, learner in enumerate(each)]
    margins = np.empty((len(labels), parts[0].shape[1]))
    margins[np.argsort(folds.held, kind="stable")] = np.vstack(parts)
    return final, margins


def fit_meta(
    members: Sequence[Member], margins: Mapping[str, np.ndarray], labels: np.ndarray, weights: np.ndarray, vote: bool
) -> Stack:
    """Logistic regression with one weight, never negative, for each member, and classes taken as equally likely."""
    from scipy.optimize import minimize

    stacked = np.array([margins[member.name] for member in members])
    count, _, width = stacked.shape
    if vote:  # a vote of one is that member's margins, uncalibrated, and its contributions still add up
        return Stack(members, np.ones(count), np.zeros(width), vote=count > 1)
    scales = np.maximum((stacked - stacked.mean(axis=1, keepdims=True)).std(axis=(1, 2)), 1e-9)
    stacked /= scales[:, None, None]
    weights, truth = class_balanced(labels, weights), np.eye(max(width, 2))[labels]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        chances = probabilities(np.tensordot(values[:count], stacked, 1) + values[count:])
        errors = (weights[:, None] * (chances - truth))[:, -width:]
        ridge = _RIDGE * np.append(values[:count], np.zeros(width))
        gradient = np.append(np.tensordot(stacked, errors), errors.sum(axis=0)) + ridge
        total = ridge @ values / 2 - weights @ np.log((chances * truth).sum(axis=1) + 1e-300)
        return total / len(labels), gradient / len(labels)

    kinds = [member.kind for member in members]
    start = np.append(np.ones(count) / count, np.zeros(width))

    def solve(floor: float) -> np.ndarray:
        bounds = [(floor / kinds.count(kind), None) for kind in kinds] + [(None, None)] * width
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x

    # Where the margins say little, the floor must not make them sound sure.
    best = solve(min(_LEAST_WEIGHT, solve(0.0)[:count].sum() / len(set(kinds))))
    return Stack(members, best[:count] / scales, best[count:])
