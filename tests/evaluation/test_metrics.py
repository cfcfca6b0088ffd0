import doctest
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import stylometry
from stylometry import StylometryError, evaluate
from stylometry.evaluation import metrics

KEYS = ("roc-auc", "brier", "c@1", "f1", "f05u", "mean")
CHECK_VALUES = [
    ([1, 1, 1, 0, 0, 0], [0.9, 0.5, 0.2, 0.1, 0.5, 0.7], (0.611, 0.725, 0.444, 0.400, 0.417, 0.519)),
    ([1, 1, 0, 0], [0.5] * 4, (0.5, 0.75, 0, 0, 0, 0.25)),
    ([1, 1, 1], [1, 1, 1], (None, 1, 1, 1, 1, 0.8)),
    ([0, 0, 0], [0.1, 0.5, 0.3], (None, 0.883, 0.889, None, 0, 0.354)),
]


@pytest.mark.parametrize(("labels", "scores", "expected"), CHECK_VALUES)
def test_pans_check_values(labels, scores, expected):
    found = stylometry.evaluate(labels, scores)
    assert tuple(None if found[key] is None else round(found[key], 3) for key in KEYS) == expected
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_the_example_in_the_docstring_runs():
    assert tuple(doctest.testmod(metrics)) == (0, 2)


def test_the_leaderboards_mean_leaves_out_what_is_undefined_and_averages_over_subsets():
    found = evaluate([1, 1, 1, 0, 0, 0], [1, 1, 1, 0.1, 0.5, 0.3], by={"set": ["a", "a", "a", "b", "b", "b"]})
    a, b = found["by"]["set"].values()
    assert (a["mean"], a["mean_defined"]) == (0.8, 1)
    assert b["mean_defined"] == pytest.approx((0.8833 + 0.8889 + 0) / 3, abs=1e-4)
    averages = found["averages"]["set"]
    assert averages["mean"] == pytest.approx((1 + b["mean_defined"]) / 2)
    assert (averages["roc-auc"], averages["f1"], averages["f05u"]) == (None, 1, 0.5)


def test_the_confusion_matrix_calls_one_half_machine_and_a_missing_score_is_one_half():
    assert evaluate([0, 0, 1], [0.5, 0.49, 0.5])["confusion"] == [[1, 1], [0, 1]]
    assert evaluate([0, 1, 1], [None, float("nan"), 0.8]) == evaluate([0, 1, 1], [0.5, 0.5, 0.8])


def test_ranking_metrics_agree_with_a_count_over_pairs_and_thresholds():
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 900)
    scores = np.clip(random.normal(0.35 + 0.3 * labels, 0.15), 0, 1).round(2)
    human, machine = scores[labels == 0], scores[labels == 1]
    found = evaluate(labels, scores)
    assert found["roc-auc"] == pytest.approx((np.sign(machine[:, None] - human).mean() + 1) / 2)
    allowed = [threshold for threshold in scores if (human >= threshold).mean() <= 0.01]
    assert found["tpr_at_1pct_fpr"] == pytest.approx((machine >= min(allowed)).mean())


def test_many_classes_agree_with_scikit_learn_in_every_form():
    random = np.random.default_rng(1)
    names = np.array(["ann", "bo", "cy", "di"])
    labels, odds = names[random.integers(0, 4, 200)], random.dirichlet(np.ones(4), 200)
    best = names[odds.argmax(axis=1)]
    found = evaluate(labels, odds)
    assert found["macro_recall"] == pytest.approx(sk.recall_score(labels, best, average="macro"))
    assert found["macro_f1"] == pytest.approx(sk.f1_score(labels, best, average="macro"))
    assert found["accuracy"] == pytest.approx(sk.accuracy_score(labels, best))
    assert found["confusion"] == sk.confusion_matrix(labels, best).tolist()
    assert "roc-auc" not in found
    assert evaluate(labels, best) == found
    assert evaluate(pd.Series(labels), pd.DataFrame(odds, columns=names)) == found
    assert evaluate(iter(labels), (dict(zip(names, row, strict=True)) for row in odds)) == found


def test_pans_integer_classes_and_texts_without_an_answer():
    found = evaluate([0, 1, 2, 10], [0, 2, 2, None])
    assert found["classes"] == ["0", "1", "2", "10"]
    assert (found["accuracy"], found["macro_recall"]) == (0.5, 0.5)
    assert found["per_class"]["10"] == {"texts": 1, "recall": 0, "precision": None, "f1": 0}


def test_every_plain_spelling_of_the_two_classes_means_the_same():
    expected = evaluate([0, 1, 1], [0.2, 0.9, 0.4])
    for labels in (["Human", "AI", "machine"], [False, True, True], np.array([0.0, 1.0, 1.0])):
        assert evaluate(labels, [0.2, 0.9, 0.4]) == expected
    assert evaluate([0, 1, 1], [[0.8, 0.2], [0.1, 0.9], [0.6, 0.4]]) == expected
    assert evaluate([0, 1, 1], [{"machine": p, "human": 1 - p} for p in (0.2, 0.9, 0.4)]) == expected
    assert evaluate(["bo", "ann", "ann"], [0.2, 0.9, 0.4], classes=["bo", "ann"])["mean"] == expected["mean"]


def test_verdicts_are_counted_apart_from_scores():
    verdicts = ["human", "machine", "undecided", "machine", None]
    found = evaluate([0, 0, 0, 1, 1], [0.1, 0.99, 0.7, 0.99, None], verdicts=verdicts)
    assert (found["accused"], found["caught"], found["undecided"]) == (1 / 3, 0.5, 0.2)
    assert found["verdicts"]["machine"] == {"human": 0, "machine": 1, "undecided": 0, "error": 1}


def test_a_breakdown_is_in_natural_order_with_missing_values_last():
    found = evaluate([0, 1, 0, 1, 1], [0.1, 0.9, 0.2, 0.3, 0.6], by={"n": ["100-199", None, "50-99", "50-99", True]})
    assert list(found["by"]["n"]) == ["50-99", "100-199", "true", "(none)"]
    assert found["by"]["n"]["50-99"] == evaluate([0, 1], [0.2, 0.3])


@pytest.mark.parametrize(
    ("labels", "scores", "says"),
    [
        ([], [], "nothing to evaluate"),
        ([0, 1], [0.5], "2 labels and 1 scores"),
        ("01", [0.1, 0.9], "must be a list"),
        ([0, 1], [0.1, 1.5], "1.5 of text 2"),
        ([0, 1], [0.1, float("inf")], "not between 0 and 1"),
        ([0, 1], [0.1, "high"], "mixed kinds"),
        (["real", "fake"], [0.1, 0.9], "do not say which class"),
        ([0, 1, 2], [0.1, 0.9, 0.3], "a probability for each class"),
        ([0, 1], [[0.1, 0.2, 0.7]] * 2, "3 probabilities"),
        (["a", "z"], [{"a": 0.2, "b": 0.3, "c": 0.5}] * 2, "label z of text 2"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_in_one_line(labels, scores, says):
    with pytest.raises(StylometryError, match=says):
        evaluate(labels, scores)
