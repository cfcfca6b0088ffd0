"""The `dependency` family: how words hang on one another."""

from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Batch, Column, Stream
from stylometry.features.core.counting import moments, ratio, share_true, stack_columns
from stylometry.features.core.syntactic import (
    SyntacticFamily,
    amount,
    by_name,
    counts_of,
    entropy_of,
    is_word,
    item_stream,
    share,
    shares_of,
    token_stream,
    whole_number,
)
from stylometry.runtime.jit import kernel
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.labels import CLASS, COARSE_NAMES, RELATION_NAMES, RELATIONS, TAG_NAMES, relation_set
from stylometry.text.arrays import count_true, starts_among
from stylometry.text.hashing import hash_strings, mix, starts_of

_LONG_ARC = 5  # words
_DEEPEST_PATTERN = 5  # deeper patterns hardly ever recur
_RELATION_COLUMNS = [name.lower() for name in RELATIONS]
_ACTIVE, _PASSIVE = relation_set("nsubj csubj"), relation_set("nsubjpass csubjpass")
_CLAUSES = relation_set("acl advcl ccomp csubj csubjpass pcomp relcl xcomp")

_COLUMNS = (
    *(
        share(name, f"share of {meaning}", f"tokens with the relation {relation} / tokens")
        for name, (relation, meaning) in zip(_RELATION_COLUMNS, RELATIONS.items(), strict=True)
    ),
    Column(
        "relation_entropy", "variety of grammatical roles", "entropy of the relations", "0 to 5.5", "bits", 100, True
    ),
    amount("depth_mean", "depth of words below the main verb", "mean steps from a word to its root", "steps"),
    amount("depth_spread", "spread of the words' depth", "standard deviation of those steps", "steps"),
    amount("height_mean", "depth of sentences", "mean over sentences of the deepest word's depth", "steps"),
    amount("height_spread", "spread of the sentences' depth", "standard deviation of that depth", "steps"),
    amount("height_max", "depth of the deepest sentence", "greatest depth of any word", "steps"),
    amount(
        "height_change", "change in depth from sentence to sentence", "mean absolute difference", "steps", rate=False
    ),
    amount("distance_mean", "distance between a word and the word it depends on", "mean length of arcs", "words"),
    amount("distance_spread", "spread of the distance between linked words", "standard deviation of arcs", "words"),
    share("adjacent", "share of links between neighbouring words", "arcs of length 1 / arcs"),
    share("long_arcs", "share of long links between words", f"arcs longer than {_LONG_ARC} words / arcs"),
    share("head_follows", "share of words that come before the word they depend on", "leftward arcs / arcs"),
    amount("branching_mean", "number of words that depend on one word", "mean over words with dependents", "words"),
    amount("branching_spread", "spread of the number of dependents", "standard deviation over those words", "words"),
    share("leaves", "share of words on which nothing depends", "words without dependents / words"),
    amount("noun_modifiers", "number of words attached to each noun", "mean dependents of common nouns", "words"),
    amount("verb_dependents", "number of words attached to each verb", "mean dependents of main verbs", "words"),
    amount("root_position", "number of words before the main verb", "mean over sentences", "words"),
    amount("root_position_spread", "spread of the main verb's place", "standard deviation over sentences", "words"),
    amount("subject_distance", "distance from subject to verb", "mean length of the arcs of subjects", "words"),
    share("passive", "share of clauses in the passive", "passive subjects / subjects"),
    amount(
        "subordination",
        "number of dependent clauses",
        "(acl + advcl + ccomp + csubj + csubjpass + pcomp + relcl + xcomp) / sentences",
        "per sentence",
    ),
    share("verbless", "share of sentences without a main verb", "roots that are no verb / roots", 200),
)


class Dependency(SyntacticFamily):
    """`depth` is the number of levels below its top word that a pattern of the view "subtrees" may reach."""

    name = "dependency"
    summary = (
        "The dependency parse. An arc links a word to its head; arcs, depths and dependents leave out punctuation."
    )
    annotations = frozenset({"tags", "parse"})
    views = {"triples": "grammatical link", "relations": "sequence of roles", "subtrees": "sentence pattern"}
    default_blocks = {
        "triples": {"orders": [1, 1], "terms": 8_000},
        "relations": {"orders": [1, 3], "terms": 20_000},
        "subtrees": {"orders": [1, 1], "terms": 40_000},
    }

    def __init__(self, depth: int = 2) -> None:
        self.depth = whole_number(depth, "dependency.depth", _DEEPEST_PATTERN)

    @property
    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def dense(self, batch: Batch) -> np.ndarray:
        syntax = self._syntax(batch)
        starts, words = syntax.token_starts, is_word(syntax)

        def among(values: np.ndarray, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return values[flags], starts_among(flags, starts)

        relations = counts_of(syntax.relations, starts, len(RELATIONS))
        roots = syntax.depths == 0
        arcs = words & ~roots
        places = starts_of(words)[:-1]
        steps = places[syntax.heads] - places
        lengths = np.maximum(np.abs(steps), 1)  # a word that hangs on the mark just before it is one step away
        dependents = np.bincount(syntax.heads[arcs], minlength=len(words))
        sentence_firsts = syntax.sentence_starts[:-1]
        heights = np.maximum.reduceat(syntax.depths * words, sentence_firsts) if len(words) else syntax.depths
        ahead = places - np.repeat(places[sentence_firsts], np.diff(syntax.sentence_starts))
        passive = _PASSIVE[syntax.relations]
        subjects = passive | _ACTIVE[syntax.relations]
        verbs = syntax.coarse == CLASS["VERB"]

        depth, height = moments(*among(syntax.depths, words)), moments(heights, syntax.text_sentences)
        distance, root = moments(*among(lengths, arcs)), moments(*among(ahead, roots))
        branching = moments(*among(dependents, words & (dependents > 0)))
        measures = {
            **by_name(_RELATION_COLUMNS, shares_of(relations)),
            "relation_entropy": entropy_of(relations),
            "depth_mean": depth.mean,
            "depth_spread": depth.std,
            "height_mean": height.mean,
            "height_spread": height.std,
            "height_max": height.max,
            "height_change": height.change,
            "distance_mean": distance.mean,
            "distance_spread": distance.std,
            "adjacent": share_true(*among(lengths == 1, arcs)),
            "long_arcs": share_true(*among(lengths > _LONG_ARC, arcs)),
            "head_follows": share_true(*among(steps > 0, arcs)),
            "branching_mean": branching.mean,
            "branching_spread": branching.std,
            "leaves": share_true(*among(dependents == 0, words)),
            "noun_modifiers": moments(*among(dependents, syntax.coarse == CLASS["NOUN"])).mean,
            "verb_dependents": moments(*among(dependents, verbs)).mean,
            "root_position": root.mean,
            "root_position_spread": root.std,
            "subject_distance": moments(*among(lengths, subjects)).mean,
            "passive": share_true(*among(passive, subjects)),
            "subordination": ratio(count_true(_CLAUSES[syntax.relations], starts), np.diff(syntax.text_sentences)),
            "verbless": share_true(*among(~verbs & (syntax.coarse != CLASS["AUX"]), roots)),
        }
        return stack_columns(measures, _COLUMNS)

    def stream(self, batch: Batch, view: str) -> Stream:
        syntax = self._syntax(batch)
        if view == "triples":
            return _triples(syntax)
        if view == "relations":
            symbols = hash_strings(RELATION_NAMES)[syntax.relations]
            return token_stream(syntax, symbols, lambda token: RELATION_NAMES[syntax.relations[token]])
        if view == "subtrees":
            return _subtrees(syntax, self.depth)
        raise self._unknown(view)


def _triples(syntax: Syntax) -> Stream:
    """One item for each token: "VBD -nsubj-> PRP", and "ROOT VBD" for a root."""
    tags = hash_strings(TAG_NAMES)[syntax.tags]
    symbols = _mix_each(_mix_each(tags[syntax.heads], hash_strings(RELATION_NAMES)[syntax.relations]), tags)

    def name(token: int) -> str:
        head, tag = syntax.heads[token], TAG_NAMES[syntax.tags[token]]
        relation = RELATION_NAMES[syntax.relations[token]]
        return f"ROOT {tag}" if head == token else f"{TAG_NAMES[syntax.tags[head]]} -{relation}-> {tag}"

    def span(token: int) -> tuple[int, int]:
        head = int(syntax.heads[token])
        return syntax.span(min(token, head), max(token, head) + 1)

    return item_stream(symbols, syntax.token_starts, name, span)


def _subtrees(syntax: Syntax, deepest: int) -> Stream:
    """One item for each token and depth that its subtree reaches: "pobj:NOUN(det:DET amod:ADJ)"."""
    own = _mix_each(hash_strings(RELATION_NAMES)[syntax.relations], hash_strings(COARSE_NAMES)[syntax.coarse])
    patterns, reached = _weisfeiler_lehman(own, syntax.heads, deepest)
    tokens, depths = np.nonzero(reached)

    def name(item: int) -> str:
        return _pattern(syntax, tokens[item], depths[item] + 1, [])

    def span(item: int) -> tuple[int, int]:
        seen: list[int] = []
        _pattern(syntax, tokens[item], depths[item] + 1, seen)
        return syntax.span(min(seen), max(seen) + 1)

    return item_stream(patterns[reached], np.searchsorted(tokens, syntax.token_starts), name, span)


def _pattern(syntax: Syntax, token: int, depth: int, seen: list[int]) -> str:
    """The subtree of `token` down to `depth`. Its tokens are added to `seen`."""
    seen.append(token)
    label = f"{RELATION_NAMES[syntax.relations[token]]}:{COARSE_NAMES[syntax.coarse[token]]}"
    if not depth:
        return label
    sentence = np.searchsorted(syntax.sentence_starts, token, side="right")
    first, stop = syntax.sentence_starts[sentence - 1 : sentence + 1]
    children = (first + np.flatnonzero(syntax.heads[first:stop] == token)).tolist()
    below = [_pattern(syntax, child, depth - 1, seen) for child in children if child != token]
    return f"{label}({' '.join(below)})" if below else label


@kernel
def _mix_each(states: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    mixed = np.empty(len(states), np.uint64)
    for i in range(len(states)):
        mixed[i] = mix(mix(states[i], np.uint64(0)), symbols[i])  # twice, so that order counts
    return mixed


@kernel
def _weisfeiler_lehman(own: np.ndarray, heads: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """[tokens, rounds], twice: each token's pattern after each round, and whether its subtree is that deep.

    As in Shervashidze et al. (2011), a round joins a node's label with its neighbours' labels of the round before.
    Here the neighbours are the dependents, in the order of the text.
    """
    patterns = np.empty((len(own), rounds), np.uint64)
    reached = np.zeros((len(own), rounds), np.bool_)
    for step in range(rounds):
        for token in range(len(own)):
            patterns[token, step] = own[token]
        for token in range(len(own)):
            head = heads[token]
            if head != token:
                # `mix` alone is symmetric, and would confuse a head with its only dependent.
                below = mix(patterns[token, step - 1] if step else own[token], np.uint64(0))
                patterns[head, step] = mix(patterns[head, step], below)
                if step == 0 or reached[token, step - 1]:
                    reached[head, step] = True
    return patterns, reached
