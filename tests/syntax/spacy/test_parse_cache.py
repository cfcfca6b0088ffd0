import sqlite3
from contextlib import closing

import numpy as np
import pytest

from stylometry.runtime import disk_cache
from stylometry.syntax import labels
from stylometry.syntax.parser import make_parser
from stylometry.syntax.parses import WIDTH, Parse
from stylometry.syntax.spacy import parse_cache, pieces
from stylometry.syntax.spacy.parse_cache import parse_from_bytes, parse_to_bytes
from stylometry.syntax.trees.penn import read_brackets
from stylometry.text.tokenizer import tokenize

TEXTS = [
    "The ferry left at dawn, and nobody on the quay waved. We didn't mind.",
    "",
    "A heading\n\nIf the rain stops, the children will be sent outside.",
    "Why would a mayor paint a bridge green?",
]
ARRAYS = ("tags", "coarse", "relations", "heads", "hashes", "source_begin", "source_end", "sentence_starts")


def same(one, other):
    return all(np.array_equal(getattr(one, name), getattr(other, name)) for name in ARRAYS)


@pytest.fixture
def cache(parser, tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path)
    return parse_cache.PARSES.path


def forbid_parsing(monkeypatch):
    monkeypatch.setattr("stylometry.syntax.spacy.parser.load_pipeline", lambda *_: pytest.fail("spaCy was loaded"))


@pytest.mark.parametrize("lemmas", [False, True])
def test_cached_parses_are_the_same_and_need_no_spacy(cache, monkeypatch, lemmas):
    fresh = make_parser(lemmas=lemmas, cache=True)(tokenize(TEXTS))
    forbid_parsing(monkeypatch)
    again = make_parser(lemmas=lemmas, cache=True)(tokenize(TEXTS))
    assert same(fresh, again)
    if lemmas:
        assert [again.lemmas.names[i] for i in again.lemmas.ids[:3]] == ["the", "ferry", "leave"]


def test_a_cached_parse_serves_a_text_that_differs_only_in_form(cache, monkeypatch):
    make_parser(cache=True)(tokenize(["It isn't far."]))
    forbid_parsing(monkeypatch)
    assert make_parser(cache=True)(tokenize(["  It   isn’t far."])).span(2, 3) == (9, 12)


@pytest.mark.parametrize("jobs", [1, 2])
def test_prefetch_fills_the_cache_once(parser, cache, monkeypatch, jobs):
    monkeypatch.setattr(parse_cache, "_TASK_CHARACTERS", 60)
    expected, calls = parser(tokenize(TEXTS)), []
    for _ in range(2):
        make_parser(cache=True).prefetch([tokenize(TEXTS), tokenize(TEXTS[:1])], jobs, lambda *call: calls.append(call))
    assert calls == [(1, 4), (3, 4), (4, 4)]
    forbid_parsing(monkeypatch)
    assert same(make_parser(cache=True)(tokenize(TEXTS)), expected)


def test_a_damaged_cache_costs_only_time(parser, cache, caplog):
    expected = make_parser(cache=True)(tokenize(TEXTS))
    with closing(sqlite3.connect(cache)) as database, database:
        database.execute("UPDATE entries SET value = x'0102'")
    assert same(make_parser(cache=True)(tokenize(TEXTS)), expected)
    cache.write_bytes(b"no database" * 100)
    assert same(make_parser(cache=True)(tokenize(TEXTS)), expected)
    assert caplog.text.count("cannot be used") == 1


def test_a_users_pipelines_do_not_share_parses(cache, save_pipeline, tmp_path):
    for folder, tag in (("first", "NN"), ("second", "VB"), ("first", "JJ")):  # the last is saved over the first
        syntax = make_parser(save_pipeline(tmp_path / folder, tag), cache=True)(tokenize(["Word"]))
        assert syntax.tags.tolist() == [labels.TAG[tag]]


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (pieces, "LONGEST_PIECE", 20),
        (labels, "TAG_NAMES", labels.TAG_NAMES[::-1]),
        (parse_cache, "_spacy_version", lambda: "99"),
    ],
)
def test_a_text_is_parsed_again_when_its_parse_could_differ(cache, monkeypatch, module, name, value):
    make_parser(cache=True)(tokenize(TEXTS[:1]))
    monkeypatch.setattr(module, name, value)
    calls = []
    make_parser(cache=True).prefetch([tokenize(TEXTS[:1])], 1, lambda *call: calls.append(call))
    assert calls == [(1, 1)]


@pytest.mark.parametrize("rows", [0, 1, 50])
def test_a_parse_survives_being_stored(rows):
    table = np.random.default_rng(rows).integers(-100_000, 100_000, (rows, WIDTH)).astype(np.int32)
    back = parse_from_bytes(parse_to_bytes(Parse(table, ("é\n", ""), read_brackets("(NP (NN cat))", "A tree"))))
    assert np.array_equal(back.table, table)
    assert back.names == ("é\n", "")
    assert back.bracketing.words == ["cat"] and list(map(tuple, back.bracketing.phrases)) == [("NP", 0, 1)]
