"""Cut normalised text into tokens."""

from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.characters import CAPITAL, DIGIT, LINE_END, MARK, SMALL, SPACE
from stylometry.text.hashing import NO_CODES, add_code, hash_codes
from stylometry.text.lexicon import ABBREVIATION, BEFORE_NUMBER, TITLE, lexicon, roles_of
from stylometry.text.normalize import Normalized
from stylometry.text.tokens import NUMBER, PUNCTUATION, SYMBOL, URL, WORD

LONGEST_RUN = 300  # characters without a space; a longer run is one token, since no parser can make sense of it

# What stands before a token.
NO_GAP, SPACE_GAP, PARAGRAPH_GAP = range(3)

STOP, COMMA, COLON, HYPHEN, DASH, APOSTROPHE, QUOTE = map(ord, ".,:-—'\"")
_SLASH, _AT, _BACKTICK, _W = map(ord, "/@`w")
_TRAILING = tuple(map(ord, ".,;:!?)]}>\"'*"))


class Scanned(NamedTuple):
    """Tokens as they stand in the normalised text, before any clean-up."""

    begin: np.ndarray
    end: np.ndarray
    kind: np.ndarray
    gap: np.ndarray
    mark: np.ndarray  # the character of a token that is no word, else 0
    hashes: np.ndarray
    starts: np.ndarray


def scan(text: Normalized, lower: np.ndarray) -> Scanned:
    return Scanned(*_scan(text.codes, lower, text.starts, text.characters.kind, lexicon()))


@kernel
def _scan(
    codes: np.ndarray, lower: np.ndarray, char_starts: np.ndarray, classes: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, ...]:
    room = len(codes)
    begins, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    kinds, gaps = np.empty(room, np.uint8), np.empty(room, np.uint8)
    marks, hashes = np.empty(room, np.uint32), np.empty(room, np.uint64)
    starts = np.zeros(len(char_starts), np.int64)
    count = 0
    for text in range(len(char_starts) - 1):
        i, stop = char_starts[text], char_starts[text + 1]
        while i < stop:
            line_ends = 0
            while i < stop and SPACE <= classes[codes[unsigned(i)]] <= LINE_END:
                line_ends += classes[codes[unsigned(i)]] == LINE_END
                i += 1
            gap = PARAGRAPH_GAP if line_ends > 1 else SPACE_GAP
            # Most runs are letters alone, so these are hashed on the way.
            hashed, state = i, NO_CODES
            while hashed < stop and classes[codes[unsigned(hashed)]] <= CAPITAL:
                state = add_code(state, lower[unsigned(hashed)])
                hashed += 1
            run = hashed
            while run < stop and not SPACE <= classes[codes[unsigned(run)]] <= LINE_END:
                run += 1
            while i < run:
                mark = 0
                if hashed == run:
                    end, kind = run, WORD
                elif run - i > LONGEST_RUN:
                    end, kind = run, WORD if _has_letter(codes, classes, i, run) else SYMBOL
                elif classes[codes[i]] <= DIGIT:
                    end, kind = _word(codes, lower, classes, table, i, hashed, run, stop)
                else:
                    end, mark = i + 1, codes[i]
                    while end < run and codes[end] == mark:
                        end += 1
                    if mark == HYPHEN and (end - i > 1 or (gap != NO_GAP and end == run)):
                        mark = DASH
                    elif end - i == 2 and (mark == APOSTROPHE or mark == _BACKTICK):  # noqa: SIM109
                        mark = QUOTE
                    kind = PUNCTUATION if classes[mark] == MARK else SYMBOL
                t, last = unsigned(count), end
                begins[t], ends[t], kinds[t], gaps[t], marks[t] = i, end, kind, gap, mark
                if mark == DASH or mark == QUOTE:  # noqa: SIM109
                    codes[i] = lower[i] = mark  # however it was typed, it is kept as this one character
                    last = i + 1
                hashes[t] = hash_codes(lower, hashed, last, state)
                count += 1
                i, hashed, state, gap = end, end, NO_CODES, NO_GAP
        starts[text + 1] = count
    return begins[:count], ends[:count], kinds[:count], gaps[:count], marks[:count], hashes[:count], starts


@kernel
def _has_letter(codes: np.ndarray, classes: np.ndarray, begin: int, end: int) -> bool:
    for i in range(begin, end):  # noqa: SIM110
        if classes[codes[i]] <= DIGIT:
            return True
    return False


@kernel
def _word(
    codes: np.ndarray,
    lower: np.ndarray,
    classes: np.ndarray,
    table: np.ndarray,
    begin: int,
    letters: int,
    run: int,
    stop: int,
) -> tuple[int, int]:
    """The end and kind of the word, number or address at `begin`, in a run without spaces that ends at `run`.

    Up to `letters` it is known to be letters.
    """
    end = max(begin + 1, letters)
    while end < run:
        code = codes[end]
        if classes[code] > DIGIT:
            after = classes[codes[end + 1]] if end + 1 < run else SPACE
            in_number = after == DIGIT and classes[codes[end - 1]] == DIGIT and code in (STOP, COMMA, COLON)
            if not (in_number or (code == HYPHEN and after <= DIGIT) or (code == APOSTROPHE and after <= CAPITAL)):
                break
        end += 1
    if end + 3 < run and _is_address(lower, classes, begin, end, run):
        last = run
        while last > end and codes[last - 1] in _TRAILING:
            last -= 1
        if last > end:  # not "www..."; all tokens of one spelling must be of one kind
            return last, URL
    if classes[codes[begin]] == DIGIT:
        return end, NUMBER
    if end == run or codes[end] != STOP or (end + 1 < run and codes[end + 1] == STOP):
        return end, WORD
    if end - begin <= 2:  # "e.g.", "U.S.", "Ph.D."
        dotted = end + 1
        while dotted + 1 < run and classes[codes[dotted]] <= CAPITAL and codes[dotted + 1] == STOP:
            dotted += 2
        if dotted > end + 1:
            return dotted, WORD
    following = end + 1
    while following < stop and SPACE <= classes[codes[following]] <= LINE_END:
        following += 1
    after = classes[codes[following]] if following < stop else SPACE
    roles = roles_of(table, hash_codes(lower, begin, end))
    initial = end - begin == 1 and classes[codes[begin]] == CAPITAL and codes[begin] != 73  # "I."
    if initial and after != SMALL or roles & (TITLE | ABBREVIATION) or (roles & BEFORE_NUMBER and after == DIGIT):
        return end + 1, WORD
    return end, WORD


@kernel
def _is_address(lower: np.ndarray, classes: np.ndarray, begin: int, end: int, run: int) -> bool:
    """Whether the word `begin:end` opens a URL or an e-mail address."""
    if lower[end] == COLON and lower[end + 1] == _SLASH and lower[end + 2] == _SLASH:
        return True
    if end - begin == 3 and lower[end] == STOP and lower[begin] == lower[begin + 1] == lower[begin + 2] == _W:
        return True
    after_at = False
    for i in range(end, run - 1):
        if lower[i] == _AT:
            after_at = True
        elif lower[i] == STOP:
            if after_at and classes[lower[i + 1]] <= CAPITAL:
                return True
        elif classes[lower[i]] > DIGIT and lower[i] not in (HYPHEN, 95, 43):  # "_", "+"
            return False
    return False
