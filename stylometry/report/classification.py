"""The report of `classify`: one HTML file for all texts, or a folder with a page for each."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stylometry.features.core.featureset import FeatureSet
from stylometry.io.paths import PathLike, is_url, plain_path
from stylometry.io.write.atomic import check_writable
from stylometry.report.charts import Chart, round_axis, unit_axis
from stylometry.report.pages import SIGNATURE, is_page_name, write_page
from stylometry.report.text_page import Result, Sheet, make_sheet

# What a browser on a phone still opens and sorts at once. The page states each limit that it reaches.
MOST_DETAILED = 200
MOST_LISTED = 5000
MOST_CHARACTERS = 100_000
_MOST_ERRORS_LISTED = 200

_BINS = 20
_OPENING_CHARACTERS = 90
_NAME_BYTES = 120
_HEAD_BYTES = 400
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class _Line:
    """A row of the overview's table."""

    number: int
    id: str
    verdict: str
    score: float | None
    words: int | None
    opening: str


class _Highest:
    """The items of highest score among any number. Of equals, the first stay."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._heap: list[tuple[float, int, Any]] = []

    def wants(self, score: float) -> bool:
        return len(self._heap) < self._most or score > self._heap[0][0]

    def add(self, score: float, number: int, item: Any) -> None:
        push = heapq.heappush if len(self._heap) < self._most else heapq.heappushpop
        push(self._heap, (score, -number, item))

    def best_first(self) -> dict[int, Any]:
        return {-minus_number: item for _, minus_number, item in sorted(self._heap, reverse=True)}


class Report:
    """Takes result rows one at a time. `target` is a folder unless it ends in .html.

    `fpr` is the rate in force. With the model's `features`, the evidence is labelled in plain words.
    """

    def __init__(
        self, target: PathLike, classes: Sequence[str], fpr: float | None = None, features: FeatureSet | None = None
    ) -> None:
        self._meanings = _meanings(features) if features else {}
        self._target = plain_path(target)
        self._one_file = is_page_name(self._target) and not os.path.isdir(self._target)
        check_writable(self._target if self._one_file else self._in_folder("1.html"), make_folders=True)
        self._about: dict[str, Any] = {"classes": list(classes), "fpr": fpr, "model": None}
        self._verdicts: Counter[str] = Counter()
        self._bins = [0] * _BINS
        self._lines, self._sheets = _Highest(MOST_LISTED), _Highest(MOST_DETAILED)
        self._errors: list[_Line] = []
        self._names: Counter[str] = Counter()

    def add(self, row: Result, text: str | None) -> None:
        self._verdicts[row["verdict"]] += 1
        self._about["model"] = row.get("model") or self._about["model"]
        classes = self._about["classes"]
        if not self._one_file:
            write_page(
                self._free_path(row["id"]),
                "text.html",
                sheet=make_sheet(row, text, classes, self._meanings),
                **self._about,
            )
            return
        number, score = self._verdicts.total(), row.get("score")
        if score is not None:
            self._bins[min(int(score * _BINS), _BINS - 1)] += 1
        rank = -1.0 if score is None else score
        if row["verdict"] == "error" and len(self._errors) < _MOST_ERRORS_LISTED:
            self._errors.append(_line(number, row, text))
        elif self._lines.wants(rank):
            self._lines.add(rank, number, _line(number, row, text))
        if self._sheets.wants(rank):
            self._sheets.add(rank, number, make_sheet(row, text, classes, self._meanings, MOST_CHARACTERS))

    def write(self) -> None:
        if not self._one_file:
            return
        sheets: dict[int, Sheet] = self._sheets.best_first()
        lines = [*self._lines.best_first().values(), *self._errors]
        usual = [*self._about["classes"], "undecided"]
        write_page(
            self._target,
            "report.html",
            texts=self._verdicts.total(),
            verdicts=dict.fromkeys(usual, 0) | self._verdicts,
            spread=self._spread(),
            lines=lines,
            sheets=sheets,
            **self._about,
        )

    def _spread(self) -> Chart:
        chart = Chart(
            f"Texts in each of {_BINS} equal steps of score from 0 to 1: {', '.join(map(str, self._bins))}.",
            unit_axis("Score"),
            round_axis("Texts", 0, max(self._bins), whole=True),
        )
        for step, count in enumerate(self._bins):
            low, high = step / _BINS, (step + 1) / _BINS
            if count:
                chart.box((low, high), (0, count), "column", f"{low:.2f} to {high:.2f}: {count:,}")
        return chart

    def _free_path(self, id: object) -> str:
        """Never that of another text, even where case is ignored, nor of a file that is not one of our pages."""
        stem = page_name(id)
        while True:
            self._names[stem.casefold()] += 1
            turn = self._names[stem.casefold()]
            path = self._in_folder(f"{stem}.html" if turn == 1 else f"{stem}~{turn}.html")
            if _may_replace(path):
                return path

    def _in_folder(self, name: str) -> str:
        return f"{self._target.rstrip('/')}/{name}" if is_url(self._target) else os.path.join(self._target, name)


def _meanings(features: FeatureSet) -> dict[str, str]:
    columns = {name: column.meaning for name, column in features.columns.items()}
    return columns | {name: block.family.views[block.view] for name, block in features.blocks.items()}


def page_name(id: object) -> str:
    """An id as a file name that every system takes, and that stays inside its folder."""
    stem = re.sub(r"[^\w.-]+", "_", str(id)).encode()[-_NAME_BYTES:].decode(errors="ignore").strip("._-") or "text"
    return f"_{stem}" if _WINDOWS_DEVICE.match(stem) else stem


def _may_replace(path: str) -> bool:
    if is_url(path) or not os.path.lexists(path):
        return True
    try:
        with open(path, "rb") as file:
            return SIGNATURE in file.read(_HEAD_BYTES)
    except OSError:
        return False


def _line(number: int, row: Result, text: str | None) -> _Line:
    if text is None:
        opening = row.get("reason") or ""
    else:
        opening = " ".join(text[: 4 * _OPENING_CHARACTERS].split())
        if len(opening) > _OPENING_CHARACTERS:
            opening = opening[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return _Line(number, str(row["id"]), row["verdict"], row.get("score"), row.get("words"), opening)
