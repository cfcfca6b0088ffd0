"""Bytes to text: by byte-order mark, then `--encoding`, then strict UTF-8, then Windows-1252 with a notice.

Statistical guessing is left out on purpose: it misreads English text in Windows-1252 too often.
"""

import codecs
import logging
import re
from collections.abc import Iterator

from stylometry.io.escaping import printable
from stylometry.io.read.read_errors import Fault
from stylometry.io.read.streams import Stream

log = logging.getLogger("stylometry")

_MARKS = {  # UTF-32's little-endian mark starts like UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Windows gives the five bytes that its code page leaves undefined their Latin-1 values.
_WINDOWS = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_STRAY_TO_WINDOWS = {0xDC00 + byte: _WINDOWS[byte] for byte in range(128, 256)}
_STRAY = re.compile("[\udc80-\udcff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

# An undecodable byte becomes a lone surrogate, which no valid UTF-8 holds: it spoils its own record and no other.
_SPOIL = "stylometry.spoil"
codecs.register_error(_SPOIL, lambda error: ("\udcff", error.end))  # type: ignore[attr-defined]


def as_utf8(stream: Stream, encoding: str | None) -> Stream:
    """The stream without its byte-order mark, and recoded if its encoding is known. `decode` does the rest."""
    if stream.head.startswith(codecs.BOM_UTF8):
        stream.drop(len(codecs.BOM_UTF8))
        return stream
    marked = next((name for mark, name in _MARKS.items() if stream.head.startswith(mark)), None)
    if encoding and codecs.lookup(encoding).name == "utf-16":
        encoding = _unmarked_utf16(stream.head) or "utf-16-le"
    encoding = marked or encoding or _unmarked_utf16(stream.head)
    if encoding is None:
        return stream
    recoded = Stream(_recoded(stream, encoding), stream.name)
    recoded.encoding = encoding
    return recoded


def _unmarked_utf16(head: bytes) -> str | None:
    """In the Latin alphabet every other byte is zero."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 10 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _recoded(stream: Stream, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)(_SPOIL)
    for chunk in stream:
        yield decoder.decode(chunk).encode("utf-8", "surrogatepass")
    yield decoder.decode(b"", final=True).encode("utf-8", "surrogatepass")


def decode(data: bytes, stream: Stream) -> str:
    """One record or line of a stream that has been through `as_utf8`."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        if stream.encoding:
            raise bad_encoding(stream) from None
    if not stream.noticed:
        stream.noticed = True
        log.warning("%s is not UTF-8; read as Windows-1252 (--encoding names another)", printable(stream.name))
    text = data.decode("utf-8", "surrogateescape")
    strays = _STRAY.subn("", text)[1]
    if len(text) - len(text.encode("ascii", "ignore")) >= 2 * strays:
        return text.translate(_STRAY_TO_WINDOWS)  # mostly UTF-8, with something pasted in
    return codecs.charmap_decode(data, "strict", _WINDOWS)[0]  # type: ignore[arg-type]


def bad_encoding(stream: Stream) -> Fault:
    return Fault("bad_encoding", f"not valid {stream.encoding}; name the right encoding with --encoding")


def without_surrogates(text: str) -> str:
    """Half of a surrogate pair cannot be encoded. One character stands in for it, so offsets hold."""
    if text.isascii():
        return text
    try:
        text.encode("utf-16-le")  # many times faster than searching
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
