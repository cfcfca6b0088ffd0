"""Add style features to a table, and compare groups of texts.

python examples/pandas_column.py sample.jsonl
"""

import sys

import pandas as pd

import stylometry


def main(path: str) -> None:
    rows = pd.read_json(path, lines=True).set_index("id")
    rows = rows.join(stylometry.extract(rows["text"], families=["shape", "diversity"]))
    columns = ["shape.sentence_length_mean", "shape.semicolons", "diversity.mattr"]
    print(rows.groupby("author")[columns].mean().round(2).to_csv(), end="")


if __name__ == "__main__":
    main(sys.argv[1])
