"""Taking part in PAN."""

import os

from stylometry.batch.pan import Answering
from stylometry.batch.plan import make_plan
from stylometry.batch.run import RunOptions, run
from stylometry.batch.summary import Summary
from stylometry.errors import StylometryError, UsageError, option
from stylometry.io.escaping import printable
from stylometry.io.paths import PathLike, is_url, plain_path
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources
from stylometry.io.write.atomic import check_writable
from stylometry.judge.choose import ModelChoice, choose_model
from stylometry.runtime.progress import OnProgress

_TASKS = {1: "detect", 2: "collab"}
_ANSWERS = "predictions.jsonl"


def pan(
    dataset: PathLike,
    outdir: PathLike,
    *,
    subtask: int = 1,
    model: ModelChoice | None = None,
    fast: bool = False,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> Summary:
    """Answer a data set of PAN's task on human or machine authorship.

    Without the parser this fails, where `classify` would fall back to the fast tier: a submission must be the system
    that was asked for.

    Parameters
    ----------
    dataset : path
        A file with `id` and `text`.
    outdir : path
        The folder that gets `predictions.jsonl`, with `id` and `label`.
    subtask : {1, 2}
        In subtask 1 the label is a score. In subtask 2 it is a collaboration class from 0 to 5.
    model : str, path or StyleClassifier, optional
        By default, `subtask` and `fast` choose one.
    fast : bool
        Use the fast tier, which needs no parser.
    jobs : int, optional
        The number of cores. By default all of them, once the input is large enough.
    progress : callable, optional
        Called with a `Progress` as the work goes on.

    Returns
    -------
    Summary
        The counts of the run. A record that cannot be read is counted there, and raises no error.

    Examples
    --------
    >>> import pandas as pd
    >>> import stylometry
    >>> pd.DataFrame({"id": ["a"], "text": ["Too short to judge."]}).to_csv("dataset.csv", index=False)
    >>> summary = stylometry.pan("dataset.csv", "answers", fast=True)
    >>> pd.read_json("answers/predictions.jsonl", lines=True).to_dict("records")
    [{'id': 'a', 'label': 0.5}]
    """
    if subtask not in _TASKS:
        raise UsageError(f"{option('subtask')} is {subtask!r}; PAN has the subtasks 1 and 2.")
    folder = plain_path(outdir)
    path = f"{folder.rstrip('/')}/{_ANSWERS}" if is_url(folder) else os.path.join(folder, _ANSWERS)
    find_sources(dataset)  # before a folder is made for nothing
    check_writable(path, make_folders=True)
    plan, options = make_plan(dataset, path), RunOptions(jobs, progress=progress)
    options.check(plan)
    work = Answering(choose_model(model, None if model else _TASKS[subtask], fast), subtask)
    summary = run(work, plan, ReadOptions("text", every_row=True), options)
    if summary.errors and not summary.texts:
        raise StylometryError(printable(summary.first_error))
    return summary
