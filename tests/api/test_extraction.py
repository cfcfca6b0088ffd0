import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import spacy
from pandas.testing import assert_frame_equal

import stylometry
from stylometry import StylometryError, extract
from stylometry.features.core.table import FeatureTable
from stylometry.syntax.spacy.parser import SpacyParser

TEXTS = ["The ferry left early. We didn't mind.", "", "Rain fell on the harbour, and the boats stayed in."]
TREE = "(ROOT (S (NP (DT The) (NN ferry)) (VP (VBD left)) (. .)))"


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(SpacyParser().folder, exclude=["ner", "lemmatizer"])


@pytest.fixture
def no_parsing(monkeypatch):
    monkeypatch.setattr(SpacyParser, "__call__", lambda *_: pytest.fail("a text was parsed"))


def families_in(frame):
    return list(dict.fromkeys(name.partition(".")[0] for name in frame.columns))


def test_the_default_families_are_the_released_eight():
    fast = ["shape", "function_words", "diversity", "entropy", "layout"]
    assert families_in(extract(TEXTS, fast=True)) == fast
    assert families_in(extract(TEXTS)) == [*fast, "pos", "dependency", "constituents"]
    assert families_in(extract(TEXTS, "entropy, shape")) == ["entropy", "shape"]


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts, object)[:, None],
        pd.Series,
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
        lambda texts: pd.DataFrame({"text": texts}),
        pa.array,
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
        lambda texts: pa.table({"text": texts}),
        lambda texts: spacy.blank("en").pipe(texts),
    ],
)
def test_every_kind_of_column_gives_the_same_rows(wrap):
    assert_frame_equal(extract(wrap(TEXTS), fast=True), extract(TEXTS, fast=True), check_index_type=False)


def test_records_are_taken_as_they_are_read(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": TEXTS[0]}))
    assert_frame_equal(extract(stylometry.read(tmp_path / "a.jsonl"), fast=True), extract(TEXTS[:1], fast=True))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("One text.", r"not a single str: pass \[text\]"),
        (Path("a.txt"), "stylometry.read"),
        (None, "not a NoneType"),
        ({"text": ["a"]}, "not a dict"),
        (pd.DataFrame({"id": [1], "text": ["a"]}), "only the text column"),
        (["a", None], "position 1 is missing"),
        (pd.Series(["a", None], dtype="string"), "position 1 is missing"),
        (pd.Series(["a", np.nan]), "position 1 is missing"),
        ([b"a"], "decode it"),
        ([["some", "words"]], "position 0 is of type list"),
    ],
)
def test_what_is_no_list_of_texts_is_refused(texts, message):
    with pytest.raises(StylometryError, match=message):
        extract(texts, fast=True)


def test_a_single_doc_is_refused_like_a_single_string(nlp):
    with pytest.raises(StylometryError, match="single Doc"):
        extract(nlp(TEXTS[0]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": ["pos"], "fast": True}, "needs the parser"),
        ({"families": ["correlation"]}, "must be fitted"),
        ({"families": ["ngrams"]}, "gives them sparse"),
        ({"window": 0}, "whole number"),
        ({"nlp": 3}, "not a spaCy pipeline"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(StylometryError, match=message):
        extract(TEXTS, **options)


def test_the_size_of_a_batch_changes_nothing(monkeypatch):
    whole = extract(TEXTS * 2, fast=True, window=4)
    monkeypatch.setattr("stylometry.text.tokens._CHUNK_CHARACTERS", 10)
    assert_frame_equal(extract(TEXTS * 2, fast=True, window=4), whole)


def test_parsed_docs_are_not_parsed_again(nlp, no_parsing):
    docs = list(nlp.pipe(TEXTS))
    docs[0][1].tag_ = "UH"
    assert extract(docs)["pos.tag_uh"].tolist()[0] == 1 / len(docs[0])


def test_docs_and_a_pipeline_of_ones_own_give_what_the_default_parser_gives(nlp):
    expected = extract(TEXTS)
    assert_frame_equal(extract(TEXTS, nlp=nlp), expected)
    assert_frame_equal(extract([nlp(TEXTS[0]), TEXTS[1], nlp.make_doc(TEXTS[2])]), expected)


def test_trees_are_read_and_not_parsed(no_parsing):
    found = extract([TREE, "", [TREE, TREE]], ["shape", "constituents"])
    assert found["shape.words"].tolist() == [3, 0, 6]
    assert found["constituents.np"].tolist() == pytest.approx([100 / 3, np.nan, 100 / 3], nan_ok=True)
    with pytest.raises(StylometryError, match="no dependency parse"):
        extract([TREE])
    with pytest.raises(StylometryError, match="cannot be cut into windows"):
        extract([TREE], ["constituents"], window=2)


def test_a_run_over_files_is_not_stopped_by_a_text_that_looks_like_a_tree():
    table = pickle.loads(pickle.dumps(FeatureTable(["shape", "dependency"])))
    assert table([TREE, TEXTS[0]])[0].tolist() == [0, 1]


def test_windows_are_stretches_of_so_many_words_under_their_texts_index():
    texts = pd.Series(['One two three. "Four five six seven."\r\n', "", "Eight nine"], index=["b", "c", "a"])
    found = extract(texts, fast=True, window=3)
    assert found.index.tolist() == ["b", "b", "b", "c", "a"]
    assert found["window"].tolist() == [0, 1, 2, 0, 0]
    pieces = [texts[name][start:end] for name, start, end in found[["start", "end"]].itertuples()]
    assert pieces == ["One two three.", '"Four five six', 'seven."', "", "Eight nine"]
    np.testing.assert_array_equal(found.iloc[:, 3:], extract(pieces, fast=True))


def test_windows_are_parsed_each_for_itself():
    found = extract(TEXTS, ["pos"], window=4)
    pieces = [TEXTS[number][start:end] for number, start, end in found[["start", "end"]].itertuples()]
    np.testing.assert_array_equal(found.iloc[:, 3:], extract(pieces, ["pos"]))


def test_windows_of_a_doc_keep_its_parse(nlp, no_parsing):
    doc = nlp("The ferry left early. We did not mind. It rained.")
    families = ["pos", "dependency", "constituents"]
    np.testing.assert_array_equal(extract([doc], families, window=4).iloc[:, 3:], extract(doc.sents, families))


@pytest.mark.parametrize("options", [{}, {"window": 5}])
def test_no_texts_give_a_table_without_rows(options):
    assert extract([], **options).columns.tolist() == extract(["a"], **options).columns.tolist()


def test_the_package_loads_nothing_heavy_for_the_word_families():
    program = (
        "import sys, stylometry; assert 'numpy' not in sys.modules; stylometry.extract(['A b.'], fast=True);"
        "print(sorted({'spacy', 'lightgbm', 'catboost', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize("families", [["shape"], ["shape", "constituents"], None])
def test_prose_that_begins_like_a_tree_is_prose(families):
    assert extract(["(A (B c)) is how such a tree is written."], families)["shape.words"][0] == 10
