"""Feature selection, before any learner."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from stylometry.errors import StylometryError
from stylometry.learners.base import Learner, learner_class
from stylometry.learners.scaling import as_dense


class FeatureSelection(Learner):
    """A learner of `kind` that sees only the columns chosen by a univariate F test, anew in each fold.

    `select` is how many to keep, or a list of groups, each `{"columns": positions, "keep": how many}`; a column in no
    group stays. With `densify`, the learner gets terms as dense columns, which it may then standardise.
    """

    @cached_property
    def inner(self) -> Learner:
        own = {key: value for key, value in self.settings.items() if key not in ("kind", "select", "densify")}
        return learner_class(self.settings["kind"])(**own).restore(self.state.get("inner", {}))

    def fit(self, x: Any, labels: np.ndarray, weights: np.ndarray, *, seed: int) -> Self:
        groups = self.settings.get("select", [])
        if isinstance(groups, int):
            groups = [{"columns": np.arange(x.shape[1]), "keep": groups}]
        kept, strengths = np.ones(x.shape[1], bool), explained_variance(x, labels, weights)
        for group in groups:
            columns = np.asarray(group["columns"])
            kept[columns[np.argsort(-strengths[columns], kind="stable")[group["keep"] :]]] = False
        self.state = {"kept": np.flatnonzero(kept), "width": x.shape[1]}
        narrow = self._narrow(x)
        self.state["dense"] = isinstance(narrow, np.ndarray)
        self.state["inner"] = self.inner.fit(narrow, labels, weights, seed=seed).state
        return self

    def restore(self, state: Mapping[str, Any]) -> Self:
        self.state = dict(state)
        self.inner.restore(state["inner"])
        return self

    def _narrow(self, x: Any) -> Any:
        x = x[:, self.state["kept"]]
        return as_dense(x) if self.settings.get("densify") else x

    def margins(self, x: Any) -> np.ndarray:
        return self.inner.margins(self._narrow(x))

    def contributions(self, x: Any) -> np.ndarray | None:
        parts = self.inner.contributions(self._narrow(x)) if self.state["dense"] else None
        if parts is None:
            return None
        spread = np.zeros((*parts.shape[:2], x.shape[1] + 1))
        spread[:, :, np.append(self.state["kept"], -1)] = parts
        return spread

    def importances(self) -> np.ndarray | None:
        own = self.inner.importances()
        return None if own is None else np.bincount(self.state["kept"], own, self.state["width"])


def explained_variance(x: Any, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of each column's weighted variance that lies between the classes. It ranks columns as ANOVA's F."""
    shares = np.eye(labels.max() + 1)[labels] * (weights / weights.sum())[:, None]
    if isinstance(x, np.ndarray):
        known = np.isfinite(x)
        values = np.where(known, x, 0).astype(np.float64)
        mass, sums, squares = known.T @ shares, values.T @ shares, (values**2).T @ shares
    else:
        mass, sums, squares = shares.sum(axis=0)[None], x.T @ shares, x.multiply(x).T @ shares
    common = sums.sum(axis=1) ** 2 / np.maximum(mass.sum(axis=1), 1e-300)
    between, total = (sums**2 / np.maximum(mass, 1e-300)).sum(axis=1) - common, squares.sum(axis=1) - common
    return np.divide(between, total, out=np.zeros(x.shape[1]), where=total > 1e-12 * common)


def placed(select: Any, columns: Sequence[str], learner: str) -> int | list[dict[str, Any]]:
    """A recipe's `select`, with the families or columns that a group is `among` turned into positions in `columns`."""
    wrong = StylometryError(
        f"The learner {learner} has a wrong `select`. Give a number above 0, or a list of {{ among = [...], keep = N }}"
        " that name dense families or columns which it reads."
    )
    if type(select) is int and select > 0:
        return select
    if not isinstance(select, list):
        raise wrong
    groups = []
    for group in select:
        if not isinstance(group, dict) or set(group) != {"among", "keep"} or not isinstance(group["among"], list):
            raise wrong
        found = [[i for i, own in enumerate(columns) if name in (own, own.split(".")[0])] for name in group["among"]]
        if not found or not all(found) or type(group["keep"]) is not int or group["keep"] < 1:
            raise wrong
        groups.append({"columns": sorted(set().union(*found)), "keep": group["keep"]})
    return groups
