"""Bytes on their way from a file to a format's reader, a chunk at a time."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO

from stylometry.io import limits
from stylometry.io.read.read_errors import Fault, record_too_large

CHUNK_BYTES = 1 << 18
HEAD_BYTES = 1 << 16  # enough to tell formats apart
_SPOOL_IN_MEMORY = 16 * limits.MIB


class Overlong(bytes):
    """The start of a line that is over the limit; the rest was dropped unread."""


class Stream:
    """Chunks that can be gone through once, with a look at their `head` beforehand."""

    def __init__(self, chunks: Iterable[bytes], name: str, file: IO[bytes] | None = None) -> None:
        self.name = name
        self.file = file  # the same bytes with random access, where that is to be had
        self.encoding: str | None = None  # set once the bytes were turned into UTF-8 from a known encoding
        self.noticed = False  # whether the user was told of a guess at the encoding
        self._rest = iter(chunks)
        self._error: Exception | None = None
        start = bytearray()
        try:
            while len(start) < HEAD_BYTES and (chunk := next(self._rest, None)) is not None:
                start += chunk
        except Exception as error:  # it waits its turn, so that the records before it are not lost
            self._error = error
        self._start = bytes(start)
        self.head = self._start[:HEAD_BYTES]

    def __iter__(self) -> Iterator[bytes]:
        yield self._start
        if self._error:
            raise self._error
        yield from self._rest

    def drop(self, count: int) -> None:
        """Leave out the first bytes."""
        self._start, self.head, self.file = self._start[count:], self.head[count:], None

    def whole(self) -> bytes:
        """All the bytes, as one record."""
        chunks, size = [], 0
        for chunk in self:
            size += len(chunk)
            if size > limits.MAX_RECORD_BYTES:
                raise record_too_large()
            chunks.append(chunk)
        return b"".join(chunks)

    def lines(self) -> Iterator[bytes]:
        """Lines with their endings, which may be LF, CRLF or CR."""
        return chain.from_iterable(self._line_lists())

    def _line_lists(self) -> Iterator[list[bytes]]:
        pieces: list[bytes] = []  # of the line that is not yet whole
        size = 0
        for chunk in _unsplit_line_ends(self):
            lines = chunk.splitlines(keepends=True)
            tail = b"" if chunk.endswith((b"\n", b"\r")) else lines.pop()
            if lines:
                lines[0] = _joined([*pieces, lines[0]], size + len(lines[0]))
                pieces, size = [], 0
                if len(chunk) > limits.MAX_RECORD_BYTES:
                    lines[1:] = [_joined([line], len(line)) for line in lines[1:]]
                yield lines
            if tail and size <= limits.MAX_RECORD_BYTES:
                pieces.append(tail)
                size += len(tail)
        if pieces:
            yield [_joined(pieces, size)]

    @contextmanager
    def seekable(self, limit: int | None = None) -> Iterator[IO[bytes]]:
        """For formats that are read from the end. A pipe or a compressed file is copied to a temporary one."""
        if self.file is not None:
            _check_size(self.file.seek(0, 2), limit)
            self.file.seek(0)
            yield self.file
            return
        with tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY) as copy:
            for chunk in self:
                copy.write(chunk)
                _check_size(copy.tell(), limit)
            copy.seek(0)
            yield copy


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk


def _unsplit_line_ends(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """No chunk is empty, and none ends between a CR and its LF."""
    held = b""
    for chunk in chunks:
        chunk = held + chunk
        held = b"\r" if chunk.endswith(b"\r") else b""
        if len(chunk) > len(held):
            yield chunk.removesuffix(held)
    if held:
        yield held


def _joined(pieces: list[bytes], size: int) -> bytes:
    return Overlong(b"".join(pieces[:2])[:HEAD_BYTES]) if size > limits.MAX_RECORD_BYTES else b"".join(pieces)


def _check_size(size: int, limit: int | None) -> None:
    if limit is not None and size > limit:
        raise Fault("too_large", f"larger than the limit of {limits.in_mib(limit)}; split it, or save it as text")
