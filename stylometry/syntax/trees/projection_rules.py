"""The rules that say which phrases each word heads, and in which of them its dependents go.

A word heads a spine of up to `LEVELS` nested phrases, the innermost first:

    level          verb                               noun, adjective, adverb, preposition
    CORE           VP: what follows the verb          QP: a number and its modifiers
    BASE           VP: verbs that share auxiliaries   the word and what precedes it
    EXTENDED       VP: verbs with their own           the modifiers that follow a noun
    CLAUSE         S: subject and fronted matter
    JOINED         S: coordinated clauses             coordinated phrases
    INTRODUCED     SBAR: "that", "if", wh-phrase

Every rule is a statement about tags and relations, over all tokens of a batch at once.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from stylometry.syntax.arrays import Syntax
from stylometry.syntax.labels import CLASS, relation_set, tag_set
from stylometry.syntax.trees.nodes import PHRASE

CORE, BASE, EXTENDED, CLAUSE, JOINED, INTRODUCED = range(6)
LEVELS = 6
_LIFTS = 3  # clauses that a fronted word is lifted through, and words that a wh-phrase is followed up through

_VERBS = "VB VBD VBG VBN VBP VBZ MD"
_FINITE = "VBD VBP VBZ MD"
_SUBJECTS = "nsubj nsubjpass csubj csubjpass expl"
_PREMODIFIERS = "det predet amod compound nummod nmod quantmod"
_NOMINALS = "nsubj nsubjpass dobj pobj attr appos npadvmod expl"
_tags, _relations = cache(tag_set), cache(relation_set)


class Spines(NamedTuple):
    heads: np.ndarray  # int32 [tokens]: the parse's heads, rearranged
    levels: np.ndarray  # int8 [tokens]: the level of its head's spine at which a token's phrase goes
    labels: np.ndarray  # uint8 [tokens, LEVELS]: the phrase at each level, or 0
    is_mark: np.ndarray  # bool [tokens]: punctuation, which never widens a phrase
    opens_shell: np.ndarray  # bool [tokens]: an auxiliary, which opens a VP that ends where its head's BASE does
    glued: np.ndarray  # bool [tokens + 1]: the gap before this token lies inside a hyphenated word


class _Words:
    """The questions that the rules ask. Each answer is an array with one value for each token."""

    def __init__(self, syntax: Syntax) -> None:
        self.tags, self.relations = syntax.tags.astype(np.intp), syntax.relations.astype(np.intp)
        self.own = np.arange(len(self.tags))
        self.heads = syntax.heads.astype(np.intp)
        self._lift_fronted()
        self._flatten_coordination()
        self.left, self.right = self.own < self.heads, self.own > self.heads
        self.conjunct = self.role("conj") & self.right
        self.first_conjunct = np.where(self.conjunct, self.heads, self.own)
        self.functions = self.relations[self.first_conjunct]
        self.is_mark = (syntax.coarse == CLASS["PUNCT"]) | self.role("punct")
        self.is_mark &= self.own != self.heads
        self.glued = np.zeros(len(self.own) + 1, np.bool_)
        touching = syntax.begin[1:] == syntax.end[:-1]
        touching[syntax.sentence_starts[1:-1] - 1] = False
        hyphen = (syntax.lower[syntax.begin] == ord("-")) & (syntax.end - syntax.begin == 1)
        inner = np.flatnonzero(hyphen[1:-1] & touching[:-1] & touching[1:]) + 1
        self.glued[inner] = self.glued[inner + 1] = True

    def tag(self, names: str) -> np.ndarray:
        return _tags(names)[self.tags]

    def role(self, names: str) -> np.ndarray:
        return _relations(names)[self.relations]

    def serves_as(self, names: str) -> np.ndarray:
        """Like `role`, but a conjunct serves as the first of its row does."""
        return _relations(names)[self.functions]

    def has(self, dependents: np.ndarray) -> np.ndarray:
        """Whether a token heads any of `dependents`."""
        found = np.zeros(len(self.own), np.bool_)
        found[self.heads[dependents & (self.own != self.heads)]] = True
        return found

    def under(self, heads: np.ndarray) -> np.ndarray:
        """Whether a token's head is among `heads`."""
        return heads[self.heads]

    def first(self, dependents: np.ndarray) -> np.ndarray:
        """The position of the first of `dependents` that a token heads, or the number of tokens."""
        found = np.full(len(self.own), len(self.own))
        np.minimum.at(found, self.heads[dependents], self.own[dependents])
        return found

    def last(self, dependents: np.ndarray) -> np.ndarray:
        """The position of the last of `dependents` that a token heads, or -1."""
        found = np.full(len(self.own), -1)
        np.maximum.at(found, self.heads[dependents], self.own[dependents])
        return found

    def _lift_fronted(self) -> None:
        """In "what I want to see", "what" reaches over "want" to "see". No bracket can, so it goes to "want"."""
        for _ in range(_LIFTS):
            above = self.heads[self.heads]
            self.heads = np.where((above - self.own) * (above - self.heads) < 0, above, self.heads)

    def _flatten_coordination(self) -> None:
        """The parser chains "a, b and c"; a treebank sets all three side by side."""
        joins = self.role("conj cc") & (self.own > self.heads)
        chained = self.role("conj") & joins
        while len(moved := np.flatnonzero(joins & chained[self.heads])):
            self.heads[moved] = self.heads[self.heads[moved]]


def spines_of(syntax: Syntax) -> Spines:
    words = _Words(syntax)
    labels = np.zeros((len(words.own), LEVELS), np.uint8)
    auxiliary = words.role("aux auxpass") & words.left
    verb = words.tag(_VERBS) & ~words.serves_as(f"{_PREMODIFIERS} prep agent aux auxpass")
    verb &= ~(words.serves_as("acomp") & ~words.has(words.role("dobj")))
    verb = (verb | words.has(auxiliary | words.role(_SUBJECTS))) & ~words.is_mark
    asks = _wh_phrases(words, verb)
    clause_levels, opens_shell = _clauses(words, verb, auxiliary, asks, labels)
    phrase_levels = _phrases(words, ~verb & ~words.is_mark, verb, asks, labels)
    levels = np.where(words.under(verb), clause_levels, phrase_levels).astype(np.int8)
    return Spines(words.heads.astype(np.int32), levels, labels, words.is_mark, opens_shell, words.glued)


def _wh_phrases(words: _Words, verb: np.ndarray) -> np.ndarray:
    """The heads of "which", "whose book", "in which" and "how many"."""
    asks = words.tag("WDT WP WP$ WRB")
    inside = (words.role("det poss advmod amod") & words.left) | words.role("pobj")
    for _ in range(_LIFTS):
        asks |= words.has(asks & inside) & ~verb
    return asks


def _clauses(
    words: _Words, verb: np.ndarray, auxiliary: np.ndarray, asks: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Label the spines of verbs. Gives the levels of their dependents, and the auxiliaries that open a VP."""
    left, right, root = words.left, words.right, words.serves_as("ROOT")
    subject = words.role(_SUBJECTS)
    has_subject, has_auxiliary = words.has(subject), words.has(auxiliary)
    finite = words.tag(_FINITE) | words.has(auxiliary & words.tag(_FINITE))
    before_subject = words.own < words.last(subject & left)[words.heads]
    inverted = auxiliary & before_subject
    subject_follows = words.has(subject & right) & ~words.has(subject & left)
    question = root & (words.has(inverted) | (subject_follows & ~words.has(words.role("ccomp") & left)))
    opener = left & (words.role("mark") | (asks & ~words.role("advcl ccomp csubj")))
    opened = words.has(opener)

    own_clause = words.conjunct & (has_subject | opened) & verb
    own_auxiliary = words.conjunct & verb & ~own_clause & (has_auxiliary | (finite & words.under(has_auxiliary)))
    shares_auxiliary = words.conjunct & ~own_clause & ~own_auxiliary
    levels = np.full(len(verb), CORE)
    levels[left | subject] = CLAUSE
    levels[auxiliary & ~inverted] = EXTENDED
    levels[words.role("preconj")] = BASE
    levels[shares_auxiliary] = BASE
    levels[own_auxiliary] = EXTENDED
    levels[words.role("cc") & right] = JOINED  # it lies between conjuncts, so the phrase of both takes it in
    levels[own_clause] = JOINED
    # What stands before the first of two joined clauses is taken to introduce both.
    fronted = words.role("prep advcl advmod npadvmod") & before_subject
    levels[fronted & words.under(words.has(own_clause))] = JOINED
    levels[opener] = INTRODUCED
    levels[words.role("dep") & (words.own > words.first(words.tag(".") & right)[words.heads])] = CLAUSE  # note marks

    in_row = words.conjunct & ~own_clause & words.under(verb)
    whole = verb & ~in_row
    reduced = words.serves_as("acl") & ~has_subject & ~has_auxiliary & ~opened
    clause = whole & ~reduced
    subordinate = finite & (words.role("relcl acl pcomp csubj csubjpass") | (words.role("ccomp") & right))
    _set(labels, CORE, verb & ~(question & subject_follows), "VP")
    verbless = verb & ~has_auxiliary & words.role("ccomp advcl pcomp")  # found (S (NP it) (ADJP easy))
    _set(labels, CORE, verbless & words.tag("JJ JJR"), "ADJP")
    _set(labels, CORE, verbless & words.tag("NN NNS NNP NNPS"), "NP")
    _set(labels, BASE, verb & words.has(shares_auxiliary), "VP")
    _set(labels, EXTENDED, verb & words.has(own_auxiliary), "VP")
    _set(labels, CLAUSE, clause, "S")
    _set(labels, CLAUSE, clause & root & subject_follows, "SINV")
    _set(labels, CLAUSE, clause & (question | (root & opened & ~words.has(words.role("mark")))), "SQ")
    _set(labels, JOINED, verb & words.has(own_clause), "S")
    _set(labels, INTRODUCED, whole & (opened | subordinate | words.role("relcl")), "SBAR")
    _set(labels, INTRODUCED, whole & root & words.has(opener & asks), "SBARQ")
    return levels, auxiliary & ~inverted


def _phrases(words: _Words, word: np.ndarray, verb: np.ndarray, asks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Label the spines of all other words. Gives the levels of their dependents."""
    left, right = words.left, words.right
    counted = ~words.is_mark
    joins = words.role("conj cc") & right
    premodifier = words.serves_as(_PREMODIFIERS) | (words.serves_as("poss") & ~words.has(words.role("case")))
    modified = words.has(counted & ~joins)
    joined = words.has(words.conjunct)

    preposition = word & (words.serves_as("prep agent") | words.has(words.role("pobj pcomp")))
    preposition &= words.has(words.role("pobj pcomp prep")) | ~words.serves_as("pcomp")
    rest = word & ~preposition & ~words.serves_as("aux auxpass cc preconj mark case neg prt intj")
    adjective = rest & words.tag(f"JJ JJR JJS AFX {_VERBS}") & ~words.serves_as(f"{_NOMINALS} advmod")
    adverb = rest & (words.tag("RB RBR RBS WRB RP IN") | words.serves_as("advmod")) & ~words.serves_as(_NOMINALS)
    adverb &= ~adjective
    noun = rest & ~adjective & ~adverb

    quantifies = left & words.role("quantmod advmod compound amod nummod") & words.under(words.tag("CD"))
    quantity = words.has(quantifies) & (premodifier | words.has(words.role("quantmod")))
    follows = right & counted & ~joins & ~words.role("case nummod")
    extended = noun & words.has(follows)
    # Single words in a row get no brackets of their own: (NP the cats and dogs).
    flat = joined & ~words.has(words.conjunct & (modified | verb | preposition)) & ~preposition
    flat &= ~extended | (words.first(follows) > words.last(words.conjunct))
    in_flat_row = words.conjunct & words.under(flat & ~verb)

    levels = np.full(len(word), BASE)
    levels[quantifies & words.under(quantity)] = CORE
    levels[follows & words.under(noun)] = EXTENDED
    levels[(joins | words.role("preconj")) & ~words.under(flat)] = JOINED

    stands_alone = ~premodifier & ~in_flat_row
    degree = words.serves_as("advmod") & left & ~words.under(verb | preposition)
    for members, label, wh_label in (
        (noun & (stands_alone | extended), "NP", "WHNP"),
        (adjective & (stands_alone | modified | joined), "ADJP", "WHADJP"),
        (adverb & ((stands_alone & ~degree) | modified), "ADVP", "WHADVP"),
        (preposition, "PP", "WHPP"),
    ):
        _set(labels, BASE, members, label)
        _set(labels, BASE, members & asks & (modified | ~noun), wh_label)  # a lone "which" is an NP, as in GUM
        _set(labels, JOINED, members & joined & ~flat, label)
    _set(labels, CORE, word & quantity, "QP")
    _set(labels, EXTENDED, extended, "NP")
    _set(labels, BASE, word & words.role("prt"), "PRT")
    _set(labels, BASE, word & (words.role("intj") | (words.tag("UH") & words.role("ROOT"))), "INTJ")
    return levels


def _set(labels: np.ndarray, level: int, where: np.ndarray, label: str) -> None:
    labels[where, level] = PHRASE[label]
