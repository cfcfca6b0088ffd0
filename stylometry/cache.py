"""Where compiled kernels, the parser and cached parses are kept."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import platformdirs

_NAME = "stylometry-toolkit"


def cache_folder() -> Path:
    """The first that can be written: `$STYLOMETRY_CACHE`, the user's cache folder, a private temporary folder."""
    return _first_writable(os.environ.get("STYLOMETRY_CACHE"))


@cache
def _first_writable(chosen: str | None) -> Path:
    for folder in _candidates(chosen):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    folder = Path(tempfile.mkdtemp(prefix=f"{_NAME}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _candidates(chosen: str | None) -> Iterator[Path]:
    if chosen:
        yield Path(chosen).absolute()
    try:
        usual = platformdirs.user_cache_path(_NAME, appauthor=False)
        if usual.is_absolute():  # without a home folder it is a literal "~/..."
            yield usual
    except (OSError, RuntimeError, KeyError):
        pass
    user = os.getuid() if hasattr(os, "getuid") else 0
    shared = Path(tempfile.gettempdir(), f"{_NAME}-{user}")
    try:
        shared.mkdir(mode=0o700, exist_ok=True)
        # Compiled code is loaded from here, so a folder that someone else has planted will not do.
        if shared.lstat().st_uid == user:
            yield shared
    except OSError:
        pass
