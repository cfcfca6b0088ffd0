"""A batch of parsed texts as flat arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from stylometry.errors import StylometryError
from stylometry.syntax.trees.nodes import Trees
from stylometry.text.tokens import decode

_Derived = TypeVar("_Derived")

# What a parse can hold -> how to get it.
ANNOTATIONS = {
    "tags": "use a spaCy pipeline with a tagger",
    "parse": "use a spaCy pipeline with a dependency parser",
    "trees": "use a spaCy pipeline with Penn Treebank tags and a dependency parser, or pass trees",
    "lemmas": "ask for lemmas in the recipe, or use a spaCy pipeline with a lemmatizer",
    "morphology": "ask for lemmas in the recipe, or use a spaCy pipeline that sets morphology",
}


class Labels(NamedTuple):
    """A string for each token."""

    ids: np.ndarray  # int32 [tokens], into `names`
    names: Sequence[str]


@dataclass(frozen=True, eq=False)
class Syntax:
    """Many parsed texts, back to back. These are spaCy's tokens ("do", "n't") and sentences, without white space.

    Every head lies in its token's sentence, and following heads always ends at a root.
    """

    tags: np.ndarray  # uint8 [tokens], into `labels.TAGS`
    coarse: np.ndarray  # uint8 [tokens], into `labels.COARSE`
    relations: np.ndarray  # uint8 [tokens], into `labels.RELATIONS`
    heads: np.ndarray  # int32 [tokens], into the tokens of the batch; a root is its own head
    depths: np.ndarray  # int32 [tokens]: steps to the root
    hashes: np.ndarray  # uint64 [tokens]: `hash_strings` of the lower-case word
    chars: np.ndarray  # uint32 code points
    lower: np.ndarray  # the same in lower case
    begin: np.ndarray  # int32 [tokens], into `chars`
    end: np.ndarray
    source_begin: np.ndarray  # int32 [tokens], into the text as the user gave it
    source_end: np.ndarray
    token_starts: np.ndarray  # int64 [texts + 1]
    sentence_starts: np.ndarray  # int64 [sentences + 1], into the tokens
    text_sentences: np.ndarray  # int64 [texts + 1], into the sentences
    annotations: frozenset[str]  # those keys of `ANNOTATIONS` that every text has
    lemmas: Labels | None = None
    morphology: Labels | None = None
    trees: Trees | None = None  # only where they came from outside; `projection.trees_of` gives them either way
    _derived: dict[Any, Any] = field(default_factory=dict, repr=False, init=False)

    @property
    def size(self) -> int:
        """The number of texts."""
        return len(self.token_starts) - 1

    def word(self, token: int, *, lower: bool = False) -> str:
        return decode((self.lower if lower else self.chars)[self.begin[token] : self.end[token]])

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where tokens `first` up to `stop` lie in the text as the user gave it."""
        return int(self.source_begin[first]), int(self.source_end[stop - 1])

    def require(self, annotation: str, reader: str) -> None:
        if annotation not in self.annotations:
            remedy = ANNOTATIONS[annotation]
            raise StylometryError(f"{reader} needs the annotation {annotation!r}, which these texts lack: {remedy}.")

    def once(self, derive: Callable[["Syntax"], _Derived]) -> _Derived:
        """`derive(self)`, worked out only once however many families and views ask."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return self._derived[derive]
