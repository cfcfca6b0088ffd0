"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stylometry.io.read.fields import Row
from stylometry.io.read.formats.table import wanted_names
from stylometry.io.read.read_errors import Fault
from stylometry.io.read.records import ReadOptions, fold
from stylometry.io.read.streams import Stream
from stylometry.io.write.parquet_writer import MIXED_MARK, from_mixed

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20  # without a buffer, a whole row group is read at once


def read_rows(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    with stream.seekable() as file:
        table = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        schema = table.schema_arrow
        mixed = [field.name for field in schema if field.metadata and MIXED_MARK.items() <= field.metadata.items()]
        # Some writers do not mark a column of text as such.
        wanted = wanted_names(options)
        unmarked = [field.name for field in schema if pa.types.is_binary(field.type) and fold(field.name) in wanted]
        number = 0
        for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
            for row in _rows(batch, mixed, unmarked):
                number += 1
                yield f"row {number}", row


def _rows(batch: pa.RecordBatch, mixed: list[str], unmarked: list[str]) -> list[Any]:
    try:
        rows = batch.to_pylist()
        for names, convert in ((mixed, from_mixed), (unmarked, bytes.decode)):
            for name in names:
                for row in rows:
                    row[name] = None if row[name] is None else convert(row[name])  # type: ignore[operator]
        return rows
    except (ValueError, OverflowError) as error:
        if batch.num_rows == 1:
            code: Any = "bad_encoding" if isinstance(error, UnicodeError) else "broken_record"
            return [Fault(code, f"a value cannot be read ({error}); mend or remove the row")]
    return [row for at in range(batch.num_rows) for row in _rows(batch.slice(at, 1), mixed, unmarked)]
