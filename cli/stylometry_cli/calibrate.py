"""The command `stylometry calibrate`."""

from typing import Annotated

from typer import Argument

import stylometry
from stylometry_cli import options, terminal


def calibrate(
    inputs: Annotated[
        list[str],
        Argument(metavar="HUMAN_TEXTS...", help="Texts from your own field that you know people wrote."),
    ],
    output: options.ModelOutput,
    model: options.Model = None,
    task: options.Task = None,
    fast: options.Fast = False,
    fpr: options.Fpr = None,
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    encoding: options.Encoding = None,
) -> int:
    """Write a copy of a model, with thresholds set on your own human texts."""
    summary = stylometry.calibrate(
        inputs,
        output,
        model=model,
        task=task,
        fast=fast,
        fpr=fpr,
        text_field=text_field,
        id_field=id_field,
        encoding=encoding,
    )
    status = terminal.report_unread(summary.errors, summary.first_error)
    terminal.say(f"Wrote {output}; use it with --model.")
    return status
