"""Matrix products whose result for one doc does not depend on the other docs of its batch.

BLAS rounds a row differently according to where it stands in the matrix. The difference is about 1e-6, but once in a
while that tips a tag or an arc. So each doc's rows are multiplied on their own, and all else is still done in batches.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from thinc.api import NumpyOps

_doc_sizes: ContextVar[Sequence[int]] = ContextVar("doc_sizes", default=())


@contextmanager
def batch_of(sizes: Sequence[int]) -> Iterator[None]:
    """Tell `SteadyOps` how many tokens the docs have that are about to be processed, in their order."""
    before = _doc_sizes.set(sizes)
    try:
        yield
    finally:
        _doc_sizes.reset(before)


class SteadyOps(NumpyOps):
    """Uses NumPy's BLAS, which is up to three times as fast as thinc's own."""

    def __init__(self) -> None:
        super().__init__(use_blis=False)

    def gemm(self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False) -> Any:
        x, y = x.T if trans1 else x, y.T if trans2 else y
        if out is None:
            out = np.empty((len(x), y.shape[1]), np.result_type(x, y))
        for first, stop in pairwise(_edges(len(x), _doc_sizes.get())):
            np.dot(x[first:stop], y, out=out[first:stop])
        return out


def _edges(rows: int, sizes: Sequence[int]) -> list[int]:
    """Where the docs' rows part. The encoder puts equal padding before, between and after docs: each gets half."""
    padding, left_over = divmod(rows - sum(sizes), len(sizes) + 1)
    if not sizes or padding < 0 or left_over:
        return [0, rows]
    return [0, *accumulate((size + padding for size in sizes), initial=padding // 2), rows]
