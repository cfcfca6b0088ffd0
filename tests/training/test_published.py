"""The published systems that need no extra, used as any other recipe. Those that need one are in tests/lm."""

import json
import sys

import numpy as np
import pyppmd
import pytest
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stylometry
from stylometry.errors import StylometryError
from stylometry.io.read.labels import Example
from stylometry.judge.judge import Judge
from stylometry.training.recipe_files import load_recipe
from stylometry.training.train import train
from stylometry_cli.main import run

NO_EXTRA = ["pan-tfidf", "pan-ppmd", "sinai", "adept", "styloch", "larson", "steely", "dependency-graph"]
NEED_LM = ["diveye", "sun", "log-aid", "binoculars", "ostrower", "marchitan", "kumar"]
STYLES = ("human", "machine")


def write(path, rows):
    path.write_text("".join(json.dumps({"id": i} | row) + "\n" for i, row in enumerate(rows)))
    return str(path)


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def data(tmp_path_factory, make_text):
    rows = [{"text": make_text(style, i, 4, 0.9), "label": style} for i in range(30) for style in STYLES]
    folder = tmp_path_factory.mktemp("published")
    return write(folder / "train.jsonl", rows[:48]), write(folder / "test.jsonl", rows[48:])


@pytest.mark.parametrize("name", NO_EXTRA)
def test_it_trains_saves_loads_classifies_and_explains(name, data, tmp_path):
    model = str(tmp_path / "model.zip")
    assert run(["train", data[0], "--recipe", name, "-o", model, "--jobs", "1"]) == 0
    assert run(["pan", data[1], str(tmp_path / "out"), "--model", model]) == 0
    scores = [row["label"] for row in read(next((tmp_path / "out").iterdir()))]
    assert len(scores) == 12
    if name != "pan-ppmd":  # its formula learns nothing of these made-up styles
        assert stylometry.evaluate([0, 1] * 6, scores)["roc-auc"] > 0.8
    text = next(iter(stylometry.read(data[1]))).text
    explained, empty, short = stylometry.classify([text, "", "a"], model=model, explain=True)
    *named, others = (item["contribution"] for item in explained.evidence)
    assert named and any(named) and np.isfinite(others)
    assert empty.score is None and 0 <= short.score <= 1


def test_models_lists_all_fifteen_and_each_says_where_it_departs(capsys):
    assert run(["models"]) == 0
    listed = capsys.readouterr().out
    assert [name for name in NO_EXTRA + NEED_LM if name not in listed or not load_recipe(name).differences] == []


def examples(make_text):
    return [Example(make_text(style, i, 1, 0.5), style) for style in STYLES for i in range(10)]


def test_the_tfidf_baseline_is_a_plain_sigmoid_of_scikit_learn_s_pipeline(make_text):
    rows, texts = examples(make_text), [make_text("human", 100 + i, 2, 0) for i in range(40)]
    terms = TfidfVectorizer(ngram_range=(1, 4), min_df=2, token_pattern=r"[\w']+")
    plain = make_pipeline(terms, LinearSVC()).fit([row.text for row in rows], [row.label for row in rows])
    assert len(terms.vocabulary_) < 1000
    results = Judge(train(rows, load_recipe("pan-tfidf")).model)(texts)
    assert [result["score"] for result in results] == pytest.approx(expit(plain.decision_function(texts)), abs=1e-3)
    declined = [result.get("reason_code") == "too_close" for result in results]
    assert any(declined) and declined == [abs(result["score"] - 0.5) < 0.05 for result in results]


def test_the_ppmd_baseline_is_pan_s_formula(make_text):
    text = make_text("machine", 99)
    x, y, xy = (len(pyppmd.compress(part)) for part in (text[: len(text) // 2], text[len(text) // 2 :], text))
    [result] = Judge(train(examples(make_text), load_recipe("pan-ppmd")).model)([text])
    assert result["score"] == pytest.approx(expit(10 * ((x + y - xy) / np.sqrt(x * y) + 0.31253 - 0.5)), abs=1e-6)


@pytest.mark.parametrize("name", ["steely", "steely-collab"])
def test_steely_answers_the_collaboration_task(name, make_text, tmp_path):
    labels = {"human": 0, "machine": 1, "clerk": 4}
    rows = [{"text": make_text(style, i, 4, 1), "label": labels[style]} for i in range(12) for style in labels]
    model, test = str(tmp_path / "model.zip"), write(tmp_path / "test.jsonl", rows[30:])
    assert run(["train", write(tmp_path / "train.jsonl", rows[:30]), "--recipe", name, "-o", model]) == 0
    assert run(["pan", test, str(tmp_path / "out"), "--subtask", "2", "--model", model]) == 0
    assert [row["label"] for row in read(next((tmp_path / "out").iterdir()))] == [0, 1, 4, 0, 1, 4]


@pytest.mark.parametrize("name", NEED_LM)
def test_without_the_extra_training_names_it(name, data, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert run(["train", data[0], "--recipe", name, "-o", str(tmp_path / "model.zip")]) == 1
    assert "pip install '.[lm]'" in capsys.readouterr().err


@pytest.mark.parametrize("family", ["lm", "embedding"])
def test_without_the_extra_extracting_names_it(family, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(StylometryError, match="`lm` extra"):
        stylometry.extract(["Some words."], [family])
