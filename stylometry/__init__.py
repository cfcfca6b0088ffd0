"""Measure writing style, and tell human from machine text on a CPU.

Only the names in `__all__` are public. Each is imported on first use, so `import stylometry` is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "classify": "api.classifying",
    "classify_files": "api.classifying",
    "extract_files": "api.extracting",
    "catalogue": "api.extracting",
    "train": "api.training",
    "calibrate": "api.training",
    "evaluate_files": "api.evaluating",
    "importance": "api.importance",
    "pan": "api.pan",
    "models": "api.installed",
    "model_card": "api.installed",
    "download": "api.installed",
    "read": "io.read.reader",
    "evaluate": "evaluation.metrics",
    "StylometryError": "errors",
    "StyleClassifier": "api.classifier",
    "load": "api.classifier",
    "StyleFeatures": "api.transformer",
    "extract": "api.extraction",
    "constituent_trees": "api.trees",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stylometry' has no attribute {name!r}")
    return getattr(import_module(f"stylometry.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
