"""Word, character and skeleton n-grams."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stylometry.features.base import Batch, Family, Stream
from stylometry.features.word_forms import bare_stream, stem_stream
from stylometry.jit import kernel
from stylometry.text.hashing import hash_codes, mix, positions_in
from stylometry.text.tokens import LOWER, URL, WORD, Tokens, decode

_ENDING = 2  # letters that a masked word keeps


class Ngrams(Family):
    """`common` tokens stay as they are in the skeleton; any other word keeps only its ending and its capital."""

    name = "ngrams"
    summary = "Word, character and skeleton n-grams (content words masked), sparse, TF-IDF."
    needs_fit = True
    views = {
        "word": "wording",
        "chars": "letter sequence",
        "skeleton": "sentence frame",
        "bare": "word sequence",
        "stems": "stem sequence",
    }
    default_blocks = {"word": {"orders": [1, 2]}, "chars": {"orders": [3, 4]}, "skeleton": {"orders": [1, 3]}}

    def __init__(self, common: int = 400) -> None:
        self.common = common
        self.kept = np.empty(0, np.uint64)

    def fit(self, batches: Sequence[Batch]) -> None:
        every = [batch.tokens for batch in batches]
        hashes, where = np.unique(np.concatenate([tokens.type_hashes for tokens in every]), return_inverse=True)
        counts = np.bincount(where, np.concatenate([np.bincount(tokens.type_ids) for tokens in every]))
        self.kept = np.sort(hashes[np.argsort(-counts, kind="stable")[: self.common]])

    def stream(self, batch: Batch, view: str) -> Stream:
        tokens = batch.tokens
        if view == "chars":
            return _char_stream(tokens)
        if view in ("bare", "stems"):
            return batch.once(view, lambda: (bare_stream if view == "bare" else stem_stream)(tokens))
        if view == "word":
            symbols = batch.once("words", lambda: tokens.type_hashes.take(tokens.type_ids))
            return token_stream(tokens, symbols, lambda first, stop: tokens.string(first, stop, lower=True))
        return batch.once(("skeleton", self.kept.tobytes()), lambda: self._skeleton(tokens))

    def _skeleton(self, tokens: Tokens) -> Stream:
        masked = (positions_in(self.kept, tokens.type_hashes) < 0) & (tokens.kind[tokens.type_tokens] <= URL)

        def shown(t: int) -> str:
            word = tokens.string(t, t + 1, lower=True)
            if not masked[tokens.type_ids[t]]:
                return word
            if tokens.kind[t] != WORD:
                return "<address>" if tokens.kind[t] == URL else "<number>"
            return ("…" if tokens.case[t] == LOWER else "A…") + word[-_ENDING:]

        return token_stream(tokens, _mask(tokens, masked), lambda first, stop: " ".join(map(shown, range(first, stop))))

    def state(self) -> dict[str, Any]:
        return {"kept": self.kept}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.kept = state["kept"]


def token_stream(tokens: Tokens, symbols: np.ndarray, name: Any) -> Stream:
    """A stream with one symbol for each token."""

    def span(first: int, stop: int) -> tuple[int, int]:
        return int(tokens.source_begin[first]), int(tokens.source_end[stop - 1])

    return Stream(symbols, tokens.token_starts, name, span)


def _char_stream(tokens: Tokens) -> Stream:
    def span(first: int, stop: int) -> tuple[int, int]:
        """The whole tokens that these characters touch."""
        last = int(np.searchsorted(tokens.begin, np.int32(stop))) - 1
        touched = min(int(np.searchsorted(tokens.end, np.int32(first), "right")), last)
        return int(tokens.source_begin[touched]), int(tokens.source_end[last])

    return Stream(tokens.chars, tokens.char_starts, lambda first, stop: decode(tokens.chars[first:stop]), span)


@kernel
def _mask(tokens: Tokens, masked: np.ndarray) -> np.ndarray:
    of_type = tokens.type_hashes.copy()
    for number, t in enumerate(tokens.type_tokens):
        if masked[number]:
            ending = hash_codes(tokens.lower, max(tokens.begin[t], tokens.end[t] - _ENDING), tokens.end[t])
            of_type[number] = mix(ending if tokens.kind[t] == WORD else np.uint64(0), np.uint64(tokens.kind[t]))
    symbols = np.empty(len(tokens.type_ids), np.uint64)
    for t, number in enumerate(tokens.type_ids):
        capital = masked[number] and tokens.kind[t] == WORD and tokens.case[t] != LOWER
        symbols[t] = mix(of_type[number], np.uint64(0)) if capital else of_type[number]
    return symbols
