"""The figures of an evaluation, as tables."""

from collections.abc import Mapping
from typing import Any

from stylometry_cli.tables import show_table

# Each key with its name in a list, and as the head of a column if a breakdown shows it.
_METRICS = {
    "roc-auc": ("ROC-AUC", "AUC"),
    "brier": ("Brier", None),
    "c@1": ("C@1", None),
    "f1": ("F1", "F1"),
    "f05u": ("F0.5u", None),
    "mean": ("mean of those five", "mean"),
    "tpr_at_1pct_fpr": ("true positives at 1% false positives", "TPR@1%"),
    "accuracy": ("accuracy", "accuracy"),
    "macro_recall": ("macro recall", "recall"),
    "macro_f1": ("macro F1", "macro F1"),
    "accused": ("human texts called machine", "accused"),
    "caught": ("machine texts called machine", "caught"),
    "undecided": ("undecided", "undecided"),
}
_FOR_MANY_CLASSES = ("accuracy", "macro_recall", "macro_f1")


def show(found: Mapping[str, Any], title: str) -> None:
    rows = [(names[0], found[key]) for key, names in _METRICS.items() if key in found]
    show_table(["metric", "value"], rows, f"{title}, {found['texts']:,} texts")
    classes = found["classes"]
    show_table(
        ["true class", *classes, "recall"],
        [
            [name, *row, found["per_class"][name]["recall"]]
            for name, row in zip(classes, found["confusion"], strict=True)
        ],
        "Confusion matrix, by the likeliest class",
    )
    keys = [key for key, names in _METRICS.items() if names[1] and key in found]
    if len(classes) == 2:
        keys = [key for key in keys if key not in _FOR_MANY_CLASSES]
    for field, parts in found.get("by", {}).items():
        named = [*parts.items(), ("(average)", found["averages"][field])]
        show_table(
            [field, "texts", *(str(_METRICS[key][1]) for key in keys)],
            [[name, part.get("texts"), *map(part.get, keys)] for name, part in named],
            f"By {field}",
        )
