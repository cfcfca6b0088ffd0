import numpy as np
import pytest
from scipy.sparse import random as random_matrix
from sklearn.svm import LinearSVC

from stylometry.features.terms.svm_solver import descend


def test_it_finds_the_weights_that_scikit_learn_finds():
    chance = np.random.default_rng(0)
    x = random_matrix(200, 30, 0.2, "csr", np.float32, chance)
    target = x @ chance.normal(size=30) + chance.normal(size=200) / 2 > 0.2
    costs, scale = chance.uniform(0, 1, 200), chance.uniform(0.5, 2, 30)
    costs[:20] = 0
    weights, bias = descend(x, target, costs, scale, passes=300, seed=0)
    twin = LinearSVC(dual=False, tol=1e-10, intercept_scaling=0.1**0.5)
    twin.fit(x[20:].toarray() * scale, target[20:], costs[20:])
    assert weights == pytest.approx(twin.coef_[0] * scale, abs=1e-3)
    assert bias == pytest.approx(twin.intercept_[0], abs=1e-3)
