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
BLANK = [name for name, _, _ in OPENINGS].index("blank_lines")
_OPENING = re.compile(r"\s*+(?:" + "|".join(f"({pattern})" for _, _, pattern in OPENINGS[1:]) + ")?")

SIZES = ("short", "medium", "long")
_SIZE_LIMITS = (60, 300)  # characters: a heading or an item; a sentence or two; a paragraph
ENDINGS = ("without a mark", "in a full stop", "in a colon", "in ? or !", "in a comma", "in a quotation mark")
_LAST_CHARACTERS = ("", ".…。", ":", "?!", ",;", "\"'”’»")  # for each of ENDINGS
_ENDING = {last: number for number, characters in enumerate(_LAST_CHARACTERS) for last in characters}

SHAPES = tuple(
    called if opening == BLANK else f"{size} {called} ending {ending}"
    for (opening, (_, called, _)), size, ending in product(enumerate(OPENINGS), SIZES, ENDINGS)
)


class Lines(NamedTuple):
    """One value for each line of a batch, except `starts`."""

    starts: np.ndarray  # int64 [texts + 1]
    length: np.ndarray
    opening: np.ndarray  # an index into OPENINGS
    ending: np.ndarray  # an index into ENDINGS

    @property
    def size(self) -> np.ndarray:
        """An index into SIZES."""
        return np.searchsorted(_SIZE_LIMITS, self.length)

    @property
    def shape(self) -> np.ndarray:
        """An index into SHAPES."""
        return (self.opening * len(SIZES) + self.size) * len(ENDINGS) + self.ending


def uniform_line_ends(texts: Sequence[str]) -> list[str]:
    """Make every line end "\\n" and strip space from the end, since both depend on how a file was saved."""
    return ["\n".join(text.rstrip().splitlines()) for text in texts]


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The code points of the texts, and where each text starts."""
    return encode("".join(texts)), starts_of([len(text) for text in texts])


def read_lines(texts: Sequence[str]) -> Lines:
    """The lines of texts that went through `uniform_line_ends`."""
    split = [text.split("\n") if text else [] for text in texts]
    lines = [line for text_lines in split for line in text_lines]
    return Lines(
        starts=starts_of([len(text_lines) for text_lines in split]),
        length=np.array([len(line) for line in lines], np.int64),
        opening=np.array([match.lastindex or 0 for match in map(_OPENING.match, lines) if match], np.int32),
        ending=np.array([_ENDING.get(line.rstrip(" \t*_")[-1:], 0) for line in lines], np.int32),
    )
