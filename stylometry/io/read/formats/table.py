"""What CSV files and worksheets share: finding the header, and pairing each row's cells with it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from stylometry.io.read.fields import TEXT_NAMES, Row, text_field_fault
from stylometry.io.read.read_errors import Fault, FieldFault
from stylometry.io.read.records import ReadOptions, fold

Cells = Sequence[Any]

HEADER_SEARCH_ROWS = 40
_LONGEST_NAME = 64
_NUMBER = re.compile(r"[+-]?[\d.,]+")


def filled(cells: Cells) -> list[str]:
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


def wanted_names(options: ReadOptions) -> set[str]:
    if not options.need_text:
        return {fold(options.id_field or "id"), "label", "score", "verdict"}
    return {fold(options.text_field)} if options.text_field else set(TEXT_NAMES) - {fold(options.id_field)}


def find_header(rows: Sequence[Cells], options: ReadOptions) -> int | None:
    """The index of the row that names the text column, under any title rows."""
    wanted = wanted_names(options)
    best, widest_above = None, 0
    for index, cells in enumerate(rows):
        names = filled(cells)
        columns = [at for at, cell in enumerate(cells) if _is_short(cell, options) and fold(cell) in wanted]
        if columns and (not widest_above or _heads_a_table(rows[index:], columns[0], widest_above, best is None)):
            if len(names) > 1:
                return index
            best = index  # one word alone may yet prove to be a title, such as "Essay"
        widest_above = max(widest_above, len(names))
    return best


def _is_short(cell: Any, options: ReadOptions) -> bool:
    return isinstance(cell, str) and len(cell) <= _LONGEST_NAME + len(options.text_field or "")


def _heads_a_table(rows: Sequence[Cells], column: int, widest_above: int, is_first: bool) -> bool:
    """A row of data may hold the word "essay" too, as its genre. A header has names, and texts below."""
    names = filled(rows[0])
    below = [cells for cells in rows[1:] if filled(cells)]
    if not is_first and not (len(names) > 1 and below and len(below[0]) >= len(names)):
        return False
    if len(names) > widest_above and is_first:
        return True
    all_names = all(len(name) <= _LONGEST_NAME and not _NUMBER.fullmatch(name) for name in names)
    return all_names and any(len(cells) > column and " " in str(cells[column]).strip() for cells in below)


def no_header(rows: Sequence[Cells], options: ReadOptions) -> FieldFault:
    """Lists the first of the widest rows, which is the likeliest header."""
    return text_field_fault([], max(map(filled, rows), key=len, default=[]), options)


def table_rows(header: Cells, body: Iterable[tuple[str, Cells | Fault]], options: ReadOptions) -> Iterator[Row]:
    """Rows as dicts. Empty rows, and the header again where files were joined, are passed over."""
    given = ["" if cell is None else str(cell).strip() for cell in header]
    names = _distinct([name or f"column {number}" for number, name in enumerate(given, 1)])
    wanted = wanted_names(options)
    texts = [name for name, plain in zip(names, given, strict=True) if fold(plain) in wanted]
    if options.need_text and not options.text_field and len(texts) > 1:
        raise text_field_fault(texts, names, options)
    unnamed = {name for name, plain in zip(names, given, strict=True) if not plain}
    header = list(header)
    for where, cells in body:
        if isinstance(cells, Fault):
            yield where, cells
            continue
        if not filled(cells) or (len(header) > 1 and list(cells) == header):
            continue
        row = dict(zip(names, cells, strict=False))
        if filled(cells[len(names) :]):
            problem = (
                f"{len(cells)} cells under a header of {len(names)}; put quotes around cells that hold a separator"
            )
            yield where, Fault("broken_record", problem, row)
            continue
        if options.need_text and texts and not any(name in row for name in texts):
            problem = f"the row ends before its text, with {len(cells)} of {len(names)} cells; mend or remove it"
            yield where, Fault("broken_record", problem, row)
            continue
        if unnamed:
            row = {name: cell for name, cell in row.items() if cell != "" or name not in unnamed}
        yield where, row


def _distinct(names: list[str]) -> list[str]:
    seen: dict[str, int] = {}
    distinct = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
