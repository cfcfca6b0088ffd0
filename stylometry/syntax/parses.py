"""What spaCy said about one text, as a table of numbers that outlives its `Doc` and its vocabulary."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stylometry.syntax.labels import CLASS, RELATION, RELATION_SYNONYMS, TAG
from stylometry.syntax.trees.penn import Bracketing, benepar_brackets, has_benepar_trees
from stylometry.text.hashing import starts_of

if TYPE_CHECKING:
    from spacy.tokens import Doc

# The columns of a table. Cached parses hold them in this order.
BEGIN, END, FINE_TAG, COARSE_TAG, ROLE, HEAD_STEP, OPENS_SENTENCE, IS_SPACE, LEMMA, MORPHOLOGY = range(10)
WIDTH = 10
_ATTRIBUTES: list[int | str] = [
    "IDX",
    "LENGTH",
    "TAG",
    "POS",
    "DEP",
    "HEAD",
    "SENT_START",
    "IS_SPACE",
    "LEMMA",
    "MORPH",
]


class Parse(NamedTuple):
    table: np.ndarray  # int32 [tokens, WIDTH]; BEGIN and END count characters of the text, HEAD_STEP tokens
    names: tuple[str, ...] = ()  # what the columns LEMMA and MORPHOLOGY point at, where they were asked for
    bracketing: Bracketing | None = None  # trees from outside; never cached


def read_docs(docs: Sequence["Doc"], *, lemmas: bool) -> list[Parse]:
    """One parse for each doc. A tag that is not Penn's becomes XX, and an unknown relation `dep`."""
    sizes = np.array([len(doc) for doc in docs], np.int64)
    starts = starts_of(sizes)
    raw = np.concatenate([np.empty((0, WIDTH), np.uint64), *(doc.to_array(_ATTRIBUTES) for doc in docs if len(doc))])
    table = raw.astype(np.int32)
    table[:, END] += table[:, BEGIN]
    table[:, OPENS_SENTENCE] = table[:, OPENS_SENTENCE] == 1
    table[starts[:-1][sizes > 0], OPENS_SENTENCE] = 1
    table[:, LEMMA:] = 0
    stores: list[Any] = list({id(doc.vocab): doc.vocab.strings for doc in docs}.values())

    def string(key: int) -> str:
        return next((store[key] for store in stores if key in store), "")

    table[:, FINE_TAG] = _numbered(raw[:, FINE_TAG], lambda key: TAG.get(string(key), 0))
    table[:, COARSE_TAG] = _numbered(raw[:, COARSE_TAG], lambda key: CLASS.get(string(key), 0))
    table[:, ROLE] = _numbered(raw[:, ROLE], lambda key: _relation(string(key)))
    edges = starts.tolist()
    parses = []
    for doc, first, stop in zip(docs, edges, edges[1:], strict=False):
        names: tuple[str, ...] = ()
        if lemmas:
            keys, positions = np.unique(raw[first:stop, LEMMA:], return_inverse=True)
            table[first:stop, LEMMA:] = positions.reshape(-1, 2)
            names = tuple(map(string, keys.tolist()))
        parses.append(Parse(table[first:stop], names, benepar_brackets(doc) if has_benepar_trees(doc) else None))
    return parses


def _numbered(keys: np.ndarray, number: Callable[[int], int]) -> np.ndarray:
    distinct, positions = np.unique(keys, return_inverse=True)
    return np.array([number(key) for key in distinct.tolist()], np.int32)[positions]


def _relation(name: str) -> int:
    return RELATION.get(RELATION_SYNONYMS.get(name, name.partition(":")[0]), 0)
