"""Unpacking gzip and zstd in bounded memory. A cut-off file gives all that it holds, and then a fault."""

import zlib
from collections.abc import Iterable, Iterator

from stylometry.io import limits
from stylometry.io.read.read_errors import archive_too_large, cut_off
from stylometry.io.read.streams import CHUNK_BYTES

# zstandard cannot cap its output, so its input is rationed: this much unpacks to 64 MiB at the very most.
_ZSTD_SIP = 2048


def unpack(chunks: Iterable[bytes], kind: str) -> Iterator[bytes]:
    packed = unpacked = 0

    def counted() -> Iterator[bytes]:
        nonlocal packed
        for chunk in chunks:
            packed += len(chunk)
            yield chunk

    for chunk in _gunzip(counted()) if kind == "gzip" else _unzstd(counted()):
        unpacked += len(chunk)
        if limits.is_bomb(packed, unpacked):
            raise archive_too_large()
        for start in range(0, len(chunk), CHUNK_BYTES):
            yield chunk[start : start + CHUNK_BYTES]


def _gunzip(chunks: Iterable[bytes]) -> Iterator[bytes]:
    member = None
    for data in chunks:
        while data:
            if member is None:
                if not (data := data.lstrip(b"\0")):  # padding between members is allowed
                    break
                member = zlib.decompressobj(zlib.MAX_WBITS | 16)
            yield member.decompress(data, CHUNK_BYTES)
            data = member.unconsumed_tail
            if member.eof:
                data, member = member.unused_data, None
    if member is not None:
        yield member.flush()
        raise cut_off()


def _unzstd(chunks: Iterable[bytes]) -> Iterator[bytes]:
    import zstandard

    decompressor = zstandard.ZstdDecompressor(max_window_size=limits.MAX_ZSTD_WINDOW)
    frame = None
    for chunk in chunks:
        for start in range(0, len(chunk), _ZSTD_SIP):
            data = chunk[start : start + _ZSTD_SIP]
            while data:
                frame = frame or decompressor.decompressobj()
                yield frame.decompress(data)
                data = b""
                if frame.eof:
                    data, frame = frame.unused_data, None
    if frame is not None:
        raise cut_off()
