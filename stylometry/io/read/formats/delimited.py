"""CSV and TSV. The separator is the one under which some row names the text column."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from stylometry.io import limits
from stylometry.io.read.decoding import bad_encoding, decode
from stylometry.io.read.fields import Row
from stylometry.io.read.formats.table import HEADER_SEARCH_ROWS, filled, find_header, no_header, table_rows
from stylometry.io.read.read_errors import Fault, record_too_large
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.streams import Overlong, Stream

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 200
_LEAST_FIT = 0.5
_LONGEST_HEADER = 2000  # characters
_COLUMN_NAME = re.compile(r"\S+( \S+)?(?<![.!?])")  # a clause between commas is longer, or ends a sentence
_TIGHT_SEPARATOR = re.compile(r"[,;\t]\S")
_SPOILED = "\udcff"  # stands for bytes that the encoding does not have


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    header_lines: int  # up to the end of the header
    fit: float  # the share of the rows below that are as wide as the header
    spaced: bool  # typed by hand, with a space after each separator


class _LongLine(str):
    """The start of a line that is over the limit."""


def read_rows(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    lines = _text_lines(stream)
    sample: list[str] = []
    failure = None
    try:
        sample.extend(islice(lines, _SAMPLE_LINES))
    except Exception as error:  # it waits until the rows before it are out
        failure = error
    layout = _find_layout(sample, options)
    if layout:
        body = _body(chain(sample[layout.header_lines :], lines, _raising(failure)), layout, stream)
        yield from table_rows(layout.header, body, options)
    elif failure:
        raise failure
    elif any(line.strip(_SEPARATORS + " \r\n") for line in sample):
        tables = [[cells for cells, _ in _sample_rows(sample, separator)] for separator in _SEPARATORS]
        raise no_header(max(tables, key=_evenness), options)


def _evenness(rows: list[list[str]]) -> int:
    """How many rows share one width above 1. The true separator makes the most."""
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)


def is_table(head: bytes, options: ReadOptions, is_nameless: bool) -> bool:
    """Whether text is a table and not an essay. Excel saves tables as `.txt`, and standard input has no name."""
    lines = [line.decode("utf-8", "replace") for line in head.splitlines(keepends=True)[:_SAMPLE_LINES]]
    if len(lines) < 2:
        return False
    if is_nameless and _starts_as_table(lines):
        return True  # even with no text column, so that the user is asked for it
    if not is_nameless and (len(lines[0]) > _LONGEST_HEADER or not _TIGHT_SEPARATOR.search(lines[0])):
        return False  # nearly every essay leaves here, and costs no more
    layout = _find_layout(lines, options)
    if layout is None or layout.separator == "|":  # a table within Markdown is part of the text
        return False
    if options.text_field and is_nameless:
        return True
    names = filled(layout.header)
    is_plain = len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names)) and layout.fit >= _LEAST_FIT
    return is_plain and (is_nameless or (layout.header_lines == 1 and not layout.spaced))


def _starts_as_table(lines: list[str]) -> bool:
    for separator in _SEPARATORS.replace("|", ""):
        header, *rows = [cells for cells, _ in _sample_rows(lines, separator)] or [[]]
        if len(header) > 1 and all(map(str.isidentifier, header)) and f"{separator} " not in lines[0]:
            return bool(rows) and sum(len(cells) == len(header) for cells in rows) >= _LEAST_FIT * len(rows)
    return False


def _raising(error: Exception | None) -> Iterator[str]:
    if error:
        raise error
    yield from ()


def _text_lines(stream: Stream) -> Iterator[str]:
    for line in stream.lines():
        if type(line) is Overlong:
            yield _LongLine(line.decode("utf-8", "replace"))
        elif line != b"\x1a":  # DOS marked the end of a file so
            text = line.decode("utf-8", "surrogatepass") if stream.encoding else decode(line, stream)
            yield text.removeprefix("\ufeff")


def _find_layout(lines: list[str], options: ReadOptions) -> _Layout | None:
    # The csv module has one limit for the whole process. It is only ever raised, so it breaks no other reader.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))
    layouts = []
    for separator in _SEPARATORS:
        rows = _sample_rows(lines, separator)
        index = find_header([cells for cells, _ in rows], options)
        if index is not None:
            header, end = rows[index]
            widths = [len(cells) for cells, _ in rows[index + 1 :] if filled(cells)]
            fit = widths.count(len(header)) / max(len(widths), 1)
            layouts.append(_Layout(separator, header, end, fit, _is_spaced(lines[end - 1 :], separator)))
    return max(layouts, key=lambda layout: (len(layout.header), layout.fit), default=None)


def _is_spaced(lines: list[str], separator: str) -> bool:
    """Whether the header and the first row have a space after every separator."""
    rows = islice(filter(filled, csv.reader(lines, delimiter=separator)), 2)
    return all(len(cells) > 1 and all(cell[:1] in ("", " ") for cell in cells[1:]) for cells in rows)


def _sample_rows(lines: list[str], separator: str) -> list[tuple[list[str], int]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[tuple[list[str], int]] = []
    with suppress(csv.Error):
        rows.extend(islice(((cells, reader.line_num) for cells in reader if filled(cells)), HEADER_SEARCH_ROWS))
    return rows


def _body(lines: Iterator[str], layout: _Layout, stream: Stream) -> Iterator[tuple[str, list[str] | Fault]]:
    taken: list[str] = []  # the lines of the row that is being read
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while (line := again.popleft() if again else next(lines, None)) is not None:
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if type(line) is _LongLine or size > limits.MAX_RECORD_BYTES:
                raise csv.Error
            yield line

    number = layout.header_lines + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=layout.separator, strict=True, skipinitialspace=layout.spaced):
                spoiled = stream.encoding and any(_SPOILED in cell for cell in cells)
                yield f"line {number}", _salvaged(bad_encoding(stream), cells, layout) if spoiled else cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            rows, used = _recover(taken, layout)
            yield from ((f"line {number + offset}", row) for offset, row in enumerate(rows))
            number += used
            again.extend(taken[used:])
            taken.clear()


def _recover(lines: list[str], layout: _Layout) -> tuple[list[list[str] | Fault], int]:
    """The rows in lines whose quotes do not add up, and how many of the lines they use."""
    cells = _split(lines[0], layout)
    if type(lines[-1]) is _LongLine or sum(map(len, lines)) > limits.MAX_RECORD_BYTES:
        return [_salvaged(record_too_large(), cells, layout)], len(lines)
    first: list[str] | Fault = cells
    # Programs that never quote write a cell such as `"No," she said` as it is.
    if len(cells) != len(layout.header) or (layout.separator != "\t" and lines[0].count('"') % 2):
        problem = "a quotation mark is not closed, or not doubled inside a cell; mend the row"
        first = _salvaged(Fault("broken_record", problem), cells, layout)
    if len(lines) == 1:
        return [first], 1
    # An open quote swallows the lines after it. They are rows of their own only if they have the shape of rows.
    swallowed = [_split(line, layout) for line in lines[1:-1]]
    last = next(csv.reader(lines[-1:], delimiter=layout.separator), [])
    if all(len(cells) == len(layout.header) or not filled(cells) for cells in [*swallowed, last]):
        return [first, *swallowed], len(lines) - 1
    problem = f"a quotation mark is not closed, or not doubled, in this row of {len(lines)} lines; mend the row"
    return [_salvaged(Fault("broken_record", problem), cells, layout)], len(lines)


def _split(line: str, layout: _Layout) -> list[str]:
    return line.rstrip("\r\n").split(layout.separator)


def _salvaged(fault: Fault, cells: list[str], layout: _Layout) -> Fault:
    """The cells before the first doubtful one."""
    for name, cell in zip(layout.header, cells[:-1], strict=False):
        if cell.count('"') % 2 or _SPOILED in cell:
            break
        fault.salvage[name.strip()] = cell.strip('"')
    return fault
