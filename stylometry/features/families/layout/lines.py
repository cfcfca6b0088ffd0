"""Texts as they were laid out: their lines, and the shape of each."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from stylometry.text.hashing import starts_of
from stylometry.text.tokens import encode

_NUMBER = r"(?:\d{1,3}|[a-z])[.)]"
_BOLD = r"(?:\*\*|__)"
# How a line can open: column name, what such a line is called, its pattern. The first that fits counts.
OPENINGS = (
    ("plain_lines", "plain line", ""),
    ("blank_lines", "blank line", "$"),
    ("headings", "# heading", r"#{1,6}\s"),
    ("rules", "horizontal rule", r"[-*_=]{3,}\s*$"),
    ("bold_bullets", "bullet with a bold lead-in", rf"[-*+•]\s+{_BOLD}"),
    ("dash_bullets", "dash bullet", r"[-–—+]\s"),
    ("star_bullets", "star bullet", r"\*\s"),
    ("dot_bullets", "dot bullet", "[•◦▪‣·●]"),
    ("bold_numbered_items", "numbered item with a bold lead-in", rf"{_NUMBER}\s+{_BOLD}"),
    ("numbered_items", "numbered item", rf"{_NUMBER}\s"),
    ("bold_lines", "line in bold", r"\*\*[^*]+\*\*:?\s*$"),
    ("bold_lead_ins", "line with a bold lead-in", _BOLD),
    ("block_quotes", "block quotation", ">"),
    ("table_rows", "table row", r"\|"),
    ("code_fences", "code fence", "```|~~~"),
    ("labelled_lines", "line with a label and a colon", r"\w[\w ]{0,30}:\s"),
)
BLANK = 1
_OPENING = re.compile(r"\s*+(?:" + "|".join(f"({pattern})" for _, _, pattern in OPENINGS[1:]) + ")?")

SIZES = ("short", "medium", "long")
_SIZE_LIMITS = (60, 300)  # characters: a heading or an item; a sentence or two; a paragraph
ENDINGS = ("without a mark", "in a full stop", "in a colon", "in ? or !", "in a comma", "in a quotation mark")
_ENDING = {
    last: number for number, lasts in enumerate(("", ".…。", ":", "?!", ",;", "\"'”’»")) for last in lasts
}  # by the last character

SHAPES = tuple(
    called if opening == BLANK else f"{size} {called} ending {ending}"
    for (opening, (_, called, _)), size, ending in product(enumerate(OPENINGS), SIZES, ENDINGS)
)


class Lines(NamedTuple):
    """One value for each line of a batch, except `starts`."""

    starts: np.ndarray  # int64 [texts + 1]
    length: np.ndarray
    opening: np.ndarray  # into OPENINGS
    ending: np.ndarray  # into ENDINGS

    @property
    def size(self) -> np.ndarray:
        """Into SIZES."""
        return np.searchsorted(_SIZE_LIMITS, self.length)

    @property
    def shape(self) -> np.ndarray:
        """Into SHAPES."""
        return (self.opening * len(SIZES) + self.size) * len(ENDINGS) + self.ending


def uniform(texts: Sequence[str]) -> list[str]:
    """With "\\n" for every line end and no space at the end: these two depend on how a file was saved."""
    return ["\n".join(text.rstrip().splitlines()) for text in texts]


def characters(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The code points of the texts, and where each text starts."""
    return encode("".join(texts)), starts_of([len(text) for text in texts])


def read_lines(texts: Sequence[str]) -> Lines:
    """The lines of texts that are `uniform`."""
    split = [text.split("\n") if text else [] for text in texts]
    lines = [line for own in split for line in own]
    return Lines(
        starts_of([len(own) for own in split]),
        np.array([len(line) for line in lines], np.int64),
        np.array([found.lastindex or 0 for found in map(_OPENING.match, lines) if found], np.int32),
        np.array([_ENDING.get(line.rstrip(" \t*_")[-1:], 0) for line in lines], np.int32),
    )
