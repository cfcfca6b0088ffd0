"""A run from files to files, wherever it is done."""

import logging
from dataclasses import dataclass
from importlib.util import find_spec

from stylometry.batch import folders
from stylometry.batch.local import journal_path, run_locally, settings_of
from stylometry.batch.plan import Plan, expected_characters
from stylometry.batch.summary import Summary
from stylometry.batch.work import WITH_PARSER, WITHOUT_PARSER, Work
from stylometry.batch.workers import check_jobs, count_jobs
from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import counted
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import STDIN
from stylometry.runtime.progress import OnProgress

log = logging.getLogger("stylometry")

_WORTH_A_NOTICE_SECONDS = 30  # of one core with the parser
_START_SECONDS = 2


@dataclass(frozen=True)
class RunOptions:
    jobs: int | None = None
    resume: bool = False
    scheduler: str | None = None
    progress: OnProgress | None = None

    def check(self, plan: Plan) -> None:
        """Refuse what cannot be done, before a model is loaded."""
        check_jobs(self.jobs)
        if self.resume and not plan.folder and journal_path(plan.units[0].target) is None:
            raise UsageError("--resume needs the file or folder that the stopped run was writing; give it with -o.")
        if self.scheduler is None:
            return
        if plan.folder is None:
            raise UsageError("With --scheduler each worker writes its own files, so -o must be a folder.")
        if any(source.path == STDIN for source in plan.sources):
            raise UsageError("The workers of a cluster cannot read standard input; give files that they can see.")
        if find_spec("distributed") is None:
            raise StylometryError("--scheduler needs the `dask` extra: in the checkout, run pip install '.[dask]'.")


def run(work: Work, plan: Plan, read: ReadOptions, options: RunOptions) -> Summary:
    targets = [unit.target for unit in plan.units if isinstance(unit.target, str)]
    if plan.folder:
        folders.claim(plan.folder, settings_of(work, read), has_results=plan.folder_has_results)
    if plan.finished:
        log.info(
            "Skipping %s finished earlier; delete an output to have it made again.", counted(plan.finished, "file")
        )
    stopped = any(path.exists() for path in map(journal_path, targets) if path)
    if options.resume and not stopped and not plan.finished:
        log.info("There is no stopped run to resume, so this one starts at the beginning.")
    if plan.folder or options.resume or stopped:
        folders.sweep(targets)
    if options.scheduler is None:
        summary = run_locally(
            work, plan.units, read, jobs=options.jobs, resume=options.resume, progress=options.progress
        )
    else:
        from stylometry.batch.cluster import run_on_cluster

        summary = run_on_cluster(
            options.scheduler, work, plan.units, read, resume=options.resume, progress=options.progress
        )
        folders.sweep(targets)  # what killed workers left
    summary.skipped_files = plan.finished
    return summary


def offer_fast_tier(plan: Plan, options: RunOptions) -> None:
    """Before a long run with the parser, say what it costs."""
    characters = expected_characters(plan.sources)
    slow = WITH_PARSER.seconds(characters)
    if slow < _WORTH_A_NOTICE_SECONDS:
        return
    cores = 1 if options.scheduler else count_jobs(options.jobs)
    full, fast = (_START_SECONDS + seconds / cores for seconds in (slow, WITHOUT_PARSER.seconds(characters)))
    log.info(
        "With the parser this input takes roughly %s on %s; --fast would end about %s sooner, in %s.",
        _duration(full),
        counted(cores, "core"),
        _duration(full - fast),
        _duration(fast),
    )


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")
