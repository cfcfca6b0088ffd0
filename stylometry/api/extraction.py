"""`extract`: texts in, a table of features out."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from stylometry.errors import UsageError
from stylometry.features.core.inputs import as_items
from stylometry.features.core.selection import Families
from stylometry.features.core.table import PLACE_COLUMNS, FeatureTable

if TYPE_CHECKING:
    import pandas as pd


def extract(
    texts: Any,
    families: Families | None = None,
    *,
    fast: bool = False,
    model: Any = None,
    window: int | None = None,
    nlp: Any = None,
) -> "pd.DataFrame":
    """A row of features for each text, with NaN where a value is undefined. A pandas column keeps its index.

    Parameters
    ----------
    texts : list, generator, or pandas or Arrow column
        Strings, records from `read`, spaCy docs, or constituent trees.
    families : list of str, or dict from name to settings, optional
        By default those that need no fitting; with `nlp`, those that its annotations allow.
    fast : bool
        Leave out the families that need a parser.
    model : str, path or StyleClassifier, optional
        A model whose fitted families are added.
    window : int, optional
        One row for each stretch of this many words, under its text's index. The columns `window`, `start` and `end`
        give its number and its character offsets.
    nlp : spacy.Language or str, optional
        A pipeline of your own, or its name, in place of the default parser.

    Examples
    --------
    >>> extract(["A rose is a rose."], families=["diversity"])["diversity.ttr"].tolist()
    [0.6]
    """
    import pandas as pd

    table = feature_table(families, fast=fast, model=model, window=window, nlp=nlp)
    owners, values = table(as_items(texts), bracketed=True)
    if isinstance(texts, pd.Series | pd.DataFrame):
        index = texts.index[owners]
    else:
        index = pd.Index(owners) if window else pd.RangeIndex(len(owners))
    frame = pd.DataFrame(values, index, table.columns, copy=False)
    if not window:
        return frame
    places = len(PLACE_COLUMNS)
    return pd.concat([frame.iloc[:, :places].astype("int64"), frame.iloc[:, places:]], axis=1)


def feature_table(families: Families | None = None, *, model: Any = None, **options: Any) -> FeatureTable:
    """The table for these options, with the fitted families of `model`: a name, a path, or a loaded model."""
    if model is None:
        return FeatureTable(families, **options)
    from stylometry.model.model_file import load_model

    loaded = load_model(model) if isinstance(model, str | PathLike) else getattr(model, "model_", model)
    if not hasattr(loaded, "features"):
        raise UsageError(
            f"This {type(model).__name__} holds no model: give a name, a path, or a fitted StyleClassifier."
        )
    return FeatureTable(families, fitted=loaded.features, cleanup=loaded.recipe.cleanup, **options)
