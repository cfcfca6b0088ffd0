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
def test_the_metrics_equal_those_of_pans_evaluator(labels, scores, expected):
    result = stylometry.evaluate(labels, scores)
    assert tuple(None if result[key] is None else round(result[key], 3) for key in KEYS) == expected
    assert json.loads(json.dumps(result, allow_nan=False)) == result


def test_the_example_in_the_docstring_runs():
    outcome = doctest.testmod(metrics)
    assert outcome.attempted and not outcome.failed


def test_the_leaderboards_mean_leaves_out_what_is_undefined_and_averages_over_subsets():
    result = evaluate([1, 1, 1, 0, 0, 0], [1, 1, 1, 0.1, 0.5, 0.3], by={"set": ["a", "a", "a", "b", "b", "b"]})
    a, b = result["by"]["set"].values()
    assert (a["mean"], a["mean_defined"]) == (0.8, 1)
    assert b["mean_defined"] == pytest.approx((0.8833 + 0.8889 + 0) / 3, abs=1e-4)
    averages = result["averages"]["set"]
    assert averages["mean"] == pytest.approx((1 + b["mean_defined"]) / 2)
    assert (averages["roc-auc"], averages["f1"], averages["f05u"]) == (None, 1, 0.5)


def test_a_score_of_one_half_or_a_missing_score_is_machine_in_the_confusion_matrix():
    assert evaluate([0, 0, 1], [0.5, 0.49, 0.5])["confusion"] == [[1, 1], [0, 1]]
    assert evaluate([0, 1, 1], [None, float("nan"), 0.8]) == evaluate([0, 1, 1], [0.5, 0.5, 0.8])


def test_ranking_metrics_agree_with_a_count_over_pairs_and_thresholds():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 900)
    scores = np.clip(rng.normal(0.35 + 0.3 * labels, 0.15), 0, 1).round(2)
    human, machine = scores[labels == 0], scores[labels == 1]
    result = evaluate(labels, scores)
    assert result["roc-auc"] == pytest.approx((np.sign(machine[:, None] - human).mean() + 1) / 2)
    allowed = [threshold for threshold in scores if (human >= threshold).mean() <= 0.01]
    assert result["tpr_at_1pct_fpr"] == pytest.approx((machine >= min(allowed)).mean())


def test_many_classes_agree_with_scikit_learn_in_every_form():
    rng = np.random.default_rng(1)
    names = np.array(["ann", "bo", "cy", "di"])
    labels, probabilities = names[rng.integers(0, 4, 200)], rng.dirichlet(np.ones(4), 200)
    best = names[probabilities.argmax(axis=1)]
    result = evaluate(labels, probabilities)
    assert result["macro_recall"] == pytest.approx(sk.recall_score(labels, best, average="macro"))
    assert result["macro_f1"] == pytest.approx(sk.f1_score(labels, best, average="macro"))
    assert result["accuracy"] == pytest.approx(sk.accuracy_score(labels, best))
    assert result["confusion"] == sk.confusion_matrix(labels, best).tolist()
    assert "roc-auc" not in result
    assert evaluate(labels, best) == result
    assert evaluate(pd.Series(labels), pd.DataFrame(probabilities, columns=names)) == result
    assert evaluate(iter(labels), (dict(zip(names, row, strict=True)) for row in probabilities)) == result


def test_classes_may_be_integers_and_a_text_without_an_answer_counts_as_wrong():
    result = evaluate([0, 1, 2, 10], [0, 2, 2, None])
    assert result["classes"] == ["0", "1", "2", "10"]
    assert (result["accuracy"], result["macro_recall"]) == (0.5, 0.5)
    assert result["per_class"]["10"] == {"texts": 1, "recall": 0, "precision": None, "f1": 0}


@pytest.mark.filterwarnings("error")
def test_many_rare_classes_and_subsets_without_answers_give_no_warning():
    labels = list(range(30))
    result = evaluate(labels, [*labels[:-1], None], by={"last": [label == 29 for label in labels]})
    assert result["accuracy"] == 29 / 30
    assert result["by"]["last"]["true"]["accuracy"] == np.sum(result["by"]["last"]["true"]["confusion"]) == 0


def test_every_plain_spelling_of_the_two_classes_means_the_same():
    expected = evaluate([0, 1, 1], [0.2, 0.9, 0.4])
    for labels in (["Human", "AI", "machine"], [False, True, True], np.array([0.0, 1.0, 1.0])):
        assert evaluate(labels, [0.2, 0.9, 0.4]) == expected
    assert evaluate([0, 1, 1], [[0.8, 0.2], [0.1, 0.9], [0.6, 0.4]]) == expected
    assert evaluate([0, 1, 1], [{"machine": p, "human": 1 - p} for p in (0.2, 0.9, 0.4)]) == expected
    assert evaluate(["bo", "ann", "ann"], [0.2, 0.9, 0.4], classes=["bo", "ann"])["mean"] == expected["mean"]


def test_verdicts_are_counted_separately_from_scores():
    verdicts = ["human", "machine", "undecided", "machine", None]
    result = evaluate([0, 0, 0, 1, 1], [0.1, 0.99, 0.7, 0.99, None], verdicts=verdicts)
    assert (result["accused"], result["caught"], result["undecided"]) == (1 / 3, 0.5, 0.2)
    assert result["verdicts"]["machine"] == {"human": 0, "machine": 1, "undecided": 0, "error": 1}


def test_a_breakdown_is_in_natural_order_with_missing_values_last():
    result = evaluate([0, 1, 0, 1, 1], [0.1, 0.9, 0.2, 0.3, 0.6], by={"n": ["100-199", None, "50-99", "50-99", True]})
    assert list(result["by"]["n"]) == ["50-99", "100-199", "true", "(none)"]
    assert result["by"]["n"]["50-99"] == evaluate([0, 1], [0.2, 0.3])


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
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
def test_what_cannot_be_evaluated_is_refused_in_one_line(labels, scores, message):
    with pytest.raises(StylometryError, match=message):
        evaluate(labels, scores)
