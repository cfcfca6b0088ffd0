"""The answers that a run has worked out so far, kept so that `--resume` need not work them out again.

A resumed run reads its input and writes its output from the start, and takes each chunk's answer from here while
they last. So the output is that of an unbroken run in every format, compressed or not.
"""

import json
import logging
import struct
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from stylometry.errors import StylometryError

_ENTRY = struct.Struct("<QII")  # the answer's length, its checksum, the checksum of the texts that it answers


def checksum(texts: Sequence[str]) -> int:
    value = 0
    for text in texts:  # one by one, since a single wide character would slow the encoding of all
        value = zlib.crc32(b"\0", zlib.crc32(text.encode("utf-8", "surrogatepass"), value))
    return value


def first_change(before: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """The name of a setting that differs, where `before` has been through JSON."""
    return next((name for name, value in json.loads(json.dumps(now)).items() if before.get(name) != value), None)


class Journal:
    """A line of JSON that describes the run, then one entry a chunk. The file appears with its first entry.

    `describe` maps names that a message can use ("the input", "--fpr") to JSON values.
    """

    def __init__(self, path: Path, output: str, describe: Callable[[], Mapping[str, Any]], *, resume: bool) -> None:
        self._path, self._output, self._describe = path, output, describe
        self._old: BinaryIO | None = None
        self._new: BinaryIO | None = None
        self._whole = 0  # bytes of the file that are known to be sound
        if not path.exists():
            return
        if resume:
            self._take_up()
        else:
            logging.getLogger("stylometry").info("Starting %s afresh; --resume takes up a stopped run.", output)
            path.unlink(missing_ok=True)

    def _take_up(self) -> None:
        with self._path.open("rb") as file:
            line = file.readline()
        try:
            before = dict(json.loads(line)) if line.endswith(b"\n") else None
        except (ValueError, TypeError):
            before = None
        if before is None:  # killed while writing that line
            return
        if changed := first_change(before, self._describe()):
            raise self._refusal(changed)
        logging.getLogger("stylometry").info("Resuming %s.", self._output)
        self._old = self._path.open("rb")
        self._whole = self._old.seek(len(line))

    def _refusal(self, changed: str) -> StylometryError:
        return StylometryError(
            f"Cannot resume {self._output}: {changed} has changed since the run was stopped. "
            "Put it back, or leave out --resume to start afresh."
        )

    def recall(self, key: int) -> bytes | None:
        """The next answer of the stopped run, or None once there are no more."""
        if self._old is None:
            return None
        head = self._old.read(_ENTRY.size)
        if len(head) == _ENTRY.size:
            length, expected, answered = _ENTRY.unpack(head)
            # A power cut can leave zeros or rubbish at the end, which is worked out again like the rest.
            if 0 < length <= self._path.stat().st_size and zlib.crc32(answer := self._old.read(length)) == expected:
                if answered != key:
                    raise self._refusal("the input")
                self._whole = self._old.tell()
                return answer
        self._old.close()
        self._old = None
        return None

    def add(self, key: int, answer: bytes) -> None:
        if self._new is None:
            self._new = self._path.open("r+b" if self._whole else "wb")
            self._new.truncate(self._new.seek(self._whole))
            if not self._whole:
                self._new.write(json.dumps(self._describe()).encode() + b"\n")
        self._new.write(_ENTRY.pack(len(answer), zlib.crc32(answer), key))
        self._new.write(answer)
        self._new.flush()

    def close(self) -> None:
        for file in (self._old, self._new):
            if file is not None:
                with suppress(OSError):  # a full disk has been reported by `add`
                    file.close()
        self._old = self._new = None

    def discard(self) -> None:
        self.close()
        self._path.unlink(missing_ok=True)
