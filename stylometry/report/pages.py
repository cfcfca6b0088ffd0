"""Self-contained HTML pages. Whatever a user wrote reaches a template as a value, and is escaped there."""

import base64
import hashlib
import math
from functools import cache
from typing import TYPE_CHECKING, Any

from stylometry import __version__
from stylometry.errors import counted
from stylometry.io.escaping import printable
from stylometry.io.paths import PathLike
from stylometry.io.write.atomic import atomic_write

if TYPE_CHECKING:
    from jinja2 import Environment

SIGNATURE = b'<meta name="generator" content="stylometry-toolkit'
_NO_VALUE = "–"


def write_page(path: PathLike, template: str, **values: Any) -> None:
    page = _environment().get_template(template).render(values)
    with atomic_write(path, make_folders=True) as file:
        file.write(page.replace("\0", "\ufffd").encode("utf-8", "replace"))


def is_page_name(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    loader = PackageLoader("stylometry.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    style, script = (loader.get_source(environment, name)[0].replace("\r\n", "\n") for name in ("page.css", "page.js"))
    # The page's policy lets the browser run this one script, and fetch nothing.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(style=Markup(style), script=Markup(script), script_digest=digest, version=__version__)
    environment.filters.update(line=printable, fixed=fixed, percent=percent, score=score, counted=counted)
    return environment


def fixed(value: float | None, digits: int = 3, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return _NO_VALUE
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def percent(share: float | None) -> str:
    if share is None or math.isnan(share):
        return _NO_VALUE
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def score(value: float | None) -> str:
    """1.000 would read as certainty."""
    return fixed(None if value is None else min(max(value, 0.001), 0.999))
