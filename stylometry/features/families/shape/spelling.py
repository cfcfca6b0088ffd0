"""What the spelling of each distinct token of a batch tells: looked at once a type, not once a token."""

from typing import NamedTuple

import numpy as np

from stylometry.features.core.base import Column
from stylometry.features.core.counting import per_100_words
from stylometry.runtime.jit import kernel
from stylometry.text.hashing import hash_strings, positions_in
from stylometry.text.tokens import URL, WORD, Tokens, encode

LONGEST_WORD = 30  # a web address or a run-on counts as this long, so that one of them cannot carry a mean
MOST_SYLLABLES = 12

_CONTRACTED_IS = ("it's", "that's", "there's", "here's", "he's", "she's", "what's", "who's", "where's", "let's")
_CONTRACTED = (*_CONTRACTED_IS, "don't", "doesn't", "didn't", "can't", "won't", "isn't", "i'm", "i've", "you're")
# Each class of ending with its column, its suffixes, and how many characters must come before one ("ring" is no -ing).
_ENDINGS: tuple[tuple[Column, str, int], ...] = (
    (per_100_words("contractions", "contractions such as don't", quotes=_CONTRACTED), "n't 're 've 'll 'd 'm", 1),
    (per_100_words("possessives", "possessives in 's"), "'s", 1),
    (per_100_words("ing_words", "words ending in -ing"), "ing", 3),
    (per_100_words("ed_words", "words ending in -ed"), "ed", 3),
    (per_100_words("ly_words", "words ending in -ly"), "ly", 3),
    (
        per_100_words("abstract_nouns", "nouns in -tion, -ment, -ness, -ity and the like"),
        "tion tions sion sions ment ments ness ity ities ance ence ism",
        3,
    ),
    (
        per_100_words("formal_adjectives", "words in -ive, -ous, -al, -ic, -ful and -able"),
        "ive ous al ic ful able ible",
        3,
    ),
    (per_100_words("ize_words", "verbs in -ize or -ify"), "ize izes ify ifies", 3),
)
ENDING_COLUMNS = tuple(column for column, _, _ in _ENDINGS)
CONTRACTION, ING = 1, 3  # class 0 is for all other endings

_TAIL_BITS, _TAIL_LETTERS = 8, 5


def _tail(suffix: str) -> int:
    return int.from_bytes(suffix.encode("ascii"), "big")


# One row for each suffix: its packed letters, the mask that selects as many, the shortest word, the class.
_SUFFIXES = np.array(
    [
        (_tail(suffix), (1 << _TAIL_BITS * len(suffix)) - 1, len(suffix) + stem, number)
        for number, (_, suffixes, stem) in enumerate(_ENDINGS, 1)
        for suffix in suffixes.split()
    ],
    np.int64,
)
_VOWELS = np.zeros(256, np.int64)
_VOWELS[encode("aeiouyàáâäèéêëìíîïòóôöùúûü")] = 1
_E, _L, _S, _D, _T, _C, _G, _H, _X, _Z = map(ord, "elsdtcghxz")
_HYPHEN, _A = ord("-"), ord("a")


class Spelling(NamedTuple):
    """int32 [types] each."""

    length: np.ndarray
    syllables: np.ndarray  # by English rules; 0 where there is no letter from a to z, and for all but plain words
    ending: np.ndarray  # 1 + the index in `ENDING_COLUMNS`, or 0
    hyphenated: np.ndarray


def spell(tokens: Tokens) -> Spelling:
    first = tokens.type_tokens
    begin, end, kind = tokens.begin[first], tokens.end[first], tokens.kind[first]
    syllables, ending, hyphenated = _spell(tokens.lower, begin, end, kind == WORD, _SUFFIXES, _VOWELS)
    ending[types_among(tokens, _CONTRACTED_IS)] = CONTRACTION
    length = np.where(kind <= URL, np.minimum(end - begin, LONGEST_WORD), 0).astype(np.int32)
    return Spelling(length, syllables, ending, hyphenated)


def types_among(tokens: Tokens, words: tuple[str, ...]) -> np.ndarray:
    """bool [types]: which are among a few lower-case `words`."""
    return positions_in(hash_strings(words), tokens.type_hashes) >= 0


@kernel
def _spell(
    codes: np.ndarray, begin: np.ndarray, end: np.ndarray, plain: np.ndarray, suffixes: np.ndarray, vowels: np.ndarray
) -> np.ndarray:
    """Syllables are runs of vowels, less a silent final -e, -es or -ed."""
    found = np.zeros((3, len(begin)), np.int32)
    for word in range(len(begin)):
        if not plain[word]:
            continue
        runs = in_run = tail = 0
        latin = hyphen = False
        for i in range(begin[word], end[word]):
            code = min(int(codes[i]), 255)
            runs += vowels[code] & (1 - in_run)
            in_run = vowels[code]
            latin |= (code >= _A) & (code <= _Z)
            hyphen |= code == _HYPHEN
            tail = (tail << _TAIL_BITS | code) & ((1 << _TAIL_BITS * _TAIL_LETTERS) - 1)
        found[2, word] = hyphen
        if not latin:
            continue
        last = tail & 255
        stem = tail >> _TAIL_BITS if last in (_S, _D) else tail
        before, earlier = stem >> _TAIL_BITS & 255, stem >> 2 * _TAIL_BITS & 255
        if stem & 255 == _E and not vowels[before]:
            sounded = before == _L and earlier != _L and not vowels[earlier]
            sounded |= last == _D and before in (_T, _D)
            sounded |= last == _S and before in (_S, _C, _G, _H, _X, _Z)
            runs -= not sounded
        found[0, word] = min(max(runs, 1), MOST_SYLLABLES)
        for row in range(len(suffixes)):
            if tail & suffixes[row, 1] == suffixes[row, 0] and end[word] - begin[word] >= suffixes[row, 2]:
                found[1, word] = suffixes[row, 3]
                break
    return found
