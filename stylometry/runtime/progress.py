"""How long work reports its progress."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """What a `progress` function is called with.

    Attributes
    ----------
    stage : str
        What is being done.
    done, total : int
        The steps of this stage. In a run over files a step is a byte of input. A total of 0 is unknown.
    texts, words : int
        How much has been read.

    Examples
    --------
    >>> import stylometry
    >>> steps = []
    >>> _ = stylometry.classify(["One text."], fast=True, progress=steps.append)
    >>> steps[-1].stage, steps[-1].texts
    ('Classifying', 1)
    """

    stage: str
    done: int
    total: int
    texts: int = 0
    words: int = 0


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The callback for a caller who gave none."""
