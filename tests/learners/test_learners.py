import numpy as np
import pytest
from scipy.sparse import csr_matrix

from stylometry.learners.boosting import CatBoost, LightGbm
from stylometry.learners.linear import LinearSvm
from stylometry.learners.network import Network


def data(classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 6)).astype(np.float32)
    labels = np.digitize(x[:, 0] + x[:, 1] * x[:, 2], [-0.5, 0.5][: classes - 1])
    x[rng.random(300) < 0.2, :2] = np.nan
    return x, labels


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("settings", [{}, {"min_gain_to_split": 1e9}, {"zero_as_missing": True}])
def test_our_walk_through_the_trees_gives_lightgbms_own_margins(classes, settings):
    x, labels = data(classes)
    learner = LightGbm(trees=20, feature_fraction=1, **settings).fit(x, labels, np.ones(300), seed=0)
    x[::7, 2], x[::5, 0] = np.nan, 0  # a NaN where training saw none
    assert learner.margins(x) == pytest.approx(learner._booster.predict(x, raw_score=True).reshape(300, -1), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", [LightGbm(trees=20, feature_fraction=1), CatBoost(trees=20), Network(epochs=1)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_row_alone_has_exactly_its_margins_in_a_batch(learner, classes):
    x, labels = data(classes)
    fitted = learner.unfitted().fit(x, labels, np.ones(300), seed=0)
    assert np.array_equal(np.vstack([fitted.margins(row[None]) for row in x]), fitted.margins(x))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "settings", [{}, {"nan_mode": "Max"}, {"depth": 0}, {"depth": 10}, {"grow_policy": "Depthwise"}]
)
def test_our_oblivious_trees_give_catboosts_own_margins(classes, settings):
    x, labels = data(classes)
    x[:, 3] = 1  # a column that no tree reads
    learner = CatBoost(trees=20, rsm=1, **settings).fit(x, labels, np.ones(300), seed=0)
    assert (learner.state["trees"] is None) == ("grow_policy" in settings)
    x[::7, 2], x[::11, 4] = np.nan, np.inf  # a NaN where training saw none
    if trees := learner.state["trees"]:
        borders = trees["border"][np.abs(trees["border"]) < 100]
        near = np.concatenate([borders, np.nextafter(borders, np.inf), np.nextafter(borders, -np.inf)])
        x = np.vstack([x, np.repeat(near[:, None], 6, axis=1)])
    expected = learner._model.predict(x, prediction_type="RawFormulaVal").reshape(len(x), -1)
    assert learner.margins(x) == pytest.approx(expected, abs=1e-12)
    of_format_1 = CatBoost().restore({"cbm": learner.state["cbm"]})
    assert np.array_equal(of_format_1.margins(x), learner.margins(x))


def test_values_next_to_a_threshold_take_lightgbms_own_side():
    x, labels = data(2)
    learner = LightGbm(trees=20, feature_fraction=1).fit(x, labels, np.ones(300), seed=0)
    limits = learner._trees.threshold
    near = np.concatenate([limits, np.nextafter(limits, np.inf), np.nextafter(limits, -np.inf)])
    x = np.repeat(near[:, None], 6, axis=1)
    assert learner.margins(x)[:, 0] == pytest.approx(learner._booster.predict(x, raw_score=True), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "learner",
    [
        LinearSvm(),
        LightGbm(trees=20, feature_fraction=1),
        CatBoost(trees=30, rsm=1),
        Network(hidden=[16, 8], epochs=30),
    ],
)
def test_a_learner_learns_and_its_contributions_add_up(learner, classes):
    x, labels = data(classes)
    fitted = type(learner)(**learner.settings).fit(x, labels, np.ones(300), seed=0)
    margins = fitted.margins(x)
    assert ((margins[:, 0] > 0 if classes == 2 else margins.argmax(axis=1)) == labels).mean() > 0.55
    rounding = 1e-5 if isinstance(learner, Network) else 1e-6  # the network sums in single precision
    assert fitted.contributions(x).sum(axis=2) == pytest.approx(margins, abs=rounding)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_credits_the_columns_that_decide():
    x, labels = data(2)
    network = Network(epochs=60, alpha=0.1).fit(x, labels, np.ones(300), seed=0)
    for figures in (np.abs(network.contributions(x)[:, 0, :-1]).mean(axis=0), network.importances()):
        assert figures[:3].min() > figures[3:].max()


@pytest.mark.parametrize("classes", [2, 3])
def test_an_svm_fitted_by_descent_agrees_with_the_usual_one(classes):
    x, labels = data(classes)
    x = csr_matrix(np.nan_to_num(x) / 3)
    usual, ours = (
        LinearSvm(nb_power=0.5, false_positive_cost=2, **own).fit(x, labels, np.ones(300), seed=0)
        for own in ({}, {"epochs": 5})
    )
    assert ours.margins(x) == pytest.approx(usual.margins(x), abs=0.1)
    assert ours.margins_of_blocks([x[:, :2], x[:, 2:]]) == pytest.approx(ours.margins(x), abs=1e-6)


@pytest.mark.parametrize(("form", "settings"), [(np.asarray, {}), (csr_matrix, {"loss": "hinge"})])
def test_descent_refuses_what_it_would_ignore(form, settings):
    x, labels = data(2)
    with pytest.raises(ValueError, match="needs `epochs` and sparse blocks"):
        LinearSvm(epochs=3, **settings).fit(form(np.nan_to_num(x)), labels, np.ones(300), seed=0)


def test_a_constant_column_gets_no_weight():
    x, labels = data(2)
    x[:, 5] = np.float32(0.1)
    assert LinearSvm().fit(x, labels, np.ones(300), seed=0).linear_form[0][5] == pytest.approx(0, abs=1e-6)
