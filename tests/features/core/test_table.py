"""A table with a model's fitted families. `extract`, and with it the rest of the table, has tests of its own."""

import json
import random

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import stylometry
from stylometry import StylometryError, extract

RECIPE = """
task = "generator"
cleanup = ["markdown"]
[families.diversity]
window = 5
[families.ngrams.blocks.word]
[families.correlation]
[learners.svm]
"""
TEXTS = ["# So\n\nOh so we saw the river. " * 3, "Thus we saw a boat.", ""]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("table"), random.Random(0)
    rows = [
        {"label": label, "text": " ".join(draw.choices(["the", "river", "we", "saw", "a", "boat", word], k=60))}
        for label, word in [("chatty", "oh"), ("formal", "thus")] * 12
    ]
    (folder / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "recipe.toml").write_text(RECIPE)
    stylometry.train(folder / "data.jsonl", folder / "model.zip", recipe=folder / "recipe.toml", jobs=1)
    return folder / "model.zip"


def test_a_model_adds_its_fitted_families_and_changes_no_other_column(model):
    plain, found = extract(TEXTS, fast=True), extract(TEXTS, fast=True, model=model)
    assert_frame_equal(found[plain.columns], plain)
    assert {name.partition(".")[0] for name in found.columns.difference(plain.columns)} == {"correlation"}
    assert found["correlation.level"][0] < found["correlation.level"][1]


def test_fitted_families_read_the_text_after_the_models_clean_up(model):
    marked, bare = extract(["Oh, **the** river.", "Oh, the river."], ["correlation"], model=model).to_numpy()
    np.testing.assert_array_equal(marked, bare)


def test_fitted_families_are_measured_in_each_window(model):
    found = extract(["oh oh oh thus thus thus"], ["correlation"], model=model, window=3)
    np.testing.assert_array_equal(
        found.iloc[:, 3:], extract(["oh oh oh", "thus thus thus"], "correlation", model=model)
    )


@pytest.mark.parametrize(
    ("families", "message"),
    [(["surprisal"], "Its fitted ones are: correlation"), ({"correlation": {"terms": 5}}, "fixed in the model")],
)
def test_what_the_model_cannot_give_is_refused(model, families, message):
    with pytest.raises(StylometryError, match=message):
        extract(TEXTS, families, model=model)


def test_something_that_is_no_model_is_refused():
    with pytest.raises(StylometryError, match="holds no model"):
        extract(TEXTS, model=3)
