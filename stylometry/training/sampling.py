"""From labelled examples as read to the examples that a recipe trains on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from stylometry.errors import StylometryError
from stylometry.io.read.labels import Example, canonical_label
from stylometry.training.attacks import seeded
from stylometry.training.recipe import Recipe

HUMAN_MACHINE = ["human", "machine"]
FEWEST_GROUPS = 5  # one for each fold


def name_classes(labels: Sequence[str], recipe: Recipe) -> tuple[list[str], dict[str, str]]:
    """The classes in order, and the class of each label."""
    mapped = {label: recipe.labels.get(label, label) for label in set(labels)}
    by_index = {str(index): name for index, name in enumerate(recipe.classes)}
    if all(by_index.get(name, name) in recipe.classes for name in mapped.values()):
        mapped = {label: by_index.get(name, name) for label, name in mapped.items()}
        return [name for name in recipe.classes if name in mapped.values()], mapped
    # Among other names, 0 and 1 are just two more classes.
    two_sided = all(map(canonical_label, mapped.values()))
    for label, name in mapped.items():
        if two_sided or name.lower() in ("human", "machine", "ai"):
            mapped[label] = canonical_label(name) or name
    return sorted(set(mapped.values()), key=lambda name: name.zfill(20) if name.isdigit() else name), mapped


def choose(examples: Sequence[Example], recipe: Recipe) -> tuple[list[str], list[Example], list[Example]]:
    """The classes, the examples for the stack with their class as label, and those for the segmenter alone."""
    rules = {path: _rule(path, recipe) for path in {example.path for example in examples}}
    wanted = [example for example in examples if example.source not in recipe.leave_out and example.text.strip()]
    for_spans = [example for example in wanted if rules[example.path].get("spans_only")]
    wanted = [example for example in wanted if not rules[example.path].get("spans_only")]
    labels = [rules[example.path].get("labels", {}).get(example.label, example.label) for example in wanted]
    classes, class_of = name_classes(labels, recipe)
    cells = defaultdict(list)
    for example, label in zip(wanted, labels, strict=True):
        most = rules[example.path].get("most", recipe.most) if example.source else 0
        cells[example.source, class_of[label], most].append(replace(example, label=class_of[label]))
    chosen = []
    for (_, _, most), cell in cells.items():
        if 0 < most < len(cell):
            cell = sorted(cell, key=lambda example: seeded(example.text, recipe.seed, "most").random())[:most]
        chosen += cell
    _check_classes(classes, chosen)
    return classes, chosen, for_spans


def _rule(path: str | None, recipe: Recipe) -> Mapping[str, Any]:
    folders = "/" + (path or "").replace("\\", "/")
    return next((rule for part, rule in recipe.folders.items() if f"/{part}/" in folders), {})


def _check_classes(classes: Sequence[str], examples: Sequence[Example]) -> None:
    if len(classes) < 2:
        found = f"only the class {classes[0]!r}" if classes else "no labelled text"
        raise StylometryError(f"The training data hold {found}. Give texts of two classes or more.")
    for name in ("undecided", "error"):
        if name in classes:
            raise StylometryError(f"A class cannot be called {name!r}, which is a verdict of its own. Rename it.")
    groups = Counter(label for label, _ in {(example.label, example.group or example.text) for example in examples})
    for name in classes:
        if groups[name] < FEWEST_GROUPS:
            raise StylometryError(
                f"The class {name!r} has too few texts to fold: {groups[name]}, counting each group or repeated text "
                f"once. Give it at least {FEWEST_GROUPS}, or leave it out."
            )
