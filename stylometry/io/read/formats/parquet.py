"""Parquet, read a few rows at a time."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stylometry.io.read.fields import Row
from stylometry.io.read.formats.table import wanted_names
from stylometry.io.read.read_errors import ReadError, file_errors
from stylometry.io.read.records import ReadOptions, fold
from stylometry.io.read.streams import Stream
from stylometry.io.write.parquet_writer import MIXED_MARK, from_mixed

_BATCH_ROWS = 256  # few enough that long texts take little memory
_BUFFER_BYTES = 1 << 20  # without a buffer, a whole row group is read at once


def read_rows(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    with stream.random_access() as file:
        with file_errors():
            table = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            schema, batches = table.schema_arrow, table.iter_batches(_BATCH_ROWS, use_threads=False)
        mixed = [field.name for field in schema if field.metadata and MIXED_MARK.items() <= field.metadata.items()]
        # Some writers store text as bytes.
        wanted = wanted_names(options)
        as_bytes = [field.name for field in schema if pa.types.is_binary(field.type) and fold(field.name) in wanted]
        numbers = count(1)
        while True:
            with file_errors():
                if (batch := next(batches, None)) is None:
                    return
            yield from ((f"row {next(numbers)}", row) for row in _rows(batch, mixed, as_bytes))


def _rows(batch: pa.RecordBatch, mixed: list[str], as_bytes: list[str]) -> list[Any]:
    try:
        rows = batch.to_pylist()
        for names, convert in ((mixed, from_mixed), (as_bytes, bytes.decode)):
            for name in names:
                for row in rows:
                    row[name] = None if row[name] is None else convert(row[name])  # type: ignore[operator]
        return rows
    except (ValueError, OverflowError) as error:
        if batch.num_rows == 1:
            code: Any = "bad_encoding" if isinstance(error, UnicodeError) else "broken_record"
            return [ReadError(code, f"a value cannot be read ({error}); fix or remove the row")]
    return [row for at in range(batch.num_rows) for row in _rows(batch.slice(at, 1), mixed, as_bytes)]
