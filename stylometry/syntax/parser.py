"""The interface of a parser, and the one function that chooses a parser."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Protocol

from stylometry.errors import UsageError, option
from stylometry.syntax.arrays import Syntax
from stylometry.syntax.spacy.locate import DEFAULT_PARSER
from stylometry.syntax.spacy.parse_cache import CachedParser
from stylometry.syntax.spacy.parser import SpacyParser
from stylometry.text.tokens import Tokens

if TYPE_CHECKING:
    from spacy.language import Language


class Parser(Protocol):
    """Tags and parses batches of texts. A parser loads its weights on first use, and can be pickled for workers."""

    @property
    def version(self) -> str:
        """The name of this parser and its weights, which a model file records."""

    @property
    def annotations(self) -> frozenset[str]:
        """The keys of `arrays.ANNOTATIONS` that its parses have."""

    def matches(self, recorded: str) -> bool:
        """Return whether this is the parser whose version a model file recorded."""

    def require(self) -> None:
        """Raise `StylometryError` if the parser is missing and cannot be fetched. Call this before long work."""

    def __call__(self, tokens: Tokens) -> Syntax:
        """Parse a batch of texts."""

    def prefetch(
        self, batches: Iterable[Tokens], jobs: int = 1, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Parse the batches into the cache with `jobs` processes. A parser without a cache does nothing.

        `progress` is called with the number of texts parsed so far and the number to parse.
        """


def make_parser(
    nlp: "str | PathLike[str] | Language | None" = None,
    *,
    lemmas: bool = False,
    cache: bool = False,
    trained_with: str = "",
) -> Parser:
    """Return the parser for `nlp`: a spaCy pipeline's name or folder, a loaded pipeline, or the default for None or "".

    `lemmas` adds lemmas and morphology, which is slower. `cache` keeps parses on disk, except those of a loaded
    pipeline, which its owner can change at any time. `trained_with` is the `version` that a model file recorded. If
    that is the pinned default pipeline, it is used even when another version is installed.
    """
    if nlp is None or isinstance(nlp, str | PathLike):
        parser = SpacyParser(str(nlp or DEFAULT_PARSER), lemmas=lemmas, trained_with=trained_with)
        return CachedParser(parser) if cache else parser
    if not hasattr(nlp, "pipe"):
        raise UsageError(
            f"{option('nlp')} is a {type(nlp).__name__}, not a spaCy pipeline: "
            "pass a pipeline's name or folder, or what spacy.load returns."
        )
    return SpacyParser(nlp=nlp)
