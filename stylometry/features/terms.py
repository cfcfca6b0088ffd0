"""A pruned vocabulary of the n-grams of a stream, and look-ups in it.

A term is known by 40 bits of its hash, rolled backwards from its last symbol. A slot of the table holds those bits
above the term's index + 1.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.base import Stream
from stylometry.jit import kernel
from stylometry.text.hashing import mix

_INDEX_BITS = np.uint64(24)
_INDEX_MASK = np.uint64((1 << 24) - 1)
SEED = np.uint64(0x5851F42D4C957F2D)
_MOST_MOVES = 500
_HUGE_PAGE = 1 << 21  # bytes
_MOST_COUNTERS = 1 << 25
_CANDIDATES = 2  # rough counts let this many times the wanted number of terms through to the exact count


class Vocabulary:
    def __init__(self, keys: np.ndarray, orders: Sequence[int], names: Sequence[str] = ()) -> None:
        self.keys, self.names = keys, names
        self.shortest, self.longest = orders

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def table(self) -> np.ndarray:
        for doublings in range(5):
            table = _empty_table(_slots(int(2.1 * len(self.keys))) << doublings)
            if _fill(self.keys, table):
                return table
        raise StylometryError("A vocabulary of the model repeats its terms. Copy or train the model again.")

    def find(self, stream: Stream) -> np.ndarray:
        """int32 [positions, orders]: the term of each length that ends at each position, or -1."""
        return _find(self.table, stream.symbols, stream.starts, self.shortest, self.longest)

    def state(self) -> dict[str, Any]:
        return {"keys": self.keys, "orders": [self.shortest, self.longest], "names": self.names}

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> Self:
        return cls(state["keys"].astype(np.uint64), state["orders"], state["names"])

    @classmethod
    def fit(
        cls, streams: Sequence[Stream], orders: Sequence[int], terms: int, *, named: bool = True
    ) -> tuple[Self, np.ndarray]:
        """The `terms` n-grams found in most texts, but in at least two, and the number of texts that hold each."""
        shortest, longest = orders
        positions = sum(len(stream.symbols) for stream in streams) * (longest - shortest + 1)
        counters = np.zeros(min(_slots(2 * positions), _MOST_COUNTERS), np.uint8)
        for stream in streams:
            _count_roughly(stream.symbols, stream.starts, shortest, longest, counters)
        at_least = np.cumsum(np.bincount(counters, minlength=256)[::-1])[::-1]
        cutoff = max(2, int(np.count_nonzero(at_least >= _CANDIDATES * terms)) - 1)
        slots = _slots(8 * int(at_least[cutoff]))
        keys, seen = np.zeros(slots, np.uint64), np.zeros((slots, 5), np.int32)
        first_text = 1
        for number, stream in enumerate(streams):
            arrays = stream.symbols, stream.starts, counters, keys, seen
            _count_exactly(*arrays, shortest, longest, cutoff, number, first_text)
            first_text += len(stream.starts) - 1
        found = np.flatnonzero(seen[:, 0] >= 2)
        # Among equals the shorter go first, so that the parts of a term are terms too.
        best = found[np.lexsort((keys[found], seen[found, 2], -seen[found, 0]))[:terms]]
        places = seen[best, 2:].tolist() if named else []
        names = [streams[number].name(last + 1 - length, last + 1) for length, number, last in places]
        return cls(keys[best], orders, names), seen[best, 0]


def _empty_table(slots: int) -> np.ndarray:
    """On a huge page, which NumPy asks for in a large array, scattered look-ups need no page walks."""
    if 8 * slots < _HUGE_PAGE // 8:
        return np.zeros(slots, np.uint64)
    room = np.zeros(8 * slots + 2 * _HUGE_PAGE, np.uint8)
    return room[-room.ctypes.data % _HUGE_PAGE :][: 8 * slots].view(np.uint64)


def _slots(least: int) -> int:
    return 1 << max(least, 16).bit_length()


@kernel
def _homes(key: np.uint64, mask: np.uint64) -> tuple[np.uint64, np.uint64]:
    return key & mask, ((key * SEED) >> np.uint64(32)) & mask


@kernel
def _fill(keys: np.ndarray, table: np.ndarray) -> bool:
    """Cuckoo hashing: a term that finds its slot taken sends the tenant to that one's other home."""
    mask = np.uint64(len(table) - 1)
    for index in range(len(keys)):
        entry, slot = (keys[index] << _INDEX_BITS) | np.uint64(index + 1), keys[index] & mask
        for _ in range(_MOST_MOVES):
            entry, table[slot] = table[slot], entry
            if entry == 0:
                break
            first, second = _homes(entry >> _INDEX_BITS, mask)
            slot = second if slot == first else first
        if entry != 0:
            return False
    return True


@kernel
def _find(table: np.ndarray, symbols: np.ndarray, starts: np.ndarray, shortest: int, longest: int) -> np.ndarray:
    found, mask = np.empty((len(symbols), longest - shortest + 1), np.int32), np.uint64(len(table) - 1)
    states = np.empty(len(symbols), np.uint64)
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
            # Without a branch, the processor waits for many slots at once.
            for i in range(len(ends)):
                key = ends[i] >> _INDEX_BITS
                first, second = _homes(key, mask)
                one, other = table[first], table[second]
                entry = one * np.uint64(one >> _INDEX_BITS == key) | other * np.uint64(other >> _INDEX_BITS == key)
                terms[i] = np.int32(entry & _INDEX_MASK) - 1
    return found


@kernel
def _count_roughly(symbols: np.ndarray, starts: np.ndarray, shortest: int, longest: int, counters: np.ndarray) -> None:
    mask = np.uint64(len(counters) - 1)
    for text in range(len(starts) - 1):
        for i in range(starts[text], starts[text + 1]):
            state = SEED
            for length in range(1, min(longest, i + 1 - starts[text]) + 1):
                state = mix(state, symbols[i + 1 - length])
                if length >= shortest and counters[state & mask] < 255:
                    counters[state & mask] += 1


@kernel
def _count_exactly(
    symbols: np.ndarray,
    starts: np.ndarray,
    counters: np.ndarray,
    keys: np.ndarray,
    seen: np.ndarray,
    shortest: int,
    longest: int,
    cutoff: int,
    number: int,
    first_text: int,
) -> None:
    """A row of `seen` is (texts, last text, length, and the stream and position where the term first ended)."""
    rough, mask = np.uint64(len(counters) - 1), np.uint64(len(keys) - 1)
    for text in range(len(starts) - 1):
        for i in range(starts[text], starts[text + 1]):
            state = SEED
            for length in range(1, min(longest, i + 1 - starts[text]) + 1):
                state = mix(state, symbols[i + 1 - length])
                if length < shortest or counters[state & rough] < cutoff:
                    continue
                key = state >> _INDEX_BITS
                slot = key & mask
                for _ in range(64):  # bounded, so that a table that fills up loses rare terms and does not hang
                    if seen[slot, 0] == 0:
                        keys[slot], seen[slot, 2], seen[slot, 3], seen[slot, 4] = key, length, number, i
                    if keys[slot] == key:
                        seen[slot, 0] += seen[slot, 1] != first_text + text
                        seen[slot, 1] = first_text + text
                        break
                    slot = (slot + np.uint64(1)) & mask
