"""Turns the rows of any format into records: finds the text and the id, and says what is wrong with a row."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from stylometry.errors import option
from stylometry.io import limits
from stylometry.io.escaping import listing, printable
from stylometry.io.read.decoding import without_surrogates
from stylometry.io.read.read_errors import FieldError, ReadError, text_too_long
from stylometry.io.read.records import MISSING, ReadOptions, Record, fold, get_field

# Where in the file ("line 3"), and what is there: a dict, some other value, or a ReadError.
Row = tuple[str, Any]

TEXT_NAMES = ("text", "content", "body", "essay", "document")
_SAMPLE_ROWS = 1000  # a file is taken to lack a field if this many rows do
_KINDS = {type(None): "null", bool: "true or false", int: "a number", float: "a number", dict: "an object"}


def bad_record(id: Any, place: str, error: ReadError, fields: dict | None = None) -> Record:
    return Record(id, None, fields or {}, place, printable(f"{place}: {error}"), error.code)


def document_record(text: str, name: str, relative: str) -> Record:
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        raise text_too_long()
    text = without_surrogates(text)
    return Record(relative, text, {"id": relative, "text": text}, name)


def row_records(
    rows: Iterable[Row], name: str, relative: str, options: ReadOptions, has_blanks: bool
) -> Iterator[Record]:
    """Yield one record for each row. A row with no id gets the file's path and its own number, counted from 1.

    `has_blanks` is for formats that have no null, where an empty cell is how an id is left out.
    """
    rows = ending_in_error(rows)
    sample = _checked_sample(rows, options)
    if sample and all(isinstance(row, str) for _, row in sample) and not options.text_field:
        rows = ((where, {"text": row} if isinstance(row, str) else row) for where, row in chain(sample, rows))
        sample = []
    # Nearly every row spells its fields as the one before did, which saves searching for them.
    text_field, id_field = options.text_field, options.id_field or "id"
    for number, (where, row) in enumerate(chain(sample, rows), 1):
        place = f"{name}, {where}" if where else name
        fields = row if type(row) is dict else row.fields if isinstance(row, ReadError) else {}
        id = fields.get(id_field)
        if id is None:
            id = get_field(fields, id_field)
        if id is MISSING or id is None or id != id or (has_blanks and id == ""):
            id = f"{relative}:{number}" if where or number > 1 else relative
        try:
            if fields is not row:
                raise row if isinstance(row, ReadError) else _not_an_object(row)
            text = row.get(text_field)
            if type(text) is not str:
                text_field, text = _find_text(row, options)
            if len(text) > limits.MAX_TEXT_CHARACTERS:
                raise text_too_long()
        except ReadError as error:
            yield bad_record(id, place, error, fields)
        else:
            yield Record(id, text if text.isascii() else without_surrogates(text), fields, place)


def ending_in_error(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows. An error that ends the file becomes a last row, so that the rows before it are kept."""
    where = ""
    try:
        for row in rows:
            where = row[0]
            yield row
    except FieldError:
        raise
    except ReadError as error:
        yield where and f"after {where}", error


def _checked_sample(rows: Iterator[Row], options: ReadOptions) -> list[Row]:
    """Take rows until every field that is needed has been seen, and raise a FieldError if one is never seen."""
    sample, objects = [], []
    text_seen, id_seen = not options.need_text, not options.id_field
    for where, row in islice(rows, _SAMPLE_ROWS):
        sample.append((where, row))
        if isinstance(row, dict):
            objects.append(row)
            text_seen = text_seen or len(text_fields(row, options)) == 1
            id_seen = id_seen or get_field(row, options.id_field or "") is not MISSING
            if text_seen and id_seen:
                return sample
    if not objects or options.every_row:
        return sample
    names = _field_names(objects)
    if not text_seen:
        raise text_field_error(max((text_fields(row, options) for row in objects), key=len), names, options)
    raise FieldError(
        "missing_field", f"no field {options.id_field!r} among {listing(names)}; check {option('id_field')}"
    )


def text_fields(row: dict, options: ReadOptions) -> list[str]:
    if options.text_field:
        return [] if get_field(row, options.text_field) is MISSING else [options.text_field]
    return [name for name in row if fold(name) in TEXT_NAMES and fold(name) != fold(options.id_field)]


def _find_text(row: dict, options: ReadOptions) -> tuple[str | None, str]:
    names = text_fields(row, options)
    text = get_field(row, names[0]) if len(names) == 1 else MISSING
    if isinstance(text, str):
        return names[0], text
    if not options.need_text:
        return options.text_field, ""
    if text is MISSING:
        raise text_field_error(names, _field_names([row]), options)
    raise ReadError(
        "not_text", f"{names[0]!r} is {_kind(text)}, not text; fix the record, or check {option('text_field')}"
    )


def text_field_error(candidates: list[str], names: list[str], options: ReadOptions) -> FieldError:
    among, keyword = listing(names) or "no fields at all", option("text_field")
    if candidates:
        either = " or ".join(map(repr, candidates))
        return FieldError("ambiguous_field", f"the text could be {either}, among {among}; choose with {keyword}")
    wanted = f"field {options.text_field!r}" if options.text_field else "text field"
    return FieldError("missing_field", f"no {wanted} among {among}; name it with {keyword}")


def _field_names(rows: list[dict]) -> list[str]:
    """List the fields of the rows. Fields that are nested one level deep are given as dotted paths."""
    names: dict[str, None] = {}
    for row in rows:
        for name, value in row.items():
            nested = [f"{name}.{inner}" for inner in value] if isinstance(value, dict) else []
            names.update(dict.fromkeys(nested or [name]))
    return list(names)


def _not_an_object(row: Any) -> ReadError:
    return ReadError("broken_record", f'this is {_kind(row)}, not a record; write it as {{"text": "..."}}')


def _kind(value: Any) -> str:
    return "a string" if isinstance(value, str) else _KINDS.get(type(value), f"a {type(value).__name__}")
