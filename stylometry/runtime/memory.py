"""When Python collects garbage, and what glibc does with freed memory. Other allocators are left as they are."""

import ctypes
import gc
import os
import sys

# The variable by which a user sets it, its number for `mallopt`, and our value in bytes.
_THRESHOLDS = (("MALLOC_TRIM_THRESHOLD_", -1, 128 << 20), ("MALLOC_MMAP_THRESHOLD_", -3, 16 << 20))

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_rarely() -> None:
    """For a process of our own. With Python's default, garbage collection slows imports and compiling down."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def keep_freed() -> None:
    """For a process of our own that works in chunks, each of which would else fault its arrays in anew."""
    for variable, number, size in _THRESHOLDS:
        if variable not in os.environ:
            _call("mallopt", number, size)


def trim_heap() -> None:
    """glibc keeps what one thread has freed out of reach of the others, which adds gigabytes to a large training."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
