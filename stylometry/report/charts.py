"""Chart coordinates, in percent of the frame. Labels are HTML text, so that they do not shrink on a phone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

_MAX_INTERVALS = 4  # between the ticks of an axis; few, so that the labels fit on a phone
_ROUND_STEPS = (1, 2, 5, 10)


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    logarithmic: bool = False

    def place(self, values: ArrayLike) -> np.ndarray:
        """Return the position of each value on the axis, from 0 to 100."""
        scale: Callable[..., np.ndarray] = np.log10 if self.logarithmic else np.asarray
        inside = np.clip(np.asarray(values, np.float64), self.low, self.high)
        return (100 * (scale(inside) - scale(self.low)) / (scale(self.high) - scale(self.low))).round(2)


@dataclass
class Chart:
    """Two axes and the boxes, lines and dots on them. A `style` is a CSS class in page.css."""

    description: str  # for screen readers
    x: Axis
    y: Axis
    boxes: list[tuple[float, float, float, float, str, str]] = field(default_factory=list)
    lines: list[tuple[str, str]] = field(default_factory=list)
    dots: list[tuple[float, float, str]] = field(default_factory=list)

    def line(self, x: ArrayLike, y: ArrayLike, style: str = "curve") -> None:
        points = np.column_stack([self.x.place(x), 100 - self.y.place(y)]).round(1)
        moved = np.append(True, np.diff(points, axis=0).any(axis=1))
        self.lines.append((" ".join(f"{a:g},{b:g}" for a, b in points[moved]), style))

    def box(self, x: tuple[float, float], y: tuple[float, float], style: str, tooltip: str = "") -> None:
        (left, right), (bottom, top) = self.x.place(x), self.y.place(y)
        self.boxes.append((left, round(100 - top, 2), round(right - left, 2), round(top - bottom, 2), style, tooltip))

    def dot(self, x: float, y: float, tooltip: str) -> None:
        self.dots.append((float(self.x.place(x)), round(100 - float(self.y.place(y)), 2), tooltip))


def round_axis(title: str, low: float, high: float, *, integers: bool = False) -> Axis:
    """Return an axis that covers `low` to `high` and has its ticks on round numbers."""
    min_step = max((high - low) / _MAX_INTERVALS or 1.0, 1.0 if integers else 1e-9)
    power = 10 ** math.floor(math.log10(min_step))
    step = next(size * power for size in _ROUND_STEPS if size * power >= min_step)
    first = math.floor(low / step)
    values = [k * step for k in range(first, max(math.ceil(high / step), first + 1) + 1)]
    return Axis(title, values[0], values[-1], [(value, f"{value:,.10g}".replace("-", "−")) for value in values])


def unit_axis(title: str, *, percent: bool = False) -> Axis:
    """Return an axis from 0 to 1."""
    return Axis(title, 0, 1, [(value, f"{value:.0%}" if percent else f"{value:g}") for value in np.linspace(0, 1, 5)])
