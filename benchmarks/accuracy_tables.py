"""What the accuracy and ablation benchmarks share: the corpora, the figures and their place in the docs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from stylometry.io.read.labels import Example, read_labelled
from stylometry.io.read.records import ReadOptions
from stylometry.training.folds import source_weights

PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"


def read_corpora(path: Path, label_field: str | None = None) -> list[Example]:
    """Each example has the name of its file as its source."""
    examples = read_labelled(path, ReadOptions(), label_field)
    return [replace(example, source=Path(str(example.path)).name.partition(".")[0]) for example in examples]


def equal_corpora(examples: Sequence[Example]) -> np.ndarray:
    return source_weights(examples, damping=1.0)


def ranking_figures(machine: np.ndarray, scores: Any, weights: np.ndarray) -> dict[str, float]:
    false, true, _ = roc_curve(machine, scores, sample_weight=weights)
    return {"AUC": roc_auc_score(machine, scores, sample_weight=weights), "TPR at 1% FPR": true[false <= 0.01].max()}


def detection_figures(examples: Sequence[Example], rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    machine, weights = np.array([example.label == "1" for example in examples]), equal_corpora(examples)
    sources, verdicts = np.array([e.source for e in examples]), np.array([row["verdict"] for row in rows])
    figures: dict[str, Any] = {"texts": len(rows)}
    if machine.any() and not machine.all():
        figures |= ranking_figures(machine, [0.5 if r["score"] is None else r["score"] for r in rows], weights)

    def shares(among: np.ndarray, verdict: str) -> list[float]:
        return [(verdicts[among & (sources == name)] == verdict).mean() for name in set(sources[among])]

    if accused := shares(~machine, "machine"):
        figures |= {"accused": np.mean(accused), "accused, worst corpus": max(accused)}
    if caught := shares(machine, "machine"):
        figures["caught"] = np.mean(caught)
    return figures | {"undecided": np.mean(shares(np.ones(len(rows), bool), "undecided"))}


def table(header: Sequence[str], lines: Sequence[Sequence[Any]]) -> str:
    def cell(value: Any) -> str:
        if value is None or value != value:
            return ""
        return f"{value:.3f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)

    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in [header, ["---"] * len(header), *lines])


def write_section(name: str, text: str, path: Path = PAGE) -> None:
    """Replace what stands between the page's two marks of that name."""
    opening, closing = f"<!-- {name} -->", f"<!-- end of {name} -->"
    page = path.read_text(encoding="utf-8")
    page = re.sub(f"{opening}.*{closing}", lambda _: f"{opening}\n{text}\n{closing}", page, flags=re.DOTALL)
    path.write_text(page, encoding="utf-8")
