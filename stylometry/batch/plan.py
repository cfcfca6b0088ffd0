"""Which input goes to which output. Everything that can be refused before the work starts is refused here."""

import logging
import os
import re
import stat
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import IO, Any

from stylometry.batch import folders
from stylometry.errors import UsageError
from stylometry.io.escaping import printable
from stylometry.io.paths import PathLike, is_url, plain_path
from stylometry.io.read import file_types
from stylometry.io.read.sources import Source, find_sources
from stylometry.io.write.atomic import check_not_input, check_writable
from stylometry.io.write.writers import format_of, output_format

Inputs = PathLike | Iterable[PathLike]
RowsCallback = Callable[[list[dict[str, Any]]], None]
Output = PathLike | IO[bytes] | RowsCallback | None

# Characters of text in a byte of each kind of file, very roughly.
_TEXT_PER_BYTE = {"parquet": 2.0, "xlsx": 2.0, "zip": 2.0, "html": 0.3, "docx": 0.3, "odt": 0.3, "pdf": 0.05}
_COMPRESSION = 3.0


@dataclass(frozen=True)
class Unit:
    """One output, and the files that it is made from."""

    sources: Sequence[Source]
    target: str | IO[bytes] | RowsCallback | None  # a string is a path or a URL


@dataclass(frozen=True)
class Plan:
    units: Sequence[Unit]
    folder: str | None = None
    finished: int = 0  # files of this shard that are skipped
    folder_has_results: bool = False  # from any shard

    @property
    def sources(self) -> list[Source]:
        return [source for unit in self.units for source in unit.sources]


def make_plan(inputs: Inputs, output: Output, shard: str | tuple[int, int] | None = None) -> Plan:
    part = _shard_slice(shard)
    names = input_names(inputs)
    if not isinstance(output, str | os.PathLike):
        return Plan([Unit(_without_stream(find_sources(names), output)[part], output)])
    path = plain_path(output)
    if not path:
        raise UsageError("The output's name is empty; give -o a file or a folder.")
    if names_folder(output):
        return _folder_plan(names, path, part)
    if not is_device(path):
        output_format(path)
    sources = find_sources(names)
    check_output(path, sources)
    return Plan([Unit(sources[part], path)])


def _without_stream(sources: list[Source], stream: Any) -> list[Source]:
    """In `classify texts/ > texts/out.jsonl` the shell has put the output among the inputs; it must not be read."""
    try:
        status = os.fstat(stream.fileno())
    except (AttributeError, OSError, ValueError):
        return sources
    if not stat.S_ISREG(status.st_mode):
        return sources
    same = [source for source in sources if folders.identity(source.path) == (status.st_dev, status.st_ino)]
    if same and (status.st_size or len(same) == len(sources)):
        raise UsageError(f"{printable(same[0].name)} is also an input; send the output to another file.")
    return [source for source in sources if source not in same]


def input_names(inputs: Inputs) -> list[str]:
    names = [plain_path(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if not names:
        raise UsageError("No input was given; name a file, a folder, a glob or -.")
    return names


def check_output(path: PathLike, sources: Iterable[Source]) -> None:
    check_not_input(path, sources)
    check_writable(path)


def names_folder(output: PathLike) -> bool:
    """A folder that exists, or a name that ends in a slash or has no ending."""
    path = plain_path(output)
    if os.fspath(output).endswith(("/", os.sep)):
        return True
    if not is_url(path) and os.path.exists(path):
        return os.path.isdir(path)
    return not format_of(path) and not os.path.splitext(path)[1]


def is_device(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def expected_characters(sources: Iterable[Source]) -> float:
    total = 0.0
    for source in sources:
        packed = _COMPRESSION if source.relative.lower().endswith(file_types.COMPRESSED) else 1.0
        total += source.size * packed * _TEXT_PER_BYTE.get(file_types.by_name(source.relative) or "", 1.0)
    return total


def _shard_slice(shard: str | tuple[int, int] | None) -> slice:
    """Shard N is shard 0, so that job arrays may count from either 0 or 1."""
    if shard is None:
        return slice(None)
    written = shard if isinstance(shard, str) else "/".join(map(str, shard))
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    index, count = map(int, match.groups()) if match else (0, 0)
    if count < 1 or index > count:
        raise UsageError(f"--shard is {written!r}; write I/N, with I from 1 to N or from 0 to N-1, as in 2/8.")
    return slice(index % count, None, count)


def _folder_plan(names: list[str], folder: str, part: slice) -> Plan:
    folder = folder.rstrip("/") if is_url(folder) else os.path.abspath(folder)
    sources = find_sources(names, exclude=folders.folder_to_avoid(folder, names))
    targets = [folders.target_of(folder, source) for source in sources]
    taken: dict[str, Source] = {}
    for source, target in zip(sources, targets, strict=True):
        if (other := taken.setdefault(target, source)) is not source:
            raise UsageError(
                printable(f"{other.name} and {source.name} would both be written to {target}; rename or drop one.")
            )
    check_writable(folders.marker_of(folder), make_folders=True)
    there = folders.existing(folder, targets)
    folders.check_none_is_input(there, sources)
    mine = list(taken.items())[part]
    units = [Unit([source], target) for target, source in mine if not folders.is_finished(source, there.get(target))]
    if redone := sum(unit.target in there for unit in units):
        logging.getLogger("stylometry").info("%d input file(s) changed after the last run, and are done again.", redone)
    return Plan(units, folder, len(mine) - len(units), bool(there))
