"""English words, suffixes and letters that the `shape` family counts, in lower case."""

# Here 's is a contraction. After any other word it counts as a possessive.
S_CONTRACTIONS = ("it's", "that's", "there's", "here's", "he's", "she's", "what's", "who's", "where's", "let's")
COMMON_CONTRACTIONS = (*S_CONTRACTIONS, *"don't doesn't didn't can't won't isn't i'm i've you're".split())
FORMS_OF_I = ("i", "i'm", "i've", "i'll", "i'd")
AND_OR = ("and", "or")

# Column name -> its suffixes, and the fewest characters that must stand before one ("ring" is not an -ing word).
SUFFIXES = {
    "contractions": ("n't 're 've 'll 'd 'm", 1),
    "possessives": ("'s", 1),
    "ing_words": ("ing", 3),
    "ed_words": ("ed", 3),
    "ly_words": ("ly", 3),
    "abstract_nouns": ("tion tions sion sions ment ments ness ity ities ance ence ism", 3),
    "formal_adjectives": ("ive ous al ic ful able ible", 3),
    "ize_words": ("ize izes ify ifies", 3),
}
