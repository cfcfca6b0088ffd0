"""The parser `builtin`: a small tagger and dependency parser in Numba, which learned from spaCy's parses.

The code of this package and the weights together are one version (see `weights.py`). Saved models depend on every
parse, so a change that gives other parses needs a new version, with the old code kept beside it.
"""
