"""Compare the built-in parser with spaCy's: agreement, speed, and how closely each column follows spaCy's.

    python benchmarks/parsers.py INPUT... [--words 150000] [--weights FILE.npz] [--columns FILE.csv]

It draws the same number of words from each input, and prints Markdown tables. A token that the two parsers split
differently counts as wrong. `--weights` scores newly trained weights in place of the shipped ones.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from stylometry.features.core.base import Batch
from stylometry.features.core.selection import family_tables, feature_set
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.builtin.parser import parse_with
from stylometry.syntax.builtin.weights import weights_from_bytes
from stylometry.syntax.labels import RELATION
from stylometry.syntax.parser import make_parser
from stylometry.syntax.trees.projection import trees_of
from stylometry.text.tokenizer import Tokenizer
from stylometry.text.tokens import Tokens, in_chunks
from stylometry.training.parser.__main__ import sample_texts

FAMILIES = ("pos", "dependency", "constituents")
WARM_UP = "The first call loads the weights, so it is not timed."


def agreement(ours: Syntax, theirs: Syntax) -> Counter[str]:
    """Count spaCy's tokens, arcs and brackets, and those of them that the built-in parser has too."""
    match = np.searchsorted(ours.begin, theirs.begin, side="right") - 1
    same_token = (ours.begin[match] == theirs.begin) & (ours.end[match] == theirs.end)
    arcs = theirs.relations != RELATION["punct"]
    same_head = arcs & same_token & same_token[theirs.heads] & (ours.heads[match] == match[theirs.heads])
    our_brackets, their_brackets = brackets(ours), brackets(theirs)
    return Counter(
        tokens=len(match),
        same_tokens=same_token.sum(),
        same_tags=(same_token & (ours.tags[match] == theirs.tags)).sum(),
        arcs=arcs.sum(),
        same_heads=same_head.sum(),
        same_arcs=(same_head & (ours.relations[match] == theirs.relations)).sum(),
        brackets=our_brackets.total() + their_brackets.total(),
        same_brackets=2 * (our_brackets & their_brackets).total(),
    )


def brackets(syntax: Syntax) -> Counter[tuple[int, int, int]]:
    """The label and the character offsets of each phrase below a ROOT."""
    trees = trees_of(syntax)
    phrases = trees.parents >= 0
    phrases[trees.leaves] = False
    columns = trees.labels[phrases], syntax.begin[trees.first[phrases]], syntax.end[trees.stop[phrases] - 1]
    return Counter(zip(*(column.tolist() for column in columns), strict=True))


def timed_parses(parse: Callable[[Tokens], Syntax], batches: Sequence[Tokens]) -> tuple[list[Syntax], float]:
    """The parses, and the words parsed in a second of CPU time."""
    parse(Tokenizer()([WARM_UP]))
    start = time.process_time()
    parses = [parse(tokens) for tokens in batches]
    return parses, sum(len(tokens.word_ids) for tokens in batches) / (time.process_time() - start)


def columns_of(chunks: Sequence[Sequence[str]], parses: Sequence[Syntax]) -> pd.DataFrame:
    features = feature_set(family_tables(FAMILIES))
    rows = [
        features.dense(Batch.of(chunk, Tokenizer(), lambda _, syntax=syntax: syntax))
        for chunk, syntax in zip(chunks, parses, strict=True)
    ]
    return pd.DataFrame(np.vstack(rows), columns=list(features.columns))


def print_columns(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    varied = theirs.columns[(theirs.std() > 0) & (ours.std() > 0)]
    correlations = ours[varied].corrwith(theirs[varied]).dropna().sort_values(ascending=False)
    shifts = ((ours.mean() - theirs.mean()) / theirs.std()).abs()
    print("| family | columns | median correlation | median shift of the mean | at 0.9 or more | below 0.8 |")
    print("|---|--:|--:|--:|--:|---|")
    for family in FAMILIES:
        values = correlations[correlations.index.str.startswith(f"{family}.")]
        low = ", ".join(f"`{name.partition('.')[2]}` {value:.2f}" for name, value in values[values < 0.8].items())
        middle = f"{values.median():.3f} | {shifts[values.index].median():.3f}"
        print(f"| `{family}` | {len(values)} | {middle} | {(values >= 0.9).sum()} | {low} |")


def main(arguments: Sequence[str] | None = None) -> None:
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("inputs", nargs="+", metavar="INPUT", help="files or folders of texts")
    options.add_argument("--words", type=int, default=150_000, help="how many to draw in all")
    options.add_argument("--weights", type=Path, help="a file from python -m stylometry.training.parser")
    options.add_argument("--columns", type=Path, help="write each column's correlation to this CSV file")
    chosen = options.parse_args(arguments)

    texts = sample_texts(chosen.inputs, chosen.words // len(chosen.inputs))
    chunks = list(in_chunks(texts))
    batches = [Tokenizer()(chunk) for chunk in chunks]
    builtin: Callable[[Tokens], Syntax] = make_parser("builtin")
    if chosen.weights:
        builtin = partial(parse_with, weights_from_bytes(chosen.weights.read_bytes()))
    ours, our_speed = timed_parses(builtin, batches)
    theirs, their_speed = timed_parses(make_parser(), batches)

    counts = sum(map(agreement, ours, theirs), Counter[str]())
    print(f"{len(texts):,} texts, {sum(len(tokens.word_ids) for tokens in batches):,} words.\n")
    print("| measure | value |\n|---|--:|")
    for name, part, whole in (
        ("tokens split alike", "same_tokens", "tokens"),
        ("same tag", "same_tags", "tokens"),
        ("same head, without punctuation", "same_heads", "arcs"),
        ("same head and relation, without punctuation", "same_arcs", "arcs"),
        ("bracket F1 against the trees from spaCy's parse", "same_brackets", "brackets"),
    ):
        print(f"| {name} | {counts[part] / counts[whole]:.1%} |")
    print(f"| words a second, built-in | {our_speed:,.0f} |\n| words a second, spaCy | {their_speed:,.0f} |\n")
    our_columns, their_columns = columns_of(chunks, ours), columns_of(chunks, theirs)
    print_columns(our_columns, their_columns)
    if chosen.columns:
        with np.errstate(invalid="ignore", divide="ignore"):  # a constant column has no correlation
            our_columns.corrwith(their_columns).to_csv(chosen.columns, header=["correlation"], index_label="column")


if __name__ == "__main__":
    main()
