"""Look n-grams up with one probe each, in a perfect hash table (PTHash; Pibiri and Trani, 2021).

A term's key is 40 bits of its hash, rolled backwards from its last symbol. Its low bits name a bucket, and the bucket's
pilot is chosen so that no two keys share a slot. The table is nearly full, and so stays near the processor.
"""

from typing import NamedTuple

import numpy as np

from stylometry.errors import StylometryError
from stylometry.runtime.jit import kernel
from stylometry.text.hashing import mix, starts_of

SEED = np.uint64(0x5851F42D4C957F2D)
INDEX_BITS = np.uint64(24)
_INDEX_MASK = np.uint64((1 << 24) - 1)
_FULLEST = 0.95  # beyond this, the search for the last pilots grows long
_SLOTS_A_BUCKET = 4
_PILOTS = 1 << 16
_HUGE_PAGE = 1 << 21  # bytes


class TermTable(NamedTuple):
    entries: np.ndarray  # uint64 [slots]: a key above its term's index + 1, or 0
    pilots: np.ndarray  # uint16 [buckets]
    shift: np.uint64  # leaves of 64 bits those that number a slot


def term_table(keys: np.ndarray) -> TermTable:
    fewest_bits = max(int(len(keys) / _FULLEST), 16).bit_length()
    for bits in range(fewest_bits, fewest_bits + 3):
        pilots = np.zeros((1 << bits) // _SLOTS_A_BUCKET, np.uint16)
        table = TermTable(_empty_entries(1 << bits), pilots, np.uint64(64 - bits))
        buckets = (keys % len(pilots)).astype(np.int32)
        sizes = np.bincount(buckets, minlength=len(pilots))
        if _fill(table, keys, np.argsort(buckets), starts_of(sizes), np.argsort(-sizes)):
            return table
    raise StylometryError("A vocabulary of the model repeats its terms. Copy or train the model again.")


def _empty_entries(slots: int) -> np.ndarray:
    """On a huge page, which NumPy asks for in a large array, scattered look-ups need no page walks."""
    if 8 * slots < _HUGE_PAGE // 8:
        return np.zeros(slots, np.uint64)
    room = np.zeros(8 * slots + 2 * _HUGE_PAGE, np.uint8)
    return room[-room.ctypes.data % _HUGE_PAGE :][: 8 * slots].view(np.uint64)


@kernel
def _slot(key: np.uint64, pilot: int, shift: np.uint64) -> np.uint64:
    return ((key ^ np.uint64(pilot) * SEED) * SEED) >> shift


@kernel
def _fill(table: TermTable, keys: np.ndarray, members: np.ndarray, starts: np.ndarray, order: np.ndarray) -> bool:
    """Give each bucket in `order` the first pilot that sends all its `members` to free slots."""
    entries, pilots, shift = table
    for bucket in order:
        first, stop = starts[bucket], starts[bucket + 1]
        for pilot in range(_PILOTS):
            placed = first
            while placed < stop:
                term = members[placed]
                slot = _slot(keys[term], pilot, shift)
                if entries[slot]:
                    break
                entries[slot] = keys[term] << INDEX_BITS | np.uint64(term + 1)
                placed += 1
            if placed == stop:
                pilots[bucket] = pilot
                break
            for i in range(first, placed):
                entries[_slot(keys[members[i]], pilot, shift)] = 0
        else:
            return False
    return True


@kernel
def find_terms(table: TermTable, symbols: np.ndarray, starts: np.ndarray, shortest: int, longest: int) -> np.ndarray:
    entries, pilots, shift = table
    found, mask = np.empty((len(symbols), longest - shortest + 1), np.int32), np.uint64(len(pilots) - 1)
    states, probes = np.empty(len(symbols), np.uint64), np.empty(len(symbols), np.uint64)
    for text in range(len(starts) - 1):
        own, rows = symbols[starts[text] : starts[text + 1]], found[starts[text] : starts[text + 1]]
        states[: len(own)] = SEED
        for back in range(longest):
            column, ends = back + 1 - shortest, states[back : len(own)]
            for i in range(len(ends)):
                ends[i] = mix(ends[i], own[i])
            if column < 0:
                continue
            rows[:back, column] = -1
            terms = rows[back:, column]
            for i in range(len(ends)):
                key = ends[i] >> INDEX_BITS
                probes[i] = _slot(key, pilots[key & mask], shift)
            for i in range(len(ends)):  # in a loop so short, the processor waits for many slots at once
                probes[i] = entries[probes[i]]
            for i in range(len(ends)):
                index = probes[i] ^ (ends[i] & ~_INDEX_MASK)
                terms[i] = np.int32(index * np.uint64(index <= _INDEX_MASK)) - 1
    return found
