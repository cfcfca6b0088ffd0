"""A folder as output: one file for each input file, and a hidden note of the settings that made them."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from stylometry.batch.journal import first_change
from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import printable
from stylometry.io.paths import filesystem, is_url
from stylometry.io.read.file_types import is_hidden
from stylometry.io.read.sources import STDIN, Source
from stylometry.io.write.atomic import atomic_write, check_not_input, remove_leftovers
from stylometry.io.write.writers import format_of

_MARKER = ".stylometry"
_UNKNOWN_TIME = -1


def marker_of(folder: str) -> str:
    return _join(folder, _MARKER)


def target_of(folder: str, source: Source) -> str:
    """The same relative path; with `.jsonl` added where the input's format is not one that we write."""
    if os.pardir in source.relative.split("/"):
        raise UsageError(printable(f"{source.name}: its output would lie outside {folder}; name it without `..`."))
    return _join(folder, source.relative if format_of(source.relative) else f"{source.relative}.jsonl")


def _join(folder: str, relative: str) -> str:
    return f"{folder}/{relative}" if is_url(folder) else os.path.join(folder, *relative.split("/"))


def folder_to_avoid(folder: str, inputs: Sequence[str]) -> str | None:
    """`folder`, so that a rerun does not read its own results, unless the inputs are themselves within it."""
    if is_url(folder):
        return folder
    real = Path(os.path.realpath(folder))
    places = [Path(os.path.realpath(name)) for name in inputs if name != STDIN and not is_url(name)]
    if any(place.is_relative_to(real) for place in places):
        return None
    among_inputs = real.is_dir() and any(real.is_relative_to(place) for place in places)
    if among_inputs and not all(map(is_hidden, os.listdir(real))) and not (real / _MARKER).exists():
        raise UsageError(printable(f"{folder} holds part of the input; choose a new folder for the output."))
    return folder


def existing(folder: str, targets: Sequence[str]) -> dict[str, int]:
    """The targets that are there already, each with the time of its writing in nanoseconds, if that is known."""
    if is_url(folder):
        fs, root = filesystem(folder)
        found = {path[len(root) :].lstrip("/") for path in fs.find(root)}
        return {target: _UNKNOWN_TIME for target in targets if target[len(folder) + 1 :] in found}
    return {target: os.stat(target).st_mtime_ns for target in targets if os.path.isfile(target)}


def is_finished(source: Source, written: int | None) -> bool:
    if written is None or source.path == STDIN:
        return False
    if written == _UNKNOWN_TIME or is_url(source.path) or not source.version.isdecimal():
        return True
    return int(source.version) <= written


def check_none_is_input(targets: Iterable[str], sources: Sequence[Source]) -> None:
    """As `check_not_input`, but in linear time."""
    known = {identity(source.path): source for source in sources}
    for target in targets:
        if suspect := known.get(identity(target)):
            check_not_input(target, [suspect])


def identity(path: str) -> object:
    if is_url(path):
        return filesystem(path)[1]
    try:
        status = os.fstat(0) if path == STDIN else os.stat(path)
    except OSError:
        return path
    return status.st_dev, status.st_ino


def claim(folder: str, settings: Mapping[str, Any], *, has_results: bool) -> None:
    """Note the settings in the folder. Results that were made with other settings must not pass for finished."""
    marker = marker_of(folder)
    try:
        if is_url(marker):
            fs, path = filesystem(marker)
            before = dict(json.loads(fs.cat_file(path)))
        else:
            before = dict(json.loads(Path(marker).read_bytes()))
    except (OSError, ValueError, TypeError):
        before = None
    if before is not None:
        changed = first_change(before, settings)
        if changed is None:
            return
        if has_results:
            raise StylometryError(
                printable(f"{folder} holds results of an earlier run, and {changed} has changed since; ")
                + "put it back, choose another folder, or delete those results."
            )
    with atomic_write(marker, make_folders=True) as file:
        file.write(json.dumps(settings, indent=1).encode() + b"\n")


def sweep(targets: Iterable[str]) -> None:
    """Remove the half-written files that a killed run left for `targets`, listing each folder only once."""
    names = defaultdict(list)
    for target in targets:
        if not is_url(target):
            names[os.path.dirname(target)].append(os.path.basename(target))
    for folder, wanted in names.items():
        with suppress(OSError):
            parts = [name[1:] for name in os.listdir(folder or os.curdir) if is_hidden(name) and name.endswith(".part")]
            for name in wanted:
                # A temporary name is the output's, perhaps cut short, and then three more dotted parts.
                if any(name.startswith(part.rsplit(".", 3)[0]) for part in parts):
                    remove_leftovers(os.path.join(folder, name))
