"""The command `stylometry models`."""

import sys
from typing import Annotated

from typer import Argument

import stylometry
from stylometry.io.escaping import printable
from stylometry_cli import tables


def models(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", help="The model or recipe to describe.")] = None,
) -> None:
    """List the models and recipes, or show one model's card."""
    if name is None:
        listed = stylometry.models()
        for kind, title in (("model", "Models, for --model"), ("recipe", "Recipes, for train --recipe")):
            rows = [(row["name"], row["task"], row["description"]) for row in listed if row["kind"] == kind]
            tables.show_table(["name", "task", "description"], rows, title)
        return
    # A model file may come from anyone, so control codes in its card are escaped.
    card = "\n".join(map(printable, stylometry.model_card(name).splitlines()))
    if sys.stdout.isatty():
        from rich.markdown import Markdown

        tables.console().print(Markdown(card, hyperlinks=False))
    else:
        print(card)
