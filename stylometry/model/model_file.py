"""Model files. docs/architecture.md describes the format."""

import hashlib
import os
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from stylometry import __version__
from stylometry.errors import StylometryError, UsageError
from stylometry.features.core.featureset import FeatureSet
from stylometry.io.escaping import printable
from stylometry.io.paths import filesystem, is_url
from stylometry.io.write.atomic import atomic_write
from stylometry.model.archive import pack, read_manifest, unpack
from stylometry.model.language import Language
from stylometry.model.model import Model
from stylometry.model.segmenter import Segmenter
from stylometry.model.stack import Stack
from stylometry.model.thresholds import Thresholds
from stylometry.text.tokenize import VERSION as TOKENIZER_VERSION
from stylometry.training.recipe import MODELS_FOLDER, recipe_from

FORMAT = 1
_KIND = "stylometry-toolkit model"


def model_names() -> list[str]:
    return sorted(path.stem for path in MODELS_FOLDER.glob("*.zip"))


def model_to_bytes(model: Model) -> bytes:
    return pack(
        {
            "kind": _KIND,
            "format": FORMAT,
            "written_by": __version__,
            "name": model.name,
            "classes": model.classes,
            "recipe": asdict(model.recipe),
            "card": model.card,
            "tokenizer_version": TOKENIZER_VERSION,
            "parser_version": model.parser_version,
            "language": asdict(model.language),
            "columns": list(model.columns),
            "features": model.features.state(),
            "stack": model.stack.state(),
            "reference": model.reference,
            "least_fit": model.least_fit,
            "thresholds": model.thresholds and model.thresholds.state(),
            "segmenter": model.segmenter and model.segmenter.state(),
        }
    )


def save_model(model: Model, path: "str | os.PathLike[str]") -> Model:
    """Write it under the file's name, and return it as `load_model` would."""
    model = replace(model, name=Path(path).name.removesuffix(".zip"))
    data = model_to_bytes(model)
    with atomic_write(path) as file:
        file.write(data)
    return replace(model, digest=digest_of(data))


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def load_model(model: "str | os.PathLike[str]") -> Model:
    """A default model by name, or a file."""
    name = os.fspath(model)
    if isinstance(model, str) and name in model_names():
        return _default_model(name)
    try:
        if is_url(name):
            system, path = filesystem(name)
            return model_from_bytes(system.cat_file(path), name)
        return model_from_bytes(Path(name).read_bytes(), name)
    except FileNotFoundError:
        error = StylometryError if Path(name).suffix else UsageError
        raise error(f"There is no model {name!r}. Give a model file or one of: {', '.join(model_names())}.") from None
    except OSError as error:
        raise StylometryError(f"The model {name} cannot be read: {error.strerror}. Give a model file.") from None


@lru_cache(maxsize=4)
def _default_model(name: str) -> Model:
    return model_from_bytes((MODELS_FOLDER / f"{name}.zip").read_bytes(), name)


def model_from_bytes(data: bytes, name: str) -> Model:
    newer = StylometryError(f"The model {name} comes from a newer release. Upgrade stylometry-toolkit to open it.")
    try:
        manifest = read_manifest(data)
        if manifest["kind"] != _KIND:
            raise StylometryError("it is some other kind of archive")
        versions = [(manifest["format"], FORMAT), (manifest.get("tokenizer_version", 0), TOKENIZER_VERSION)]
        if all(theirs <= ours for theirs, ours in versions):
            return _restored(data)
    except Exception as error:  # a damaged file can fail in any way
        cause = str(error).rstrip(".") if isinstance(error, StylometryError) else "it is cut short, damaged or no model"
        remedy = "Copy it again, upgrade stylometry-toolkit, or make one with `stylometry train`"
        raise StylometryError(printable(f"The model {name} cannot be opened: {cause}. {remedy}.")) from None
    raise newer


def _restored(data: bytes) -> Model:
    content = unpack(data)
    recipe = recipe_from(content["recipe"], "its recipe")
    model = Model(
        name=content["name"],
        recipe=recipe,
        classes=content["classes"],
        features=FeatureSet(recipe.families).restore(content["features"]),
        stack=Stack.restored(content["stack"]),
        language=Language(**content["language"]),
        reference=content["reference"],
        card=content["card"],
        thresholds=content["thresholds"] and Thresholds.restored(content["thresholds"]),
        segmenter=content["segmenter"] and Segmenter.restored(content["segmenter"]),
        least_fit=content["least_fit"],
        parser_version=content["parser_version"],
        digest=digest_of(data),
    )
    if list(model.columns) != content["columns"]:
        raise StylometryError("its columns are not those that this release computes")
    return model
