"""Doing the same work on a stream of chunks, in order, in this process or in several."""

import gc
import os
import pickle
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from stylometry.errors import StylometryError, UsageError
from stylometry.runtime.cache import cache_folder
from stylometry.runtime.memory import keep_freed
from stylometry.runtime.threads import THREAD_VARIABLES

Compute = Callable[[list[str]], bytes]
_Tag = TypeVar("_Tag")

# One chunk being worked on and one waiting keep a worker busy; the third lets it pass a slow neighbour.
CHUNKS_AHEAD = 3
_POLL_SECONDS = 1.0
_DIED = (
    "A worker process was killed, perhaps for want of memory: run again with fewer --jobs, "
    "and with --resume to keep what was done."
)


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs must be 1 or more, not {jobs}; leave it out to use every core.")


def count_jobs(jobs: int | None) -> int:
    """`jobs`, or the cores that this process may use, going by its affinity and its container's quota."""
    check_jobs(jobs)
    if jobs == 1:
        return 1
    from multiprocessing import current_process

    # In another program's worker the cores are shared out already, and a daemon may have no children.
    if current_process().daemon or (jobs is None and current_process().name != "MainProcess"):
        return 1
    if jobs is not None:
        return jobs
    from joblib import cpu_count

    return int(cpu_count())


def in_order(
    compute: Compute,
    chunks: Iterable[tuple[_Tag, list[str] | bytes]],
    jobs: Callable[[], int],
) -> Generator[tuple[_Tag, bytes], None, None]:
    """Each tag with `compute` of its texts; bytes in the place of texts are an answer known already.

    `jobs` is asked before each chunk, until it says more than one: a stream may turn out to be long.
    On a machine's first run one chunk is done here while the workers start, so that the kernels are compiled once,
    not once a worker. Close the iterator to stop the workers.
    """
    pending: deque[tuple[_Tag, bytes | Future[bytes]]] = deque()
    pool: _Pool | None = None
    warm = False
    limit = _ThreadLimit()

    def oldest() -> tuple[_Tag, bytes]:
        tag, answer = pending.popleft()
        if isinstance(answer, bytes):
            return tag, answer
        assert pool is not None
        return tag, pool.result(answer)

    try:
        for tag, texts in chunks:
            if isinstance(texts, bytes):
                pending.append((tag, texts))
            else:
                if pool is None and (count := jobs()) > 1:
                    pool = _Pool(count)
                    pool.start(compute)
                    warm = warm or any(cache_folder().glob("kernels/*/*.nbi"))
                if pool is not None and warm:
                    pending.append((tag, pool.submit(texts)))
                else:
                    pending.append((tag, limit.call(compute, texts)))
                    warm = bool(texts) or warm
            ahead = pool.size * CHUNKS_AHEAD if pool else 0
            while pending and (len(pending) > ahead or _is_ready(pending[0][1])):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        limit.lift()
        if pool is not None:
            pool.close()


def _is_ready(answer: "bytes | Future[bytes]") -> bool:
    return isinstance(answer, bytes) or answer.done()


class _ThreadLimit:
    """Holds BLAS and OpenMP to one thread, including libraries that the first call loads."""

    def __init__(self) -> None:
        self._limits: list[Any] = []
        # Looking for loaded libraries takes milliseconds, which a process that was started so can spare itself.
        self._needless = all(os.environ.get(name) == "1" for name in THREAD_VARIABLES)

    def call(self, compute: Compute, texts: list[str]) -> bytes:
        if len(self._limits) < 2 and not self._needless:
            self._limits.append(threadpool_limits(1))
        return compute(texts)

    def lift(self) -> None:
        while self._limits:
            self._limits.pop().restore_original_limits()


class _Pool:
    """joblib's worker processes, each with its own copy of the work. None outlives this process."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._executor: Any = None
        self._parcel: str | None = None
        self._processes: list[Any] = []
        self._running: set[Future[bytes]] = set()
        from multiprocessing import Pipe

        self._lifeline, self._held = Pipe(duplex=False)

    def start(self, compute: Compute) -> None:
        from multiprocessing import active_children

        from joblib.externals.loky import ProcessPoolExecutor

        # By way of a file: as an argument, a model would fill the pipe and make the workers start one by one.
        handle, self._parcel = tempfile.mkstemp(prefix="work-", dir=cache_folder())
        with open(handle, "wb") as file:
            pickle.dump(compute, file)
        environment = dict.fromkeys(THREAD_VARIABLES, "1")
        environment["STYLOMETRY_CACHE"] = os.environ.get("STYLOMETRY_CACHE") or str(cache_folder())
        self._executor = ProcessPoolExecutor(
            self.size, initializer=_begin, initargs=(self._parcel, self._lifeline), env=environment
        )
        others = set(active_children())
        with _interrupts_ignored():
            self._executor.submit(os.getpid)  # the first call starts them all
        self._processes = [child for child in active_children() if child not in others]

    def submit(self, texts: list[str]) -> "Future[bytes]":
        try:
            future: Future[bytes] = self._executor.submit(_compute, texts)
        except BrokenExecutor:
            raise StylometryError(_DIED) from None
        self._running.add(future)
        return future

    def result(self, future: "Future[bytes]") -> bytes:
        while not wait([future], _POLL_SECONDS).done:
            if any(process.exitcode for process in self._processes):
                # Killed halfway through an answer, it leaves the executor reading until every writer has gone.
                self._held.close()
                self._executor._result_queue._writer.close()
                raise StylometryError(_DIED)
        self._running.discard(future)
        try:
            return future.result()
        except BrokenExecutor:
            raise StylometryError(_DIED) from None

    def close(self) -> None:
        try:
            if self._executor is not None:
                self._executor.shutdown(wait=True, kill_workers=bool(self._running))
        finally:
            self._held.close()
            self._lifeline.close()
            if self._parcel is not None:
                with suppress(OSError):
                    os.unlink(self._parcel)


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot draw a traceback from one that is still importing."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


# What follows runs in a worker.

_work: Compute | Exception
_frozen = False


def _begin(parcel: str, lifeline: Any) -> None:
    global _work
    keep_freed()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(parcel, lifeline), daemon=True).start()
    try:
        with open(parcel, "rb") as file:
            _work = pickle.load(file)  # written a moment ago by our parent, and private to this user
    except Exception as error:  # raised here, it would reach the user as a traceback and a broken pool
        _work = error


def _end_with_parent(parcel: str, lifeline: Any) -> None:
    """Nothing is ever sent on the lifeline. It closes when the parent ends, even by SIGKILL."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    with suppress(OSError):
        os.unlink(parcel)
    os._exit(1)


def _compute(texts: list[str]) -> bytes:
    global _frozen
    if isinstance(_work, Exception):
        raise _work
    answer = _work(texts)
    if not _frozen:  # joblib collects garbage every second, which would walk all the loaded libraries
        gc.freeze()
        _frozen = True
    return answer
