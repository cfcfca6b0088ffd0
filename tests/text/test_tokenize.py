import random
import re
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylometry.text.cleanup import STEPS
from stylometry.text.hashing import hash_strings, positions_in
from stylometry.text.normalize import normalize
from stylometry.text.prepare import prepare
from stylometry.text.tokenizer import Tokenizer, tokenize
from stylometry.text.tokens import counts_as_word, decode
from stylometry.training.attacks import attack

PIECES = [
    *"ab Z.,!?\"'-—:@/()1\n\r\t*#>…ﬁéа\u0301\u200b\ud800",
    "e.g.",
    "www.",
    "://",
    "Here is",
    "\nReferences\n",
    "2020",
    "[4]",
    "⁴",
    ". . .",
    "word.",
]
ANY_TEXT = st.one_of(st.text(st.characters()), st.lists(st.sampled_from(PIECES), max_size=60).map("".join))


def words(text):
    tokens = tokenize([text])
    return [tokens.string(t, t + 1) for t in range(len(tokens.kind))]


def sentences(text):
    tokens = tokenize([text])
    return [tokens.string(a, b) for a, b in pairwise(tokens.sentence_starts)]


@pytest.mark.parametrize(
    "expected",
    [
        "Dr.|Lee|didn't|pay|$|3.50|,|e.g.|1,000|well-known|rock'n'roll",
        "see|https://example.org/a?b=1|,|www.example.org|or|a.b@example.org|.",
        "naïve|Ångström|Ελλάδα|Москва|!",
        "the|U.S.|and|a|Ph.D.|at|10:30|...",
    ],
)
def test_abbreviations_contractions_numbers_addresses_and_accents_stay_whole(expected):
    text = re.sub(r" (?=[,.!])|(?<=\$) ", "", expected.replace("|", " "))
    assert words(text) == expected.split("|")


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Lee met J. K. Roe on p. 4.", "They left!", "Why?"],
        ['"Why?" she asked.', '"No."', "It rained... and rained."],
        ["He lives in the U.S.", "The U.S. Senate met, e.g. The Hague did not."],
        ["1. First item.", "2. Second item."],
        ["it was late.", "we went home"],
        [
            "The mill closed.[2][3]",
            "Few noticed.12",
            'One said "good."4',
            "Why?¹²",
            "Nobody knows.[citation needed]",
            "So.",
        ],
        ["It closed. [2]", "Few noticed, in the U.K.[3]", "Most left.†", "Some stayed."],
        ["Read Matt. 5:9 and Roe v. Doe, ch. 2, in 10 min. or less."],
        ["They found C. elegans near B. subtilis.", "It lacks vitamin D.", "Anna knew."],
        ["Save notes.TXT with Vue.js, java.util.List or .NET today."],
        ["It ended.", "She works in the U.K.", "Several friends do too."],
        ["We met at 9 a.m.", "Tom was late.", "At 6 p.m. Tom left, and by 7 p.m. Friday he was home."],
        ["Bring pens, ink, etc.", "Paper is free (so are pins, etc.).", "2 are left."],
        ["... And so [...] Tom left... 3 days later.", "II. Results follow."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_spaced_ellipsis_is_one_token():
    text = "She paused . . . then spoke.[1] We left. . . . It rained."
    assert sentences(text) == ["She paused ... then spoke.[1]", "We left....", "It rained."]
    assert text[tokenize([text]).source_begin[-2] :] == "rained."


def test_sentences_need_no_space_between_them():
    assert sentences("It ended.Then we left") == ["It ended.", "Then we left"]
    assert sentences("天黑了！他说：「走吧。」好吗？好。") == ["天黑了!", "他说:「走吧。」", "好吗?", "好。"]


def test_version_1_keeps_its_sentences():
    tokens = Tokenizer(version=1)(["It closed.[2] Few noticed.", "We grew C. elegans."])
    assert np.diff(tokens.text_sentences).tolist() == [1, 2]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_blank_line_ends_a_sentence_and_a_single_break_does_not(end):
    assert sentences(f"A title{end} {end}One line{end}goes on") == ["A title", "One line goes on"]


def test_quotes_dashes_and_unicode_forms_become_uniform():
    assert words("“ﬁne” -- it’s ａ cafe\u0301 – ok") == words('"fine" — it\'s a café - ok')


def test_offsets_point_into_the_text_as_given():
    text = "  “O\u200bﬃce” -- cafe\u0301s…\r\n😀 end"
    tokens = tokenize(["before", text])
    actual = [text[a:b] for a, b in zip(tokens.source_begin[1:], tokens.source_end[1:], strict=True)]
    assert actual == ["“", "O\u200bﬃce", "”", "--", "cafe\u0301s", "…", "😀", "end"]


@pytest.mark.parametrize("name", ["look-alikes", "invisible", "odd-spaces"])
def test_disguises_are_undone_and_counted(name, make_text):
    text = make_text("human")
    plain, disguised = prepare([text]), prepare(attack([text], name))
    assert disguised.tokens.strings() == plain.tokens.strings()
    assert plain.disguises[0] == 0
    assert disguised.disguises[0] > 10


def test_really_foreign_words_stay():
    for text in ["Он сказал, что у нас все хорошо, а сор на полу.", "They call it Москва in their own language."]:
        assert tokenize([text]).strings() == [text]


def test_a_spelling_has_one_kind_so_that_no_text_depends_on_its_neighbours():
    rng = random.Random(0)
    parts = ["www", "http", "a", "Dr", "1", "js", "A", *".....,:/@-'`!) "]
    tokens = tokenize(["".join(rng.choices(parts, k=8)) for _ in range(20_000)])
    assert np.array_equal(tokens.kind, tokens.kind[tokens.type_tokens][tokens.type_ids])


def test_a_very_long_run_is_one_token():
    assert len(words("start " + "a.b," * 75_000 + " end")) == 3


def test_the_normaliser_agrees_with_its_naive_twin():
    rng = random.Random(0)
    texts = ["".join(rng.choices("ab é’“ﬁａ\u200b\xa0…\n", k=rng.randrange(40))) for _ in range(100)]
    actual = normalize(texts)
    for text, (a, b) in zip(texts, pairwise(actual.starts), strict=True):
        assert decode(actual.codes[a:b]) == unicodedata.normalize("NFKC", text).translate(
            {8217: "'", 8220: '"', 8203: ""}
        )


@pytest.mark.parametrize(
    ("text", "cleanup", "expected"),
    [
        ("One  two\tthree\nfour\n\nfive", (), "One two three four\nfive"),
        ("one--two ``three'' four", (), 'one—two "three" four'),
        ("one--two,three .Four", ("spacing",), "one — two, three. Four"),
        ("**One** two*three _four_", ("markdown",), "One two three four"),
    ],
)
def test_each_gap_becomes_one_character_however_the_tokens_move(text, cleanup, expected):
    assert tokenize([text, "", text], cleanup).strings() == [expected, "", expected]


def test_the_scanner_and_the_splitter_agree_with_their_naive_twins():
    rng = random.Random(0)
    for _ in range(100):
        parts = ["Cat", "dog", "it's", "big-top", "rain,", "(sun)", "ends.", "now!"]
        text = " ".join(rng.choices(parts, k=rng.randint(1, 30)))
        assert words(text) == re.findall(r"\w+(?:['-]\w+)*|\S", text)
        assert sentences(text) == re.split(r"(?<=[.!]) ", text)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(ANY_TEXT, max_size=4), st.sampled_from([(), tuple(STEPS)]))
def test_any_strings_give_consistent_tokens(texts, cleanup):
    tokens = tokenize(texts, cleanup)
    for i, (a, b) in enumerate(pairwise(tokens.token_starts)):
        begin, end = tokens.source_begin[a:b], tokens.source_end[a:b]
        assert ((begin >= 0) & (begin < end) & (end <= len(texts[i]))).all()
        assert (np.diff(begin) >= 0).all()
        assert tokens.strings()[i] == tokenize([texts[i]], cleanup).strings()[0]
        assert counts_as_word(tokens.kind[a:b]).any() == counts_as_word(tokenize([texts[i]]).kind).any()
    lower = [tokens.string(t, t + 1, lower=True) for t in range(len(tokens.kind))]
    assert np.array_equal(hash_strings(lower), tokens.type_hashes[tokens.type_ids])
    assert set(tokens.token_starts) <= set(tokens.sentence_starts)


@pytest.mark.parametrize("size", [0, 1, 300])
def test_a_hash_is_found_at_its_first_position_even_when_slots_collide(size):
    rng = np.random.default_rng(size)
    hashes = rng.integers(0, 50, 1000, np.uint64) << np.uint64(40) | rng.integers(0, 4, 1000, np.uint64)
    known = hashes[:size].tolist()
    expected = [known.index(hashed) if hashed in known else -1 for hashed in hashes.tolist()]
    assert positions_in(hashes[:size], hashes).tolist() == expected
