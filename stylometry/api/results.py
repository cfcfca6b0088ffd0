"""What `classify` gives a program, and what it takes from one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from stylometry.errors import UsageError
from stylometry.features.core.inputs import as_items
from stylometry.io import limits
from stylometry.io.read.decoding import without_surrogates
from stylometry.io.read.fields import bad_record
from stylometry.io.read.read_errors import ReadError, text_too_long
from stylometry.io.read.records import Record


class Item(dict[str, Any]):
    """A span or a piece of evidence: a dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


@dataclass(frozen=True, slots=True, repr=False)
class Result:
    """The row of `stylometry classify` for one text. A field that the row would not have is None."""

    id: Any
    verdict: str
    score: float | None = None
    probabilities: dict[str, float] | None = None
    words: int | None = None
    words_scored: int | None = None
    model: str | None = None
    reason: str | None = None
    reason_code: str | None = None
    warnings: list[str] | None = None
    spans: list[Item] | None = None
    machine_share: float | None = None
    evidence: list[Item] | None = None
    baseline: float | None = None
    explanation: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The row itself."""
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None}

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"


def result_of(row: dict[str, Any]) -> Result:
    for name in ("spans", "evidence"):
        if name in row:
            row = row | {name: list(map(Item, row[name]))}
    return Result(**row)


def records_of(texts: Any) -> Iterator[Record]:
    """Records as they are; anything else with its position as the id. What is no text becomes a bad record."""
    if hasattr(texts, "to_pylist") and not hasattr(texts, "num_columns"):
        texts = texts.to_pylist()
    elif len(getattr(texts, "shape", ())) > 1:
        texts = as_items(texts)
    if isinstance(texts, str | bytes) or hasattr(texts, "__fspath__") or hasattr(texts, "sents"):
        raise UsageError(
            f"Expected a list of texts, not a single {type(texts).__name__}: pass [text], "
            "or use classify_files for a file."
        )
    if isinstance(texts, Mapping) or not isinstance(texts, Iterable):
        raise UsageError(f"Expected a list of texts, not a {type(texts).__name__}: pass a list or a column of strings.")
    return (item if isinstance(item, Record) else _record(number, item) for number, item in enumerate(texts))


def _record(number: int, item: Any) -> Record:
    text = item if isinstance(item, str) else getattr(item, "text", None)  # a spaCy Doc or Span
    if not isinstance(text, str):
        fault = ReadError("not_text", f"it is {type(item).__name__}, not text; pass a string")
    elif len(text) > limits.MAX_TEXT_CHARACTERS:
        fault = text_too_long()
    else:
        return Record(number, without_surrogates(str(text)))
    return bad_record(number, f"position {number}", fault)
