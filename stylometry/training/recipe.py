"""A recipe says how to train a model. It is a TOML file; docs/recipes.md describes its keys."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, get_origin

from stylometry.errors import StylometryError, UsageError

MODELS_FOLDER = Path(str(files("stylometry_models")))
_RECIPES = MODELS_FOLDER / "recipes"
TASKS = ("detect", "collab", "generator")


@dataclass(frozen=True)
class Recipe:
    name: str = ""
    description: str = ""
    departures: str = ""  # from the published system that it rebuilds
    task: str = "detect"
    seed: int = 0
    # Labels and data
    classes: list[str] = field(default_factory=list)  # a label may be one of these or its index
    labels: dict[str, str] = field(default_factory=dict)  # label -> class
    label_field: str | None = None
    folders: dict[str, dict[str, Any]] = field(default_factory=dict)  # path part -> {labels, spans_only, most}
    leave_out: list[str] = field(default_factory=list)  # sources
    most: int = 0  # texts for each source and class; 0 takes all
    balance: str = "class"  # or "genre": classes weigh the same within each genre
    damping: float = 0.0  # a source weighs its size to the power 1 - damping
    # Text
    language: str = "auto"
    cleanup: list[str] = field(default_factory=list)
    parser: str = ""
    lemmas: bool = False
    window: int = 0  # a longer text is scored in windows of at most this many words; 0 never splits
    min_words: int = 1
    # Augmentations
    crops: list[int] = field(default_factory=list)
    crops_per_text: int = 1  # at most; they do not overlap
    attacks: list[str] = field(default_factory=list)
    attack_share: float = 0.0
    splices: int = 0  # continued and mixed texts, each, to make for each source
    edits: int = 0  # edited texts to make from the machine texts of each source
    stand_ins: float = 0.0  # the share of machine texts taken as humanized, in sources that have none
    # The model
    families: dict[str, dict[str, Any]] = field(default_factory=dict)
    learners: dict[str, dict[str, Any]] = field(default_factory=dict)
    combine: str = "linear"  # or "vote"
    folds: int = 5
    decline: float = 0.0  # a score this close to 0.5 is undecided
    segmenter: bool = False
    chain: bool = False  # a text that the default detector calls human gets that verdict
    open_set: bool = False  # learn to say that a text fits none of the classes


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _RECIPES.glob("*.toml"))


def load_recipe(recipe: "str | PathLike[str] | Recipe") -> Recipe:
    """A shipped recipe by name, or a TOML file."""
    if isinstance(recipe, Recipe):
        return recipe
    return recipe_from(_read(str(recipe), Path(), ()), f"Recipe {recipe}")


def recipe_from(settings: Mapping[str, Any], place: str) -> Recipe:
    known = {item.name: item.type for item in fields(Recipe)}
    for key, value in settings.items():
        if key not in known:
            raise StylometryError(f"{place} has an unknown key {key!r}. The keys are: {', '.join(known)}.")
        wanted: Any = known[key]
        wanted = {float: int | float}.get(wanted) or (get_origin(wanted) if key != "label_field" else None) or wanted
        if not isinstance(value, wanted) or (isinstance(value, int | float) and value < 0):
            raise StylometryError(f"{place}: {value!r} will not do for {key!r}. See docs/recipes.md for its values.")
    recipe = Recipe(**settings)
    choices: dict[str, Any] = {"task": TASKS, "balance": ("class", "genre"), "combine": ("linear", "vote")}
    for key, allowed in (choices | {"folds": (2, 3, 4, 5)}).items():
        if getattr(recipe, key) not in allowed:
            raise StylometryError(f"{place}: {key} must be one of {', '.join(map(str, allowed))}.")
    for key in ("families", "learners"):
        tables = getattr(recipe, key)
        if not tables or not all(isinstance(table, dict) for table in tables.values()):
            raise StylometryError(f'{place} needs [{key}.NAME] tables. Add some, or start from base = "detect-fast".')
    return recipe


def _read(name: str, folder: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    path = (_RECIPES / f"{name}.toml" if name in recipe_names() else folder / name).resolve()
    if not path.is_file():
        raise UsageError(f"There is no recipe {name!r}. Give a TOML file or one of: {', '.join(recipe_names())}.")
    if path in children:
        raise StylometryError(f"Recipe {name} is its own base. Remove that `base` line.")
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise StylometryError(f"Recipe {name} cannot be read as TOML: {error}. Mend that place.") from None
    base = _read(str(settings.pop("base")), path.parent, (*children, path)) if "base" in settings else {}
    return _merged(base | {"name": path.stem, "description": "", "departures": ""}, settings)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key, and `false` takes a table away."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(merged.get(key), dict) and value is False:
            del merged[key]
        elif isinstance(merged.get(key), dict) and isinstance(value, dict):
            merged[key] = _merged(merged[key], value)
        else:
            merged[key] = value
    return merged
