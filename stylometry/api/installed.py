"""What comes with the package, and getting ready to work offline."""

import os
import subprocess
import sys
from pathlib import Path

from stylometry.errors import StylometryError
from stylometry.io.paths import PathLike, plain_path
from stylometry.io.write.atomic import check_writable
from stylometry.model.model_file import load_model, model_names
from stylometry.runtime.cache import cache_folder
from stylometry.syntax.spacy.locate import download_parser, find_parser
from stylometry.training.recipe import load_recipe, recipe_names

# Written by a language model. Repeated, it is long enough to be judged, cut into windows and segmented.
_PARAGRAPH = (
    "The ferry left at 6:40, as it always did, and Mrs. Alder wasn't on it. She had stopped to mend a gate; by the "
    'time she reached the quay, the boat was a speck. "Never mind," she said, and walked home along the shore, '
    "counting the birds that had come back since the winter. Who would have known the difference?\n\n"
)
_WARM_UP = [_PARAGRAPH * 2, f"# A title\n\n{_PARAGRAPH * 30}References\n\nAlder, M. (2001). Gates. Quay Press.", "Hi."]


def models() -> list[dict[str, str]]:
    """The shipped models and recipes, each as `name`, `kind` ("model" or "recipe"), `task` and `description`."""
    recipes = {name: load_recipe(name) for name in recipe_names()}
    named = [*(("model", name) for name in model_names()), *(("recipe", name) for name in recipes)]
    # A shipped model has the name of the recipe that made it, so no model need be opened.
    return [
        {"name": name, "kind": kind, "task": recipes[name].task, "description": recipes[name].description}
        for kind, name in named
    ]


def model_card(name: PathLike) -> str:
    """A model's card, as Markdown: its data, their terms, its figures and its limits. A recipe gets a description."""
    if name in recipe_names() and name not in model_names():
        recipe = load_recipe(name)
        parts = [
            f"# Recipe {recipe.name}",
            recipe.description,
            f"Task: {recipe.task}. Families: {', '.join(recipe.families)}. Learners: {', '.join(recipe.learners)}.",
            recipe.departures and f"Where it departs from the published system: {recipe.departures}",
            f"Train it with `stylometry train DATA --recipe {name} -o model.zip`.",
        ]
        return "\n\n".join(filter(None, parts)) + "\n"
    from stylometry.model.card import card_text

    return card_text(load_model(name))


def download(to: PathLike | None = None) -> Path:
    """Fetch the parser and compile the kernels, into the cache or into `to`, and give that folder.

    A run finds a folder of your own by the environment variable STYLOMETRY_CACHE.
    """
    if to is None:
        find_parser()
        compile_kernels()
        return cache_folder()
    folder = Path(plain_path(to)).absolute()
    check_writable(folder / "kernels", make_folders=True)
    download_parser(folder)
    # Numba settles on a folder when a module is imported, so it takes a new process.
    code = f"import {__name__} as installed; installed.compile_kernels()"
    environment = os.environ | {"STYLOMETRY_CACHE": str(folder)}
    done = subprocess.run([sys.executable, "-P", "-c", code], env=environment, capture_output=True, check=False)
    if done.returncode:
        last = ["it was killed", *done.stderr.decode(errors="replace").strip().splitlines()][-1]
        raise StylometryError(f"The kernels could not be compiled into {folder}: {last}")
    return folder


def compile_kernels() -> None:
    """Numba compiles a kernel when it is first called, so everything that the defaults can do is done once."""
    from stylometry.features.core.table import FeatureTable
    from stylometry.judge.judge import Judge, Options

    FeatureTable()(_WARM_UP)
    FeatureTable(window=100)(_WARM_UP)
    for name in model_names():
        model = load_model(name)
        for options in (Options(), Options(explain=True, spans=True, curve=True)):
            Judge(model, options)(_WARM_UP)
