"""Standardising, for learners that take no NaN or that depend on the scale of a column."""

from collections.abc import Mapping
from typing import Any

import numpy as np

MAX_DENSE_COLUMNS = 5000  # 100,000 texts then take 2 GB
_MAX_DEVIATIONS = 10.0  # so that one rare mark in a short text cannot outweigh all other columns


def fit_scaling(x: Any) -> dict[str, np.ndarray]:
    """The mean (`centre`) and standard deviation (`spread`) of each column. Sparse rows need no scaling."""
    if not isinstance(x, np.ndarray):
        return {}
    known = np.isfinite(x)
    mean = np.where(known, x, 0).sum(axis=0, dtype=np.float64) / np.maximum(known.sum(axis=0), 1)
    deviation = np.where(known, x - mean, 0).std(axis=0)
    return {"centre": mean, "spread": np.where(deviation > 1e-12, deviation, 1.0)}


def scaled(x: Any, state: Mapping[str, Any]) -> Any:
    """`x` standardised and clipped, as float32, with the mean in place of an undefined value."""
    if not isinstance(x, np.ndarray):
        return x.astype(np.float32)
    standard = np.where(np.isfinite(x), (x - state["centre"]) / state["spread"], 0)
    return np.minimum(np.maximum(standard, -_MAX_DEVIATIONS), _MAX_DEVIATIONS).astype(np.float32, order="C")


def as_dense(x: Any) -> np.ndarray:
    if isinstance(x, np.ndarray):
        return x
    if x.shape[1] > MAX_DENSE_COLUMNS:
        raise ValueError(
            f"{x.shape[1]:,} columns are too many for a dense array: `select` {MAX_DENSE_COLUMNS:,} at most."
        )
    return x.toarray()
