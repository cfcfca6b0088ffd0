import numpy as np
import pytest

import stylometry
from stylometry.errors import StylometryError, UsageError
from stylometry.model.thresholds import fit_thresholds


def thresholds_of(logits, words=100):
    return fit_thresholds(logits, np.broadcast_to(words, len(logits)), np.ones(len(logits)), "a test")


def test_a_threshold_is_the_conformal_quantile():
    thresholds = thresholds_of(np.arange(199.0))
    assert thresholds.limits(np.array([100]), 0.01) == [197]  # the ⌈200 × 0.99⌉th smallest
    assert thresholds.rate_at(100, 197.5) == pytest.approx(0.01)
    assert thresholds.rate_at(100, -1) == 1


def test_each_length_keeps_to_the_rate():
    chance = np.random.default_rng(0)

    def humans(count):
        words = chance.choice([50, 400], count)
        return chance.normal(0, np.where(words == 50, 3, 1)), words

    thresholds, (logits, words) = thresholds_of(*humans(20_000)), humans(200_000)
    accused = logits > thresholds.limits(words, 0.01)
    assert [accused[words == n].mean() for n in (50, 400)] == pytest.approx([0.01, 0.01], abs=0.003)


def test_no_threshold_is_under_one_half():
    assert thresholds_of(-np.arange(1.0, 500)).limits(np.array([100]), 0.2) == [0]


def test_a_rate_that_the_data_cannot_support_is_refused_but_the_default_gives_way():
    thresholds = thresholds_of(np.arange(49.0))
    assert thresholds.rate_in_force(None) == pytest.approx(0.02)
    with pytest.raises(UsageError, match="at least 99 human texts"):
        thresholds.rate_in_force(0.01)


def test_calibrating_makes_the_rate_hold_on_a_field_that_looks_machine_written(small_model, make_text):
    field = [make_text("machine", 1000 + i, purity=0.5) for i in range(500)]
    classifier = stylometry.load(small_model)
    before = stylometry.classify(field[300:], model=classifier)
    with pytest.raises(StylometryError, match="needs at least 99 human texts"):
        classifier.calibrate(field[:50])
    after = stylometry.classify(field[300:], model=classifier.calibrate(field[:300]))
    assert [result.score for result in after] == [result.score for result in before]
    assert sum(result.verdict == "machine" for result in before) > 100
    assert sum(result.verdict == "machine" for result in after) <= 6
