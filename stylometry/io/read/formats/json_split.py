"""Cutting a JSON array into its items without parsing it, so that memory stays flat and one bad item spoils no more."""

import re
from collections.abc import Iterator

from stylometry.io import limits
from stylometry.io.read.read_errors import Fault, cut_off
from stylometry.io.read.streams import HEAD_BYTES, Overlong, Stream

_ITEM_START = re.compile(rb"[^\s,\x1a]")
_MARK = re.compile(rb'["{}\[\]]')
_BARE_END = re.compile(rb"[,\]\s]")
# A string cannot hold a line break, so one ends it: a lost quotation mark then does not invert the rest of the file.
_STRING_BODY = re.compile(rb'(?:[^"\\\n]++|\\.)*+', re.S)


class _Scanner:
    """Finds where one item ends, across any number of chunks."""

    def __init__(self, first: bytes) -> None:
        self.is_bare = first not in b'"{['
        self.depth = 0
        self.in_string = False
        self.escaped = False  # the chunk before ended in a backslash

    def end(self, chunk: bytes, at: int) -> int | None:
        if self.is_bare:
            match = _BARE_END.search(chunk, at)
            return match.start() if match else None
        while at < len(chunk):
            if self.in_string:
                at = _STRING_BODY.match(chunk, at + self.escaped).end()  # type: ignore[union-attr]
                self.escaped = chunk[at:] == b"\\" if at == len(chunk) - 1 else False
                if at == len(chunk) or self.escaped:
                    return None
                at, self.in_string = at + 1, False
            elif match := _MARK.search(chunk, at):
                at, self.in_string = match.end(), match[0] == b'"'
                self.depth += 0 if self.in_string else 1 if match[0] in b"{[" else -1
            else:
                return None
            if self.depth == 0 and not self.in_string:
                return at
        return None


def split_values(stream: Stream) -> Iterator[tuple[int, bytes | Fault]]:
    """The line and the bytes of each item of an outermost array, and of each value that is outside any."""
    in_array, line, first_line = False, 1, 1
    scanner = None
    item = bytearray()
    for chunk in stream:
        at = 0
        while at < len(chunk):
            if scanner is None:
                match = _ITEM_START.search(chunk, at)
                start = match.start() if match else len(chunk)
                line += chunk.count(b"\n", at, start)
                if not match:
                    break
                if match[0] == b"]" or (match[0] == b"[" and not in_array):
                    at, in_array = match.end(), match[0] == b"["
                    continue
                scanner, at, first_line = _Scanner(match[0]), start, line
            end = scanner.end(chunk, at)
            piece = chunk[at:end]
            line += piece.count(b"\n")
            at += len(piece)
            if len(item) <= limits.MAX_RECORD_BYTES:
                item += piece
            if end is not None:
                yield first_line, Overlong(item[:HEAD_BYTES]) if len(item) > limits.MAX_RECORD_BYTES else bytes(item)
                scanner, item = None, bytearray()
    if scanner is not None:
        yield first_line, Fault("truncated", "the file ends inside this record: it is cut off, or a bracket is missing")
    elif in_array:
        yield line, cut_off()
