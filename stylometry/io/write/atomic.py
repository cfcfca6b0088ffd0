"""Outputs that appear whole or not at all, and the checks that come before any work is done."""

import errno
import glob
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import printable
from stylometry.io.paths import PathLike, filesystem, is_url, plain_path, reason
from stylometry.io.read.sources import STDIN, Source

_NO_ROOM = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
_NAME_KEPT = 40  # characters of the output's name in its temporary one, which must fit the file system too


@contextmanager
def atomic_write(path: PathLike, *, make_folders: bool = False) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` when the block ends. If the block fails, `path` is untouched."""
    path = plain_path(path)
    try:
        with _upload(path) if is_url(path) else _local(path, make_folders) as file:
            yield file
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise cannot_write(path, error) from None
        raise


def check_writable(path: PathLike, *, make_folders: bool = False) -> None:
    """Raise now what `atomic_write` would raise after the work."""
    path = plain_path(path)
    if is_url(path):
        fs, target = filesystem(path)
        with _blamed_on(path, Exception):
            probe = _remote_part(fs, target)
            fs.pipe_file(probe, b"")
            fs.rm_file(probe)
    elif not _is_device(path):
        with _blamed_on(path):
            file = _open_part(os.path.realpath(path), make_folders)
            file.close()
            os.remove(file.name)


def check_not_input(path: PathLike, sources: Iterable[Source]) -> None:
    """Refuse an output that is one of the inputs, under any name or link."""
    path = plain_path(path)
    if is_url(path):
        same = (s for s in sources if is_url(s.path) and _remote_identity(s.path) == _remote_identity(path))
    elif os.path.isfile(path):
        same = (source for source in sources if _is_same_file(path, source.path))
    else:
        return
    if any(same):
        raise UsageError(f"{printable(path)} is also an input, and would be written over; choose another output")


def remove_leftovers(path: PathLike) -> None:
    """Remove the temporary files that killed runs left beside `path`. No other run may be writing `path`."""
    path = plain_path(path)
    if not is_url(path):
        folder, name = os.path.split(os.path.realpath(path))
        for part in glob.glob(glob.escape(os.path.join(folder, _part_prefix(name))) + "*.part"):
            with suppress(OSError):
                os.remove(part)


def cannot_write(path: str, error: Exception) -> StylometryError:
    code = getattr(error, "errno", None)
    remedy = "choose another output"
    if code in _NO_ROOM:
        remedy = "free some disk space, or write elsewhere"
    elif code == errno.ENOENT:
        remedy = "create its folder first"
    return StylometryError(printable(f"{path}: cannot be written ({reason(error)}); {remedy}"))


@contextmanager
def _blamed_on(path: str, kind: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except kind as error:
        raise cannot_write(path, error) from None


@contextmanager
def _local(path: str, make_folders: bool) -> Iterator[IO[bytes]]:
    if _is_device(path):
        with open(path, "wb") as device:
            yield device
        return
    target = os.path.realpath(path)  # a link stays a link
    with _blamed_on(path):
        file = _open_part(target, make_folders)
    try:
        yield file
        with _blamed_on(path):
            if not file.closed:
                file.flush()
                os.fsync(file.fileno())
                file.close()
            with suppress(OSError):
                shutil.copymode(target, file.name)
            os.replace(file.name, target)
    finally:
        with suppress(OSError):
            file.close()
        with suppress(OSError):
            os.remove(file.name)


def _open_part(target: str, make_folders: bool) -> IO[bytes]:
    folder, name = os.path.split(target)
    if os.path.isdir(target):
        raise OSError(errno.EISDIR, "it is a folder")
    with suppress(FileNotFoundError):
        open(target, "r+b").close()  # read-only, held open by Excel, or a name that the file system refuses
    if make_folders:
        os.makedirs(folder, exist_ok=True)
    return open(os.path.join(folder, _part_name(name)), "xb")


def _part_name(name: str) -> str:
    return f"{_part_prefix(name)}{os.urandom(4).hex()}.part"


def _part_prefix(name: str) -> str:
    """Hidden, so that no reader takes it for an input. The checksum tells apart long names that start alike."""
    return f".{name[:_NAME_KEPT]}.{zlib.crc32(os.fsencode(name)):08x}."


def _is_device(path: str) -> bool:
    """The null device, a pipe or a terminal is written to, never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def _upload(url: str) -> Iterator[IO[bytes]]:
    fs, target = filesystem(url)
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "output"), "wb") as file:
            yield file
        with _blamed_on(url, Exception):
            part = _remote_part(fs, target)
            try:
                fs.put_file(file.name, part)
                fs.mv(part, target)
            except BaseException:
                with suppress(Exception):
                    fs.rm_file(part)
                raise


def _remote_part(fs: Any, target: str) -> str:
    folder, slash, name = target.rpartition("/")
    with suppress(OSError):  # object stores have no folders to make
        fs.makedirs(folder, exist_ok=True)
    return folder + slash + _part_name(name)


def _remote_identity(url: str) -> tuple[type, str]:
    fs, path = filesystem(url)
    return type(fs), path


def _is_same_file(path: str, source: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(0) if source == STDIN else os.stat(source))
    except (OSError, ValueError):
        return False
