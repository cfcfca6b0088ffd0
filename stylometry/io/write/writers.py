"""Rows to JSONL (also gzip and zstd), CSV or Parquet, in flat memory.

The same rows always give the same bytes, however they were batched and whether or not they went through a spool
(a JSONL file of finished rows) on the way.
"""

import csv
import io
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from stylometry.errors import UsageError
from stylometry.io import limits
from stylometry.io.escaping import guard_formula, printable
from stylometry.io.jsonvalues import dumps, loads
from stylometry.io.paths import PathLike, plain_path
from stylometry.io.write.atomic import atomic_write

Rows = Iterable[Mapping[str, Any]]
Types = Mapping[str, Any]

FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonl.gz": "jsonl.gz",
    ".jsonl.zst": "jsonl.zst",
    ".csv": "csv",
    ".parquet": "parquet",
}
_BLOCK_BYTES = 1 << 20
_GZIP_LEVEL = 4  # most of the default level's saving in half of its time


def format_of(path: PathLike) -> str | None:
    """The format that the ending of an output's name picks, if any."""
    name = plain_path(path).lower()
    return next((format for ending, format in FORMATS.items() if name.endswith(ending)), None)


def output_format(path: PathLike) -> str:
    format = format_of(path)
    if format is None:
        raise UsageError(
            f"{printable(path)}: the ending picks the format; use .jsonl, .jsonl.gz, .jsonl.zst, .csv or .parquet"
        )
    return format


def encode_rows(rows: Rows) -> bytes:
    """Rows as JSONL: what goes to a pipe, and into a spool."""
    return b"".join([dumps(row) + b"\n" for row in rows])


def decode_row(line: bytes) -> dict[str, Any]:
    """One line of `encode_rows`. A row may hold a user's record, and so be deeper than one."""
    return loads(line, 2 * limits.MAX_JSON_DEPTH)


def write_rows(path: PathLike, rows: Rows, columns: Sequence[str] | None = None, types: Types | None = None) -> None:
    """Write rows to `path`, which is replaced only once it is whole. See `write_spool` for the arguments."""
    format = output_format(path)
    with atomic_write(path) as file, tempfile.TemporaryFile() as spool:
        spool.writelines(dumps(row) + b"\n" for row in rows)
        write_spool(spool, file, format, columns, types)


def write_spool(
    spool: IO[bytes], file: IO[bytes], format: str, columns: Sequence[str] | None = None, types: Types | None = None
) -> None:
    """Turn a seekable file of `encode_rows` output, from its start, into `format`.

    A table has `columns` first, even if no row has them, and then every other field in the order first met.
    `types` gives Parquet the type of a column that may hold no value at all: `str`, `int`, `float`, `bool`,
    `[type]` for a list, or `{name: type}` for a record. Without it, such a column is of floats.
    """

    def rows() -> Iterator[dict[str, Any]]:
        spool.seek(0)
        return map(decode_row, spool)

    if format == "csv":
        _write_csv(rows, file, columns or ())
    elif format == "parquet":
        from stylometry.io.write.parquet_writer import write_parquet

        write_parquet(spool, decode_row, file, columns or (), types or {})
    else:
        spool.seek(0)
        _write_jsonl(spool, file, format)


def _write_jsonl(spool: IO[bytes], file: IO[bytes], format: str) -> None:
    packer: Any = None
    if format == "jsonl.gz":
        packer = zlib.compressobj(_GZIP_LEVEL, wbits=zlib.MAX_WBITS | 16)  # its header has no name and no time
    elif format == "jsonl.zst":
        import zstandard

        packer = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    while block := spool.read(_BLOCK_BYTES):
        file.write(packer.compress(block) if packer else block)
    if packer:
        file.write(packer.flush())


def _write_csv(rows: Callable[[], Rows], file: IO[bytes], columns: Sequence[str]) -> None:
    names: dict[str, Any] = dict.fromkeys(columns)
    for row in rows():
        names.update(row)
    text = io.StringIO()
    text.write("\ufeff")  # without the mark, Excel reads the file in the system's code page
    writer = csv.writer(text)
    if names:
        writer.writerow(map(guard_formula, names))

    def flush() -> None:
        file.write(text.getvalue().encode("utf-8", "backslashreplace"))
        text.seek(0)
        text.truncate()

    for row in rows():
        writer.writerow([value if type(value) is float else _cell(value) for value in map(row.get, names)])
        if text.tell() > _BLOCK_BYTES:
            flush()
    flush()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return guard_formula(value) if isinstance(value, str) else dumps(value).decode()
