"""The work of `features`: records in, rows of feature values out."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stylometry.batch.keep import Kept
from stylometry.batch.summary import Summary
from stylometry.batch.work import Layout, Rows, Throughput, error_fields, pace_of
from stylometry.features.core.table import PLACE_COLUMNS, FeatureTable
from stylometry.io.read.records import Record

_HEAD = struct.Struct("<QQ")  # rows, words


class Extracting:
    def __init__(self, table: FeatureTable, settings: Mapping[str, Any], keep: Sequence[str] = ()) -> None:
        self._table, self._settings = table, dict(settings)
        self._columns = list(table.columns)
        self._place = PLACE_COLUMNS if table.window else ()
        self._kept = Kept(keep, {"verdict", "reason", "reason_code", "id", *self._columns})

    @property
    def pace(self) -> Throughput:
        return pace_of(self._table.families, self._table.needs_parser)

    @property
    def layout(self) -> Layout:
        leading = dict.fromkeys(["id", *self._kept.columns], str) | dict.fromkeys(self._place, int)
        return Layout(leading, self._columns[len(self._place) :])

    def settings(self) -> dict[str, Any]:
        return {"the command": type(self).__name__, **self._settings, "--keep": list(self._kept.columns)}

    def __call__(self, texts: list[str]) -> bytes:
        if not texts:
            return _HEAD.pack(0, 0)
        owners, values = self._table(texts)
        head = _HEAD.pack(len(owners), sum(len(text.split()) for text in texts))
        return head + owners.astype("<i8").tobytes() + values.astype("<f8").tobytes()

    def rows(self, records: Sequence[Record], answer: bytes, summary: Summary) -> Rows:
        self._kept.check(records)
        count, words = _HEAD.unpack_from(answer)
        owners = np.frombuffer(answer, "<i8", count, _HEAD.size)
        values = np.frombuffer(answer, "<f8", offset=_HEAD.size + owners.nbytes).reshape(count, len(self._columns))
        places = values[:, : len(self._place)].astype(np.int64).tolist()
        rows_of_text = iter(np.bincount(owners, minlength=len(records)).tolist())
        rows, bad_at, line = [], [], 0
        for record in records:
            leading = {"id": record.id, **self._kept.of(record)}
            if record.text is None:
                summary.count_error(record.error)
                rows.append(leading | error_fields(record))
                bad_at.append(line)
                continue
            summary.texts += 1
            for _ in range(next(rows_of_text)):
                rows.append(leading | dict(zip(self._place, places[line], strict=True)))
                line += 1
        summary.words += words
        return Rows(rows, np.insert(values[:, len(self._place) :], np.array(bad_at, np.int64), np.nan, axis=0))
