"""Prepares one text's result for a page: the highlighted text, its curve and its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stylometry.explain.wording import number, term_of
from stylometry.features.core.sides import sides_of
from stylometry.report.charts import Axis, Chart, round_axis

Row = Mapping[str, Any]  # a result row, or an item in one of its fields

_CURVE_POINTS = 400  # about one for every two pixels


@dataclass(frozen=True)
class Passage:
    verdict: str | None  # None outside every span
    score: float | None
    pieces: list[tuple[str, float | None]]  # text and contribution; None outside every phrase


@dataclass(frozen=True)
class TextPage:
    row: Row  # without the long fields
    sides: tuple[str, str]  # the labels of negative and of positive contributions
    passages: list[Passage]
    characters_left_out: int
    curve: Chart | None
    curve_sides: tuple[str, str]
    bars: list[tuple[str, str, float, str]]  # label, value, contribution, the feature's name


def make_text_page(
    row: Row,
    text: str | None,
    classes: Sequence[str],
    meanings: Mapping[str, str],
    max_characters: int | None = None,
) -> TextPage:
    text = text or ""
    shown = text[:max_characters]
    spans = row.get("spans") or []
    sides = _sides(row, classes)
    return TextPage(
        {name: value for name, value in row.items() if name not in ("spans", "curve", "phrases", "evidence")},
        sides,
        mark(shown, spans, row.get("phrases") or []),
        len(text) - len(shown),
        _curve(row["curve"], spans, len(text)) if row.get("curve") else None,
        ("toward human", "toward machine") if len(classes) > 2 and sides_of(classes) is not None else sides,
        [_bar(item, meanings) for item in row.get("evidence") or []],
    )


def _bar(item: Row, meanings: Mapping[str, str]) -> tuple[str, str, float, str]:
    feature, value = item["feature"], number(item.get("value"))
    if term := term_of(feature):
        return f"{meanings.get(term[0], term[0])} {term[1]}", f"{value}×", item["contribution"], feature
    return meanings.get(feature, feature), value, item["contribution"], feature


def _sides(row: Row, classes: Sequence[str]) -> tuple[str, str]:
    if len(classes) == 2 or not row.get("probabilities"):
        return f"toward {classes[0]}", f"toward {classes[1]}"
    best = max(row["probabilities"], key=row["probabilities"].get)
    return f"against {best}", f"for {best}"


def mark(text: str, spans: Sequence[Row], phrases: Sequence[Row]) -> list[Passage]:
    """Cut `text` at the edges of spans and phrases. Where phrases overlap, the first (the stronger) one is shown."""
    passages, position = [], 0
    for span in sorted(spans, key=lambda span: span["start"]):
        start, end = max(span["start"], position), min(span["end"], len(text))
        if start < end:
            if position < start:
                passages.append(Passage(None, None, _pieces(text, position, start, phrases)))
            passages.append(Passage(span["verdict"], span.get("score"), _pieces(text, start, end, phrases)))
            position = end
    if position < len(text):
        passages.append(Passage(None, None, _pieces(text, position, len(text), phrases)))
    return passages


def _pieces(text: str, start: int, end: int, phrases: Sequence[Row]) -> list[tuple[str, float | None]]:
    cuts = sorted({start, end, *(p[side] for p in phrases for side in ("start", "end") if start < p[side] < end)})
    return [
        (text[a:b], next((p["contribution"] for p in phrases if p["start"] <= a < p["end"]), None))
        for a, b in zip(cuts, cuts[1:], strict=False)
    ]


def _curve(curve: Row, spans: Sequence[Row], length: int) -> Chart | None:
    offsets, values = np.asarray(curve["offsets"], np.float64), np.asarray(curve["values"], np.float64)
    known = np.flatnonzero(np.isfinite(values))
    if not len(known) or not length:
        return None
    kept = known[np.unique(np.linspace(0, len(known) - 1, _CURVE_POINTS).round().astype(int))]
    offsets, values = np.append(0, offsets[kept]), np.append(0, values[kept])
    chart = Chart(
        f"The running sum starts at 0 and ends at {number(values[-1])}.",
        Axis("Place in the text", 0, length, [(0, "start"), (length / 2, "middle"), (length, "end")]),
        round_axis("Running sum", values.min(), values.max()),
    )
    for span in spans:
        if span["verdict"] == "machine":
            chart.box((span["start"], span["end"]), (chart.y.low, chart.y.high), "band")
    chart.line((0, length), (0, 0), "guide")
    chart.line(offsets, values)
    return chart
