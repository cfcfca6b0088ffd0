"""Scoring a model, or anyone's predictions, on labelled files."""

import logging
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from stylometry.api.choices import ModelChoice, Names, chosen_model, name_list
from stylometry.api.classifying import judge_records
from stylometry.api.labelled import Labelled, as_classes, read_data
from stylometry.api.predictions import Prediction, class_of_high_scores, read_predictions
from stylometry.batch.classifying import Classifying
from stylometry.batch.pan import COLLABORATION_CLASSES
from stylometry.batch.plan import InputPaths, check_output, input_names
from stylometry.batch.workers import check_jobs
from stylometry.errors import StylometryError, UsageError
from stylometry.evaluation.metrics import evaluate
from stylometry.io.escaping import listing
from stylometry.io.paths import PathLike
from stylometry.io.read.labels import Example, canonical_label
from stylometry.io.read.records import MISSING, ReadOptions, Record, get_field
from stylometry.io.read.sources import find_sources
from stylometry.judge.choose import default_name
from stylometry.judge.judge import Options
from stylometry.model.model import Model
from stylometry.runtime.progress import OnProgress
from stylometry.training import attacks
from stylometry.training.recipe import Recipe

_LENGTHS = (0, 50, 100, 200, 400, 800)  # the bands of `--by length`, in words
_COLLABORATION = Recipe(classes=[*COLLABORATION_CLASSES, "machine"])


@dataclass(frozen=True)
class _Paired:
    labels: list[str]
    predictions: list[Prediction]
    classes: list[str] | None


def evaluate_files(
    data: InputPaths,
    *,
    model: ModelChoice = None,
    task: str | None = None,
    fast: bool = False,
    fpr: float | None = None,
    predictions: PathLike | None = None,
    by: Names = None,
    attack: str | None = None,
    report: PathLike | None = None,
    label_field: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> dict[str, Any]:
    """What `stylometry evaluate --json` prints: the dict of `evaluate`, and `unread`, the records left out."""
    check_jobs(jobs)
    names = input_names(data)
    read = ReadOptions(text_field, id_field, encoding, need_text=predictions is None)
    if predictions is not None:
        _check_no_model(model, task, fast or fpr is not None or attack is not None)
    if attack is not None:
        attacks.attack([], attack)  # refuses an unknown name
    if report is not None:
        check_output(report, find_sources(names if predictions is None else [*names, predictions]))
    if predictions is None:
        work = Classifying(chosen_model(model, task, fast), Options(fpr=fpr))
        found = read_data(names, read, label_field, work.model.recipe)
        if attack is not None:
            texts = attacks.attack([example.text for example in found.examples], attack)
            found = Labelled([replace(e, text=text) for e, text in zip(found.examples, texts, strict=True)], found.bad)
        breakdowns = {field: _values(found.examples, field) for field in name_list(by)}
        paired, unread = _judged(work, found.examples, jobs, progress), 0
        title = work.model.name + (f", under the attack {attack}" if attack else "")
    else:
        found = read_data(names, read, label_field, Recipe(label_field="model") if task == "generator" else None)
        breakdowns = {field: _values(found.examples, field) for field in name_list(by)}
        given, unread = read_predictions(predictions, found)
        paired, title = _given([example.label for example in found.examples], given, task), str(predictions)
    verdicts = [prediction.verdict for prediction in paired.predictions]
    details: dict[str, Any] = {
        "classes": paired.classes,
        "verdicts": verdicts if any(verdicts) else None,
        "by": breakdowns,
    }
    scores = [prediction.answer for prediction in paired.predictions]
    figures = evaluate(paired.labels, scores, **details)
    if report is not None:
        from stylometry.report.evaluation import write_report

        write_report(report, paired.labels, scores, title=title, **details)
    return figures | {"unread": len(found.bad) + unread}


def _check_no_model(model: ModelChoice, task: str | None, other: bool) -> None:
    if model is not None or other:
        raise UsageError("--predictions are scored as they are; leave out --model, --fast, --fpr and --attack.")
    default_name(task, False)  # refuses an unknown task


def _judged(work: Classifying, examples: Sequence[Example], jobs: int | None, progress: OnProgress | None) -> _Paired:
    model: Model = work.model
    labels = as_classes((example.label for example in examples), model.classes, model.recipe)
    rows = judge_records(work, [Record(n, example.text) for n, example in enumerate(examples)], jobs, progress)
    predictions = [Prediction(row.get("probabilities") or row.get("score"), row["verdict"]) for row in rows]
    return _as_in_pan(_Paired(labels, predictions, list(model.classes)))


def _as_in_pan(paired: _Paired) -> _Paired:
    """PAN's collaboration data have no class `machine`, so it is no answer there."""
    if paired.classes != _COLLABORATION.classes or "machine" in paired.labels:
        return paired
    logging.getLogger("stylometry").info("No text is labelled `machine`, so it is ruled out, as in PAN's subtask 2.")

    def without_machine(odds: Any) -> Any:
        if not isinstance(odds, dict):
            return None if odds == "machine" else odds
        total = sum(odds.get(name, 0) for name in COLLABORATION_CLASSES) or 1
        return {name: odds.get(name, 0) / total for name in COLLABORATION_CLASSES}

    predictions = [replace(each, answer=without_machine(each.answer)) for each in paired.predictions]
    return _Paired(paired.labels, predictions, list(COLLABORATION_CLASSES))


def _given(labels: list[str], predictions: list[Prediction], task: str | None) -> _Paired:
    """A file does not name its model, so the classes are made out from what it holds."""
    answers = [prediction.answer for prediction in predictions if prediction.answer is not None]
    listed = list(dict.fromkeys(name for answer in answers if isinstance(answer, dict) for name in answer))
    said = {*listed, *(answer for answer in answers if isinstance(answer, str))}
    if task == "collab" or (said <= set(_COLLABORATION.classes) and said - {"human", "machine"}):
        classes = _COLLABORATION.classes
        named = [replace(each, answer=_collaboration_class(each.answer)) for each in predictions]
        return _as_in_pan(_Paired(as_classes(labels, classes, _COLLABORATION), named, classes))
    if listed:
        return _Paired(as_classes(labels, listed, None) if len(listed) > 2 else labels, predictions, None)
    if all(isinstance(answer, int) for answer in answers) and any(answer > 1 for answer in answers):
        named = [replace(each, answer=None if each.answer is None else str(each.answer)) for each in predictions]
        return _Paired(labels, named, None)
    two = sorted({*labels, *(each.verdict for each in predictions if each.verdict)} - {"undecided", "error"})
    if len(two) == 2 and not all(map(canonical_label, two)) and (high := class_of_high_scores(predictions, two)):
        return _Paired(labels, predictions, sorted(two, key=high.__eq__))
    return _Paired(labels, predictions, None)


def _collaboration_class(answer: Any) -> Any:
    numbered: dict[float, str] = dict(enumerate(_COLLABORATION.classes))
    return numbered.get(answer, answer) if isinstance(answer, int | float) else answer


def _values(examples: Sequence[Example], field: str) -> list[Any]:
    values = [get_field(example.fields, field) for example in examples]
    if any(value is not MISSING for value in values):
        return [None if value is MISSING else value for value in values]
    if field == "length":
        return [_length_band(len(example.text.split())) for example in examples]
    among = listing([*examples[0].fields, "length"])
    raise StylometryError(f"The data have no field {field!r} among {among}; check --by.")


def _length_band(words: int) -> str:
    band = bisect_right(_LENGTHS, words)
    return f"{_LENGTHS[-1]}+" if band == len(_LENGTHS) else f"{_LENGTHS[band - 1]}-{_LENGTHS[band] - 1}"
