"""Hashes of strings and of sequences. Model files hold these values, so they can never change."""

from collections.abc import Sequence

import numpy as np

from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.tokens import encode

NO_CODES, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def mix(state: np.uint64, symbol: np.uint64) -> np.uint64:
    """The hash of a sequence whose hash so far is `state`, with `symbol` added."""
    mixed = (np.uint64(state) + np.uint64(symbol) + np.uint64(1)) * _GOLDEN
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def add_code(state: np.uint64, code: int) -> np.uint64:
    """One step of FNV-1a, which begins at `NO_CODES`."""
    return (state ^ np.uint64(code)) * _FNV_PRIME


@kernel
def hash_codes(codes: np.ndarray, begin: int, end: int, state: np.uint64 = NO_CODES) -> np.uint64:
    """The hash of the code points `codes[begin:end]`, after those that `state` has taken in."""
    for i in range(begin, end):
        state = add_code(state, codes[unsigned(i)])
    return mix(state, np.uint64(0))


@kernel
def _hash_runs(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(starts) - 1, np.uint64)
    for i in range(len(hashes)):
        hashes[i] = hash_codes(codes, starts[i], starts[i + 1])
    return hashes


def hash_strings(strings: Sequence[str]) -> np.ndarray:
    """uint64 hashes, comparable with `Tokens.type_hashes` if the strings are in lower case."""
    return _hash_runs(encode("".join(strings)), starts_of([len(string) for string in strings]))


def starts_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """int64 offsets of runs with these lengths, ending with the total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(np.asarray(lengths, np.int64), out=starts[1:])
    return starts


def positions_in(known: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """For each of `hashes`, its first index in `known`, or -1."""
    table = np.full(16 << len(known).bit_length(), -1, np.int32)  # nearly empty, since most look-ups miss
    return _positions_in(np.asarray(known, np.uint64), np.asarray(hashes, np.uint64), table)


@kernel
def _positions_in(known: np.ndarray, hashes: np.ndarray, table: np.ndarray) -> np.ndarray:
    found, mask = np.empty(len(hashes), np.int32), np.uint64(len(table) - 1)
    for i in range(-len(known), len(hashes)):  # first fill the table, then read it
        hashed = known[len(known) + i] if i < 0 else hashes[i]
        slot = hashed & mask
        while table[slot] >= 0 and known[table[slot]] != hashed:
            slot = (slot + np.uint64(1)) & mask
        if i >= 0:
            found[i] = table[slot]
        elif table[slot] < 0:
            table[slot] = len(known) + i
    return found
