"""Local paths and fsspec URLs. fsspec is slow to import, so local paths do not use it."""

import io
import os
import re
from collections.abc import Iterable
from typing import IO, Any

from stylometry.errors import StylometryError

PathLike = str | os.PathLike[str]

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+::)*[A-Za-z][A-Za-z0-9+.-]+://")


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def plain_path(path: PathLike) -> str:
    """Return a local path as a string, with `file://` and `~` resolved. Any other URL is returned as it is."""
    path = os.fspath(path)
    if path.startswith(("file://", "local://")):
        return str(filesystem(path)[1])
    return path if is_url(path) or os.path.lexists(path) else os.path.expanduser(path)


def filesystem(url: str) -> tuple[Any, str]:
    """Return the fsspec file system of a URL, and the path within it."""
    from fsspec.core import url_to_fs

    try:
        return url_to_fs(url)
    except (ImportError, ValueError, OSError) as error:
        raise StylometryError(f"{url}: {reason(error)}; check the address, and that its driver is installed") from error


def open_file(path: str) -> IO[bytes]:
    fs, inner = filesystem(path) if is_url(path) else (io, path)
    return fs.open(inner, "rb")


def path_list(paths: PathLike | Iterable[PathLike]) -> list[str]:
    return [plain_path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def reason(error: BaseException) -> str:
    """Describe an exception in a few words on one line."""
    return getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
