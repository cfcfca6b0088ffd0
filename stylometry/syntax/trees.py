"""Constituent trees as flat arrays, and as Penn brackets."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stylometry.syntax.labels import TAG_NAMES

# The Penn Treebank's phrase labels, with their meaning in the plural.
PHRASES: Mapping[str, str] = {
    "ROOT": "sentences",
    "S": "clauses",
    "SBAR": "subordinate clauses",
    "SBARQ": "questions that open with a question word",
    "SQ": "clauses in the word order of a question",
    "SINV": "statements with the verb before the subject ('..., said Ann')",
    "FRAG": "sentence fragments",
    "NP": "noun phrases",
    "VP": "verb phrases",
    "PP": "prepositional phrases",
    "ADJP": "adjective phrases",
    "ADVP": "adverb phrases",
    "QP": "phrases of quantity ('more than ten')",
    "PRT": "verb particles",
    "PRN": "asides in brackets",
    "INTJ": "interjections",
    "WHNP": "noun phrases such as 'which book' and 'whose idea'",
    "WHADVP": "adverb phrases with 'when', 'where', 'how' or 'why'",
    "WHADJP": "adjective phrases with 'how'",
    "WHPP": "phrases such as 'in which'",
}
LABEL_NAMES = (*TAG_NAMES, *PHRASES)
PHRASE = {name: len(TAG_NAMES) + number for number, name in enumerate(PHRASES)}

ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_UNSAFE = re.compile(r"[()\[\]{}\s]")


class Trees(NamedTuple):
    """One tree for each sentence of a `Syntax`, nodes in the order in which their brackets open.

    Each tree has a ROOT at the top and a leaf for each token, which carries the token's tag.
    """

    labels: np.ndarray  # int32 [nodes], into `names`
    parents: np.ndarray  # int32 [nodes]; -1 for a ROOT
    depths: np.ndarray  # int32 [nodes]; 0 for a ROOT
    first: np.ndarray  # int32 [nodes]: the node covers tokens `first` up to `stop`
    stop: np.ndarray
    leaves: np.ndarray  # int64 [tokens], into the nodes
    tree_starts: np.ndarray  # int64 [sentences + 1], into the nodes
    names: Sequence[str] = LABEL_NAMES  # trees from outside add their own labels after these


def bracket_string(trees: Trees, sentence: int, word: Callable[[int], str]) -> str:
    """One tree in Penn brackets, on one line."""
    first, stop = trees.tree_starts[sentence : sentence + 2]
    depths = [*trees.depths[first:stop].tolist(), 0]
    parts = []
    for i, node in enumerate(range(first, stop)):
        parts.append("(" + trees.names[trees.labels[node]])
        if depths[i + 1] <= depths[i]:
            escaped = _UNSAFE.sub(lambda mark: ESCAPES.get(mark[0], "_"), word(trees.first[node]))
            parts.append(escaped + ")" * (depths[i] - depths[i + 1] + 1))
    return " ".join(parts)
