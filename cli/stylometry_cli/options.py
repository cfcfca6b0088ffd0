"""The options that several commands share."""

from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Option

_MODEL, _READ, _RUN = "Model", "Reading", "Running"

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders, globs, URLs, or - for standard input.")
]
Data = Annotated[
    list[str], Argument(metavar="DATA...", help="Labelled texts: a field `label`, or one folder for each class.")
]
Output = Annotated[
    str | None,
    Option(
        "-o",
        "--output",
        metavar="OUT",
        help="A .jsonl, .jsonl.gz, .jsonl.zst, .csv or .parquet file, or a folder for one output an input file.",
    ),
]
ModelOutput = Annotated[str, Option("-o", "--output", metavar="FILE", help="The model file to write.")]
Keep = Annotated[
    list[str] | None,
    Option("--keep", metavar="FIELD", help="Carry this field to the output; repeat it, or use commas."),
]

Model = Annotated[
    str | None,
    Option("--model", metavar="NAME|FILE", help="A model that `models` lists, or a file.", rich_help_panel=_MODEL),
]
Task = Annotated[
    str | None,
    Option("--task", metavar="TASK", help="detect (the default), collab or generator.", rich_help_panel=_MODEL),
]
Fast = Annotated[bool, Option("--fast", help="The tier without the parser.", rich_help_panel=_MODEL)]
Fpr = Annotated[
    float | None,
    Option("--fpr", metavar="RATE", help="The share of human texts that may be called machine; by default 0.01."),
]

TextField = Annotated[
    str | None,
    Option("--text-field", metavar="F", help="The field with the text; dots reach inside.", rich_help_panel=_READ),
]
IdField = Annotated[str | None, Option("--id-field", metavar="F", help="The field with the id.", rich_help_panel=_READ)]
Encoding = Annotated[
    str | None,
    Option("--encoding", metavar="E", help="For text that is not Unicode or Windows-1252.", rich_help_panel=_READ),
]
LabelField = Annotated[
    str | None,
    Option("--label-field", metavar="F", help="The field with the class; by default `label`.", rich_help_panel=_READ),
]

Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", help="Cores to use; by default all that are ours.", rich_help_panel=_RUN),
]
Resume = Annotated[bool, Option("--resume", help="Take up a stopped run where it was.", rich_help_panel=_RUN)]
Shard = Annotated[
    str | None,
    Option("--shard", metavar="I/N", help="Take every Nth file; count I from 0 or from 1.", rich_help_panel=_RUN),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster; -o is a folder.", rich_help_panel=_RUN),
]


def names(values: Iterable[str] | None) -> list[str] | None:
    """The names in an option that may be repeated, or hold commas, or both."""
    return None if values is None else [name.strip() for value in values for name in value.split(",") if name.strip()]
