"""The facts of a training run, for the model's card."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from stylometry.model.shipped import MODELS_FOLDER
from stylometry.training.folds import Folds
from stylometry.training.recipe import Recipe
from stylometry.training.sampling import Sample


def terms_of(sources: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The credit and terms of use of those sources that are public corpora we know."""
    known = tomllib.loads((MODELS_FOLDER / "corpora.toml").read_text(encoding="utf-8"))
    return {source: known[source] for source in sources if source in known}


def training_facts(
    recipe: Recipe, sample: Sample, folds: Folds, labels: np.ndarray, probabilities: np.ndarray
) -> dict[str, Any]:
    from sklearn.metrics import recall_score, roc_auc_score

    examples, neutral = sample.examples, [e for e in sample.neutral if e.label == sample.classes[0]]
    sources = Counter(example.source for example in (*examples, *neutral) if example.source)
    recalls = recall_score(labels, probabilities.argmax(axis=1), average=None, sample_weight=folds.final)
    figures = {"macro recall": float(recalls.mean())}
    if probabilities.shape[1] == 2:
        figures["ROC-AUC"] = float(roc_auc_score(labels, probabilities[:, 1], sample_weight=folds.final))
    return {
        "recipe": recipe.name,
        "description": recipe.description,
        "differences": recipe.differences,
        "texts": dict(Counter(example.label for example in examples)),
        "sources": dict(sorted(sources.items())),
        "terms": terms_of(sorted(sources)),
        "folds": f"{len(folds.weights)} folds by {'source' if folds.by_source else 'group'}",
        "figures": figures,
        "recalls": recalls.tolist(),
    }
