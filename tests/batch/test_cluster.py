"""Real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import os
import subprocess
import sys

import pytest

import stylometry
from stylometry.errors import UsageError

distributed = pytest.importorskip("distributed")

PATIENCE_SECONDS = 120


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the worker processes."""
    note, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", note]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path / "dask")}
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=str(note), timeout=PATIENCE_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
        yield json.loads(note.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_writes_the_rows_of_a_local_run(
    tmp_path, write_texts, cluster, small_model, monkeypatch
):
    address, workers = cluster
    monkeypatch.chdir(write_texts(tmp_path / "home" / "in" / "deep" / "bad.jsonl", 2, seed=99).parents[2])
    with open("in/deep/bad.jsonl", "a") as file:
        file.write("broken\n")
    for seed in range(12):
        write_texts(tmp_path / "home" / "in" / f"{seed}.jsonl", 100, seed)
    expected = stylometry.classify_files("in", "local", model=small_model, jobs=1)
    unfinished = []

    def kill_one(step):
        if not unfinished:
            workers[0].kill()
            unfinished.append(step.total - step.done)

    summary = stylometry.classify_files("in", "shared", model=small_model, scheduler=address, progress=kill_one)
    assert unfinished[0] > 0 and workers[0].wait() != 0
    assert summary == expected and summary.errors == 1

    def contents(folder):
        folder = tmp_path / "home" / folder
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    assert contents("shared") == contents("local")


def test_a_cluster_needs_a_folder_to_write_to(tmp_path, write_texts):
    with pytest.raises(UsageError, match="-o must be a folder"):
        stylometry.extract_files(write_texts(tmp_path / "in.jsonl", 1), tmp_path / "out.jsonl", scheduler="unused")
