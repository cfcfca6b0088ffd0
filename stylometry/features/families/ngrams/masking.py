"""Views of a text that hide its topic: all but the most common tokens are masked, or left out.

`kept` holds the hashes of the tokens that stay as they are. Marks and symbols always stay.
"""

import numpy as np

from stylometry.features.core.base import Stream
from stylometry.features.core.counting import previous_uses, run_lengths
from stylometry.features.families.ngrams.word_forms import all_tokens_stream, picked_stream
from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.arrays import take
from stylometry.text.hashing import EMPTY_STATE, hash_codes, mix, positions_in
from stylometry.text.tokens import LOWER_CASE, URL, WORD, Tokens, counts_as_word

_ENDING = 2  # letters that a masked word keeps in the skeleton
_MEMORY = 600  # tokens; an earlier use counts only this far back, so that a long text is read like a short one
_SLOTS_PER_PAIR = 4  # at least; most pairs are new, and in a nearly empty table they take one probe
# In a term's name, these follow a token that is new, that was used before, and that was used after the same token.
_REPEAT_MARKS = ("", "′", "″")


def skeleton_stream(tokens: Tokens, kept: np.ndarray) -> Stream:
    """A masked word keeps its ending and its capital."""
    masked = _masked(tokens, kept)

    def shown(t: int) -> str:
        word = tokens.string(t, t + 1, lower=True)
        if not masked[tokens.type_ids[t]]:
            return word
        if tokens.kind[t] != WORD:
            return "<address>" if tokens.kind[t] == URL else "<number>"
        return _placeholder(tokens, t) + word[-_ENDING:]

    symbols = _skeleton_symbols(tokens, masked)
    return all_tokens_stream(tokens, symbols, lambda first, stop: " ".join(map(shown, range(first, stop))))


def echo_stream(tokens: Tokens, kept: np.ndarray, text_starts: np.ndarray) -> Stream:
    """A masked word keeps its capital, and every token tells whether its text has used it before."""
    previous = previous_uses(tokens.type_ids, len(tokens.type_hashes))
    masked, levels = _masked(tokens, kept), _repeat_levels(tokens.type_ids, previous, text_starts)

    def shown(t: int) -> str:
        word = _placeholder(tokens, t) if masked[tokens.type_ids[t]] else tokens.string(t, t + 1, lower=True)
        return word + _REPEAT_MARKS[levels[t]]

    symbols = _repetition_symbols(tokens.type_ids, tokens.case, tokens.type_hashes * ~masked, masked, levels)
    return all_tokens_stream(tokens, symbols, lambda first, stop: " ".join(map(shown, range(first, stop))))


def glue_stream(tokens: Tokens, kept: np.ndarray) -> Stream:
    """Masked words are left out, so that a term reaches across them."""
    return picked_stream(tokens, take(~_masked(tokens, kept), tokens.type_ids), " … ")


def _masked(tokens: Tokens, kept: np.ndarray) -> np.ndarray:
    """bool [types]: which are words that are not in `kept`."""
    return (positions_in(kept, tokens.type_hashes) < 0) & counts_as_word(tokens.kind.take(tokens.type_tokens))


def _placeholder(tokens: Tokens, t: int) -> str:
    return "…" if tokens.case[t] == LOWER_CASE else "A…"


@kernel
def _skeleton_symbols(tokens: Tokens, masked: np.ndarray) -> np.ndarray:
    ids, kind, case = tokens.type_ids, tokens.kind, tokens.case
    of_type, symbols = np.empty(len(masked), np.uint64), np.empty(len(ids), np.uint64)
    for number in range(len(masked)):
        t, of_type[number] = tokens.type_tokens[number], tokens.type_hashes[number]
        if masked[number]:
            begin, end = np.int64(tokens.begin[t]), np.int64(tokens.end[t])
            ending = hash_codes(tokens.lower, max(begin, end - _ENDING), end, EMPTY_STATE)
            of_type[number] = mix(ending if kind[t] == WORD else np.uint64(0), np.uint64(kind[t]))
    for t in range(len(ids)):
        symbol, capital = of_type[unsigned(ids[t])], masked[unsigned(ids[t])] & (case[t] != LOWER_CASE)
        symbols[t] = mix(symbol, np.uint64(0)) if capital & (kind[t] == WORD) else symbol
    return symbols


def _repeat_levels(type_ids: np.ndarray, previous: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """uint8 [tokens]: 0 for a new token, 1 for a repeated one, and 2 if its pair with the token before is repeated."""
    levels, longest = np.zeros(len(type_ids), np.uint8), int(run_lengths(starts).max(initial=0))
    _fill_levels(type_ids, previous, starts, np.zeros(_SLOTS_PER_PAIR << longest.bit_length(), np.int32), levels)
    return levels


@kernel
def _fill_levels(
    type_ids: np.ndarray, previous: np.ndarray, starts: np.ndarray, pairs: np.ndarray, levels: np.ndarray
) -> None:
    """A slot of the hash table `pairs` holds the place where a pair ended. One from an earlier text counts as empty."""
    mask = np.uint64(len(pairs) - 1)
    for text in range(len(starts) - 1):
        first = starts[text]
        for t in range(first + 1, starts[text + 1]):
            current, before, earliest = type_ids[unsigned(t)], type_ids[unsigned(t - 1)], max(first, t - _MEMORY)
            slot = mix(np.uint64(before) << np.uint64(32), np.uint64(current)) & mask
            end = pairs[slot]
            while end > first and (type_ids[unsigned(end)] != current or type_ids[unsigned(end - 1)] != before):
                slot = (slot + np.uint64(1)) & mask
                end = pairs[slot]
            levels[unsigned(t)] = np.uint8(previous[unsigned(t)] >= earliest) + np.uint8(end > earliest)
            pairs[slot] = t


@kernel
def _repetition_symbols(
    ids: np.ndarray, case: np.ndarray, shown: np.ndarray, masked: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """`shown` is the hash of each type, or 0 if it is masked."""
    symbols = np.empty(len(ids), np.uint64)
    for t in range(len(ids)):
        symbol = shown[unsigned(ids[t])] + np.uint64(masked[unsigned(ids[t])] & (case[t] != LOWER_CASE))
        symbols[t] = mix(symbol << np.uint64(2), np.uint64(levels[t]))
    return symbols
