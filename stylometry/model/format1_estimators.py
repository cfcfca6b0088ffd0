"""Format 1 kept scikit-learn's estimators as skops archives. This reads them as plain data, and imports nothing."""

import io
import json
from types import SimpleNamespace
from typing import Any

import numpy as np

from stylometry.errors import StylometryError
from stylometry.model.archive import open_zip

_TREE_ARRAYS = {
    "children_left": "left_child",
    "children_right": "right_child",
    **{name: name for name in ("feature", "threshold", "impurity", "weighted_n_node_samples")},
}


def read_estimator(data: bytes) -> SimpleNamespace:
    """An object with the public attributes that the fitted estimator had."""
    archive = open_zip(data)

    def value_of(node: dict[str, Any]) -> Any:
        match node.get("__loader__"):
            case "JsonNode":
                return json.loads(node["content"])
            case "NdArrayNode":
                return np.load(io.BytesIO(archive.read(node["file"])), allow_pickle=False)[()]
            case "DictNode" | "ListNode" | "TupleNode":
                return node["content"]
            case "TreeNode":
                arrays = {name: node["content"]["nodes"][field] for name, field in _TREE_ARRAYS.items()}
                return SimpleNamespace(value=node["content"]["values"], **arrays)
            case "ObjectNode":
                saved = node["content"]
                if node["__class__"] == "SVC":
                    saved |= {"gamma": saved["_gamma"], "n_support_": saved["_n_support"]}
                return SimpleNamespace(**saved)
            case "TypeNode" | None:
                return node
        raise StylometryError(f"a learner in it holds a {node['__class__']}, which is not allowed")

    estimator: SimpleNamespace = json.loads(archive.read("schema.json"), object_hook=value_of)
    return estimator
