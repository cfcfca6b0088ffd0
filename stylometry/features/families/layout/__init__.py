"""The `layout` family: line breaks, lists, markdown and typography. It reads the text before normalising."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch, Column, Family, Stream
from stylometry.features.core.counting import Measures, moments, per_100_words, ratio, stack_columns, tally
from stylometry.features.families.layout.lines import (
    BLANK,
    ENDINGS,
    OPENINGS,
    SHAPES,
    code_points,
    read_lines,
    uniform_line_ends,
)
from stylometry.features.families.layout.tokens import TOKEN_VIEWS, typed_stream
from stylometry.text.arrays import count_true
from stylometry.text.hashing import hash_strings, starts_of
from stylometry.text.tokens import decode, encode

# Column name, what they are called, the characters.
_CHARACTERS = (
    ("straight_quotes", "straight double quotes", '"'),
    ("curly_quotes", "curly double quotes", "“”„"),
    ("angle_quotes", "angle quotes", "«»‹›"),
    ("straight_apostrophes", "straight apostrophes and single quotes", "'"),
    ("curly_apostrophes", "curly apostrophes and single quotes", "‘’"),
    ("em_dashes", "em dashes", "—"),
    ("en_dashes", "en dashes", "–"),
    ("ellipsis_characters", "the one-character ellipsis", "…"),
    ("backticks", "backticks", "`"),
    ("underscores", "underscores", "_"),
    ("tabs", "tabs", "\t"),
    ("special_spaces", "no-break and other special spaces", "\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"),
    ("invisible_characters", "invisible characters", "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"),
    ("emoji", "emoji and pictographs", "".join(map(chr, [*range(0x2600, 0x27C0), *range(0x1F300, 0x1FB00)]))),
)
_CLASSES = np.zeros(0x1FB01, np.int32)  # the last entry stands for every higher code point
for _number, (_, _, _members) in enumerate(_CHARACTERS, 1):
    _CLASSES[encode(_members)] = _number

_STRINGS = (
    ("bold_marks", "markdown's bold marks (**)", "**"),
    ("links", "markdown links", "]("),
    ("double_hyphens", "two hyphens for a dash", "--"),
    ("spaced_hyphens", "a hyphen between spaces for a dash", " - "),
    ("spaced_em_dashes", "an em dash between spaces", " — "),
    ("double_spaces", "double spaces", "  "),
    ("spaces_before_commas", "a space before a comma", " ,"),
    ("trailing_spaces", "a space at the end of a line", " \n"),
)
_ENDING_NAMES = ("open_lines", "full_stop_lines", "colon_lines", "question_lines", "comma_lines", "quote_lines")


def _length(name: str, meaning: str, formula: str) -> Column:
    return Column(name, meaning, formula, "0 or more", "characters", min_words=100)


_COLUMNS = (
    Column("lines", "number of lines that are not blank", "count", "0 or more", "lines", kind="count"),
    Column(
        "paragraphs",
        "number of paragraphs",
        "runs of lines between blank lines",
        "0 or more",
        "paragraphs",
        kind="count",
    ),
    replace(per_100_words("line_breaks", "line breaks"), rate=False),
    _length("line_length_mean", "average line length", "mean over the lines that are not blank"),
    _length("line_length_spread", "spread of line length", "standard deviation"),
    _length("first_line_length", "length of the first line", "count"),
    _length("last_line_length", "length of the last line", "count"),
    _length("paragraph_length_mean", "average paragraph length", "mean"),
    _length("paragraph_length_spread", "spread of paragraph length", "standard deviation"),
    Column("leading_space", "space or a line break before the first word", "1 if so, else 0"),
    *(
        Column(name, f'share of lines of the kind "{called}"', "count / lines", min_words=50, kind="share")
        for name, called, _ in OPENINGS
    ),
    *(
        Column(
            name, f"share of lines that end {ending}", "count / lines that are not blank", min_words=50, kind="share"
        )
        for name, ending in zip(_ENDING_NAMES, ENDINGS, strict=True)
    ),
    *(per_100_words(name, what) for name, what, _ in (*_CHARACTERS, *_STRINGS)),
)


class TextLayout(Family):
    name = "layout"
    summary = "Line breaks, lists, markdown, and kinds of quote, dash and space, in the text as it was given."
    views = {"chars": "run of characters", "lines": "sequence of lines", **TOKEN_VIEWS}

    @property
    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def dense(self, batch: Batch) -> np.ndarray:
        texts, hundreds_of_words = uniform_line_ends(batch.texts), np.diff(batch.tokens.word_starts) / 100
        return stack_columns(_line_measures(texts, hundreds_of_words) | _typography(texts, hundreds_of_words), _COLUMNS)

    def stream(self, batch: Batch, view: str) -> Stream:
        if view not in self.views:
            raise UsageError(f"The family layout has no view {view!r}: choose from {', '.join(self.views)}.")
        if view in TOKEN_VIEWS:
            return typed_stream(batch, view)
        return _character_stream(batch) if view == "chars" else _line_stream(batch)


def _line_measures(texts: Sequence[str], hundreds_of_words: np.ndarray) -> Measures:
    lines = read_lines(texts)
    count = np.diff(lines.starts)
    filled = np.flatnonzero(lines.opening != BLANK)
    starts, lengths = np.searchsorted(filled, lines.starts), lines.length[filled]
    filled_count = np.diff(starts)
    length = moments(lengths, starts)
    has_lines = filled_count > 0
    first_length, last_length = np.full((2, len(texts)), np.nan)
    first_length[has_lines] = lengths[starts[:-1][has_lines]]
    last_length[has_lines] = lengths[starts[1:][has_lines] - 1]

    # A paragraph opens after a blank line and at the start of a text. The extra place marks the end of the batch.
    opens = np.ones(len(filled) + 1, np.bool_)
    opens[1:-1] = np.diff(filled) > 1
    opens[starts] = True
    cuts = np.flatnonzero(opens)
    paragraph = moments(np.diff(starts_of(lengths)[cuts]), np.searchsorted(cuts, starts))

    openings = tally(lines.opening, lines.starts, np.arange(len(OPENINGS), dtype=np.int32), len(OPENINGS))
    endings = tally(lines.ending[filled], starts, np.arange(len(ENDINGS), dtype=np.int32), len(ENDINGS))
    return {
        "lines": filled_count,
        "paragraphs": count_true(opens, starts),
        "line_breaks": ratio(count - 1, hundreds_of_words),
        "line_length_mean": length.mean,
        "line_length_spread": length.std,
        "first_line_length": first_length,
        "last_line_length": last_length,
        "paragraph_length_mean": paragraph.mean,
        "paragraph_length_spread": paragraph.std,
        "leading_space": np.array([text[0].isspace() if text else np.nan for text in texts], np.float64),
        **{name: share for (name, _, _), share in zip(OPENINGS, ratio(openings.T, count), strict=True)},
        **dict(zip(_ENDING_NAMES, ratio(endings.T, filled_count), strict=True)),
    }


def _typography(texts: Sequence[str], hundreds_of_words: np.ndarray) -> Measures:
    codes, starts = code_points(texts)
    capped = np.minimum(codes.view(np.int32), np.int32(len(_CLASSES) - 1))
    rates = ratio(tally(capped, starts, _CLASSES, len(_CHARACTERS) + 1).T[1:], hundreds_of_words)
    return {
        **{name: rate for (name, _, _), rate in zip(_CHARACTERS, rates, strict=True)},
        **{
            name: ratio(np.array([text.count(part) for text in texts]), hundreds_of_words) for name, _, part in _STRINGS
        },
    }


def _character_stream(batch: Batch) -> Stream:
    codes, starts = code_points(uniform_line_ends(batch.texts))
    as_given = _offsets_as_given(batch)

    def span(first: int, stop: int) -> tuple[int, int]:
        text = int(np.searchsorted(starts, first, "right")) - 1
        return as_given(text, int(first - starts[text])), as_given(text, int(stop - starts[text]))

    def name(first: int, stop: int) -> str:
        return decode(codes[first:stop]).replace("\n", "↵")

    return Stream(codes.astype(np.uint64), starts, name, span)


def _line_stream(batch: Batch) -> Stream:
    lines = read_lines(uniform_line_ends(batch.texts))
    shapes, places = lines.shape, starts_of(lines.length + 1)
    as_given = _offsets_as_given(batch)

    def span(first: int, stop: int) -> tuple[int, int]:
        text = int(np.searchsorted(lines.starts, first, "right")) - 1
        origin = places[lines.starts[text]]
        return as_given(text, int(places[first] - origin)), as_given(text, int(places[stop] - 1 - origin))

    def name(first: int, stop: int) -> str:
        return " / ".join(SHAPES[shape] for shape in shapes[first:stop])

    return Stream(_shape_symbols()[shapes], lines.starts, name, span)


@cache
def _shape_symbols() -> np.ndarray:
    return hash_strings(SHAPES)


def _offsets_as_given(batch: Batch) -> Callable[[int, int], int]:
    """A function that maps a text's number and an offset after `uniform_line_ends` to the offset as given."""

    @cache
    def removed_returns(text: int) -> list[int]:
        return [match.start() - before for before, match in enumerate(re.finditer("\r\n", batch.texts[text]))]

    def as_given(text: int, offset: int) -> int:
        origin = 0 if batch.text_offsets is None else int(batch.text_offsets[text])
        return origin + offset + bisect_left(removed_returns(text), offset)

    return as_given
