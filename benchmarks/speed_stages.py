"""Where a run of `classify` spends its CPU time, measured by putting a clock round each stage of the real code."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from stylometry.batch import classifying, journal, local
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.terms.blocks import Block
from stylometry.io.write import writers
from stylometry.judge.judge import Judge
from stylometry.learners.base import Learner
from stylometry.model.model import Model
from stylometry.model.stack import Member
from stylometry.text.tokenizer import Tokenizer

_DONE = object()


class _Clock:
    """Charges each moment to the innermost stage: the parse is not counted in the family that first asks for it."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._stages = ["the rest"]
        self._since = time.process_time()

    def settle(self) -> None:
        now = time.process_time()
        self.seconds[self._stages[-1]] += now - self._since
        self._since = now

    def timed(self, function: Callable[..., Any], stage: str | Callable[..., str]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            self.settle()
            self._stages.append(stage if isinstance(stage, str) else stage(*arguments))
            try:
                return function(*arguments, **keywords)
            finally:
                self.settle()
                self._stages.pop()

        return call


def _with_subclasses(kind: type) -> set[type]:
    return {kind}.union(*map(_with_subclasses, kind.__subclasses__()))


@contextmanager
def timing_stages(model: Model) -> Iterator[dict[str, float]]:
    """CPU seconds by stage, filled in when the block ends."""
    clock, chunk_records = _Clock(), local.chunk_records

    def timed_chunks(*arguments: Any) -> Iterator[Any]:
        step, chunks = clock.timed(next, "reading"), chunk_records(*arguments)
        while (chunk := step(chunks, _DONE)) is not _DONE:
            yield chunk

    places: list[tuple[Any, str, Any]] = [
        (Tokenizer, "prepare", "tokenising"),
        *([(type(model.parser), "__call__", "parsing")] if model.parser else []),
        (FeatureSet, "dense_of", lambda _, name, batch: f"family {name}"),
        (Block, "rows", lambda block, batch: f"family {block.family.name}, terms of {block.view}"),
        (Member, "matrix", "learners' inputs"),
        *(
            (kind, method, lambda learner, x: f"learner {type(learner).__name__}")
            for kind in _with_subclasses(Learner)
            for method in ("margins", "margins_of_blocks")
            if method in vars(kind)
        ),
        (Judge, "__call__", "windows, screening and verdicts"),
        (classifying.Judging, "__call__", "writing"),
        (classifying.Classifying, "rows", "writing"),
        (writers, "encode_rows", "writing"),
        (local, "checksum", "journal"),
        (journal.Journal, "add", "journal"),
    ]
    seconds: dict[str, float] = {}
    with ExitStack() as patches:
        patches.enter_context(patch.object(local, "chunk_records", timed_chunks))
        for owner, name, stage in places:
            patches.enter_context(patch.object(owner, name, clock.timed(getattr(owner, name), stage)))
        yield seconds
        clock.settle()
    seconds.update(clock.seconds.most_common())
