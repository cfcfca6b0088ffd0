"""The shape of a running sum along a text, and the two sides that such a sum tells apart."""

from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Column
from stylometry.runtime.jit import kernel

MACHINE_WRITTEN = ("machine", "polished", "humanized")  # classes whose every sentence a machine put into words
STRETCH = 24  # tokens, about one sentence
_ANY = "any"

_MEASURES = {
    "level": ("overall {}", "mean of the steps"),
    "spread": ("unevenness of the {}", "standard deviation of the steps"),
    "slope": ("rise of the {} along the text", "rise of the least-squares line through the steps"),
    "opening": ("{} in the first quarter", "mean of those steps"),
    "closing": ("{} in the last quarter", "mean of those steps"),
    "shift": ("gain in the {} from the first quarter to the last", "closing − opening"),
    "lowest": ("{} in its weakest stretch", "least mean of a sliding stretch"),
    "highest": ("{} in its strongest stretch", "greatest mean of a sliding stretch"),
    "above": ("share of the text with a positive {}", "share of sliding stretches with a mean above 0"),
    "switches": ("number of turns in the {}", "sign changes of the sliding mean, beyond one standard error"),
    "change_point": ("place of the sharpest change in the {}", "where the standardised CUSUM is greatest, 0 to 1"),
    "change": ("size of the sharpest change in the {}", "that CUSUM, positive for a rise"),
    "before": ("{} before its sharpest change", "mean of the steps up to the change point"),
    "after": ("{} after its sharpest change", "mean of the steps from the change point on"),
}
TRAJECTORY_WIDTH = len(_MEASURES)


def sides_of(classes: Sequence[str]) -> np.ndarray | None:
    """For each class 0, 1 or -1 (neither), where the classes fall into two sides."""
    if len(classes) == 2:
        return np.arange(2)
    if "human" in classes and set(classes) & set(MACHINE_WRITTEN):
        return np.array([0 if name == "human" else 1 if name in MACHINE_WRITTEN else -1 for name in classes])
    return None


def second_side(classes: Sequence[str]) -> str:
    return classes[1] if len(classes) == 2 else "machine"


def trajectory_columns(prefix: str, what: str) -> list[Column]:
    return [
        Column(prefix + name, meaning.format(what), formula, _ANY, min_words=50)
        for name, (meaning, formula) in _MEASURES.items()
    ]


@kernel
def trajectory(steps: np.ndarray, starts: np.ndarray, stretch: int) -> np.ndarray:
    """float64 [texts, TRAJECTORY_WIDTH], in the order of `trajectory_columns`."""
    found = np.full((len(starts) - 1, TRAJECTORY_WIDTH), np.nan)
    sums, strengths = np.empty(len(steps) + 1), np.empty(len(steps))
    sums[0] = 0
    for text in range(len(starts) - 1):
        own, row = steps[starts[text] : starts[text + 1]], found[text]
        n, total, squares, tilt = len(own), 0.0, 0.0, 0.0
        for i in range(n):
            total += own[i]
            sums[i + 1] = total
            squares += own[i] * own[i]
            tilt += own[i] * (i - (n - 1) / 2)
        if n == 0:
            continue
        row[0] = mean = sums[n] / n
        if n == 1:
            continue
        row[1] = np.sqrt(max(squares / n - mean * mean, 0.0))
        row[2] = 12 * tilt / (n * (n + 1.0))
        quarter, width = max(n // 4, 1), min(stretch, n)
        row[3], row[4] = sums[quarter] / quarter, (sums[n] - sums[n - quarter]) / quarter
        row[5] = row[4] - row[3]
        lowest, highest, above, switches, side, error = np.inf, -np.inf, 0, 0, 0, row[1] * np.sqrt(width)
        later = sums[width:]
        for i in range(n - width + 1):
            part = later[i] - sums[i]
            lowest, highest = part if part < lowest else lowest, part if part > highest else highest
            leaning = int(part > error) - int(part < -error)
            above, switches, side = above + (part > 0), switches + (side * leaning < 0), leaning or side
        row[6], row[7], row[8], row[9] = lowest / width, highest / width, above / (n - width + 1), switches
        edge = max(min(stretch // 2, n // 2), 1)
        inner, own_strengths = sums[edge:], strengths[: n - 2 * edge + 1]
        for i in range(len(own_strengths)):
            before = float(np.int32(edge + i))  # 32 bits convert as a vector
            own_strengths[i] = (mean * before - inner[i]) ** 2 / (before * (n - before))
        cut = edge + np.argmax(own_strengths)
        row[12], row[13] = sums[cut] / cut, (sums[n] - sums[cut]) / (n - cut)
        row[10], row[11] = cut / n, (row[13] - row[12]) * np.sqrt(cut * (n - cut) / n)
    return found
