"""Plain views of the wording: every token, words without the marks, and Porter stems."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from stylometry.features.core.base import Stream
from stylometry.text.arrays import look_up, starts_among
from stylometry.text.hashing import hash_strings
from stylometry.text.tokens import URL, Tokens

_STEMS_KEPT = 1 << 17


def token_stream(tokens: Tokens, symbols: np.ndarray, name: Callable[[int, int], str]) -> Stream:
    """A stream with one symbol for each token."""

    def span(first: int, stop: int) -> tuple[int, int]:
        return int(tokens.source_begin[first]), int(tokens.source_end[stop - 1])

    return Stream(symbols, tokens.token_starts, name, span)


def picked_stream(tokens: Tokens, picked: np.ndarray, between: str) -> Stream:
    """One symbol for each token that is `picked`. In the name of a term, `between` parts them."""
    places = np.flatnonzero(picked)

    def name(first: int, stop: int) -> str:
        return between.join(tokens.string(t, t + 1, lower=True) for t in places[first:stop])

    def span(first: int, stop: int) -> tuple[int, int]:
        return int(tokens.source_begin[places[first]]), int(tokens.source_end[places[stop - 1]])

    symbols = look_up(tokens.type_hashes, tokens.type_ids.take(places))
    return Stream(symbols, starts_among(picked, tokens.token_starts), name, span)


def bare_stream(tokens: Tokens) -> Stream:
    """One symbol for each word."""
    return picked_stream(tokens, tokens.kind <= URL, " ")


def stem_stream(tokens: Tokens) -> Stream:
    """One symbol for each token."""
    stems = [_stem(tokens.string(t, t + 1, lower=True)) for t in tokens.type_tokens.tolist()]

    def name(first: int, stop: int) -> str:
        return " ".join(stems[number] for number in tokens.type_ids[first:stop])

    return token_stream(tokens, look_up(hash_strings(stems), tokens.type_ids), name)


@lru_cache(_STEMS_KEPT)
def _stem(word: str) -> str:
    import snowballstemmer

    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("porter").stemWord(word)) or word
