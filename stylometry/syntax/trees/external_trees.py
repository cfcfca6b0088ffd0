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
# A tree begins with nested labelled brackets that lead down to a tagged word. Prose almost never begins like this.
_TREE_START = re.compile(r"\s*(?:\(\s*(?:[A-Z][^\s()]*\s*)?){1,200}\([^\s()a-z]+\s+[^\s()]+\s*\)\s*[()]")
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]}]+|n't|'(?:s|re|ve|ll|d|m)", re.IGNORECASE)


def is_tree(item: object) -> bool:
    """Return whether `item` is Penn brackets, a tree of constituent-treelib or NLTK, or a list of those."""
    if _is_list(item):
        return bool(item) and all(map(_is_single_tree, item))  # type: ignore[call-overload]
    return _is_single_tree(item)


def read_trees(items: Sequence[Any], first_number: int = 0) -> tuple[list[str], Syntax]:
    """Return the texts made from the leaves, and their tags and trees. An empty string or list is an empty text."""
    texts, parses = [], []
    for number, item in enumerate(items, first_number):
        place = f"The tree at position {number}"
        trees = " ".join(_as_string(tree, place) for tree in (item if _is_list(item) else [item]))
        text, parse = _text_and_parse(read_brackets(trees, place))
        texts.append(text)
        parses.append(parse)
    return texts, syntax_of_texts(parses, texts, ANNOTATIONS)


def _is_list(item: object) -> bool:
    return isinstance(item, list | tuple | np.ndarray) and not hasattr(item, "pformat")  # NLTK's trees are lists


def _is_single_tree(item: object) -> bool:
    if isinstance(item, str):
        return _TREE_START.match(item) is not None
    return hasattr(getattr(item, "nltk_tree", item), "pformat")


def _as_string(tree: Any, place: str) -> str:
    if isinstance(tree, str):
        return tree
    if not _is_single_tree(tree):
        raise UsageError(f"{place} is a {type(tree).__name__}: give Penn brackets or constituent-treelib's trees.")
    return getattr(tree, "nltk_tree", tree).pformat()


def _text_and_parse(bracketing: Bracketing) -> tuple[str, Parse]:
    """Join the leaves into a text with the usual spacing, and record the offsets and the tag of each."""
    table = np.zeros((len(bracketing.words), column.WIDTH), np.int32)
    parts, length, no_space_after = [], 0, True
    for row, word, tag in zip(table, bracketing.words, bracketing.tags, strict=True):
        no_space = no_space_after or tag in ("''", "POS", "HYPH") or _NO_SPACE_BEFORE.fullmatch(word)
        parts.append(word if no_space else f" {word}")
        length += len(parts[-1])
        row[column.BEGIN], row[column.END], row[column.TAG_ID] = length - len(word), length, TAG.get(tag, 0)
        no_space_after = tag in ("``", "-LRB-", "$", "HYPH")
    table[bracketing.sentence_starts, column.OPENS_SENTENCE] = 1
    return "".join(parts), Parse(table, bracketing=bracketing)
