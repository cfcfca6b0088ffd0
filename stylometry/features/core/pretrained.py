"""Loading the pretrained networks of the `lm` extra, and keeping what they say of a text on disk."""

import hashlib
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stylometry.errors import StylometryError
from stylometry.io.escaping import printable
from stylometry.io.write.atomic import atomic_write
from stylometry.runtime.cache import cache_folder

_FOLDER = "pretrained-1"  # the number changes with what is kept
_NETWORKS_KEPT = 4
_SHORTEST_WINDOW = 16  # tokens
_loading = threading.Lock()  # folds are measured in threads


class Pretrained(NamedTuple):
    tokenizer: Any
    network: Any
    longest: int  # tokens that it can read at once


def import_transformers() -> Any:
    try:
        import torch  # noqa: F401 - transformers imports without it, and fails later
        import transformers
    except ImportError:
        raise StylometryError(
            "The families lm and embedding need the `lm` extra: in the checkout, run pip install '.[lm]'."
        ) from None
    return transformers


def load(name: str, auto_class: str) -> Pretrained:
    """By its name on the Hugging Face Hub, or its folder. Once in each process, in float32 on the CPU."""
    with _loading:
        return _load(name, auto_class)


@lru_cache(_NETWORKS_KEPT)
def _load(name: str, auto_class: str) -> Pretrained:
    transformers = import_transformers()
    try:
        # The name may come from a stranger's model file, so code that comes with a network is never run.
        with _without_bars(transformers):
            network = getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub, the file formats and torch each have error types of their own
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        remedy = "Give a name on the Hugging Face Hub, or a folder that holds the model and its tokenizer"
        raise StylometryError(printable(f"The pretrained model {name} cannot be loaded: {cause}. {remedy}.")) from None
    positions = getattr(network.config, "max_position_embeddings", None) or tokenizer.model_max_length
    return Pretrained(tokenizer, network.float().eval(), min(positions, tokenizer.model_max_length))


@contextmanager
def _without_bars(transformers: Any) -> Iterator[None]:
    shown = transformers.utils.logging.is_progress_bar_enabled()
    transformers.utils.logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            transformers.utils.logging.enable_progress_bar()


def check_settings(family: str, names: list[Any], window: Any) -> None:
    if not all(isinstance(name, str) and name for name in names):
        raise StylometryError(f"The family {family} takes a model as its name or its folder, in a string.")
    if type(window) is not int or window < _SHORTEST_WINDOW:
        raise StylometryError(f"{family}.window must be a whole number of tokens, {_SHORTEST_WINDOW} or more.")


def identity(name: str) -> str:
    """What tells a model from another in the cache: its name, and for a folder the state of its files."""
    if not Path(name).is_dir():
        return name
    return repr(sorted((str(file), file.stat().st_mtime_ns) for file in Path(name).resolve().iterdir()))


def recall(*key: Any) -> np.ndarray | None:
    try:
        found: np.ndarray = np.load(_place(key), allow_pickle=False)
    except (OSError, ValueError, EOFError):
        return None
    return found


def remember(values: np.ndarray, *key: Any) -> None:
    """A cache that cannot be written costs time, never the run."""
    data = io.BytesIO()
    np.save(data, values, allow_pickle=False)
    with suppress(StylometryError, OSError), atomic_write(_place(key), make_folders=True) as file:
        file.write(data.getvalue())


def _place(key: tuple[Any, ...]) -> Path:
    digest = hashlib.blake2b(ascii(key).encode(), digest_size=16).hexdigest()
    return cache_folder() / _FOLDER / digest[:2] / f"{digest}.npy"
