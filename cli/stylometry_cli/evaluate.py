import json
from typing import Annotated

from typer import Option

import stylometry
from stylometry_cli import figures, options, terminal


def evaluate(
    data: options.Data,
    model: options.Model = None,
    task: options.Task = None,
    fast: options.Fast = False,
    fpr: options.Fpr = None,
    predictions: Annotated[
        str | None,
        Option("--predictions", metavar="FILE", help="Score this output of `classify` or `pan`, not a model."),
    ] = None,
    by: Annotated[
        list[str] | None, Option("--by", metavar="FIELD", help="Break the figures down by a field, or by `length`.")
    ] = None,
    attack: Annotated[
        str | None, Option("--attack", metavar="NAME", help="Disguise the texts first, as by typos or look-alikes.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[str | None, Option("--report", metavar="FILE", help="Write an HTML page with charts.")] = None,
    label_field: options.LabelField = None,
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    encoding: options.Encoding = None,
    jobs: options.Jobs = None,
) -> int:
    """Measure a model, or anyone's predictions, on labelled texts."""
    with terminal.progress() as progress:
        found = stylometry.evaluate_files(
            data,
            model=model,
            task=task,
            fast=fast,
            fpr=fpr,
            predictions=predictions,
            by=options.names(by),
            attack=attack,
            report=report,
            label_field=label_field,
            text_field=text_field,
            id_field=id_field,
            encoding=encoding,
            jobs=jobs,
            progress=progress,
        )
    if as_json:
        print(json.dumps(found))
    else:
        figures.show(found, "Figures")
    return terminal.report_unread(found["unread"])
