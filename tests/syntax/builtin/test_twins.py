"""Each kernel of the built-in parser gives what a naive twin in plain Python gives."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from stylometry.syntax.builtin import attributes as column
from stylometry.syntax.builtin import split, tagger, transitions
from stylometry.syntax.builtin.attributes import describe_tokens
from stylometry.syntax.builtin.network import LARGEST_INPUT, LARGEST_OUTPUT, activate, choose
from stylometry.syntax.builtin.split import split_tokens
from stylometry.syntax.builtin.vectors import WIDTH
from stylometry.syntax.builtin.weights import DIGESTS, shipped_weights
from stylometry.syntax.labels import RELATION_NAMES, TAG_NAMES
from stylometry.text.hashing import hash_strings
from stylometry.text.tokenizer import tokenize
from stylometry.text.tokens import NUMBER, URL, decode

SAMPLES = [
    path.read_text("utf-8")[:1500] for path in sorted((Path(__file__).parents[3] / "data/samples").glob("*.txt"))
]
PIECES = [*"--''1 2  aé.!*(\n🙂", "n't", "'s", "'ll", "km", "do", "nt", "Can", "not", " the ", "etc.", "www.a-b.c"]


@pytest.fixture(scope="module")
def tokens():
    rng = random.Random(0)
    strings = ["".join(rng.choices(PIECES, k=rng.randrange(12))) for _ in range(1500)]
    return tokenize([*SAMPLES[:4], "", "a-" * 200, "the " * 40, *strings])


@pytest.fixture(scope="module")
def weights():
    return shipped_weights(max(DIGESTS))


@pytest.fixture
def table(tokens, weights):
    parts = split_tokens(tokens)
    return describe_tokens(tokens.chars, tokens.lower, parts.begin, parts.end, parts.hashes, weights.vocabulary)


def sentences_of(tokens):
    starts = split_tokens(tokens).sentence_starts.tolist()
    return [range(first, stop) for first, stop in zip(starts, starts[1:], strict=False)]


def naive_split(word, kind):
    if kind == URL or len(word) > split.LONGEST_SPLIT:
        return [word]
    if kind > URL:
        return list(word) if word[0] in split.SEPARATE_MARKS else [word]
    cuts = {fused.index("|") for fused in split.FUSED_WORDS if fused.replace("|", "") == word}
    for hyphen in re.finditer(r"-(?=[a-z]|[^\x00-\x7f])|(?<=[0-9])-(?=[0-9])", word):
        cuts |= set(hyphen.span())
    cuts |= {len(word) - len(clitic) for clitic in split.CLITICS if word.endswith(clitic)}
    if kind == NUMBER:
        cuts |= {len(word) - len(unit) for unit in split.UNITS if re.search(rf"[0-9]{unit}$", word)}
    edges = sorted({0, *cuts, len(word)})
    return [word[begin:end] for begin, end in zip(edges, edges[1:], strict=False)]


def test_splitting(tokens):
    parts = split_tokens(tokens)
    words = [tokens.string(i, i + 1, lower=True) for i in range(len(tokens.kind))]
    expected = [part for word, kind in zip(words, tokens.kind, strict=True) for part in naive_split(word, kind)]
    assert [decode(tokens.lower[begin:end]) for begin, end in zip(parts.begin, parts.end, strict=True)] == expected
    assert np.array_equal(parts.hashes, hash_strings(expected))


def test_the_attributes_from_the_spelling(tokens, weights, table):
    parts, text, lower = split_tokens(tokens), decode(tokens.chars), decode(tokens.lower)
    ranks = {hashed: rank for rank, hashed in enumerate(weights.vocabulary.hashes.tolist())}
    for row, begin, end, hashed in zip(table, parts.begin, parts.end, parts.hashes.tolist(), strict=False):
        word, rank = lower[begin:end], ranks.get(hashed, np.inf)
        tag_class = weights.vocabulary.tag_classes[rank] if hashed in ranks else column.UNKNOWN_CLASS
        capitals = [given != small for given, small in zip(text[begin:end], word, strict=True)]
        others = "".join(small for small, capital in zip(word, capitals, strict=True) if not capital)
        flags = [capitals[0], any(capitals[1:]), *(re.search(kind, others) for kind in ("[a-z]", "[0-9]", "[^a-z0-9]"))]
        flags += [begin == 0 or text[begin - 1].isspace(), text[end].isspace()]
        expected = {column.TAG_CLASS: tag_class, column.SHAPE: sum(bool(flag) << bit for bit, flag in enumerate(flags))}
        for name in column.WORD, column.COMMON_WORD, column.VERY_COMMON_WORD:
            expected[name] = column.TAG_CLASSES + rank if column.TAG_CLASSES + rank < column.SIZES[name] else tag_class
        backwards = word[::-1] + word[0] * 3
        affixes = [(word + word)[:2], backwards[:2], backwards[:3], backwards[:4]]
        names = column.PREFIX, column.SHORT_SUFFIX, column.SUFFIX, column.LONG_SUFFIX
        for name, affix in zip(names, hash_strings(affixes).tolist(), strict=True):
            expected[name] = affix % column.SIZES[name]
        assert row.tolist() == [expected.get(name, 0) for name in range(column.COLUMNS)]


def naive_ranking(network, features, attributes_at, situation):
    """The possible outputs with their scores, the best first. `attributes_at` has a row or None for each place."""
    rows = []
    for place, name, first_row in features.tolist():
        value = 0 if attributes_at[place] is None else attributes_at[place][name]
        assert 0 <= value < column.SIZES[name]
        rows.append(first_row + value)
    hidden = np.maximum(network.inputs[rows].astype(np.int64).sum(axis=0), 0)
    count, *outputs = network.choices[situation].tolist()
    return sorted(((output, network.outputs[output] @ hidden) for output in outputs[:count]), key=lambda pair: -pair[1])


def naive_tags(rows, network):
    """Fill the tagger's columns in the rows of one sentence."""
    last_verb = 0
    for i, row in enumerate(rows):
        row[column.LAST_VERB] = last_verb
        around = [rows[j] if 0 <= j < len(rows) else None for j in range(i - tagger.REACH, i + tagger.REACH + 1)]
        (tag, score), *others = naive_ranking(network, tagger.FEATURES, around, row[column.TAG_CLASS])
        row[column.TAG] = tag + 1
        row[column.SECOND_TAG] = others[0][0] + 1 if others and score - others[0][1] < tagger.CLOSE_SCORE else 0
        last_verb = tag + 1 if TAG_NAMES[tag].startswith(("VB", "MD", "TO")) else last_verb
    kind_of = {tag: kind for kind, tags in enumerate(tagger.LANDMARKS, 1) for tag in tags.split()}
    kinds = [kind_of.get(TAG_NAMES[row[column.TAG] - 1], 0) for row in rows]
    for i, row in enumerate(rows):
        first, second, third, *_ = [*filter(None, kinds[i + 1 :]), 0, 0, 0]
        row[column.AHEAD] = 64 * first + 8 * second + third
    return rows


def test_tagging(tokens, weights, table):
    before = table.tolist()
    tags = tagger.tag_sentences(table, split_tokens(tokens).sentence_starts, weights.tagger, tagger.FEATURES)
    expected = [row for span in sentences_of(tokens) for row in naive_tags(before[span[0] : span.stop], weights.tagger)]
    assert table[:-1].tolist() == expected
    assert (tags + 1).tolist() == [row[column.TAG] for row in expected]


def naive_arcs(rows, network):
    """The head and the relation of each token of one sentence."""
    stack, buffer, arcs = [], list(range(len(rows))), {}

    def dependents(head):
        return sorted(token for token, (its_head, _) in arcs.items() if its_head == head)

    def leftmost(head):
        return next((token for token in dependents(head) if token < head), None)

    def rightmost(head):
        return next((token for token in reversed(dependents(head)) if token > head), None)

    def attributes(token):
        if token is None or not 0 <= token < len(rows):
            return None
        row, relations = list(rows[token]), {RELATION_NAMES[arcs[below][1]] for below in dependents(token)}
        for name, outermost in (column.LEFT_RELATION, leftmost(token)), (column.RIGHT_RELATION, rightmost(token)):
            row[name] = 0 if outermost is None else arcs[outermost][1] + 1
        kinds = enumerate(transitions.KINDS_OF_DEPENDENT)
        row[column.DEPENDENT_KINDS] = sum(1 << bit for bit, names in kinds if relations & set(names.split()))
        row[column.BUFFER_DISTANCE] = min(len(rows) - len(buffer) - token, column.FARTHEST)
        row[column.STACK_DISTANCE] = min(token - stack[-2], column.FARTHEST) if len(stack) > 1 else 0
        row[column.STACK_DEPTH] = min(len(stack), column.DEEPEST)
        return row

    def best(situation):
        s0, s1, s2, s3, *_ = [*reversed(stack), None, None, None]
        b0, b1, b2, b3, *_ = [*buffer, None, None, None, None]
        places = [s0, s1, s2, s3, b0, b1, b2, b3, leftmost(s0), rightmost(s0), leftmost(s1), rightmost(s1)]
        places += [leftmost(b0), s0 - 1, s0 + 1, len(rows) - len(buffer) - 1]
        return naive_ranking(network, transitions.FEATURES, list(map(attributes, places)), situation)[0][0]

    while buffer or len(stack) > 1:
        if not buffer:
            move = transitions.RIGHT
        elif not stack:
            move = transitions.SHIFT
        else:
            move = best(transitions.ANY_MOVE if len(stack) > 1 else transitions.ONE_ON_STACK)
        if move == transitions.SHIFT:
            stack.append(buffer.pop(0))
            continue
        is_right = move == transitions.RIGHT
        output = best(transitions.MOVE_SITUATIONS + 2 * rows[stack[-1]][column.TAG] + is_right)
        dependent = stack.pop()
        arcs[dependent] = stack[-1] if is_right else buffer[0], (output - transitions.MOVES) % len(RELATION_NAMES)
    return [arcs.get(token, (token, RELATION_NAMES.index("ROOT"))) for token in range(len(rows))]


def test_parsing(tokens, weights, table):
    starts = split_tokens(tokens).sentence_starts
    tagger.tag_sentences(table, starts, weights.tagger, tagger.FEATURES)
    rows = table.tolist()
    heads, relations, depths = transitions.parse_sentences(table, starts, weights.parser, transitions.FEATURES)
    for span in sentences_of(tokens)[:200]:
        arcs = [(heads[token] - span[0], relations[token]) for token in span]
        assert arcs == naive_arcs(rows[span[0] : span.stop], weights.parser)
    assert np.array_equal(depths, np.where(heads == np.arange(len(heads)), 0, depths[heads] + 1))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_do_not_overflow(sign):
    count = len(transitions.FEATURES)
    inputs, hidden = np.full((1, WIDTH), sign * LARGEST_INPUT, np.int8), np.empty(WIDTH, np.int16)
    features, places, rows = np.zeros((count, 3), np.uint32), np.zeros(1, np.uint32), np.empty(count, np.uint32)
    activate(inputs, features, np.zeros((1, 1), np.uint16), places, rows, hidden)
    outputs, scores = np.repeat(np.array([[-LARGEST_OUTPUT], [LARGEST_OUTPUT]], np.int16), WIDTH, 1), np.empty(2, "i4")
    best = choose(outputs, np.array([[2, 0, 1]], np.uint8), 0, hidden, scores)
    largest = max(sign, 0) * count * LARGEST_INPUT * WIDTH * LARGEST_OUTPUT
    assert scores.tolist() == [-largest, largest]
    assert best == (sign > 0)
