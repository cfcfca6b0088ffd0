"""From margins to verdicts, with a reason for each text left undecided."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylometry.model.model import Model, Scores
from stylometry.model.stack import probabilities
from stylometry.training.open_set import best_fit

REASONS: dict[str, Callable[[Model, int], str]] = {
    "no_words": lambda model, words: "the text holds no words",
    "too_short": lambda model, words: f"too short: {words} words to judge, and it takes {model.recipe.min_words}",
    "not_prose": lambda model, words: "not prose: it reads as code, a table, numbers or repetition",
    "language": lambda model, words: (
        "not in the language that the model was trained on"
        + ("" if model.language.name == "auto" else f" ({model.language.name})")
    ),
}


def undecided(code: str, reason: str) -> dict[str, Any]:
    return {"verdict": "undecided", "reason": reason, "reason_code": code}


def decide(model: Model, scores: Scores, words: np.ndarray, fpr: float | None) -> list[dict[str, Any]]:
    """`verdict`, and the reason where it is undecided, for texts that can be judged."""
    chances = probabilities(scores.margins)
    verdicts: list[dict[str, Any]] = [{"verdict": model.classes[best]} for best in chances.argmax(axis=1).tolist()]
    if model.thresholds and fpr:
        # A long text's logit is a mean over windows, which varies less than one does: the longest band holds.
        limits, logits = model.thresholds.limits(words, fpr), scores.margins[:, 0]
        for i in np.flatnonzero((logits >= 0) & (logits <= limits)):
            needed = 1 / (1 + np.exp(-limits[i]))
            reason = f"leans machine, but a false-positive rate of {100 * fpr:.2g}% takes a score above {needed:.3f}"
            verdicts[i] = undecided("below_threshold", reason)
    if model.recipe.decline and len(model.classes) == 2:
        for i in np.flatnonzero(np.abs(chances[:, 1] - 0.5) < model.recipe.decline):
            verdicts[i] = undecided("too_close", f"the score is within {model.recipe.decline:g} of 0.5")
    if model.least_fit is not None:
        fits = scores.of_texts(best_fit(model.stack.members, scores.member_margins))
        kind = "generators" if model.task == "generator" else "classes"
        for i in np.flatnonzero(fits < model.least_fit):
            verdicts[i] = undecided("unknown_class", f"fits none of the {len(model.classes)} known {kind} well")
    return verdicts
