"""scikit-learn's own checks skip nearly everything for text input, so the same checks are written out here."""

import copy
import pickle
import random

import numpy as np
import pandas as pd
import pytest
import spacy
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks

from stylometry import StyleFeatures, StylometryError
from stylometry.features.core.selection import DEFAULT_FAMILIES


def text(label, draw):
    words = ["the", "river", "and", "we", "saw", "a", "boat", *(["so", "oh"] if label == "chatty" else ["thus"])]
    sizes = (3, 6) if label == "chatty" else (12, 20)
    return " ".join(" ".join(draw.choices(words, k=draw.randint(*sizes))).capitalize() + "." for _ in range(5))


LABELS = ["chatty", "formal"] * 12
TEXTS = [text(label, random.Random(seed)) for seed, label in enumerate(LABELS)]
SETTINGS = [["shape", "diversity"], {"function_words": {"words": ["so", "thus"]}, "ngrams": {}}, ["correlation"]]
each_kind = pytest.mark.parametrize("families", SETTINGS, ids=["plain", "sparse", "labelled"])


def dense(values):
    return values.toarray() if sparse.issparse(values) else values


def assert_same(found, expected):
    np.testing.assert_array_equal(dense(found), dense(expected))


def pipeline(families):
    steps = [("style", StyleFeatures(families)), ("fill", SimpleImputer(keep_empty_features=True))]
    return Pipeline([*steps, ("model", GaussianNB())])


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
    getattr(estimator_checks, check)("StyleFeatures", StyleFeatures())


@each_kind
def test_fit_returns_self_and_touches_neither_parameters_nor_input(families):
    features, texts = StyleFeatures(copy.deepcopy(families)), list(TEXTS)
    given = features.families
    assert features.fit(texts, LABELS) is features
    assert features.families is given
    assert (given, texts) == (families, TEXTS)
    assert all(name.endswith("_") for name in vars(features).keys() - features.get_params().keys())


@each_kind
def test_use_before_fit_is_an_error_and_a_clone_is_unfitted(families):
    for features in (StyleFeatures(families), clone(StyleFeatures(families).fit(TEXTS, LABELS))):
        with pytest.raises(NotFittedError):
            features.transform(TEXTS)
        with pytest.raises(NotFittedError):
            features.get_feature_names_out()


@each_kind
def test_refitting_forgets_the_first_fit(families):
    used = StyleFeatures(families).fit(["one two", "two three", "three one"], [0, 1, 2]).fit(TEXTS, LABELS)
    fresh = StyleFeatures(families).fit(TEXTS, LABELS)
    assert_same(used.transform(TEXTS), fresh.transform(TEXTS))
    assert_same(used.get_feature_names_out(), fresh.get_feature_names_out())


@each_kind
def test_order_subsets_and_pickling_change_no_row(families):
    features = StyleFeatures(families).fit(TEXTS, LABELS)
    whole, some = features.transform(TEXTS), [17, 3, 8, 3]
    assert_same(features.transform([TEXTS[i] for i in some]), whole[some])
    assert_same(pickle.loads(pickle.dumps(features)).transform(TEXTS), whole)


@each_kind
def test_every_column_has_a_name_of_its_own(families):
    features = StyleFeatures(families)
    values = features.fit_transform(iter(TEXTS), LABELS)
    assert len(set(features.get_feature_names_out())) == values.shape[1]


@pytest.mark.parametrize("families", SETTINGS[:2])
def test_fit_transform_is_fit_then_transform_where_no_family_reads_labels(families):
    assert_same(StyleFeatures(families).fit_transform(TEXTS), StyleFeatures(families).fit(TEXTS).transform(TEXTS))


def test_terms_stay_sparse_and_are_named():
    features = StyleFeatures(["diversity", "ngrams"])
    values = features.fit_transform([*TEXTS, ""])
    names = list(features.get_feature_names_out())
    assert sparse.issparse(values)
    assert np.isnan(values[-1, names.index("diversity.ttr")])
    holds = dense(values[:-1, names.index("ngrams.word.thus")]).ravel() > 0
    assert holds.tolist() == ["thus" in some.lower() for some in TEXTS]


def test_terms_as_pandas_are_a_clear_error():
    with pytest.raises(ValueError, match="sparse.*disable Pandas output"):
        StyleFeatures(["ngrams"]).set_output(transform="pandas").fit_transform(TEXTS)


def test_pandas_output_keeps_the_index_also_in_a_clone():
    column = pd.Series(TEXTS[:3], index=["c", "a", "b"])
    features = clone(StyleFeatures(["diversity"]).set_output(transform="pandas"))
    for frame in (features.fit_transform(column), features.transform(column.to_frame())):
        assert frame.index.tolist() == ["c", "a", "b"]
        assert frame.columns.tolist() == features.get_feature_names_out().tolist()


@pytest.mark.parametrize("family", ["correlation", "surprisal", "passages"])
def test_fit_transform_keeps_a_texts_own_label_out_of_its_row(family):
    random_texts = [" ".join(f"w{n}" for n in row) for row in np.random.default_rng(0).integers(2000, size=(100, 60))]
    labels, features = [0, 1] * 50, StyleFeatures([family])
    held_out = features.fit_transform(random_texts, labels)
    level = next(i for i, name in enumerate(features.get_feature_names_out()) if name.endswith("level"))
    assert roc_auc_score(labels, features.transform(random_texts)[:, level]) > 0.95
    assert roc_auc_score(labels, held_out[:, level]) < 0.7


def test_out_of_fold_values_still_carry_a_real_difference():
    values = StyleFeatures(["correlation"]).fit_transform(TEXTS, LABELS)
    assert roc_auc_score(LABELS, values[:, 0]) == 1


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_it_works_in_a_column_transformer(column):
    table = pd.DataFrame({"text": TEXTS, "year": 2020}, index=range(100, 124))
    both = ColumnTransformer([("style", StyleFeatures(["diversity"]), column)], remainder="passthrough")
    found = both.set_output(transform="pandas").fit_transform(table)
    assert found.index.equals(table.index)
    assert found.columns[[0, -1]].tolist() == ["style__diversity.ttr", "remainder__year"]


def test_it_works_in_cross_validation():
    assert cross_val_predict(pipeline(["correlation"]), TEXTS, LABELS, cv=3).tolist() == LABELS


def test_a_grid_search_over_two_processes_finds_the_telling_family():
    grid = {"style__families": [{"function_words": {"words": ["river"]}}, {"function_words": {"words": ["thus"]}}]}
    search = GridSearchCV(pipeline(None), grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS, LABELS)
    assert search.best_index_ == 1


def test_the_default_is_the_dense_families_that_need_no_fitting():
    names = StyleFeatures().fit([]).get_feature_names_out()
    assert tuple(dict.fromkeys(name.partition(".")[0] for name in names)) == DEFAULT_FAMILIES


def test_a_pipeline_of_ones_own_decides_the_default_and_is_shared_by_clones():
    features = StyleFeatures(nlp=spacy.blank("en"))
    assert clone(features).nlp is features.nlp
    assert not any(name.startswith("pos.") for name in features.fit(TEXTS).get_feature_names_out())


@pytest.mark.parametrize(
    ("families", "labels", "message"),
    [
        (["shapes"], None, "no feature family 'shapes'"),
        ([], None, "No feature family"),
        (7, None, "list of names"),
        ({"diversity": 50}, None, "must be a dict"),
        ({"diversity": {"size": 5}}, None, "no setting 'size'"),
        ({"diversity": {"only": ["tt"]}}, None, "no column diversity.tt"),
        (["correlation"], None, "pass y"),
        (["correlation"], [0, 1], "24 texts but 2 labels"),
        (["correlation"], [0] * 24, "two classes"),
        (["correlation"], np.linspace(0, 1, 24), "continuous"),
        (["correlation"], [0] * 23 + [1], "Class 1 has one text"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(families, labels, message):
    with pytest.raises(StylometryError, match=message):
        StyleFeatures(families).fit_transform(TEXTS, labels)


def test_copies_in_one_group_do_not_give_each_other_their_label(make_text):
    texts, labels = [make_text("human", i // 2) for i in range(60)], np.arange(60) // 2 % 2

    def leak(groups):
        level = StyleFeatures(["correlation"]).fit_transform(texts, labels, groups)[:, 0]
        return np.corrcoef(level, labels)[0, 1]

    assert leak(np.arange(60) // 2) < 0.4 < leak(None)
