"""The one way in which this package compiles a Numba kernel."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload

from stylometry.runtime.kernel_cache import KernelLocator

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Makes any whole number an int64, so that a kernel which receives it is compiled for one type only.
signed: Any = np.int64
# Marks an index as not negative, as in `codes[unsigned(i)]`. Numba then skips its check for a negative index.
unsigned = np.uintp

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_dispatchers: set[Any] = set()
_holds_lock = ContextVar("holds_lock", default=False)
_before_compiling: ContextVar[Callable[[], object] | None] = ContextVar("before_compiling", default=None)


def kernel(function: _Function) -> _Function:
    """Compile `function` at its first call, for one thread, and keep the result in the kernel cache.

    A kernel that another kernel calls is compiled as a part of that one, which is much quicker than on its own.
    Division by zero gives NaN or infinity, as in NumPy.
    """
    dispatcher, locator, is_checked = _dispatcher(function), KernelLocator(function), False

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        nonlocal is_checked
        if not is_checked:
            locator.repair()
            is_checked = True
        try:
            return dispatcher(*arguments, **keywords)
        except _NotCachedError as missing:
            types = missing.args
        _compile(dispatcher, types, locator)
        return dispatcher(*arguments, **keywords)

    overload(call, jit_options=_OPTIONS, strict=False)(lambda *arguments, **keywords: function)
    return cast(_Function, call)


@contextmanager
def before_compiling(action: Callable[[], object]) -> Iterator[None]:
    """Within this block, call `action` before the first kernel that has to be compiled, if there is any."""
    token = _before_compiling.set(action)
    try:
        yield
    finally:
        _before_compiling.reset(token)


def _dispatcher(function: Callable[..., Any]) -> Any:
    config: Any = numba.config
    # Numba reads this setting when it decorates a function, so the host program's value can be put back at once.
    host_locators = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{KernelLocator.__module__}.{KernelLocator.__name__}"
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = host_locators
    _dispatchers.add(dispatcher)
    return dispatcher


def _compile(dispatcher: Any, types: tuple[Any, ...], locator: KernelLocator) -> None:
    """Compile under the kernel's lock. If another process has done that meanwhile, Numba loads its result."""
    _say_compiling()
    if action := _before_compiling.get():
        _before_compiling.set(None)
        action()
    token = _holds_lock.set(True)
    try:
        with locator.locked():
            dispatcher.compile(types)
    finally:
        _holds_lock.reset(token)


@cache  # so that it is said once
def _say_compiling() -> None:
    logging.getLogger("stylometry").info("Compiling kernels for this machine; later runs start at once.")


class _NotCachedError(Exception):
    """The cache has no kernel for the types in `args`."""


class _LockGuard(event.Listener):
    """Stops Numba from compiling a kernel without its lock. A run that finds all kernels in the cache takes no lock."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in _dispatchers and not _holds_lock.get():
            raise _NotCachedError(*started.data["args"])

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _LockGuard())
