"""How long work reports its progress."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps of `stage`. In a run over files a step is a byte of input; 0 is an unknown total."""

    stage: str
    done: int
    total: int
    texts: int = 0
    words: int = 0


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The callback for a caller who gave none."""
