"""Feature tables from files to files, and the list of their columns."""

from typing import Any

from stylometry.api.choices import ModelChoice, Names, chosen_model, name_list
from stylometry.api.extraction import feature_table
from stylometry.batch.extracting import Extracting
from stylometry.batch.plan import InputPaths, Output, make_plan
from stylometry.batch.run import RunOptions, offer_fast_tier, run
from stylometry.batch.summary import Summary
from stylometry.features.core import catalogue as described
from stylometry.features.core.selection import Families
from stylometry.features.core.table import FeatureTable
from stylometry.io.read.records import ReadOptions
from stylometry.runtime.progress import OnProgress


def extract_files(
    inputs: InputPaths,
    output: Output,
    *,
    families: Families | None = None,
    fast: bool = False,
    model: ModelChoice = None,
    window: int | None = None,
    keep: Names = None,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    resume: bool = False,
    shard: str | tuple[int, int] | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
) -> Summary:
    """`stylometry features`, in flat memory. `output` is as for `classify_files`."""
    read, running = ReadOptions(text_field, id_field, encoding), RunOptions(jobs, resume, scheduler, progress)
    plan = make_plan(inputs, output, shard)
    running.check(plan)
    table, digest = _table(families, fast, model, window)
    if scheduler is None:
        table.require()
    if table.needs_parser and families is None:
        offer_fast_tier(plan, running)
    chosen = repr(families) if isinstance(families, dict) else table.families  # a dict also has their settings
    settings = {"model": digest, "families": chosen, "window": window}
    return run(Extracting(table, settings, name_list(keep)), plan, read, running)


def catalogue(
    families: Families | None = None, *, fast: bool = False, model: ModelChoice = None
) -> list[dict[str, Any]]:
    """What each column means: `name`, `meaning`, `formula`, `range`, `unit`, `min_words`, `rate` and `needs`.

    With `fast` or `model`, just the columns that `extract` then gives.
    """
    if model is None and not fast:
        return described.catalogue(families)
    return described.entries(_table(families, fast, model, None)[0].described)


def _table(
    families: Families | None, fast: bool, model: ModelChoice, window: int | None
) -> tuple[FeatureTable, str | None]:
    loaded = None if model is None else chosen_model(model, None, False)
    return feature_table(families, model=loaded, fast=fast, window=window), None if loaded is None else loaded.digest
