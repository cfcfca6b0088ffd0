"""Train the segmenter on texts with known machine spans, on splices and on pure texts."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from stylometry import __version__
from stylometry.features.core.base import Batch
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.core.windows import sentences
from stylometry.io.read.labels import Example
from stylometry.io.write.atomic import atomic_write
from stylometry.model.archive import pack, unpack
from stylometry.model.segmenter import Costs, Segmenter, context, segment, sentence_words
from stylometry.model.stack import Stack, wire
from stylometry.runtime.cache import cache_folder
from stylometry.runtime.progress import OnProgress, Progress
from stylometry.training.attacks import seeded
from stylometry.training.augment import augment, splice
from stylometry.training.fitting import fit_features, fit_members, fit_meta, fold_batches
from stylometry.training.folds import Folds, class_balanced, source_weights
from stylometry.training.recipe import Recipe
from stylometry.training.sampling import HUMAN_MACHINE

_LEADS = [f"{view}_lead_{measure}" for view in ("word", "chars") for measure in ("level", "spread")]
_SHAPE = [
    "word_length_mean",
    "long_words",
    "commas",
    "comma_and",
    "comma_ing",
    "ing_words",
    "inner_capitals",
    "numbers",
    "contractions",
]
_SHAPE += [
    "abstract_nouns",
    "lower_case_starts",
    "unclosed_sentences",
    "double_quotes",
    "parentheses",
    "punctuation_kinds",
]
_FAMILIES: dict[str, dict[str, Any]] = {
    "ngrams": {
        "blocks": {
            "word": {"orders": [1, 2], "terms": 50_000},
            "skeleton": {"orders": [1, 3], "terms": 30_000, "scale": 0.7},
            "echoes": {"orders": [1, 3], "terms": 25_000, "scale": 0.8},
            "glue": {"orders": [2, 3], "terms": 25_000, "scale": 0.7},
        }
    },
    "shape": {"only": _SHAPE},
    "surprisal": {
        "models": {
            "word": {"order": 3, "terms": 200_000},
            "vocabulary": {"order": 1, "terms": 30_000},
            "chars": {"order": 5, "terms": 60_000},
        },
        "only": [
            *_LEADS,
            "word_human_mean",
            "word_machine_mean",
            "chars_human_mean",
            "vocabulary_lead_level",
            "vocabulary_human_mean",
            "vocabulary_machine_mean",
        ],
    },
}
_ALONE: dict[str, dict[str, Any]] = {
    "svm": {"each": False, "C": 0.06, "bayes": 0.25, "passes": 4},
    "dense": {"kind": "svm", "inputs": ["surprisal"]},
}
_IN_CONTEXT: dict[str, dict[str, Any]] = {
    "lightgbm": {"trees": 150, "learning_rate": 0.1, "feature_fraction": 0.35, "min_data_in_leaf": 200},
    "network": {"hidden": [64], "epochs": 3, "alpha": 0.02, "batch_size": 500},
}
_PURE_TEXTS, _SPLICES = 1800, 500  # for each source and class
_WORTH_KEEPING = 10_000  # texts; a segmenter of more is kept in the cache folder
# Of the weight when learning context. Pure machine texts would teach that an evenly suspect text is a machine's,
# and that is just how a misjudged human text looks.
_SHARES = {"mixed": 0.6, "human": 0.35, "machine": 0.05}
# The share of words in human texts that may be marked in nine of ten held-out corpora. On average it may be half that.
_MOST_MARKED, _MOST_CORPORA = 0.06, 0.9
_COSTS = list(product(np.arange(-0.5, 2.5, 0.05), (0.1, 0.5, 1.0, 2.0), (0.0, 1.0, 2.0, 4.0)))


def fit_segmenter(
    pure: Sequence[Example], annotated: Sequence[Example], recipe: Recipe, jobs: int, progress: OnProgress
) -> Segmenter | None:
    """None where the texts are too short to splice."""
    # Spans must cover a preamble and a cut-off ending too.
    cleanup = [step for step in recipe.cleanup if step not in ("preamble", "ending")]
    recipe = replace(recipe, cleanup=cleanup, folds=min(recipe.folds, 4))
    texts = _texts(pure, annotated, recipe)
    if sum(text.label == "mixed" for text in texts) < 2 * recipe.folds:
        return None
    if len(texts) < _WORTH_KEEPING:
        return _fit(texts, recipe, jobs, progress)
    # It reads no parse, so both tiers of a model get the same one.
    settings = __version__, recipe.cleanup, recipe.seed, recipe.folds, recipe.damping, _FAMILIES, _ALONE, _IN_CONTEXT
    key = hashlib.sha256(ascii((settings, _SHARES, _MOST_MARKED, _MOST_CORPORA, _COSTS)).encode())
    for text in texts:
        key.update(ascii((text.text, text.label, text.group, text.source, text.genre, text.machine_spans)).encode())
    kept = cache_folder() / f"segmenter-{key.hexdigest()[:16]}.zip"
    if not kept.exists():
        data = pack(_fit(texts, recipe, jobs, progress).state())
        with atomic_write(kept) as file:
            file.write(data)
    return Segmenter.restored(unpack(kept.read_bytes()))


def _fit(texts: Sequence[Example], recipe: Recipe, jobs: int, progress: OnProgress) -> Segmenter:
    rows, batches, folds = fold_batches(texts, recipe, None)
    counts = np.concatenate([np.diff(batch.tokens.text_sentences) for batch in batches])
    owner, starts = np.repeat(np.arange(len(rows)), counts), np.append(0, np.cumsum(counts))
    words = np.concatenate([sentence_words(batch) for batch in batches])
    labels = _sentence_labels(rows, batches)
    kinds = np.array([row.label for row in rows])[owner]
    base = source_weights(rows, recipe.damping)[owner] * np.sqrt(np.maximum(words, 1))

    def of_sentences(weights: np.ndarray) -> Folds:
        def balanced(seen: np.ndarray) -> np.ndarray:
            found = np.zeros(len(labels))
            found[seen] = class_balanced(labels[seen], weights[seen])
            return found

        each = np.array([balanced(own[owner] > 0) for own in folds.weights])
        return Folds(folds.held[owner], each, balanced(np.ones(len(labels), bool)), folds.by_source)

    def told(step: Progress) -> None:
        progress(replace(step, stage=f"Segmenter: {step.stage[0].lower()}{step.stage[1:]}"))

    single, alone_folds = [sentences(batch) for batch in batches if len(batch.tokens.kind)], of_sentences(base)
    features, inputs = fit_features(FeatureSet(_FAMILIES), single, labels, HUMAN_MACHINE, alone_folds, jobs, told)
    for block in features.blocks.values():
        block.vocabulary.names = []  # no evidence is drawn from these terms
    members = wire(_ALONE, list(features.columns), list(features.blocks))
    members, margins = fit_members(members, inputs, labels, alone_folds, recipe.seed, jobs, told)
    alone = fit_meta(members, margins, labels, alone_folds.final, vote=False)
    weights = base.copy()
    for kind, share in _SHARES.items():
        weights[kinds == kind] *= share / max(base[kinds == kind].sum(), 1e-12)
    inputs = context(alone, inputs, margins, words, starts)
    members = wire(_IN_CONTEXT, [f"context.{i}" for i in range(inputs.dense.shape[1])], [])
    members, margins = fit_members(members, inputs, labels, of_sentences(weights), recipe.seed, jobs, told)
    in_context = Stack(members, np.full(len(members), 1 / len(members)), np.zeros(1))
    scores = in_context.combine(margins)
    by_words = source_weights(rows, 1.0)[owner] * words / np.maximum(np.bincount(owner, words), 1)[owner]
    by_words[kinds == "human"] = words[kinds == "human"]  # the limit is on words, and long texts are marked most
    sources = np.array([row.source or "" for row in rows])[owner]
    costs, figures = _choose_costs(np.ascontiguousarray(scores[:, 0]), starts, labels, kinds, sources, by_words)
    return Segmenter(recipe.cleanup, features, alone, in_context, costs, figures)


def _texts(pure: Sequence[Example], annotated: Sequence[Example], recipe: Recipe) -> list[Example]:
    """Labelled human, machine or mixed."""
    cells = defaultdict(list)
    for example in pure:
        if not example.machine_spans:
            cells[example.source, example.label].append(example)
    scale = 1 if len(cells) > 8 else 8  # few sources give more each
    sample = [
        example
        for cell in cells.values()
        for example in sorted(cell, key=lambda own: seeded(own.text, recipe.seed, "spans").random())[
            : scale * _PURE_TEXTS
        ]
    ]
    mixed = [example for example in (*annotated, *pure) if example.machine_spans]
    mixed += splice(pure, scale * _SPLICES, recipe, strangers=True)
    texts = [*sample, *(replace(example, label="mixed") for example in mixed)]
    return augment(texts, replace(recipe, attacks=[], splices=0, crops_per_text=1), HUMAN_MACHINE)


def _sentence_labels(rows: Sequence[Example], batches: Sequence[Batch]) -> np.ndarray:
    """1 where most tokens of a sentence lie in machine spans."""
    labels, texts = [], iter(rows)
    for batch in batches:
        tokens = batch.tokens
        machine = np.zeros(len(tokens.kind) + 1)
        for first, stop in zip(tokens.token_starts, tokens.token_starts[1:], strict=False):
            row = next(texts)
            machine[first + 1 : stop + 1] = row.label == "machine"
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
) -> tuple[Costs, dict[str, float]]:
    """The best balanced accuracy on mixed texts among the costs that leave human texts nearly unmarked.

    Many costs come close to it, so each human text with any mark at all counts against them too.
    """
    human = kinds == "human"
    cells = np.where(kinds == "mixed", labels, 2)  # human and machine sentences of mixed texts, then pure machine text
    cells[human] = 3 + np.unique(sources[human], return_inverse=True)[1]
    totals, owner = (
        np.maximum(np.bincount(cells, weights), 1e-12),
        np.repeat(np.arange(len(starts) - 1), np.diff(starts)),
    )
    human_texts, outcomes = len(np.unique(owner[human])), []
    for costs in _COSTS:
        machine = segment(scores, starts, *costs)
        shares = np.bincount(cells, weights * machine) / totals
        marked, touched = shares[3:].mean(), len(np.unique(owner[human & machine])) / human_texts
        at_worst = max(np.quantile(shares[3:], _MOST_CORPORA, method="higher"), 2 * marked)
        outcomes.append(((shares[1] + 1 - shares[0]) / 2, marked, at_worst, touched))
    accuracy, marked, at_worst, touched = np.array(outcomes).T
    best = int(np.argmax(np.where(at_worst <= _MOST_MARKED, accuracy - touched / 2, -1 - at_worst)))
    figures = {"balanced_accuracy": float(accuracy[best]), "human_words_marked": float(marked[best])}
    return Costs(*map(float, _COSTS[best])), figures
