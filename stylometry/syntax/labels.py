"""The fixed sets of tags and relations, what each means, and the table from fine to coarse tags.

A label's id is its position in `TAGS`, `COARSE` or `RELATIONS`, and id 0 stands for an unknown label. Released
families have one column for each label, so these tables must not change.
"""

from collections.abc import Iterable, Mapping

import numpy as np

# Penn Treebank tag -> (Universal Dependencies tag, meaning in the plural).
TAGS: Mapping[str, tuple[str, str]] = {
    "XX": ("X", "tokens of no known word class"),
    "$": ("SYM", "currency signs"),
    "''": ("PUNCT", "closing quotation marks"),
    "``": ("PUNCT", "opening quotation marks"),
    ",": ("PUNCT", "commas"),
    "-LRB-": ("PUNCT", "opening brackets"),
    "-RRB-": ("PUNCT", "closing brackets"),
    ".": ("PUNCT", "marks that end a sentence"),
    ":": ("PUNCT", "colons, semicolons and dashes"),
    "ADD": ("X", "web and mail addresses"),
    "AFX": ("ADJ", "prefixes that stand apart ('non', 'anti')"),
    "CC": ("CCONJ", "joining words ('and', 'but')"),
    "CD": ("NUM", "numbers"),
    "DT": ("DET", "determiners ('the', 'this')"),
    "EX": ("PRON", "uses of 'there' as in 'there is'"),
    "FW": ("X", "foreign words"),
    "HYPH": ("PUNCT", "hyphens"),
    "IN": ("ADP", "prepositions and subordinating words ('of', 'because')"),
    "JJ": ("ADJ", "plain adjectives ('big')"),
    "JJR": ("ADJ", "comparative adjectives ('bigger')"),
    "JJS": ("ADJ", "superlative adjectives ('biggest')"),
    "LS": ("X", "list markers"),
    "MD": ("AUX", "modal verbs ('can', 'would')"),
    "NFP": ("PUNCT", "decorative marks ('*', '...')"),
    "NN": ("NOUN", "singular nouns"),
    "NNP": ("PROPN", "singular names"),
    "NNPS": ("PROPN", "plural names"),
    "NNS": ("NOUN", "plural nouns"),
    "PDT": ("DET", "words before a determiner ('all the', 'such a')"),
    "POS": ("PART", "possessive endings ('s)"),
    "PRP": ("PRON", "personal pronouns ('I', 'them')"),
    "PRP$": ("PRON", "possessive pronouns ('my', 'their')"),
    "RB": ("ADV", "plain adverbs ('quickly')"),
    "RBR": ("ADV", "comparative adverbs ('sooner', 'more')"),
    "RBS": ("ADV", "superlative adverbs ('most')"),
    "RP": ("ADP", "particles of phrasal verbs ('give up')"),
    "SYM": ("SYM", "symbols"),
    "TO": ("PART", "uses of 'to' before a verb"),
    "UH": ("INTJ", "interjections ('oh', 'yes')"),
    "VB": ("VERB", "verbs in the base form ('to take')"),
    "VBD": ("VERB", "verbs in the past tense ('took')"),
    "VBG": ("VERB", "verbs in -ing ('taking')"),
    "VBN": ("VERB", "past participles ('taken')"),
    "VBP": ("VERB", "present-tense verbs without -s ('they take')"),
    "VBZ": ("VERB", "present-tense verbs in -s ('she takes')"),
    "WDT": ("PRON", "uses of 'which' and relative 'that'"),
    "WP": ("PRON", "uses of 'who' and 'what'"),
    "WP$": ("DET", "uses of 'whose'"),
    "WRB": ("SCONJ", "uses of 'when', 'where', 'how' and 'why'"),
}

COARSE: Mapping[str, str] = {
    "X": "tokens outside the word classes",
    "ADJ": "adjectives",
    "ADP": "prepositions",
    "ADV": "adverbs",
    "AUX": "helping verbs and forms of 'be'",
    "CCONJ": "coordinating conjunctions ('and', 'or')",
    "DET": "articles and other determiners",
    "INTJ": "interjections",
    "NOUN": "common nouns",
    "NUM": "numerals",
    "PART": "particles ('to', 'not', 's)",
    "PRON": "pronouns",
    "PROPN": "names",
    "PUNCT": "punctuation marks",
    "SCONJ": "subordinating conjunctions ('if', 'when')",
    "SYM": "signs and symbols",
    "VERB": "main verbs",
}

# The relations of spaCy's English pipelines.
RELATIONS: Mapping[str, str] = {
    "dep": "words whose role the parser could not name",
    "ROOT": "main words of sentences",
    "acl": "clauses that complete a noun ('a plan to leave')",
    "acomp": "adjectives that complete a verb ('is clear')",
    "advcl": "adverbial clauses ('because it rained', ', making it easy')",
    "advmod": "adverbs that modify a word",
    "agent": "doers in passives ('seen by her')",
    "amod": "adjectives that modify a noun",
    "appos": "appositions ('Rome, the capital')",
    "attr": "nouns that complete 'be' ('is a doctor')",
    "aux": "helping verbs ('has gone', 'to go')",
    "auxpass": "passive helping verbs ('was seen')",
    "case": "possessive markers",
    "cc": "words that join equals ('and', 'or')",
    "ccomp": "reported clauses ('said that it works')",
    "compound": "nouns that modify a noun ('climate policy')",
    "conj": "further items in a list or pair",
    "csubj": "clauses as subjects ('reading helps')",
    "csubjpass": "clauses as subjects of passives",
    "dative": "indirect objects ('gave her a book')",
    "det": "determiners of a noun",
    "dobj": "direct objects",
    "expl": "empty subjects ('there is')",
    "intj": "interjections in a clause",
    "mark": "words that open a subordinate clause ('that', 'if')",
    "meta": "insertions that stand outside the sentence",
    "neg": "negations",
    "nmod": "other modifiers of nouns",
    "npadvmod": "nouns used as adverbs ('left last week')",
    "nsubj": "subjects",
    "nsubjpass": "subjects of passives",
    "nummod": "numbers that count a noun",
    "oprd": "words that describe an object ('called it fair')",
    "parataxis": "asides and clauses set side by side",
    "pcomp": "clauses after a preposition ('by working')",
    "pobj": "objects of prepositions",
    "poss": "possessors ('her book')",
    "preconj": "openers of a pair ('both', 'either')",
    "predet": "modifiers before a determiner ('all the')",
    "prep": "prepositional modifiers",
    "prt": "verb particles ('give up')",
    "punct": "attached punctuation marks",
    "quantmod": "modifiers of numbers ('about ten')",
    "relcl": "relative clauses ('the man who left')",
    "xcomp": "verbs that complete a verb ('wants to go')",
}

TAG_NAMES, COARSE_NAMES, RELATION_NAMES = tuple(TAGS), tuple(COARSE), tuple(RELATIONS)
TAG = {name: number for number, name in enumerate(TAGS)}
COARSE_TAG = {name: number for number, name in enumerate(COARSE)}
RELATION = {name: number for number, name in enumerate(RELATIONS)}

# As verbs, these always get the coarse tag AUX.
FORMS_OF_BE = ("be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m")

# Pipelines trained on Universal Dependencies have other names for some of the same relations.
RELATION_SYNONYMS = {
    "root": "ROOT",
    "obj": "dobj",
    "iobj": "dative",
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "nmod:poss": "poss",
    "compound:prt": "prt",
    "det:predet": "predet",
    "cc:preconj": "preconj",
    "discourse": "intj",
}


def tag_set(names: str) -> np.ndarray:
    """Return a mask over all tags that is true for the space-separated `names`."""
    return _mask(TAG, names.split())


def relation_set(names: str) -> np.ndarray:
    """Return a mask over all relations that is true for the space-separated `names`."""
    return _mask(RELATION, names.split())


def _mask(ids: Mapping[str, int], names: Iterable[str]) -> np.ndarray:
    mask = np.zeros(len(ids), np.bool_)
    mask[[ids[name] for name in names]] = True
    return mask


def coarse_table() -> np.ndarray:
    """Return the coarse tag for each fine tag and relation, as uint8 [tags, relations].

    This table is part of version 1 of the tree rules, and `pos` and `dependency` read it too, so it must not change.
    Later rules that need other coarse tags must derive their own from `Syntax.tags` and `Syntax.relations`.
    """
    table = np.repeat(np.array([[COARSE_TAG[coarse]] for coarse, _ in TAGS.values()], np.uint8), len(RELATIONS), axis=1)
    for tags, relations, coarse in (
        ("VB VBD VBG VBN VBP VBZ", "aux auxpass", "AUX"),
        ("IN", "mark", "SCONJ"),
        ("RB", "neg", "PART"),
        ("DT", "nsubj nsubjpass dobj pobj attr dative appos conj ROOT", "PRON"),
        ("WDT WP", "det", "DET"),
    ):
        table[np.ix_(tag_set(tags), relation_set(relations))] = COARSE_TAG[coarse]
    return table
