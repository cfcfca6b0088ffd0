"""Escapes text from users, so that a terminal or a spreadsheet does not run it."""

import re
from collections.abc import Iterable

# Control codes, line separators, the marks that reverse the direction of text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_NAMES_LISTED = 100
_NAME_END = 80


def printable(text: object) -> str:
    r"""Return one line that is safe to print. For example, the escape code becomes the four characters `\x1b`."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def listing(names: Iterable[object]) -> str:
    """Join names for a one-line message. A long name is cut in the middle, since the end of a path matters most."""
    all_names = list(map(str, names))
    shown = [name if len(name) <= 2 * _NAME_END else f"{name[:_NAME_END]}...{name[-_NAME_END:]}" for name in all_names]
    more = f" and {len(all_names) - _NAMES_LISTED:,} more" if len(all_names) > _NAMES_LISTED else ""
    return printable(", ".join(shown[:_NAMES_LISTED])) + more


def guard_formula(cell: str) -> str:
    """Add a leading apostrophe to a cell that a spreadsheet would run as a formula."""
    if cell.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unguard_formula(cell: str) -> str:
    """Undo `guard_formula`, to match the ids in a CSV of results with those of the input."""
    return cell[1:] if cell.startswith("'") and guard_formula(cell[1:]) == cell else cell
