"""From strings to `Tokens`: normalise, scan, clean up, number the types, split the sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.jit import kernel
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
    lower = _look_up(text.characters.lower, text.codes)
    scanned = scan(text, lower)
    keep = clean(text, scanned, cleanup)
    *arrays, hashes, words = _gather(scanned, keep, text.codes, lower, text.origin, text.characters.kind)
    chars, small, char_starts, begin, end, source_begin, source_end, kind, case, token_starts = arrays
    type_ids, type_hashes, type_tokens, word_ids, word_starts = _number_types(hashes, kind, token_starts)
    unsplit = Tokens(
        *(chars, small, char_starts, begin, end, source_begin, source_end, kind, case),
        *(type_ids, token_starts, type_hashes, type_tokens, word_ids, word_starts, token_starts, token_starts),
    )
    sentence_starts, text_sentences = split_sentences(unsplit, lexicon())
    tokens = unsplit._replace(sentence_starts=sentence_starts, text_sentences=text_sentences)
    return Prepared(tokens, words, text.disguises)


@kernel
def _look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    found = np.empty(len(codes), np.uint32)
    for i in range(len(codes)):
        found[i] = table[codes[i]]
    return found


@kernel
def _gather(
    tokens: Scanned, keep: np.ndarray, codes: np.ndarray, lower: np.ndarray, origin: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Write the kept tokens out as a text of their own, with one character for each gap."""
    texts, count, room = len(tokens.starts) - 1, 0, 0
    for t in range(len(keep)):
        count += keep[t]
        room += keep[t] * (tokens.end[t] - tokens.begin[t] + 1)
    chars, small = np.empty(room, np.uint32), np.empty(room, np.uint32)
    begin, end = np.empty(count, np.int32), np.empty(count, np.int32)
    source_begin, source_end = np.empty(count, np.int32), np.empty(count, np.int32)
    kind, case, hashes = np.empty(count, np.uint8), np.empty(count, np.uint8), np.empty(count, np.uint64)
    char_starts, token_starts = np.zeros(texts + 1, np.int64), np.zeros(texts + 1, np.int64)
    words = np.zeros(texts, np.int64)
    size = count = 0
    for text in range(texts):
        for t in range(tokens.starts[text], tokens.starts[text + 1]):
            words[text] += tokens.kind[t] <= URL
            if not keep[t]:
                continue
            if count > token_starts[text] and tokens.gap[t] != NO_GAP:
                chars[size] = small[size] = _LINE_FEED if tokens.gap[t] == PARAGRAPH_GAP else _SPACE
                size += 1
            first, stop = tokens.begin[t], tokens.end[t]
            source_begin[count], source_end[count] = origin[first], origin[stop - 1] + 1
            if tokens.mark[t] == DASH or tokens.mark[t] == QUOTE:  # noqa: SIM109
                stop = first + 1
            begin[count] = size
            for i in range(first, stop):
                chars[size], small[size] = codes[i], lower[i]
                size += 1
            case[count] = LOWER
            if classes[codes[first]] == CAPITAL:
                capitals = smalls = 0
                for i in range(first, stop):
                    capitals += classes[codes[i]] == CAPITAL
                    smalls += classes[codes[i]] == SMALL
                case[count] = UPPER if capitals > 1 and not smalls else TITLE
            end[count], kind[count], hashes[count] = size, tokens.kind[t], tokens.hashes[t]
            count += 1
        if count > token_starts[text]:
            chars[size] = small[size] = _SPACE
            size += 1
        char_starts[text + 1], token_starts[text + 1] = size, count
    chars, small = chars[:size], small[:size]
    return chars, small, char_starts, begin, end, source_begin, source_end, kind, case, token_starts, hashes, words


@kernel
def _number_types(hashes: np.ndarray, kind: np.ndarray, token_starts: np.ndarray) -> tuple[np.ndarray, ...]:
    slots = 64
    while slots <= len(hashes) + len(hashes) // 4:
        slots *= 2
    table = np.zeros(slots, np.int32)  # type id + 1
    type_ids, word_ids = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    type_hashes, type_tokens = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int32)
    word_starts = np.zeros(len(token_starts), np.int64)
    types = words = 0
    for text in range(len(token_starts) - 1):
        for t in range(token_starts[text], token_starts[text + 1]):
            slot = np.int64(hashes[t] & np.uint64(slots - 1))
            while table[slot] and type_hashes[table[slot] - 1] != hashes[t]:
                slot = (slot + 1) & (slots - 1)
            if not table[slot]:
                type_hashes[types], type_tokens[types] = hashes[t], t
                types += 1
                table[slot] = types
            type_ids[t] = word_ids[words] = table[slot] - 1
            words += kind[t] <= URL
        word_starts[text + 1] = words
    return type_ids, type_hashes[:types].copy(), type_tokens[:types].copy(), word_ids[:words], word_starts
