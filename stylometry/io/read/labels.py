"""Reads labelled texts for training and evaluating."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from stylometry.errors import StylometryError, option
from stylometry.io.escaping import listing, printable
from stylometry.io.jsonvalues import loads
from stylometry.io.paths import PathLike, path_list
from stylometry.io.read.fields import bad_record
from stylometry.io.read.read_errors import ReadError
from stylometry.io.read.reader import read_source
from stylometry.io.read.records import MISSING, ReadOptions, Record, fold
from stylometry.io.read.sources import STDIN, Source, find_sources, path_parts

log = logging.getLogger("stylometry")

_CLASS_FOLDERS = ("human", "machine", "ai")
_SEPARATOR = "_SEP_"


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    group: str | None = None
    source: str | None = None
    genre: str | None = None
    machine_spans: tuple[tuple[int, int], ...] | None = None
    id: Any = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    path: str | None = None  # of the file that it came from


def blank_separators(text: str) -> str:
    """Replace the stray `_SEP_` marks in PAN's collaboration data with spaces, so that offsets stay the same."""
    return text.replace(_SEPARATOR, " " * len(_SEPARATOR))


def read_labelled(
    inputs: PathLike | Iterable[PathLike],
    options: ReadOptions,
    label_field: str | None = None,
    group_field: str | None = None,
    *,
    on_bad: Callable[[Record], None] | None = None,
) -> list[Example]:
    """Read every text with its label: the field `label_field` (by default `label`), or else the name of its folder.

    A record that cannot be read or has no label is left out, and goes to `on_bad` or else into a warning.
    """
    names = path_list(inputs)
    loaded = [(source, record) for source in find_sources(names) for record in read_source(source, options)]
    good = [record for _, record in loaded if record.error is None]
    if loaded and not good:
        raise StylometryError(f"no record could be read; the first: {loaded[0][1].error}")
    if not loaded:
        raise StylometryError("the input holds no records; check the files")
    _require_field(good, group_field, option("group_field"))
    _require_field(good, label_field, option("label_field"))
    folder_labels = {} if label_field else _folder_labels(loaded, names)
    if not folder_labels:
        _require_field(
            good, label_field or "label", f"{option('label_field')}, or keep each class in a folder of its own"
        )
    examples = []
    for index, (source, record) in enumerate(loaded):
        if record.error is None:
            try:
                label = folder_labels.get(index) or _label(record, label_field or "label")
                examples.append(_example(record, label, group_field or "group", source.path))
                continue
            except ReadError as error:
                record = bad_record(record.id, record.place, error, dict(record.fields))
        if on_bad:
            on_bad(record)
        else:
            log.warning("left out %s", record.error)
    return examples


def _require_field(records: list[Record], name: str | None, fix: str) -> None:
    if name and all(record.get(name, MISSING) is MISSING for record in records):
        first = records[0]
        raise StylometryError(
            printable(f"{first.place}: no field {name!r} among {listing(first.fields)}; name it with {fix}")
        )


def _label(record: Record, name: str) -> str:
    raw = record.get(name)
    label = None if isinstance(raw, list | dict) else _as_name(raw)
    if label is None:
        raise ReadError("bad_label", f"no label in {name!r}; give the record one class, or remove it")
    # A table that has been through pandas spells whole numbers 0.0 and 1.0.
    return label.removesuffix(".0") if label.removesuffix(".0").isdecimal() else label


def _as_name(value: Any) -> str | None:
    if value is None or value != value:  # NaN is how tables spell "none"
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (str(value).lower() if isinstance(value, bool) else str(value).strip()) or None


def _example(record: Record, label: str, group_field: str, path: str) -> Example:
    text = record.text or ""
    group, source, genre = (_as_name(record.get(name)) for name in (group_field, "source", "genre"))
    spans = _spans(record.get("machine_spans"), len(text))
    return Example(blank_separators(text), label, group, source, genre, spans, record.id, record.fields, path)


def _spans(value: Any, length: int) -> tuple[tuple[int, int], ...] | None:
    if _as_name(value) is None:
        return None
    try:
        items = loads(value) if isinstance(value, str) else value
        pairs = [(item["start"], item["end"]) if isinstance(item, dict) else item for item in items]
        spans = tuple((int(start), int(end)) for start, end in pairs)
        if all(0 <= start <= end and (end <= length or not length) for start, end in spans):
            return spans
    except (TypeError, ValueError, KeyError, OverflowError):
        pass
    raise ReadError("bad_label", "'machine_spans' is not a list of [start, end] offsets within the text; fix it")


def _folder_labels(loaded: list[tuple[Source, Record]], inputs: list[str]) -> dict[int, str]:
    """Map the index of each record in an unlabelled file to its folder's class, if the folders are classes."""
    labelled = {source.path for source, record in loaded if record.get("label", MISSING) is not MISSING}
    paths = {
        index: _full_path(source, record)
        for index, (source, record) in enumerate(loaded)
        if source.path not in labelled and source.path != STDIN and record.error is None
    }
    if not paths:
        return {}
    depth = len(os.path.commonprefix([parts[:-1] for parts in paths.values()]))
    # Folders or files called human and machine decide the class at any depth: `2024/human/a.txt`, `machine.jsonl`.
    named = {index: _named_class(parts[max(depth - 1, 0) :]) for index, parts in paths.items()}
    if len(inputs) > 1 and all(map(os.path.isdir, inputs)):
        roots = [path_parts(os.path.abspath(name)) for name in inputs]
        labels = {index: root[-1] for index, parts in paths.items() for root in roots if parts[: len(root)] == root}
    else:
        labels = {index: parts[depth] for index, parts in paths.items() if len(parts) > depth + 1}
    has_classes = len(set(labels.values())) > 1 and not labelled
    if all(named.values()) and (len(set(named.values())) > 1 or not has_classes):
        return {index: name for index, name in named.items() if name}
    return labels if has_classes else {}


def _full_path(source: Source, record: Record) -> list[str]:
    """Return the parts of a record's path, with the folders inside an archive."""
    member = record.place.removeprefix(source.name)
    return path_parts(source.path + (member if member.startswith("/") else ""))


def _named_class(parts: list[str]) -> str | None:
    """Return the innermost folder that is named after a class, or else the file if it is."""
    names = [*reversed(parts[1:-1] or parts[:-1]), parts[-1].partition(".")[0]]
    if len(parts) == 2:
        names.reverse()
    return next((name for name in names if fold(name) in _CLASS_FOLDERS), None)
