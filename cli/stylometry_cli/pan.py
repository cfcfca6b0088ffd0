"""The command `stylometry pan`."""

from typing import Annotated

from typer import Argument, Option

import stylometry
from stylometry_cli import options, terminal


def pan(
    dataset: Annotated[
        str, Argument(metavar="DATASET.jsonl", help="A JSON Lines file with the fields `id` and `text`.")
    ],
    outdir: Annotated[str, Argument(metavar="OUTDIR", help="The folder in which to write predictions.jsonl.")],
    subtask: Annotated[
        int, Option("--subtask", metavar="1|2", help="1: human or machine. 2: the kind of human-machine collaboration.")
    ] = 1,
    model: options.Model = None,
    fast: options.Fast = False,
    jobs: options.Jobs = None,
) -> int:
    """Write predictions for a PAN Voight-Kampff dataset, in the format of PAN's evaluator."""
    with terminal.progress() as progress:
        summary = stylometry.pan(dataset, outdir, subtask=subtask, model=model, fast=fast, jobs=jobs, progress=progress)
    return terminal.finish(summary)
