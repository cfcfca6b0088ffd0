"""Copies fields of the input to the output."""

import logging
from collections.abc import Collection, Iterable
from typing import Any

from stylometry.errors import option
from stylometry.io.escaping import listing
from stylometry.io.read.records import MISSING, Record

log = logging.getLogger("stylometry")


class Kept:
    """The fields that `keep` names. If the output already uses such a name, the field is called `input.NAME`."""

    def __init__(self, fields: Iterable[str], taken: Collection[str]) -> None:
        self.columns = {f"input.{name}" if name in taken else name: name for name in fields}
        self._checked = False
        for column, name in self.columns.items():
            if column != name:
                log.info("The output has its own %r, so the kept field is called %r.", name, column)

    def of(self, record: Record) -> dict[str, Any]:
        return {column: record.get(name) for column, name in self.columns.items()}

    def check(self, records: Collection[Record]) -> None:
        """Warn about a field that no record of the first chunk has, because its name is probably mistyped."""
        good = [] if self._checked or not self.columns else [record for record in records if record.error is None]
        if not good:
            return
        self._checked = True
        for name in self.columns.values():
            if all(record.get(name, MISSING) is MISSING for record in good):
                message = "%s: no field %r among %s, so it is left empty; check %s."
                log.warning(message, good[0].place, name, listing(good[0].fields), option("keep"))
