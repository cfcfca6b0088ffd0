"""What a feature family is, and the batch that it reads."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, cast

import numpy as np

from stylometry.text.tokens import Tokens

if TYPE_CHECKING:
    from stylometry.syntax.arrays import Syntax

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Column:
    """One dense feature. The catalogue, the docs and the explanations are all made from these."""

    name: str  # without the family's name
    meaning: str  # a noun phrase that can open a sentence: "spread of sentence length"
    formula: str = ""  # or the publication that defines it
    range: str = "0 to 1"
    unit: str = ""  # follows a value in a sentence: "words", "per 100 words"
    min_words: int = 1  # the shortest text on which it is useful
    rate: bool = False  # whether the value stays the same when a text is written twice
    quotes: tuple[str, ...] = ()  # lower-case tokens that it counts, so that evidence can point at them
    # Explanations show a "share" as a percentage, and a "frequency" of 0 as the absence of what is `counted`.
    # A "count" is 0 for an empty text, where the other kinds are NaN.
    kind: Literal["measure", "share", "frequency", "count"] = "measure"
    counted: str = ""  # for a frequency: "dashes"


@dataclass(frozen=True)
class Stream:
    """A batch as a sequence of symbols, whose n-grams are the terms of a sparse block.

    Items that are not a sequence (paths, triples) are a stream read with n-grams of length 1.
    """

    symbols: np.ndarray  # uint64 or uint32 [positions], the same for the same thing in every batch
    starts: np.ndarray  # int64 [texts + 1]
    name: Callable[[int, int], str]  # (first, stop) positions -> the term in readable form
    span: Callable[[int, int], tuple[int, int]]  # (first, stop) positions -> offsets into the text as given


@dataclass
class Batch:
    """Texts with their tokens and, once a family asks for it, their parse."""

    texts: Sequence[str]  # as given; for a window, its stretch of the text
    tokens: Tokens
    parse: Callable[[Tokens], "Syntax"] | None = None
    text_offsets: np.ndarray | None = None  # for windows: where each of `texts` begins in the text as given
    whole_starts: np.ndarray | None = None  # for sentences: the `token_starts` of the texts that they were cut from
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.texts)

    def once(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """What `compute` gives, kept with the batch, so that folds and families can share a look-up."""
        if key not in self._memo:
            self._memo[key] = compute()
        return cast(_Value, self._memo[key])

    def forget(self) -> None:
        """Let go of the look-ups and the parse."""
        self._memo.clear()
        vars(self).pop("syntax", None)

    @cached_property
    def syntax(self) -> "Syntax":
        if self.parse is None:
            raise RuntimeError("this batch was made without a parser")
        return self.parse(self.tokens)


class Family:
    """A group of features. Its constructor takes the settings of its table in a recipe, as keywords.

    It gives dense `columns` through `dense`, streams for sparse blocks through `stream`, or both.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    version: ClassVar[int] = 1  # once released, a change to what it computes takes a new version
    needs_parser: ClassVar[bool] = False
    needs_fit: ClassVar[bool] = False  # its dense columns, or all that it gives, exist only after `fit`
    needs_labels: ClassVar[bool] = False  # it also needs `learn`, and so is fitted inside folds
    views: ClassVar[Mapping[str, str]] = {}  # the streams that it offers: name -> what a term is ("tag sequence")
    default_blocks: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # view -> settings, where a recipe names none

    @property
    def columns(self) -> Sequence[Column]:
        return ()

    def require(self) -> None:
        """Raise `StylometryError`, before any long work, if an extra that it needs is not installed."""

    def dense(self, batch: Batch) -> np.ndarray:
        """float64 [texts, columns]; NaN where a value is undefined."""
        return np.empty((len(batch), 0))

    def stream(self, batch: Batch, view: str) -> Stream:
        raise NotImplementedError

    def fit(self, batches: Sequence[Batch]) -> None:
        """Learn what needs no labels."""

    def learn(self, batches: Sequence[Batch], labels: np.ndarray, weights: np.ndarray, classes: Sequence[str]) -> Self:
        """A copy that has learned from the labels, one for each text of `batches`. Weight 0 leaves a text out."""
        return self

    def state(self) -> dict[str, Any]:
        """What a model file must keep, beside the settings: arrays and JSON values."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take back what `state` gave."""
