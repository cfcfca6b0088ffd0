"""Writes spooled rows as Parquet. Arrow infers the types of ids and of the user's own fields in a first pass."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from stylometry.io.jsonvalues import dumps, loads

# Marks a mixed column: one whose values fit no single type, and are stored as text by `_to_mixed`.
MIXED_MARK = {b"stylometry": b"mixed"}

_GROUP_BYTES = 8 << 20  # of JSONL in a row group; as Python objects they take ten times as much
_GROUP_VALUES = 2 << 20  # feature values in a row group, which is 16 MB
_MAX_STRUCT_FIELDS = 256  # a record with more keys than this uses them as data
_MAX_DEPTH = 20  # Parquet readers refuse a very deep schema
_NO_SINGLE_TYPE = (pa.ArrowInvalid, TypeError, OverflowError)
# Parquet cannot hold a lone surrogate. Doubling the backslash of its JSON escape keeps the escape as text.
_SURROGATE_ESCAPE = re.compile(rb"\\\\|\\(?=ud[89a-f])")


def write_parquet(
    file: IO[bytes],
    spool: IO[bytes],
    decode: Callable[[bytes], dict[str, Any]],
    declared: Mapping[str, Any],
    features: IO[bytes],
    feature_names: Sequence[str],
) -> None:
    """Write the JSONL rows of `spool`, each followed by its float64 values from `features`."""
    width = len(feature_names)
    group_rows = max(1, _GROUP_VALUES // max(1, width))

    def row_groups() -> Iterator[list[dict[str, Any]]]:
        spool.seek(0)
        while lines := spool.readlines(_GROUP_BYTES):
            for start in range(0, len(lines), group_rows):
                yield [decode(_SURROGATE_ESCAPE.sub(rb"\\\\", line)) for line in lines[start : start + group_rows]]

    types = dict.fromkeys(declared, pa.null())  # None stands for a mixed column
    for rows in row_groups():
        for name in {name: None for row in rows for name in row}:
            types[name] = _widen(types.get(name, pa.null()), [row.get(name) for row in rows], exact=name == "id")

    def try_to_write() -> bool:
        fields = [_field(name, inferred, declared.get(name, float)) for name, inferred in types.items()]
        schema = pa.schema([*fields, *(pa.field(name, pa.float64()) for name in feature_names)])
        features.seek(0)
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for rows in row_groups():
                arrays = []
                for field in fields:
                    values = [row.get(field.name) for row in rows]
                    try:
                        arrays.append(pa.array(map(_to_mixed, values) if field.metadata else values, field.type))
                    except _NO_SINGLE_TYPE:
                        types[field.name] = None
                        return False
                matrix = np.frombuffer(features.read(8 * width * len(rows))).reshape(len(rows), width)
                arrays += [pa.array(column, mask=np.isnan(column)) for column in np.ascontiguousarray(matrix.T)]
                writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
        return True

    # Some misfits show only when the values are converted, such as an integer of more than 64 bits.
    while not try_to_write():
        file.truncate(file.seek(0))


def from_mixed(text: str) -> Any:
    """Return the value that a cell of a mixed column stands for."""
    try:
        return loads(text)
    except ValueError:
        return text


def _to_mixed(value: Any) -> str | None:
    """Return JSON, but leave a string without quotes if it cannot be read as something else."""
    return value if value is None or (isinstance(value, str) and from_mixed(value) is value) else dumps(value).decode()


def _widen(so_far: pa.DataType | None, values: list[Any], *, exact: bool) -> pa.DataType | None:
    """Return a type that holds both `so_far` and `values`, or None. With `exact`, integers never become floats."""
    kinds = set(map(type, values)) - {type(None)}
    if so_far is not None and (len(kinds) <= 1 or (kinds == {int, float} and not exact)):
        with suppress(*_NO_SINGLE_TYPE):
            schemas = [pa.schema({"column": so_far}), pa.schema({"column": pa.infer_type(values)})]
            return pa.unify_schemas(schemas, promote_options="default" if exact else "permissive").types[0]
    return None


def _field(name: str, inferred: pa.DataType | None, declared: Any) -> pa.Field:
    if inferred is not None:
        with suppress(TypeError):
            return pa.field(name, _complete(inferred, declared, depth=0))
    return pa.field(name, pa.string(), metadata=MIXED_MARK)


def _complete(inferred: pa.DataType, declared: Any, depth: int) -> pa.DataType:
    """Use the declared type wherever no value showed one. Raise TypeError for a type that does not suit Parquet."""
    if depth > _MAX_DEPTH or (pa.types.is_struct(inferred) and not 0 < inferred.num_fields <= _MAX_STRUCT_FIELDS):
        raise TypeError(inferred)
    if pa.types.is_list(inferred):
        return pa.list_(_complete(inferred.value_type, declared[0] if isinstance(declared, list) else str, depth + 1))
    if pa.types.is_struct(inferred):
        return pa.struct({field.name: _complete(field.type, float, depth + 1) for field in inferred})
    return pa.infer_type([_example(declared)]) if pa.types.is_null(inferred) else inferred


def _example(declared: Any) -> Any:
    if isinstance(declared, dict):
        return {name: _example(inner) for name, inner in declared.items()}
    return [_example(declared[0])] if isinstance(declared, list) else declared()
