"""Find where sentences begin, as version 1 does."""

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.text.hashing import hash_codes
from stylometry.text.lexicon import INNER_ABBREVIATION, SENTENCE_OPENER, Lexicon, roles_of
from stylometry.text.scan import CLOSERS, STOP, TERMINALS
from stylometry.text.tokens import LOWER_CASE, NUMBER, PUNCTUATION, WORD, Tokens

_CONTINUING = tuple(map(ord, ",;:"))
_LINE_FEED = ord("\n")
_LAST_ASCII = 127  # a terminal beyond it, such as "。", ends a sentence with no space or capital after it


@kernel
def split_sentences(tokens: Tokens, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Compute the fields `sentence_starts` and `text_sentences`. A blank line always ends a sentence."""
    chars, begin, end, kind, case = tokens.chars, tokens.begin, tokens.end, tokens.kind, tokens.case
    starts = np.empty(len(kind) + 1, np.int64)
    text_sentences = np.zeros(len(tokens.token_starts), np.int64)
    count = 0
    for text in range(len(text_sentences) - 1):
        t, stop = tokens.token_starts[text], tokens.token_starts[text + 1]
        starts_sentence = True
        while t < stop:
            if starts_sentence:
                starts[count] = t
                count += 1
            last, starts_sentence = t, False
            if kind[t] == PUNCTUATION and chars[begin[t]] in TERMINALS:
                while last + 1 < stop and begin[last + 1] == end[last]:
                    if chars[begin[last + 1]] not in CLOSERS and chars[begin[last + 1]] not in TERMINALS:
                        break
                    last += 1
                if last + 1 < stop:
                    capital, spaced = case[last + 1] != LOWER_CASE, begin[last + 1] > end[last]
                    item_number = t == starts[count - 1] + 1 and kind[t - 1] == NUMBER and end[t - 1] - begin[t - 1] < 3
                    ellipsis = end[t] - begin[t] > 1 and chars[begin[t]] == STOP
                    quoted = chars[begin[last]] in CLOSERS
                    continues = chars[begin[last + 1]] in _CONTINUING or (
                        (ellipsis or quoted) and kind[last + 1] == WORD
                    )
                    starts_sentence = not item_number and (
                        capital or (spaced and not continues) or chars[begin[t]] > _LAST_ASCII
                    )
            elif kind[t] == WORD and chars[end[t] - 1] == STOP and t + 1 < stop and case[t + 1] != LOWER_CASE:
                # The full stop of an abbreviation can end the sentence too.
                roles = roles_of(lexicon, hash_codes(tokens.lower, begin[t], end[t] - 1))
                next_roles = roles_of(lexicon, tokens.type_hashes[tokens.type_ids[t + 1]])
                starts_sentence = not roles & INNER_ABBREVIATION and next_roles & SENTENCE_OPENER != 0
            starts_sentence |= chars[end[last]] == _LINE_FEED
            t = last + 1
        text_sentences[text + 1] = count
    starts[count] = len(kind)
    return starts[: count + 1].copy(), text_sentences
