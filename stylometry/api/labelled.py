"""Labelled data, as `train`, `evaluate` and `importance` take them."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stylometry.batch.plan import InputPaths, input_names
from stylometry.errors import StylometryError
from stylometry.io.escaping import listing
from stylometry.io.read.labels import Example, canonical_label, read_labelled
from stylometry.io.read.records import ReadOptions, Record
from stylometry.io.read.sources import STDIN
from stylometry.training.recipe import Recipe

_NAMED_ONE_BY_ONE = 10


@dataclass(frozen=True)
class Labelled:
    examples: list[Example]
    bad: list[Record]  # left out: unreadable, or without a label


def read_data(
    data: InputPaths,
    options: ReadOptions,
    label_field: str | None,
    recipe: Recipe | None,
    group_field: str | None = None,
) -> Labelled:
    """The labels are in `label_field`; else in the recipe's field, if the data have it; else in the usual places."""
    names = input_names(data)

    def attempt(field: str | None) -> Labelled:
        bad: list[Record] = []
        return Labelled(read_labelled(names, options, field, group_field, on_bad=bad.append), bad)

    usual = recipe.label_field if recipe else None
    try:
        found = attempt(label_field or usual)
    except StylometryError as error:
        if label_field or not usual or STDIN in names:
            raise
        try:
            found = attempt(None)
        except StylometryError:
            raise error from None
    for record in found.bad[:_NAMED_ONE_BY_ONE]:
        logging.getLogger("stylometry").warning("left out %s", record.error)
    return found


def as_classes(labels: Iterable[str], classes: Sequence[str], recipe: Recipe | None) -> list[str]:
    """Each label as one of `classes`: by the recipe's map, by name, by the recipe's numbering, or by its meaning."""
    labels = list(labels)
    renamed = recipe.labels if recipe else {}
    numbered = {str(number): name for number, name in enumerate(recipe.classes if recipe else ())}
    known = {}
    for label in dict.fromkeys(labels):
        name = renamed.get(label, label)
        # Where 1 is a number among many, it does not mean `machine`.
        meant = canonical_label(name) if len(classes) == 2 or not name.isdecimal() else None
        known[label] = next((each for each in (name, numbered.get(name), meant) if each in classes), None)
    if unknown := [label for label, name in known.items() if name is None]:
        raise StylometryError(
            f"The data have the label {listing(unknown)}, but the classes are {listing(classes)}; "
            "check --label-field, and that the data and the model are for the same task."
        )
    return [str(known[label]) for label in labels]
