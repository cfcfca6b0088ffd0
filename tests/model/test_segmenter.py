from itertools import pairwise, product

import numpy as np
import pytest

import stylometry
from stylometry.model.segmenter import segment
from stylometry.model.segmenter_context import context_columns


def test_the_search_finds_the_best_of_all_paths():
    rng = np.random.default_rng(0)
    for _ in range(60):
        scores, entry = rng.normal(0, 2, rng.integers(1, 9)), rng.choice([0.0, 3.0])

        def worth(path, scores=scores, entry=entry):
            return (scores - 0.5) @ path - 1.2 * sum(a != b for a, b in pairwise(path)) - entry * any(path)

        best = max(product([0, 1], repeat=len(scores)), key=worth)
        assert tuple(segment(scores, np.array([0, len(scores)]), 0.5, 1.2, entry)) == best


def test_weak_passages_far_apart_do_not_add_up():
    scores = np.tile(np.append(np.full(40, -1.0), 3.0), 10)
    assert not segment(scores, np.array([0, len(scores)]), 0.0, 0.5, 4.0).any()


def test_a_users_own_model_finds_the_passage_in_the_text_as_given(small_model, make_text):
    human, machine = (make_text(style, 500, sentences=4, purity=1) for style in ("human", "machine"))
    text = "  " + human.replace("the", "th\u200be") + "\r\n\r\n" + machine
    mixed, pure = stylometry.classify([text, human], model=small_model, spans=True)
    assert [span.verdict for span in mixed.spans] == ["human", "machine"]
    assert mixed.spans[1].text == text[mixed.spans[1].start : mixed.spans[1].end] == machine
    assert mixed.machine_share == pytest.approx(len(machine.split()) / len(text.split()))
    assert [(span.verdict, span.text) for span in pure.spans] == [("human", human)]


def test_the_context_of_a_sentence_is_twelve_on_each_side_within_its_text():
    rng, starts = np.random.default_rng(0), np.array([0, 10, 11, 50])
    scores, words = rng.normal(size=50), np.ones(50)
    before = context_columns(scores, words, starts)
    for changed, reached in {3: range(10), 10: [10], 30: range(18, 43)}.items():
        after = context_columns(scores + (np.arange(50) == changed), words, starts)
        assert np.flatnonzero(~np.isclose(before, after, equal_nan=True).all(axis=1)).tolist() == list(reached)
