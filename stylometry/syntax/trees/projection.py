"""Constituent trees, projected from the dependency parse by the rules in `spines`."""

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.trees.nodes import PHRASE, Trees, nest
from stylometry.syntax.trees.projection_rules import BASE, CORE, LEVELS, Spines, spines_of
from stylometry.text.hashing import starts_of


def trees_of(syntax: Syntax) -> Trees:
    """The trees that came with the parse, or else projected ones."""
    syntax.require("trees", "A constituent tree")
    return syntax.trees if syntax.trees is not None else syntax.once(_project)


def _project(syntax: Syntax) -> Trees:
    spines = spines_of(syntax)
    # Rearranging only ever moves a token up, so by the old depths dependents still come before their heads.
    deepest_first = np.argsort(-syntax.depths, kind="stable")
    first, stop = _level_spans(spines.heads, spines.levels, spines.is_mark, deepest_first)
    asides = _asides(syntax)
    brackets = np.hstack([_spine_brackets(syntax, spines, first, stop), _shells(syntax, spines, stop), asides])
    return nest(*_tidied(brackets, asides, spines), syntax.tags, syntax.sentence_starts)


# Brackets are int64 [4, brackets]: label, first token, stop, and rank (of two with one span, the lower is outside).


def _spine_brackets(syntax: Syntax, spines: Spines, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    tokens, levels = np.nonzero(spines.labels)
    labels, begins, ends = spines.labels[tokens, levels], first[tokens, levels], stop[tokens, levels]
    # The outermost phrase of a sentence takes in the marks at its edges.
    top = np.flatnonzero((syntax.depths[tokens] == 0) & (np.diff(tokens, append=-1) != 0))
    sentences = np.searchsorted(syntax.sentence_starts, tokens[top], side="right") - 1
    alone = np.diff(starts_of(syntax.depths == 0)[syntax.sentence_starts])[sentences] == 1
    top, sentences = top[alone], sentences[alone]
    begins[top], ends[top] = syntax.sentence_starts[sentences], syntax.sentence_starts[sentences + 1]
    return np.array([labels, begins, ends, (syntax.depths[tokens] + 1) * LEVELS - levels], np.int64)


def _shells(syntax: Syntax, spines: Spines, stop: np.ndarray) -> np.ndarray:
    """The VP that each auxiliary opens: (VP has (VP been (VP seen)))."""
    tokens = np.flatnonzero(spines.opens_shell)
    heads = spines.heads[tokens]
    ranks = (syntax.depths[heads] + 1) * LEVELS - CORE
    return np.array([np.full(len(tokens), PHRASE["VP"]), tokens, stop[heads, BASE], ranks], np.int64)


def _asides(syntax: Syntax) -> np.ndarray:
    """A PRN round each innermost pair of round or square brackets inside a sentence."""
    marks = np.where(syntax.end - syntax.begin == 1, syntax.lower[syntax.begin], 0)
    opens, closes = (marks == ord("(")) | (marks == ord("[")), (marks == ord(")")) | (marks == ord("]"))
    tokens = np.flatnonzero(opens | closes)
    sentences = np.searchsorted(syntax.sentence_starts, tokens, side="right")
    pairs = np.flatnonzero(opens[tokens[:-1]] & closes[tokens[1:]] & (sentences[:-1] == sentences[1:]))
    begins, ends = tokens[pairs], tokens[pairs + 1] + 1
    return np.array([np.full(len(pairs), PHRASE["PRN"]), begins, ends, np.zeros(len(pairs))], np.int64)


def _tidied(brackets: np.ndarray, asides: np.ndarray, spines: Spines) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Labels, first tokens and stops of the brackets worth keeping, in the order in which they open."""
    labels, begins, ends, ranks = brackets[:, ~spines.glued[brackets[1]] & ~spines.glued[brackets[2]]]
    gaps = len(spines.glued)
    # A phrase that holds the opening of an aside and its last word holds the closing mark too.
    opened_at = np.full(gaps, -1)
    opened_at[asides[2] - 1] = asides[1]
    ends = ends + (begins <= opened_at[ends])
    order = np.lexsort((ranks, begins * gaps - ends))
    labels, begins, ends = labels[order], begins[order], ends[order]
    # Of two nested phrases with the same label and the same words, one will do.
    words_before = starts_of(~spines.is_mark)
    kept = np.ones(len(labels), np.bool_)
    kept[1:] = (np.diff(labels) != 0) | (np.diff(words_before[begins]) != 0) | (np.diff(words_before[ends]) != 0)
    kept[1:] |= begins[1:] >= ends[:-1]
    return labels[kept], begins[kept], ends[kept]


@kernel
def _level_spans(
    heads: np.ndarray, levels: np.ndarray, is_mark: np.ndarray, deepest_first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """int32 [tokens, LEVELS], twice: the tokens that each level of each spine covers, lower levels included."""
    first, stop = np.empty((len(heads), LEVELS), np.int32), np.empty((len(heads), LEVELS), np.int32)
    for token in range(len(heads)):
        for level in range(LEVELS):
            first[token, level], stop[token, level] = token, token + 1
    for token in deepest_first:
        begin, end = first[token, LEVELS - 1], stop[token, LEVELS - 1]
        head = heads[token]
        if head != token and not (is_mark[token] and end - begin == 1):
            for level in range(levels[token], LEVELS):
                first[head, level] = min(first[head, level], begin)
                stop[head, level] = max(stop[head, level], end)
    return first, stop
