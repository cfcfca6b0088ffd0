"""Make Unicode forms, quotes, dashes, spaces and line ends uniform, and undo disguises. No word is dropped."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.text.arrays import copy
from stylometry.text.characters import (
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

_CARRIAGE_RETURN, _LINE_FEED = 13, 10
_LOOSE_ACCENT = re.compile(r"[\u0300-\u036f]")
_ACCENTED = re.compile(rf"[^\W\d_]{_LOOSE_ACCENT.pattern}{{1,4}}")


class Normalized(NamedTuple):
    codes: np.ndarray  # uint32, the texts back to back
    origin: np.ndarray  # int32: where each code stood in its text as given
    starts: np.ndarray  # int64 [texts + 1]
    disguises: np.ndarray  # int32 [texts]: look-alike letters, invisible characters and odd forms undone
    characters: Characters


def normalize(texts: Sequence[str]) -> Normalized:
    given, unusual = _encoded(texts)
    if _LOOSE_ACCENT.search(decode(given[unusual])):
        given, unusual = _encoded([_compose(text) for text in texts])
    characters = characters_for(given[unusual])
    codes, origin, starts, disguises = _normalize(given, starts_of([len(text) for text in texts]), unusual, characters)
    return Normalized(codes, origin, starts, disguises, characters)


def _encoded(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The code points of all texts, and the places of those that are not `PLAIN`."""
    codes = encode("".join(texts))
    return codes, np.flatnonzero((codes < PLAIN.start) | (codes >= PLAIN.stop))


def _compose(text: str) -> str:
    """Join letters with their loose accents, keeping the length and so the offsets."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text

    def composed(match: re.Match[str]) -> str:
        joined = unicodedata.normalize("NFC", match[0])
        return joined.ljust(len(match[0]), FILLER) if len(joined) <= len(match[0]) else match[0]

    return _ACCENTED.sub(composed, text)


@kernel
def _normalize(
    given: np.ndarray, given_starts: np.ndarray, unusual: np.ndarray, characters: Characters
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """All that stands between the `unusual` places stays as it is."""
    form, script, odd = characters.form, characters.script, characters.odd
    room = len(given)
    for i in unusual:
        room += (form[given[i], 1] != 0) * (LONGEST_FORM - 1)
    codes, origin = np.empty(room, np.uint32), np.empty(room, np.int32)
    starts, disguises = np.zeros(len(given_starts), np.int64), np.zeros(len(given_starts) - 1, np.int32)
    size = done = 0
    for text in range(len(disguises)):
        first, stop = given_starts[text], given_starts[text + 1]
        plain, look_alikes = first, False
        while plain < stop:
            i = min(unusual[done], stop) if done < len(unusual) else stop
            copy(given[plain:i], codes[size:])
            places = origin[size:]
            for step in range(i - plain):
                places[step] = plain - first + step
            size, plain = size + i - plain, i + 1
            if i == stop:
                break
            code, done = given[i], done + 1
            if not (code == _CARRIAGE_RETURN and i + 1 < stop and given[i + 1] == _LINE_FEED):
                disguises[text] += odd[code]
                for part in range(LONGEST_FORM):
                    if form[code, part]:
                        codes[size], origin[size] = form[code, part], i - first
                        look_alikes |= script[codes[size]] == LOOK_ALIKE
                        size += 1
        starts[text + 1] = size
        if look_alikes:
            disguises[text] += _undo_look_alikes(codes[starts[text] : size], characters)
    return codes[:size], origin[:size], starts, disguises


@kernel
def _undo_look_alikes(codes: np.ndarray, characters: Characters) -> int:
    """Respell them in a text that is mainly Latin, and count those that stood inside Latin words.

    A word with a foreign letter that imitates nothing is really foreign, and stays.
    """
    kind, script = characters.kind, characters.script
    lead = 0
    for code in codes:
        lead += int(script[code] == LATIN) - int(script[code] == FOREIGN)
    if lead <= 0:
        return 0
    hidden = begin = 0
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
                    hidden += latin
        begin = end + 1
    return hidden
