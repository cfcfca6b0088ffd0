"""The thread pools of numerical libraries."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

# Each is read when its library loads.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@contextmanager
def one_thread() -> Iterator[None]:
    """Like `threadpoolctl.threadpool_limits(1)`, which takes milliseconds and so longer than scoring a text."""
    larger = [(pool, size) for pool in _pools(len(sys.modules)) if (size := pool.num_threads) not in (1, None)]
    for pool, _ in larger:
        pool.set_num_threads(1)
    try:
        yield
    finally:
        for pool, size in larger:
            pool.set_num_threads(size)


@lru_cache(maxsize=1)
def _pools(modules: int) -> list[Any]:
    """The search for loaded libraries is repeated only when the number of `modules` has changed."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().lib_controllers
