from typing import Annotated

from typer import Option

import stylometry
from stylometry_cli import terminal


def download(
    to: Annotated[str | None, Option("--to", metavar="DIR", help="Fill this folder, and not the user's cache.")] = None,
) -> None:
    """Fetch the parser and compile the kernels now, for use offline."""
    folder = stylometry.download(to)
    use = f" Set STYLOMETRY_CACHE={folder} to use them." if to else ""
    terminal.say(f"The parser and the kernels are in {folder}.{use}")
