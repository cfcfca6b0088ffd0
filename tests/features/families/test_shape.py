import re
from itertools import pairwise
from math import isnan

import numpy as np
import pytest

from stylometry.features.core.base import Batch
from stylometry.features.families.shape import Shape
from stylometry.features.families.shape.spelling import ENDING_COLUMNS, spell
from stylometry.features.families.shape.syllables import count_syllables, expand
from stylometry.features.families.shape.v1 import ShapeV1
from stylometry.text.languages.english.syllables import PATTERNS
from stylometry.text.tokenizer import tokenize


def measure(*texts):
    names = [column.name for column in Shape().columns]
    return [dict(zip(names, row, strict=True)) for row in Shape().dense(Batch(texts, tokenize(texts)))]


def counts(text):
    """The rates for 100 words, as counts again."""
    (row,) = measure(text)
    return {name: round(value * row["words"] / 100, 6) for name, value in row.items()}


def random_words(random, count):
    return ["".join(random.choice(list("abdeilnrstgy"), size)) for size in random.integers(4, 15, count)]


CHANGES = [(string, change) for change, patterns in PATTERNS for each in patterns.split() for string in expand(each)]


def naive_syllables(word):
    edged, runs = f"#{word}#", len(re.findall("[aeiouy]+", word))
    count = runs + sum(
        change * len(re.findall(f"(?={string})", edged)) for string, change in CHANGES if string in edged
    )
    return count if count > 0 else len(word) if not runs and len(word) <= 5 else 1


def naive_syllables_v1(word):
    count = len(re.findall("[aeiouy]+", word))
    silent = re.search("[^aeiouy]e[sd]?$", word)
    sounded = re.search("(^|[^aeiouyl])le[sd]?$|[td]ed$|[scghxz]es$", word)
    return max(count - bool(silent and not sounded), 1)


def naive(sentences):
    """`sentences` are lists of phrases, which are lists of words."""
    phrases = [phrase for sentence in sentences for phrase in sentence]
    words = [word for phrase in phrases for word in phrase]
    sizes, letters = np.array([sum(map(len, sentence)) for sentence in sentences]), np.array([len(w) for w in words])
    syllables, openers = np.array([naive_syllables(word) for word in words]), [s[0][0] for s in sentences]
    commas = np.array([len(sentence) - 1 for sentence in sentences])
    return {
        "words": len(words),
        "sentences": len(sentences),
        "sentence_length_mean": sizes.mean(),
        "sentence_length_spread": sizes.std(),
        "sentence_length_max": sizes.max(),
        "sentence_length_change": np.abs(np.diff(sizes)).mean(),
        "short_sentences": np.mean(sizes <= 8),
        "middling_sentences": np.mean((sizes >= 15) & (sizes <= 25)),
        "long_sentences": np.mean(sizes >= 30),
        "phrase_length_mean": np.mean([len(phrase) for phrase in phrases]),
        "phrase_length_spread": np.std([len(phrase) for phrase in phrases]),
        "commas": 100 * commas.sum() / len(words),
        "commas_per_sentence_spread": commas.std(),
        "commaless_sentences": np.mean(commas == 0),
        "lead_in_commas": np.mean([len(s) > 1 and len(s[0]) <= 3 for s in sentences]),
        "repeated_openers": (len(openers) - len(set(openers))) / (len(openers) - 1),
        "echoed_openers": np.mean([a == b for a, b in pairwise(openers)]),
        "word_length_mean": letters.mean(),
        "word_length_spread": letters.std(),
        "long_words": np.mean(letters >= 7),
        "word_length_5": np.mean(letters == 5),
        "word_length_12_plus": np.mean(letters >= 12),
        "polysyllables": np.mean(syllables >= 3),
        "flesch_reading_ease": 206.835 - 1.015 * sizes.mean() - 84.6 * syllables.mean(),
        "lix": sizes.mean() + 100 * np.mean(letters >= 7),
    }


def test_lengths_commas_and_openers_match_a_plain_count():
    random = np.random.default_rng(0)
    vocabulary = random_words(random, 25)

    def sentence():
        return [list(random.choice(vocabulary, size)) for size in random.integers(1, 14, random.integers(1, 5))]

    samples = [[sentence() for _ in range(count)] for count in (2, 5, 40)]
    texts = [" ".join(", ".join(map(" ".join, s)).capitalize() + "." for s in sample) for sample in samples]
    for sample, actual in zip(samples, measure(*texts), strict=True):
        expected = naive(sample)
        assert {name: actual[name] for name in expected} == pytest.approx(expected)


def test_spelling_matches_plain_patterns():
    words = list(dict.fromkeys(random_words(np.random.default_rng(1), 3000)))
    tokens = tokenize([" ".join(words)])
    spelling = spell(tokens, count_syllables(tokens))
    assert ShapeV1.count_syllables(tokens)[tokens.word_ids].tolist() == [naive_syllables_v1(word) for word in words]
    assert spelling.syllables[tokens.word_ids].tolist() == [naive_syllables(word) for word in words]
    names = [None, *(column.name for column in ENDING_COLUMNS)]
    for ending in ("ing", "ed", "ly"):
        actual = [names[number] == f"{ending}_words" for number in spelling.ending[tokens.word_ids]]
        assert actual == [bool(re.search(f"...{ending}$", word)) for word in words]


def test_syllables_of_common_words():
    known = {"the": 1, "make": 1, "table": 2, "wanted": 2, "walked": 1, "boxes": 2, "whole": 1, "syllable": 3}
    assert [row["syllables_mean"] for row in measure(*known)] == list(known.values())


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "vague tongues don't ache eyes"),
        (2, "going seeing wasn't sometimes lately homework café Zoë well-made quiet rhythm boss's people U.S. Mr."),
        (3, "area video radio happier employee management résumé old-fashioned BBC"),
        (4, "society experience reality"),
    ],
)
def test_syllables_that_runs_of_vowels_get_wrong(count, words):
    actual = {word: row["syllables_mean"] for word, row in zip(words.split(), measure(*words.split()), strict=True)}
    assert actual == dict.fromkeys(words.split(), count)


def test_each_mark_has_its_own_rate():
    actual = counts(
        """Well... she said: "go (now) [sic]; it's 'fine' — yes/no & so"! Why?? It costs $ five, or 3 % + 🙂."""
    )
    once = (
        "ellipses colons parentheses brackets semicolons dashes slashes ampersands exclamation_marks repeated_marks "
        "currency_signs commas percent_signs maths_signs other_symbols full_stops comma_and numbers"
    )
    expected = dict.fromkeys(once.split(), 1) | {"double_quotes": 2, "single_quotes": 2, "question_marks": 0}
    assert {name: actual[name] for name in expected} == expected


def test_kinds_of_word_are_told_apart():
    actual = counts("It's Ann's well-known view that NASA can't move, making i think of Paris at https://example.org/a")
    expected = {"contractions": 2, "possessives": 1, "hyphenated_words": 1, "all_capitals": 1, "inner_capitals": 2}
    expected |= {"lower_case_i": 1, "comma_ing": 1, "web_addresses": 1}
    assert {name: actual[name] for name in expected} == expected


def test_careless_sentences_are_counted():
    (actual,) = measure("It rained.\n\nwe stayed in\n\n12 came later.\n\n(and left.)")
    assert (actual["lower_case_starts"], actual["unclosed_sentences"]) == (0.5, 0.25)


def test_a_comma_does_not_reach_into_the_next_text():
    first, second, _ = measure("We left,", "and so", ", it went")
    assert (first["comma_and"], second["comma_and"], second["lead_in_commas"]) == (0, 0, 0)


def test_other_alphabets_get_lengths_but_no_syllables():
    russian, arabic = measure("Мы пришли домой. Дождь шёл, не переставая.", "ذهبنا إلى البيت")
    assert (russian["sentence_length_mean"], russian["commas_per_sentence"], russian["contractions"]) == (3.5, 0.5, 0)
    assert isnan(russian["flesch_reading_ease"])
    assert russian["lix"] > 0
    assert arabic["lower_case_starts"] == 0
