"""Measure our speed and memory beside the peers', on the same texts and the same cores.

    python benchmarks/speed.py --corpora FOLDER [--rows fast,jobs,stages] [--scale 0.1] [--repeats 5]

The rows `features`, `diversity` and `roberta` need the `peers` dependency group, and `first` needs --other-python.
Each contender runs in a process of its own. A comparison on one core is in CPU time; `jobs`, `start` and `first` are in
wall time, and need a quiet machine.
It prints Markdown tables. Peak memory comes from `os.wait4`, so it runs on Linux and macOS.
"""

import argparse
import gzip
import json
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from stylometry.runtime.cache import cache_folder
from stylometry.runtime.threads import THREAD_VARIABLES

HERE = Path(__file__).parent
# Words for each measurement at --scale 1.
WORDS = {
    "fast": 30_000_000,
    "features": 60_000,
    "diversity": 300_000,
    "parser": 300_000,
    "single": 500_000,
    "roberta": 15_000,
    "jobs fast": 30_000_000,
    "jobs full": 8_000_000,
    "memory fast": 3_000_000,
    "memory full": 1_000_000,
    "stages fast": 5_000_000,
    "stages full": 1_000_000,
    "warm-up": 100_000,
    "baseline training": 1_000_000,
}
SHORT_FILE_WORDS = 300
START_REPEATS = 5
RUN_FOR_SECONDS = 2.0  # a sample that suits a slow peer is repeated until our time on it can be measured


@dataclass(frozen=True)
class Sample:
    path: Path
    words: int


@dataclass(frozen=True)
class Run:
    """What a process cost in all, and what it reported of its own timed part."""

    cpu: float
    wall: float
    megabytes: float
    report: dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    work: str
    against: str
    ours: str
    theirs: str
    ratio: float
    target: float
    at_most: bool = False
    spread: str = ""

    def __str__(self) -> str:
        met = self.ratio <= self.target if self.at_most else self.ratio >= self.target
        target = f"{'at most' if self.at_most else 'at least'} {self.target:g}x"
        ratio = f"{self.ratio:,.2f}x{self.spread}"
        cells = self.work, self.against, self.ours, self.theirs, ratio, target, "yes" if met else "NO"
        return f"| {' | '.join(cells)} |"


def middle_of(runs: Sequence[Comparison]) -> Comparison:
    """The pair with the median ratio. A machine's speed drifts, so each run is compared with its own neighbour."""
    runs = sorted(runs, key=lambda run: run.ratio)
    spread = f" ({runs[0].ratio:,.2f} to {runs[-1].ratio:,.2f})" if len(runs) > 1 else ""
    return replace(runs[(len(runs) - 1) // 2], spread=spread)


class Bench:
    def __init__(self, settings: argparse.Namespace, scratch: Path) -> None:
        self.settings, self.scratch = settings, scratch
        self.models = {"fast": settings.fast_model, "full": settings.model}
        self.sample = cache(self._sample)
        self.warm = cache(self._warm)
        # The texts wait in a file: a child's peak memory starts from that of its parent.
        self._pool = scratch / "pool.jsonl"
        self._places: list[tuple[int, int]] = []
        with self._pool.open("wb") as pool:
            for path in sorted(settings.corpora.rglob("*.jsonl*")):
                with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
                    for row in map(json.loads, lines):
                        self._places.append((pool.tell(), len(row["text"].split())))
                        pool.write(json.dumps({"text": row["text"], "label": row.get("label")}).encode() + b"\n")
        if not self._places:
            sys.exit(f"{settings.corpora} holds no .jsonl or .jsonl.gz files; name a folder with --corpora")
        random.Random(0).shuffle(self._places)

    def words(self, name: str) -> int:
        return max(SHORT_FILE_WORDS, round(WORDS[name] * self.settings.scale))

    def _sample(self, wanted: int) -> Sample:
        """The first texts of one seeded shuffle, over again if the corpora are too small."""
        path, words = self.scratch / f"{wanted}.jsonl", 0
        with self._pool.open("rb") as pool, path.open("wb") as file:
            for number, (place, count) in enumerate(cycle(self._places)):
                pool.seek(place)
                file.write(b'{"id": %d, ' % number + pool.readline()[1:])
                words += count
                if words >= wanted:
                    break
        return Sample(path, words)

    def _warm(self, tier: str) -> None:
        """Compile the kernels and fetch the parser, which only a first run does."""
        self._classify(tier, self.sample(self.words("warm-up")))

    def classify(self, tier: str, sample: Sample) -> Run:
        """The command itself, from file to file on one core, start-up included."""
        self.warm(tier)
        return self._classify(tier, sample)

    def _classify(self, tier: str, sample: Sample) -> Run:
        options = ["-o", self.scratch / "out.jsonl", "--model", self.models[tier], "--jobs", 1]
        return measure("-m", "stylometry_cli", "classify", sample.path, *options)

    def contend(self, name: str, sample: Sample, *arguments: object) -> Run:
        return measure(HERE / "speed_contenders.py", name, sample.path, *arguments)


def measure(*arguments: object, python: object = sys.executable, cache: Path | None = None) -> Run:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | {"TOKENIZERS_PARALLELISM": "false"}
    environment |= {"STYLOMETRY_CACHE": str(cache)} if cache else {}
    if python != sys.executable:
        environment.pop("PYTHONPATH", None)  # it would show our code to the other install
    command = [str(python), *map(str, arguments)]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors, env=environment, cwd=cache)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode(errors='replace')[-2000:]}")
        out.seek(0)
        lines = out.read().splitlines()
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Run(usage.ru_utime + usage.ru_stime, wall, megabytes, json.loads(lines[-1]) if lines else {})


def by_speed(work: str, against: str, sample: Sample, ours: Run, theirs: Run, target: float) -> Comparison:
    mine, other = (sample.words / run.report.get("seconds", run.cpu) for run in (ours, theirs))
    cells = (f"{speed:,.0f} words/s, {run.megabytes:,.0f} MB" for speed, run in ((mine, ours), (other, theirs)))
    return Comparison(f"{work}, {sample.words:,} words", against, next(cells), next(cells), mine / other, target)


def fast(bench: Bench) -> Iterator[Comparison]:
    """Both as whole processes, imports and the loading of the model included."""
    sample, model = bench.sample(bench.words("fast")), bench.scratch / "baseline.joblib"
    bench.contend("fit_tfidf", bench.sample(max(20_000, bench.words("baseline training"))), model)
    ours, theirs = bench.classify("fast", sample), bench.contend("tfidf", sample, model, bench.scratch / "out.jsonl")
    yield by_speed("`classify --fast`, file to file", "PAN's TF-IDF baseline", sample, ours, theirs, 4.5)


def features(bench: Bench) -> Iterator[Comparison]:
    sample = bench.sample(bench.words("features"))
    ours, theirs = bench.contend("extract", sample), bench.contend("textdescriptives", sample)
    yield by_speed("all default families", "TextDescriptives", sample, ours, theirs, 3.5)
    ours = bench.contend("extract", sample, "builtin", RUN_FOR_SECONDS)
    yield by_speed("all default families, built-in parser", "TextDescriptives", sample, ours, theirs, 100)


def diversity(bench: Bench) -> Iterator[Comparison]:
    sample = bench.sample(bench.words("diversity"))
    ours, theirs = bench.contend("diversity", sample, RUN_FOR_SECONDS), bench.contend("lexicalrichness", sample)
    yield by_speed("`diversity`", "LexicalRichness", sample, ours, theirs, 100)


def parser(bench: Bench) -> Iterator[Comparison]:
    sample = bench.sample(bench.words("parser"))
    ours, theirs = bench.contend("builtin", sample, RUN_FOR_SECONDS), bench.contend("spacy", sample)
    yield by_speed("the built-in parser", "spaCy's tagger and parser alone", sample, ours, theirs, 50)
    ours = bench.contend("classify", sample, bench.models["full"])
    yield by_speed("`classify`", "spaCy's tagger and parser alone", sample, ours, theirs, 20)


def single(bench: Bench) -> Iterator[Comparison]:
    sample = bench.sample(bench.words("single"))
    seconds = bench.contend("single", sample, bench.models["fast"]).report
    alone, batched = (f"{seconds[way] * 1e3:.3f} ms" for way in ("alone", "batched"))
    work, ratio = "one fast text a call", seconds["alone"] / seconds["batched"]
    yield Comparison(work, "the same text in a batch", alone, batched, ratio, 6, True)


def first(bench: Bench) -> Iterator[Comparison]:
    """The first `classify` of a short file, with no compiled kernels, on all cores. No download is timed."""
    sample, seconds = bench.sample(SHORT_FILE_WORDS), []
    model = bench.models["full"]
    ours = ["--model", Path(model).absolute() if Path(model).is_file() else model]
    for python, options in ((sys.executable, ours), (bench.settings.other_python.absolute(), [])):
        with tempfile.TemporaryDirectory(dir=bench.scratch) as empty:
            if (parsers := cache_folder() / "parsers").exists():
                shutil.copytree(parsers, Path(empty, "parsers"))
            command = "-m", "stylometry_cli", "classify", sample.path, "-o", "out.jsonl", *options
            seconds.append(measure(*command, python=python, cache=Path(empty)).wall)
    work, times = "first `classify`, empty cache", [f"{one:.1f} s" for one in seconds]
    yield Comparison(work, "the other install", times[0], times[1], seconds[0] / seconds[1], 0.5, True)


def roberta(bench: Bench) -> Iterator[Comparison]:
    sample = bench.sample(bench.words("roberta"))
    ours, theirs = bench.contend("classify", sample, bench.models["full"]), bench.contend("roberta", sample)
    yield by_speed("`classify`", "a forward pass of roberta-base", sample, ours, theirs, 25)


def jobs(bench: Bench) -> Iterator[Comparison]:
    for tier, model in bench.models.items():
        bench.warm(tier)
        sample = bench.sample(bench.words(f"jobs {tier}"))
        two, one = (bench.contend("steady", sample, model, count).report["share_per_second"] for count in (2, 1))
        speeds = [f"{share * sample.words:,.0f} words/s" for share in (two, one)]
        work = f"`--jobs 2`, {tier} tier, {sample.words:,} words"
        yield Comparison(work, "`--jobs 1`", speeds[0], speeds[1], two / one, 1.6)


def memory(bench: Bench) -> Iterator[Comparison]:
    for tier in bench.models:
        words = bench.words(f"memory {tier}")
        large, small = (bench.classify(tier, bench.sample(count)).megabytes for count in (10 * words, words))
        work = f"peak memory, {tier} tier, {10 * words:,} words"
        yield Comparison(work, "a tenth of them", f"{large:,.0f} MB", f"{small:,.0f} MB", large / small, 1.2, True)


def start(bench: Bench) -> Iterator[Comparison]:
    sample = bench.sample(SHORT_FILE_WORDS)
    pairs = [
        (bench.classify("fast", sample).wall, measure("-c", "import spacy, lightgbm, catboost").wall)
        for _ in range(max(1, round(START_REPEATS * min(1, bench.settings.scale * 10))))
    ]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    against = "importing spaCy, LightGBM and CatBoost"
    yield Comparison(
        "`classify --fast`, one short file", against, f"{ours:.2f} s", f"{theirs:.2f} s", ours / theirs, 1.3, True
    )


def print_stages(bench: Bench) -> None:
    for tier, model in bench.models.items():
        sample = bench.sample(bench.words(f"stages {tier}"))
        stages = bench.contend("stages", sample, model).report["stages"]
        total = sum(stages.values())
        print(f"\n| stage, {tier} tier, {sample.words:,} words | CPU ns a word | share |\n|---|--:|--:|")
        for name, seconds in [*stages.items(), ("all", total)]:
            print(f"| {name} | {seconds / sample.words * 1e9:,.0f} | {seconds / total:.1%} |", flush=True)


ROWS: dict[str, Callable[[Bench], Iterator[Comparison]]] = {
    row.__name__: row for row in (fast, features, diversity, parser, single, roberta, jobs, memory, start, first)
}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return names[0].partition(":")[2].strip() if names else platform.processor() or platform.machine()


def main() -> None:
    every = [*ROWS, "stages"]
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--corpora", type=Path, required=True, help="a folder of JSONL with `text` and `label`")
    options.add_argument("--rows", help=f"any of {', '.join(every)}; by default all that can run")
    options.add_argument("--other-python", type=Path, help="the Python of another install, for the row `first`")
    options.add_argument("--scale", type=float, default=1.0, help="multiplies the size of every sample")
    options.add_argument("--repeats", type=int, default=1, help="run each pair so often, and show the median one")
    options.add_argument("--model", default="detect", help="the full tier's model")
    options.add_argument("--fast-model", default="detect-fast", help="the fast tier's model")
    settings = options.parse_args()
    rows = (
        settings.rows.split(",") if settings.rows else [row for row in every if row != "first" or settings.other_python]
    )
    if "first" in rows and not settings.other_python:
        options.error("the row `first` needs --other-python")
    if settings.repeats < 1:
        options.error("--repeats must be 1 or more")
    if unknown := set(rows) - set(every):
        options.error(f"no row {', '.join(sorted(unknown))}; choose among {', '.join(every)}")

    print(f"{processor()}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(settings, Path(scratch))
        if set(rows) & set(ROWS):
            print("\n| work | against | ours | theirs | ratio | target | met |\n|---|---|--:|--:|--:|---|---|")
        for name in filter(ROWS.__contains__, rows):
            for runs in zip(*[list(ROWS[name](bench)) for _ in range(settings.repeats)], strict=True):
                print(middle_of(runs), flush=True)
        if "stages" in rows:
            print_stages(bench)


if __name__ == "__main__":
    main()
