"""Thresholds from the user's own human texts."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylometry.errors import StylometryError, UsageError
from stylometry.features.core.base import Batch
from stylometry.model.model import Model
from stylometry.model.thresholds import DEFAULT_FPR, check_fpr, fit_thresholds, texts_needed
from stylometry.model.unjudgeable import screen
from stylometry.text.tokens import in_chunks

log = logging.getLogger("stylometry")


def calibrate(model: Model, human_texts: Sequence[str], fpr: float | None = None) -> Model:
    """A copy whose thresholds are conformal quantiles of these texts. No score changes."""
    fpr = DEFAULT_FPR if fpr is None else fpr
    check_fpr(fpr)
    if not model.detects:
        raise UsageError(f"The model {model.name} does not tell human from machine, so it has no thresholds to set.")
    texts, needed = list(dict.fromkeys(human_texts)), texts_needed(fpr)
    _require(len(texts), needed, fpr, "different ones were given")
    logits, words = [], []
    for chunk in in_chunks(texts):
        tokens = model.prepare(chunk).tokens
        judged = np.array([code is None for code in screen(tokens, model.language, model.recipe.min_words)])
        logits.append(model.score(Batch(chunk, tokens, model.parser)).margins[judged, 0])
        words.append(np.diff(tokens.word_starts)[judged])
    count = sum(map(len, logits))
    _require(count, needed, fpr, "can be judged (the others are too short, foreign or not prose)")
    log.info(
        "A false-positive rate of %g needs %d human texts; %d of the %d given count.",
        fpr,
        needed,
        count,
        len(human_texts),
    )
    origin = f"{count:,} texts given to `stylometry calibrate`"
    thresholds = fit_thresholds(np.concatenate(logits), np.concatenate(words), np.ones(count), origin, fpr)
    return replace(model, thresholds=thresholds, digest="")


def _require(count: int, needed: int, fpr: float, what: str) -> None:
    if count < needed:
        raise StylometryError(
            f"A false-positive rate of {fpr:g} needs at least {needed:,} human texts, and {count:,} {what}. "
            "Give more, or ask for a higher --fpr."
        )
