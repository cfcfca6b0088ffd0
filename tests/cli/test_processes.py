"""What only a real process shows: signals, imports, a closed pipe, a machine with nowhere to write."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import stylometry
from stylometry.api.fast_offer import WITHOUT_PARSER

psutil = pytest.importorskip("psutil")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")

PATIENCE_SECONDS = 90
COMMAND = [sys.executable, "-m", "stylometry_cli"]
CHUNKS = 14  # more than two workers read ahead, after the first few


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def have_ended(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


@pytest.fixture(scope="module")
def stream(made):
    """JSONL for several chunks. It is fed through a pipe, so a run cannot end before the test lets it."""
    rows = made.rows(50)
    size = sum(len(row["text"]) for row in rows) // len(rows)
    count = CHUNKS * WITHOUT_PARSER.chunk_characters // size
    return "".join(json.dumps({"id": n, "text": rows[n % 50]["text"]}) + "\n" for n in range(count)).encode()


@pytest.fixture
def start(tiny_detector, tmp_path):
    started = []

    def start(*options):
        command = [*COMMAND, "classify", "-", "--model", tiny_detector, *options]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        # A shell starts a background job with Ctrl-C ignored, and children inherit that unless a handler is set.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes))
        signal.signal(signal.SIGINT, inherited)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def feed(process, data):
    process.stdin.write(data)
    process.stdin.flush()


def journal_size(folder):
    return sum(path.stat().st_size for path in folder.glob(".*.resume"))


@posix_only
def test_a_run_killed_at_several_points_resumes_to_the_same_bytes(start, stream, tiny_detector, tmp_path):
    (tmp_path / "in.jsonl").write_bytes(stream)
    stylometry.classify_files(tmp_path / "in.jsonl", tmp_path / "whole.jsonl.gz", model=tiny_detector, jobs=1)
    for share, options in ((0.15, ["--jobs", "1"]), (0.3, ["--resume", "--jobs", "1"]), (0.95, ["--resume", "-j2"])):
        before, process = journal_size(tmp_path), start("-o", "out.jsonl.gz", *options)
        feed(process, stream[: int(share * len(stream))])
        wait_until(lambda before=before: journal_size(tmp_path) > before)
        workers = psutil.Process(process.pid).children(recursive=True)
        assert bool(workers) == ("-j2" in options)
        process.kill()
        wait_until(lambda workers=workers: have_ended(workers))
        assert process.wait() == -signal.SIGKILL and not (tmp_path / "out.jsonl.gz").exists()
    _, errors = start("-o", "out.jsonl.gz", "--resume", "--jobs", "1").communicate(stream)
    assert b"Resuming" in errors
    assert (tmp_path / "out.jsonl.gz").read_bytes() == (tmp_path / "whole.jsonl.gz").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["in.jsonl", "out.jsonl.gz", "whole.jsonl.gz"]


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_sigterm_ends_every_process_with_one_line_and_leaves_the_old_output(start, stream, tmp_path, number):
    (tmp_path / "out.jsonl").write_text("old")
    process = start("-o", "out.jsonl", "--jobs", "2")
    feed(process, stream[: len(stream) // 3])  # the workers are still starting
    workers = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, number)  # as a terminal or Slurm does: to the whole group, which this test started
    process.stdin.close()  # whatever feeds the pipe is in that group too
    assert process.wait(PATIENCE_SECONDS) == 128 + number
    wait_until(lambda: have_ended(workers))
    assert len(workers) >= 2
    assert process.stderr.read() == b"Interrupted. Run the same command with --resume to continue.\n"
    assert (tmp_path / "out.jsonl").read_text() == "old" and not list(tmp_path.glob(".*.part"))


@posix_only
def test_a_reader_that_leaves_ends_the_run_in_silence(start, stream):
    process = start("--jobs", "1")
    process.stdout.close()
    assert process.communicate(stream[:100_000].rpartition(b"\n")[0])[1] == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_is_one_line(tiny_detector):
    with open("/dev/full", "wb") as full:
        command = [*COMMAND, "classify", "-", "--model", tiny_detector]
        done = subprocess.run(command, input=b"A few words.", stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1 and b"disk space" in done.stderr


@posix_only
def test_two_first_runs_at_once_with_no_home_folder(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "a.txt").write_text("A rose is a rose.")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "STYLOMETRY_"))}
    # No folder can be made below a file, even by root.
    environment |= {"HOME": str(tmp_path / "a.txt" / "home"), "TMPDIR": str(tmp_path / "tmp")}
    command = [*COMMAND, "features", "a.txt", "--families", "diversity"]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    runs = [subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) for _ in range(2)]
    outputs = [run.communicate() for run in runs]
    assert [json.loads(out)["diversity.ttr"] for out, _ in outputs] == [0.6, 0.6]
    assert any(b"Compiling" in err for _, err in outputs) and list((tmp_path / "tmp").rglob("*.nbi"))


def test_help_imports_nothing_heavy_and_the_fast_tier_no_parser_or_threads(tiny_detector, tmp_path):
    (tmp_path / "a.txt").write_text("A few words.")
    script = """if True:
        import sys, psutil
        from contextlib import suppress
        from stylometry_cli.main import main

        def loaded(*arguments):
            sys.argv[1:] = arguments
            with suppress(SystemExit):
                main()
            return {"numpy", "numba", "spacy", "sklearn", "pandas", "joblib", "pyarrow"} & set(sys.modules)

        model = sys.argv[1]
        assert not loaded("--help") and not loaded("classify", "--help")
        assert loaded("classify", "a.txt", "--model", model) == {"numpy", "numba"}
        assert sys.platform != "linux" or psutil.Process().num_threads() == 1
    """
    done = subprocess.run([sys.executable, "-c", script, tiny_detector], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
