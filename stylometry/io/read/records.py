"""What every reader gives: one record for each text, good or bad."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stylometry.errors import UsageError

MISSING: Any = object()


@dataclass(frozen=True, slots=True)
class Record:
    """One text. A bad record has no `text`, but an `error` that names the place, and a fixed `error_code`."""

    id: Any
    text: str | None
    fields: Mapping[str, Any] = field(default_factory=dict)
    place: str = ""
    error: str | None = None
    error_code: str | None = None

    def get(self, path: str, default: Any = None) -> Any:
        """A field of the source record. A dotted path reaches into nested records and lists."""
        value = look_up(self.fields, path)
        return default if value is MISSING else value


@dataclass(frozen=True)
class ReadOptions:
    text_field: str | None = None
    id_field: str | None = None
    encoding: str | None = None
    need_text: bool = True  # off for files of predictions or of labels alone, whose records then have the text ""
    every_row: bool = False  # one bad record a row, not one a file, where a whole file lacks the text field

    def __post_init__(self) -> None:
        if self.encoding is None:
            return
        try:
            "a".encode(self.encoding)  # refuses codecs such as "hex", which are not for text
            codecs.getincrementaldecoder(self.encoding)
        except (LookupError, ValueError):
            raise UsageError(
                f"unknown encoding {self.encoding!r}; give --encoding a name such as utf-8, cp1251 or shift_jis"
            ) from None


def fold(name: object) -> str:
    """A field's name as it is compared: in any letter case, and without the spaces around it."""
    return str(name).strip().casefold()


def look_up(value: Any, path: str) -> Any:
    """The value at `path`, or MISSING. A name that is spelled exactly so wins, even if it has a dot in it."""
    if isinstance(value, Mapping):
        if path in value:
            return value[path]
        wanted = fold(path)
        for name in value:
            if fold(name) == wanted:
                return value[name]
    elif isinstance(value, list):
        if path.isdecimal() and int(path) < len(value):
            return value[int(path)]
    else:
        return MISSING
    head, dot, rest = path.partition(".")
    return look_up(look_up(value, head), rest) if dot else MISSING
