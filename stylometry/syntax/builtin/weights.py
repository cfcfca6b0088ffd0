"""The files that hold the built-in parser's weights, and their versions."""

import hashlib
import io
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stylometry.errors import StylometryError
from stylometry.syntax.builtin.attributes import Vocabulary
from stylometry.syntax.builtin.network import Network, aligned
from stylometry.text.hashing import hash_slots

# The SHA-256 digest of each version's file. A released file is never changed or removed: new weights are a new entry.
DIGESTS = {1: "46d293c79a45e72de77bf4cc2b6c0a81341a8ff236d4c204eaeb9d0615910568"}


class Weights(NamedTuple):
    vocabulary: Vocabulary
    tagger: Network
    parser: Network


def shipped_file(version: int) -> Path:
    return Path(str(files("stylometry_models"))) / f"parser-{version}.npz"


@lru_cache(maxsize=2)
def shipped_weights(version: int) -> Weights:
    """Load one version of the weights that come with the package, once in each process."""
    path = shipped_file(version)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise StylometryError(f"Cannot read the parser's weights ({error}): install the package again.") from error
    if hashlib.sha256(content).hexdigest() != DIGESTS[version]:
        raise StylometryError(f"The parser's weights in {path} are damaged or changed: install the package again.")
    return weights_from_bytes(content)


def weights_to_bytes(weights: Weights) -> bytes:
    """Return the content of a file of weights: NumPy's .npz format, not compressed so that it loads quickly."""
    arrays: dict[str, Any] = {"hashes": weights.vocabulary.hashes, "tag_classes": weights.vocabulary.tag_classes}
    for name, network in ("tagger", weights.tagger), ("parser", weights.parser):
        arrays |= {f"{name}_{field}": array for field, array in network._asdict().items()}
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def weights_from_bytes(content: bytes) -> Weights:
    """Undo `weights_to_bytes`."""
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        hashes = arrays["hashes"]
        tagger, parser = (
            Network(aligned(arrays[f"{name}_inputs"]), arrays[f"{name}_outputs"], arrays[f"{name}_choices"])
            for name in ("tagger", "parser")
        )
        return Weights(Vocabulary(hashes, hash_slots(hashes), arrays["tag_classes"]), tagger, parser)
