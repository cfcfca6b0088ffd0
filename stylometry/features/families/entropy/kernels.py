"""The loops of the `entropy` family. A run is `ids[begins[i]:ends[i]]`."""

import numpy as np

from stylometry.runtime.jit import kernel

LOG2 = np.log2(np.maximum(np.arange(4096), 1))  # nearly every count and distance is in this table
CLOSE = 10  # words: a repeat within about half a sentence

SHORTEST_MATCH = 4
_REACH = 1 << 15  # characters, as far back as DEFLATE looks
_SLOT_BITS = 15
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _log2(n: int, table: np.ndarray) -> float:
    return table[n] if n < len(table) else np.log2(n)


@kernel
def entropies(ids: np.ndarray, begins: np.ndarray, ends: np.ndarray, size: int, logs: np.ndarray) -> np.ndarray:
    """Shannon's entropy in bits, and the number of different ids, of each run. Ids are below `size`."""
    found = np.zeros((2, len(begins)))
    counts, seen = np.zeros(size, np.int32), np.zeros(size + 1, np.uint32)
    for run in range(len(begins)):
        own = ids[begins[run] : ends[run]]
        different = np.uint64(0)
        for i in range(len(own)):
            symbol = np.uint32(own[i])
            seen[different] = symbol  # kept only if new: a branch here would be mispredicted half the time
            different += np.uint64(counts[symbol] == 0)
            counts[symbol] += 1
        total = 0.0
        for i in range(np.int64(different)):
            count = int(counts[seen[i]])
            total += count * _log2(count, logs)
            counts[seen[i]] = 0
        found[0, run], found[1, run] = (len(own) * _log2(len(own), logs) - total) / len(own), different
    return found


@kernel
def longer_grams(grams: np.ndarray, ids: np.ndarray, starts: np.ndarray, order: int, longest: int) -> np.ndarray:
    """For each position, the first one in its text at which the same n-gram of this order begins.

    `grams` identifies the n-grams of one word fewer. A position too near the end for an n-gram gets itself.
    """
    capacity = 2
    while capacity < 4 * longest:
        capacity *= 2
    slots = np.full(capacity, -1, np.int32)
    firsts = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        firsts[i] = i
    for text in range(len(starts) - 1):
        begin = starts[text]
        for i in range(begin, starts[text + 1] - order + 1):
            head, last = grams[i], ids[i + order - 1]
            key = (np.uint64(head) << np.uint64(32) | np.uint64(last)) * _GOLDEN
            slot = np.int64((key ^ key >> np.uint64(32)) * _GOLDEN >> np.uint64(32)) & (capacity - 1)
            # What an earlier text left in a slot lies before `begin`, and so counts as empty.
            while slots[slot] >= begin and (grams[slots[slot]] != head or ids[slots[slot] + order - 1] != last):
                slot = (slot + 1) & (capacity - 1)
            if slots[slot] < begin:
                slots[slot] = i
            firsts[i] = slots[slot]
    return firsts


@kernel
def repeats(previous: np.ndarray, is_long: np.ndarray, starts: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """Sums over each text's words, from where each was last used.

    In order: repeats; log2 of their distance, and its square; close repeats; long words; repeats of long words;
    log2 of their distance; repeats in the second half.
    """
    found = np.zeros((8, len(starts) - 1))
    for text in range(len(starts) - 1):
        begin, stop = starts[text], starts[text + 1]
        half = (begin + stop) // 2
        count = close = long_words = long_count = late = 0
        total = squares = long_total = 0.0
        for i in range(begin, stop):
            again = int(previous[i] >= begin)
            distance = (i - previous[i]) * again
            log = _log2(distance, logs)
            count += again
            total += log
            squares += log * log
            close += again & (distance <= CLOSE)
            long_words += is_long[i]
            long_count += again & is_long[i]
            long_total += log * is_long[i]
            late += again & (i >= half)
        found[0, text], found[1, text], found[2, text], found[3, text] = count, total, squares, close
        found[4, text], found[5, text], found[6, text], found[7, text] = long_words, long_count, long_total, late
    return found


@kernel
def vocabularies(previous: np.ndarray, is_long: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
    """For each sentence: its different words, those it shares with the one before, and both again for long words."""
    found = np.zeros((4, len(sentence_starts) - 1), np.int64)
    for sentence in range(len(sentence_starts) - 1):
        begin, before = sentence_starts[sentence], sentence_starts[max(sentence - 1, 0)]
        different = shared = long_different = long_shared = 0
        for i in range(begin, sentence_starts[sentence + 1]):
            new = int(previous[i] < begin)
            common = new & (previous[i] >= before)
            different += new
            shared += common
            long_different += new & is_long[i]
            long_shared += common & is_long[i]
        found[0, sentence], found[1, sentence] = different, shared
        found[2, sentence], found[3, sentence] = long_different, long_shared
    return found


@kernel
def lz77(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The literals and the matches in a greedy LZ77 parse of each text, trying one earlier place at each step."""
    found = np.zeros((2, len(starts) - 1), np.int64)
    slots = np.full(1 << _SLOT_BITS, -1, np.int32)
    for text in range(len(starts) - 1):
        begin = starts[text]
        own = codes[begin : starts[text + 1]]
        n, i, copied, matches = len(own), 0, 0, 0
        while i + SHORTEST_MATCH <= n:
            key = np.uint64(0)
            for k in range(SHORTEST_MATCH):
                key = key << np.uint64(16) ^ np.uint64(own[np.uint64(i + k)])
            slot = key * _GOLDEN >> np.uint64(64 - _SLOT_BITS)
            earlier, length = slots[slot] - begin, 0
            slots[slot] = begin + i
            if earlier >= 0 and i - earlier <= _REACH:
                while i + length < n and own[np.uint64(earlier + length)] == own[np.uint64(i + length)]:
                    length += 1
            if length >= SHORTEST_MATCH:
                copied, matches, i = copied + length, matches + 1, i + length
            else:
                i += 1
        found[0, text], found[1, text] = n - copied, matches
    return found
