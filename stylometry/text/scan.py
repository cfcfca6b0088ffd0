"""Cut normalised text into tokens."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from stylometry.runtime.jit import kernel, unsigned
from stylometry.text.characters import (
    CAPITAL,
    DIGIT,
    LINE_END,
    MARK,
    SMALL,
    SPACE,
    is_letter,
    is_letter_or_digit,
    is_white_space,
)
from stylometry.text.hashing import EMPTY_STATE, add_code, hash_codes
from stylometry.text.lexicon import (
    ABBREVIATION,
    FINAL_ABBREVIATION,
    INNER_ABBREVIATION,
    NAME_ENDING,
    NUMBER_ABBREVIATION,
    SENTENCE_OPENER,
    UNIT_ABBREVIATION,
    Lexicon,
    roles_of,
)
from stylometry.text.normalize import Normalized
from stylometry.text.tokens import NUMBER, PUNCTUATION, SYMBOL, URL, WORD

LONGEST_RUN = 300  # characters without a space; a longer run is one token, since no parser can make sense of it

# What stands before a token.
NO_GAP, SPACE_GAP, PARAGRAPH_GAP = range(3)

STOP, COMMA, COLON, HYPHEN, DASH, APOSTROPHE, QUOTE = map(ord, ".,:-—'\"")
TERMINALS = tuple(map(ord, ".!?。؟।"))
CLOSERS = tuple(map(ord, "\"')]*_"))
_SLASH, _AT, _BACKTICK, _UNDERSCORE, _PLUS, _W, _CAPITAL_I = map(ord, "/@`_+wI")
_LAST_ASCII = 127
_TRAILING = tuple(map(ord, ".,;:!?)]}>\"'*"))  # at the end of an address, these belong to the sentence


class Scanned(NamedTuple):
    """Tokens as they stand in the normalised text, before any clean-up."""

    begin: np.ndarray
    end: np.ndarray
    kind: np.ndarray
    gap: np.ndarray
    mark: np.ndarray  # the character of a token that is not a word, else 0
    hashes: np.ndarray
    starts: np.ndarray


def scan(text: Normalized, lower: np.ndarray, lexicon: Lexicon) -> Scanned:
    """Find the tokens. `lower` is `text.codes` in lower case; dashes and quotes are respelled in both."""
    return _scan(text.codes, lower, text.starts, text.characters.kind, lexicon)


@kernel
def _scan(
    codes: np.ndarray, lower: np.ndarray, char_starts: np.ndarray, char_kinds: np.ndarray, lexicon: Lexicon
) -> Scanned:
    capacity = len(codes)
    begins, ends = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    kinds, gaps = np.empty(capacity, np.uint8), np.empty(capacity, np.uint8)
    marks, hashes = np.empty(capacity, np.uint32), np.empty(capacity, np.uint64)
    starts = np.zeros(len(char_starts), np.int64)
    count = 0
    for text in range(len(char_starts) - 1):
        i, stop = char_starts[text], char_starts[text + 1]
        while i < stop:
            line_ends = 0
            while i < stop and is_white_space(char_kinds[codes[unsigned(i)]]):
                line_ends += char_kinds[codes[unsigned(i)]] == LINE_END
                i += 1
            gap = PARAGRAPH_GAP if line_ends > 1 else SPACE_GAP
            # A run is the text between two spaces. Most are only letters, which are hashed as they are read.
            letters_end, state = i, EMPTY_STATE
            while letters_end < stop and is_letter(char_kinds[codes[unsigned(letters_end)]]):
                state = add_code(state, lower[unsigned(letters_end)])
                letters_end += 1
            run_end = letters_end
            while run_end < stop and not is_white_space(char_kinds[codes[unsigned(run_end)]]):
                run_end += 1
            while i < run_end:
                mark = 0
                if letters_end == run_end:
                    end, kind = run_end, WORD
                elif run_end - i > LONGEST_RUN:
                    end, kind = run_end, WORD if _has_letter_or_digit(codes, char_kinds, i, run_end) else SYMBOL
                elif is_letter_or_digit(char_kinds[codes[i]]):
                    end, kind = _word(codes, lower, char_kinds, lexicon, i, letters_end, run_end, stop)
                else:
                    end, mark = i + 1, codes[i]
                    while end < run_end and codes[end] == mark:
                        end += 1
                    if mark == HYPHEN and (end - i > 1 or (gap != NO_GAP and end == run_end)):
                        mark = DASH
                    elif end - i == 2 and (mark == APOSTROPHE or mark == _BACKTICK):  # noqa: SIM109
                        mark = QUOTE
                    kind = PUNCTUATION if char_kinds[mark] == MARK else SYMBOL
                t, last = unsigned(count), end
                begins[t], ends[t], kinds[t], gaps[t], marks[t] = i, end, kind, gap, mark
                if mark == DASH or mark == QUOTE:  # noqa: SIM109
                    codes[i] = lower[i] = mark  # however it was typed, it is kept as this one character
                    last = i + 1
                hashes[t] = hash_codes(lower, letters_end, last, state)
                count += 1
                i, letters_end, state, gap = end, end, EMPTY_STATE, NO_GAP
        starts[text + 1] = count
    return Scanned(
        begin=begins[:count],
        end=ends[:count],
        kind=kinds[:count],
        gap=gaps[:count],
        mark=marks[:count],
        hashes=hashes[:count],
        starts=starts,
    )


@kernel
def _has_letter_or_digit(codes: np.ndarray, char_kinds: np.ndarray, begin: int, end: int) -> bool:
    for i in range(begin, end):  # noqa: SIM110
        if is_letter_or_digit(char_kinds[codes[i]]):
            return True
    return False


@kernel
def _word(
    codes: np.ndarray,
    lower: np.ndarray,
    char_kinds: np.ndarray,
    lexicon: Lexicon,
    begin: int,
    letters_end: int,
    run_end: int,
    stop: int,
) -> tuple[int, int]:
    """The end and kind of the word, number or address at `begin`, in a run without spaces that ends at `run_end`.

    The characters up to `letters_end` are known to be letters.
    """
    end = max(begin + 1, letters_end)
    while end < run_end:
        code = codes[end]
        if not is_letter_or_digit(char_kinds[code]):
            after = char_kinds[codes[end + 1]] if end + 1 < run_end else SPACE
            in_number = (
                after == DIGIT
                and char_kinds[codes[end - 1]] == DIGIT
                and (code == STOP) | (code == COMMA) | (code == COLON)
            )
            in_word = (code == HYPHEN and is_letter_or_digit(after)) or (code == APOSTROPHE and is_letter(after))
            if not (in_number or in_word):
                break
        end += 1
    if end + 3 < run_end and _is_address(lower, char_kinds, begin, end, run_end):
        last = run_end
        while last > end and codes[last - 1] in _TRAILING:
            last -= 1
        if last > end:  # not "www..."; all tokens of one spelling must be of one kind
            return last, URL
    if char_kinds[codes[begin]] == DIGIT:
        return end, NUMBER
    if end == run_end or codes[end] != STOP or (end + 1 < run_end and codes[end + 1] == STOP):
        return end, WORD
    if end - begin <= 2:  # "e.g.", "U.S.", "Ph.D."
        dotted = end + 1
        while dotted + 1 < run_end and is_letter(char_kinds[codes[dotted]]) and codes[dotted + 1] == STOP:
            dotted += 2
        if dotted > end + 1:
            return dotted, WORD
    roles = roles_of(lexicon, hash_codes(lower, begin, end, EMPTY_STATE))
    if lexicon.version > 1 and end + 1 < run_end and not roles & INNER_ABBREVIATION:
        name_end = _dotted_name_end(codes, lower, char_kinds, lexicon, begin, end, run_end)
        if name_end > end:
            is_listed = roles_of(lexicon, hash_codes(lower, begin, name_end, EMPTY_STATE)) & (
                ABBREVIATION | FINAL_ABBREVIATION
            )
            return name_end + (is_listed != 0 and name_end < run_end and codes[name_end] == STOP), WORD
    following = end + 1
    while following < stop and is_white_space(char_kinds[codes[following]]):
        following += 1
    after = char_kinds[codes[following]] if following < stop else SPACE
    initial = end - begin == 1 and char_kinds[codes[begin]] == CAPITAL and codes[begin] != _CAPITAL_I
    if (
        roles & (INNER_ABBREVIATION | ABBREVIATION | FINAL_ABBREVIATION)
        or (initial and (after != SMALL or lexicon.version > 1))
        or (roles & NUMBER_ABBREVIATION and after == DIGIT)
        or (roles & UNIT_ABBREVIATION and after == SMALL)
    ):
        return end + 1, WORD  # the full stop is part of the word
    return end, WORD


@register_jitable
def _dotted_name_end(
    codes: np.ndarray, lower: np.ndarray, char_kinds: np.ndarray, lexicon: Lexicon, begin: int, end: int, run_end: int
) -> int:
    """The end of a name such as "Node.js" or "java.util.List" whose first part is `begin:end`, or else `end`.

    Writers also forget the space between two sentences, so a part that often opens one is never joined.
    """
    name_end, parts, capitalised = end, 1, char_kinds[codes[begin]] == CAPITAL
    while end + 1 < run_end and codes[end] == STOP and is_letter(char_kinds[codes[end + 1]]):
        first = end = end + 1
        has_small = False
        while end < run_end and is_letter_or_digit(char_kinds[codes[end]]):
            has_small |= char_kinds[codes[end]] == SMALL
            end += 1
        roles, capital = (
            roles_of(lexicon, hash_codes(lower, first, end, EMPTY_STATE)),
            char_kinds[codes[first]] == CAPITAL,
        )
        if roles & SENTENCE_OPENER or codes[first] > _LAST_ASCII:
            break
        parts += 1
        if roles & NAME_ENDING or parts > 2 or (capital and (capitalised or not has_small)):
            name_end = end
    return name_end


@kernel
def _is_address(lower: np.ndarray, char_kinds: np.ndarray, begin: int, end: int, run_end: int) -> bool:
    """Whether the word `begin:end` opens a URL or an e-mail address."""
    if lower[end] == COLON and lower[end + 1] == _SLASH and lower[end + 2] == _SLASH:
        return True
    if end - begin == 3 and lower[end] == STOP and lower[begin] == lower[begin + 1] == lower[begin + 2] == _W:
        return True
    after_at = False
    for i in range(end, run_end - 1):
        if lower[i] == _AT:
            after_at = True
        elif lower[i] == STOP:
            if after_at and is_letter(char_kinds[lower[i + 1]]):
                return True
        elif not is_letter_or_digit(char_kinds[lower[i]]) and not (
            (lower[i] == HYPHEN) | (lower[i] == _UNDERSCORE) | (lower[i] == _PLUS)
        ):
            return False
    return False
