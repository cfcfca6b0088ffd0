"""The files in a ZIP archive. One that is cut off has lost its index, and is read from the front instead."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from stylometry.io import limits
from stylometry.io.read import file_types
from stylometry.io.read.read_errors import Fault, archive_too_large, cut_off
from stylometry.io.read.sources import report_skipped
from stylometry.io.read.streams import CHUNK_BYTES, chunks_of

Member = tuple[str, Iterator[bytes]]

_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_HEADER_MARK = b"PK\x03\x04"
_ENCRYPTED, _SIZES_FOLLOW, _UTF8_NAME = 0x1, 0x8, 0x800
_LONGEST_DESCRIPTOR = 24
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the others with no bound on memory


def open_whole(file: IO[bytes]) -> zipfile.ZipFile | None:
    """The archive, or None if its index is missing."""
    with suppress(zipfile.BadZipFile):
        archive = zipfile.ZipFile(file)
        # A cut just after a packed DOCX leaves that file's index at the end, which describes other offsets.
        if min((member.header_offset for member in archive.infolist()), default=0) == 0:
            return archive
    return None


def check_member(flags: int, method: int) -> None:
    if flags & _ENCRYPTED:
        raise Fault("encrypted", "protected by a password; unpack it first")
    if method not in _METHODS:
        raise Fault("unsupported_format", "packed by a method other than deflate; unpack it first")


def members(file: IO[bytes], name: str) -> Iterator[Member]:
    """The path and the bytes of each file, chosen and sorted as in a folder."""
    packed = file.seek(0, 2)
    archive = open_whole(file)
    skipped, count = [], 0
    try:
        for path, chunks in _indexed(archive, packed) if archive else _from_the_front(file, packed):
            parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "..")]
            if path.endswith(("/", "\\")) or not parts or any(map(file_types.is_hidden, parts)):
                continue
            if file_types.is_readable(parts[-1]):
                count += 1
                yield "/".join(parts), chunks
            else:
                skipped.append(f"{name}/{path}")
    finally:
        report_skipped(skipped)
    if not count:
        raise Fault("unsupported_format", "the archive holds no file of a kind that is read; check its contents")


def _indexed(archive: zipfile.ZipFile, packed: int) -> Iterator[Member]:
    if limits.is_bomb(packed, sum(member.file_size for member in archive.infolist())):
        raise archive_too_large()

    def chunks(member: zipfile.ZipInfo) -> Iterator[bytes]:
        check_member(member.flag_bits, member.compress_type)
        with archive.open(member) as file:
            yield from chunks_of(file)

    named = [
        (
            member.filename if member.flag_bits & _UTF8_NAME else _name(member.filename.encode("cp437", "replace")),
            member,
        )
        for member in archive.infolist()
    ]
    for path, member in sorted(named, key=lambda pair: pair[0].split("/")):
        yield path, chunks(member)


def _name(raw: bytes) -> str:
    """macOS writes UTF-8 without saying so."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp437")


def _from_the_front(file: IO[bytes], packed: int) -> Iterator[Member]:
    """Each member is gone through twice: to find its end, and then for its reader."""
    at = unpacked = 0
    while True:
        file.seek(at)
        window = file.read(_LONGEST_DESCRIPTOR + _HEADER.size)
        skip = window.find(_HEADER_MARK)
        if at == 0 and skip != 0:
            raise Fault("unreadable", "not a ZIP archive, despite its name; check the file")
        if skip < 0 or len(window) < skip + _HEADER.size:
            raise cut_off()
        _, flags, method, _, size, _, name_size, extra_size = _HEADER.unpack_from(window, skip)
        check_member(flags, method)
        file.seek(at + skip + _HEADER.size)
        path = _name(file.read(name_size))
        start = at + skip + _HEADER.size + name_size + extra_size
        if method == zipfile.ZIP_STORED and flags & _SIZES_FOLLOW and not size and not path.endswith("/"):
            raise cut_off()  # only the lost index knew where this member ends
        is_whole = False
        with suppress(Fault, zlib.error):
            for chunk in _unpacked(file, start, method, size):
                if limits.is_bomb(packed, unpacked := unpacked + len(chunk)):
                    break
            else:
                at, is_whole = file.tell(), True
        if limits.is_bomb(packed, unpacked):
            raise archive_too_large()
        if not is_whole and not (file_types.is_readable(path) and not any(map(file_types.is_hidden, path.split("/")))):
            raise cut_off()
        yield path, _unpacked(file, start, method, size)
        if not is_whole:
            return  # the member's own reader has met the cut, and said so


def _unpacked(file: IO[bytes], start: int, method: int, size: int) -> Iterator[bytes]:
    """Leaves `file` at the member's end."""
    file.seek(start)
    if method == zipfile.ZIP_STORED:
        while size and (chunk := file.read(min(size, CHUNK_BYTES))):
            size -= len(chunk)
            yield chunk
        if size:
            raise cut_off()
        return
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        data = inflater.unconsumed_tail or file.read(CHUNK_BYTES)
        chunk = inflater.decompress(data, CHUNK_BYTES)
        if not data and not chunk and not inflater.eof:
            raise cut_off()
        yield chunk
    file.seek(-len(inflater.unused_data), 1)
