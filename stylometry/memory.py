"""Handing freed memory back to the system."""

import ctypes
import sys


def give_back() -> None:
    """glibc keeps what one thread has freed out of reach of the others, which adds gigabytes to a large training."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
