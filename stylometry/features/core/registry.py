"""The table of feature families. A module is imported only when its family is asked for."""

from importlib import import_module

from stylometry.errors import UsageError
from stylometry.features.core.base import Family

FAMILIES = {
    "shape": "shape:Shape",
    "function_words": "function_words:FunctionWords",
    "diversity": "diversity:Diversity",
    "entropy": "entropy:Entropy",
    "layout": "layout:TextLayout",
    "ngrams": "ngrams:Ngrams",
    "correlation": "correlation:Correlation",
    "surprisal": "surprisal:Surprisal",
    "passages": "passages:Passages",
    "pos": "pos:Pos",
    "dependency": "dependency:Dependency",
    "constituents": "constituents:Constituents",
    "tfidf": "tfidf:TfIdf",
    "compression": "compression:Compression",
    "lm": "lm:Lm",
    "embedding": "embedding:Embedding",
}


def family_class(name: str) -> type[Family]:
    if name not in FAMILIES:
        raise UsageError(f"There is no feature family {name!r}. Choose from: {', '.join(FAMILIES)}.")
    module, _, attribute = FAMILIES[name].partition(":")
    found: type[Family] = getattr(import_module(f"stylometry.features.families.{module}"), attribute)
    return found
