"""The families of a recipe together, with their sparse blocks."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.registry import family_class
from stylometry.features.terms.blocks import Block

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class FeatureSet:
    """`settings` maps each family to its keywords, and beside them may hold

    - `blocks`: view -> `orders` and `terms`, in place of the family's default blocks; `{}` for none;
    - `only` or `skip`: names of dense columns to keep, or to leave out.
    """

    def __init__(self, settings: Mapping[str, Mapping[str, Any]]) -> None:
        self.settings = settings
        self.families: dict[str, Family] = {}
        self.blocks: dict[str, Block] = {}
        self._kept: dict[str, list[int]] = {}
        for name, table in settings.items():
            own = {key: value for key, value in table.items() if key not in ("blocks", "only", "skip")}
            try:
                self.families[name] = family = family_class(name)(**own)
                for view, block in table.get("blocks", family.default_blocks).items():
                    self.blocks[f"{name}.{view}"] = Block(family, view, **block)
            except (TypeError, AttributeError) as error:
                raise StylometryError(f"The family {name} has a wrong setting: {error}. See docs/recipes.md.") from None

    @property
    def needs_parser(self) -> bool:
        return any(family.needs_parser for family in self.families.values())

    def require(self) -> Self:
        for family in self.families.values():
            family.require()
        return self

    @property
    def columns(self) -> dict[str, Column]:
        """The dense columns in order, by their full names."""
        every = {name: family.columns for name, family in self.families.items()}
        return {f"{name}.{own[i].name}": own[i] for name, own in every.items() for i in self._indices(name)}

    def _indices(self, name: str) -> list[int]:
        if name not in self._kept:
            names = [column.name for column in self.families[name].columns]
            only, skip = self.settings[name].get("only", names), self.settings[name].get("skip", ())
            if unknown := sorted({*only, *skip} - set(names)):
                raise StylometryError(f"There is no column {name}.{unknown[0]}. See `stylometry features --list`.")
            kept = set(only) - set(skip)
            self._kept[name] = [i for i, column in enumerate(names) if column in kept]
        return self._kept[name]

    def fit(self, batches: Sequence[Batch]) -> Self:
        """Learn all that needs no labels."""
        parts: list[Family | Block] = [*self.families.values(), *self.blocks.values()]
        for part in parts:
            part.fit(batches)
        self._kept = {}
        return self

    def learn(self, batches: Sequence[Batch], labels: np.ndarray, weights: np.ndarray, classes: Sequence[str]) -> Self:
        """A copy that has learned from the labels. Weight 0 leaves a text out."""
        learned = copy(self)
        learned._kept = {}
        learned.families = {name: own.learn(batches, labels, weights, classes) for name, own in self.families.items()}
        return learned

    def dense_of(self, name: str, batch: Batch) -> np.ndarray:
        """The kept columns of one family."""
        kept = self._indices(name)
        if not kept:
            return np.empty((len(batch), 0))
        values = self.families[name].dense(batch)
        return values if len(kept) == values.shape[1] else values[:, kept]

    def dense(self, batch: Batch) -> np.ndarray:
        """float64 [texts, columns]."""
        return np.hstack([self.dense_of(name, batch) for name in self.families])

    def sparse(self, batch: Batch) -> dict[str, "csr_matrix"]:
        return {name: block.transform(batch) for name, block in self.blocks.items()}

    def state(self) -> dict[str, Any]:
        return {
            "versions": {name: family.version for name, family in self.families.items()},
            "families": {name: family.state() for name, family in self.families.items()},
            "blocks": {name: block.state() for name, block in self.blocks.items()},
        }

    def restore(self, state: Mapping[str, Any]) -> Self:
        for name, family in self.families.items():
            if state["versions"][name] != family.version:
                raise StylometryError(f"it needs version {state['versions'][name]} of the family {name}")
            family.restore(state["families"][name])
        for name, block in self.blocks.items():
            block.restore(state["blocks"][name])
        self._kept = {}
        return self
