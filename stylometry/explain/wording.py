"""Plain sentences from evidence."""

import math


def number(value: float | None) -> str:
    """Two or three figures, with no exponent."""
    if value is None or not math.isfinite(value):
        return ""
    if abs(value) >= 10 or value == round(value):
        return f"{value:z,.0f}"
    digits = min(1 - math.floor(math.log10(abs(value))), 6)
    return f"{value:z.{digits}f}".rstrip("0").rstrip(".")
