"""The same batch cut into windows or sentences, without tokenising again."""

import numpy as np

from stylometry.features.core.base import Batch

_SNAP = 60  # tokens that a cut may move to reach the start of a sentence


def cut(batch: Batch, token_starts: np.ndarray, owner: np.ndarray) -> Batch:
    """A batch of the pieces that begin at `token_starts`. `owner` is the text of each; every text has a piece."""
    first = np.append(True, owner[1:] != owner[:-1])[: len(owner)]
    offsets = np.where(first, 0, np.append(batch.tokens.source_begin, 0)[token_starts[:-1]])
    ends = [None if last else end for last, end in zip(np.roll(first, -1), np.roll(offsets, -1).tolist(), strict=True)]
    texts = [batch.texts[i][a:b] for i, a, b in zip(owner.tolist(), offsets.tolist(), ends, strict=True)]
    return Batch(texts, batch.tokens.regroup(token_starts), batch.parse, offsets)


def windows(batch: Batch, most_words: int) -> tuple[Batch, np.ndarray]:
    """Each text in the fewest equal parts of about `most_words` at most, and the text of each part."""
    tokens = batch.tokens
    words = np.diff(tokens.word_starts)
    if not most_words or not (words > most_words).any():
        return batch, np.arange(len(batch))
    parts = np.maximum(-(-words // most_words), 1)
    owner = np.repeat(np.arange(len(batch)), parts)
    part = np.arange(len(owner)) - np.searchsorted(owner, owner)
    lengths = np.diff(tokens.token_starts)[owner]
    starts = tokens.token_starts[owner] + part * lengths // parts[owner]
    after = np.searchsorted(tokens.sentence_starts, starts)
    later, earlier = tokens.sentence_starts[after], tokens.sentence_starts[np.maximum(after - 1, 0)]
    nearest = np.where(later - starts <= starts - earlier, later, earlier)
    reach = np.minimum(_SNAP, lengths // parts[owner] // 3)
    starts = np.where(np.abs(nearest - starts) <= reach, nearest, starts)
    return cut(batch, np.append(starts, len(tokens.kind)), owner), owner


def sentences(batch: Batch) -> Batch:
    """Each sentence as a text, for the families that read tokens alone."""
    tokens, starts = batch.tokens, batch.tokens.sentence_starts
    return Batch([""] * (len(starts) - 1), tokens.regroup(starts), batch.parse, whole_starts=tokens.token_starts)
