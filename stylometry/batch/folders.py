"""A folder as output: it gets one file for each input file, and a hidden marker with the settings of the run."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from stylometry.batch.journal import first_change
from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import printable
from stylometry.io.paths import filesystem, is_url, open_file
from stylometry.io.read.file_types import is_hidden
from stylometry.io.read.sources import STDIN, Source
from stylometry.io.write.atomic import atomic_write
from stylometry.io.write.writers import format_of

_MARKER = ".stylometry"


def marker_of(folder: str) -> str:
    return _join(folder, _MARKER)


def target_of(folder: str, source: Source) -> str:
    """Return the output path for `source`. It gets `.jsonl` added if we cannot write the format of the input."""
    if os.pardir in source.relative.split("/"):
        raise UsageError(printable(f"{source.name}: its output would lie outside {folder}; name it without `..`."))
    return _join(folder, source.relative if format_of(source.relative) else f"{source.relative}.jsonl")


def _join(folder: str, relative: str) -> str:
    return f"{folder}/{relative}" if is_url(folder) else os.path.join(folder, *relative.split("/"))


def folder_to_exclude(folder: str, inputs: Sequence[str]) -> str | None:
    """Return `folder`, so that a second run does not read its own results, or None if an input lies inside it."""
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


def existing_targets(folder: str, targets: Sequence[str]) -> set[str]:
    if not is_url(folder):
        return set(filter(os.path.isfile, targets))
    fs, root = filesystem(folder)
    return {_join(folder, path[len(root) :].lstrip("/")) for path in fs.find(root)}.intersection(targets)


def is_up_to_date(target: str, source: Source) -> bool:
    """Say whether an existing output is newer than its input. Only the times of local files can be compared."""
    if source.path == STDIN:
        return False
    if is_url(target) or is_url(source.path) or not source.version.isdecimal():
        return True
    return int(source.version) <= os.stat(target).st_mtime_ns


def record_settings(folder: str, settings: Mapping[str, Any], *, has_results: bool) -> None:
    """Write the settings into the marker. Refuse a folder whose results were made with other settings."""
    marker = marker_of(folder)
    try:
        with open_file(marker) as file:
            before = dict(json.load(file))
    except (OSError, ValueError, TypeError):
        before = None
    if before is not None:
        changed = first_change(before, settings)
        if changed is None:
            return
        if has_results:
            raise StylometryError(
                printable(f"{folder} holds results of an earlier run, and {changed} has changed since; ")
                + "undo that change, choose another folder, or delete those results."
            )
    with atomic_write(marker, make_folders=True) as file:
        file.write(json.dumps(settings, indent=1).encode() + b"\n")
