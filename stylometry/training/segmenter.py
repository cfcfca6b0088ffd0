"""Training the segmenter on texts with known machine spans, on splices, and on texts of one writer."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.core.sides import HUMAN, HUMAN_AND_MACHINE, MACHINE, MIXED
from stylometry.features.core.windows import sentences
from stylometry.io.read.labels import Example
from stylometry.model.segmenter import Costs, Segmenter, segment, sentence_words, with_context
from stylometry.model.stack import Stack
from stylometry.runtime.progress import Progress
from stylometry.training.augment import augment, splice
from stylometry.training.fitting import Threads, fit_features, fit_members, fit_meta, fold_batches
from stylometry.training.folds import Folds, class_balanced, source_weights
from stylometry.training.recipe import Recipe, SegmenterRecipe, Stacking
from stylometry.training.recipe_files import load_recipe
from stylometry.training.sampling import Sample, draw
from stylometry.training.wiring import check_learners, wire

log = logging.getLogger("stylometry")

_MAX_FOLDS = 4  # there are many sentences, and a fifth fold gains nothing
_FEW_CELLS, _FEW_CELLS_FACTOR = 8, 8  # with so few pairs of source and class, each gives so many times more texts
# The share of the weight that each kind of text has when learning context. Wholly machine texts would teach that an
# evenly suspect text is a machine's, and that is just how a misjudged human text looks.
_WEIGHT_SHARES = {MIXED: 0.6, HUMAN: 0.35, MACHINE: 0.05}
_SHARE_OF_CORPORA = 0.95  # of the held-out ones, in which `max_human_words_marked` must hold
_COSTS = [
    Costs(*costs) for costs in product(np.arange(-0.5, 2.5, 0.05).tolist(), (0.1, 0.5, 1.0, 2.0), (0.0, 1.0, 2.0, 4.0))
]


def check_segmenter(settings: SegmenterRecipe) -> None:
    features = FeatureSet.from_settings(settings.families)
    if features.needs_parser or not (settings.families and settings.learners and settings.context_learners):
        raise UsageError("The segmenter needs families that need no parser, `learners` and `context_learners`.")
    check_learners(settings.learners, features)
    check_learners(settings.context_learners, FeatureSet.from_settings({}))


def fit_segmenter(sample: Sample, recipe: Recipe, settings: SegmenterRecipe, threads: Threads) -> Segmenter | None:
    """The segmenter, or None where the texts are too short to splice."""
    changes = {
        # Spans must also cover a preamble and a cut-off ending.
        "text": {"cleanup": [step for step in recipe.text.cleanup if step not in ("preamble", "ending")]},
        "stack": {"folds": min(recipe.stack.folds, _MAX_FOLDS)},
        "augment": {"attacks": [], "splices": 0, "crops_per_text": 1},
    }
    recipe = load_recipe(recipe, changes)
    texts = _texts(sample, recipe, settings)
    if sum(text.label == MIXED for text in texts) < 2 * recipe.stack.folds:
        return None

    def progress(step: Progress) -> None:
        threads.progress(replace(step, stage=f"Segmenter: {step.stage[0].lower()}{step.stage[1:]}"))

    return _fit(texts, recipe, settings, replace(threads, progress=progress))


def _texts(sample: Sample, recipe: Recipe, settings: SegmenterRecipe) -> list[Example]:
    """Its training texts, labelled human, machine or mixed."""
    cells = defaultdict(list)
    for example in sample.examples:
        if not example.machine_spans:
            cells[example.source, example.label].append(example)
    factor = _FEW_CELLS_FACTOR if len(cells) <= _FEW_CELLS else 1
    limit = factor * settings.max_texts_per_source
    texts = [example for cell in cells.values() for example in draw(cell, limit, recipe.seed, "spans")]
    if left_out := sum(map(len, cells.values())) - len(texts):
        log.info("The segmenter leaves out %s texts, because of its `max_texts_per_source`.", f"{left_out:,}")
    mixed = [example for example in (*sample.span_examples, *sample.examples) if example.machine_spans]
    mixed += splice(sample.examples, factor * settings.splices, recipe, across_groups=True)
    return augment([*texts, *(replace(example, label=MIXED) for example in mixed)], recipe, HUMAN_AND_MACHINE)


def _fit(texts: Sequence[Example], recipe: Recipe, settings: SegmenterRecipe, threads: Threads) -> Segmenter:
    rows, batches, text_folds = fold_batches(texts, recipe, None)
    counts = np.concatenate([np.diff(batch.tokens.text_sentences) for batch in batches])
    owner, starts = np.repeat(np.arange(len(rows)), counts), np.append(0, np.cumsum(counts))
    words = np.concatenate([sentence_words(batch) for batch in batches])
    labels, kinds = _sentence_labels(rows, batches), np.array([row.label for row in rows])[owner]
    weights = source_weights(rows, recipe.data.source_size_damping)[owner] * np.sqrt(np.maximum(words, 1))

    folds = _sentence_folds(text_folds, owner, labels, weights)
    single = [sentences(batch) for batch in batches if len(batch.tokens.kind)]
    features = FeatureSet.from_settings(settings.families)
    features, inputs = fit_features(features, single, labels, HUMAN_AND_MACHINE, folds, threads)
    for block in features.blocks.values():
        block.vocabulary.names = []  # no evidence is drawn from these terms
    members = wire(settings.learners, list(features.columns), list(features.blocks), HUMAN_AND_MACHINE)
    members, margins = fit_members(members, inputs, labels, folds, recipe.seed, threads)
    alone = fit_meta(members, margins, labels, folds.final, Stacking())

    for kind, share in _WEIGHT_SHARES.items():
        weights[kinds == kind] *= share / max(weights[kinds == kind].sum(), 1e-12)
    folds, inputs = (
        _sentence_folds(text_folds, owner, labels, weights),
        with_context(alone, inputs, margins, words, starts),
    )
    columns = [f"context.{i}" for i in range(inputs.dense.shape[1])]
    members = wire(settings.context_learners, columns, [], HUMAN_AND_MACHINE)
    members, margins = fit_members(members, inputs, labels, folds, recipe.seed, threads)
    in_context = Stack(members, np.full(len(members), 1 / len(members)), np.zeros(1))

    scores = np.ascontiguousarray(in_context.combine(margins)[:, 0])
    by_words = source_weights(rows, 1.0)[owner] * words / np.maximum(np.bincount(owner, words), 1)[owner]
    by_words[kinds == HUMAN] = words[kinds == HUMAN]  # the limit is on words, and long texts are marked most
    sources = np.array([row.source or "" for row in rows])[owner]
    costs, figures = _choose_costs(scores, starts, labels, kinds, sources, by_words, settings.max_human_words_marked)
    return Segmenter(batches[0].tokenizer, features, alone, in_context, costs, figures)


def _sentence_folds(folds: Folds, owner: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Folds:
    """The folds of texts as folds of their sentences, with both labels of the same weight in each."""

    def balanced(seen: np.ndarray) -> np.ndarray:
        of_all = np.zeros(len(labels))
        of_all[seen] = class_balanced(labels[seen], weights[seen])
        return of_all

    of_folds = np.array([balanced(of_texts[owner] > 0) for of_texts in folds.weights])
    return Folds(folds.held[owner], of_folds, balanced(np.ones(len(labels), bool)), folds.by_source)


def _sentence_labels(rows: Sequence[Example], batches: Sequence[Batch]) -> np.ndarray:
    """For each sentence, 1 if most of its tokens lie in machine spans."""
    labels, texts = [], iter(rows)
    for batch in batches:
        tokens = batch.tokens
        machine = np.zeros(len(tokens.kind) + 1)
        for (first, stop), row in zip(pairwise(tokens.token_starts), texts, strict=False):
            machine[first + 1 : stop + 1] = row.label == MACHINE
            for span in row.machine_spans or ():
                begin, end = first + 1 + np.searchsorted(tokens.source_begin[first:stop], span)
                machine[begin:end] = 1
        labels.append(2 * np.diff(np.cumsum(machine)[tokens.sentence_starts]) > np.diff(tokens.sentence_starts))
    return np.concatenate(labels).astype(np.int64)


def _choose_costs(
    scores: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    kinds: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    max_marked: float,
) -> tuple[Costs, dict[str, float]]:
    """The costs with the best balanced accuracy on mixed texts, among those that leave human texts nearly unmarked.

    Many costs come close to the best, so each human text with any mark at all also counts against them.
    """
    human_part, machine_part, wholly_machine, first_source = range(4)  # the cells into which sentences are counted
    human = kinds == HUMAN
    cells = np.where(kinds == MIXED, np.where(labels, machine_part, human_part), wholly_machine)
    cells[human] = first_source + np.unique(sources[human], return_inverse=True)[1]
    totals = np.maximum(np.bincount(cells, weights), 1e-12)
    owner = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    human_texts, outcomes = len(np.unique(owner[human])), []
    for costs in _COSTS:
        machine = segment(scores, starts, *costs)
        shares = np.bincount(cells, weights * machine) / totals
        marked, touched = shares[first_source:].mean(), len(np.unique(owner[human & machine])) / human_texts
        at_worst = max(np.quantile(shares[first_source:], _SHARE_OF_CORPORA, method="higher"), 2 * marked)
        outcomes.append(((shares[machine_part] + 1 - shares[human_part]) / 2, marked, at_worst, touched))
    accuracy, marked, at_worst, touched = np.array(outcomes).T
    best = int(np.argmax(np.where(at_worst <= max_marked, accuracy - touched / 2, -1 - at_worst)))
    return _COSTS[best], {"balanced_accuracy": float(accuracy[best]), "human_words_marked": float(marked[best])}
