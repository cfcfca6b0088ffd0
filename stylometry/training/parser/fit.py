"""Fitting the vocabulary, then the tagger, and then the parser on the tagger's own tags."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from stylometry.errors import StylometryError
from stylometry.syntax.builtin import tagger, transitions
from stylometry.syntax.builtin.attributes import SIZES, TAG, TAG_CLASS, TAG_CLASSES, describe_tokens
from stylometry.syntax.builtin.network import Network
from stylometry.syntax.builtin.transitions import MOVE_CHOICES, MOVE_SITUATIONS, MOVES, OUTPUTS, RELATION_COUNT
from stylometry.syntax.builtin.weights import Weights
from stylometry.syntax.labels import TAGS
from stylometry.training.parser.descent import new_learner
from stylometry.training.parser.examples import UNKNOWN, Examples, choices_of, count_pairs, count_vocabulary
from stylometry.training.parser.passes import train_parser, train_tagger

_FIRST_RATE = 0.05  # the learning rate falls from this to 0 in a straight line; chosen on texts held out from training
_TAGGER_EPOCHS, _PARSER_EPOCHS = 5, 8  # about six minutes for ten million words
_MIN_TOKENS = 1000  # only catches an input that is nearly empty; good weights need millions
_EXPLORING_SHARE = 0.9  # of the sentences, as in Goldberg and Nivre (2013)

_log = logging.getLogger("stylometry")


def fit_weights(batches: Sequence[Examples]) -> Weights:
    """Train on the batches, each of which should be a random sample of the texts."""
    if sum(len(batch.tags) for batch in batches) < _MIN_TOKENS:
        raise StylometryError("There is too little text to train a parser: give a million words or more.")
    random = np.random.default_rng(0)
    vocabulary = count_vocabulary(batches)
    tables = [
        describe_tokens(batch.chars, batch.lower, batch.tokens.begin, batch.tokens.end, batch.tokens.hashes, vocabulary)
        for batch in batches
    ]
    tagging = _fit_tagger(batches, tables, random)
    for batch, table in zip(batches, tables, strict=True):
        tagger.tag_sentences(table, batch.tokens.sentence_starts, tagging, tagger.FEATURES)
    return Weights(vocabulary, tagging, _fit_parser(batches, tables, random))


def _fit_tagger(batches: Sequence[Examples], tables: Sequence[np.ndarray], random: np.random.Generator) -> Network:
    counts = np.zeros((TAG_CLASSES, len(TAGS)), np.int64)
    for batch, table in zip(batches, tables, strict=True):
        known = np.flatnonzero(batch.tags != UNKNOWN)
        counts += count_pairs(table[known, TAG_CLASS], batch.tags[known], *counts.shape)
    learner = new_learner(tagger.FEATURES, choices_of(counts), random)
    for number, sentences, rate in _schedule("tagger", batches, _TAGGER_EPOCHS, random):
        train_tagger(learner, tagger.FEATURES, tables[number], sentences, batches[number].tags, rate)
    return learner.network


def _fit_parser(batches: Sequence[Examples], tables: Sequence[np.ndarray], random: np.random.Generator) -> Network:
    counts = np.zeros((MOVE_SITUATIONS + 2 * SIZES[TAG], OUTPUTS), np.int64)
    for situation, moves in MOVE_CHOICES.items():
        counts[situation, moves] = 1
    for batch, table in zip(batches, tables, strict=True):
        known = np.flatnonzero(batch.relations != UNKNOWN)
        is_right_arc = batch.heads[known] < known
        situations = MOVE_SITUATIONS + 2 * table[known, TAG] + is_right_arc
        counts += count_pairs(situations, MOVES + RELATION_COUNT * is_right_arc + batch.relations[known], *counts.shape)
    counts[~counts.any(axis=1), MOVES] = 1  # a situation that was never seen gets the relation "dep"
    learner = new_learner(transitions.FEATURES, choices_of(counts), random)
    for number, sentences, rate in _schedule("parser", batches, _PARSER_EPOCHS, random):
        batch, table = batches[number], tables[number].copy()
        explores = random.random(len(sentences)) < _EXPLORING_SHARE
        train_parser(learner, transitions.FEATURES, table, sentences, batch.heads, batch.relations, explores, rate)
    return learner.network


def _schedule(
    name: str, batches: Sequence[Examples], epochs: int, random: np.random.Generator
) -> Iterator[tuple[int, np.ndarray, float]]:
    """Yield the number of a batch, its sentences in a random order, and the learning rate."""
    for epoch in range(epochs):
        _log.info("Training the %s: epoch %d of %d.", name, epoch + 1, epochs)
        for done, number in enumerate(random.permutation(len(batches)).tolist()):
            starts = batches[number].tokens.sentence_starts
            sentences = random.permutation(np.column_stack([starts[:-1], starts[1:]]))
            yield number, sentences, _FIRST_RATE * (1 - (epoch + done / len(batches)) / epochs)
