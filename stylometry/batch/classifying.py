"""The work of `classify`: records in, result rows out."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import orjson

from stylometry.batch.keep import Kept
from stylometry.batch.summary import Summary
from stylometry.batch.work import Throughput, error_fields, pace_of
from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import listing, printable
from stylometry.io.jsonvalues import dumps
from stylometry.io.read.records import Record
from stylometry.io.write.writers import OutputColumns, OutputRows
from stylometry.judge.judge import Judge, Options
from stylometry.model.model import Model

Result = dict[str, Any]

_ALWAYS = {"id": str, "verdict": str, "score": float}
_MANY_CLASSES = {"probabilities": str}
_ABOUT = {"words": int, "words_scored": int, "model": str, "reason": str, "reason_code": str, "warnings": [str]}
_SPANS = {"spans": [{"start": int, "end": int, "verdict": str, "score": float, "text": str}], "machine_share": float}
_EVIDENCE = {
    "evidence": [{"feature": str, "value": float, "contribution": float}],
    "baseline": float,
    "explanation": str,
}
RESULT_FIELDS = (*_ALWAYS, *_MANY_CLASSES, *_ABOUT, *_SPANS, *_EVIDENCE)


class Judging:
    """Texts to their results, as JSON. A copy in another process builds its own judge."""

    def __init__(self, model: Model, options: Options) -> None:
        self.model, self.options = model, options
        self.judge = Judge(model, options)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in ("judge", "watcher")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.judge = Judge(self.model, self.options)

    @property
    def throughput(self) -> Throughput:
        return pace_of(self.model.recipe.families, self.model.needs_parser)

    def settings(self) -> dict[str, Any]:
        return {
            "command": type(self).__name__,
            "model": self.model.digest,
            "fpr": self.options.fpr,
            "whole_text": self.options.whole_text,
        }

    def __call__(self, texts: list[str]) -> bytes:
        return dumps(self.judge(texts) if texts else [])

    def encode(self, answer: bytes) -> bytes:
        return answer

    def decode(self, data: bytes) -> bytes:
        return data

    def results(self, records: Sequence[Record], answer: bytes, summary: Summary) -> Iterator[tuple[Record, Result]]:
        """Each record with its result, counted in `summary`."""
        judged = iter(_loads(answer))
        for record in records:
            if record.text is None:
                summary.count_error(record.error)
                yield record, {"id": record.id, **error_fields(record)}
            else:
                result = {"id": record.id, **next(judged)}
                summary.texts += 1
                summary.words += result.get("words", 0)
                summary.verdicts[result["verdict"]] += 1
                yield record, result


def _loads(answer: bytes) -> list[Result]:
    """Our own JSON needs none of the reader's checks, which would cost as much again."""
    try:
        return orjson.loads(answer)
    except orjson.JSONDecodeError:  # a lone surrogate in a quoted passage
        return json.loads(answer)


class Classifying(Judging):
    """With `for_report`, it works out all that a report shows, and hands that to `watcher` but not to the output."""

    watcher: Callable[[Result, str | None], None] | None = None  # sees every result, whatever `only` lets through

    def __init__(
        self,
        model: Model,
        options: Options,
        *,
        keep: Sequence[str] = (),
        annotate: str | None = None,
        only: Collection[str] | None = None,
        for_report: bool = False,
    ) -> None:
        if for_report and options.spans:
            Judge(model, options)  # a report does without a segmenter, but --spans must be refused
        super().__init__(model, replace(options, explain=True, spans=True, curve=True) if for_report else options)
        self._asked = options
        self._fields = frozenset(
            [
                *_ALWAYS,
                *_MANY_CLASSES,
                *_ABOUT,
                *(_SPANS if options.spans else ()),
                *(_EVIDENCE if options.explain else ()),
            ]
        )
        if annotate == "":
            raise UsageError("--annotate needs the name of a new field, such as `stylometry`.")
        self._kept = Kept(() if annotate else keep, RESULT_FIELDS)
        self._annotate = annotate
        self._only = None if only is None else _known_verdicts(only, self.judge)

    @property
    def columns(self) -> OutputColumns:
        if self._annotate:
            return OutputColumns({})
        return OutputColumns(
            _ALWAYS
            | (_MANY_CLASSES if len(self.model.classes) > 2 else {})
            | _ABOUT
            | (_SPANS if self._asked.spans else {})
            | (_EVIDENCE if self._asked.explain else {})
            | dict.fromkeys(self._kept.columns, str)
        )

    def settings(self) -> dict[str, Any]:
        return super().settings() | {
            "explain": self._asked.explain,
            "spans": self._asked.spans,
            "report": self.options.curve,
            "keep": list(self._kept.columns),
            "annotate": self._annotate,
            "only": self._only,
        }

    def rows(self, records: Sequence[Record], answer: bytes, summary: Summary) -> OutputRows:
        self._kept.check(records)
        rows = []
        for record, result in self.results(records, answer, summary):
            if self.watcher:
                self.watcher(result, record.text)
            if not result.keys() <= self._fields:
                result = {name: value for name, value in result.items() if name in self._fields}
            if self._only is not None and result["verdict"] not in self._only:
                continue
            if self._annotate:
                result = _annotated(record, self._annotate, result)
            elif self._kept.columns:
                result = result | self._kept.of(record)
            rows.append(result)
        return OutputRows(rows)


def _annotated(record: Record, key: str, result: Result) -> dict[str, Any]:
    if key in record.fields:
        raise StylometryError(
            printable(
                f"{record.place}: it has a field {key!r} already, which would be lost; give --annotate a new name."
            )
        )
    return {**record.fields, key: result}


def _known_verdicts(names: Collection[str], judge: Judge) -> list[str]:
    chained = ["human"] if judge.chained else []
    known = list(dict.fromkeys([*judge.model.classes, *chained, "undecided", "error"]))
    by_folded = {name.casefold(): name for name in known}
    chosen = {name if name in known else by_folded.get(name.casefold(), name) for name in names}
    if not chosen or not chosen <= set(known):
        wrong = listing(sorted(chosen - set(known))) or "nothing"
        raise UsageError(f"--only names {wrong}, which is no verdict of this model; choose among {listing(known)}.")
    return sorted(chosen)
