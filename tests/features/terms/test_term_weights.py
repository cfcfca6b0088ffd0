import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from stylometry import StyleFeatures, extract
from stylometry.errors import StylometryError

TEXTS = ["The cats ran, and the dogs ran too.", "The cat is running; the dogs are not.", "Cats, dogs and cats run!"]


def block(view, **settings):
    features = StyleFeatures({"ngrams": {"blocks": {view: settings}}}).fit(TEXTS)
    names = [name.removeprefix(f"ngrams.{view}.") for name in features.get_feature_names_out()]
    return dict(zip(names, features.transform([*TEXTS, ""]).toarray().T, strict=True))


def test_plain_weights_of_bare_words_are_scikit_learn_s():
    ours, theirs = block("bare", orders=[1, 2], weighting="plain"), TfidfVectorizer(ngram_range=(1, 2), min_df=2)
    expected = theirs.fit(TEXTS).transform([*TEXTS, ""]).toarray()
    assert sorted(ours) == theirs.get_feature_names_out().tolist()
    assert np.column_stack([ours[name] for name in sorted(ours)]) == pytest.approx(expected, abs=1e-6)


def test_a_frequency_is_a_count_over_all_the_words():
    assert block("bare", weighting="frequency")["cats"] == pytest.approx([1 / 8, 0, 2 / 5, 0])


def test_stems_join_the_forms_of_a_word():
    stems = block("stems", weighting="frequency")
    assert (stems["cat"] > 0).tolist() == [True, True, True, False]
    assert (stems["run"] > 0).tolist() == [False, True, True, False]


def test_with_stems_a_correlation_carries_over_to_another_form():
    texts, labels = ["connected", "connected", "painted", "painted"], [1, 1, 0, 0]
    levels = [
        StyleFeatures({"correlation": {"stems": stems}}).fit(texts, labels).transform(["connecting"])[0, 0]
        for stems in (False, True)
    ]
    assert levels == pytest.approx([0, 1], abs=1e-3)


def test_an_unknown_weighting_is_named():
    with pytest.raises(StylometryError, match="should be 'damped', 'plain' or 'frequency'"):
        block("bare", weighting="bm25")


def test_the_tfidf_columns_sum_up_a_text_s_weights():
    rows = TfidfVectorizer(min_df=2).fit_transform(TEXTS)
    expected = [[row.data.mean(), row.data.std(), row.data.max()] for row in rows]
    actual = StyleFeatures(["tfidf"]).fit(TEXTS).transform([*TEXTS, "Nothing known here."])
    assert actual[:3] == pytest.approx(np.array(expected), abs=1e-6)
    assert np.isnan(actual[3]).all()


def test_halves_that_repeat_each_other_are_more_alike_to_ppmd():
    table = extract([f"{TEXTS[0]} {TEXTS[0]}", f"{TEXTS[0]} {TEXTS[1]}", "", "a"], ["compression"])
    alike, bits = table["compression.ppmd_cosine"], table["compression.ppmd_bits"]
    assert alike[0] > alike[1] and bits[0] < bits[1]
    assert table[2:].isna().all(axis=None)
