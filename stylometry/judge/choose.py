"""Which model a call means."""

import logging
from os import PathLike

from stylometry.errors import StylometryError, UsageError
from stylometry.model.model import Model
from stylometry.model.model_file import load_model
from stylometry.training.recipe import TASKS

log = logging.getLogger("stylometry")


def default_name(task: str | None, fast: bool) -> str:
    """Of the default model, and of its recipe."""
    if task is not None and task not in TASKS:
        raise UsageError(f"There is no task {task!r}. Choose from: {', '.join(TASKS)}.")
    return (task or "detect") + ("-fast" if fast else "")


def choose_model(
    model: "str | PathLike[str] | Model | None" = None,
    task: str | None = None,
    fast: bool = False,
    *,
    fall_back: bool = True,
) -> Model:
    """A model with its parser at hand. Without one, a default model gives way to the fast tier if `fall_back`."""
    if model is not None and (task is not None or fast):
        raise UsageError("--model names a model, and --task and --fast pick a default one. Give one or the other.")
    chosen = model if isinstance(model, Model) else load_model(default_name(task, fast) if model is None else model)
    chosen.features.require()
    if chosen.parser:
        try:
            chosen.parser.require()
        except StylometryError as error:
            if model is not None or not fall_back:
                raise
            log.warning("%s Going on with the fast tier, which needs no parser.", error)
            return load_model(default_name(task, True))
        if not chosen.parser.matches(chosen.parser_version):
            log.warning(
                "The model was trained with the parser %s and runs with %s, so its error rates may not hold.",
                chosen.parser_version,
                chosen.parser.version,
            )
    return chosen


def detector_for(model: Model) -> Model:
    """The default detector of the same tier."""
    return load_model(default_name("detect", not model.needs_parser))
