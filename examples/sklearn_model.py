"""Style features into a plain scikit-learn model.

python examples/sklearn_model.py sample.jsonl
"""

import sys

import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stylometry import StyleFeatures


def main(path: str) -> None:
    rows = pd.read_json(path, lines=True)
    model = make_pipeline(
        StyleFeatures(["shape", "function_words", "diversity"]),
        SimpleImputer(keep_empty_features=True),  # a value that is undefined for a text is NaN
        StandardScaler(),
        LogisticRegression(),
    )
    print(f"accuracy {cross_val_score(model, rows['text'], rows['author'], cv=3).mean():.2f}")

    model.fit(rows["text"], rows["author"])
    weights = pd.DataFrame(model[-1].coef_, columns=model[:-1].get_feature_names_out())
    print(weights.abs().max().nlargest(5).round(2).to_string())


if __name__ == "__main__":
    main(sys.argv[1])
