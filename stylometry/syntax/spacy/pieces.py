"""Cutting a normalised text into pieces that spaCy parses quickly and in little memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylometry.text.tokens import Tokens

# Characters. Ordinary paragraphs stay whole, and the parser's working memory stays at a few tens of megabytes.
LONGEST_PIECE = 20_000
# Characters without a space. The time that spaCy's tokeniser takes grows with the square of this.
LONGEST_RUN = 300
_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN + 1},}}")
_STAND_IN = "xxxxxxxx"
_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"\s")


class Cut(NamedTuple):
    """A normalised text, and where its pieces lie."""

    text: str
    pieces: list[tuple[int, int]]


def cut_text(tokens: Tokens, number: int, text: str) -> Cut:
    """Cut `text`, which is `tokens.strings()[number]`, at its blank lines, and long paragraphs at sentence ends."""
    openings = np.empty(0, np.int64)
    if len(text) > LONGEST_PIECE:
        firsts = tokens.sentence_starts[tokens.text_sentences[number] : tokens.text_sentences[number + 1]]
        openings = tokens.begin[firsts] - tokens.char_starts[number]
    pieces: list[tuple[int, int]] = []
    begin = 0
    for paragraph in text.split("\n"):
        pieces += _shortened(text, begin, begin + len(paragraph), openings)
        begin += len(paragraph) + 1
    return Cut(text, pieces)


def _shortened(text: str, begin: int, end: int, openings: np.ndarray) -> Iterator[tuple[int, int]]:
    while end - begin > LONGEST_PIECE:
        limit = begin + LONGEST_PIECE
        before = int(np.searchsorted(openings, limit, side="right"))
        if before and openings[before - 1] > begin:
            cut = int(openings[before - 1])
        elif space := _SPACE.search(text, limit, end):
            cut = space.end()
        else:
            break
        yield begin, cut
        begin = cut
    if end > begin:
        yield begin, end


def for_spacy(piece: str) -> str:
    """`piece` with a short word for each overlong run, and without the lone surrogates that spaCy cannot hash."""
    return _RUN.sub(_STAND_IN, piece if piece.isascii() else _SURROGATE.sub("\ufffd", piece))


def offsets_in(piece: str, offsets: np.ndarray) -> np.ndarray:
    """Offsets into `for_spacy(piece)` as offsets into `piece`."""
    runs = np.array([run.span() for run in _RUN.finditer(piece)], np.int64).reshape(-1, 2)
    lost = np.concatenate([[0], np.cumsum(runs[:, 1] - runs[:, 0] - len(_STAND_IN))])
    return offsets + lost[np.searchsorted(runs[:, 1] - lost[1:], offsets, side="right")]
