"""Excel workbooks: every visible sheet that has a text column, with formulas as Excel last worked them out."""

import logging
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import openpyxl

from stylometry.io.escaping import listing, printable
from stylometry.io.read.fields import Row
from stylometry.io.read.formats.office import open_parts
from stylometry.io.read.formats.table import HEADER_SEARCH_ROWS, filled, find_header, no_header, table_rows
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.streams import Stream

log = logging.getLogger("stylometry")

_LAST_ROW = 1_048_576  # Excel's own limit; openpyxl would count up to any row number that a file claims
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how Excel stores a control code, such as CR
_ZERO_PADDED = re.compile(r"00+")


def read_rows(stream: Stream, options: ReadOptions) -> Iterator[Row]:
    with open_parts(stream) as archive:
        with _no_warnings():
            book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True, keep_links=False)
        skipped, tops, found = [], [], False
        for sheet in book.worksheets:
            rows = _rows(sheet, f"sheet {sheet.title!r}, " if len(book.worksheets) > 1 else "")
            top = list(islice(rows, HEADER_SEARCH_ROWS))
            index = find_header([cells for _, cells in top], options)
            if index is None or sheet.sheet_state != "visible":
                tops += [cells for _, cells in top]
                skipped += [sheet.title] if top else []
                continue
            found, header = True, top[index][1]
            while header[-1] == "":  # formatting a whole row gives it thousands of empty cells
                header.pop()
            body = ((where, _fitted(cells, len(header))) for where, cells in chain(top[index + 1 :], rows))
            yield from table_rows(header, body, options)
    if skipped and not found:
        raise no_header(tops, options)
    if skipped:
        log.warning(
            "%s: skipped sheets that are hidden or have no text column: %s", printable(stream.name), listing(skipped)
        )


def _rows(sheet: Any, prefix: str) -> Iterator[tuple[str, list[Any]]]:
    sheet.reset_dimensions()  # some programs declare too few rows, and the rest would be lost
    rows = enumerate(islice(sheet.iter_rows(), _LAST_ROW), 1)
    while True:
        with _no_warnings():
            number, row = next(rows, (0, ()))
        if not number:
            return
        if filled(cells := [_value(cell) for cell in row]):
            yield f"{prefix}row {number}", cells


def _no_warnings() -> warnings.catch_warnings:
    """openpyxl warns of styles and extensions, which do not matter here."""
    return warnings.catch_warnings(action="ignore")


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # an id such as 007, as the sheet shows it
    return "" if value is None else value


def _fitted(cells: list[Any], width: int) -> list[Any]:
    """A sheet's rows end at their last value, and a note beside the table is no fault."""
    return cells[:width] + [""] * (width - len(cells))
