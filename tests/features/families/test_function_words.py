import json

import numpy as np
import pytest

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch
from stylometry.features.families.function_words import FunctionWords
from stylometry.text.languages.english.function_words import CLASSES
from stylometry.text.tokenizer import tokenize

ENGLISH = [word for _, _, members in CLASSES for word in members.split()]


def measure(family, text):
    (row,) = family.dense(Batch([text], tokenize([text])))
    return dict(zip([column.name for column in family.columns], row, strict=True))


def test_every_listed_word_is_one_token_and_stands_in_one_class():
    assert len(set(ENGLISH)) == len(ENGLISH)
    assert measure(FunctionWords(), " ".join(ENGLISH))["ratio"] == 1


def test_rates_match_a_plain_count():
    words = list(np.random.default_rng(0).choice([*ENGLISH, *["otter", "river"] * 100], 2000))
    expected = {"ratio": np.mean([word in ENGLISH for word in words])}
    expected |= {f"{name}_ratio": np.mean([w in members.split() for w in words]) for name, _, members in CLASSES}
    expected |= {word: 100 * words.count(word) / len(words) for word in ENGLISH}
    assert measure(FunctionWords(), " ".join(words)) == pytest.approx(expected)


def test_a_custom_list_is_matched_whatever_its_case_and_apostrophes():
    actual = measure(FunctionWords(words=["И", "не", "l’on", "и"]), "И он не спал, и l'on не ждал")
    assert actual == {"ratio": 0.625, "и": 25, "не": 25, "l'on": 12.5}


def test_a_word_may_stand_in_two_classes_and_counts_once_overall():
    actual = measure(FunctionWords(words={"article": ["der", "die"], "relative": ["der"]}), "der Hund der bellt")
    assert actual == {"ratio": 0.5, "article_ratio": 0.5, "relative_ratio": 0.5, "der": 50, "die": 0}


def test_a_word_cannot_take_the_name_of_another_column():
    assert measure(FunctionWords(words=["ratio"]), "ratio est") == {"ratio": 0.5, "'ratio'": 50}


@pytest.mark.parametrize("words", [None, ["b", "a"], {"z": ["b"], "y": ["a"]}])
def test_a_model_keeps_the_list_that_it_was_trained_with(words):
    trained, loaded = FunctionWords(words), FunctionWords(["other"])
    loaded.restore(json.loads(json.dumps(trained.state(), sort_keys=True)))
    assert loaded.columns == trained.columns
    assert measure(loaded, "a b the b") == measure(trained, "a b the b")


@pytest.mark.parametrize("words", ["the", [], ["of course"], ["the", ""], [","], [3], 3, {"article": "the"}])
def test_a_wrong_list_is_refused(words):
    with pytest.raises(UsageError, match="(?i)function word"):
        FunctionWords(words)
