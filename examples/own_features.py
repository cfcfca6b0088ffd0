"""Features of your own beside ours, and a function-word list of your own.

python examples/own_features.py sample.jsonl
"""

import sys
from collections.abc import Iterable

import pandas as pd
from sklearn.pipeline import FeatureUnion
from sklearn.preprocessing import FunctionTransformer

from stylometry import StyleFeatures


def mentions(texts: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({"weather": pd.Series(texts).str.count("storm|winter")})


def main(path: str) -> None:
    rows = pd.read_json(path, lines=True)
    ours = StyleFeatures({"diversity": {}, "function_words": {"words": ["whereas", "because", "then"]}})
    own = FunctionTransformer(mentions, feature_names_out=lambda *_: ["weather"])
    union = FeatureUnion([("style", ours), ("own", own)]).set_output(transform="pandas")
    print(union.fit_transform(rows["text"]).head(3).round(2).to_csv(index=False), end="")


if __name__ == "__main__":
    main(sys.argv[1])
