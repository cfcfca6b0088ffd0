"""JSON Lines, a JSON array, and objects printed over several lines. The content decides which, not the ending."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from stylometry.io import limits
from stylometry.io.jsonvalues import TooDeep, loads
from stylometry.io.read import file_types
from stylometry.io.read.decoding import decode
from stylometry.io.read.fields import TEXT_NAMES, Row
from stylometry.io.read.formats.json_split import split_values
from stylometry.io.read.read_errors import Fault, record_too_large
from stylometry.io.read.records import MISSING, ReadOptions, look_up
from stylometry.io.read.streams import HEAD_BYTES, Overlong, Stream

_ARRAY_OF_RECORDS = re.compile(rb'\[\s*[{"\]]')
_SCALAR = rb'("(?:[^"\\]|\\.)*+"|-?\d[\d.eE+-]*+(?=\s*[,}]))'


def read_rows(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    rows = _lines(stream, options) if _is_one_a_line(stream) else _values(stream, options)
    start: list[Row] = []
    try:
        start.extend(islice(rows, 2))
    except Exception:
        yield from start
        raise
    yield from chain(_unwrapped(start, options), rows)


def _is_one_a_line(stream: Stream) -> bool:
    head = stream.head.lstrip()
    first, *others = [line.rstrip() for line in head.splitlines() if line.strip()] or [b""]
    if first.startswith(b"["):
        if others and first.endswith(b"]") and not others[0].lstrip().startswith((b",", b"]")):
            return True  # the first line is a bad record
        return file_types.by_name(stream.name) != "json" and not _ARRAY_OF_RECORDS.match(head)
    if first.startswith(b"{") and others and not first.endswith(b"}"):
        # Either an object over several lines, or a broken first line with whole records after it.
        return not first.endswith((b"[", b":")) and (others[0].startswith(b"{") or not first.endswith((b"{", b",")))
    return True


def _lines(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    for number, line in enumerate(stream.lines(), 1):
        if type(line) is Overlong:
            yield f"line {number}", record_too_large(_salvage(line, options))
            continue
        try:
            value = loads(line)
        except ValueError:
            # Files joined with `cat` have byte-order marks inside, and lines cut from an array end in a comma.
            line = line.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\n\x1a\x1e")
            if not line:
                continue
            value = _parse(line.removesuffix(b","), stream, options)
        yield f"line {number}", value


def _values(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    for number, (line, data) in enumerate(split_values(stream), 1):
        where = f"line {line}, record {number}"
        if isinstance(data, Overlong):
            yield where, record_too_large(_salvage(data, options))
        elif isinstance(data, Fault):
            yield where, data
        else:
            yield where, _parse(data, stream, options)


def _parse(data: bytes, stream: Stream, options: ReadOptions) -> Any:
    try:
        return loads(decode(data, stream))
    except TooDeep:
        fault = Fault("too_deep", f"nested more than {limits.MAX_JSON_DEPTH} levels deep; flatten the record")
    except ValueError as error:
        cause = str(error).partition(";")[0]
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        fault = Fault("broken_record", f"not valid JSON ({cause}); mend or remove the record")
    except Fault as error:
        fault = error
    fault.salvage = _salvage(data, options)
    return fault


def _salvage(data: bytes, options: ReadOptions) -> dict:
    """The id of a broken record, if it can still be made out, so that the id gets its answer."""
    name = options.id_field or "id"
    key = re.escape(name.rpartition(".")[2].encode("utf-8", "replace"))
    for part in (data[:HEAD_BYTES], data[-HEAD_BYTES:]):
        if match := re.search(rb'[{,]\s*"' + key + rb'"\s*:\s*' + _SCALAR, part, re.I):
            with suppress(ValueError):
                return {name: loads(match[1])}
    return {}


def _unwrapped(rows: list[Row], options: ReadOptions) -> list[Row]:
    """A file that is one object with no text, around one list of records that have it: `{"data": [...]}`."""
    if len(rows) != 1 or not isinstance(rows[0][1], dict) or _has_text(rows[0][1], options):
        return rows
    lists = [
        (name, value)
        for name, value in rows[0][1].items()
        if isinstance(value, list) and any(_has_text(item, options) for item in value)
    ]
    if len(lists) != 1:
        return rows
    name, items = lists[0]
    return [(f"record {number} of {name!r}", item) for number, item in enumerate(items, 1)]


def _has_text(row: Any, options: ReadOptions) -> bool:
    names = [options.text_field] if options.text_field else TEXT_NAMES
    return isinstance(row, dict) and any(look_up(row, name) is not MISSING for name in names)
