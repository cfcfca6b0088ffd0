"""From what the user named (files, folders, globs, URLs, `-`) to a list of files."""

import glob
import logging
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import listing, printable
from stylometry.io.paths import PathLike, filesystem, is_url, plain_path, reason
from stylometry.io.read.file_types import is_hidden, is_readable

STDIN = "-"

log = logging.getLogger("stylometry")
_WILDCARD = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class Source:
    path: str  # absolute, or an fsspec URL, or "-"
    relative: str  # from the folder given, with forward slashes
    size: int = 0  # 0 where it is not known, as for a pipe
    name: str = ""  # as the user would write it, for messages
    version: str = ""  # changes when the file does
    alone: bool = False  # the whole input, so a fault that a flag would mend may as well end the run


def find_sources(inputs: PathLike | Iterable[PathLike], *, exclude: PathLike | None = None) -> list[Source]:
    """The files of each input in turn, those of a folder or glob sorted. `exclude` is a folder to stay out of."""
    names = [plain_path(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if names.count(STDIN) > 1:
        raise UsageError("standard input can be read only once; give - once")
    left_out = None if exclude is None else plain_path(exclude)
    sources: list[Source] = []
    skipped: list[str] = []
    for name in names:
        if name == STDIN:
            sources.append(Source(STDIN, "stdin", name="standard input", alone=len(names) == 1))
            continue
        found = list(_remote(name, left_out) if is_url(name) else _local(name, left_out))
        for source in found:
            if source.alone or is_readable(source.relative):
                sources.append(replace(source, alone=False) if len(names) > 1 else source)
            else:
                skipped.append(source.name)
    if names and not sources:
        only = f" (skipped: {listing(skipped)})" if skipped else ""
        raise StylometryError(f"{listing(names)}: no files to read{only}; name a file to read it whatever its ending")
    report_skipped(skipped)
    return _told_apart(sources)


def report_skipped(names: list[str]) -> None:
    if names:
        log.warning("skipped %d file(s) of a kind that is not read: %s", len(names), listing(names))


def _told_apart(sources: list[Source]) -> list[Source]:
    """Where two files have one relative path, as in `a/1.txt b/1.txt`, count from the folder that holds them all."""
    if len({source.relative for source in sources}) == len({(source.relative, source.path) for source in sources}):
        return sources
    parts = {source.path: path_parts(source.path) for source in sources if source.path != STDIN}
    shared = len(os.path.commonprefix([each[:-1] for each in parts.values()]))
    return [
        replace(source, relative="/".join(parts[source.path][shared:])) if source.path in parts else source
        for source in sources
    ]


def path_parts(path: str) -> list[str]:
    return [part.rstrip(":") for part in path.replace(os.sep, "/").split("/") if part]


def _local(name: str, exclude: str | None) -> Iterator[Source]:
    seen = frozenset([os.path.realpath(exclude)] if exclude else [])
    if os.path.isdir(name):
        yield from (_local_file(path, name) for path in _walk(name, seen))
    elif os.path.exists(name):
        yield replace(_local_file(name, os.path.dirname(name)), alone=True)
    elif _WILDCARD.search(name):
        root = os.path.dirname(_WILDCARD.split(name)[0])
        matches = [path for path in glob.glob(name, recursive=True) if not _is_left_out(path, root, seen)]
        if not matches:
            raise StylometryError(f"{printable(name)}: no file matches; check the pattern")
        # `**` has been into the folders already, and what the pattern passed over there is not wanted.
        folders = [] if "**" in name else [path for path in matches if os.path.isdir(path)]
        paths = [path for path in matches if not os.path.isdir(path)]
        paths += [path for folder in folders for path in _walk(folder, seen)]
        yield from (_local_file(path, root) for path in sorted(set(paths), key=path_parts))
    else:
        raise StylometryError(f"{printable(name)}: no such file or folder; check the path")


def _is_left_out(path: str, root: str, folders: frozenset[str]) -> bool:
    hidden = any(map(is_hidden, path_parts(path[len(root) :])))
    return hidden or any((os.path.realpath(path) + os.sep).startswith(folder + os.sep) for folder in folders)


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    """Links to folders are followed, unless they lead back to one `above`."""
    above |= {os.path.realpath(folder)}
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        raise StylometryError(f"{printable(folder)}: cannot be listed ({reason(error)}); check its rights") from None
    for entry in entries:
        if is_hidden(entry.name):
            continue
        if os.path.isdir(entry.path):
            if os.path.realpath(entry.path) not in above:
                yield from _walk(entry.path, above)
        elif os.path.isfile(entry.path) or not os.path.exists(entry.path):  # a dead link becomes a bad record
            yield entry.path
        else:
            report_skipped([entry.path])  # a pipe or a device would never end


def _local_file(path: str, root: str) -> Source:
    relative = "/".join(part for part in path[len(root) :].replace(os.sep, "/").split("/") if part)
    try:
        status = os.stat(path)
        size, version = status.st_size if stat.S_ISREG(status.st_mode) else 0, str(status.st_mtime_ns)
    except OSError:
        size, version = 0, ""
    # Not abspath: it would take `link/..` for the folder that holds the link.
    absolute = os.path.realpath(path) if os.pardir in path_parts(path) else os.path.abspath(path)
    return Source(absolute, relative, size, path, version)


def _remote(url: str, exclude: str | None) -> Iterator[Source]:
    fs, path = filesystem(url)
    try:
        if fs.isfile(path):
            yield _remote_file(url, path.partition("?")[0].rpartition("/")[2], fs.info(path), alone=True)
            return
        if _WILDCARD.search(path) and not fs.isdir(path):
            root, found = _WILDCARD.split(path)[0].rpartition("/")[0], fs.glob(path, detail=True)
        else:
            root, found = path.rstrip("/"), fs.find(path, detail=True)
    except Exception as error:  # each driver has exceptions of its own
        raise StylometryError(f"{url}: cannot be listed ({reason(error)}); check the address and your access") from None
    if not found:
        raise StylometryError(f"{url}: no such file or folder; check the address")
    left_out = filesystem(exclude)[1].rstrip("/") + "/" if exclude and is_url(exclude) else None
    first, chained, rest = url.partition("::")
    for each in sorted(found, key=path_parts):
        relative = each[len(root) :].lstrip("/")
        if found[each].get("type") == "directory" or any(map(is_hidden, relative.split("/"))):
            continue
        if left_out and each.startswith(left_out) and not (root + "/").startswith(left_out):
            continue
        yield _remote_file(_address(first, root, relative) + chained + rest, relative, found[each])


def _address(url: str, root: str, relative: str) -> str:
    """Built on the URL as given, since a driver's own paths leave out the host and the user."""
    folder = url.rstrip("/")
    if not folder.endswith(root.strip("/")) or not root:
        folder = _WILDCARD.split(url)[0].rpartition("/")[0]
    return f"{folder}/{relative}"


def _remote_file(url: str, relative: str, details: dict, alone: bool = False) -> Source:
    stamps = (details.get(key) for key in ("ETag", "etag", "mtime", "LastModified", "updated", "created"))
    return Source(url, relative, details.get("size") or 0, url, str(next(filter(None, stamps), "")), alone)
