"""The same batch cut into windows or sentences, without tokenising again."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stylometry.features.core.base import Batch
from stylometry.features.core.counting import run_lengths
from stylometry.text.tokens import counts_as_word

_MAX_SHIFT = 60  # tokens that a cut may move to reach the start of a sentence; about two long sentences


def equal_windows(batch: Batch, max_words: int) -> tuple[Batch, np.ndarray]:
    """Each text in the fewest equal parts of about `max_words` at most, and the text that owns each part."""
    tokens = batch.tokens
    if not max_words or len(tokens.word_ids) <= max_words or run_lengths(tokens.word_starts).max() <= max_words:
        return batch, np.arange(len(batch.texts))
    owner, number = _numbered_windows(run_lengths(tokens.word_starts), max_words)
    lengths, parts = run_lengths(tokens.token_starts)[owner], np.bincount(owner)[owner]
    starts = tokens.token_starts[owner] + number * lengths // parts
    after = np.searchsorted(tokens.sentence_starts, starts)
    later, earlier = tokens.sentence_starts[after], tokens.sentence_starts[np.maximum(after - 1, 0)]
    nearest = np.where(later - starts <= starts - earlier, later, earlier)
    starts = np.where(np.abs(nearest - starts) <= np.minimum(_MAX_SHIFT, lengths // parts // 3), nearest, starts)
    return _cut(batch, starts, owner), owner


# How a model cuts a long text for scoring, by version.
WINDOWING: dict[int, Callable[[Batch, int], tuple[Batch, np.ndarray]]] = {1: equal_windows}


def fixed_windows(batch: Batch, size: int) -> tuple[Batch, np.ndarray]:
    """Each text in windows of exactly `size` words but for the last, and the text that owns each window."""
    tokens = batch.tokens
    owner, number = _numbered_windows(np.diff(tokens.word_starts), size)
    starts, later = tokens.token_starts[owner], number > 0
    word_tokens, word = np.flatnonzero(counts_as_word(tokens.kind)), (tokens.word_starts[owner] + number * size)[later]
    # The quotation mark or bracket that opens a sentence goes with it.
    sentence = tokens.sentence_starts[np.searchsorted(tokens.sentence_starts, word_tokens[word], "right") - 1]
    starts[later] = np.where(sentence > word_tokens[word - 1], sentence, word_tokens[word])
    return _cut(batch, starts, owner), owner


def sentences(batch: Batch) -> Batch:
    """Each sentence as a text, for the families that read only tokens."""
    tokens, starts = batch.tokens, batch.tokens.sentence_starts
    origins = None if batch.origins is None else np.repeat(batch.origins, np.diff(tokens.text_sentences))
    texts, regrouped = [""] * (len(starts) - 1), tokens.regroup(starts)
    return replace(batch, texts=texts, tokens=regrouped, whole_starts=tokens.token_starts, origins=origins)


def _numbered_windows(words: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each window, its text and its number within that text. Even an empty text has one."""
    owner = np.repeat(np.arange(len(words)), np.maximum(-(-words // size), 1))
    return owner, np.arange(len(owner)) - np.searchsorted(owner, owner)


def _cut(batch: Batch, first_tokens: np.ndarray, owner: np.ndarray) -> Batch:
    """A batch of the pieces that begin at `first_tokens`."""
    owners = owner.tolist()
    follows = [a == b for a, b in pairwise([-1, *owners, -1])]  # whether each piece continues the one before
    source_begin = batch.tokens.source_begin
    begins = [int(source_begin[t]) if follows[i] else 0 for i, t in enumerate(first_tokens.tolist())]
    texts = [batch.texts[text][begins[i] : begins[i + 1] if follows[i + 1] else None] for i, text in enumerate(owners)]
    tokens = batch.tokens.regroup(np.append(first_tokens, len(batch.tokens.kind)))
    return replace(batch, texts=texts, tokens=tokens, text_offsets=np.array(begins, np.int64), origins=None)
