"""The geometry of charts, in percent of the frame. Labels are set in HTML, so that they do not shrink on a phone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

_MOST_STEPS = 4
_STEPS = (1, 2, 5, 10)


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    logarithmic: bool = False

    def place(self, values: ArrayLike) -> np.ndarray:
        scale: Callable[..., np.ndarray] = np.log10 if self.logarithmic else np.asarray
        inside = np.clip(np.asarray(values, np.float64), self.low, self.high)
        return (100 * (scale(inside) - scale(self.low)) / (scale(self.high) - scale(self.low))).round(2)


@dataclass
class Chart:
    """Each mark has a `style`, which is a class in page.css."""

    description: str  # for those who cannot see it
    x: Axis
    y: Axis
    boxes: list[tuple[float, float, float, float, str, str]] = field(default_factory=list)
    lines: list[tuple[str, str]] = field(default_factory=list)
    dots: list[tuple[float, float, str]] = field(default_factory=list)

    def line(self, x: ArrayLike, y: ArrayLike, style: str = "curve") -> None:
        points = np.column_stack([self.x.place(x), 100 - self.y.place(y)]).round(1)
        moved = np.append(True, np.diff(points, axis=0).any(axis=1))
        self.lines.append((" ".join(f"{a:g},{b:g}" for a, b in points[moved]), style))

    def box(self, x: tuple[float, float], y: tuple[float, float], style: str, tip: str = "") -> None:
        (left, right), (bottom, top) = self.x.place(x), self.y.place(y)
        self.boxes.append((left, round(100 - top, 2), round(right - left, 2), round(top - bottom, 2), style, tip))

    def dot(self, x: float, y: float, tip: str) -> None:
        self.dots.append((float(self.x.place(x)), round(100 - float(self.y.place(y)), 2), tip))


def round_axis(title: str, low: float, high: float, *, whole: bool = False) -> Axis:
    """An axis that takes in `low` to `high` and ends on round numbers."""
    least = max((high - low) / _MOST_STEPS or 1.0, 1.0 if whole else 1e-9)
    power = 10 ** math.floor(math.log10(least))
    step = next(size * power for size in _STEPS if size * power >= least)
    first = math.floor(low / step)
    values = [k * step for k in range(first, max(math.ceil(high / step), first + 1) + 1)]
    return Axis(title, values[0], values[-1], [(value, f"{value:,.10g}".replace("-", "−")) for value in values])


def unit_axis(title: str, *, percent: bool = False) -> Axis:
    return Axis(title, 0, 1, [(value, f"{value:.0%}" if percent else f"{value:g}") for value in np.linspace(0, 1, 5)])
