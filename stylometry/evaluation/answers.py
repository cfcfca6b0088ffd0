"""Labels and predictions in any of the forms that people have them, checked and made into arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stylometry.errors import StylometryError, UsageError
from stylometry.features.core.sides import HUMAN_AND_MACHINE
from stylometry.io.escaping import listing
from stylometry.model.classes import Classes, label_name, meaning_of

DECLINED = 0.5  # PAN's score for "no answer"
NO_CLASS = -1


@dataclass(frozen=True)
class Answers:
    """What is true of each text, and what was said of it."""

    classes: tuple[str, ...]
    truth: np.ndarray  # int [texts], into `classes`
    chosen: np.ndarray  # int [texts], into `classes`; NO_CLASS where there was no answer
    scores: np.ndarray | None = None  # float [texts], for two classes: the probability of the second
    probabilities: np.ndarray | None = None  # float [texts, classes], for more
    verdicts: np.ndarray | None = None  # object [texts]

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: np.ndarray) -> Self:
        arrays = (self.scores, self.probabilities, self.verdicts)
        optional = (None if array is None else array[rows] for array in arrays)
        return type(self)(self.classes, self.truth[rows], self.chosen[rows], *optional)


def gather(
    labels: Iterable[Any],
    scores: Iterable[Any],
    classes: Sequence[Any] | None = None,
    verdicts: Iterable[Any] | None = None,
) -> Answers:
    """Check the arguments of `evaluate`, which describes their forms, and turn them into arrays."""
    names = [label_name(label) for label in column(labels, "labels")]
    if not names:
        raise StylometryError("there is nothing to evaluate; give at least one label and its score")
    known = None if classes is None else tuple(map(label_name, classes))
    if known is not None and (len(known) < 2 or len(set(known)) < len(known)):
        raise UsageError(f"classes must be two or more different names, not {listing(known) or 'none'}")
    if hasattr(scores, "columns") and hasattr(scores, "to_dict"):  # a table with one column for each class
        scores = scores.to_dict("records")
    given = column(scores, "scores", len(names))
    verdict_names = None
    if verdicts is not None:
        verdict_names = np.array(
            ["error" if _missing(v) else label_name(v) for v in column(verdicts, "verdicts", len(names))], object
        )

    first = next((score for score in given if not _missing(score)), None)
    if isinstance(first, Mapping | list | tuple | np.ndarray):
        known, matrix = _matrix(given, known, names)
        if len(known) > 2:
            answered = ~np.isnan(matrix).all(axis=1)
            filled = np.nan_to_num(matrix)
            chosen = np.where(answered, filled.argmax(axis=1), NO_CLASS)
            return Answers(known, _numbered(names, known, "label"), chosen, None, filled, verdict_names)
        given = matrix[:, 1].tolist()
    elif isinstance(first, str) or len(known or {meaning_of(name) or name for name in set(names)}) > 2:
        return _from_choices(names, given, known, verdict_names)
    known = known or _human_and_machine(names)
    values = np.nan_to_num(_probabilities([None if _missing(score) else score for score in given], 1), nan=DECLINED)
    return Answers(
        known, _numbered(names, known, "label"), (values >= DECLINED).astype(np.int64), values, None, verdict_names
    )


def column(values: Iterable[Any], what: str, length: int | None = None) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise UsageError(f"{what} must be a list with one item for each text, not {type(values).__name__}")
    items = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if length is not None and len(items) != length:
        raise UsageError(f"there are {length:,} labels and {len(items):,} {what}; give one of each for every text")
    return items


def _missing(value: Any) -> bool:
    return value is None or (isinstance(value, float | np.floating) and value != value)


def _in_order(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names), key=lambda name: (0, int(name), name) if name.isdecimal() else (1, 0, name)))


def _all_mean_human_or_machine(names: Iterable[str]) -> bool:
    return all(meaning_of(name) for name in set(names))


def _human_and_machine(names: list[str]) -> tuple[str, ...]:
    if not _all_mean_human_or_machine(names):
        raise StylometryError(
            f"the labels {listing(_in_order(names))} do not say which class a high score stands for; "
            "use 0 and 1, or human and machine, or name the two classes in order with `classes`"
        )
    return HUMAN_AND_MACHINE


def _numbered(names: list[str], classes: tuple[str, ...], what: str) -> np.ndarray:
    known = Classes(classes)
    if unknown := {name for name in set(names) if known.class_of(name) is None}:
        first = next(name for name in names if name in unknown)
        raise StylometryError(
            f"the {what} {listing([first])} of text {names.index(first) + 1:,} is not among the classes "
            f"{listing(classes)}; check that the labels and the predictions are for the same task"
        )
    return known.encode(names)


def _probabilities(given: list[Any], dimensions: int) -> np.ndarray:
    try:
        values = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        values = None
    if values is None or values.ndim != dimensions:
        raise StylometryError("the scores are of mixed kinds; give each text one number, or one for each class")
    if len(outside := np.argwhere((values < 0) | (values > 1))):
        raise StylometryError(
            f"the score {values[tuple(outside[0])]:g} of text {outside[0][0] + 1:,} is not between 0 and 1; "
            "give probabilities"
        )
    return values


def _matrix(given: list[Any], classes: tuple[str, ...] | None, names: list[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes, and a row of probabilities for each text: NaN where there was no answer."""
    present = [row for row in given if not _missing(row)]
    if all(isinstance(row, Mapping) for row in present):
        keys = {label_name(key): key for row in present for key in row}
        if classes is None:
            two = len(keys) <= 2 and _all_mean_human_or_machine(keys)
            classes = tuple(sorted(keys, key=lambda key: meaning_of(key) or "") if two else keys)
        given = [
            [row.get(keys.get(name), 0) for name in classes] if isinstance(row, Mapping) and row else None
            for row in given
        ]
    elif classes is None:
        classes = HUMAN_AND_MACHINE if _all_mean_human_or_machine(names) else _in_order(names)
    matrix = _probabilities([[None] * len(classes) if _missing(row) else row for row in given], 2)
    if matrix.shape[1] != len(classes) or len(classes) < 2:
        raise StylometryError(
            f"each text has {matrix.shape[1]} probabilities, for the classes {listing(classes)}; "
            "give two or more, and name the class of each with `classes`"
        )
    return classes, matrix


def _from_choices(
    names: list[str], given: list[Any], classes: tuple[str, ...] | None, verdicts: np.ndarray | None
) -> Answers:
    """Each text has the name of a class, and no probability."""
    for row, choice in enumerate(given):
        if isinstance(choice, float | np.floating) and not _missing(choice) and not float(choice).is_integer():
            raise StylometryError(
                f"text {row + 1:,} has the one score {choice:g}, but the classes are "
                f"{listing(classes or _in_order(names))}; give each text a class, or a probability for each class"
            )
    answered = np.array([not _missing(choice) and choice not in ("undecided", "error") for choice in given])
    choices = [label_name(choice) if yes else names[0] for choice, yes in zip(given, answered, strict=True)]
    if classes is None:
        classes = HUMAN_AND_MACHINE if _all_mean_human_or_machine(names + choices) else _in_order(names + choices)
    truth = _numbered(names, classes, "label")
    chosen = np.where(answered, _numbered(choices, classes, "prediction"), NO_CLASS)
    if len(classes) != 2:
        return Answers(classes, truth, chosen, None, None, verdicts)
    scores = np.where(answered, chosen, DECLINED)
    return Answers(classes, truth, (scores >= DECLINED).astype(np.int64), scores, None, verdicts)
