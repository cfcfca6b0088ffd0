"""Matrix products whose result for one doc does not depend on the other docs of its batch.

BLAS rounds a row differently depending on its position in the matrix. The difference is about 1e-6, but now and then
it changes a tag or an arc. So the rows of each doc are multiplied separately. All other steps still run in batches.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from thinc.api import NumpyOps

_doc_sizes: ContextVar[Sequence[int]] = ContextVar("doc_sizes", default=())


@contextmanager
def use_doc_sizes(sizes: Sequence[int]) -> Iterator[None]:
    """Tell `BatchInvariantOps` the number of tokens in each doc of the batch, in order, until the block ends."""
    previous = _doc_sizes.set(sizes)
    try:
        yield
    finally:
        _doc_sizes.reset(previous)


class BatchInvariantOps(NumpyOps):
    """Multiplies matrices one doc at a time. It uses NumPy's BLAS, which is up to three times as fast as thinc's."""

    def __init__(self) -> None:
        super().__init__(use_blis=False)

    def gemm(self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False) -> Any:
        x, y = x.T if trans1 else x, y.T if trans2 else y
        if out is None:
            out = np.empty((len(x), y.shape[1]), np.result_type(x, y))
        for first, stop in pairwise(_doc_boundaries(len(x), _doc_sizes.get())):
            np.dot(x[first:stop], y, out=out[first:stop])
        return out


def _doc_boundaries(rows: int, sizes: Sequence[int]) -> list[int]:
    """Return the rows at which to split a matrix so that no part holds rows of two docs.

    The encoder puts the same number of padding rows before, between and after the docs. A doc gets half on each side.
    """
    if not sizes:  # the pipeline was called directly, outside `use_doc_sizes`
        return [0, rows]
    padding, remainder = divmod(rows - sum(sizes), len(sizes) + 1)
    if padding < 0 or remainder:
        _warn_once()
        return [0, rows]
    return [0, *accumulate((size + padding for size in sizes), initial=padding // 2), rows]


@cache
def _warn_once() -> None:
    # An error would refuse pipelines that have, say, a text classifier beside their parser.
    logging.getLogger("stylometry").warning(
        "A layer of this spaCy pipeline cannot be run one text at a time, so in rare cases a text's parse may depend "
        "on the other texts in its batch. For exact results, remove all components but the tagger, the parser and "
        "those that they need."
    )
