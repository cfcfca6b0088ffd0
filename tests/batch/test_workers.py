"""The pool, with work that any process can import: `pickle.dumps` turns a chunk of texts into bytes."""

import multiprocessing
import pickle

import pytest

from stylometry.batch.local import Sizer
from stylometry.batch.work import CHUNK_RECORDS, WITH_PARSER, WITHOUT_PARSER, Throughput, chunks_of
from stylometry.batch.workers import CHUNKS_AHEAD, count_jobs, in_order
from stylometry.errors import StylometryError, UsageError
from stylometry.io.read.records import Record


def test_workers_answer_in_order_and_read_only_a_little_ahead():
    read = []

    def chunks():
        for number in range(40):
            read.append(number)
            yield number, b"known" if number % 7 == 3 else [f"text {number}"]

    others = set(multiprocessing.active_children())
    tags = []
    for number, answer in in_order(pickle.dumps, chunks(), lambda: 2):
        assert answer == b"known" if number % 7 == 3 else pickle.loads(answer) == [f"text {number}"]
        assert read[-1] - number <= 2 * CHUNKS_AHEAD
        assert len(set(multiprocessing.active_children()) - others) == 2
        tags.append(number)
    assert tags == list(range(40))
    assert set(multiprocessing.active_children()) <= others


def test_a_killed_worker_is_one_clear_error_and_the_other_ends_too():
    others = set(multiprocessing.active_children())
    answers = in_order(pickle.dumps, ((n, ["word " * 100_000]) for n in range(10**6)), lambda: 2)
    for _ in range(5):
        next(answers)
    workers = list(set(multiprocessing.active_children()) - others)
    psutil = pytest.importorskip("psutil")
    psutil.Process(workers[0].pid).kill()
    with pytest.raises(StylometryError, match="worker process was killed.*--jobs"):
        for _ in answers:
            pass
    assert set(multiprocessing.active_children()) <= others


def test_one_job_starts_no_process():
    others = set(multiprocessing.active_children())
    for _ in in_order(pickle.dumps, ((n, ["a"]) for n in range(9)), lambda: 1):
        assert set(multiprocessing.active_children()) <= others


@pytest.mark.parametrize(
    ("jobs", "pace", "characters", "expected"),
    [
        (None, WITHOUT_PARSER, 5_000_000, 1),
        (None, WITH_PARSER, 100_000, 1),
        (8, WITHOUT_PARSER, 100_000, 1),
        (8, WITHOUT_PARSER, 2_000_000, 4),
        (8, WITH_PARSER, 10**9, 8),
        (1, WITH_PARSER, 10**9, 1),
        (None, WITH_PARSER, 10**10, count_jobs(None)),
    ],
)
def test_the_number_of_workers_follows_the_size_of_the_input(jobs, pace, characters, expected):
    assert Sizer(jobs, pace, characters)() == expected


def test_a_stream_of_unknown_size_gets_workers_once_it_proves_long():
    sizer = Sizer(6, WITH_PARSER, 0)
    assert sizer() == 1
    sizer.seen = 4 * WITH_PARSER.chunk_characters
    assert sizer() == 6


def test_zero_jobs_is_a_wrong_call():
    with pytest.raises(UsageError, match="--jobs"):
        count_jobs(0)


def test_chunks_are_cut_by_characters_and_by_records():
    def sizes(texts):
        records = [Record(n, text) for n, text in enumerate(texts)]
        return [(len(chunk), last) for chunk, last in chunks_of(records, Throughput(1, 10))]

    assert sizes([]) == [(0, True)]
    assert sizes(["x" * 6] * 4) == [(2, False), (2, True)]
    assert sizes(["x" * 99, "x"]) == [(1, False), (1, True)]
    assert sizes([None] * (CHUNK_RECORDS + 1)) == [(CHUNK_RECORDS, False), (1, True)]
