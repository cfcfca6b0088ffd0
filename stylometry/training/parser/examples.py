"""The teacher's parses, moved onto the built-in parser's tokens, and the tables that are counted from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.syntax.arrays import Syntax
from stylometry.syntax.builtin.attributes import TAG_CLASSES, UNKNOWN_CLASS, Vocabulary
from stylometry.syntax.builtin.split import ParserTokens, split_tokens
from stylometry.syntax.labels import TAGS
from stylometry.text.hashing import hash_slots
from stylometry.text.tokens import Tokens

UNKNOWN = -1  # the tag, head or relation of a token that the teacher splits in another way
_MIN_WORD_COUNT = 5  # rarer words stay unknown, so that the networks learn what to do with unknown words
_MIN_TAG_SHARE = 0.02  # of a word's uses, for a tag to be part of its class
_CLEAR_SHARE = 0.85  # words whose first tag has this share get other classes than the less clear ones
_COVERAGE = 0.999  # the possible outputs of a situation cover this share of its examples


class Examples(NamedTuple):
    """A batch of texts with the right answers. A root's head is the end of its sentence."""

    chars: np.ndarray
    lower: np.ndarray
    tokens: ParserTokens
    tags: np.ndarray  # int8 [tokens]
    heads: np.ndarray  # int32 [tokens]
    relations: np.ndarray  # int8 [tokens]


def examples_of(tokens: Tokens, teacher: Syntax) -> Examples:
    """Give each token the teacher's answers. A token whose head is in another of our sentences counts as a root."""
    ours = split_tokens(tokens)
    theirs = np.searchsorted(teacher.begin, ours.begin, side="right") - 1
    same = (teacher.begin[theirs] == ours.begin) & (teacher.end[theirs] == ours.end)
    heads = np.searchsorted(ours.begin, teacher.begin[teacher.heads[theirs]], side="right") - 1
    lengths = np.diff(ours.sentence_starts)
    first, stop = np.repeat(ours.sentence_starts[:-1], lengths), np.repeat(ours.sentence_starts[1:], lengths)
    heads = np.where((heads < first) | (heads >= stop) | (heads == np.arange(len(heads))), stop, heads)
    return Examples(
        tokens.chars,
        tokens.lower,
        ours,
        tags=np.where(same, teacher.tags[theirs].astype(np.int8), UNKNOWN),
        heads=np.where(same, heads, UNKNOWN).astype(np.int32),
        relations=np.where(same & (heads < stop), teacher.relations[theirs].astype(np.int8), UNKNOWN),
    )


def count_vocabulary(batches: Sequence[Examples]) -> Vocabulary:
    """List the words by frequency, and put those with the same three most frequent tags into one class."""
    hashes = np.concatenate([batch.tokens.hashes[batch.tags != UNKNOWN] for batch in batches])
    tags = np.concatenate([batch.tags[batch.tags != UNKNOWN] for batch in batches])
    words, word_ids, totals = np.unique(hashes, return_inverse=True, return_counts=True)
    kept = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= _MIN_WORD_COUNT)]
    shares = count_pairs(word_ids, tags, len(words), len(TAGS))[kept] / totals[kept, None]
    top_tags = np.argsort(-shares, axis=1, kind="stable")[:, :3]
    top_shares = np.take_along_axis(shares, top_tags, axis=1)
    keys = np.column_stack([np.where(top_shares >= _MIN_TAG_SHARE, top_tags, -1), top_shares[:, 0] >= _CLEAR_SHARE])
    _, key_ids = np.unique(keys, axis=0, return_inverse=True)
    # The square root keeps a class of many rare words ahead of a class of one frequent word.
    key_ranks = np.argsort(np.argsort(-np.bincount(key_ids, np.sqrt(totals[kept])), kind="stable"))
    # A word whose class is too rare falls back to a class for its first tag.
    classes = UNKNOWN_CLASS + 1 + len(TAGS) + key_ranks[key_ids]
    classes = np.where(classes < TAG_CLASSES, classes, UNKNOWN_CLASS + 1 + top_tags[:, 0])
    return Vocabulary(words[kept], hash_slots(words[kept]), classes.astype(np.uint16))


def count_pairs(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    """Count how often each pair of a row and a column occurs."""
    return np.bincount(rows.astype(np.int64) * width + columns, minlength=height * width).reshape(height, width)


def choices_of(counts: np.ndarray) -> np.ndarray:
    """Make `Network.choices` from the counts [situations, outputs]. Each situation gets at least one output."""
    order = np.argsort(-counts, axis=1, kind="stable")
    covered = np.cumsum(np.take_along_axis(counts, order, axis=1), axis=1)
    sizes = 1 + np.count_nonzero(covered < _COVERAGE * covered[:, -1:], axis=1)
    return np.column_stack([sizes, order]).astype(np.uint8)
