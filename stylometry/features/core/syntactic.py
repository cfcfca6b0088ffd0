"""What the families that read a parse have in common."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch, Column, Family, Stream
from stylometry.features.core.counting import ratio, tally
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.labels import CLASS
from stylometry.text.arrays import count_true


class SyntacticFamily(Family):
    needs_parser = True
    annotations: ClassVar[frozenset[str]]  # what it reads; keys of `syntax.arrays.ANNOTATIONS`

    def _syntax(self, batch: Batch) -> Syntax:
        for annotation in sorted(self.annotations):
            batch.syntax.require(annotation, f"The family {self.name}")
        return batch.syntax

    def _unknown(self, view: str) -> UsageError:
        return UsageError(f"The family {self.name} has no view {view!r}: choose from {', '.join(self.views)}.")


def whole_number(value: object, setting: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 1 <= value <= most:
        raise UsageError(f"The setting {setting} must be a whole number from 1 to {most}, not {value!r}.")
    return int(value)


def token_stream(syntax: Syntax, symbols: np.ndarray, name: Callable[[int], str]) -> Stream:
    """A stream with one symbol for each token."""
    return Stream(
        symbols, syntax.token_starts, lambda first, stop: " ".join(map(name, range(first, stop))), syntax.span
    )


def item_stream(
    symbols: np.ndarray, starts: np.ndarray, name: Callable[[int], str], span: Callable[[int], tuple[int, int]]
) -> Stream:
    """A stream of items, such as paths, each with a name and a span of its own."""

    def whole_span(first: int, stop: int) -> tuple[int, int]:
        begins, ends = zip(*map(span, range(first, stop)), strict=True)
        return min(begins), max(ends)

    return Stream(symbols, starts, lambda first, stop: "; ".join(map(name, range(first, stop))), whole_span)


def counts_of(ids: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """int64 [runs, width]: how often each id occurs in each run."""
    return tally(ids.astype(np.int32), starts, np.arange(width, dtype=np.int32), width)


def shares_of(counts: np.ndarray) -> np.ndarray:
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def entropy_of(counts: np.ndarray) -> np.ndarray:
    """Bits, for each row."""
    shares = shares_of(counts)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)


def is_word(syntax: Syntax) -> np.ndarray:
    return syntax.coarse != CLASS["PUNCT"]


def first_words(syntax: Syntax) -> tuple[np.ndarray, np.ndarray]:
    """The first word of each sentence that has one, and where each text's begin."""
    words = np.flatnonzero(is_word(syntax))
    edges = np.searchsorted(words, syntax.sentence_starts)
    firsts = words[edges[:-1][np.diff(edges) > 0]]
    return firsts, np.searchsorted(firsts, syntax.token_starts)


def repeated_share(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The share of each run's values, the first aside, that equal the one before."""
    same = np.zeros(len(values) + 1, np.bool_)
    same[1:-1] = values[1:] == values[:-1]
    same[starts] = False
    return ratio(count_true(same, starts), np.diff(starts) - 1)


def share(name: str, meaning: str, formula: str, min_words: int = 100) -> Column:
    return Column(name, meaning, formula, min_words=min_words, rate=True, kind="share")


def amount(name: str, meaning: str, formula: str, unit: str = "", *, rate: bool = True) -> Column:
    return Column(name, meaning, formula, "0 or more", unit, 100, rate)


def by_name(names: Sequence[str], values: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(names, values.T, strict=True))
