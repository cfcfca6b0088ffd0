from itertools import pairwise, product

import numpy as np
import pytest

import stylometry
from stylometry.model.segmenter import _around, _turn, segment


def test_the_search_finds_the_best_of_all_paths():
    chance = np.random.default_rng(0)
    for _ in range(60):
        scores, entry = chance.normal(0, 2, chance.integers(1, 9)), chance.choice([0.0, 3.0])

        def worth(path, scores=scores, entry=entry):
            return (scores - 0.5) @ path - 1.2 * sum(a != b for a, b in pairwise(path)) - entry * any(path)

        best = max(product([0, 1], repeat=len(scores)), key=worth)
        assert tuple(segment(scores, np.array([0, len(scores)]), 0.5, 1.2, entry)) == best


def test_weak_passages_far_apart_do_not_add_up():
    scores = np.tile(np.append(np.full(40, -1.0), 3.0), 10)
    assert not segment(scores, np.array([0, len(scores)]), 0.0, 0.5, 4.0).any()


def test_context_agrees_with_its_naive_twin():
    scores = np.random.default_rng(0).normal(size=50)
    found = _around(scores, np.ones(50), np.array([0, 10, 50]))
    for s, row in enumerate(found):
        first, stop = (0, 10) if s < 10 else (10, 50)
        sides = scores[max(first, s - 12) : s][::-1], scores[s + 1 : min(stop, s + 13)]
        near = np.concatenate([*sides, [scores[s]]])
        expected = [scores[s], 1]
        for side in sides:
            expected += [*(side[:n].mean() if len(side) else np.nan for n in (1, 2, 4, 12)), min(len(side), 4)]
        assert row == pytest.approx(
            [*expected, near.mean(), near.max(), near.min(), scores[s] - near.mean()], nan_ok=True
        )


def test_the_sharpest_rise_agrees_with_its_naive_twin():
    scores, words = np.random.default_rng(0).normal(size=9), np.arange(1.0, 10)
    cut = max(range(1, 9), key=lambda k: (scores[k:].mean() - scores[:k].mean()) * np.sqrt(k * (9 - k)))
    left, right = scores[:cut].mean(), scores[cut:].mean()
    for s, row in enumerate(_turn(scores, words, np.array([0, 9]))):
        place = [words[:s].sum(), words[s + 1 :].sum(), (words[:s].sum() + words[s] / 2) / 45, scores[0], scores.std()]
        rise = [(right - left) * np.sqrt(cut * (9 - cut) / 9), left, right, s - cut, right if s >= cut else left]
        assert row == pytest.approx(place + rise)


def test_a_users_own_model_finds_the_passage_in_the_text_as_given(small_model, make_text):
    human, machine = (make_text(style, 500, sentences=4, purity=1) for style in ("human", "machine"))
    text = "  " + human.replace("the", "th\u200be") + "\r\n\r\n" + machine
    mixed, pure = stylometry.classify([text, human], model=small_model, spans=True)
    assert [span.verdict for span in mixed.spans] == ["human", "machine"]
    assert mixed.spans[1].text == text[mixed.spans[1].start : mixed.spans[1].end] == machine
    assert mixed.machine_share == pytest.approx(len(machine.split()) / len(text.split()))
    assert [(span.verdict, span.text) for span in pure.spans] == [("human", human)]
