"""The few words that the tokeniser, the sentence splitter and the clean-up steps must know."""

from functools import cache

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.text.hashing import hash_strings

TITLE, ABBREVIATION, BEFORE_NUMBER, OPENER, ASSENT, HERE, OF, COURSE, HEADING = (1 << bit for bit in range(9))

_ROLES = {
    # Their full stop never ends a sentence.
    TITLE: "mr mrs ms dr prof st mt rev hon gen col capt lt sgt sen gov messrs mme vs cf viz approx e.g i.e",
    # Their full stop ends a sentence before an OPENER.
    ABBREVIATION: "etc inc ltd corp co jr sr bros dept univ ave blvd al ibid eds jan feb aug sept oct nov dec",
    # Abbreviations only before a number.
    BEFORE_NUMBER: "no nos fig figs eq eqs p pp vol vols ch sec art ref tab ca mar apr jun jul sep",
    OPENER: "the a an this that these those it he she they we i you there but and however in on at for if when "
    "what his her their our my so then as",
    ASSENT: "sure certainly absolutely okay ok alright",
    HERE: "here here's below",
    OF: "of",
    COURSE: "course",
    HEADING: "reference references bibliography work works literature sources citations endnotes footnotes further",
}
_SLOTS = 1024  # a power of two, several times the number of words


@cache
def lexicon() -> np.ndarray:
    """An open-addressed table of (hash, roles) rows, for `roles_of`."""
    table = np.zeros((_SLOTS, 2), np.uint64)
    for role, words in _ROLES.items():
        for hashed in hash_strings(words.split()).tolist():
            slot = hashed % _SLOTS
            while int(table[slot, 0]) not in (0, hashed):
                slot = (slot + 1) % _SLOTS
            table[slot] = hashed, int(table[slot, 1]) | role
    return table


@kernel
def roles_of(table: np.ndarray, hashed: np.uint64) -> int:
    slot = np.int64(hashed & np.uint64(_SLOTS - 1))
    while table[slot, 0] != 0 and table[slot, 0] != hashed:
        slot = (slot + 1) & (_SLOTS - 1)
    return int(np.int64(table[slot, 1]))
