"""Plain views of the wording: every token, words without the marks, and Porter stems."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from stylometry.features.core.base import NO_TYPES, Stream, Types
from stylometry.text.arrays import take
from stylometry.text.hashing import hash_strings
from stylometry.text.tokens import Tokens, counts_as_word

_STEMS_KEPT = 1 << 17  # words whose stems are cached


def all_tokens_stream(
    tokens: Tokens, symbols: np.ndarray, name: Callable[[int, int], str], types: Types = NO_TYPES
) -> Stream:
    """A stream with one symbol for each token."""

    def span(first: int, stop: int) -> tuple[int, int]:
        return int(tokens.source_begin[first]), int(tokens.source_end[stop - 1])

    return Stream(symbols, tokens.token_starts, name, span, types)


def token_stream(tokens: Tokens) -> Stream:
    """One symbol for each token, in lower case."""
    symbols, types = take(tokens.type_hashes, tokens.type_ids), (tokens.type_ids, tokens.type_hashes)
    return all_tokens_stream(tokens, symbols, partial(tokens.string, lower=True), types)


def picked_stream(tokens: Tokens, picked: np.ndarray, separator: str) -> Stream:
    """One symbol for each token that is `picked`. In the name of a term, `separator` stands between them."""
    places = picked.nonzero()[0]

    def name(first: int, stop: int) -> str:
        return separator.join(tokens.string(t, t + 1, lower=True) for t in places[first:stop])

    def span(first: int, stop: int) -> tuple[int, int]:
        return int(tokens.source_begin[places[first]]), int(tokens.source_end[places[stop - 1]])

    symbols = tokens.type_hashes.take(tokens.type_ids.take(places))
    return Stream(symbols, places.searchsorted(tokens.token_starts), name, span)


def bare_stream(tokens: Tokens) -> Stream:
    """One symbol for each word. Marks and symbols are left out."""
    return picked_stream(tokens, counts_as_word(tokens.kind), " ")


def stem_stream(tokens: Tokens) -> Stream:
    """One symbol for each token: its Porter stem."""
    stems = [_stem(tokens.string(t, t + 1, lower=True)) for t in tokens.type_tokens.tolist()]

    def name(first: int, stop: int) -> str:
        return " ".join(stems[number] for number in tokens.type_ids[first:stop])

    return all_tokens_stream(tokens, take(hash_strings(stems), tokens.type_ids), name)


@lru_cache(_STEMS_KEPT)
def _stem(word: str) -> str:
    import snowballstemmer

    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("porter").stemWord(word)) or word
