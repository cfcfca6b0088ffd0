"""From texts to their results."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylometry.errors import UsageError, option
from stylometry.features.core.sides import HUMAN
from stylometry.judge.choose import detector_for
from stylometry.judge.result import Row
from stylometry.judge.spans import curves, find_spans
from stylometry.judge.verdicts import decide, unjudgeable
from stylometry.model.card import non_commercial
from stylometry.model.model import Model, Scores
from stylometry.text.tokens import in_chunks

_MIN_DISGUISES, _MIN_DISGUISES_PER_WORD = 5, 0.02  # a stray soft hyphen or an emoji's joiner is no disguise


@dataclass(frozen=True)
class Options:
    fpr: float | None = None  # None: 1%, or the lowest that the model's data support
    explain: bool = False
    spans: bool = False
    whole_text: bool = False
    curve: bool = False  # adds what the report draws: `curve`, `phrases` and `false_positive_rate`


class Judge:
    """A model with its options, and the default detector if the model borrows that."""

    def __init__(self, model: Model, options: Options | None = None) -> None:
        self.model, self.options = model, options or Options()
        borrows = model.asks_detector_first or (self.options.spans and model.borrows_segmenter)
        self.detector = detector_for(model) if borrows else model
        if self.options.spans and not self.detector.segmenter and not self.options.curve:
            raise UsageError(
                f"The model {model.name} has no segmenter for {option('spans')}. Train one on human and machine texts "
                "of several sentences, with `segmenter = true` in the recipe."
            )
        if self.options.fpr is not None and not model.thresholds:
            raise UsageError(
                f"{option('fpr')} is for models that tell human from machine, and {model.name} does not. Leave it out."
            )
        self.fpr = model.thresholds.rate_in_force(self.options.fpr) if model.thresholds else None
        self._label = f"{model.name}@{model.digest}"

    def __call__(self, texts: Sequence[str]) -> list[Row]:
        """The result of each text, without its id. It holds only JSON values."""
        return [row for chunk in in_chunks(texts) for row in self._rows(chunk)]

    def _rows(self, texts: Sequence[str]) -> list[Row]:
        model = self.model
        scores = model.score(texts, whole_text=self.options.whole_text)
        verdicts = decide(model, scores, self.fpr)
        if model.asks_detector_first:
            detected = self.detector.score(texts, whole_text=self.options.whole_text, like=scores)
            for i in np.flatnonzero((detected.margins[:, 0] < 0) & detected.judgeable):
                verdicts[i] = {"verdict": HUMAN}
        rows, counts = [], zip(scores.prepared.words.tolist(), scores.words.tolist(), strict=True)
        for verdict, code, of_classes, (words, words_scored) in zip(
            verdicts, scores.unjudgeable, scores.probabilities.tolist(), counts, strict=True
        ):
            if code:
                verdict = unjudgeable(code, model, words_scored)
            score = of_classes[1] if len(of_classes) == 2 else max(of_classes)
            row = {"verdict": verdict["verdict"], "score": score if words else None}
            if len(of_classes) > 2 and words:
                row["probabilities"] = dict(zip(model.classes, of_classes, strict=True))
            rows.append(row | {"words": words, "words_scored": words_scored, "model": self._label} | verdict)
        self._add_warnings(rows, scores)
        if self.options.spans or self.options.explain or self.options.curve:
            self._add_extras(rows, scores)
        return rows

    def _add_warnings(self, rows: Sequence[Row], scores: Scores) -> None:
        for row, count in zip(rows, scores.prepared.disguises.tolist(), strict=True):
            if count >= _MIN_DISGUISES and count >= _MIN_DISGUISES_PER_WORD * row["words"]:
                row["warnings"] = [f"{count} look-alike letters, invisible characters or odd forms were undone"]
        if self.model.asks_detector_first:
            terms = "; its training data are for non-commercial use" if non_commercial(self.model) else ""
            note = f"this model knows only {len(self.model.classes)} generators{terms}"
            for row in rows:
                if row["verdict"] in self.model.classes:
                    row.setdefault("warnings", []).append(note)

    def _add_extras(self, rows: Sequence[Row], scores: Scores) -> None:
        model, options = self.model, self.options
        targets = np.ones(len(rows), int) if len(model.classes) == 2 else scores.margins.argmax(axis=1)
        extras = []
        if options.spans and self.detector.segmenter:
            skipped = [code in ("language", "not_prose") for code in scores.unjudgeable]
            extras.append(find_spans(self.detector.segmenter, scores.whole.texts, skipped, options.whole_text))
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
