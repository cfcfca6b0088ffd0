"""The keywords that several calls share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from stylometry.errors import UsageError

if TYPE_CHECKING:
    from stylometry.model.model import Model

ModelChoice = Any  # a name, a path, a fitted StyleClassifier, or None
Names = str | Iterable[str] | None


def chosen_model(model: ModelChoice, task: str | None, fast: bool, *, fall_back: bool = True) -> "Model":
    from stylometry.judge.choose import choose_model

    if hasattr(model, "get_params"):
        if not hasattr(model, "model_"):
            raise UsageError("The classifier is not fitted; call its `fit` first.")
        model = model.model_
    return choose_model(model, task, fast, fall_back=fall_back)


def name_list(names: Names) -> list[str]:
    """One name is a list of one, not of its letters."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))
