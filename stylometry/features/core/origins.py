"""Which training text each text of a batch was made from.

A model file holds only words and phrases that occur in texts of two origins, so that it gives no single text away.
The crops and copies of a text have one origin.
"""

from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Batch

NO_ORIGIN = -1  # of a text that training has put together from several others


def origins_of(batches: Sequence[Batch]) -> list[np.ndarray]:
    """The `origins` of each batch. Where they are not set, each text is its own."""
    firsts = np.cumsum([0, *map(len, batches)])
    return [
        first + np.arange(len(batch)) if batch.origins is None else batch.origins
        for first, batch in zip(firsts, batches, strict=False)
    ]


def shared_types(batches: Sequence[Batch]) -> np.ndarray:
    """The hashes of the tokens that occur in texts of two origins."""
    hashes = np.unique(np.concatenate([batch.tokens.type_hashes for batch in batches]))
    lowest, highest = np.full(len(hashes), np.iinfo(np.int64).max), np.full(len(hashes), NO_ORIGIN)
    for batch, origins in zip(batches, origins_of(batches), strict=True):
        tokens = batch.tokens
        of_tokens = np.repeat(origins, np.diff(tokens.token_starts))
        counts = of_tokens != NO_ORIGIN
        types = np.searchsorted(hashes, tokens.type_hashes)[tokens.type_ids[counts]]
        np.minimum.at(lowest, types, of_tokens[counts])
        np.maximum.at(highest, types, of_tokens[counts])
    return hashes[lowest < highest]
