"""scikit-learn estimators as skops archives, which open without running code."""

import io
import json
import zipfile
from typing import Any

import numpy as np

from stylometry.errors import StylometryError
from stylometry.io.limits import MAX_MODEL_BYTES

_SCHEMA = "schema.json"
# All that an archive may name, whatever it or skops would trust.
_ALLOWED = frozenset(
    {
        *(f"builtins.{name}" for name in ("dict", "list", "str", "tuple")),
        *(f"numpy.{name}" for name in ("float32", "float64", "int32", "int64", "ndarray")),
        "sklearn.ensemble._forest.RandomForestClassifier",
        "sklearn.ensemble._weight_boosting.AdaBoostClassifier",
        "sklearn.naive_bayes.GaussianNB",
        "sklearn.svm._classes.SVC",
        "sklearn.tree._classes.DecisionTreeClassifier",
        "sklearn.tree._tree.Tree",
    }
)


def dump_estimator(estimator: Any) -> bytes:
    """skops names each object by its address. They are numbered instead, so that the same data give the same file."""
    import skops.io

    written = zipfile.ZipFile(io.BytesIO(skops.io.dumps(estimator)))
    numbers: dict[str, int] = {}

    def number(address: Any) -> int:
        return numbers.setdefault(str(address), len(numbers) + 1)

    def renumbered(node: dict[str, Any]) -> dict[str, Any]:
        if "__id__" in node:
            # Equal numbers may or may not share an address, and nothing is lost if they never do.
            node["__id__"] = number(f"value {len(numbers)}" if node.get("is_json") else node["__id__"])
            if "file" in node:
                name = f"{node['__id__']}.npy"
                members[name], node["file"] = written.read(node["file"]), name
        return node

    members: dict[str, bytes] = {}
    members[_SCHEMA] = json.dumps(json.loads(written.read(_SCHEMA), object_hook=renumbered)).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, data)
    return file.getvalue()


def load_estimator(data: bytes, kind: str) -> Any:
    """An estimator of the class named `kind`, checked so that its compiled code stays within its arrays."""
    import skops.io

    def checked(node: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in node and (name := f"{node['__module__']}.{node['__class__']}") not in _ALLOWED:
            raise StylometryError(f"a learner in it holds a {name}, which is not allowed")
        return node

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in archive.infolist()) > MAX_MODEL_BYTES:
        raise StylometryError(f"a learner in it unpacks to more than {MAX_MODEL_BYTES >> 20} MiB")
    json.loads(archive.read(_SCHEMA), object_hook=checked)
    estimator = skops.io.loads(data, trusted=sorted(_ALLOWED))
    if type(estimator).__name__ != kind or not _is_sound(estimator):
        raise StylometryError(f"a learner in it is no sound {kind}")
    return estimator


def _is_sound(estimator: Any) -> bool:
    if type(estimator).__name__ == "SVC":
        return _is_sound_svm(estimator)
    if getattr(estimator, "n_jobs", None) is not None:
        return False
    return all(_is_sound_tree(own, estimator.n_features_in_) for own in getattr(estimator, "estimators_", ()))


def _is_sound_tree(estimator: Any, columns: int) -> bool:
    """Every path leads forward to a leaf, by columns that exist."""
    if type(estimator).__name__ != "DecisionTreeClassifier" or type(estimator.tree_).__name__ != "Tree":
        return False
    tree = estimator.tree_
    if not 0 < tree.node_count <= tree.capacity or not tree.n_features == estimator.n_features_in_ == columns:
        return False
    inner = np.flatnonzero(tree.children_left != -1)
    children, asked = np.array([tree.children_left, tree.children_right])[:, inner], tree.feature[inner]
    return bool(((inner < children) & (children < tree.node_count) & (asked >= 0) & (asked < columns)).all())


def _is_sound_svm(svm: Any) -> bool:
    """libsvm takes the sizes of its arrays on trust."""
    classes, vectors = len(svm.classes_), len(svm.support_)
    return bool(
        (svm.kernel, svm._sparse, svm._impl) == ("rbf", False, "c_svc")
        and svm.support_vectors_.shape == (vectors, svm.n_features_in_)
        and svm._dual_coef_.shape == (classes - 1, vectors)
        and svm._intercept_.shape == (classes * (classes - 1) // 2,)
        and svm._n_support.shape == (classes,)
        and svm._n_support.min() >= 0
        and svm._n_support.sum() == vectors
        and svm._probA.size == svm._probB.size == 0
    )
