"""Labelled data, as `train`, `evaluate_files` and `importance` take them."""

import logging
from dataclasses import dataclass

from stylometry.batch.plan import InputPaths, input_names
from stylometry.errors import StylometryError
from stylometry.io.read.labels import Example, read_labelled
from stylometry.io.read.records import ReadOptions, Record
from stylometry.io.read.sources import STDIN

_MAX_NAMED = 10  # bad records that get a warning of their own; the caller reports how many there are


@dataclass(frozen=True)
class Labelled:
    examples: list[Example]
    bad: list[Record]  # left out: unreadable, or without a label


def read_data(
    data: InputPaths,
    options: ReadOptions,
    label_field: str | None,
    usual_field: str | None,
    group_field: str | None = None,
) -> Labelled:
    """Take the labels from `label_field`, or a recipe's `usual_field` if the data have it, or the default places."""
    names = input_names(data)

    def attempt(field: str | None) -> Labelled:
        bad: list[Record] = []
        return Labelled(read_labelled(names, options, field, group_field, on_bad=bad.append), bad)

    try:
        labelled = attempt(label_field or usual_field)
    except StylometryError as error:
        if label_field or not usual_field or STDIN in names:
            raise
        try:
            labelled = attempt(None)
        except StylometryError:
            raise error from None
    for record in labelled.bad[:_MAX_NAMED]:
        logging.getLogger("stylometry").warning("left out %s", record.error)
    return labelled
