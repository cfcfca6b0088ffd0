"""Standardising, for learners that take no NaN or that depend on the scale of a column."""

from collections.abc import Mapping
from typing import Any

import numpy as np

WIDEST_DENSE = 5000  # columns
_FURTHEST = 10.0  # standard deviations; a rare mark in a short text must not drown the other columns


def fit_scaling(x: Any) -> dict[str, np.ndarray]:
    """Nothing for a sparse matrix, whose rows have length 1 already."""
    if not isinstance(x, np.ndarray):
        return {}
    known = np.isfinite(x)
    centre = np.where(known, x, 0).sum(axis=0, dtype=np.float64) / np.maximum(known.sum(axis=0), 1)
    spread = np.where(known, x - centre, 0).std(axis=0)
    return {"centre": centre, "spread": np.where(spread > 1e-12, spread, 1.0)}


def scaled(x: Any, state: Mapping[str, Any]) -> Any:
    """float32, with the mean in place of an undefined value."""
    if not isinstance(x, np.ndarray):
        return x.astype(np.float32)
    standard = np.where(np.isfinite(x), (x - state["centre"]) / state["spread"], 0)
    return np.clip(standard, -_FURTHEST, _FURTHEST).astype(np.float32, order="C")


def as_dense(x: Any) -> np.ndarray:
    if isinstance(x, np.ndarray):
        return x
    if x.shape[1] > WIDEST_DENSE:
        raise ValueError(f"{x.shape[1]:,} columns are too many to hold dense, so `select` {WIDEST_DENSE:,} at most.")
    return x.toarray()
