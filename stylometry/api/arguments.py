"""The kinds of argument that several public calls share."""

from collections.abc import Iterable, Iterator
from typing import Any

from stylometry.features.core.inputs import text_column
from stylometry.io import limits
from stylometry.io.read.decoding import without_surrogates
from stylometry.io.read.fields import bad_record
from stylometry.io.read.read_errors import ReadError, text_too_long
from stylometry.io.read.records import Record

Names = str | Iterable[str] | None


def name_list(names: Names) -> list[str]:
    """The names, each once. One name is a list of one, not of its letters."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def records_of(texts: Any) -> Iterator[Record]:
    """A record for each item of a `text_column`, with its position as the id. What is no text is a bad record."""
    return (item if isinstance(item, Record) else _record(i, item) for i, item in enumerate(text_column(texts)))


def _record(number: int, item: Any) -> Record:
    text = item if isinstance(item, str) else getattr(item, "text", None)  # a spaCy Doc or Span
    if not isinstance(text, str):
        error = ReadError("not_text", f"it is {type(item).__name__}, not text; pass a string")
    elif len(text) > limits.MAX_TEXT_CHARACTERS:
        error = text_too_long()
    else:
        return Record(number, without_surrogates(str(text)))
    return bad_record(number, f"position {number}", error)
