"""A run on this machine: read in chunks, work on them in order, keep a journal, write."""

import hashlib
import os
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from stylometry import __version__
from stylometry.batch.journal import Journal, checksum
from stylometry.batch.plan import Unit, expected_characters, is_device
from stylometry.batch.repeats import RepeatedIds
from stylometry.batch.sinks import Sink, open_sink
from stylometry.batch.summary import Summary
from stylometry.batch.work import Throughput, Work, chunks_of, texts_of
from stylometry.batch.workers import count_jobs, in_order
from stylometry.io.paths import is_url
from stylometry.io.read.reader import read_source
from stylometry.io.read.records import ReadOptions, Record
from stylometry.io.read.sources import Source
from stylometry.runtime.cache import cache_folder
from stylometry.runtime.progress import OnProgress, Progress

# Workers take a few seconds to start, so unasked they are for more work than this.
WORTH_WORKERS_SECONDS = 5.0
# Asked for, they still need something to share.
WORTH_WORKERS_CHUNKS = 3
# Up to this size an input is known by its content, so a copy of it resumes; beyond it, by its time of change.
_CHECKSUM_BYTES = 1 << 30


class Sizer:
    """Says how many processes the work is worth, by what was expected and by what has come so far."""

    def __init__(self, jobs: int | None, pace: Throughput, expected_characters: float) -> None:
        self._jobs, self._pace, self._expected = jobs, pace, expected_characters
        self.seen = 0

    def __call__(self) -> int:
        characters = max(self._expected, self.seen)
        chunks = characters / self._pace.chunk_characters
        if chunks < WORTH_WORKERS_CHUNKS:
            return 1
        worth = int(2 * self._pace.seconds(characters) / WORTH_WORKERS_SECONDS) if self._jobs is None else int(chunks)
        if worth < 2:
            return 1
        if self.seen > 2 * self._expected:  # a stream, which may go on for ever
            return count_jobs(self._jobs)
        return min(worth, count_jobs(self._jobs))


@dataclass(frozen=True)
class _Chunk:
    unit: Unit
    journal: Journal | None
    records: list[Record]
    key: int | None  # under which its answer belongs in the journal
    last: bool
    bytes_read: int


def settings_of(work: Work, read: ReadOptions) -> dict[str, Any]:
    return work.settings() | {"--text-field": read.text_field, "--id-field": read.id_field, "--encoding": read.encoding}


def journal_path(target: object) -> Path | None:
    """Hidden beside the output; for an object store, where nothing can be appended to, in the cache."""
    if not isinstance(target, str) or is_device(target):
        return None
    if is_url(target):
        return cache_folder() / f"{hashlib.sha256(os.fsencode(target)).hexdigest()[:32]}.resume"
    folder, name = os.path.split(os.path.abspath(target))
    return Path(folder, f".{name[:40]}.{zlib.crc32(os.fsencode(name)):08x}.resume")


def run_locally(
    work: Work,
    units: Sequence[Unit],
    read: ReadOptions,
    *,
    jobs: int | None = None,
    resume: bool = False,
    progress: OnProgress | None = None,
) -> Summary:
    sources = [source for unit in units for source in unit.sources]
    total = sum(source.size for source in sources)
    sizer = Sizer(jobs, work.pace, expected_characters(sources))
    summary, repeats, layout = Summary(), RepeatedIds(), work.layout
    journals: set[Journal] = set()
    bytes_read = 0

    def on_bytes(count: int) -> None:
        nonlocal bytes_read
        bytes_read += count

    def chunks() -> Iterator[tuple[_Chunk, list[str] | bytes]]:
        for unit in units:
            journal = _open_journal(unit, lambda: settings_of(work, read), resume)
            journals.update([journal] if journal else [])
            records = chain.from_iterable(read_source(source, read, on_bytes) for source in unit.sources)
            for chunk, last in chunks_of(records, work.pace):
                texts = texts_of(chunk)
                key = checksum(texts) if journal else 0
                known = journal.recall(key) if journal else None
                sizer.seen += sum(map(len, texts))
                worth_keeping = known is None and not last
                yield _Chunk(unit, journal, chunk, key if worth_keeping else None, last, bytes_read), known or texts

    if progress:
        progress(Progress("Reading", 0, total))
    try:
        with closing(in_order(work, chunks(), sizer)) as answers, ExitStack() as output:
            sink: Sink | None = None
            for chunk, answer in answers:
                sink = sink or output.enter_context(open_sink(chunk.unit.target, layout))
                repeats.check([record.id for record in chunk.records])
                sink(work.rows(chunk.records, answer, summary))
                if chunk.journal and chunk.key is not None:
                    chunk.journal.add(chunk.key, answer)
                if progress:
                    progress(Progress("Reading", chunk.bytes_read, total, summary.texts, summary.words))
                if chunk.last:
                    output.close()
                    sink = None
                    if chunk.journal:
                        chunk.journal.discard()
                        journals.remove(chunk.journal)
    finally:
        for journal in journals:
            journal.close()
    return summary


def answer_records(
    compute: Callable[[list[str]], bytes],
    pace: Throughput,
    records: Iterable[Record],
    jobs: int | None,
    expected: float,
) -> Generator[tuple[list[Record], bytes], None, None]:
    """The same chunks and workers, for records that a program holds."""
    sizer = Sizer(jobs, pace, expected)

    def chunks() -> Iterator[tuple[list[Record], list[str]]]:
        for chunk, _ in chunks_of(records, pace):
            texts = texts_of(chunk)
            sizer.seen += sum(map(len, texts))
            yield chunk, texts

    yield from in_order(compute, chunks(), sizer)


def _open_journal(unit: Unit, settings: Callable[[], dict[str, Any]], resume: bool) -> Journal | None:
    path = journal_path(unit.target)
    if path is None:
        return None

    def describe() -> dict[str, Any]:
        return {"the input": _fingerprint(unit.sources), **settings(), "the version of stylometry": __version__}

    return Journal(path, str(unit.target), describe, resume=resume)


def _fingerprint(sources: Sequence[Source]) -> str:
    by_content = sum(source.size for source in sources) <= _CHECKSUM_BYTES
    digest = hashlib.sha256()
    for source in sources:
        readable = by_content and source.size and not is_url(source.path)
        stamp = _file_checksum(source.path) if readable else source.version if source.size else ""
        digest.update(ascii((source.relative, source.size, stamp)).encode())
    return digest.hexdigest()


def _file_checksum(path: str) -> int | None:
    value = 0
    try:
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                value = zlib.crc32(block, value)
    except OSError:  # the reader makes an error row of it
        return None
    return value
