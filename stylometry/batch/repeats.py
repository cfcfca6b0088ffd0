"""Noticing repeated ids in a stream of any length."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

# 8 MB of hashes. A later id is compared with these and with the rest of its own chunk.
REMEMBERED_IDS = 1_000_000
REPEATS_NOTICE = "Some ids are repeated"


class RepeatedIds:
    """Warns once, at the first id that was seen before."""

    def __init__(self) -> None:
        self._seen: np.ndarray | None = np.empty(0, np.int64)  # sorted; None once the warning is given

    def check(self, ids: Sequence[Any]) -> None:
        seen = self._seen
        if seen is None or not ids:
            return
        hashes = np.array([hash(repr(id_)) for id_ in ids], np.int64)
        order = np.argsort(hashes, kind="stable")
        hashes = hashes[order]
        places = np.searchsorted(seen, hashes)
        repeated = np.append(False, hashes[1:] == hashes[:-1])
        if len(seen):
            repeated |= seen[np.minimum(places, len(seen) - 1)] == hashes
        if repeated.any():
            self._seen = None
            logging.getLogger("stylometry").warning(
                "%s, first %r. Every record is kept; --id-field picks another field.",
                REPEATS_NOTICE,
                ids[order[repeated].min()],
            )
        elif len(seen) < REMEMBERED_IDS:
            self._seen = np.insert(seen, places, hashes)
