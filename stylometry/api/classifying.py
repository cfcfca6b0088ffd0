"""Verdicts for texts in memory, and from files to files."""

import os
from collections.abc import Iterable, Sized
from contextlib import closing
from typing import TYPE_CHECKING, Any

from stylometry.api.choices import ModelChoice, Names, chosen_model, name_list
from stylometry.api.results import Result, records_of, result_of
from stylometry.batch.classifying import Classifying
from stylometry.batch.local import answer_records
from stylometry.batch.plan import InputPaths, Output, Plan, check_output, make_plan
from stylometry.batch.run import RunOptions, offer_fast_tier, run
from stylometry.batch.summary import Summary
from stylometry.batch.workers import check_jobs
from stylometry.errors import UsageError
from stylometry.io.paths import PathLike, plain_path
from stylometry.io.read.records import ReadOptions, Record
from stylometry.judge.judge import Options
from stylometry.runtime.progress import OnProgress, Progress

if TYPE_CHECKING:
    from stylometry.report.classification import Report


def classify(
    texts: Iterable[Any],
    *,
    model: ModelChoice = None,
    task: str | None = None,
    fast: bool = False,
    fpr: float | None = None,
    explain: bool = False,
    spans: bool = False,
    whole_text: bool = False,
    report: PathLike | None = None,
    jobs: int | None = None,
    progress: OnProgress | None = None,
) -> list[Result]:
    """One result for each text, in order.

    `texts` is a list, a generator, a pandas or Arrow column, or the records of `read`. An item that is no text
    gets the verdict `error`. The keywords are the options of `stylometry classify`.
    """
    check_jobs(jobs)
    records: Iterable[Record] = records_of(texts)
    if isinstance(texts, Sized):
        records = list(records)
    options = Options(fpr=fpr, explain=explain, spans=spans, whole_text=whole_text)
    work = Classifying(chosen_model(model, task, fast), options, for_report=report is not None)
    pages = _watching_report(work, report)
    results = list(map(result_of, judge_records(work, records, jobs, progress)))
    if pages is not None:
        pages.write()
    return results


def judge_records(
    work: Classifying, records: Iterable[Record], jobs: int | None, progress: OnProgress | None
) -> list[dict[str, Any]]:
    total = sum(len(record.text or "") for record in records) if isinstance(records, list) else 0
    summary, rows, done = Summary(), [], 0
    with closing(answer_records(work, work.throughput, records, jobs, total)) as answers:
        for chunk, answer in answers:
            rows += work.rows(chunk, answer, summary).rows
            if progress:
                done += sum(len(record.text or "") for record in chunk)
                progress(Progress("Classifying", done, total, summary.texts, summary.words))
    return rows


def classify_files(
    inputs: InputPaths,
    output: Output,
    *,
    model: ModelChoice = None,
    task: str | None = None,
    fast: bool = False,
    fpr: float | None = None,
    explain: bool = False,
    spans: bool = False,
    report: PathLike | None = None,
    whole_text: bool = False,
    keep: Names = None,
    annotate: str | None = None,
    only: Names = None,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    resume: bool = False,
    shard: str | tuple[int, int] | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
) -> Summary:
    """`stylometry classify`, in flat memory.

    `output` is a file or a folder as for `-o`, an open binary file that gets JSONL, a function that is called with
    each chunk's list of rows, or None where only the counts or the report are wanted.
    """
    read, running = ReadOptions(text_field, id_field, encoding), RunOptions(jobs, resume, scheduler, progress)
    plan = make_plan(inputs, output, shard)
    running.check(plan)
    if report is not None:
        _check_report(report, plan, scheduler)
    work = Classifying(
        chosen_model(model, task, fast),
        Options(fpr=fpr, explain=explain, spans=spans, whole_text=whole_text),
        keep=name_list(keep),
        annotate=annotate,
        only=None if only is None else name_list(only),
        for_report=report is not None,
    )
    pages = _watching_report(work, report)
    if work.model.needs_parser:
        offer_fast_tier(plan, running)
    summary = run(work, plan, read, running)
    summary.fpr = work.judge.fpr
    if pages is not None:
        pages.write()
    return summary


def _check_report(report: PathLike, plan: Plan, scheduler: str | None) -> None:
    if scheduler is not None:
        raise UsageError("--report needs the texts, which stay on the cluster; leave out --scheduler or --report.")
    if plan.finished:
        raise UsageError(
            f"The report would lack the files that {plan.folder} has finished; choose a new folder, or drop --report."
        )
    check_output(report, plan.sources)
    path = os.path.abspath(plain_path(report))
    if any(isinstance(unit.target, str) and os.path.abspath(unit.target) == path for unit in plan.units):
        raise UsageError("-o and --report name the same file; give each its own.")


def _watching_report(work: Classifying, target: PathLike | None) -> "Report | None":
    if target is None:
        return None
    from stylometry.report.classification import Report

    pages = Report(target, classes=work.model.classes, fpr=work.judge.fpr, features=work.model.features)
    work.watcher = pages.add
    return pages
