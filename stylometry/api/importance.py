"""What a model relies on."""

from typing import TYPE_CHECKING

from stylometry.api.choices import ModelChoice, chosen_model
from stylometry.api.labelled import as_classes, read_data
from stylometry.batch.plan import InputPaths, check_output, input_names
from stylometry.explain import importance as measuring
from stylometry.io.paths import PathLike
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources
from stylometry.report.importance import check_format, write_importance
from stylometry.runtime.progress import OnProgress

if TYPE_CHECKING:
    import pandas as pd


def importance(
    data: InputPaths | None = None,
    output: PathLike | None = None,
    *,
    model: ModelChoice = None,
    task: str | None = None,
    fast: bool = False,
    label_field: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
    progress: OnProgress | None = None,
) -> "pd.DataFrame":
    """One row for each family, then one for each feature. `attrs["unread"]` counts the records left out.

    With labelled files as `data`, it adds what each contributes on them. `output` is a .csv, .json or .html file.
    """
    read = ReadOptions(text_field, id_field, encoding)
    names = [] if data is None else input_names(data)
    if output is not None:
        check_format(output)
        check_output(output, find_sources(names))
    chosen = chosen_model(model, task, fast)
    texts = labels = None
    unread = 0
    if names:
        found = read_data(names, read, label_field, chosen.recipe)
        texts, unread = [example.text for example in found.examples], len(found.bad)
        labels = as_classes((example.label for example in found.examples), chosen.classes, chosen.recipe)
    table = measuring.importance(chosen, texts, labels, progress=progress)
    table.attrs["unread"] = unread
    if output is not None:
        write_importance(table, output, chosen.name)
    return table
