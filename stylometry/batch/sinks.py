"""Where rows go: a file in any format, an open stream, a function, or nowhere."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from stylometry.batch.plan import RowsCallback, is_device
from stylometry.batch.work import Layout, Rows
from stylometry.io.paths import is_url
from stylometry.io.write.atomic import atomic_write
from stylometry.io.write.writers import encode_rows, format_of, write_spool

Sink = Callable[[Rows], None]

_GROUP_VALUES = 1 << 21  # 16 MB of features in a row group


@contextmanager
def open_sink(target: str | IO[bytes] | RowsCallback | None, layout: Layout) -> Iterator[Sink]:
    """A file appears under its name when the block ends, and only if it ends well."""
    if target is None:
        yield lambda rows: None
    elif isinstance(target, str):
        with atomic_write(target, make_folders=True) as file, _file_sink(target, file, layout) as sink:
            yield sink
    elif callable(target):
        yield lambda rows: target(_whole_rows(rows, layout))
    else:
        yield _stream_sink(target, layout)


def _whole_rows(rows: Rows, layout: Layout) -> list[dict[str, Any]]:
    if rows.values is None:
        return rows.rows
    names = layout.value_columns
    return [
        row | dict(zip(names, values, strict=True)) for row, values in zip(rows.rows, rows.values.tolist(), strict=True)
    ]


def _stream_sink(stream: IO[bytes], layout: Layout) -> Sink:
    def write(rows: Rows) -> None:
        stream.write(encode_rows(_whole_rows(rows, layout)))
        stream.flush()

    return write


@contextmanager
def _file_sink(path: str, file: IO[bytes], layout: Layout) -> Iterator[Sink]:
    format = format_of(path) or "jsonl"
    if format == "jsonl":
        yield _stream_sink(file, layout)
        return
    # Beside the output, since the system's temporary folder is often small, or is memory.
    folder = None if is_url(path) or is_device(path) else os.path.dirname(os.path.realpath(path))

    def scratch() -> IO[bytes]:
        return tempfile.TemporaryFile(prefix=".", dir=folder)

    with scratch() as spool:
        if format != "parquet" or not layout.value_columns:
            yield _stream_sink(spool, layout)
            write_spool(spool, file, format, [*layout.types, *layout.value_columns], layout.types)
            return
        with scratch() as numbers, scratch() as leading:

            def write(rows: Rows) -> None:
                assert rows.values is not None
                spool.write(encode_rows(rows.rows))
                numbers.write(rows.values.tobytes())

            yield write
            write_spool(spool, leading, format, list(layout.types), layout.types)
            _join_parquet(leading, numbers, file, layout)


def _join_parquet(leading: IO[bytes], numbers: IO[bytes], file: IO[bytes], layout: Layout) -> None:
    """The columns of the Parquet file `leading`, then the float64 rows of `numbers`, which so never become text."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    width = len(layout.value_columns)
    numbers.seek(0)
    source = pq.ParquetFile(leading)
    schema = pa.schema([*source.schema_arrow, *(pa.field(name, pa.float64()) for name in layout.value_columns)])
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in source.iter_batches(max(1, _GROUP_VALUES // width), use_threads=False):
            values = np.frombuffer(numbers.read(batch.num_rows * width * 8), np.float64).reshape(-1, width)
            columns = [pa.array(column, mask=np.isnan(column)) for column in np.ascontiguousarray(values.T)]
            writer.write_batch(pa.RecordBatch.from_arrays([*batch.columns, *columns], schema=schema))
