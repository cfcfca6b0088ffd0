"""The folder for compiled kernels, the parser and cached results."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_NAME = "stylometry-toolkit"


def cache_folder() -> Path:
    """The first that can be written: `$STYLOMETRY_CACHE`, the user's cache folder, a private temporary folder."""
    return _folders(os.environ.get("STYLOMETRY_CACHE"))[-1]


def read_only_folders() -> list[Path]:
    """The folders before `cache_folder()` in that order. Someone may have filled them beforehand."""
    return _folders(os.environ.get("STYLOMETRY_CACHE"))[:-1]


@cache
def _folders(chosen: str | None) -> list[Path]:
    folders = []
    for folder in _candidates(chosen):
        folders.append(folder)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folders
    folders.append(Path(tempfile.mkdtemp(prefix=f"{_NAME}-")))
    atexit.register(shutil.rmtree, folders[-1], ignore_errors=True)
    return folders


def _candidates(chosen: str | None) -> Iterator[Path]:
    if chosen:
        yield Path(chosen).absolute()
    with suppress(OSError, RuntimeError, KeyError):
        if (usual := platformdirs.user_cache_path(_NAME, appauthor=False)).is_absolute():  # not so without a home
            yield usual
    user = os.getuid() if hasattr(os, "getuid") else 0
    temporary = Path(tempfile.gettempdir(), f"{_NAME}-{user}")
    with suppress(OSError):
        temporary.mkdir(mode=0o700, exist_ok=True)
        if temporary.lstat().st_uid == user:  # compiled code is loaded from here, so nobody else may own it
            yield temporary
