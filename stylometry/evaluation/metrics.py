"""How good a set of predictions is: as a whole, and broken down."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from stylometry.errors import UsageError
from stylometry.evaluation.answers import HUMAN_AND_MACHINE, NO_CLASS, Answers, column, gather
from stylometry.evaluation.pan import FIVE, mean_defined, pan_metrics, ratio

Figures = dict[str, Any]

NO_VALUE = "(none)"
_AVERAGED = (*FIVE, "tpr_at_1pct_fpr", "accuracy", "macro_recall", "macro_f1", "accused", "caught", "undecided")


def evaluate(
    labels: Iterable[Any],
    scores: Iterable[Any],
    *,
    classes: Sequence[Any] | None = None,
    verdicts: Iterable[Any] | None = None,
    by: Mapping[str, Iterable[Any]] | None = None,
) -> Figures:
    """The metrics of anyone's predictions, as a dict of plain JSON values. An undefined metric is None.

    Parameters
    ----------
    labels
        The true class of each text. 0/1, false/true and human/machine/AI mean the same.
    scores
        For each text, one of: the probability of the second of two classes, where 0.5 declines to answer;
        a probability for each class, as a row or a dict; or the predicted class. None is no answer.
    classes
        The classes in order. Needed where one score stands for a class other than `machine`.
    verdicts
        What was decided for each text, where that is more than the highest probability.
    by
        A field's name to its value for each text. The metrics are given again for each value.

    Examples
    --------
    >>> found = evaluate([1, 1, 1, 0, 0, 0], [0.9, 0.5, 0.2, 0.1, 0.5, 0.7])
    >>> round(found["mean"], 3), found["confusion"]
    (0.519, [[1, 2], [1, 2]])
    """
    return summarise(gather(labels, scores, classes, verdicts), by)


def summarise(answers: Answers, by: Mapping[str, Iterable[Any]] | None) -> Figures:
    found = _measure(answers)
    if by is not None and not isinstance(by, Mapping):
        raise UsageError("by must map a field's name to its value for each text, such as {'genre': genres}")
    if by:
        found["by"] = {str(field): _breakdown(answers, str(field), values) for field, values in by.items()}
        found["averages"] = {field: _averages(list(parts.values())) for field, parts in found["by"].items()}
    return found


def _measure(answers: Answers) -> Figures:
    found: Figures = {"texts": len(answers), "classes": list(answers.classes)}
    if answers.scores is not None:
        found |= pan_metrics(answers.truth, answers.scores)
    found |= _class_metrics(answers)
    if answers.verdicts is not None:
        found |= _verdict_metrics(answers, answers.verdicts)
    return found


def _class_metrics(answers: Answers) -> Figures:
    """A text with no answer counts against its class's recall, and is in no column of the confusion matrix."""
    count = len(answers.classes)
    answered = answers.chosen != NO_CLASS
    cells = answers.truth[answered] * count + answers.chosen[answered]
    confusion = np.bincount(cells, minlength=count * count).reshape(count, count)
    texts, chosen, right = np.bincount(answers.truth, minlength=count), confusion.sum(axis=0), confusion.diagonal()
    per_class: dict[str, Figures] = {
        name: {
            "texts": int(texts[k]),
            "recall": ratio(right[k], texts[k]),
            "precision": ratio(right[k], chosen[k]),
            "f1": ratio(2 * right[k], texts[k] + chosen[k]),
        }
        for k, name in enumerate(answers.classes)
    }
    occurring = [figures for figures in per_class.values() if figures["texts"]]
    return {
        "accuracy": ratio(right.sum(), len(answers)),
        "macro_recall": mean_defined(figures["recall"] for figures in occurring),
        "macro_f1": mean_defined(figures["f1"] for figures in occurring),
        "confusion": confusion.tolist(),
        "per_class": per_class,
    }


def _verdict_metrics(answers: Answers, verdicts: np.ndarray) -> Figures:
    counts = {name: Counter(verdicts[answers.truth == k]) for k, name in enumerate(answers.classes)}
    names = list(dict.fromkeys([*answers.classes, "undecided", *sorted(set(verdicts))]))
    found: Figures = {}
    if answers.classes == HUMAN_AND_MACHINE:
        found["accused"] = ratio(counts["human"]["machine"], counts["human"].total())
        found["caught"] = ratio(counts["machine"]["machine"], counts["machine"].total())
    found["undecided"] = float(np.mean(verdicts == "undecided"))
    found["verdicts"] = {true: {name: said[name] for name in names} for true, said in counts.items()}
    return found


def _breakdown(answers: Answers, field: str, values: Iterable[Any]) -> dict[str, Figures]:
    rows: dict[str, list[int]] = defaultdict(list)
    for row, value in enumerate(column(values, f"values of {field!r}", len(answers))):
        rows[_value_name(value)].append(row)
    return {name: _measure(answers.take(np.array(rows[name]))) for name in sorted(rows, key=_natural_order)}


def _value_name(value: Any) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return NO_VALUE
    return str(value).lower() if isinstance(value, bool) else str(value)


def _natural_order(name: str) -> tuple[bool, float, str]:
    """By the number that a name starts with, so that "50-99" comes before "100-199"."""
    digits = name[: len(name) - len(name.lstrip("0123456789"))]
    return name == NO_VALUE, float(digits) if digits else float("inf"), name


def _averages(parts: list[Figures]) -> Figures:
    """As PAN's leaderboard: every subset counts equally, and what is undefined is left out."""
    found = {name: mean_defined(part[name] for part in parts) for name in _AVERAGED if name in parts[0]}
    if "mean" in parts[0]:
        found["mean"] = mean_defined(part["mean_defined"] for part in parts)
    return found
