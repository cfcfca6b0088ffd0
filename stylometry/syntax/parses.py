"""The parse of one text as a table of numbers, which needs no spaCy `Doc` or vocabulary."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stylometry.syntax.labels import COARSE_TAG, RELATION, RELATION_SYNONYMS, TAG
from stylometry.syntax.trees.penn import Bracketing, benepar_brackets, has_benepar_trees
from stylometry.text.hashing import starts_of

if TYPE_CHECKING:
    from spacy.tokens import Doc

# The columns of `Parse.table`. `_ATTRIBUTES` has the spaCy attribute that each is made from, in the same order.
BEGIN, END, TAG_ID, COARSE_ID, RELATION_ID, HEAD_OFFSET, OPENS_SENTENCE, IS_SPACE, LEMMA, MORPHOLOGY = range(10)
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
    """One row for each token. BEGIN and END count characters, and HEAD_OFFSET counts tokens up to the head."""

    table: np.ndarray  # int32 [tokens, WIDTH]
    names: tuple[str, ...] = ()  # the strings that the columns LEMMA and MORPHOLOGY index, if they were asked for
    bracketing: Bracketing | None = None  # trees from outside, such as benepar's


def read_docs(docs: Sequence["Doc"], *, lemmas: bool) -> list[Parse]:
    """Return one parse for each doc. A tag that is not a Penn tag becomes XX, and an unknown relation becomes dep."""
    sizes = np.array([len(doc) for doc in docs], np.int64)
    starts = starts_of(sizes)
    raw = np.concatenate([np.empty((0, WIDTH), np.uint64), *(doc.to_array(_ATTRIBUTES) for doc in docs if len(doc))])
    table = raw.astype(np.int32)
    table[:, END] += table[:, BEGIN]
    table[:, OPENS_SENTENCE] = table[:, OPENS_SENTENCE] == 1
    table[starts[:-1][sizes > 0], OPENS_SENTENCE] = 1
    table[:, LEMMA:] = 0
    string_stores: list[Any] = list({id(doc.vocab): doc.vocab.strings for doc in docs}.values())

    def string(key: int) -> str:
        return next((store[key] for store in string_stores if key in store), "")

    table[:, TAG_ID] = _ids_of(raw[:, TAG_ID], lambda key: TAG.get(string(key), 0))
    table[:, COARSE_ID] = _ids_of(raw[:, COARSE_ID], lambda key: COARSE_TAG.get(string(key), 0))
    table[:, RELATION_ID] = _ids_of(raw[:, RELATION_ID], lambda key: _relation_id(string(key)))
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


def _ids_of(keys: np.ndarray, id_of: Callable[[int], int]) -> np.ndarray:
    distinct, positions = np.unique(keys, return_inverse=True)
    return np.array([id_of(key) for key in distinct.tolist()], np.int32)[positions]


def _relation_id(name: str) -> int:
    return RELATION.get(RELATION_SYNONYMS.get(name, name.partition(":")[0]), 0)
