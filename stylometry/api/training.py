"""Making model files: from labelled texts, or from another model and human texts."""

from dataclasses import replace
from typing import Any

from stylometry.api.choices import ModelChoice, chosen_model
from stylometry.api.labelled import read_data
from stylometry.batch.plan import InputPaths, check_output, input_names
from stylometry.batch.summary import Summary
from stylometry.batch.workers import count_jobs
from stylometry.errors import StylometryError, UsageError
from stylometry.evaluation.metrics import evaluate
from stylometry.io.paths import PathLike
from stylometry.io.read.reader import read_source
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources
from stylometry.judge.choose import default_name
from stylometry.model.model_file import save_model
from stylometry.runtime.progress import OnProgress, Progress, ignore_progress
from stylometry.training.calibrate import calibrate as recalibrate
from stylometry.training.recipe import Recipe, load_recipe
from stylometry.training.train import train as fit


def train(
    data: InputPaths,
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    task: str | None = None,
    fast: bool = False,
    label_field: str | None = None,
    group_field: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Train a model on labelled files, and write it to `output`.

    It gives the out-of-fold figures as `evaluate` does, and `unread`, the records left out.
    """
    chosen, cores = _recipe(recipe, task, fast), count_jobs(jobs)
    read, names = ReadOptions(text_field, id_field, encoding), input_names(data)
    check_output(output, find_sources(names))
    progress = progress or ignore_progress
    progress(Progress("Reading", 0, 0))
    found = read_data(names, read, label_field, chosen, group_field)
    trained = fit(
        found.examples, replace(chosen, label_field=label_field or chosen.label_field), jobs=cores, progress=progress
    )
    save_model(trained.model, output)
    return evaluate(trained.labels, trained.probabilities, classes=trained.model.classes) | {"unread": len(found.bad)}


def _recipe(recipe: PathLike | None, task: str | None, fast: bool) -> Recipe:
    if recipe is not None and (task is not None or fast):
        raise UsageError("--task and --fast pick a default recipe; give those or --recipe, not both.")
    return load_recipe(default_name(task, fast) if recipe is None else recipe)


def calibrate(
    inputs: InputPaths,
    output: PathLike,
    *,
    model: ModelChoice = None,
    task: str | None = None,
    fast: bool = False,
    fpr: float | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
) -> Summary:
    """Write a copy of a model whose thresholds hold on texts like those in `inputs`, all of which people wrote."""
    read, sources = ReadOptions(text_field, id_field, encoding), find_sources(input_names(inputs))
    check_output(output, sources)
    chosen = chosen_model(model, task, fast, fall_back=False)
    summary, texts = Summary(), []
    for source in sources:
        for record in read_source(source, read):
            if record.text is None:
                summary.count_error(record.error)
            else:
                texts.append(record.text)
    if not texts and summary.errors:
        raise StylometryError(f"No record could be read; the first: {summary.first_error}")
    summary.texts = len(texts)
    save_model(recalibrate(chosen, texts, fpr), output)
    return summary
