"""The work of `pan`: one answer for each id, as PAN's evaluator reads it."""

import logging
from collections.abc import Sequence
from typing import Any

from stylometry.batch.classifying import Judging, Result
from stylometry.batch.summary import Summary
from stylometry.errors import UsageError
from stylometry.io.escaping import listing
from stylometry.io.read.labels import blank_separators, canonical_label
from stylometry.io.read.records import Record
from stylometry.io.write.writers import OutputColumns, OutputRows
from stylometry.judge.judge import Options
from stylometry.model.model import Model

NO_ANSWER = 0.5
# In the order of PAN's labels. `machine` is no answer there.
COLLABORATION_CLASSES = ("human", "polished", "humanized", "continued", "mixed", "edited")
# After one of these, ids may follow that were never read.
_LOSES_IDS = ("truncated", "unreadable", "unsupported_format", "encrypted")


def pan_score(result: Result) -> float:
    """The calibrated score, or 0.5 where the text cannot be judged."""
    judged = result["verdict"] not in ("undecided", "error") or result.get("reason_code") == "below_threshold"
    return result["score"] if judged and result.get("score") is not None else NO_ANSWER


class Answering(Judging):
    columns = OutputColumns({"id": str, "label": float})

    def __init__(self, model: Model, subtask: int) -> None:
        self._numbers = _class_numbers(model, subtask)
        super().__init__(model, Options())
        self._subtask = subtask

    def __call__(self, texts: list[str]) -> bytes:
        return super().__call__([blank_separators(text) for text in texts])

    def rows(self, records: Sequence[Record], answer: bytes, summary: Summary) -> OutputRows:
        """Only a bad record that may have taken ids with it counts as an error: every other has its answer."""
        rows = []
        counts = Summary()
        for record, result in self.results(records, answer, counts):
            # To PAN's evaluator an id that we made up is an error, and a missing one is no answer.
            answered = record.error is None or record.get("id") is not None
            if answered:
                rows.append({"id": record.id, "label": self._label(result)})
            if record.error_code in _LOSES_IDS:
                summary.count_error(record.error)
            elif record.error is not None:
                outcome = f"answered {rows[-1]['label']}" if answered else "left out, having no id"
                logging.getLogger("stylometry").warning("%s (%s)", record.error, outcome)
        counts.errors, counts.first_error = 0, None
        summary.add(counts)
        return OutputRows(rows)

    def _label(self, result: Result) -> Any:
        if self._subtask == 1:
            return pan_score(result)
        odds = result.get("probabilities")
        if odds is None and result.get("score") is not None:
            odds = dict(zip(self.model.classes, (1 - result["score"], result["score"]), strict=True))
        return self._numbers[max(self._numbers, key=odds.__getitem__)] if odds else 0


def _class_numbers(model: Model, subtask: int) -> dict[str, int]:
    classes = list(model.classes)
    if subtask == 1:
        if list(map(canonical_label, classes)) == ["human", "machine"]:
            return {}
        wanted = "human and machine"
    else:
        known = {spelling: n for n, name in enumerate(COLLABORATION_CLASSES) for spelling in (name, str(n))}
        numbers = {name: known[name] for name in classes if name in known}
        if len(numbers) > 1 and set(classes) - set(numbers) <= {"machine", "6"}:
            return numbers
        wanted = listing(COLLABORATION_CLASSES)
    raise UsageError(
        f"Subtask {subtask} needs a model of the classes {wanted}, but {model.name} has {listing(classes)}; "
        "check --subtask and --model."
    )
