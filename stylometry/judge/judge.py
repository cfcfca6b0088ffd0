"""Texts in, result rows out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch
from stylometry.judge.choose import choose_model, detector_for
from stylometry.judge.spans import curves, find_spans
from stylometry.judge.verdicts import REASONS, decide, undecided
from stylometry.model.card import non_commercial
from stylometry.model.model import Model, Scores
from stylometry.model.stack import probabilities
from stylometry.model.unjudgeable import screen
from stylometry.text.tokenize import Prepared
from stylometry.text.tokens import in_chunks

__all__ = ["Judge", "Options", "choose_model"]

_FEWEST_DISGUISES, _DISGUISES_A_WORD = 5, 0.02  # a stray soft hyphen or an emoji's joiner is no disguise


@dataclass(frozen=True)
class Options:
    fpr: float | None = None  # None: 1%, or the lowest that the model's data support
    explain: bool = False
    spans: bool = False
    whole_text: bool = False
    curve: bool = False  # adds what the report draws: `curve`, `phrases` and `false_positive_rate`


class Judge:
    """A model with its options, and the detector that it chains with or borrows its segmenter from."""

    def __init__(self, model: Model, options: Options | None = None) -> None:
        self.model, self.options = model, options or Options()
        self.chained = model.recipe.chain and "human" not in model.classes
        borrows = self.options.spans and model.task != "detect"
        self.detector = detector_for(model) if self.chained or borrows else model
        if self.options.spans and not self.detector.segmenter and not self.options.curve:
            raise UsageError(
                f"The model {model.name} has no segmenter for --spans. Train one on human and machine texts of "
                "several sentences, with `segmenter = true` in the recipe."
            )
        if self.options.fpr is not None and not model.thresholds:
            raise UsageError(f"--fpr is for models that tell human from machine, and {model.name} does not. Drop it.")
        self.fpr = model.thresholds.rate_in_force(self.options.fpr) if model.thresholds else None
        self._label = f"{model.name}@{model.digest}" if model.digest else model.name

    def __call__(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        return [row for chunk in in_chunks(texts) for row in self._rows(chunk)]

    def _rows(self, texts: Sequence[str]) -> list[dict[str, Any]]:
        model, options = self.model, self.options
        prepared = model.prepare(texts, whole_text=options.whole_text)
        scores = model.score(Batch(texts, prepared.tokens, model.parser))
        chances, scored = probabilities(scores.margins), np.diff(prepared.tokens.word_starts)
        verdicts = decide(model, scores, scored, self.fpr)
        if self.chained:
            verdicts = [
                {"verdict": "human"} if human else own for human, own in zip(self._human(scores), verdicts, strict=True)
            ]
        codes = screen(prepared.tokens, model.language, model.recipe.min_words)
        rows = []
        for verdict, code, chance, words, judged in zip(
            verdicts, codes, chances.tolist(), prepared.words.tolist(), scored.tolist(), strict=True
        ):
            if code:
                verdict = undecided(code, REASONS[code](model, judged))
            row = {
                "verdict": verdict["verdict"],
                "score": (chance[1] if len(chance) == 2 else max(chance)) if words else None,
            }
            if len(chance) > 2 and words:
                row["probabilities"] = dict(zip(model.classes, chance, strict=True))
            rows.append(row | {"words": words, "words_scored": judged, "model": self._label} | verdict)
        self._warn(rows, prepared)
        self._add_extras(rows, scores, chances)
        return rows

    def _human(self, scores: Scores) -> np.ndarray:
        """Which texts the detector calls human."""
        detector, whole = self.detector, scores.whole
        if detector.recipe.cleanup != self.model.recipe.cleanup:
            whole = Batch(whole.texts, detector.prepare(whole.texts, whole_text=self.options.whole_text).tokens)
        if whole.parse is None:
            whole = replace(whole, parse=detector.parser)
        judged = [code is None for code in screen(whole.tokens, detector.language, detector.recipe.min_words)]
        return (detector.score(whole).margins[:, 0] < 0) & judged

    def _warn(self, rows: Sequence[dict[str, Any]], prepared: Prepared) -> None:
        many = prepared.disguises >= np.maximum(_FEWEST_DISGUISES, _DISGUISES_A_WORD * prepared.words)
        for i in np.flatnonzero(many).tolist():
            count = prepared.disguises[i]
            rows[i]["warnings"] = [f"{count} look-alike letters, invisible characters or odd forms were undone"]
        if self.chained:
            terms = "; its training data are for non-commercial use" if non_commercial(self.model) else ""
            for row in rows:
                if row["verdict"] in self.model.classes:
                    note = f"this model knows only {len(self.model.classes)} generators{terms}"
                    row.setdefault("warnings", []).append(note)

    def _add_extras(self, rows: Sequence[dict[str, Any]], scores: Scores, chances: np.ndarray) -> None:
        model, options = self.model, self.options
        targets = np.ones(len(rows), int) if len(model.classes) == 2 else chances.argmax(axis=1)
        extras = []
        if options.spans and self.detector.segmenter:
            unjudged = [row.get("reason_code") in ("language", "not_prose") for row in rows]
            extras.append(find_spans(self.detector.segmenter, scores.whole.texts, unjudged, options.whole_text))
        if options.explain:
            from stylometry.explain.evidence import explain

            extras.append(explain(model, scores, targets))
        if options.curve:
            extras.append([{"curve": curve} if curve else {} for curve in curves(model, scores.whole, targets)])
        for i, row in enumerate(rows):
            if not row["words"]:
                row |= {"spans": [], "machine_share": None} if options.spans else {}
                continue
            for extra in extras:
                row |= extra[i]
            if not options.curve:
                row.pop("phrases", None)
            elif model.thresholds:
                row["false_positive_rate"] = model.thresholds.rate_at(row["words_scored"], scores.margins[i, 0])
