"""Constituent trees as input, in place of texts."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from stylometry.errors import UsageError
from stylometry.syntax import parses as column
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.assemble import syntax_of_texts
from stylometry.syntax.labels import TAG
from stylometry.syntax.parses import Parse
from stylometry.syntax.trees.penn import Bracketing, read_brackets

ANNOTATIONS = frozenset({"tags", "trees"})
# Labelled brackets that open one inside the other, down to a tagged word. Prose does not begin so.
_OPENING = re.compile(r"\s*(?:\(\s*(?:[A-Z][^\s()]*\s*)?){1,200}\([^\s()a-z]+\s+[^\s()]+\s*\)\s*[()]")
_CLINGS_LEFT = re.compile(r"[.,;:!?%)\]}]+|n't|'(?:s|re|ve|ll|d|m)", re.IGNORECASE)


def is_tree(item: object) -> bool:
    """Whether `item` is one text's trees: Penn brackets, a tree of constituent-treelib or NLTK, or a list of those."""
    if _is_list(item):
        return bool(item) and all(map(_is_one, item))  # type: ignore[call-overload]
    return _is_one(item)


def read_trees(items: Sequence[Any], first_number: int = 0) -> tuple[list[str], Syntax]:
    """The texts that the leaves spell, and their tags and trees. An empty string or list is an empty text."""
    texts, parses = [], []
    for number, item in enumerate(items, first_number):
        place = f"The tree at position {number}"
        trees = " ".join(_as_string(tree, place) for tree in (item if _is_list(item) else [item]))
        text, parse = _spelled_out(read_brackets(trees, place))
        texts.append(text)
        parses.append(parse)
    return texts, syntax_of_texts(parses, texts, ANNOTATIONS)


def _is_list(item: object) -> bool:
    return isinstance(item, list | tuple | np.ndarray) and not hasattr(item, "pformat")  # NLTK's trees are lists


def _is_one(item: object) -> bool:
    if isinstance(item, str):
        return _OPENING.match(item) is not None
    return hasattr(getattr(item, "nltk_tree", item), "pformat")


def _as_string(tree: Any, place: str) -> str:
    if isinstance(tree, str):
        return tree
    if not _is_one(tree):
        raise UsageError(f"{place} is a {type(tree).__name__}: give Penn brackets or constituent-treelib's trees.")
    return getattr(tree, "nltk_tree", tree).pformat()


def _spelled_out(bracketing: Bracketing) -> tuple[str, Parse]:
    table = np.zeros((len(bracketing.words), column.WIDTH), np.int32)
    parts, length, open_ended = [], 0, True
    for row, word, tag in zip(table, bracketing.words, bracketing.tags, strict=True):
        clings = open_ended or tag in ("''", "POS", "HYPH") or _CLINGS_LEFT.fullmatch(word)
        parts.append(word if clings else f" {word}")
        length += len(parts[-1])
        row[column.BEGIN], row[column.END], row[column.FINE_TAG] = length - len(word), length, TAG.get(tag, 0)
        open_ended = tag in ("``", "-LRB-", "$", "HYPH")
    table[bracketing.sentence_starts, column.OPENS_SENTENCE] = 1
    return "".join(parts), Parse(table, bracketing=bracketing)
