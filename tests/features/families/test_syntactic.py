"""The families pos, dependency and constituents."""

from collections import Counter

import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from stylometry.errors import StylometryError, UsageError
from stylometry.features.core.base import Batch
from stylometry.features.families.constituents import Constituents, _yngve
from stylometry.features.families.dependency import Dependency
from stylometry.features.families.pos import Pos
from stylometry.syntax.assemble import syntax_from_docs
from stylometry.syntax.labels import COARSE_NAMES, RELATION_NAMES, TAG_NAMES
from stylometry.syntax.parser import make_parser
from stylometry.syntax.trees.external_trees import read_trees
from stylometry.syntax.trees.projection import trees_of
from stylometry.text.tokenizer import tokenize

FAMILIES = [Pos(), Dependency(), Constituents()]
each_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
PROSE = (
    "The mill stood empty for years, although the town had promised to mend it. Nobody knew who held the keys. "
    "In spring, two painters and a cook moved in (without asking). Were they wrong? They were never sent away."
)


def of_docs(*docs):
    texts = [doc.text for doc in docs]
    return Batch(texts, tokenize(texts), lambda _: syntax_from_docs(docs))


@pytest.fixture(scope="module")
def parsed():
    parser = make_parser(lemmas=True)
    try:
        parser.require()
    except StylometryError as error:
        pytest.skip(f"no parser: {error}")
    return lambda *texts: Batch(texts, tokenize(texts), parser)


@pytest.fixture
def small():
    """The old cat sat on it. We were seen."""
    doc = Doc(
        Vocab(),
        words=["The", "old", "cat", "sat", "on", "it", ".", "We", "were", "seen", "."],
        spaces=[True] * 5 + [False] + [True] * 3 + [False] * 2,
        tags=["DT", "JJ", "NN", "VBD", "IN", "PRP", ".", "PRP", "VBD", "VBN", "."],
        deps=["det", "amod", "nsubj", "ROOT", "prep", "pobj", "punct", "nsubjpass", "auxpass", "ROOT", "punct"],
        heads=[2, 2, 3, 3, 3, 4, 3, 9, 9, 9, 9],
    )
    return of_docs(doc)


@pytest.fixture(params=range(3))
def random_batch(request):
    random, docs = np.random.default_rng(request.param), []
    for size in random.integers(1, 30, 8):
        docs.append(
            Doc(
                Vocab(),
                words=["w"] * size,
                tags=random.choice(["NN", "VBD", "IN", ","], size).tolist(),
                deps=random.choice(["nsubj", "prep", "pobj", "conj"], size).tolist(),
                heads=[int(random.integers(max(i - 3, 0), max(i, 1))) for i in range(size)],
            )
        )
    return of_docs(*docs)


def values(family, batch):
    return dict(zip([column.name for column in family.columns], family.dense(batch)[0], strict=True))


def terms(stream):
    return [stream.name(i, i + 1) for i in range(len(stream.symbols))]


def assert_stream_is(stream, expected):
    """The names are the expected ones, and two items have one symbol exactly if they have one name."""
    assert Counter(terms(stream)) == Counter(expected)
    symbols = stream.symbols.tolist()
    assert len(set(zip(symbols, terms(stream), strict=True))) == len(set(symbols)) == len(set(expected))


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        (
            Pos(),
            {"pron": 2 / 11, "aux": 1 / 11, "tag_vbd": 2 / 11, "tag_stop": 2 / 11, "lexical_density": 4 / 9}
            | {"nominality": 1 / 3, "past_tense": 1, "formality": 50 * (1 - 1 / 9), "opens_det": 0.5}
            | {"opening_entropy": 1, "opening_repeats": 0},
        ),
        (
            Dependency(),
            {"root": 2 / 11, "depth_mean": 10 / 9, "height_mean": 1.5, "height_max": 2, "distance_mean": 9 / 7}
            | {"adjacent": 5 / 7, "head_follows": 5 / 7, "branching_mean": 7 / 4, "leaves": 5 / 9}
            | {"root_position": 2.5, "subject_distance": 1.5, "passive": 0.5, "subordination": 0, "verbless": 0},
        ),
        (
            Constituents(),
            {"np": 300 / 9, "vp": 300 / 9, "np_length": 5 / 3, "s_length": 4.5, "depth_mean": 22 / 9}
            | {"height_mean": 3.5, "yngve": 10 / 9, "branching": 18 / 9, "unary": 3 / 9, "clauses": 1}
            | {"opens_np": 1, "opens_vp": 0, "np_joined": 0, "frame_repeats": 1},
        ),
    ],
)
def test_values_match_a_worked_example(small, family, expected):
    actual = values(family, small)
    assert {name: actual[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("family", "view", "first", "stop", "name", "quote"),
    [
        (Pos(), "tags", 0, 3, "DT JJ NN", "The old cat"),
        (Pos(), "coarse", 7, 10, "PRON AUX VERB", "We were seen"),
        (Pos(), "tags_and_function_words", 2, 7, "NN VBD on it .", "cat sat on it."),
        (Dependency(), "triples", 0, 1, "NN -det-> DT", "The old cat"),
        (Dependency(), "relations", 3, 6, "ROOT prep pobj", "sat on it"),
        (Dependency(), "subtrees", 0, 1, "nsubj:NOUN(det:DET amod:ADJ)", "The old cat"),
        (Constituents(), "paths", 5, 6, "ROOT > S > NP", "The old cat"),
        (Constituents(), "productions", 4, 5, "PP -> IN NP", "on it"),
    ],
)
def test_a_term_has_a_name_and_points_at_its_words(small, family, view, first, stop, name, quote):
    stream = family.stream(small, view)
    assert stream.name(first, stop) == name
    assert small.texts[0][slice(*stream.span(first, stop))] == quote


def test_lemmas_and_morphology_must_be_asked_for(parsed, small):
    assert Pos().stream(parsed("Mice were running."), "lemmas").name(0, 3) == "mouse be run"
    assert Pos().stream(parsed("Mice were running."), "morphology").name(0, 1) == "Number=Plur"
    with pytest.raises(StylometryError, match="pos.lemmas needs"):
        Pos().stream(small, "lemmas")


def test_triples_and_subtrees_match_their_naive_twins(random_batch):
    syntax = random_batch.syntax
    tokens = range(len(syntax.tags))
    tag, role = [TAG_NAMES[i] for i in syntax.tags], [RELATION_NAMES[i] for i in syntax.relations]

    def pattern(token, depth):
        below = [pattern(i, depth - 1) for i in tokens if depth and syntax.heads[i] == token != i]
        return f"{role[token]}:{COARSE_NAMES[syntax.coarse[token]]}" + (f"({' '.join(below)})" if below else "")

    triples = [f"{tag[h]} -{role[i]}-> {tag[i]}" if h != i else f"ROOT {tag[i]}" for i, h in enumerate(syntax.heads)]
    assert_stream_is(Dependency().stream(random_batch, "triples"), triples)
    patterns = [pattern(i, depth) for i in tokens for depth in (1, 2, 3) if pattern(i, depth) != pattern(i, depth - 1)]
    assert_stream_is(Dependency(depth=3).stream(random_batch, "subtrees"), patterns)


def test_paths_productions_and_yngve_depths_match_their_naive_twins(random_batch):
    trees = trees_of(random_batch.syntax)
    nodes, label = range(len(trees.labels)), [trees.names[i] for i in trees.labels]
    children = [np.flatnonzero(trees.parents == node).tolist() for node in nodes]

    def paths(node, longest):
        below = [path for child in children[node] if longest > 1 for path in paths(child, longest - 1)]
        return [label[node], *(f"{label[node]} > {path}" for path in below)]

    def load(node):
        parent = trees.parents[node]
        return 0 if parent < 0 else load(parent) + sum(sibling > node for sibling in children[parent])

    assert_stream_is(Constituents().stream(random_batch, "paths"), [path for node in nodes for path in paths(node, 7)])
    rules = [f"{label[node]} -> {' '.join(label[i] for i in children[node])}" for node in nodes if children[node]]
    assert_stream_is(Constituents().stream(random_batch, "productions"), rules)
    assert _yngve(trees.parents, np.ones(len(label), np.int64)).tolist() == [load(node) for node in nodes]


@each_family
def test_a_text_has_the_same_row_and_terms_in_any_batch(parsed, family):
    texts = ["", "Hello", PROSE, " \n", "...", "It rains -", "Short one. [4]"]
    together = parsed(*texts)
    rows = family.dense(together)
    assert rows.shape == (len(texts), len({column.name for column in family.columns}))
    assert np.isnan(rows[[0, 3]]).all() and np.isfinite(rows[2]).mean() > 0.95 and not np.isinf(rows).any()
    streams = {view: family.stream(together, view) for view in family.views}
    for number, text in enumerate(texts):
        alone = parsed(text)
        np.testing.assert_array_equal(family.dense(alone)[0], rows[number])
        for view, stream in streams.items():
            symbols = stream.symbols[stream.starts[number] : stream.starts[number + 1]]
            np.testing.assert_array_equal(family.stream(alone, view).symbols, symbols)


@each_family
def test_rates_do_not_change_when_a_text_is_doubled(parsed, family):
    once, twice = family.dense(parsed(PROSE, f"{PROSE}\n\n{PROSE}"))
    rates = np.array([column.rate for column in family.columns]) & ~np.isnan(once)
    np.testing.assert_allclose(twice[rates], once[rates], atol=1e-9)


@each_family
def test_no_texts_give_no_rows(family):
    assert family.dense(of_docs()).shape == (0, len(family.columns))
    assert all(family.stream(of_docs(), view).starts.tolist() == [0] for view in family.views)


def test_trees_from_outside_serve_constituents_and_pos_but_not_dependency(small):
    trees = [
        "(S (NP (DT The) (JJ old) (NN cat)) (VP (VBD sat) (PP (IN on) (NP (PRP it)))) (. .))",
        "(S (NP (PRP We)) (VP (VBD were) (VP (VBN seen))) (. .))",
    ]
    texts, syntax = read_trees([trees])
    given = Batch(texts, tokenize(texts), lambda _: syntax)
    for family in (Constituents(), Pos()):
        np.testing.assert_array_equal(family.dense(given), family.dense(small))
    with pytest.raises(StylometryError, match="dependency needs the annotation 'parse'"):
        Dependency().dense(given)


def test_wrong_settings_and_views_are_usage_errors(small):
    for wrong in (lambda: Dependency(depth=0), lambda: Constituents(longest="7"), lambda: Pos().stream(small, "x")):
        with pytest.raises(UsageError):
            wrong()
