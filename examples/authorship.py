"""Authorship attribution: train on texts of known authors, then say who wrote the others.

python examples/authorship.py sample.jsonl authors.zip
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import stylometry


def main(path: str, model: str) -> None:
    rows = pd.read_json(path, lines=True)
    disputed = rows.groupby("author").tail(3)
    with TemporaryDirectory() as folder:
        known = Path(folder, "known.jsonl")
        rows.drop(disputed.index).to_json(known, orient="records", lines=True)
        figures = stylometry.train(known, model, recipe="authorship", jobs=1)
    print(f"out-of-fold accuracy {figures['accuracy']:.2f}")
    for author, result in zip(disputed["author"], stylometry.classify(disputed["text"], model=model), strict=True):
        print(f"by {author}, attributed to {result.verdict} ({result.score:.2f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
