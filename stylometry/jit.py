"""The one way in which this package compiles a Numba kernel."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from stylometry import __version__
from stylometry.cache import cache_folder

_Function = TypeVar("_Function", bound=Callable[..., Any])

# An index that is known not to be negative, as in `codes[at(i)]`. It spares a hot loop the check for one that is.
at = np.uintp


def kernel(function: _Function) -> _Function:
    """Compile `function` on first call, serially, and keep the result in our cache folder.

    Division by zero gives NaN or infinity, as in NumPy.
    """
    settings: Any = numba.config
    # Numba picks the folder when a function is decorated, so the host program's setting can be put back at once.
    theirs = settings.CACHE_DIR
    checked = "-checked" if settings.BOUNDSCHECK else ""
    settings.CACHE_DIR = str(cache_folder() / f"kernels-{__version__}{checked}")
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        settings.CACHE_DIR = theirs


class _CompileNotice(event.Listener):
    """Says once why the first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("stylometry."):
            self.said = True
            logging.getLogger("stylometry").info("Compiling kernels for this machine; later runs start at once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
