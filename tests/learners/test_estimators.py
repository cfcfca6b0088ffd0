import io
import json
import pickle
import zipfile

import numpy as np
import pytest
import skops.io
from scipy.sparse import csr_matrix
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer
from stylometry.learners.safe_estimators import dump_estimator, load_estimator

from stylometry.errors import StylometryError
from stylometry.learners.base import make_learner
from stylometry.learners.feature_selection import explained_variance
from stylometry.learners.scaling import scaled
from stylometry.model.archive import pack, unpack
from stylometry.model.stack import probabilities, wire

KINDS = {
    "logistic": {},
    "network": {"epochs": 25},
    "forest": {"trees": 8},
    "adaboost": {"trees": 8},
    "naive-bayes": {},
    "rbf-svm": {},
}


def points(classes, seed=0, count=120):
    """Column k is high in class k; the last three columns are noise."""
    chance = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    x = chance.normal(size=(count, classes + 3)).astype(np.float32)
    x[np.arange(count), labels] += 5
    return x, labels


def fitted(kind, x, labels, **settings):
    return make_learner(kind, KINDS.get(kind, {}) | settings).fit(x, labels, np.ones(len(labels)), seed=1)


@pytest.mark.parametrize(("classes", "sparse"), [(2, False), (3, False), (2, True)])
@pytest.mark.parametrize("kind", KINDS)
def test_a_learner_learns_and_says_the_same_from_a_file_and_in_any_batch(kind, classes, sparse):
    (x, labels), (new, truth) = points(classes), points(classes, seed=1)
    x[::7, -1] = new[::5, -1] = 0 if sparse else np.nan
    x, new = (csr_matrix(x), csr_matrix(new)) if sparse else (x, new)
    learner = fitted(kind, x, labels)
    margins = learner.margins(new)
    assert margins.shape == (len(truth), 1 if classes == 2 else classes)
    assert (probabilities(margins).argmax(axis=1) == truth).mean() > 0.9
    reopened = make_learner(kind, learner.settings).restore(unpack(pack(learner.state)))
    assert np.array_equal(reopened.margins(new), margins)
    assert np.array_equal(pickle.loads(pickle.dumps(reopened)).margins(new[5:6]), margins[5:6])


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_data_give_the_same_bytes(kind):
    first, second = (fitted(kind, *points(2)) for _ in range(2))
    assert pack(first.state) == pack(second.state)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_the_network_gives_what_scikit_learn_gives():
    x, labels = points(3, count=160)
    ours = fitted("network", x, labels, hidden=[6, 4], epochs=3, learning_rate_init=0.01)
    theirs = MLPClassifier((6, 4), max_iter=3, learning_rate_init=0.01, batch_size=10, random_state=1)
    theirs.fit(scaled(x, ours.state), labels)
    assert probabilities(ours.margins(x)) == pytest.approx(theirs.predict_proba(scaled(x, ours.state)), abs=1e-4)


def test_a_formula_is_applied_as_given():
    learner = fitted("formula", np.zeros((2, 2)), np.arange(2), slopes=[10, -1], centres=[0.5, 2])
    assert learner.margins(np.array([[0.7, 5], [np.nan, 1]]))[:, 0] == pytest.approx([-1, 1])


def test_selection_ranks_columns_as_the_f_test_does():
    x, labels = points(3)
    expected = np.argsort(f_classif(x, labels)[0])
    for matrix in (x, csr_matrix(x)):
        assert np.array_equal(np.argsort(explained_variance(matrix, labels, np.ones(len(x)))), expected)


def test_selection_keeps_the_best_of_each_group_and_what_is_in_none():
    x, labels = points(2)
    columns = ["a.telling", "b.telling", "a.noise", "b.noise", "c.noise"]
    select = [{"among": ["a"], "keep": 1}, {"among": ["b.telling", "b.noise"], "keep": 1}]
    [member] = wire({"logistic": {"select": select}}, columns, [])
    learner = member.learner.fit(x, labels, np.ones(len(x)), seed=0)
    learner = make_learner("logistic", learner.settings).restore(unpack(pack(learner.state)))
    parts = learner.contributions(x)
    assert np.flatnonzero(parts[:, 0, :-1].any(axis=0)).tolist() == [0, 1, 4]
    assert parts.sum(axis=2) == pytest.approx(learner.margins(x))


def test_selection_works_on_terms_too():
    x, labels = points(2)
    learner = fitted("forest", csr_matrix(x), labels, select=2)
    assert np.flatnonzero(learner.importances()).tolist() == [0, 1]


@pytest.mark.parametrize("select", [0, True, "a", [3], [{"among": ["z"], "keep": 1}], [{"among": ["a"], "keep": 0}]])
def test_a_wrong_selection_is_named(select):
    with pytest.raises(StylometryError, match="forest has a wrong `select`"):
        wire({"forest": {"select": select}}, ["a.x"], [])


@pytest.mark.parametrize("stranger", [FunctionTransformer(print), ExtraTreesClassifier()])
def test_a_type_outside_the_list_is_refused_even_if_skops_trusts_it(stranger):
    with pytest.raises(StylometryError, match="not allowed"):
        load_estimator(skops.io.dumps(stranger), type(stranger).__name__)


def test_an_estimator_of_another_kind_is_refused():
    with pytest.raises(StylometryError, match="no sound SVC"):
        make_learner("rbf-svm", {}).restore(fitted("naive-bayes", *points(2)).state)


@pytest.mark.parametrize(("field", "value"), [("children_left", 10**6), ("children_right", 0), ("feature", 99)])
def test_a_tree_that_points_outside_itself_is_refused(field, value):
    forest = load_estimator(fitted("forest", *points(2)).state["skops"], "RandomForestClassifier")
    getattr(forest.estimators_[3].tree_, field)[0] = value
    with pytest.raises(StylometryError, match="no sound"):
        load_estimator(dump_estimator(forest), "RandomForestClassifier")


def test_an_svm_whose_arrays_disagree_is_refused():
    svm = load_estimator(fitted("rbf-svm", *points(2)).state["skops"], "SVC")
    svm._dual_coef_ = svm._dual_coef_[:, :2]
    with pytest.raises(StylometryError, match="no sound"):
        load_estimator(dump_estimator(svm), "SVC")


def test_an_archive_holds_only_json_and_plain_arrays():
    archive = zipfile.ZipFile(io.BytesIO(fitted("adaboost", *points(2)).state["skops"]))
    assert json.loads(archive.read("schema.json"))["__class__"] == "AdaBoostClassifier"
    for name in set(archive.namelist()) - {"schema.json"}:
        assert not np.load(io.BytesIO(archive.read(name)), allow_pickle=False).dtype.hasobject
