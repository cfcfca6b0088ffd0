"""The public way to see the projected trees."""

from stylometry.errors import UsageError
from stylometry.syntax.spacy.parser import Parser
from stylometry.syntax.trees.nodes import bracket_string
from stylometry.syntax.trees.projection import trees_of
from stylometry.text.tokenize import tokenize


def constituent_trees(text: str) -> list[str]:
    """The constituent tree of each sentence of `text`, in Penn brackets.

    The leaves are the parser's tokens of the normalised text, with brackets written as -LRB-, -RRB- and so on.

    >>> constituent_trees("The cat sleeps.")
    ['(ROOT (S (NP (DT The) (NN cat)) (VP (VBZ sleeps)) (. .)))']
    """
    if not isinstance(text, str):
        raise UsageError(f"constituent_trees takes one string, not a {type(text).__name__}: call it for each text.")
    syntax = Parser()(tokenize([text]))
    trees = trees_of(syntax)
    return [bracket_string(trees, sentence, syntax.word) for sentence in range(len(trees.tree_starts) - 1)]
