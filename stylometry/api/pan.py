"""Taking part in PAN."""

import os

from stylometry.api.choices import ModelChoice, chosen_model
from stylometry.batch.pan import Answering
from stylometry.batch.plan import make_plan
from stylometry.batch.run import RunOptions, run
from stylometry.batch.summary import Summary
from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import printable
from stylometry.io.paths import PathLike, is_url, plain_path
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources
from stylometry.io.write.atomic import check_writable
from stylometry.runtime.progress import OnProgress

_TASKS = {1: "detect", 2: "collab"}
_ANSWERS = "predictions.jsonl"


def pan(
    dataset: PathLike,
    outdir: PathLike,
    *,
    subtask: int = 1,
    model: ModelChoice = None,
    fast: bool = False,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> Summary:
    """Write `predictions.jsonl` into `outdir`, with `id` and `label` for each row of `dataset`.

    The label is a score in subtask 1, and an integer from 0 to 5 in subtask 2. Without the parser this fails,
    where `classify` would turn to the fast tier: a submission must be the system that was asked for.
    """
    if subtask not in _TASKS:
        raise UsageError(f"--subtask is {subtask!r}; PAN has the subtasks 1 and 2.")
    folder = plain_path(outdir)
    path = f"{folder.rstrip('/')}/{_ANSWERS}" if is_url(folder) else os.path.join(folder, _ANSWERS)
    find_sources(dataset)  # before a folder is made for nothing
    check_writable(path, make_folders=True)
    plan, options = make_plan(dataset, path), RunOptions(jobs, progress=progress)
    options.check(plan)
    work = Answering(chosen_model(model, None if model else _TASKS[subtask], fast, fall_back=False), subtask)
    summary = run(work, plan, ReadOptions("text", every_row=True), options)
    if summary.errors and not summary.texts:
        raise StylometryError(printable(summary.first_error))
    return summary
