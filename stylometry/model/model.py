"""A trained model, and its reading of some texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from stylometry.features.core.base import Batch, Column
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.core.windows import windows
from stylometry.model.language import Language
from stylometry.model.segmenter import Segmenter
from stylometry.model.stack import Inputs, Stack
from stylometry.model.thresholds import Thresholds
from stylometry.syntax.parser import Parser, make_parser
from stylometry.text.tokenize import Prepared, prepare
from stylometry.training.fitting import measure
from stylometry.training.recipe import Recipe
from stylometry.training.sampling import HUMAN_MACHINE

QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Scores:
    """A text's margins are those of its windows, weighted by `shares`. Most texts are one window."""

    whole: Batch  # one item for each text
    windows: Batch
    owner: np.ndarray  # [windows]: the text of each, ascending
    shares: np.ndarray  # [windows]: add up to 1 in each text
    inputs: Inputs  # of the windows
    member_margins: Mapping[str, np.ndarray]  # member -> [windows, width]
    margins: np.ndarray  # [texts, width]

    def of_texts(self, values: np.ndarray) -> np.ndarray:
        """[texts, ...] from [windows, ...]."""
        return _of_texts(values, self.owner, self.shares)


def _of_texts(values: np.ndarray, owner: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.add.reduceat((values.T * shares).T, np.flatnonzero(np.diff(owner, prepend=-1)))


@dataclass(frozen=True)
class Model:
    name: str
    recipe: Recipe
    classes: list[str]
    features: FeatureSet
    stack: Stack
    language: Language
    # "ranges": float32 [classes, QUANTILES, columns] of the dense columns in training;
    # "margin_spread": member -> the standard deviation of its out-of-fold margins.
    reference: Mapping[str, Any]
    card: Mapping[str, Any] = field(default_factory=dict)  # the facts of training
    thresholds: Thresholds | None = None  # for human against machine
    segmenter: Segmenter | None = None
    least_fit: float | None = None  # a text whose `fit` is lower belongs to none of the classes
    parser_version: str = ""
    digest: str = ""  # of the file that it came from

    @property
    def task(self) -> str:
        return self.recipe.task

    @property
    def detects(self) -> bool:
        return self.classes == HUMAN_MACHINE

    @property
    def needs_parser(self) -> bool:
        return self.features.needs_parser

    @cached_property
    def columns(self) -> dict[str, Column]:
        return self.features.columns

    @cached_property
    def parser(self) -> Parser | None:
        return parser_of(self.recipe, trained_with=self.parser_version) if self.needs_parser else None

    def prepare(self, texts: Sequence[str], *, whole_text: bool = False) -> Prepared:
        return prepare(texts, [step for step in self.recipe.cleanup if not (whole_text and step == "apparatus")])

    def score(self, texts: "Sequence[str] | Batch") -> Scores:
        """At least one text."""
        whole = texts if isinstance(texts, Batch) else Batch(texts, self.prepare(texts).tokens, self.parser)
        parts, owner = windows(whole, self.recipe.window)
        sizes = np.maximum(np.diff(parts.tokens.word_starts), 1)
        shares = sizes / np.bincount(owner, sizes)[owner]
        inputs = measure(self.features, parts)
        each = self.stack.member_margins(inputs)
        return Scores(whole, parts, owner, shares, inputs, each, _of_texts(self.stack.combine(each), owner, shares))


def parser_of(recipe: Recipe, *, cache: bool = False, trained_with: str = "") -> Parser:
    return make_parser(recipe.parser, lemmas=recipe.lemmas, cache=cache, trained_with=trained_with)
