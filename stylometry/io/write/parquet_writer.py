"""Rows to Parquet, in two passes: the first finds a type for each column that holds all of its values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from stylometry.io import limits
from stylometry.io.jsonvalues import dumps, loads

# Marks a column of values that no one type holds. It is text: see `to_mixed`.
MIXED_MARK = {b"stylometry": b"mixed"}

_GROUP_BYTES = 8 * limits.MIB  # of JSONL in a row group; as Python objects they take ten times that
_MAX_STRUCT_FIELDS = 256  # more than this, and the names are data
_MAX_NESTING = 20  # readers refuse a deep schema
_ARROW = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_EXACT_IN_FLOAT = 2**53

# A shape is None (no value yet), a scalar type, _LONG, [shape], {name: shape} or _MIXED.
_LONG = "an integer that fits 64 bits, but not a float"
_MIXED = "mixed"


def write_parquet(
    spool: IO[bytes],
    decode: Callable[[bytes], dict[str, Any]],
    file: IO[bytes],
    columns: Sequence[str],
    types: Mapping[str, Any],
) -> None:
    def groups() -> Iterator[list[dict[str, Any]]]:
        spool.seek(0)
        lines, size = [], 0
        for line in spool:
            lines.append(line)
            size += len(line)
            if size >= _GROUP_BYTES:
                yield list(map(decode, lines))
                lines, size = [], 0
        if lines:
            yield list(map(decode, lines))

    shapes: dict[str, Any] = dict.fromkeys(columns)
    for rows in groups():
        for name in _names(rows):
            shapes[name] = _widen(shapes.get(name), [row.get(name) for row in rows], exact=name == "id")
    shapes = {name: _filled(shape, types.get(name)) for name, shape in shapes.items()}
    schema = pa.schema([_field(name, shape) for name, shape in shapes.items()])
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in groups():
            arrays = [
                _array([row.get(name) for row in rows], field) for name, field in zip(shapes, schema, strict=True)
            ]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema), row_group_size=len(rows))


def to_mixed(value: Any) -> str:
    """JSON, except that a string goes without quotes unless it would then be taken for something else."""
    return value if isinstance(value, str) and from_mixed(value) is value else dumps(value).decode()


def from_mixed(text: str) -> Any:
    try:
        return loads(text)
    except ValueError:
        return text


def _names(rows: list[dict[str, Any]]) -> list[str]:
    names: dict[str, Any] = {}
    for row in rows:
        names.update(row)
    return list(names)


def _widen(shape: Any, values: list[Any], exact: bool = False, depth: int = 0) -> Any:
    """The narrowest shape that holds both `shape` and `values`. With `exact`, no integer turns into a float."""
    kinds: set[Any] = set(map(type, values)) - {type(None)}
    if not kinds or shape == _MIXED:
        return shape
    if int in kinds:
        largest = max(max(value, -value - 1) for value in values if type(value) is int)
        if largest > _EXACT_IN_FLOAT:
            kinds = kinds - {int} | {_LONG if largest < 2**63 else _MIXED}
    if shape is not None:
        kinds.add(type(shape) if isinstance(shape, list | dict) else shape)
    if kinds == {int, _LONG}:
        return _LONG
    if kinds == {int, float} and not exact:
        return float
    if len(kinds) > 1 or depth > _MAX_NESTING:
        return _MIXED
    if kinds == {list}:
        items = [item for value in values if value for item in value]
        return [_widen(shape[0] if shape else None, items, exact, depth + 1)]
    if kinds == {dict}:
        records = [value for value in values if value]
        fields = dict(shape or {})
        for name in _names(records):
            fields[name] = _widen(fields.get(name), [record.get(name) for record in records], exact, depth + 1)
            if len(fields) > _MAX_STRUCT_FIELDS:
                return _MIXED
        return fields
    return kinds.pop()


def _filled(shape: Any, hint: Any) -> Any:
    """Where no value showed the type, the caller's hint does."""
    if shape is None or (shape is int and hint is float):
        return hint or float
    if isinstance(shape, list):
        return [_filled(shape[0], hint[0] if isinstance(hint, list) else str)]
    if isinstance(shape, dict):
        hints = hint if isinstance(hint, dict) else {}
        return {name: _filled(inner, hints.get(name)) for name, inner in shape.items()}
    return shape


def _field(name: str, shape: Any) -> pa.Field:
    with suppress(TypeError):
        return pa.field(_encodable(name), _arrow_type(shape))
    return pa.field(_encodable(name), pa.string(), metadata=MIXED_MARK)


def _arrow_type(shape: Any) -> pa.DataType:
    if isinstance(shape, list):
        return pa.list_(_arrow_type(shape[0]))
    if isinstance(shape, dict) and shape:
        return pa.struct([(_encodable(name), _arrow_type(inner)) for name, inner in shape.items()])
    if shape in (_MIXED, {}):
        raise TypeError("Parquet has no such type")
    return pa.int64() if shape == _LONG else _ARROW[shape]


def _array(values: list[Any], field: pa.Field) -> pa.Array:
    if field.metadata:
        values = [None if value is None else to_mixed(value) for value in values]
    try:
        return pa.array(values, field.type)
    except UnicodeError:
        return pa.array(_encodable(values), field.type)


def _encodable(value: Any) -> Any:
    """Parquet's strings are UTF-8, so a lone surrogate is written as its escape."""
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    if isinstance(value, list):
        return [_encodable(item) for item in value]
    if isinstance(value, dict):
        return {_encodable(name): _encodable(item) for name, item in value.items()}
    return value
