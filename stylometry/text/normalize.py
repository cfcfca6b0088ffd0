"""Make Unicode forms, quotes, dashes, spaces and line ends uniform, and undo disguises. No word is dropped."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.text.arrays import copy
from stylometry.text.characters import (
    ASCII_CHARACTERS,
    CAPITAL,
    FILLER,
    FOREIGN,
    LATIN,
    LONGEST_FORM,
    LOOK_ALIKE,
    PLAIN,
    SMALL,
    Characters,
    characters_for,
)
from stylometry.text.hashing import starts_of
from stylometry.text.tokens import decode, encode

_CARRIAGE_RETURN, _LINE_FEED = map(ord, "\r\n")
_FIRST_PLAIN, _PLAIN_COUNT = np.array(PLAIN.start, np.uint32), np.array(len(PLAIN), np.uint32)
_COMBINING_ACCENT = re.compile(r"[\u0300-\u036f]")
_ACCENTED = re.compile(rf"[^\W\d_]{_COMBINING_ACCENT.pattern}{{1,4}}")


class Normalized(NamedTuple):
    codes: np.ndarray  # uint32, the texts back to back
    origin: np.ndarray  # int32: where each code stood in its text as given
    starts: np.ndarray  # int64 [texts + 1]
    disguises: np.ndarray  # int64 [texts]: how many look-alike, invisible or restyled characters were undone
    characters: Characters


def normalize(texts: Sequence[str]) -> Normalized:
    given, unusual = _encoded(texts)
    if all(map(str.isascii, texts)):
        characters = ASCII_CHARACTERS
    else:
        if _COMBINING_ACCENT.search(decode(given.take(unusual))):
            given, unusual = _encoded([_compose(text) for text in texts])
        characters = characters_for(given.take(unusual))
    given_starts, look_alikes = starts_of([len(text) for text in texts]), np.zeros(len(texts), np.bool_)
    codes, origin, starts, disguises = _normalize(given, given_starts, unusual, characters, look_alikes)
    for text in look_alikes.nonzero()[0].tolist():  # outside the kernel, so that most first runs need not compile it
        disguises[text] += _undo_look_alikes(codes[starts[text] : starts[text + 1]], characters)
    return Normalized(codes, origin, starts, disguises, characters)


def _encoded(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The code points of all texts, and the places of those that are not `PLAIN`."""
    codes = encode("".join(texts))
    return codes, (codes - _FIRST_PLAIN >= _PLAIN_COUNT).nonzero()[0]  # a lower code wraps round to a high one


def _compose(text: str) -> str:
    """Join letters with their combining accents. The length stays the same, so offsets stay valid."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text

    def composed(match: re.Match[str]) -> str:
        joined = unicodedata.normalize("NFC", match[0])
        return joined.ljust(len(match[0]), FILLER) if len(joined) <= len(match[0]) else match[0]

    return _ACCENTED.sub(composed, text)


@kernel
def _normalize(
    given: np.ndarray, given_starts: np.ndarray, unusual: np.ndarray, characters: Characters, look_alikes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Replace the characters at the `unusual` places by their normal forms, and copy all others.

    `look_alikes` is set for each text that holds one.
    """
    form, script, is_disguise = characters.form, characters.script, characters.is_disguise
    capacity = len(given)
    for i in unusual:
        capacity += (form[given[i], 1] != 0) * (LONGEST_FORM - 1)
    codes, origin = np.empty(capacity, np.uint32), np.empty(capacity, np.int32)
    starts, disguises = np.zeros(len(given_starts), np.int64), np.zeros(len(given_starts) - 1, np.int64)
    size = next_unusual = 0
    for text in range(len(disguises)):
        first, stop = given_starts[text], given_starts[text + 1]
        plain_start = first
        while plain_start < stop:
            i = min(unusual[next_unusual], stop) if next_unusual < len(unusual) else stop
            copy(given[plain_start:i], codes[size:])
            places = origin[size:]
            for step in range(i - plain_start):
                places[step] = plain_start - first + step
            size, plain_start = size + i - plain_start, i + 1
            if i == stop:
                break
            code, next_unusual = given[i], next_unusual + 1
            if not (code == _CARRIAGE_RETURN and i + 1 < stop and given[i + 1] == _LINE_FEED):
                disguises[text] += is_disguise[code]
                for part in range(LONGEST_FORM):
                    if form[code, part]:
                        codes[size], origin[size] = form[code, part], i - first
                        look_alikes[text] |= script[codes[size]] == LOOK_ALIKE
                        size += 1
        starts[text + 1] = size
    return codes[:size], origin[:size], starts, disguises


@kernel
def _undo_look_alikes(codes: np.ndarray, characters: Characters) -> int:
    """In a mainly Latin text, replace look-alikes by Latin letters. Return how many stood inside Latin words.

    A word with a foreign letter that imitates no Latin one is really foreign, and is not changed.
    """
    kind, script = characters.kind, characters.script
    latin_surplus = 0
    for code in codes:
        latin_surplus += int(script[code] == LATIN) - int(script[code] == FOREIGN)
    if latin_surplus <= 0:
        return 0
    disguises = begin = 0
    while begin < len(codes):
        end, latin, foreign = begin, False, False
        while end < len(codes) and SMALL <= kind[codes[end]] <= CAPITAL:
            latin |= script[codes[end]] == LATIN
            foreign |= script[codes[end]] == FOREIGN
            end += 1
        if not foreign:
            for i in range(begin, end):
                if script[codes[i]] == LOOK_ALIKE:
                    codes[i] = characters.latin[codes[i]]
                    disguises += latin
        begin = end + 1
    return disguises
