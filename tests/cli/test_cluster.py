"""Real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import logging
import os
import subprocess
import sys

import pytest

import stylometry
from stylometry.errors import use_naming
from stylometry_cli.naming import FLAGS

distributed = pytest.importorskip("distributed")

PATIENCE_SECONDS = 120


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the worker processes."""
    info_file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", info_file]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path / "dask")}
        environment["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "5s"  # how long it may call on the dead worker
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(
            scheduler_file=str(info_file), timeout=PATIENCE_SECONDS, set_as_default=False
        ) as client:
            client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
        yield json.loads(info_file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_writes_the_rows_of_a_local_run(
    tmp_path, made, cluster, tiny_detector, monkeypatch, caplog
):
    address, workers = cluster
    made.write(tmp_path / "home" / "in" / "deep" / "bad.jsonl", [*made.rows(2), "{broken"])
    for seed in range(12):
        made.write(tmp_path / "home" / "in" / f"{seed}.jsonl", made.rows(150, seed=seed))
    monkeypatch.chdir(tmp_path / "home")  # not the workers' folder
    expected = stylometry.classify_files("in", "local", model=tiny_detector, jobs=1)
    unfinished = []

    def kill_one(step):
        if not unfinished:
            workers[0].kill()
            unfinished.append(step.total - step.done)

    summary = stylometry.classify_files("in", "shared", model=tiny_detector, scheduler=address, progress=kill_one)
    assert unfinished[0] > 0 and workers[0].wait() != 0
    assert summary == expected and summary.errors == 1

    def contents(folder):
        folder = tmp_path / "home" / folder
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    assert contents("shared") == contents("local")

    monkeypatch.setattr(logging.getLogger("stylometry"), "propagate", True)
    with use_naming(FLAGS):  # the warning is made on a worker
        stylometry.classify_files("in/0.jsonl", "kept/", model=tiny_detector, scheduler=address, keep="gnere")
    assert "check --keep" in caplog.text


def test_a_cluster_needs_a_folder_to_write_to(cli, made, tmp_path):
    done = cli("features", made.write(tmp_path / "in.jsonl", made.rows(1)), "-o", "out.jsonl", "--scheduler", "unused")
    assert done.status == 2 and "-o must be a folder" in done.err
