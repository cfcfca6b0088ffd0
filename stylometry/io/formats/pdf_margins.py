"""Telling a PDF's running headers, footers and page numbers from its body."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

_EDGE_LINES = 3  # a header or footer has no more than these
_MARGIN = 0.16  # of the page's height; LaTeX's page numbers stand this far in
_OUTER_MARGIN = 0.075  # body text starts further in, even with narrow margins
_APART = 1.4  # line pitches between a header and the body
_LARGER = 1.15  # a title's type, against the body's
_SAME_HEIGHT = 3.0  # points
_LONGEST_HEADER = 150  # characters
_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(page |p\. ?)?(\d{1,4}|x{0,3}(ix|iv|v?i{1,3}|v)|x{1,3})( ?(of|/) ?\d+)?[-–—\]) ]*", re.I
)
SENTENCE_END = re.compile(r"""[.!?:…]["'”’)\]]*\d{0,3}$""")


@dataclass(frozen=True)
class Line:
    """Distances are in points."""

    text: str
    left: float
    right: float
    down: float  # from the top of the page to the baseline
    size: float
    from_edge: float  # to the nearer of top and bottom, as a share of the page's height


def line_pitch(pages: list[list[Line]]) -> float:
    """The usual step from one line of a paragraph to the next."""
    pairs = [(a, b) for page in pages for a, b in pairwise(page) if b.down - a.down > a.size / 2]
    within = [(a, b) for a, b in pairs if b.text[0].islower()] or pairs
    return mode(sorted(round(b.down - a.down, 1) for a, b in within)) if within else 0.0


def without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    if not any(pages):
        return pages
    pitch, size = line_pitch(pages), median(line.size for page in pages for line in page)
    edges = [_edges(page) for page in pages]
    heights: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for top, bottom in edges:
        for line in {*top, *bottom}:
            heights[_pattern(line)][round(line.down / _SAME_HEIGHT)] += 1
    everywhere = Counter(_pattern(line) for page in pages for line in page)

    def is_running(line: Line) -> bool:
        """It stands at one height on several pages, and is no refrain that the body has elsewhere too."""
        level, pattern = round(line.down / _SAME_HEIGHT), _pattern(line)
        repeats = sum(heights[pattern][level + step] for step in (-1, 0, 1))
        return repeats >= (2 if len(pages) <= 6 else 3) and 2 * repeats > everywhere[pattern]

    kept = []
    for number, (page, sides) in enumerate(zip(pages, edges, strict=True), 1):
        dropped = set()
        for side in sides:
            for line in side:
                others = [abs(other.down - line.down) for other in page if other not in dropped]
                gap = min((distance for distance in others if distance > _SAME_HEIGHT), default=0)
                is_alone = line.size < _LARGER * size and _is_lone_header(line, number, gap > _APART * pitch)
                if not (is_alone or is_running(line) or _is_page_number(line, number, gap > _APART * pitch)):
                    break
                dropped.add(line)
        kept.append([line for line in page if line not in dropped])
    return kept


def _edges(page: list[Line]) -> tuple[list[Line], list[Line]]:
    """The lines in the top margin and those in the bottom one, each from the outside in."""
    ordered = sorted(page, key=lambda line: line.down)
    top, bottom = (
        [line for line in side[:_EDGE_LINES] if line.from_edge < _MARGIN and len(line.text) <= _LONGEST_HEADER]
        for side in (ordered, ordered[::-1])
    )
    return top, bottom


def _pattern(line: Line) -> str:
    return _NUMBER.sub("#", line.text.casefold())


def _is_page_number(line: Line, number: int, is_apart: bool) -> bool:
    if not _PAGE_NUMBER.fullmatch(line.text):
        return False
    return is_apart or str(number) in _NUMBER.findall(line.text) or line.from_edge < _OUTER_MARGIN


def _is_lone_header(line: Line, number: int, is_apart: bool) -> bool:
    """With no other page to compare, as in an essay of one page, only its place gives a header away."""
    if line.from_edge >= _OUTER_MARGIN or SENTENCE_END.search(line.text) or line.text[0].islower():
        return False
    return line.text.endswith(f" {number}") or is_apart
