"""Reads and writes JSON with no loss. orjson does the usual case, and the standard library what orjson refuses."""

import base64
import datetime
import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import orjson

from stylometry.io import limits

_BEYOND_64_BITS = 2.0**63  # orjson reads a larger integer as a float


class TooDeep(ValueError):
    """The JSON is nested deeper than the limit."""


def loads(data: bytes | str, max_depth: int = limits.MAX_JSON_DEPTH) -> Any:
    """Parse JSON, and also what Python programs write: huge integers, NaN, lone surrogates, raw tabs in strings."""
    try:
        value = orjson.loads(data)
        if not _has_huge_float(value, max_depth):
            return value
    except orjson.JSONDecodeError:
        pass
    try:
        value = json.loads(data if isinstance(data, str) else data.decode(), strict=False)
    except RecursionError:
        raise TooDeep from None
    _has_huge_float(value, max_depth)
    return value


def _has_huge_float(value: Any, depth_left: int) -> bool:
    """Tell whether any float may have been an integer beyond 64 bits. Raise TooDeep past the depth limit."""
    if depth_left < 1:
        raise TooDeep
    has_huge = False
    for item in value.values() if type(value) is dict else value if type(value) is list else [value]:
        kind = type(item)
        if kind is float:
            has_huge |= abs(item) >= _BEYOND_64_BITS
        elif kind is dict or kind is list:
            has_huge |= _has_huge_float(item, depth_left - 1)
    return has_huge


def dumps(value: Any) -> bytes:
    """Return compact JSON in UTF-8 on one line. NaN and infinity become null."""
    try:
        return orjson.dumps(value, default=plain)
    except TypeError:
        text = json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))
        return text.encode("utf-8", "backslashreplace")  # for a lone surrogate, that is its JSON escape


def plain(value: Any) -> Any:
    """Return the nearest value that JSON has: dates as ISO text, bytes as base64, NumPy's values as Python's."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Decimal) and value.as_tuple().exponent == 0:
        return int(value)
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)
