import numpy as np
import pytest
from scipy.sparse import random as random_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from stylometry.features.terms.svm_solver import descend


def test_with_many_passes_it_finds_the_weights_that_scikit_learn_finds():
    rng = np.random.default_rng(0)
    x = random_matrix(200, 30, 0.2, "csr", np.float32, rng)
    target = x @ rng.normal(size=30) + rng.normal(size=200) / 2 > 0.2
    costs, scale = rng.uniform(0, 1, 200), rng.uniform(0.5, 2, 30)
    costs[:20] = 0
    weights, bias = descend(x, target, costs, scale, passes=300, seed=0)
    twin = LinearSVC(dual=False, tol=1e-10, intercept_scaling=0.1**0.5)
    twin.fit(x[20:].toarray() * scale, target[20:], costs[20:])
    assert weights == pytest.approx(twin.coef_[0] * scale, abs=1e-3)
    assert bias == pytest.approx(twin.intercept_[0], abs=1e-3)


# The recipes use 3 to 5 passes. Each tolerance is about twice the largest error on three sets of such texts.
@pytest.mark.parametrize(
    ("passes", "loss_tolerance", "margin_tolerance"), [(3, 0.015, 0.17), (4, 1e-3, 0.06), (5, 5e-5, 0.012)]
)
def test_a_few_passes_come_close_to_the_best_fit(make_text, passes, loss_tolerance, margin_tolerance):
    target = np.arange(600) % 2 == 1
    texts = [make_text("machine" if is_machine else "human", i, 3, purity=0.3) for i, is_machine in enumerate(target)]
    x = TfidfVectorizer(ngram_range=(1, 3), sublinear_tf=True, dtype=np.float32).fit_transform(texts)
    costs = np.where(target, 0.1, 0.8)  # as in the recipe `detect`
    scale = np.random.default_rng(0).uniform(0.5, 1.2, x.shape[1])

    def loss(weights, bias):
        hinge = np.maximum(1 - np.where(target, 1, -1) * (x @ weights + bias), 0)
        return (np.sum((weights / scale) ** 2) + bias**2 / 0.1) / 2 + costs @ hinge**2

    twin = LinearSVC(dual=False, tol=1e-8, intercept_scaling=0.1**0.5).fit(x.multiply(scale).tocsr(), target, costs)
    best_weights, best_bias = twin.coef_[0] * scale, twin.intercept_[0]
    weights, bias = descend(x, target, costs, scale, passes, seed=0)
    assert loss(weights, bias) == pytest.approx(loss(best_weights, best_bias), rel=loss_tolerance)
    assert x @ weights + bias == pytest.approx(x @ best_weights + best_bias, abs=margin_tolerance)
