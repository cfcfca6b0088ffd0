import numpy as np
import pytest

from stylometry.learn.boosting import CatBoost, LightGbm
from stylometry.learn.linear import LinearSvm


def data(classes):
    chance = np.random.default_rng(0)
    x = chance.normal(size=(300, 6)).astype(np.float32)
    labels = np.digitize(x[:, 0] + x[:, 1] * x[:, 2], [-0.5, 0.5][: classes - 1])
    x[chance.random(300) < 0.2, :2] = np.nan
    return x, labels


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("settings", [{}, {"min_gain_to_split": 1e9}, {"zero_as_missing": True}])
def test_our_walk_through_the_trees_gives_lightgbms_own_margins(classes, settings):
    x, labels = data(classes)
    learner = LightGbm(trees=20, feature_fraction=1, **settings).fit(x, labels, np.ones(300), seed=0)
    x[::7, 2], x[::5, 0] = np.nan, 0  # a NaN where training saw none
    assert learner.margins(x) == pytest.approx(learner._booster.predict(x, raw_score=True).reshape(300, -1), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", [LinearSvm(), LightGbm(trees=20, feature_fraction=1), CatBoost(trees=30, rsm=1)])
def test_a_learner_learns_and_its_contributions_add_up(learner, classes):
    x, labels = data(classes)
    fitted = type(learner)(**learner.settings).fit(x, labels, np.ones(300), seed=0)
    margins = fitted.margins(x)
    assert ((margins[:, 0] > 0 if classes == 2 else margins.argmax(axis=1)) == labels).mean() > 0.55
    assert fitted.contributions(x).sum(axis=2) == pytest.approx(margins, abs=1e-6)
