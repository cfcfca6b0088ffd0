"""A cache on disk for results that are slow to compute, such as parses."""

import hashlib
import logging
import os
import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylometry.runtime.cache import cache_folder, read_only_folders

_TABLE = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, checksum INTEGER NOT NULL, value BLOB NOT NULL)"
_LOCK_TIMEOUT_SECONDS = 120  # far longer than any one write of another process
_KEYS_PER_QUERY = 500  # old builds of SQLite take at most 999 parameters
_warned_about: set[Path] = set()


def cache_key(*parts: object) -> bytes:
    """Hash everything that a cached value depends on. The parts are strings, bytes, numbers and sequences of those."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


@dataclass(frozen=True)
class DiskCache:
    """Bytes stored under keys, in the file `NAME.sqlite` of the cache folder. Threads and processes may share it.

    Read-only cache folders are searched too. A file that cannot be used gives one warning and never an error.
    """

    name: str

    @property
    def path(self) -> Path:
        """The file that new values are written to."""
        return cache_folder() / f"{self.name}.sqlite"

    def stored_keys(self, keys: Sequence[bytes]) -> set[bytes]:
        """Return those of `keys` that have a value, without reading the values."""
        return {key for (key,) in self._select("key", keys)}

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the values of `keys`. Missing and damaged values are left out."""
        rows = self._select("key, checksum, CAST(value AS BLOB)", keys)
        return {key: value for key, checksum, value in rows if zlib.crc32(value) == checksum}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """Store the values, and replace any that have the same keys."""
        rows = [(key, zlib.crc32(value), value) for key, value in values.items()]
        try:
            with closing(sqlite3.connect(self.path, timeout=_LOCK_TIMEOUT_SECONDS)) as database, database:
                database.execute(_TABLE)
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            _warn_once(self.path, error)

    def _select(self, columns: str, keys: Sequence[bytes]) -> list[tuple[Any, ...]]:
        rows = []
        for path in filter(os.path.isfile, [*(folder / self.path.name for folder in read_only_folders()), self.path]):
            try:
                with closing(sqlite3.connect(path, timeout=_LOCK_TIMEOUT_SECONDS)) as database:
                    database.execute(_TABLE)  # another process may have made the file, but not yet the table
                    for first in range(0, len(keys), _KEYS_PER_QUERY):
                        chunk = keys[first : first + _KEYS_PER_QUERY]
                        query = f"SELECT {columns} FROM entries WHERE key IN ({','.join('?' * len(chunk))})"
                        rows += database.execute(query, chunk).fetchall()
            except sqlite3.Error as error:
                _warn_once(path, error)
        return rows


def _warn_once(path: Path, error: sqlite3.Error) -> None:
    if path not in _warned_about:
        _warned_about.add(path)
        logging.getLogger("stylometry").warning(
            "The cache %s cannot be used (%s), so the run continues without it. Delete it to start a new one.",
            path,
            error,
        )
