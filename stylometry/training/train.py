"""Train a model from a recipe."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylometry.features.core.featureset import FeatureSet
from stylometry.io.read.labels import Example
from stylometry.learners.base import learner_class
from stylometry.model.card import terms_of, training_facts
from stylometry.model.language import fit_language
from stylometry.model.model import QUANTILES, Model, parser_of
from stylometry.model.stack import probabilities, wire
from stylometry.model.thresholds import DEFAULT_FPR, Thresholds, fit_thresholds, rounded_up, texts_needed
from stylometry.runtime.progress import OnProgress, Progress, ignore_progress
from stylometry.text.cleanup import check_steps
from stylometry.training.attacks import attack
from stylometry.training.augment import augment
from stylometry.training.fitting import fit_features, fit_members, fit_meta, fold_batches
from stylometry.training.folds import source_weights
from stylometry.training.open_set import fit_open_set_threshold
from stylometry.training.recipe import Recipe
from stylometry.training.sampling import HUMAN_MACHINE, choose
from stylometry.training.segmenter import fit_segmenter

log = logging.getLogger("stylometry")


@dataclass(frozen=True)
class Trained:
    """A model, with what it said of each training text while that text was held out."""

    model: Model
    labels: list[str]
    probabilities: np.ndarray  # [texts, classes]
    examples: Sequence[Example]  # after augmenting


def train(examples: Sequence[Example], recipe: Recipe, *, jobs: int = 1, progress: OnProgress | None = None) -> Trained:
    progress = progress or ignore_progress
    features = _checked_features(recipe)
    classes, chosen, for_spans = choose(examples, recipe)
    parser = parser_of(recipe, cache=True) if features.needs_parser else None
    if parser:
        parser.require()
    progress(Progress("Preparing texts", 0, 1))
    rows, batches, folds = fold_batches(augment(chosen, recipe, classes), recipe, parser)
    if parser:
        parser.prefetch(
            [batch.tokens for batch in batches], jobs, lambda done, total: progress(Progress("Parsing", done, total))
        )
    present = {row.label for row in rows}
    classes = [name for name in recipe.classes if name in present] if present - set(classes) else classes
    labels = np.array([classes.index(row.label) for row in rows])
    features, inputs = fit_features(features, batches, labels, classes, folds, jobs, progress)
    language = fit_language(recipe.language, [batch.tokens for batch in batches])
    words = np.concatenate([np.diff(batch.tokens.word_starts) for batch in batches])
    del batches
    members = wire(recipe.learners, list(features.columns), list(features.blocks))
    members, margins = fit_members(members, inputs, labels, folds, recipe.seed, jobs, progress)
    stack = fit_meta(members, margins, labels, folds.final, recipe.combine == "vote")
    held_out = stack.combine(margins)
    reference = {
        "ranges": _ranges(inputs.dense, labels),
        "margin_spread": {name: float(values.std(axis=0).mean()) for name, values in margins.items()},
    }
    card = training_facts(chosen, folds, labels, probabilities(held_out))
    model = Model(recipe.name, recipe, classes, features, stack, language, reference, card)
    model = replace(model, parser_version=parser.version if parser else "")
    if classes == HUMAN_MACHINE:
        model = replace(model, thresholds=_thresholds(rows, held_out[:, 0], words, recipe, folds.by_source))
    if recipe.open_set and (found := fit_open_set_threshold(members, inputs, labels, folds, jobs, progress)):
        model = replace(model, least_fit=found[0], card=card | {"open_set": found[1]})
    del inputs
    if recipe.segmenter and classes == HUMAN_MACHINE:
        sources = sorted({example.source for example in for_spans if example.source and example.machine_spans})
        card |= {"segmenter_sources": sources, "terms": card["terms"] | terms_of(sources)}
        segmenter = fit_segmenter(chosen, for_spans, recipe, jobs, progress)
        model = replace(model, segmenter=segmenter, card=card)
    return Trained(model, [row.label for row in rows], probabilities(held_out), rows)


def _checked_features(recipe: Recipe) -> FeatureSet:
    """A slip in the recipe shows before any long work."""
    check_steps(recipe.cleanup)
    for name in recipe.attacks:
        attack([], name)
    for name, table in recipe.learners.items():
        learner_class(table.get("kind", name))
    return FeatureSet(recipe.families).require()


def _ranges(dense: np.ndarray, labels: np.ndarray) -> np.ndarray:
    ranges = np.full((labels.max() + 1, len(QUANTILES), dense.shape[1]), np.nan, np.float32)
    for label, own in enumerate(ranges):
        values = dense[labels == label]
        defined = np.isfinite(values).any(axis=0)
        if defined.any():
            own[:, defined] = np.nanquantile(values[:, defined], QUANTILES, axis=0)
    return ranges


def _thresholds(
    rows: Sequence[Example], logits: np.ndarray, words: np.ndarray, recipe: Recipe, by_source: bool
) -> Thresholds:
    human = np.array([row.label == "human" for row in rows])
    fit = human & (words >= recipe.min_words) & [not row.fields.get("damaged") for row in rows]
    # Crops of one text are not so many independent texts.
    first = np.zeros(len(rows), bool)
    first[list({row.fields["original"]: i for i, row in enumerate(rows) if fit[i]}.values())] = True
    fit = first if first.any() else human
    origin = "corpora left out of training" if by_source else "held-out folds of the training data"
    thresholds = fit_thresholds(logits[fit], words[fit], source_weights(rows, recipe.damping)[fit], origin)
    if thresholds.lowest_fpr > DEFAULT_FPR:
        log.warning(
            "The human texts support a false-positive rate of %g at best, so verdicts use that. 1%% needs %d of them.",
            rounded_up(thresholds.lowest_fpr),
            texts_needed(DEFAULT_FPR),
        )
    return thresholds
