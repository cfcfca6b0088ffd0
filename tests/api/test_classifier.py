"""scikit-learn's own checks skip nearly everything for text input, so the same checks are written out here."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import spacy
from scipy.special import expit
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from stylometry import StyleClassifier, StylometryError, extract, load

RECIPE = """
folds = 2
[families.shape]
[families.correlation]
[families.ngrams.blocks.word]
[learners.svm]
[learners.lightgbm]
trees = 10
"""
BLIND_RECIPE = """
folds = 2
[families.function_words]
words = ["river"]
[learners.lightgbm]
trees = 10
"""
STYLES = ["machine", "human"] * 20


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("checks") / "tiny.toml"
    path.write_text(RECIPE)
    return str(path)


@pytest.fixture(scope="module")
def texts(make_text):
    return [make_text(style, seed, purity=1) for seed, style in enumerate(STYLES)]


@pytest.fixture(scope="module")
def fitted(recipe, texts):
    return StyleClassifier(recipe).fit(texts, STYLES)


@pytest.mark.parametrize(
    "check",
    [
        "check_parameters_default_constructible",
        "check_no_attributes_set_in_init",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_mixin_order",
    ],
)
def test_scikit_learns_checks_that_need_no_data(check):
    getattr(estimator_checks, check)("StyleClassifier", StyleClassifier())


def test_fit_returns_self_and_touches_neither_parameters_nor_input(recipe, texts):
    classifier, given, labels = StyleClassifier(recipe), list(texts), list(STYLES)
    before = classifier.get_params()
    assert is_classifier(classifier)
    assert classifier.fit(given, labels) is classifier
    assert (classifier.get_params(), given, labels) == (before, texts, STYLES)
    assert all(name.endswith("_") or name.startswith("_") for name in vars(classifier).keys() - before.keys())


@pytest.mark.parametrize(
    "method", ["predict", "predict_proba", "decision_function", "explain", "importance", "calibrate", "curve", "save"]
)
def test_use_before_fit_is_an_error_and_a_clone_is_unfitted(fitted, method):
    for classifier in (StyleClassifier(), clone(fitted)):
        with pytest.raises(NotFittedError):
            getattr(classifier, method)(["A text."])


def test_refitting_forgets_the_first_fit(recipe, texts, fitted):
    used = StyleClassifier(recipe).fit(texts[:30], ["a", "b", "c"] * 10).fit(texts, STYLES)
    assert used.classes_.tolist() == ["human", "machine"]
    np.testing.assert_array_equal(used.predict_proba(texts), fitted.predict_proba(texts))


def test_order_subsets_and_pickling_change_no_row(texts, fitted):
    every = [*texts, "", "Word"]
    whole, some = fitted.predict_proba(every), [41, 17, 3, 40, 3]
    np.testing.assert_array_equal(fitted.predict_proba([every[i] for i in some]), whole[some])
    np.testing.assert_array_equal(fitted.predict_proba(every[5:6]), whole[5:6])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(every), whole)
    assert np.isfinite(whole).all()
    assert fitted.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize("names", [(0, 1), (1, 0), (False, True), (-1, 1), (2.0, 10.0), ("human", "AI"), ("z", "y")])
def test_two_labels_of_any_kind_come_back_as_they_were_given(recipe, texts, names):
    labels = np.array([names[style == "machine"] for style in STYLES])
    classifier = StyleClassifier(recipe).fit(texts, labels)
    chances, predicted = classifier.predict_proba(texts), classifier.predict(texts)
    assert classifier.classes_.tolist() == sorted(names)
    assert (predicted.dtype, predicted.tolist()) == (labels.dtype, labels.tolist())
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_allclose(expit(classifier.decision_function(texts)), chances[:, 1])


def test_three_classes_keep_the_order_of_classes_in_every_method(recipe, make_text):
    names = {"human": 10, "machine": 2, "clerk": 1}  # as strings they would sort otherwise
    texts = [make_text(style, seed, purity=1) for seed in range(12) for style in names]
    labels = list(names.values()) * 12
    classifier = StyleClassifier(recipe).fit(texts, labels)
    assert classifier.score(texts, labels) == 1
    for values in (classifier.predict_proba(texts), classifier.decision_function(texts)):
        assert classifier.classes_[values.argmax(axis=1)].tolist() == labels


@pytest.mark.parametrize("wrap", [iter, np.array, pd.Series, pa.array, lambda texts: spacy.blank("en").pipe(texts)])
def test_every_kind_of_column_gives_the_same_rows(texts, fitted, wrap):
    np.testing.assert_array_equal(fitted.predict_proba(wrap(texts)), fitted.predict_proba(texts))


def test_one_bare_string_is_refused(fitted):
    with pytest.raises(StylometryError, match="not a single str"):
        fitted.predict("A text.")


@pytest.mark.parametrize("labels", [None, STYLES[:5], ["human"] * 40, np.linspace(0, 1, 40)])
def test_labels_that_are_no_classes_are_refused(recipe, texts, labels):
    with pytest.raises(ValueError, match="y should be|labels|class"):
        StyleClassifier(recipe).fit(texts, labels)


def test_it_works_in_a_pipeline_under_cross_validation(recipe, texts):
    model = make_pipeline(FunctionTransformer(lambda table: table["text"]), StyleClassifier(recipe))
    assert cross_val_predict(model, pd.DataFrame({"text": texts}), STYLES, cv=2).tolist() == STYLES
    chances = cross_val_predict(StyleClassifier(recipe), texts, STYLES, cv=2, method="predict_proba")
    assert (chances[:, 1] > 0.5).tolist() == [style == "machine" for style in STYLES]


def test_a_grid_search_over_two_processes_finds_the_better_recipe(recipe, texts, tmp_path):
    (tmp_path / "blind.toml").write_text(BLIND_RECIPE)
    grid = {"recipe": [str(tmp_path / "blind.toml"), recipe]}
    search = GridSearchCV(StyleClassifier(), grid, scoring="roc_auc", cv=2, n_jobs=2, error_score="raise")
    assert search.fit(texts, STYLES).best_params_ == {"recipe": recipe}


def test_the_correlation_curve_rises_where_the_second_class_begins(texts, fitted):
    machine, human = texts[:2]
    offsets, values = fitted.curve(f"{human} {machine}").T
    assert offsets[-1] == len(human) + 1 + len(machine)
    assert offsets[values.argmin()] == pytest.approx(len(human), abs=60)


def test_it_lends_its_fitted_families_to_extract(texts, fitted):
    machine, human = extract(texts[:2], ["correlation"], model=fitted)["correlation.level"]
    assert human < 0 < machine


def test_a_grid_search_tunes_the_keys_of_a_recipe(texts):
    recipe = {"folds": 2, "families": {"function_words": {}}, "learners": {"lightgbm": {"trees": 5}}}
    grid = {
        "recipe__families__function_words__words": [["river"], ["moreover", "overall", "notably"]],
        "recipe__learners__lightgbm__num_leaves": np.array([3]),
    }
    search = GridSearchCV(StyleClassifier(recipe, n_jobs=-1), grid, scoring="roc_auc", cv=2, error_score="raise")
    best = search.fit(texts, STYLES).best_estimator_.get_params()
    assert best["recipe__families__function_words__words"] == ["moreover", "overall", "notably"]
    assert (best["recipe__learners__lightgbm__num_leaves"], best["recipe__learners__lightgbm__trees"]) == (3, 5)
    assert recipe["families"] == {"function_words": {}}


def test_nested_parameters_work_on_a_named_recipe_and_a_wrong_one_is_refused():
    classifier = StyleClassifier().set_params(recipe__learners__style__eta=0.5, recipe__learners__catboost=False)
    parameters = clone(classifier).set_params(**classifier.get_params()).get_params()
    assert parameters["recipe__learners__style__learning_rate"] == 0.5
    assert "recipe__learners__catboost__trees" not in parameters and parameters["recipe__text__min_words"] == 45
    for wrong in ("recipe__text__windwo", "n_job"):
        with pytest.raises(ValueError, match="Did you mean"):
            StyleClassifier().set_params(**{wrong: 1})


def test_a_loaded_model_can_be_trained_again(texts, fitted, tmp_path):
    fitted.save(tmp_path / "model.zip")
    again = clone(load(tmp_path / "model.zip")).fit(texts, STYLES)
    np.testing.assert_array_equal(again.predict_proba(texts), fitted.predict_proba(texts))
