"""Runs from files to files. `features` stands for both commands here: it shares all of this, and needs no model."""

import errno
import io
import json
import logging
import multiprocessing
import os

import fsspec
import pandas as pd
import pytest

import stylometry
from stylometry.batch import extracting, local
from stylometry.batch.journal import Journal
from stylometry.errors import StylometryError, UsageError, use_naming
from stylometry_cli.naming import FLAGS

pytestmark = pytest.mark.usefixtures("small_chunks")


def run(inputs, output, **options):
    return stylometry.extract_files(inputs, output, **{"families": ["diversity"], "jobs": 1} | options)


def stopped(inputs, output, after, **options):
    def interrupt(step):
        if step.texts >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(inputs, output, progress=interrupt, **options)


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def computed(monkeypatch):
    """The texts whose features were computed."""
    texts, compute = [], extracting.Extracting.__call__
    monkeypatch.setattr(extracting.Extracting, "__call__", lambda self, new: texts.extend(new) or compute(self, new))
    return texts


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "jsonl.zst", "csv", "parquet"])
def test_a_run_stopped_twice_resumes_to_the_same_bytes_and_does_no_work_again(tmp_path, write_texts, computed, ending):
    source = write_texts(tmp_path / "in.jsonl", 55)
    source.write_bytes(b"broken\n" + source.read_bytes())
    whole, resumed = tmp_path / f"whole.{ending}", tmp_path / f"resumed.{ending}"
    expected = run(source, whole)
    computed.clear()
    stopped(source, resumed, 15)
    stopped(source, resumed, 35, resume=True)
    assert not resumed.exists()
    assert run(source, resumed, resume=True) == expected
    assert (expected.texts, expected.errors, len(computed)) == (55, 1, 55)
    assert resumed.read_bytes() == whole.read_bytes()
    assert names(tmp_path) == sorted([source.name, whole.name, resumed.name])


def test_resume_refuses_other_options_or_input_but_takes_the_input_put_back(tmp_path, write_texts):
    source, out = write_texts(tmp_path / "in.jsonl", 50), tmp_path / "out.jsonl"
    stopped(source, out, 20)
    with pytest.raises(StylometryError, match="`window` has changed"):
        run(source, out, resume=True, window=20)
    with pytest.raises(StylometryError, match="`id_field` has changed"):
        run(source, out, resume=True, id_field="text")
    original = source.read_bytes()
    source.write_bytes(original[:-5] + b'X."}\n')
    with pytest.raises(StylometryError, match="the input has changed"):
        run(source, out, resume=True)
    source.write_bytes(original)
    assert run(source, out, resume=True).texts == 50


def test_resume_needs_an_output_but_no_stopped_run(tmp_path, write_texts):
    source = write_texts(tmp_path / "in.jsonl", 3)
    with pytest.raises(UsageError, match="`resume` needs"):
        run(source, io.BytesIO(), resume=True)
    assert run(source, tmp_path / "out.csv", resume=True).texts == 3


def test_a_full_disk_is_one_line_and_leaves_the_old_output(tmp_path, write_texts, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Journal, "add", full)
    source, out = write_texts(tmp_path / "in.jsonl", 30), tmp_path / "out.jsonl"
    out.write_text("old")
    with pytest.raises(StylometryError, match="out.jsonl.*free some disk space"):
        run(source, out)
    assert out.read_text() == "old"
    assert names(tmp_path) == ["in.jsonl", "out.jsonl"]


def test_a_bad_output_is_refused_before_any_work(tmp_path, write_texts, computed):
    source = write_texts(tmp_path / "in" / "a.jsonl", 3)
    before = source.read_bytes()
    for output in (source, source.parent, f"{source.parent}/../in/a.jsonl"):
        with pytest.raises(UsageError, match="also an input"):
            run(source.parent, output)
    with pytest.raises(StylometryError, match="create its folder"):
        run(source, tmp_path / "nowhere" / "out.jsonl")
    with pytest.raises(UsageError, match="the ending picks the format"):
        run(source, tmp_path / "out.xml")
    assert not computed and source.read_bytes() == before


def test_an_input_is_not_overwritten_under_another_name(tmp_path, write_texts):
    os.link(write_texts(tmp_path / "a.jsonl", 1), tmp_path / "b.jsonl")
    with pytest.raises(UsageError, match="also an input"):
        run(tmp_path / "a.jsonl", tmp_path / "b.jsonl")


def test_a_redirected_output_is_never_read_as_input(tmp_path, write_texts):
    source = write_texts(tmp_path / "a.jsonl", 30)
    with open(tmp_path / "out.jsonl", "wb") as redirected:
        summary = run(tmp_path, redirected)
    assert (summary.texts, summary.errors) == (30, 0)
    with open(source, "ab") as appended, pytest.raises(UsageError, match="also an input"):
        run(source, appended)


def test_every_format_holds_the_values_of_extract_and_a_row_for_a_bad_record(tmp_path, write_texts):
    source = write_texts(tmp_path / "in.jsonl", 25)
    texts = [record.text for record in stylometry.read(source)]
    lines = source.read_text(encoding="utf-8").splitlines()
    source.write_text("\n".join([*lines[:12], '{"id": "bad", "text": null}', *lines[12:]]), encoding="utf-8")
    expected = stylometry.extract(texts, families=["diversity"], window=40).reset_index(drop=True)
    readers = {"csv": pd.read_csv, "parquet": pd.read_parquet, "jsonl": lambda path: pd.read_json(path, lines=True)}
    for ending, read in readers.items():
        run(source, tmp_path / f"out.{ending}", window=40)
        table = read(tmp_path / f"out.{ending}")
        assert list(dict.fromkeys(table["id"]))[11:14] == ["0-11", "bad", "0-12"]
        bad = table["id"] == "bad"
        assert table.loc[bad, "reason_code"].tolist() == ["not_text"] and table.loc[bad, "diversity.ttr"].isna().all()
        pd.testing.assert_frame_equal(
            table.loc[~bad, expected.columns].reset_index(drop=True), expected, check_dtype=False
        )


def test_an_empty_input_gives_a_table_with_its_columns(tmp_path):
    (tmp_path / "in.jsonl").touch()
    run(tmp_path / "in.jsonl", tmp_path / "out.parquet")
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert len(table) == 0 and list(table.columns[:2]) == ["id", "diversity.ttr"]


@pytest.mark.parametrize("ending", ["jsonl.zst", "parquet"])
def test_workers_change_no_byte(tmp_path, write_texts, ending):
    source, children = write_texts(tmp_path / "in.jsonl", 200), set()
    source.write_bytes(source.read_bytes().replace(b'."}', b" and more" * 2000 + b'."}'))
    run(source, tmp_path / f"one.{ending}")
    others = set(multiprocessing.active_children())
    run(
        source,
        tmp_path / f"two.{ending}",
        jobs=2,
        progress=lambda _: children.update(multiprocessing.active_children()),
    )
    assert len(children - others) == 2
    assert (tmp_path / f"two.{ending}").read_bytes() == (tmp_path / f"one.{ending}").read_bytes()


def test_a_folder_never_mixes_the_results_of_two_releases(tmp_path, write_texts, monkeypatch):
    run(write_texts(tmp_path / "in" / "a.jsonl", 1).parent, tmp_path / "out")
    monkeypatch.setattr(local, "__version__", "99.0")
    with pytest.raises(StylometryError, match="the version of stylometry has changed"):
        run(tmp_path / "in", tmp_path / "out")


def test_the_command_can_continue_a_folder_that_python_began(tmp_path, write_texts):
    run(write_texts(tmp_path / "in" / "a.jsonl", 1).parent, tmp_path / "out")
    with use_naming(FLAGS):
        assert run(tmp_path / "in", tmp_path / "out").skipped_files == 1
        with pytest.raises(StylometryError, match="--id-field has changed"):
            run(tmp_path / "in", tmp_path / "out", id_field="text")


def test_a_folder_gets_one_output_a_file_and_a_rerun_does_only_what_is_new(tmp_path, write_texts, caplog):
    inputs, out = tmp_path / "in", tmp_path / "in" / "results"
    write_texts(inputs / "a.jsonl", 3, seed=1)
    changed = write_texts(inputs / "deep" / "a.jsonl", 4, seed=2)
    (inputs / "essay.txt").write_text("A few words.")
    assert run(inputs, out).texts == 8
    assert names(out) == [".stylometry", "a.jsonl", "deep/a.jsonl", "essay.txt.jsonl"]
    assert json.loads((out / "essay.txt.jsonl").read_text())["id"] == "essay.txt"

    write_texts(inputs / "b.jsonl", 5, seed=3)
    with caplog.at_level(logging.INFO):
        again = run(inputs, out)
    assert (again.texts, again.skipped_files) == (5, 3) and "Skipping 3 files" in caplog.text

    later = (out / "deep" / "a.jsonl").stat().st_mtime + 5
    os.utime(changed, (later, later))
    assert run(inputs, out).texts == 4
    with pytest.raises(StylometryError, match="`window` has changed"):
        run(inputs, out, window=10)


def test_a_folder_resumes_within_the_file_that_it_was_in(tmp_path, write_texts, computed):
    for seed in range(3):
        write_texts(tmp_path / "in" / f"{seed}.jsonl", 30, seed)
    stopped(tmp_path / "in", tmp_path / "out", 50)
    assert [name for name in names(tmp_path / "out") if not name.startswith(".")] == ["0.jsonl"]
    run(tmp_path / "in", tmp_path / "out", resume=True)
    assert len(computed) == 90
    assert names(tmp_path / "out") == [".stylometry", "0.jsonl", "1.jsonl", "2.jsonl"]


def test_outputs_that_would_collide_or_land_among_inputs_are_refused(tmp_path, write_texts):
    write_texts(tmp_path / "in" / "part" / "a.txt.jsonl", 1)
    (tmp_path / "in" / "part" / "a.txt").write_text("Words.")
    with pytest.raises(UsageError, match="would both be written"):
        run(tmp_path / "in", tmp_path / "out")
    with pytest.raises(UsageError, match="holds part of the input"):
        run(tmp_path / "in", tmp_path / "in" / "part")


@pytest.mark.parametrize("first", [0, 1])
def test_shards_take_each_file_once_whether_counted_from_zero_or_one(tmp_path, write_texts, first):
    for seed in range(7):
        write_texts(tmp_path / "in" / f"{seed}.jsonl", 1, seed)
    done = [run(tmp_path / "in", tmp_path / "out", shard=f"{first + n}/3") for n in range(3)]
    assert sorted(summary.texts for summary in done) == [2, 2, 3]
    assert not any(summary.skipped_files for summary in done)
    assert len(names(tmp_path / "out")) == 7 + 1


@pytest.mark.parametrize("shard", ["4/3", "1/0", "-1/3", "two", "1/2/3"])
def test_a_wrong_shard_is_a_usage_error(tmp_path, write_texts, shard):
    with pytest.raises(UsageError, match="`shard`"):
        run(write_texts(tmp_path / "in.jsonl", 1), None, shard=shard)


def test_an_object_store_serves_as_input_and_output(tmp_path, write_texts):
    store, root = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    source = write_texts(tmp_path / "a.jsonl", 30)
    store.pipe_file(f"{root}/in/deep/a.jsonl", source.read_bytes())
    run(source, tmp_path / "local.jsonl")
    stopped(f"{root}/in", f"{root}/out/", 15)
    assert run(f"{root}/in", f"{root}/out/", resume=True).texts == 30
    assert store.cat_file(f"{root}/out/deep/a.jsonl") == (tmp_path / "local.jsonl").read_bytes()
    assert run(f"{root}/in", f"{root}/out/").skipped_files == 1
    with pytest.raises(UsageError, match="also an input"):
        run(f"{root}/in/deep/a.jsonl", f"{root}/in/deep/")


def test_progress_counts_up_to_the_whole_input(tmp_path, write_texts):
    source, steps = write_texts(tmp_path / "in.jsonl", 25), []
    summary = run(source, None, progress=steps.append)
    assert [step.texts for step in steps] == [0, 10, 20, 25]
    assert (steps[-1].done, steps[-1].total, steps[-1].words) == (source.stat().st_size,) * 2 + (summary.words,)
