"""The notice that the fast tier would save much time."""

import logging

from stylometry.batch.plan import Plan, expected_characters
from stylometry.batch.run import RunOptions
from stylometry.batch.work import Work, throughput_for
from stylometry.batch.workers import count_jobs
from stylometry.errors import counted, option

log = logging.getLogger("stylometry")

WITHOUT_PARSER = throughput_for(1_500_000)
_NOTICE_SECONDS = 30  # of parsing on one core; a shorter run is not worth a notice
_START_SECONDS = 2  # roughly what the imports and the model take to load


def offer_fast_tier(work: Work, plan: Plan, options: RunOptions) -> None:
    """Before a long run with the parser, say how much time the fast tier would save."""
    characters = expected_characters(plan.sources)
    slow = work.throughput.seconds(characters)
    if slow < _NOTICE_SECONDS:
        return
    cores = 1 if options.scheduler else count_jobs(options.jobs)
    full, fast = (_START_SECONDS + seconds / cores for seconds in (slow, WITHOUT_PARSER.seconds(characters)))
    log.info(
        "With the parser this input takes roughly %s on %s; %s would end about %s sooner, in %s.",
        _duration(full),
        counted(cores, "core"),
        option("fast", True),
        _duration(full - fast),
        _duration(fast),
    )


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")
