"""From strings to `Tokens`: normalise, scan, clean up, number the types, split the sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.arrays import copy, look_up
from stylometry.text.characters import CAPITAL, SMALL
from stylometry.text.cleanup import clean
from stylometry.text.lexicon import lexicon
from stylometry.text.normalize import normalize
from stylometry.text.scan import DASH, NO_GAP, PARAGRAPH_GAP, QUOTE, Scanned, scan
from stylometry.text.sentences import split_sentences
from stylometry.text.tokens import LOWER, TITLE, UPPER, URL, Tokens

VERSION = 1  # once released, a change to the tokens of any text takes a new one, and old models keep the old
_SPACE, _LINE_FEED = 32, 10


class Prepared(NamedTuple):
    tokens: Tokens
    words: np.ndarray  # in each text before clean-up
    disguises: np.ndarray  # characters of each text that normalising found to be disguises


def tokenize(texts: Sequence[str], cleanup: Sequence[str] = ()) -> Tokens:
    """The tokens of `texts`, after the named clean-up steps."""
    return prepare(texts, cleanup).tokens


def prepare(texts: Sequence[str], cleanup: Sequence[str] = ()) -> Prepared:
    text = normalize(texts)
    lower = look_up(text.characters.lower, text.codes)
    scanned = scan(text, lower)
    keep = clean(text, scanned, cleanup)
    *arrays, hashes, words = _gather(scanned, keep, text.codes, text.origin, text.characters.kind)
    chars, char_starts, begin, end, source_begin, source_end, kind, case, token_starts = arrays
    small = look_up(text.characters.lower, chars)
    type_ids, type_hashes, type_tokens, word_ids, word_starts = _number_types(hashes, kind, token_starts)
    unsplit = Tokens(
        *(chars, small, char_starts, begin, end, source_begin, source_end, kind, case),
        *(type_ids, token_starts, type_hashes, type_tokens, word_ids, word_starts, token_starts, token_starts),
    )
    sentence_starts, text_sentences = split_sentences(unsplit, lexicon())
    tokens = unsplit._replace(sentence_starts=sentence_starts, text_sentences=text_sentences)
    return Prepared(tokens, words, text.disguises)


@kernel
def _gather(
    tokens: Scanned, keep: np.ndarray, codes: np.ndarray, origin: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Write the kept tokens out as a text of their own, with one character for each gap."""
    firsts, stops, kinds, gaps, marks, all_hashes, starts = tokens
    texts, count = len(starts) - 1, int(np.count_nonzero(keep))
    chars = np.empty(len(codes) + count, np.uint32)
    begin, end = np.empty(count, np.int32), np.empty(count, np.int32)
    source_begin, source_end = np.empty(count, np.int32), np.empty(count, np.int32)
    kind, case, hashes = np.empty(count, np.uint8), np.empty(count, np.uint8), np.empty(count, np.uint64)
    before = np.empty(count, np.uint8)
    char_starts, token_starts = np.zeros(texts + 1, np.int64), np.zeros(texts + 1, np.int64)
    words = np.zeros(texts, np.int64)
    size = count = 0
    for text in range(texts):
        # Tokens that all move by the same `shift` are copied in one go, and their gaps are put right afterwards.
        copied, shift, own_words = size, 0, 0
        for t in range(unsigned(starts[text]), unsigned(starts[text + 1])):
            own_words += kinds[t] <= URL
            if not keep[t]:
                continue
            first, stop, new = firsts[t], stops[t], unsigned(count)
            before[new] = gaps[t] if size > char_starts[text] else NO_GAP
            spaced = size + (before[new] != NO_GAP)
            if first - spaced != shift:
                copy(codes[copied + shift : size + shift], chars[copied:])
                copied, shift = spaced, first - spaced
            source_begin[new], source_end[new] = origin[unsigned(first)], origin[unsigned(stop - 1)] + 1
            if marks[t] == DASH or marks[t] == QUOTE:  # noqa: SIM109
                stop = first + 1
            size = spaced + stop - first
            begin[new], end[new], kind[new], hashes[new] = spaced, size, kinds[t], all_hashes[t]
            capital = classes[codes[unsigned(first)]] == CAPITAL
            case[new] = TITLE if capital else LOWER
            if capital & (classes[codes[unsigned(min(first + 1, stop - 1))]] != SMALL):
                capitals = smalls = 0
                for i in range(first, stop):
                    capitals += classes[codes[i]] == CAPITAL
                    smalls += classes[codes[i]] == SMALL
                case[new] = UPPER if capitals > 1 and not smalls else TITLE
            count += 1
        copy(codes[copied + shift : size + shift], chars[copied:])
        for t in range(unsigned(token_starts[text] + 1), unsigned(count)):
            gap = unsigned(begin[t] - 1)
            chars[gap] = chars[gap] if before[t] == NO_GAP else _LINE_FEED if before[t] == PARAGRAPH_GAP else _SPACE
        if size > char_starts[text]:
            chars[size] = _SPACE
            size += 1
        char_starts[text + 1], token_starts[text + 1], words[text] = size, count, own_words
    return chars[:size], char_starts, begin, end, source_begin, source_end, kind, case, token_starts, hashes, words


@kernel
def _number_types(hashes: np.ndarray, kind: np.ndarray, token_starts: np.ndarray) -> tuple[np.ndarray, ...]:
    slots = 64
    while slots <= len(hashes) + len(hashes) // 4:
        slots *= 2
    table, mask = np.zeros(slots, np.int32), np.uint64(slots - 1)  # a slot holds a type id + 1
    type_ids, word_ids = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    type_hashes, type_tokens = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int32)
    word_starts = np.zeros(len(token_starts), np.int64)
    types = words = 0
    for text in range(len(token_starts) - 1):
        for t in range(unsigned(token_starts[text]), unsigned(token_starts[text + 1])):
            slot = hashes[t] & mask
            while table[slot] and type_hashes[unsigned(table[slot] - 1)] != hashes[t]:
                slot = (slot + np.uint64(1)) & mask
            if not table[slot]:
                type_hashes[types], type_tokens[types] = hashes[t], t
                types += 1
                table[slot] = types
            type_ids[t] = word_ids[unsigned(words)] = table[slot] - 1
            words += kind[t] <= URL
        word_starts[text + 1] = words
    return type_ids, type_hashes[:types].copy(), type_tokens[:types].copy(), word_ids[:words], word_starts
