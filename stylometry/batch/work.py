"""What a run does to each chunk of records, and what that costs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from stylometry.batch.summary import Summary
from stylometry.io.read.records import Record

if TYPE_CHECKING:
    import numpy as np

CHARACTERS_PER_WORD = 6
# Bounds the rows and the other fields in memory where texts are very short.
CHUNK_RECORDS = 2000


@dataclass(frozen=True)
class Throughput:
    words_per_second: int  # on one core, roughly: it only sizes pools and words notices
    chunk_characters: int

    def seconds(self, characters: float) -> float:
        return characters / CHARACTERS_PER_WORD / self.words_per_second


# Without the parser a chunk is a twentieth of a second: a smaller one pays the cost of each call too often, and a
# larger one gains nothing. With it a chunk is about a second, which is all that a killed run loses.
WITHOUT_PARSER = Throughput(1_500_000, 500_000)
WITH_PARSER = Throughput(12_000, 80_000)
WITH_NETWORK = Throughput(500, 8_000)
_NETWORK_FAMILIES = frozenset({"lm", "embedding"})


def pace_of(families: Iterable[str], needs_parser: bool) -> Throughput:
    if not _NETWORK_FAMILIES.isdisjoint(families):
        return WITH_NETWORK
    return WITH_PARSER if needs_parser else WITHOUT_PARSER


class Rows(NamedTuple):
    """Output rows. Features stay a matrix, one line of it for each row, until a format needs them otherwise."""

    rows: list[dict[str, Any]]
    values: "np.ndarray | None" = None


@dataclass(frozen=True)
class Layout:
    """The columns that a table has even when no row fills them."""

    types: Mapping[str, Any]  # in order; as `write_spool` takes them
    value_columns: Sequence[str] = ()


class Work(Protocol):
    """Picklable. Calling it is the costly half, done in any process; `rows` is done where the output is written."""

    @property
    def pace(self) -> Throughput: ...

    @property
    def layout(self) -> Layout: ...

    def settings(self) -> dict[str, Any]:
        """Whatever decides the output, under the names that a user knows."""

    def __call__(self, texts: list[str]) -> bytes: ...

    def rows(self, records: Sequence[Record], answer: bytes, summary: Summary) -> Rows:
        """`answer` is for those of `records` that have a text. It counts them, and their words, in `summary`."""


def texts_of(records: Iterable[Record]) -> list[str]:
    return [record.text for record in records if record.text is not None]


def chunks_of(records: Iterable[Record], pace: Throughput) -> Iterator[tuple[list[Record], bool]]:
    """Runs of records, each with whether it is the last. There is always one, and the cuts depend on nothing else."""
    chunk: list[Record] = []
    size = 0
    for record in records:
        if size >= pace.chunk_characters or len(chunk) >= CHUNK_RECORDS:
            yield chunk, False
            chunk, size = [], 0
        chunk.append(record)
        size += len(record.text or "")
    yield chunk, True


def error_fields(record: Record) -> dict[str, Any]:
    return {"verdict": "error", "reason": record.error, "reason_code": record.error_code}
