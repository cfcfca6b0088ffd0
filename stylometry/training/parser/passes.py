"""One pass of training over a batch of sentences, for the tagger and for the parser."""

import numpy as np

from stylometry.runtime.jit import kernel, signed
from stylometry.syntax.builtin import tagger, transitions
from stylometry.syntax.builtin.attributes import TAG, TAG_CLASS
from stylometry.syntax.builtin.network import activate, choose
from stylometry.syntax.builtin.tagger import look_around, record_tag
from stylometry.syntax.builtin.transitions import (
    B0,
    LEFT,
    MOVES,
    RELATION_COUNT,
    RIGHT,
    S0,
    S1,
    SHIFT,
    attach,
    look_at_state,
    relation_situation,
)
from stylometry.syntax.builtin.vectors import WIDTH
from stylometry.training.parser.descent import Learner, descend, error_of_scores
from stylometry.training.parser.examples import UNKNOWN

_TAGGER_PLACES, _PARSER_PLACES = tagger.PLACES, transitions.PLACES


@kernel
def train_tagger(
    learner: Learner, features: np.ndarray, table: np.ndarray, sentences: np.ndarray, tags: np.ndarray, rate: float
) -> None:
    """Learn from `sentences`, which are pairs of first token and stop. The tagger sees its own earlier tags."""
    inputs, outputs, choices = learner.network
    places, rows = np.empty(_TAGGER_PLACES, np.uint32), np.empty(len(features), np.uint32)
    hidden, scores = np.empty(WIDTH, np.int16), np.empty(len(outputs), np.int32)
    is_right, errors = np.zeros(len(outputs), np.bool_), np.zeros(len(outputs), np.float32)
    for sentence in range(len(sentences)):
        first, stop = sentences[sentence, 0], sentences[sentence, 1]
        for token in range(first, stop):
            tag_class = signed(table[token, TAG_CLASS])
            tag = signed(choices[tag_class, 1])
            if choices[tag_class, 0] > 1:
                look_around(token, first, stop, len(tags), places)
                activate(inputs, features, table, places, rows, hidden)
                tag = choose(outputs, choices, tag_class, hidden, scores)
                if tags[token] != UNKNOWN:
                    is_right[tags[token]] = True
                    if error_of_scores(choices, tag_class, scores, is_right, errors):
                        descend(learner, rows, hidden, errors, rate)
                    is_right[tags[token]] = False
            record_tag(table, token, stop, tag, choices, scores)


@kernel
def train_parser(
    learner: Learner,
    features: np.ndarray,
    table: np.ndarray,
    sentences: np.ndarray,
    heads: np.ndarray,
    relations: np.ndarray,
    explores: np.ndarray,
    rate: float,
) -> None:
    """Learn from `sentences` with the dynamic oracle of Goldberg and Nivre (2013). This fills in `table`.

    A move is right if no other move loses fewer right arcs. In a sentence where `explores` is set, the parser follows
    its own wrong moves too, and so learns what to do after a mistake.
    """
    inputs, outputs, choices = learner.network
    size = len(heads)
    stack, on_stack = np.empty(size, np.uint32), np.zeros(size + 1, np.bool_)
    leftmost, rightmost = np.full(size + 1, size, np.uint32), np.full(size + 1, size, np.uint32)
    # How many of each token's right dependents are in the buffer, and how many are on the stack.
    in_buffer, in_stack = np.zeros(size, np.int32), np.zeros(size, np.int32)
    places, rows = np.empty(_PARSER_PLACES, np.uint32), np.empty(len(features), np.uint32)
    hidden, scores, costs = np.empty(WIDTH, np.int16), np.empty(len(outputs), np.int32), np.empty(MOVES, np.int64)
    is_right, errors = np.zeros(len(outputs), np.bool_), np.zeros(len(outputs), np.float32)
    for sentence in range(len(sentences)):
        first, stop = sentences[sentence, 0], sentences[sentence, 1]
        for token in range(first, stop):
            if first <= heads[token] < stop:
                in_buffer[heads[token]] += 1
        front, depth = first, signed(0)
        while front < stop or depth > 1:
            move, needs_step = SHIFT, False
            if depth:
                situation = look_at_state(table, leftmost, rightmost, stack, depth, front, first, stop, places)
                activate(inputs, features, table, places, rows, hidden)
                move = choose(outputs, choices, situation, hidden, scores)
                if front < stop:
                    top, wanted = places[S0], heads[places[S0]]
                    head_is_buried = first <= heads[front] < top and on_stack[heads[front]]
                    costs[SHIFT] = in_stack[front] + head_is_buried
                    costs[LEFT] = in_buffer[top] + (wanted > front or (depth > 1 and wanted == places[S1]))
                    costs[RIGHT] = in_buffer[top] + (wanted >= front) if depth > 1 else size
                    lowest = min(costs[SHIFT], costs[LEFT], costs[RIGHT])
                    for option in range(MOVES):
                        is_right[option] = costs[option] == lowest
                    needs_step = error_of_scores(choices, situation, scores, is_right, errors)
                    if not is_right[move] and not explores[sentence]:
                        move = LEFT if is_right[LEFT] else RIGHT if is_right[RIGHT] else SHIFT
            if move == SHIFT:
                if first <= heads[front] < stop:
                    in_buffer[heads[front]] -= 1
                    in_stack[heads[front]] += 1
                stack[depth], on_stack[front] = front, True
                front, depth = front + 1, depth + 1
            else:
                dependent, head = places[S0], places[B0 if move == LEFT else S1]
                situation = relation_situation(table[dependent, TAG], move)
                output = choose(outputs, choices, situation, hidden, scores)
                if heads[dependent] == head:
                    right_output = MOVES + RELATION_COUNT * (move == RIGHT) + relations[dependent]
                    is_right[right_output] = True
                    needs_step |= error_of_scores(choices, situation, scores, is_right, errors)
                    is_right[right_output] = False
                attach(table, leftmost, rightmost, head, dependent, (output - MOVES) % RELATION_COUNT)
                if first <= heads[dependent] < stop:
                    in_stack[heads[dependent]] -= 1
                on_stack[dependent] = False
                depth -= 1
            if needs_step:
                descend(learner, rows, hidden, errors, rate)
