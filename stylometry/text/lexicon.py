"""The words that the tokeniser, the sentence splitter and the clean-up steps must know, as a table for kernels."""

from functools import cache
from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.text.hashing import hash_slots, hash_strings, position_of
from stylometry.text.languages.english import cleanup, sentences

# A word can have several roles, so each is one bit. The word lists explain them.
INNER_ABBREVIATION = 1 << 0
ABBREVIATION = 1 << 1
NUMBER_ABBREVIATION = 1 << 2
SENTENCE_OPENER = 1 << 3
AGREEING = 1 << 4
AGREEING_PAIR_FIRST = 1 << 5
AGREEING_PAIR_SECOND = 1 << 6
PRESENTING = 1 << 7
REFERENCE_HEADING_START = 1 << 8

_ENGLISH = {
    INNER_ABBREVIATION: sentences.INNER_ABBREVIATIONS,
    ABBREVIATION: sentences.ABBREVIATIONS,
    NUMBER_ABBREVIATION: sentences.NUMBER_ABBREVIATIONS,
    SENTENCE_OPENER: sentences.SENTENCE_OPENERS,
    AGREEING: cleanup.AGREEING_WORDS,
    AGREEING_PAIR_FIRST: cleanup.AGREEING_PAIR[:1],
    AGREEING_PAIR_SECOND: cleanup.AGREEING_PAIR[1:],
    PRESENTING: cleanup.PRESENTING_WORDS,
    REFERENCE_HEADING_START: cleanup.REFERENCE_HEADING_STARTS,
}


class Lexicon(NamedTuple):
    hashes: np.ndarray  # uint64 [words]
    roles: np.ndarray  # int64 [words]
    slots: np.ndarray  # `hash_slots(hashes)`


@cache
def english_lexicon() -> Lexicon:
    roles: dict[str, int] = {}
    for role, words in _ENGLISH.items():
        for word in words:
            roles[word] = roles.get(word, 0) | role
    hashes = hash_strings(list(roles))
    return Lexicon(hashes, np.array(list(roles.values()), np.int64), hash_slots(hashes))


@kernel
def roles_of(lexicon: Lexicon, hashed: np.uint64) -> int:
    """The role bits of the word with this hash, or 0 for an unknown word."""
    position = position_of(lexicon.hashes, lexicon.slots, hashed)
    return lexicon.roles[position] if position >= 0 else 0
