"""The metrics of PAN's task on human or machine authorship, and the ROC curve. An undefined metric is None."""

from collections.abc import Iterable

import numpy as np

from stylometry.evaluation.answers import DECLINED

PAN_METRICS = ("roc-auc", "brier", "c@1", "f1", "f05u")


def pan_metrics(truth: np.ndarray, scores: np.ndarray) -> dict[str, float | None]:
    """Return the metrics for two classes. A score of exactly 0.5 means "no answer".

    `mean` counts an undefined metric as 0, as PAN's evaluator does, and `mean_defined` leaves it out.
    """
    positive = truth == 1
    yes, no = scores > DECLINED, scores < DECLINED
    texts, declined = len(truth), int((scores == DECLINED).sum())
    tp, fp = int((yes & positive).sum()), int((yes & ~positive).sum())
    fn, tn = int((no & positive).sum()), int((no & ~positive).sum())
    correct = tp + tn
    curve = roc(truth, scores)
    metrics = {
        "roc-auc": None if curve is None else float(np.trapezoid(curve[1], curve[0])),
        "brier": 1 - float(np.mean((scores - truth) ** 2)),
        "c@1": (correct + declined * correct / texts) / texts,
        "f1": ratio(2 * tp, tp + fp + int(positive.sum())),
        "f05u": ratio(1.25 * tp, 1.25 * tp + 0.25 * (fn + declined) + fp),
    }
    return metrics | {
        "mean": sum(value or 0.0 for value in metrics.values()) / len(metrics),
        "mean_defined": mean_defined(metrics.values()),
        "tpr_at_1pct_fpr": None if curve is None else float(curve[1][curve[0] <= 0.01].max()),
    }


def roc(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the false-positive and true-positive rates at every threshold, or None if only one class occurs."""
    if truth.min() == truth.max():
        return None
    from sklearn.metrics import roc_curve

    fpr, tpr, _ = roc_curve(truth, scores, drop_intermediate=False)
    return fpr, tpr


def ratio(part: float, whole: float) -> float | None:
    """Divide, and return None if `whole` is 0."""
    return float(part / whole) if whole else None


def mean_defined(values: Iterable[float | None]) -> float | None:
    """Return the mean of the values that are not None, or None if there are none."""
    defined = [value for value in values if value is not None]
    return ratio(sum(defined), len(defined))
