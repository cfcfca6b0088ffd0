"""Parses kept on disk, in one SQLite file that several processes may share."""

import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylometry.syntax.parses import BEGIN, END, WIDTH, Parse

FILE_NAME = "parses-1.sqlite"  # the number changes with the format of a row
_BUSY_SECONDS = 120
_KEYS_A_QUERY = 500  # old SQLite builds take 999 parameters at most
_reported: set[Path] = set()


@dataclass(frozen=True)
class ParseStore:
    """A store that cannot be read or written costs time, never the run."""

    path: Path
    parser: str  # what made the parses; part of each key

    def key(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self.parser}\0{text}".encode("utf-8", "surrogatepass"), digest_size=16).digest()

    def known(self, keys: Sequence[bytes]) -> set[bytes]:
        return {key for (key,) in self._select("key", keys)}

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Parse]:
        found = {}
        for key, packed in self._select("key, parse", keys):
            try:
                found[key] = unpack(packed)
            except zlib.error:
                continue  # a damaged row is parsed again and replaced
        return found

    def put(self, packed: Mapping[bytes, bytes]) -> None:
        try:
            with self._connected() as database:
                database.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", packed.items())
        except sqlite3.Error as error:
            self._report(error)

    def _select(self, columns: str, keys: Sequence[bytes]) -> list[tuple[bytes, ...]]:
        rows = []
        try:
            with self._connected() as database:
                for first in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[first : first + _KEYS_A_QUERY]
                    query = f"SELECT {columns} FROM parses WHERE key IN ({','.join('?' * len(some))})"
                    rows += database.execute(query, some).fetchall()
        except sqlite3.Error as error:
            self._report(error)
        return rows

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, parse BLOB NOT NULL)")
            yield database

    def _report(self, error: sqlite3.Error) -> None:
        if self.path not in _reported:
            _reported.add(self.path)
            logging.getLogger("stylometry").warning(
                "Going on without cached parses (%s): delete %s to start them afresh.", error, self.path
            )


def pack(parse: Parse) -> bytes:
    """Offsets become gaps and lengths, and like bytes are put side by side, so that they compress well."""
    table = parse.table.astype("<i4")
    table[:, END] -= parse.table[:, BEGIN]
    table[1:, BEGIN] -= parse.table[:-1, END]
    folded = ((table << 1) ^ (table >> 31)).astype("<i4")  # small negative numbers get zero high bytes too
    return zlib.compress(json.dumps(parse.names).encode() + b"\n" + folded.view(np.uint8).T.tobytes())


def unpack(packed: bytes) -> Parse:
    names, _, planes = zlib.decompress(packed).partition(b"\n")
    folded = np.frombuffer(planes, np.uint8).reshape(4 * WIDTH, -1).T.copy().view("<i4")
    table = ((folded >> 1) ^ -(folded & 1)).astype(np.int32, copy=False)
    ends = np.cumsum(table[:, BEGIN] + table[:, END])
    table[:, BEGIN] = ends - table[:, END]
    table[:, END] = ends
    return Parse(table, tuple(json.loads(names)))
