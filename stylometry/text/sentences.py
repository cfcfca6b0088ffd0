"""Find where sentences begin."""

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.text.hashing import hash_codes
from stylometry.text.lexicon import OPENER, TITLE, roles_of
from stylometry.text.scan import STOP
from stylometry.text.tokens import LOWER, NUMBER, PUNCTUATION, WORD, Tokens

TERMINALS = tuple(map(ord, ".!?。؟।"))
CLOSERS = tuple(map(ord, "\"')]*_"))
_RUNS_ON = tuple(map(ord, ",;:"))
_LINE_FEED = 10


@kernel
def split_sentences(tokens: Tokens, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`sentence_starts` and `text_sentences` for tokens that lack them. A blank line always ends a sentence."""
    chars, begin, end, kind, case = tokens.chars, tokens.begin, tokens.end, tokens.kind, tokens.case
    starts = np.empty(len(kind) + 1, np.int64)
    text_sentences = np.zeros(len(tokens.token_starts), np.int64)
    count = 0
    for text in range(len(text_sentences) - 1):
        t, stop = tokens.token_starts[text], tokens.token_starts[text + 1]
        opens = True
        while t < stop:
            if opens:
                starts[count] = t
                count += 1
            last, opens = t, False
            if kind[t] == PUNCTUATION and chars[begin[t]] in TERMINALS:
                while last + 1 < stop and begin[last + 1] == end[last]:
                    if chars[begin[last + 1]] not in CLOSERS and chars[begin[last + 1]] not in TERMINALS:
                        break
                    last += 1
                if last + 1 < stop:
                    capital, spaced = case[last + 1] != LOWER, begin[last + 1] > end[last]
                    item_number = t == starts[count - 1] + 1 and kind[t - 1] == NUMBER and end[t - 1] - begin[t - 1] < 3
                    trails_off = end[t] - begin[t] > 1 and chars[begin[t]] == STOP
                    quoted = chars[begin[last]] in CLOSERS
                    runs_on = chars[begin[last + 1]] in _RUNS_ON or ((trails_off or quoted) and kind[last + 1] == WORD)
                    opens = not item_number and (capital or (spaced and not runs_on) or chars[begin[t]] > 127)
            elif kind[t] == WORD and chars[end[t] - 1] == STOP and t + 1 < stop and case[t + 1] != LOWER:
                title = roles_of(table, hash_codes(tokens.lower, begin[t], end[t] - 1)) & TITLE
                opens = not title and roles_of(table, tokens.type_hashes[tokens.type_ids[t + 1]]) & OPENER != 0
            opens |= chars[end[last]] == _LINE_FEED
            t = last + 1
        text_sentences[text + 1] = count
    starts[count] = len(kind)
    return starts[: count + 1].copy(), text_sentences
