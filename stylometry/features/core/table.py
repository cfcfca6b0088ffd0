"""Dense features as rows of a table: one for each text, or for each window of it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from stylometry.errors import StylometryError, UsageError
from stylometry.features.core.base import Batch, Column
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.core.inputs import Batcher
from stylometry.features.core.registry import family_class
from stylometry.features.core.selection import Families, annotations_read, default_settings, feature_set, settings_of
from stylometry.features.core.windows import cut
from stylometry.syntax.assemble import syntax_from_docs
from stylometry.syntax.parser import make_parser
from stylometry.syntax.trees import external_trees
from stylometry.text.tokenize import tokenize
from stylometry.text.tokens import counts_as_word

PLACE_COLUMNS = ("window", "start", "end")
_KEPT = ["TAG", "POS", "HEAD", "DEP"]


class FeatureTable:
    """By default every family that needs no fitting, less those that need a parser if `fast`.

    `fitted` holds a model's features and adds its fitted families. They alone read the text after the model's
    `cleanup`, so a model changes none of the other columns.
    """

    def __init__(
        self,
        families: Families | None = None,
        *,
        fast: bool = False,
        window: int | None = None,
        fitted: FeatureSet | None = None,
        cleanup: Sequence[str] = (),
        nlp: Any = None,
    ) -> None:
        if window is not None and (isinstance(window, bool) or not isinstance(window, int | np.integer) or window < 1):
            raise UsageError(f"A window must be a whole number of words, 1 or more, not {window!r}.")
        self.window, self._cleanup, self._parser = window, tuple(cleanup), make_parser(nlp)
        self._fitted = fitted or FeatureSet({})
        offered = [name for name, family in self._fitted.families.items() if family.needs_fit and family.columns]
        if families is None:
            annotations = frozenset() if fast else None if nlp is None else self._parser.annotations
            settings = default_settings(annotations) | {name: dict[str, Any]() for name in offered}
        else:
            settings = settings_of(families)
        for name, own in settings.items():
            _check_family(name, own, fast=fast, offered=None if fitted is None else offered)
        self.families = list(settings)
        self._plain = feature_set({name: own for name, own in settings.items() if name not in offered})
        self.described: dict[str, Column] = {
            full: column
            for name in self.families
            for full, column in (self._plain if name in self._plain.families else self._fitted).columns.items()
            if full.startswith(f"{name}.")
        }
        self.columns = [*(PLACE_COLUMNS if window else ()), *self.described]

    @property
    def needs_parser(self) -> bool:
        return self._plain.needs_parser

    def require(self) -> None:
        """Fetch the parser if one is needed, so that a run fails before it starts and workers do not race for it."""
        self._plain.require()
        if self.needs_parser:
            try:
                self._parser.require()
            except StylometryError as error:
                raise type(error)(f"{error} The families that need no parser are to be had with --fast.") from None

    def __call__(self, items: Sequence[Any], *, bracketed: bool | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Which item each row is of, and float64 [rows, columns].

        `bracketed` reads strings in Penn brackets as trees. By default that is done only for families that want
        trees and nothing more, so that one odd text cannot stop a long run.
        """
        needs = annotations_read(self._plain)
        if bracketed is None:
            bracketed = "trees" in needs and needs <= external_trees.ANNOTATIONS and not self.window
        owners, rows, first = [], [], 0
        for batch in Batcher(self._parser, needs, bracketed=bracketed)(items):
            owner, stop = np.arange(len(batch)), first + len(batch)
            if self.window:
                batch, owner = self._windows(batch, items[first:stop], self.window)
            owners.append(first + owner)
            rows.append(np.hstack([_places(batch, owner), self.values(batch)]) if self.window else self.values(batch))
            first = stop
        return np.concatenate(owners), rows[0] if len(rows) == 1 else np.vstack(rows)

    def values(self, batch: Batch) -> np.ndarray:
        """float64 [texts, features]."""
        cleaned = batch
        if self._cleanup and len(self._plain.families) < len(self.families):
            cleaned = Batch(batch.texts, tokenize(batch.texts, self._cleanup))
        parts = [
            self._plain.dense_of(name, batch) if name in self._plain.families else self._fitted.dense_of(name, cleaned)
            for name in self.families
        ]
        return np.hstack(parts)

    def _windows(self, batch: Batch, items: Sequence[Any], size: int) -> tuple[Batch, np.ndarray]:
        pieces, owner = word_windows(batch, size)
        if self.needs_parser and batch.parse is not self._parser and len(batch):
            if not all(hasattr(item, "to_array") for item in items):
                raise UsageError("Constituent trees cannot be cut into windows: leave the window out, or pass texts.")
            pieces.parse = lambda _: syntax_from_docs(_cut_docs(items, owner, _places(pieces, owner)[:, 1]))
        return pieces, owner


def _check_family(name: str, settings: dict[str, Any], *, fast: bool, offered: Sequence[str] | None) -> None:
    family = family_class(name)
    if fast and family.needs_parser:
        raise UsageError(f"The family {name} needs the parser, which --fast goes without: leave out one of the two.")
    if settings.get("blocks") or (family.needs_fit and family.default_blocks):
        raise UsageError(f"The terms of {name} are too many for a table: stylometry.StyleFeatures gives them sparse.")
    if family.needs_fit and offered is None:
        raise UsageError(f"The family {name} must be fitted: take it from a model with --model, or use StyleFeatures.")
    if family.needs_fit and name not in (offered or ()):
        raise UsageError(f"That model has no family {name}. Its fitted ones are: {', '.join(offered or ['none'])}.")
    if family.needs_fit and settings:
        raise UsageError(f"The settings of {name} are fixed in the model: leave them out.")


def word_windows(batch: Batch, size: int) -> tuple[Batch, np.ndarray]:
    """Each text in stretches of `size` words, the last perhaps shorter, and the text of each stretch."""
    tokens = batch.tokens
    owner = np.repeat(np.arange(len(batch)), np.maximum(-(-np.diff(tokens.word_starts) // size), 1))
    number = np.arange(len(owner)) - np.searchsorted(owner, owner)
    starts, later = tokens.token_starts[owner], number > 0
    word_tokens, word = np.flatnonzero(counts_as_word(tokens.kind)), (tokens.word_starts[owner] + number * size)[later]
    # The quotation mark or bracket that opens a sentence goes with it.
    sentence = tokens.sentence_starts[np.searchsorted(tokens.sentence_starts, word_tokens[word], "right") - 1]
    starts[later] = np.where(sentence > word_tokens[word - 1], sentence, word_tokens[word])
    return cut(batch, np.append(starts, len(tokens.kind)), owner), owner


def _places(pieces: Batch, owner: np.ndarray) -> np.ndarray:
    assert pieces.text_offsets is not None
    ends = pieces.text_offsets + np.array([len(text.rstrip()) for text in pieces.texts], np.int64)
    return np.column_stack([np.arange(len(owner)) - np.searchsorted(owner, owner), pieces.text_offsets, ends])


def _cut_docs(docs: Sequence[Any], owner: np.ndarray, offsets: np.ndarray) -> list[Any]:
    pieces = []
    for doc, own in zip(docs, np.split(offsets, np.flatnonzero(np.diff(owner)) + 1), strict=True):
        if len(own) == 1:
            pieces.append(doc)
            continue
        table = doc.to_array(_KEPT)  # once a doc: `as_doc` would otherwise copy the whole of it for each window
        edges = [*np.searchsorted(doc.to_array("IDX"), own.astype(np.uint64)).tolist(), len(doc)]
        pieces += [doc[a:b].as_doc(array_head=_KEPT, array=table) for a, b in pairwise(edges)]
    return pieces
