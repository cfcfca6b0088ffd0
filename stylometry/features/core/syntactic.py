"""What the families that read a parse have in common."""

from collections.abc import Callable, Sequence

import numpy as np

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch, Column, Family, Stream
from stylometry.features.core.counting import ratio, tally
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.labels import COARSE_TAG
from stylometry.text.arrays import count_true


class SyntacticFamily(Family):
    """A family that reads the parse."""

    needs_parser = True

    def _syntax(self, batch: Batch) -> Syntax:
        for annotation in sorted(self.annotations):
            batch.syntax.require(annotation, f"The family {self.name}")
        return batch.syntax

    def _unknown_view(self, view: str) -> UsageError:
        return UsageError(f"The family {self.name} has no view {view!r}: choose from {', '.join(self.views)}.")


def whole_number(value: object, setting: str, maximum: int) -> int:
    """Return the value of a setting, or raise `UsageError` if it is not a whole number from 1 to `maximum`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 1 <= value <= maximum:
        raise UsageError(f"The setting {setting} must be a whole number from 1 to {maximum}, not {value!r}.")
    return int(value)


def parsed_token_stream(syntax: Syntax, symbols: np.ndarray, name: Callable[[int], str]) -> Stream:
    """Return a stream with one symbol for each of the parser's tokens."""
    return Stream(
        symbols, syntax.token_starts, lambda first, stop: " ".join(map(name, range(first, stop))), syntax.span
    )


def item_stream(
    symbols: np.ndarray, starts: np.ndarray, name: Callable[[int], str], span: Callable[[int], tuple[int, int]]
) -> Stream:
    """Return a stream of items, such as paths, where each item has a name and a span in the text."""

    def whole_span(first: int, stop: int) -> tuple[int, int]:
        begins, ends = zip(*map(span, range(first, stop)), strict=True)
        return min(begins), max(ends)

    return Stream(symbols, starts, lambda first, stop: "; ".join(map(name, range(first, stop))), whole_span)


def counts_of(ids: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """Count how often each id occurs in each text, as int64 [texts, width]."""
    return tally(ids.astype(np.int32), starts, np.arange(width, dtype=np.int32), width)


def flagged_values(values: np.ndarray, flags: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the values whose flag is set, and the index at which each text begins among them."""
    kept = np.flatnonzero(flags)  # several times faster than `values[flags]`
    return values.take(kept), np.searchsorted(kept, starts)


def shares_of(counts: np.ndarray) -> np.ndarray:
    """Divide each row of counts by its sum."""
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def entropy_of(counts: np.ndarray) -> np.ndarray:
    """Return the Shannon entropy of each row of counts, in bits."""
    shares = shares_of(counts)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)


def is_word(syntax: Syntax) -> np.ndarray:
    """Mark the tokens that are not punctuation."""
    return syntax.coarse != COARSE_TAG["PUNCT"]


def first_words(syntax: Syntax) -> tuple[np.ndarray, np.ndarray]:
    """Return the first word of each sentence that has one, and the index at which each text begins among them."""
    words = np.flatnonzero(is_word(syntax))
    edges = np.searchsorted(words, syntax.sentence_starts)
    firsts = words[edges[:-1][np.diff(edges) > 0]]
    return firsts, np.searchsorted(firsts, syntax.token_starts)


def repeated_share(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the share of each text's values, after the first, that equal the value before."""
    same = np.zeros(len(values) + 1, np.bool_)
    same[1:-1] = values[1:] == values[:-1]
    same[starts] = False
    return ratio(count_true(same, starts), np.diff(starts) - 1)


def share_column(name: str, meaning: str, formula: str, min_words: int = 100) -> Column:
    """Describe a column whose values are from 0 to 1."""
    return Column(name, meaning, formula, min_words=min_words, rate=True, kind="share")


def amount_column(name: str, meaning: str, formula: str, unit: str = "", *, rate: bool = True) -> Column:
    """Describe a column whose values are 0 or more."""
    return Column(name, meaning, formula, range="0 or more", unit=unit, min_words=100, rate=rate)


def columns_by_name(names: Sequence[str], values: np.ndarray) -> dict[str, np.ndarray]:
    """Map each name to its column of `values`."""
    return dict(zip(names, values.T, strict=True))
