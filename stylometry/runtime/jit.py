"""The one way in which this package compiles a Numba kernel."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from stylometry.runtime.kernel_cache import KernelLocator

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Makes any whole number an int64, so that a kernel which receives it is compiled for one type only.
signed: Any = np.int64
# Marks an index as not negative, as in `codes[unsigned(i)]`. Numba then skips its check for a negative index.
unsigned = np.uintp


def kernel(function: _Function) -> _Function:
    """Compile `function` at its first call, for one thread, and keep the result in the kernel cache.

    Division by zero gives NaN or infinity, as in NumPy.
    """
    config: Any = numba.config
    # Numba reads this setting when it decorates a function, so the host program's value can be put back at once.
    host_locators = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{KernelLocator.__module__}.{KernelLocator.__name__}"
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        config.CACHE_LOCATOR_CLASSES = host_locators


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
