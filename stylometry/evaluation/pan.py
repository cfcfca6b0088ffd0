"""The metrics of PAN's task on human or machine authorship, and the ROC curve. Undefined is None."""

from collections.abc import Iterable

import numpy as np

from stylometry.evaluation.answers import DECLINED

FIVE = ("roc-auc", "brier", "c@1", "f1", "f05u")


def pan_metrics(truth: np.ndarray, scores: np.ndarray) -> dict[str, float | None]:
    """`mean` counts an undefined metric as 0, as PAN's evaluator does; `mean_defined` leaves it out."""
    positive = truth == 1
    yes, no = scores > DECLINED, scores < DECLINED
    texts, declined = len(truth), int((scores == DECLINED).sum())
    caught, accused = int((yes & positive).sum()), int((yes & ~positive).sum())
    missed, cleared = int((no & positive).sum()), int((no & ~positive).sum())
    right = caught + cleared
    curve = roc(truth, scores)
    five = {
        "roc-auc": None if curve is None else float(np.trapezoid(curve[1], curve[0])),
        "brier": 1 - float(np.mean((scores - truth) ** 2)),
        "c@1": (right + declined * right / texts) / texts,
        "f1": ratio(2 * caught, caught + accused + int(positive.sum())),
        "f05u": ratio(1.25 * caught, 1.25 * caught + 0.25 * (missed + declined) + accused),
    }
    return five | {
        "mean": sum(value or 0.0 for value in five.values()) / len(five),
        "mean_defined": mean_defined(five.values()),
        "tpr_at_1pct_fpr": None if curve is None else float(curve[1][curve[0] <= 0.01].max()),
    }


def roc(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The false- and true-positive rates at every threshold, from (0, 0) up."""
    if truth.min() == truth.max():
        return None
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(truth, scores, drop_intermediate=False)
    return false, true


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def mean_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return ratio(sum(defined), len(defined))
