"""From the parses of single texts to the arrays of a batch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stylometry.errors import StylometryError
from stylometry.runtime.jit import kernel
from stylometry.syntax import parses as column
from stylometry.syntax.arrays import Labels, Syntax
from stylometry.syntax.labels import CLASS, RELATION, coarse_table, tag_set
from stylometry.syntax.parses import Parse, read_docs
from stylometry.syntax.trees.nodes import LABEL_NAMES, Trees, nest
from stylometry.syntax.trees.penn import has_benepar_trees, joined
from stylometry.text.hashing import hash_codes, hash_strings, starts_of
from stylometry.text.tokens import Tokens, encode

if TYPE_CHECKING:
    from spacy.tokens import Doc

_COARSE = coarse_table()
_VERB = tag_set("VB VBD VBG VBN VBP VBZ")
_BE = ("be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m")
_NEEDS = {"tags": ("TAG", "POS"), "parse": ("DEP",), "lemmas": ("LEMMA",), "morphology": ("MORPH",)}
# Capital dotted I is the one letter whose lower case is longer, which would shift the offsets.
_SAME_LENGTH = str.maketrans("\u0130\u2018\u2019\u201c\u201d", "i''\"\"")


def annotations_of(docs: Sequence["Doc"]) -> frozenset[str]:
    """Which keys of `arrays.ANNOTATIONS` the docs have. Blank docs lack nothing."""
    worded = [doc for doc in docs if not all(token.is_space for token in doc)]
    # A short text may hold no word with any morphology, so for that one doc is proof enough.
    found = frozenset(
        name
        for name, attributes in _NEEDS.items()
        if not worded
        or (any if name == "morphology" else all)(any(map(doc.has_annotation, attributes)) for doc in worded)
    )
    return found | {"trees"} if found >= {"tags", "parse"} or all(map(has_benepar_trees, worded)) else found


def syntax_from_docs(docs: Sequence["Doc"]) -> Syntax:
    """The arrays of docs that are parsed already. Offsets count in each `doc.text`."""
    annotations = annotations_of(docs)
    parses = read_docs(docs, lemmas=bool(annotations & {"lemmas", "morphology"}))
    return syntax_of_texts(parses, [doc.text for doc in docs], annotations)


def syntax_of_texts(parses: Sequence[Parse], texts: Sequence[str], annotations: frozenset[str]) -> Syntax:
    """The arrays of `parses`, whose offsets count in `texts` as they are."""
    whole = "".join(texts)
    lower = encode(whole.translate(_SAME_LENGTH).lower()).copy()
    return _assemble(parses, encode(whole).copy(), lower, starts_of([len(text) for text in texts]), annotations)


def syntax_from_parses(parses: Sequence[Parse], tokens: Tokens, annotations: frozenset[str]) -> Syntax:
    """The arrays of `parses`, one for each of `tokens.strings()`."""
    syntax = _assemble(parses, tokens.chars, tokens.lower, tokens.char_starts, annotations)
    first = np.searchsorted(tokens.begin, syntax.begin, side="right") - 1
    last = np.searchsorted(tokens.begin, syntax.end, side="left") - 1
    # Where normalising changed a token's length, a part of it ("n't") stands for the whole.
    intact = tokens.end - tokens.begin == tokens.source_end - tokens.source_begin
    return replace(
        syntax,
        source_begin=tokens.source_begin[first] + intact[first] * (syntax.begin - tokens.begin[first]),
        source_end=tokens.source_end[last] - intact[last] * np.maximum(tokens.end[last] - syntax.end, 0),
    )


def _assemble(
    parses: Sequence[Parse], chars: np.ndarray, lower: np.ndarray, char_starts: np.ndarray, annotations: frozenset[str]
) -> Syntax:
    sizes = [len(parse.table) for parse in parses]
    table = np.concatenate([np.empty((0, column.WIDTH), np.int32), *(parse.table for parse in parses)])
    kept = table[:, column.IS_SPACE] == 0
    kept_before = starts_of(kept)
    token_starts = kept_before[starts_of(sizes)]
    sentence_starts = np.union1d(kept_before[np.flatnonzero(table[:, column.OPENS_SENTENCE])], token_starts)
    heads = _heads_without_spaces(table[:, column.HEAD_STEP], kept, kept_before, sentence_starts)
    owners = np.repeat(np.arange(len(parses)), sizes)[kept]
    table = table[kept]
    source_begin, source_end = table[:, column.BEGIN].copy(), table[:, column.END].copy()
    shift = char_starts[owners].astype(np.int32)
    begin, end = source_begin + shift, source_end + shift
    trees = _given_trees(parses, np.diff(token_starts), sentence_starts)
    if "parse" in annotations and trees is None:
        _depths(heads)  # breaks cycles, so that every sentence has a root
        sentence_starts = _join_notes(heads, sentence_starts, token_starts, chars, begin)
    depths = _depths(heads)
    hashes = _hash_words(lower, begin, end)
    tags, relations = table[:, column.FINE_TAG].astype(np.uint8), table[:, column.ROLE].astype(np.uint8)
    if "parse" in annotations:
        relations[relations == RELATION["ROOT"]] = RELATION["dep"]
        relations[depths == 0] = RELATION["ROOT"]
    coarse = np.where(tags == 0, table[:, column.COARSE_TAG].astype(np.uint8), _COARSE[tags, relations])
    coarse[_VERB[tags] & np.isin(hashes, hash_strings(_BE))] = CLASS["AUX"]
    names = [name for parse in parses for name in parse.names]
    first_name = starts_of([len(parse.names) for parse in parses])[owners].astype(np.int32)
    return Syntax(
        tags=tags,
        coarse=coarse,
        relations=relations,
        heads=heads,
        depths=depths,
        hashes=hashes,
        chars=chars,
        lower=lower,
        begin=begin,
        end=end,
        source_begin=source_begin,
        source_end=source_end,
        token_starts=token_starts,
        sentence_starts=sentence_starts,
        text_sentences=np.searchsorted(sentence_starts, token_starts),
        annotations=annotations,
        lemmas=Labels(table[:, column.LEMMA] + first_name, names) if "lemmas" in annotations else None,
        morphology=Labels(table[:, column.MORPHOLOGY] + first_name, names) if "morphology" in annotations else None,
        trees=trees,
    )


def _given_trees(parses: Sequence[Parse], sizes: np.ndarray, sentence_starts: np.ndarray) -> Trees | None:
    given = [parse.bracketing for parse, size in zip(parses, sizes, strict=True) if size]
    if not any(given):
        return None
    if not all(given):
        raise StylometryError("Only some of these docs have trees from benepar: parse them all with one pipeline.")
    whole = joined([bracketing for bracketing in given if bracketing])
    numbers = {name: number for number, name in enumerate(LABEL_NAMES)}
    phrases = [(numbers.setdefault(label, len(numbers)), first, stop) for label, first, stop in whole.phrases]
    tags = np.array([numbers.setdefault(tag, len(numbers)) for tag in whole.tags])
    labels, begins, ends = np.array(phrases).reshape(-1, 3).T
    return nest(labels, begins, ends, tags, sentence_starts, tuple(numbers))


def _heads_without_spaces(
    steps: np.ndarray, kept: np.ndarray, kept_before: np.ndarray, sentence_starts: np.ndarray
) -> np.ndarray:
    """The heads of the kept tokens. One that hangs on white space moves up; one with no head in reach is a root."""
    heads = np.arange(len(steps)) + steps
    for _ in range(len(steps).bit_length()):
        loose = np.flatnonzero(~kept[heads])
        if not len(loose):
            break
        heads[loose] = heads[heads[loose]]
    heads = np.where(kept[heads], kept_before[heads], -1)[kept]
    lengths = np.diff(sentence_starts)
    inside = (heads >= np.repeat(sentence_starts[:-1], lengths)) & (heads < np.repeat(sentence_starts[1:], lengths))
    return np.where(inside, heads, np.arange(len(heads))).astype(np.int32)


def _join_notes(
    heads: np.ndarray, sentence_starts: np.ndarray, token_starts: np.ndarray, chars: np.ndarray, begin: np.ndarray
) -> np.ndarray:
    """Hang each "sentence" without a word, such as the note mark "[12]", on the one before it in its paragraph.

    Changes `heads`, and gives the new starts of sentences.
    """
    initials, starts = chars[begin], sentence_starts[:-1]
    distinct, positions = np.unique(initials, return_inverse=True)
    lettered = np.array([chr(code).isalpha() for code in distinct.tolist()], np.bool_)[positions]
    joins = np.diff(starts_of(lettered)[sentence_starts]) == 0
    joins &= ~np.isin(starts, token_starts) & (chars[begin[starts] - 1] != ord("\n"))
    roots = np.flatnonzero(heads == np.arange(len(heads)))
    joining = joins[np.searchsorted(starts, roots, side="right") - 1]
    heads[roots] = np.where(joining, np.maximum.accumulate(np.where(joining, -1, roots)), roots)
    return np.append(starts[~joins], len(heads))


@kernel
def _depths(heads: np.ndarray) -> np.ndarray:
    """Steps from each token to its root. A cycle, which only a hand-made doc can have, is broken in `heads`."""
    unseen, on_trail = -1, -2
    depths = np.empty(len(heads), np.int32)
    trail = np.empty(len(heads), np.int32)
    for i in range(len(heads)):
        depths[i] = unseen
    for i in range(len(heads)):
        length, token = 0, i
        while depths[token] == unseen:
            depths[token] = on_trail
            trail[length] = token
            length += 1
            token = heads[token]
        depth = depths[token]
        if depth == on_trail:
            heads[trail[length - 1]] = trail[length - 1]
            depth = -1
        for step in range(length):
            depths[trail[length - 1 - step]] = depth + 1 + step
    return depths


@kernel
def _hash_words(lower: np.ndarray, begin: np.ndarray, end: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(begin), np.uint64)
    for i in range(len(begin)):
        hashes[i] = hash_codes(lower, begin[i], end[i])
    return hashes
