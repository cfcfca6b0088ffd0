"""From strings to `Tokens`: normalise, scan, clean up, number the types, split the sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.arrays import copy, take
from stylometry.text.characters import CAPITAL, SMALL
from stylometry.text.cleanup import clean
from stylometry.text.lexicon import Lexicon, english_lexicon
from stylometry.text.normalize import Normalized, normalize
from stylometry.text.note_marks import find_note_marks
from stylometry.text.scan import DASH, NO_GAP, PARAGRAPH_GAP, QUOTE, Scanned, scan
from stylometry.text.sentences import split_sentences
from stylometry.text.tokens import LOWER_CASE, TITLE_CASE, UPPER_CASE, Tokens, counts_as_word

_SPACE, _LINE_FEED = map(ord, " \n")


class Prepared(NamedTuple):
    tokens: Tokens
    words: np.ndarray  # the number in each text, before clean-up
    disguises: np.ndarray  # the number of disguised characters that normalising undid in each text

    def with_sentences(self, sentence_starts: np.ndarray, text_sentences: np.ndarray) -> "Prepared":
        *other_fields, _, _ = self.tokens
        return Prepared(Tokens._make([*other_fields, sentence_starts, text_sentences]), self.words, self.disguises)


class _KeptTokens(NamedTuple):
    """The tokens that clean-up kept. A field that `Tokens` has too means the same there."""

    chars: np.ndarray
    char_starts: np.ndarray
    begin: np.ndarray
    end: np.ndarray
    source_begin: np.ndarray
    source_end: np.ndarray
    kind: np.ndarray
    case: np.ndarray
    token_starts: np.ndarray
    hashes: np.ndarray  # uint64 [tokens]
    words_before_cleanup: np.ndarray  # int64 [texts]


class _Types(NamedTuple):
    """The fields of `Tokens` that number the distinct tokens."""

    type_ids: np.ndarray
    type_hashes: np.ndarray
    type_tokens: np.ndarray
    word_ids: np.ndarray
    word_starts: np.ndarray


def prepare(texts: Sequence[str], cleanup: Sequence[str] = ()) -> Prepared:
    """The tokens of `texts` after the named clean-up steps, with two counts from before the clean-up."""
    text = normalize(texts)
    in_note = find_note_marks(text, drop="note_marks" in cleanup)
    prepared, (scanned, keep) = unsplit_tokens(text, cleanup, english_lexicon())
    is_note = np.zeros(len(prepared.tokens.kind), np.bool_) if in_note is None else in_note.take(scanned.begin)[keep]
    return prepared.with_sentences(*split_sentences(prepared.tokens, is_note, english_lexicon()))


def unsplit_tokens(
    text: Normalized, cleanup: Sequence[str], lexicon: Lexicon
) -> tuple[Prepared, tuple[Scanned, np.ndarray]]:
    """The tokens with each text as one sentence. Then the tokens before clean-up, and which of them were kept."""
    scanned = scan(text, take(text.characters.lower, text.codes), lexicon)
    keep = clean(text, scanned, cleanup, lexicon)
    kept = _write_kept(scanned, keep, int(np.count_nonzero(keep)), text.codes, text.origin, text.characters.kind)
    table = np.zeros(1 << (len(kept.kind) * 5 // 4).bit_length(), np.int32)  # at most four fifths full
    types = _number_types(kept.hashes, kept.kind, kept.token_starts, table)
    unsplit = Tokens(
        chars=kept.chars,
        lower=take(text.characters.lower, kept.chars),
        char_starts=kept.char_starts,
        begin=kept.begin,
        end=kept.end,
        source_begin=kept.source_begin,
        source_end=kept.source_end,
        kind=kept.kind,
        case=kept.case,
        token_starts=kept.token_starts,
        type_ids=types.type_ids,
        # The copies free the unused room. In the kernel they would take longer to compile.
        type_hashes=types.type_hashes.copy(),
        type_tokens=types.type_tokens.copy(),
        word_ids=types.word_ids,
        word_starts=types.word_starts,
        sentence_starts=kept.token_starts,
        text_sentences=np.arange(len(kept.token_starts), dtype=np.int64),
    )
    return Prepared(unsplit, kept.words_before_cleanup, text.disguises), (scanned, keep)


@kernel
def _write_kept(
    tokens: Scanned, keep: np.ndarray, count: int, codes: np.ndarray, origin: np.ndarray, char_kinds: np.ndarray
) -> _KeptTokens:
    """Write the `count` kept tokens into a new array of characters, with one character for each gap."""
    firsts, stops, kinds, gaps, marks = tokens.begin, tokens.end, tokens.kind, tokens.gap, tokens.mark
    all_hashes, starts = tokens.hashes, tokens.starts
    texts = len(starts) - 1
    chars = np.empty(len(codes) + count, np.uint32)
    begin, end = np.empty(count, np.int32), np.empty(count, np.int32)
    source_begin, source_end = np.empty(count, np.int32), np.empty(count, np.int32)
    kind, case, hashes = np.empty(count, np.uint8), np.empty(count, np.uint8), np.empty(count, np.uint64)
    gap_before = np.empty(count, np.uint8)
    char_starts, token_starts = np.zeros(texts + 1, np.int64), np.zeros(texts + 1, np.int64)
    words = np.zeros(texts, np.int64)
    size = count = 0
    for text in range(texts):
        # Tokens that all move by the same `shift` are copied together, and their gaps are written afterwards.
        copied, shift, word_count = size, 0, 0
        for t in range(unsigned(starts[text]), unsigned(starts[text + 1])):
            word_count += counts_as_word(kinds[t])
            if not keep[t]:
                continue
            first, stop, new = firsts[t], stops[t], unsigned(count)
            gap_before[new] = gaps[t] if size > char_starts[text] else NO_GAP
            spaced = size + (gap_before[new] != NO_GAP)
            if first - spaced != shift:
                copy(codes[copied + shift : size + shift], chars[copied:])
                copied, shift = spaced, first - spaced
            source_begin[new], source_end[new] = origin[unsigned(first)], origin[unsigned(stop - 1)] + 1
            if marks[t] == DASH or marks[t] == QUOTE:  # noqa: SIM109
                stop = first + 1
            size = spaced + stop - first
            begin[new], end[new], kind[new], hashes[new] = spaced, size, kinds[t], all_hashes[t]
            capital = char_kinds[codes[unsigned(first)]] == CAPITAL
            case[new] = TITLE_CASE if capital else LOWER_CASE
            if capital & (char_kinds[codes[unsigned(min(first + 1, stop - 1))]] != SMALL):
                capitals = smalls = 0
                for i in range(first, stop):
                    capitals += char_kinds[codes[i]] == CAPITAL
                    smalls += char_kinds[codes[i]] == SMALL
                case[new] = UPPER_CASE if capitals > 1 and not smalls else TITLE_CASE
            count += 1
        copy(codes[copied + shift : size + shift], chars[copied:])
        for t in range(unsigned(token_starts[text] + 1), unsigned(count)):
            gap = unsigned(begin[t] - 1)
            chars[gap] = (
                chars[gap] if gap_before[t] == NO_GAP else _LINE_FEED if gap_before[t] == PARAGRAPH_GAP else _SPACE
            )
        if size > char_starts[text]:
            chars[size] = _SPACE
            size += 1
        char_starts[text + 1], token_starts[text + 1], words[text] = size, count, word_count
    return _KeptTokens(
        chars=chars[:size],
        char_starts=char_starts,
        begin=begin,
        end=end,
        source_begin=source_begin,
        source_end=source_end,
        kind=kind,
        case=case,
        token_starts=token_starts,
        hashes=hashes,
        words_before_cleanup=words,
    )


@kernel
def _number_types(hashes: np.ndarray, kind: np.ndarray, token_starts: np.ndarray, table: np.ndarray) -> _Types:
    """Number the distinct hashes in the order of their first use. A slot of the hash `table` holds a type id + 1."""
    mask = np.uint64(len(table) - 1)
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
            words += counts_as_word(kind[t])
        word_starts[text + 1] = words
    return _Types(
        type_ids=type_ids,
        type_hashes=type_hashes[:types],
        type_tokens=type_tokens[:types],
        word_ids=word_ids[:words],
        word_starts=word_starts,
    )
