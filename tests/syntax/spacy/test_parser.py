import gc
import pickle
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stylometry
from stylometry.errors import StylometryError, UsageError
from stylometry.runtime.cache import cache_folder
from stylometry.syntax.labels import COARSE_NAMES, RELATION_NAMES, TAG_NAMES
from stylometry.syntax.parser import make_parser
from stylometry.syntax.spacy import batch_invariant_ops, pieces, pipeline
from stylometry.syntax.spacy.locate import download_parser
from stylometry.syntax.trees.projection import trees_of
from stylometry.text.hashing import hash_strings
from stylometry.text.tokenizer import tokenize

TEXTS = [
    "The ferry left at dawn, and nobody on the quay waved. We didn't mind.",
    "",
    "A heading\n\nIf the rain stops, the children will be sent outside.",
    "Why would a mayor paint a bridge green?",
]
ARRAYS = ("tags", "coarse", "relations", "heads", "hashes", "source_begin", "source_end", "sentence_starts")


def words(syntax):
    return [syntax.word(token) for token in range(len(syntax.tags))]


def same(one, other):
    return all(np.array_equal(getattr(one, name), getattr(other, name)) for name in ARRAYS)


def test_the_arrays_say_what_spacy_says(parser):
    syntax = parser(tokenize(TEXTS[:1]))
    doc = pipeline.load_pipeline(parser.folder, False)(TEXTS[0])
    assert words(syntax) == [token.text for token in doc]
    assert [TAG_NAMES[tag] for tag in syntax.tags] == [token.tag_ for token in doc]
    assert [RELATION_NAMES[role] for role in syntax.relations] == [token.dep_ for token in doc]
    assert syntax.heads.tolist() == [token.head.i for token in doc]
    assert syntax.depths.tolist() == [len(list(token.ancestors)) for token in doc]
    assert syntax.sentence_starts.tolist() == [sentence.start for sentence in doc.sents] + [len(doc)]
    assert np.array_equal(syntax.hashes, hash_strings([token.lower_ for token in doc]))


def test_the_label_tables_hold_all_of_the_parsers_labels(parser):
    labels = pipeline.load_pipeline(parser.folder, False).pipe_labels
    assert set(labels["tagger"]) - {"_SP"} == set(TAG_NAMES)
    assert set(labels["parser"]) <= set(RELATION_NAMES)


def test_lemmas_morphology_and_coarse_tags_agree_with_spacys_own_rules(parser):
    syntax = make_parser(lemmas=True)(tokenize(TEXTS[2:]))
    nlp = pipeline.load_pipeline(parser.folder, True)
    tokens = [token for piece in [*TEXTS[2].split("\n\n"), TEXTS[3]] for token in nlp(piece)]
    assert [syntax.lemmas.names[i] for i in syntax.lemmas.ids] == [token.lemma_ for token in tokens]
    assert [syntax.morphology.names[i].strip("_") for i in syntax.morphology.ids] == [str(t.morph) for t in tokens]
    assert [COARSE_NAMES[tag] for tag in syntax.coarse] == [token.pos_ for token in tokens]
    assert parser(tokenize(TEXTS)).lemmas is None


def test_offsets_point_into_the_text_as_given(parser):
    text = "  She   didn’t\r\nsay “ﬁne”."
    syntax = parser(tokenize(["An earlier text.", text]))
    spans = [text[slice(*syntax.span(token, token + 1))] for token in range(*syntax.token_starts[1:])]
    assert spans == ["She", "did", "n’t", "say", "“", "ﬁne", "”", "."]


def test_a_blank_line_ends_a_sentence_and_is_no_token(parser):
    syntax = parser(tokenize(["The old\n\nman sat"]))
    assert words(syntax) == ["The", "old", "man", "sat"]
    assert 2 in syntax.sentence_starts


def test_a_text_has_the_same_parse_in_any_batch(parser):
    together = parser(tokenize(TEXTS))
    for number, text in enumerate(TEXTS):
        alone, (first, stop) = parser(tokenize([text])), together.token_starts[number : number + 2]
        assert np.array_equal(alone.tags, together.tags[first:stop])
        assert np.array_equal(alone.relations, together.relations[first:stop])
        assert np.array_equal(alone.heads, together.heads[first:stop] - first)


def test_the_networks_numbers_are_the_same_to_the_bit_in_any_batch(parser):
    nlp = pipeline.load_pipeline(parser.folder, False)
    texts = [TEXTS[0], "No", TEXTS[3] * 9, TEXTS[3]]
    for text, among_others in zip(texts, pipeline.annotate(nlp, texts), strict=True):
        assert np.array_equal(pipeline.annotate(nlp, [text])[0].tensor, among_others.tensor)
        np.testing.assert_allclose(nlp(text).tensor, among_others.tensor, atol=1e-4)


def test_an_overlong_run_is_one_token_in_its_sentence(parser):
    run = "a!(" * 100_000
    text = f"We saw {run} and {run} today."
    syntax = parser(tokenize([text]))
    spans = [text[slice(*syntax.span(token, token + 1))] for token in range(len(syntax.tags))]
    assert spans == ["We", "saw", run, "and", run, "today", "."]


@pytest.mark.parametrize("sentence", ["The dog ran home. ", "and on it went "])
def test_a_long_paragraph_is_cut_between_sentences_or_else_words(parser, monkeypatch, sentence):
    monkeypatch.setattr(pieces, "LONGEST_PIECE", 100)
    tokens = tokenize(["Before.", sentence * 30])
    text = tokens.strings()[1]
    parts = [text[begin:end] for begin, end in pieces.cut_texts(tokens)[1].pieces]
    assert "".join(parts) == text
    assert max(map(len, parts)) <= 110
    assert all(part.endswith(sentence[-2:] if "." in sentence else " ") for part in parts[:-1])
    assert "".join(words(parser(tokens))[2:]) == text.replace(" ", "")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.characters() | st.sampled_from("ab -'.()[]\n\n1"), max_size=40), max_size=3))
def test_any_string_gives_whole_trees_and_offsets_inside_it(parser, texts):
    syntax = parser(tokenize(texts))
    lengths = np.repeat([len(text) for text in texts], np.diff(syntax.token_starts))
    assert np.all((syntax.source_begin >= 0) & (syntax.source_begin <= syntax.source_end))
    assert np.all(syntax.source_end <= lengths)
    assert trees_of(syntax).first[trees_of(syntax).leaves].tolist() == list(range(len(syntax.tags)))


def test_the_callers_thinc_setting_is_kept_and_the_vocabulary_is_bounded(parser, monkeypatch):
    from thinc.api import get_current_ops

    before, first = get_current_ops(), pipeline.load_pipeline(parser.folder, False)
    monkeypatch.setattr(pipeline, "MAX_NEW_STRINGS", 50)
    parser(tokenize([" ".join(f"coinage{number}" for number in range(60))]))
    second = pipeline.load_pipeline(parser.folder, False)
    assert second is not first
    assert "coinage7" not in second.vocab.strings
    assert get_current_ops() is before
    assert not second.get_pipe("tok2vec").model.ops.use_blis


@pytest.mark.parametrize("max_new_strings", [100_000, 0])
def test_parsing_leaves_nothing_large_for_the_garbage_collector(parser, monkeypatch, max_new_strings):
    def count():
        kinds = Counter(type(thing).__name__ for thing in gc.get_objects())
        return [kinds[name] for name in ("English", "Vocab", "Model", "ParserStepModel")]

    parser(tokenize(TEXTS))
    monkeypatch.setattr(pipeline, "MAX_NEW_STRINGS", max_new_strings)
    gc.collect()
    gc.disable()
    try:
        before = count()
        for number in range(2):
            parser(tokenize([f"The novelty{number}x{max_new_strings} left at dawn."]))
        assert count() == before
    finally:
        gc.enable()


def test_a_parser_survives_pickling(parser):
    assert same(pickle.loads(pickle.dumps(parser))(tokenize(TEXTS)), parser(tokenize(TEXTS)))
    assert parser.version == "en_core_web_sm-3.8.0"


def test_a_users_pipeline_is_run_as_it_is_and_says_what_it_lacks(parser):
    import spacy

    loaded = make_parser(nlp=pipeline.load_pipeline(parser.folder, True))
    assert loaded.annotations == {"tags", "parse", "trees", "lemmas", "morphology"}
    assert same(loaded(tokenize(TEXTS)), parser(tokenize(TEXTS)))
    blank = make_parser(nlp=spacy.blank("en"))(tokenize(TEXTS))
    assert not blank.annotations
    with pytest.raises(StylometryError, match="with a tagger"):
        blank.require("tags", "This")
    with pytest.raises(UsageError, match="not a spaCy pipeline"):
        make_parser(7)


@pytest.mark.parametrize("kind", [str, Path])
def test_a_pipeline_can_be_given_as_a_path(save_pipeline, tmp_path, kind):
    folder = save_pipeline(tmp_path / "verbs", "VB")
    assert stylometry.extract(["Two words"], ["pos"], nlp=kind(folder))["pos.verb"][0] == 1


def test_a_users_pipelines_have_different_versions(save_pipeline, tmp_path):
    import spacy

    folders = [save_pipeline(tmp_path / tag, tag) for tag in ("NN", "VB")]
    nouns, verbs = map(make_parser, folders)
    assert nouns.matches(nouns.version) and not nouns.matches(verbs.version)
    assert nouns.matches("en_pipeline-0.0.0")  # what a model file of format 1 recorded
    assert not nouns.matches("en_core_web_sm-3.8.0")
    assert make_parser(shutil.copytree(folders[0], tmp_path / "moved")).version == nouns.version
    assert len({make_parser(spacy.load(folder)).version for folder in folders}) == 2


def test_a_copy_of_the_default_keeps_its_version_until_it_is_changed(parser, tmp_path):
    copy = shutil.copytree(download_parser(cache_folder()), tmp_path / "copy")
    assert make_parser(copy).version == make_parser("").version == "en_core_web_sm-3.8.0"
    (copy / "tagger" / "model").write_bytes(b"trained again")
    assert make_parser(copy).version.startswith("en_core_web_sm-3.8.0+")


def test_only_a_layer_that_cannot_be_split_by_text_gives_a_warning(parser, caplog):
    batch_invariant_ops._warn_once.cache_clear()
    for lemmas in (False, True):
        make_parser(lemmas=lemmas)(tokenize(TEXTS))
    assert not caplog.text
    one_row_a_doc, ops = np.eye(2, dtype=np.float32), batch_invariant_ops.BatchInvariantOps()
    with batch_invariant_ops.use_doc_sizes([5, 9]):
        for _ in range(2):
            assert np.array_equal(ops.gemm(one_row_a_doc, one_row_a_doc), one_row_a_doc)
    assert caplog.text.count("may depend on the other texts") == 1
