"""Notices, progress and the summary line, all on standard error. Rich is imported only on a terminal."""

import logging
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from stylometry.errors import counted
from stylometry.io.escaping import printable

if TYPE_CHECKING:
    from stylometry.batch.summary import Summary
    from stylometry.runtime.progress import OnProgress, Progress

SOME_UNREAD = 3  # the exit status when some records could not be read
_LOG_EVERY_SECONDS = 30.0

_bar: "_Bar | None" = None


def say(line: str) -> None:
    """Print one line on standard error, with line breaks and control codes escaped."""
    with bar_hidden():
        print(printable(line), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def notices() -> Iterator[None]:
    """Print the library's log messages until the block ends."""
    log, handler = logging.getLogger("stylometry"), _Notices()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    dask = logging.getLogger("distributed.client")  # it logs a traceback for errors that the command reports itself
    dask.addFilter(_drop)
    try:
        with warnings.catch_warnings():
            # joblib gives this harmless warning when it restarts a worker whose memory has grown.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        dask.removeFilter(_drop)


def _drop(record: logging.LogRecord) -> bool:
    return False


def finish(summary: "Summary") -> int:
    """Print the counts of a run, and return the exit status."""
    status = report_unread(summary.errors, summary.first_error)
    if summary.texts or not summary.skipped_files:
        say(str(summary))
    return status


def report_unread(count: int, first: str | None = None) -> int:
    """Say how many records could not be read, with the first error, and return the exit status."""
    if count:
        say(
            f"{counted(count, 'record')} could not be read"
            + (f"{'' if count == 1 else ', first'}: {first}" if first else ".")
        )
    return SOME_UNREAD if count else 0


@contextmanager
def progress(*, log_stages: bool = False) -> Iterator["OnProgress"]:
    """Show progress: a bar on a terminal, else a line at intervals and, with `log_stages`, for each new stage."""
    global _bar
    if not sys.stderr.isatty():
        yield _ProgressLog(log_stages)
        return
    _bar = _Bar()
    try:
        yield _bar
    finally:
        _bar.display.stop()
        _bar = None


@contextmanager
def bar_hidden() -> Iterator[None]:
    """Hide the progress bar until the block ends, so that other output does not mix with it."""
    bar = _bar if _bar is not None and _bar.display.live.is_started else None
    if bar is not None:
        bar.display.stop()
    yield
    if bar is not None:
        bar.display.start()


class _StageTimer:
    """Describes the current stage: its counts, its speed and the remaining time."""

    def __init__(self) -> None:
        self.stage: str | None = None
        self._start: tuple[float, int, int] | None = None

    def describe(self, step: "Progress") -> str:
        now = time.monotonic()
        if step.stage != self.stage:
            self.stage, self._start = step.stage, None
        if self._start is None and step.done:  # timing starts after the first step, to leave out the loading time
            self._start = now, step.done, step.words
        parts = [f"{step.texts:,} texts"] if step.texts else []
        if self._start is not None and (seconds := now - self._start[0]) > 0:
            if words := step.words - self._start[2]:
                parts.append(f"{words / seconds:,.0f} words/s")
            if step.total >= step.done > self._start[1]:
                left = round(seconds * (step.total - step.done) / (step.done - self._start[1]))
                parts.append(f"{left // 3600}:{left // 60 % 60:02}:{left % 60:02} left")
        return ", ".join(parts)


class _ProgressLog:
    def __init__(self, log_stages: bool) -> None:
        self._timer, self._log_stages, self._last = _StageTimer(), log_stages, time.monotonic()

    def __call__(self, step: "Progress") -> None:
        new = step.stage != self._timer.stage
        detail = self._timer.describe(step)
        if (new and self._log_stages) or time.monotonic() - self._last >= _LOG_EVERY_SECONDS:
            self._last = time.monotonic()
            share = f"{step.done / step.total:.0%}" if step.total and step.done else ""
            detail = ", ".join(filter(None, [share, detail]))
            say(f"{step.stage}: {detail}" if detail else step.stage)


class _Bar:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        self.display: Any = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            refresh_per_second=4,
        )
        self._timer = _StageTimer()
        self._task: Any = None

    def __call__(self, step: "Progress") -> None:
        if step.stage != self._timer.stage:
            if self._task is not None:
                self.display.remove_task(self._task)
            self._task = self.display.add_task(printable(step.stage), total=step.total or None, detail="")
        self.display.update(self._task, completed=step.done, detail=self._timer.describe(step))
        self.display.start()
