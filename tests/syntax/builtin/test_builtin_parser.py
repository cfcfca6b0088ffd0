import hashlib
import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import stylometry
from stylometry.errors import StylometryError, UsageError
from stylometry.model.archive import pack, unpack
from stylometry.model.model_file import load_model, model_from_bytes
from stylometry.syntax.assemble import syntax_from_parses
from stylometry.syntax.builtin import weights
from stylometry.syntax.builtin.network import LARGEST_INPUT, LARGEST_OUTPUT
from stylometry.syntax.builtin.parser import BuiltinParser
from stylometry.syntax.labels import RELATION, RELATION_NAMES, TAG_NAMES
from stylometry.syntax.parser import make_parser
from stylometry.syntax.parses import Parse
from stylometry.text.tokenizer import TOKENIZERS, Tokenizer, tokenize

SAMPLES = [path.read_text("utf-8") for path in sorted((Path(__file__).parents[3] / "data/samples").glob("*.txt"))]
ODD = [
    "",
    " ",
    ".",
    "?!",
    "\x00",
    "🙂",
    "Слово",
    "\ud800",
    "a.b," * 200,
    "İt’s ﬁne-tuned.",
    "a\n\nb",
    "www.a-b.org",
    "",
]
FIXED_TEXT = (
    "Although the well-known committee hadn't met since 1998, its chair, who disliked long speeches, said: \"We'll "
    'vote on the plan (and the 5km road) tomorrow." Why did nobody object? Running a town is harder than it looks, '
    "and the people that we asked gave us three reasons to wait."
)
# For each version, the start of the digest of its parse of FIXED_TEXT. Saved models rely on these, so never edit one.
PARSE_DIGESTS = {1: "f3acfb54c1e0b577"}
PRINT_DIGEST = """
import hashlib, sys
from stylometry.syntax.builtin.parser import BuiltinParser
from stylometry.text.tokenizer import Tokenizer
syntax = BuiltinParser(int(sys.argv[1]))(Tokenizer(version=1)([sys.argv[2]]))
arrays = syntax.begin, syntax.tags, syntax.coarse, syntax.heads, syntax.relations
print(hashlib.sha256(str([array.tolist() for array in arrays]).encode()).hexdigest()[:16], "spacy" in sys.modules)
"""
builtin = make_parser("builtin")


def words_of(syntax):
    return [syntax.word(token) for token in range(len(syntax.tags))]


def test_a_plain_sentence_gets_the_right_tags_and_arcs():
    syntax = builtin(tokenize(["She didn't read the long letter."]))
    assert words_of(syntax) == ["She", "did", "n't", "read", "the", "long", "letter", "."]
    assert [TAG_NAMES[tag] for tag in syntax.tags] == "PRP VBD RB VB DT JJ NN .".split()
    assert [RELATION_NAMES[name] for name in syntax.relations] == "nsubj aux neg ROOT det amod dobj punct".split()
    assert syntax.heads.tolist() == [3, 3, 3, 3, 6, 6, 3, 3]


def test_tokens_are_split_as_spacy_splits_them(parser):
    tokens = tokenize(["I cannot say Ann's well-known COVID-19 plan won't cost $5 for 10-12 days at 9am or 5km!!"])
    assert words_of(builtin(tokens)) == words_of(parser(tokens))


def test_it_mostly_agrees_with_spacy(parser):
    tokens = tokenize(SAMPLES)

    def answers(syntax):
        begins = syntax.begin.tolist()
        arcs = zip(begins, syntax.begin[syntax.heads].tolist(), syntax.relations.tolist(), strict=True)
        return set(zip(begins, syntax.tags.tolist(), strict=True)), {arc for arc in arcs if arc[2] != RELATION["punct"]}

    (our_tags, our_arcs), (tags, arcs) = answers(builtin(tokens)), answers(parser(tokens))
    assert len(our_tags & tags) > 0.96 * len(tags)
    assert len(our_arcs & arcs) > 0.86 * len(arcs)


@pytest.mark.parametrize("version", TOKENIZERS)
def test_the_derived_arrays_are_those_that_the_same_parse_from_spacy_would_get(version):
    tokens = Tokenizer(version=version)([*SAMPLES, *ODD])
    syntax, parses = builtin(tokens), []
    for text, (first, stop) in enumerate(zip(syntax.token_starts, syntax.token_starts[1:], strict=False)):
        own, offset = np.arange(first, stop), tokens.char_starts[text]
        table = np.zeros((len(own), 10), np.int32)
        table[:, :3] = np.column_stack([syntax.begin[own] - offset, syntax.end[own] - offset, syntax.tags[own]])
        table[:, 4:7] = np.column_stack(
            [syntax.relations[own], syntax.heads[own] - own, np.isin(own, syntax.sentence_starts)]
        )
        parses.append(Parse(table))
    expected = syntax_from_parses(parses, tokens, frozenset({"tags"}))
    for name, array in vars(syntax).items():
        if isinstance(array, np.ndarray):
            assert array.dtype == getattr(expected, name).dtype and np.array_equal(array, getattr(expected, name)), name
    assert np.array_equal(syntax.begin[syntax.sentence_starts[:-1]], tokens.begin[tokens.sentence_starts[:-1]])


def test_a_text_gets_the_same_values_in_any_batch():
    texts = [*ODD, *SAMPLES[:3], *ODD]
    together = stylometry.extract(texts, parser="builtin").to_numpy()
    alone = np.vstack([stylometry.extract([text], parser="builtin") for text in texts])
    assert np.array_equal(together, alone, equal_nan=True)


@pytest.mark.parametrize("words", ["the ", "of the dog ", "dogs and ", "( "])
def test_a_sentence_of_100000_words_gets_one_tree(words):
    tokens = tokenize([words * (100_000 // len(words.split()))])
    syntax = builtin(tokens)
    assert len(syntax.sentence_starts) == 2 and np.count_nonzero(syntax.depths == 0) == 1
    assert np.array_equal(syntax.depths, np.where(syntax.depths == 0, 0, syntax.depths[syntax.heads] + 1))


@pytest.mark.parametrize("cpu", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["this CPU", "generic CPU"])
@pytest.mark.parametrize("version", weights.DIGESTS)
def test_each_version_parses_as_it_always_did_on_any_cpu_and_without_spacy(version, cpu):
    command = [sys.executable, "-c", PRINT_DIGEST, str(version), FIXED_TEXT]
    process = subprocess.run(command, env=os.environ | cpu, capture_output=True, text=True)
    assert process.stdout.split() == [PARSE_DIGESTS[version], "False"], process.stderr


@pytest.mark.parametrize("version", weights.DIGESTS)
def test_the_shipped_weights_are_small_and_within_their_limits(version):
    assert weights.shipped_file(version).stat().st_size < 10_000_000
    for network in weights.shipped_weights(version)[1:]:
        assert abs(network.inputs).max() <= LARGEST_INPUT and abs(network.outputs).max() <= LARGEST_OUTPUT


def test_missing_or_changed_weights_are_refused(monkeypatch, tmp_path):
    monkeypatch.setitem(weights.DIGESTS, 99, hashlib.sha256(b"the right content").hexdigest())
    monkeypatch.setattr(weights, "shipped_file", lambda version: tmp_path / "weights.npz")
    with pytest.raises(StylometryError, match="Cannot read the parser's weights"):
        BuiltinParser(99).require()
    (tmp_path / "weights.npz").write_bytes(b"other content")
    with pytest.raises(StylometryError, match="damaged or changed"):
        BuiltinParser(99).require()


@pytest.fixture(scope="module")
def model_file(tmp_path_factory, make_text):
    folder = tmp_path_factory.mktemp("builtin")
    rows = [{"text": make_text(style, i), "label": style} for style in ("human", "machine") for i in range(30)]
    (folder / "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "recipe.toml").write_text('folds = 2\n[text]\nparser = "builtin"\n[families.pos]\n[learners.svm]\n')
    stylometry.train(folder / "texts.jsonl", folder / "model.zip", recipe=folder / "recipe.toml", jobs=1)
    return folder / "model.zip"


def test_a_model_keeps_the_weights_that_it_was_trained_with(model_file, monkeypatch):
    trained_with = builtin.version
    monkeypatch.setitem(weights.DIGESTS, 99, "")
    assert make_parser("builtin").version == "builtin-99"
    assert replace(load_model(model_file)).parser.version == trained_with


@pytest.mark.parametrize("version", ["builtin-99", "builtin-large-1"])
def test_a_model_that_needs_other_weights_is_refused(model_file, version):
    content = unpack(model_file.read_bytes())
    content["parser"]["version"] = version
    with pytest.raises(StylometryError, match="comes from a newer release: it needs .*parser"):
        model_from_bytes(pack(content), "new")


def test_lemmas_are_refused():
    features = stylometry.StyleFeatures({"pos": {"blocks": {"lemmas": {}}}}, parser="builtin")
    with pytest.raises(UsageError, match="no lemmas or morphology"):
        features.fit(SAMPLES)


def test_every_call_that_takes_a_parser_gives_the_same_values(tmp_path):
    expected = stylometry.extract(SAMPLES[:2], parser="builtin")
    assert "constituents.np" in expected
    features = pickle.loads(pickle.dumps(clone(stylometry.StyleFeatures(parser="builtin")).fit(SAMPLES)))
    assert np.array_equal(features.transform(SAMPLES[:2]), expected, equal_nan=True)
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in SAMPLES[:2]))
    command = [Path(sys.executable).with_name("stylometry"), "features", tmp_path / "in.jsonl", "--parser", "builtin"]
    rows = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    depths = [json.loads(row)["dependency.depth_mean"] for row in rows]
    assert depths == pytest.approx(expected["dependency.depth_mean"].tolist(), rel=1e-5)
    assert stylometry.constituent_trees("The cat sleeps.", parser="builtin") == [
        "(ROOT (S (NP (DT The) (NN cat)) (VP (VBZ sleeps)) (. .)))"
    ]


def test_a_parser_can_be_the_folder_of_a_spacy_pipeline(save_pipeline, tmp_path):
    folder = save_pipeline(tmp_path / "nouns", "NN")
    assert stylometry.extract(["Go away now"], parser=folder)["pos.tag_nn"].tolist() == [1]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"parser": "builtin", "nlp": "en_core_web_sm"}, "give only one"),
        ({"parser": "builtin", "fast": True}, "uses no parser"),
        ({"parser": 1}, "must be"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        stylometry.extract(["A text."], **options)


def test_a_stopped_run_does_not_resume_with_another_parser(parser, tmp_path):
    (tmp_path / "in.jsonl").write_text((json.dumps({"text": "A short text."}) + "\n") * 4500)
    arguments, options = (tmp_path / "in.jsonl", tmp_path / "out.csv"), {"families": ["pos"], "jobs": 1}

    def stop(progress):
        if list(tmp_path.glob(".*resume")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stylometry.extract_files(*arguments, parser="builtin", progress=stop, **options)
    with pytest.raises(StylometryError, match="parser.* has changed"):
        stylometry.extract_files(*arguments, resume=True, **options)
    assert stylometry.extract_files(*arguments, parser="builtin", resume=True, **options).texts == 4500
