"""Finds repeated ids in a stream of any length."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from stylometry.errors import option

REMEMBERED_IDS = 1_000_000  # 8 MB of hashes; a later id is compared only with these and with its own chunk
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
            message = f"{REPEATS_NOTICE}, first %r. Every record is kept; {option('id_field')} picks another field."
            logging.getLogger("stylometry").warning(message, ids[order[repeated].min()])
        elif len(seen) < REMEMBERED_IDS:
            self._seen = np.insert(seen, places, hashes)
