"""From the rows of any format to records: which field is the text, which the id, and what is wrong with a row."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from stylometry.io import limits
from stylometry.io.escaping import listing, printable
from stylometry.io.read.decoding import without_surrogates
from stylometry.io.read.read_errors import Fault, FieldFault, as_fault, text_too_long
from stylometry.io.read.records import MISSING, ReadOptions, Record, fold, look_up

# Where in the file ("line 3"), and what is there: a dict, some other value, or a Fault.
Row = tuple[str, Any]

TEXT_NAMES = ("text", "content", "body", "essay", "document")
_SAMPLE_ROWS = 1000  # a file is taken to lack a field if this many rows do
_KINDS = {type(None): "null", bool: "true or false", int: "a number", float: "a number", dict: "an object"}


def bad_record(id: Any, place: str, fault: Fault, fields: dict | None = None) -> Record:
    return Record(id, None, fields or {}, place, printable(f"{place}: {fault}"), fault.code)


def document_record(text: str, name: str, relative: str) -> Record:
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        raise text_too_long()
    text = without_surrogates(text)
    return Record(relative, text, {"id": relative, "text": text}, name)


def row_records(
    rows: Iterable[Row], name: str, relative: str, options: ReadOptions, has_blanks: bool
) -> Iterator[Record]:
    """One record a row. A row with no id gets the file's path and its own number, counted from 1.

    `has_blanks` is for formats that have no null, where an empty cell is how an id is left out.
    """
    rows = _ending_in_fault(rows)
    sample = _sample(rows, options)
    if sample and all(isinstance(row, str) for _, row in sample) and not options.text_field:
        rows = ((where, {"text": row} if isinstance(row, str) else row) for where, row in chain(sample, rows))
        sample = list(islice(rows, 1))
    objects = [row for _, row in sample if isinstance(row, dict)]
    if objects and not options.every_row:
        _check_fields(objects, options)
    # Nearly every row spells its fields as the one before did, which saves searching for them.
    text_field, id_field = options.text_field, options.id_field or "id"
    for number, (where, row) in enumerate(chain(sample, rows), 1):
        place = f"{name}, {where}" if where else name
        fields = row if type(row) is dict else row.salvage if isinstance(row, Fault) else {}
        id = fields.get(id_field)
        if id is None:
            id = look_up(fields, id_field)
        if id is MISSING or id is None or id != id or (has_blanks and id == ""):
            id = f"{relative}:{number}" if where or number > 1 else relative
        try:
            if fields is not row:
                raise row if isinstance(row, Fault) else _not_an_object(row)
            text = row.get(text_field)
            if type(text) is not str:
                text_field, text = _find_text(row, options)
            if len(text) > limits.MAX_TEXT_CHARACTERS:
                raise text_too_long()
        except Fault as fault:
            yield bad_record(id, place, fault, fields)
        else:
            yield Record(id, without_surrogates(text), fields, place)


def _ending_in_fault(rows: Iterable[Row]) -> Iterator[Row]:
    where = ""
    try:
        for row in rows:
            where = row[0]
            yield row
    except FieldFault:
        raise
    except Exception as error:
        yield where and f"after {where}", as_fault(error)


def _sample(rows: Iterator[Row], options: ReadOptions) -> list[Row]:
    """The rows up to the one by which every field that is needed has been seen: as a rule, the first alone."""
    sample = []
    text_seen, id_seen = not options.need_text, not options.id_field
    for where, row in islice(rows, _SAMPLE_ROWS):
        sample.append((where, row))
        if isinstance(row, dict):
            text_seen = text_seen or len(_text_fields(row, options)) == 1
            id_seen = id_seen or look_up(row, options.id_field or "") is not MISSING
            if text_seen and id_seen:
                break
    return sample


def _check_fields(rows: list[dict], options: ReadOptions) -> None:
    found = [_text_fields(row, options) for row in rows]
    if options.need_text and not any(len(names) == 1 for names in found):
        raise text_field_fault(max(found, key=len), _field_names(rows), options)
    if options.id_field and all(look_up(row, options.id_field) is MISSING for row in rows):
        among = listing(_field_names(rows))
        raise FieldFault("missing_field", f"no field {options.id_field!r} among {among}; check --id-field")


def _text_fields(row: dict, options: ReadOptions) -> list[str]:
    if options.text_field:
        return [] if look_up(row, options.text_field) is MISSING else [options.text_field]
    return [name for name in row if fold(name) in TEXT_NAMES and fold(name) != fold(options.id_field)]


def _find_text(row: dict, options: ReadOptions) -> tuple[str | None, str]:
    names = _text_fields(row, options)
    text = look_up(row, names[0]) if len(names) == 1 else MISSING
    if isinstance(text, str):
        return names[0], text
    if not options.need_text:
        return options.text_field, ""
    if text is MISSING:
        raise text_field_fault(names, _field_names([row]), options)
    raise Fault("not_text", f"{names[0]!r} is {_kind(text)}, not text; mend the record, or check --text-field")


def text_field_fault(candidates: list[str], names: list[str], options: ReadOptions) -> FieldFault:
    among = listing(names) or "no fields at all"
    if candidates:
        either = " or ".join(map(repr, candidates))
        return FieldFault("ambiguous_field", f"the text could be {either}, among {among}; choose with --text-field")
    wanted = f"field {options.text_field!r}" if options.text_field else "text field"
    return FieldFault("missing_field", f"no {wanted} among {among}; name it with --text-field")


def _field_names(rows: list[dict]) -> list[str]:
    """With one level of nested fields, spelled as the flags take them."""
    names: dict[str, None] = {}
    for row in rows:
        for name, value in row.items():
            nested = [f"{name}.{inner}" for inner in value] if isinstance(value, dict) else []
            names.update(dict.fromkeys(nested or [name]))
    return list(names)


def _not_an_object(row: Any) -> Fault:
    return Fault("broken_record", f'this is {_kind(row)}, not a record; write it as {{"text": "..."}}')


def _kind(value: Any) -> str:
    return "a string" if isinstance(value, str) else _KINDS.get(type(value), f"a {type(value).__name__}")
