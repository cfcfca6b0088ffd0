import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from stylometry import StylometryError, extract
from stylometry.syntax.spacy.parser import SpacyParser

TEXTS = ["The ferry left early. We didn't mind.", "", "Rain", "Rain fell on the harbour, and the boats stayed in."]
WORD_FAMILIES = ["shape", "function_words", "diversity", "entropy", "layout"]


@pytest.fixture(scope="module")
def parsing():
    nlp = spacy.load(SpacyParser().folder, exclude=["ner", "lemmatizer"])
    nlp.add_pipe("stylometry")
    return nlp


def blank(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("stylometry", config=config)
    return nlp


def assert_styles(docs, expected):
    styles = [doc._.style for doc in docs]
    assert all(list(style) == expected.columns.tolist() for style in styles)
    assert all(type(value) is float for style in styles for value in style.values())
    np.testing.assert_array_equal([list(style.values()) for style in styles], expected)


def test_a_blank_pipeline_gets_the_word_families():
    assert_styles(blank().pipe(TEXTS), extract(TEXTS, WORD_FAMILIES))
    assert_styles(map(blank(), TEXTS), extract(TEXTS, WORD_FAMILIES))


def test_a_full_pipeline_gets_every_family_without_a_second_parse(parsing, monkeypatch):
    expected = extract(TEXTS)
    monkeypatch.setattr(SpacyParser, "__call__", lambda *_: pytest.fail("a text was parsed again"))
    assert_styles(parsing.pipe(TEXTS), expected)


def test_a_pipeline_without_its_parser_gets_the_tags(parsing):
    with parsing.select_pipes(disable=["parser"]):
        assert_styles(parsing.pipe(TEXTS[1:]), extract(TEXTS[1:], [*WORD_FAMILIES, "pos"]))


def test_a_family_that_the_pipeline_cannot_feed_is_an_error():
    with pytest.raises(StylometryError, match="with a tagger"):
        blank(families=["pos"])("Rain fell.")
    with pytest.raises(StylometryError, match="must be fitted"):
        blank(families=["correlation"])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_it_runs_in_two_processes():
    docs = blank(families=["diversity"]).pipe(TEXTS * 2, n_process=2, batch_size=3)
    assert_styles(docs, extract(TEXTS * 2, ["diversity"]))


def test_the_values_survive_a_doc_bin():
    nlp = blank()
    stored = DocBin(store_user_data=True, docs=nlp.pipe(TEXTS)).to_bytes()
    assert_styles(DocBin().from_bytes(stored).get_docs(nlp.vocab), extract(TEXTS, WORD_FAMILIES))


def test_a_saved_pipeline_loads_with_its_settings_in_a_program_that_imports_only_spacy(tmp_path):
    blank(families={"function_words": {"words": ["we"]}}).to_disk(tmp_path)
    program = (
        "import sys, spacy; spacy.blank('en');"
        "assert 'numba' not in sys.modules and not spacy.tokens.Doc.has_extension('style');"
        "print(spacy.load(sys.argv[1])('We left.')._.style)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, str(tmp_path)], text=True)
    assert printed.strip() == "{'function_words.ratio': 0.5, 'function_words.we': 50.0}"
