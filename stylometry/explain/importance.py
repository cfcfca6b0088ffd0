"""What a model relies on, by family and by feature, as a table."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from stylometry.errors import StylometryError, UsageError
from stylometry.explain.importance_from_data import Trial
from stylometry.explain.importance_from_model import DENSE, Reliance, reliance
from stylometry.explain.wording import term_feature
from stylometry.io.escaping import listing
from stylometry.io.read.labels import canonical_label
from stylometry.model.model import Model
from stylometry.runtime.progress import OnProgress, Progress, ignore_progress

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("stylometry")

MOST_TEXTS = 5000  # their features are held in memory; error bars are narrow long before
MOST_TERMS = 1000  # rows for each block; a family's row counts all its terms
_COLUMNS = ["level", "family", "feature", "meaning", "share", "class", "direction"]
_MEASURED = ["contribution", "contribution_error", "permutation", "permutation_error"]


def importance(
    model: Model,
    texts: Iterable[str] | None = None,
    labels: Iterable[Any] | None = None,
    *,
    progress: OnProgress | None = None,
) -> "DataFrame":
    """One row for each family, then one for each feature, strongest first. docs/explanations.md has the columns."""
    import pandas as pd

    if (texts is None) != (labels is None):
        raise UsageError("Importance on data needs both texts and their labels. Give both, or neither.")
    progress = progress or ignore_progress
    own, trial = reliance(model), None
    if texts is not None and labels is not None:
        trial = Trial.run(model, *_sample(model, list(texts), list(labels)), progress)
    if own.silent:
        advice = "" if trial else " Give labelled texts to measure what it relies on."
        log.warning("`share` leaves out %s, which keeps no figures of its own.%s", listing(own.silent), advice)
    families = _family_rows(model, own, trial, progress)
    features = [row for name in own.shares for row in _feature_rows(model, name, own, trial)]
    key = "contribution" if trial else "share"
    rows = [row for part in (families, features) for row in sorted(part, key=lambda row: -np.nan_to_num(row[key]))]
    return pd.DataFrame(rows, columns=_COLUMNS + _MEASURED if trial else _COLUMNS)


def _sample(model: Model, texts: Sequence[str], labels: Sequence[Any]) -> tuple[list[str], np.ndarray]:
    if len(texts) != len(labels):
        raise UsageError(f"There are {len(texts):,} texts and {len(labels):,} labels. Give one label for each text.")
    names = [(model.detects and canonical_label(label)) or str(label) for label in labels]
    if unknown := sorted(set(names) - set(model.classes)):
        raise StylometryError(
            f"The label {listing(unknown[:1])} is not a class of the model. Use {listing(model.classes)}."
        )
    kept = np.flatnonzero([any(map(str.isalnum, text)) for text in texts])
    if len(kept) < 2:
        raise StylometryError("Importance on data needs at least two texts with words in them. Give more, or none.")
    if len(kept) > MOST_TEXTS:
        log.info("Measuring on a random %s of the %s texts.", f"{MOST_TEXTS:,}", f"{len(kept):,}")
        kept = np.sort(np.random.default_rng(0).choice(kept, MOST_TEXTS, replace=False))
    if len({names[i] for i in kept}) == 1:
        log.warning("The texts are all of one class, so shuffling shows little. Give texts of every class.")
    return [texts[i] for i in kept.tolist()], np.array([model.classes.index(names[i]) for i in kept])


def _family_rows(model: Model, own: Reliance, trial: Trial | None, progress: OnProgress) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    families = model.features.families
    for name, family in families.items():
        share = own.shares[DENSE][np.flatnonzero([_family(column) == name for column in model.columns])].sum()
        share += sum(shares.sum() for block, shares in own.shares.items() if _family(block) == name)
        row = dict(zip(_COLUMNS, ("family", name, name, family.summary, share, "", ""), strict=True))
        if trial:
            row |= dict(zip(_MEASURED, (*trial.of_family(name), *trial.permutation(name)), strict=True))
            progress(Progress("Shuffling families", len(rows) + 1, len(families)))
        rows.append(row)
    return rows


def _feature_rows(model: Model, name: str, own: Reliance, trial: Trial | None) -> list[dict[str, Any]]:
    shares, pulls = own.shares[name], own.pulls[name]
    means, errors = trial.of_features(name) if trial else (shares, shares)
    if trial and len(model.classes) == 2:
        # An SVM's weight has a sure sign. For the rest, what the model does on the texts is the better guide.
        trends = trial.trends(name)[:, None]
        pulls = np.where((np.abs(trends) > 1e-12) & ((pulls == 0) | (name == DENSE)), trends, pulls)
    if name == DENSE:
        named = {i: (feature, column.meaning) for i, (feature, column) in enumerate(model.columns.items())}
    else:
        block = model.features.blocks[name]
        best = np.argsort(-np.nan_to_num(means), kind="stable")[:MOST_TERMS].tolist()
        named = {i: (term_feature(name, block.vocabulary.names[i]), block.family.views[block.view]) for i in best}
    rows = []
    for i, (feature, meaning) in named.items():
        values = ("feature", _family(feature), feature, meaning, shares[i], *_direction(pulls[i], model.classes))
        row = dict(zip(_COLUMNS, values, strict=True))
        rows.append(row | {"contribution": means[i], "contribution_error": errors[i]} if trial else row)
    return rows


def _direction(pull: np.ndarray, classes: Sequence[str]) -> tuple[str, str]:
    """The class that a feature moves furthest from the rest, which of two is the second, and which way."""
    pull = pull - np.median(pull) if len(pull) > 1 else pull  # a pull on all classes alike moves no probability
    if not pull.any():
        return "", ""
    channel = int(np.abs(pull).argmax())
    return classes[channel if len(pull) > 1 else 1], "for" if pull[channel] > 0 else "against"


def _family(name: str) -> str:
    return name.partition(".")[0]
