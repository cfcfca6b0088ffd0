"""The one reader behind every command: from a file in any format to records."""

import io
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from itertools import chain
from typing import IO, Any, cast

from stylometry.errors import StylometryError
from stylometry.io.escaping import printable
from stylometry.io.paths import PathLike, filesystem, is_url
from stylometry.io.read import file_types
from stylometry.io.read.compression import unpack
from stylometry.io.read.decoding import as_utf8
from stylometry.io.read.fields import bad_record, document_record, row_records
from stylometry.io.read.formats.delimited import is_table
from stylometry.io.read.read_errors import Fault, FieldFault, as_fault
from stylometry.io.read.records import ReadOptions, Record
from stylometry.io.read.sources import STDIN, Source, find_sources
from stylometry.io.read.streams import Stream, chunks_of

log = logging.getLogger("stylometry")

_MAX_COMPRESSIONS = 2  # a download is sometimes packed a second time; a file that unpacks to itself never ends


def read(
    paths: PathLike | Iterable[PathLike],
    *,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
) -> Iterator[Record]:
    """The records in files, folders, globs, URLs or `-`, lazily and in order.

    Each has `id`, `text`, `fields` and `place`. One that cannot be read has the text None, and `error` and
    `error_code` say why. A path that does not exist raises StylometryError at once.
    """
    options = ReadOptions(text_field, id_field, encoding)
    return chain.from_iterable(read_source(source, options) for source in find_sources(paths))


def read_source(
    source: Source, options: ReadOptions, on_bytes: Callable[[int], None] | None = None
) -> Iterator[Record]:
    """The records of one file. `on_bytes` gets each step forward in it; the steps add up to `source.size`."""
    name = source.name or source.path
    try:
        with _open(source) as file:
            meter = _Meter(file, source.size, on_bytes)
            metered = cast(IO[bytes], meter)
            stream = Stream(chunks_of(metered), name, metered if source.size and file.seekable() else None)
            yield from _records(stream, source.relative, options)
            meter.advance(source.size)
    except _Interruption as interruption:
        raise interruption.args[0] from None
    except Exception as error:
        if isinstance(error, FieldFault) and source.alone:
            raise StylometryError(printable(f"{name}: {error}")) from None
        yield bad_record(source.relative, name, as_fault(error))


def _open(source: Source) -> AbstractContextManager[IO[bytes]]:
    if source.path == STDIN:
        return nullcontext(sys.stdin.buffer)
    if is_url(source.path):
        fs, path = filesystem(source.path)
        return fs.open(path, "rb")
    return open(source.path, "rb")


def _records(stream: Stream, relative: str, options: ReadOptions, in_archive: bool = False) -> Iterator[Record]:
    kind, stream = _identify(stream, relative, options)
    if kind != "zip":
        yield from _read_as(kind, stream, relative, options)
        return
    from stylometry.io.read.formats import archive, office

    with stream.seekable() as file:
        stream = Stream([], stream.name, file)
        if office_kind := office.kind_of(file, file_types.by_name(relative)):
            yield from _read_as(office_kind, stream, relative, options)
            return
        if in_archive:
            raise Fault("unsupported_format", "an archive inside an archive; unpack the outer one first")
        for member, chunks in archive.members(file, stream.name):
            name, inner = f"{stream.name}/{member}", f"{relative}/{member}"
            try:
                yield from _records(Stream(chunks, name), inner, options, in_archive=True)
            except Exception as error:
                yield bad_record(inner, name, as_fault(error))


def _identify(stream: Stream, relative: str, options: ReadOptions) -> tuple[str, Stream]:
    """The format, and the stream as its reader wants it: unpacked, and for a text format in UTF-8."""
    kind = file_types.by_signature(stream.head)
    for _ in range(_MAX_COMPRESSIONS):
        if kind in ("gzip", "zstd"):
            stream = Stream(unpack(stream, kind), stream.name)
            kind = file_types.by_signature(stream.head)
    if kind in ("gzip", "zstd"):
        raise Fault("unsupported_format", "compressed over and over; unpack it first")
    promised = file_types.by_name(relative)
    if kind or promised in file_types.BINARY:
        return kind or ("zip" if promised in file_types.ZIPPED else str(promised)), stream
    stream = as_utf8(stream, options.encoding)
    kind = file_types.by_content(stream.head, promised)
    if kind in (None, "text"):
        kind = "delimited" if is_table(stream.head, options, is_nameless=kind is None) else "text"
    return str(kind), stream


def _read_as(kind: str, stream: Stream, relative: str, options: ReadOptions) -> Iterator[Record]:
    module = import_module(f"stylometry.io.read.formats.{'json' if kind == 'jsonl' else kind}")
    if hasattr(module, "read_text"):
        yield document_record(module.read_text(stream), stream.name, relative)
        return
    rows = module.read_rows(stream, options)
    records = row_records(rows, stream.name, relative, options, has_blanks=kind in ("delimited", "xlsx"))
    if first := next(records, None):
        yield first
        yield from records
    else:
        log.warning("%s holds no records", printable(stream.name))


class _Interruption(BaseException):
    """Carries an exception of the caller's own callback past the handlers that make bad records."""


class _Meter(io.RawIOBase):
    """A file that reports how much of it has been read, whoever reads it and in whatever order."""

    def __init__(self, file: IO[bytes], size: int, on_bytes: Callable[[int], None] | None) -> None:
        self._file, self._on_bytes = file, on_bytes
        self._left = size or sys.maxsize

    def advance(self, count: int) -> None:
        count = min(count, self._left)
        self._left -= count
        if count and self._on_bytes:
            try:
                self._on_bytes(count)
            except Exception as error:
                raise _Interruption(error) from None

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.advance(len(data))
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
