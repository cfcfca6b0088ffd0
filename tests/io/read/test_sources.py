import gzip
import io
import os
import subprocess
import sys

import fsspec
import pytest

import stylometry
from stylometry.errors import StylometryError
from stylometry.io.read.reader import read_source
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources


def ids(*inputs):
    return [record.id for record in stylometry.read(inputs)]


def test_a_folder_is_read_in_order_and_skipped_files_are_named(put, tmp_path, caplog):
    for name in ["b.txt", "a/z.md", "a/b/c.TXT", ".hidden.txt", ".git/a.txt", "~$lock.docx", "photo.jpg"]:
        put(name, "words")
    assert ids(tmp_path) == ["a/b/c.TXT", "a/z.md", "b.txt"]
    assert "photo.jpg" in caplog.text
    assert "lock" not in caplog.text
    assert "hidden" not in caplog.text


def test_globs_count_from_their_fixed_part(put, tmp_path):
    for name in ["a/1.txt", "a/2.md", "b/c/1.txt", "[x].txt"]:
        put(name, "words")
    assert ids(tmp_path / "*" / "**" / "*.txt") == ["a/1.txt", "b/c/1.txt"]
    assert ids(tmp_path / "[x].txt") == ["[x].txt"]


def test_files_of_one_name_are_told_apart(put):
    assert ids(put("a/1.txt", "a"), put("b/1.txt", "b")) == ["a/1.txt", "b/1.txt"]


def test_an_output_folder_among_the_inputs_is_left_out(put, tmp_path):
    put("a.txt", "a")
    put("out/a.jsonl", "{}")
    assert [source.relative for source in find_sources(tmp_path, exclude=tmp_path / "out")] == ["a.txt"]


@pytest.mark.parametrize("name", ["missing.txt", "*.txt", "."])
def test_nothing_to_read_is_an_error_at_once(tmp_path, name):
    with pytest.raises(StylometryError, match="no "):
        stylometry.read(tmp_path / name)


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_a_dead_link_is_a_bad_record_and_a_loop_ends(tmp_path):
    (tmp_path / "dead.txt").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [(record.id, record.error_code) for record in stylometry.read(tmp_path)] == [("dead.txt", "unreadable")]


def test_one_file_without_a_text_field_does_not_end_a_run_over_many(put, tmp_path):
    put("a.csv", "name,mark\nx,1\n")
    put("b.txt", "words")
    assert [record.error_code for record in stylometry.read(tmp_path)] == ["missing_field", None]


def test_every_row_can_be_read_even_without_a_text_field(put):
    [source] = find_sources(put("a.jsonl", '{"id": 1}\n{"id": 2}'))
    assert [(r.id, r.text) for r in read_source(source, ReadOptions(every_row=True))] == [(1, None), (2, None)]
    assert [(r.id, r.text) for r in read_source(source, ReadOptions(need_text=False))] == [(1, ""), (2, "")]


def test_urls_go_through_fsspec(build, tmp_path):
    root = f"memory://{tmp_path.name}"
    files = {"b.txt": b"one", "a/c.parquet": build.parquet(text=["two"]), ".d.txt": b"no"}
    fsspec.filesystem("memory").pipe({f"{root}/{name}": data for name, data in files.items()})
    assert [(r.id, r.text) for r in stylometry.read(root)] == [("a/c.parquet:1", "two"), ("b.txt", "one")]
    assert [r.text for r in stylometry.read([f"{root}/*.txt", f"{root}/b.txt"])] == ["one", "one"]
    with pytest.raises(StylometryError, match="no such file"):
        stylometry.read(f"{root}/missing")


def test_standard_input_is_known_by_its_content(monkeypatch, build):
    def piped(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return [(record.id, record.error_code or record.text) for record in stylometry.read("-")]

    assert piped(b"[Draft] Just words.\n") == [("stdin", "[Draft] Just words.\n")]
    assert piped(gzip.compress(b'{"text": "a"}\n')) == [("stdin:1", "a")]
    assert piped(b'oops\n{"text": "a"}\n') == [("stdin:1", "broken_record"), ("stdin:2", "a")]
    assert piped(b"id;text\n1;a\n") == [("1", "a")]
    assert piped(b"<!DOCTYPE html><p>a") == piped(build.odt("<text:p>a</text:p>")) == [("stdin", "a")]
    with pytest.raises(StylometryError, match="among id, answer"):
        piped(b"id,answer\n1,a\n")


def test_progress_adds_up_to_the_size(put, build):
    for path in [put("a.jsonl", '{"text": "a"}\n' * 30_000), put("a.parquet", build.parquet(text=["a"]))]:
        steps = []
        [source] = find_sources(path)
        list(read_source(source, ReadOptions(), steps.append))
        assert sum(steps) == source.size == path.stat().st_size


def test_plain_input_and_output_import_nothing_heavy(put, tmp_path):
    put("a.txt", "a")
    put("b.jsonl", '{"text": "b"}')
    code = (
        "import sys, stylometry; from stylometry.io.write.writers import write_rows;"
        "write_rows('out.csv', [r.fields for r in stylometry.read('.')]);"
        "print(sorted({'numpy', 'pandas', 'pyarrow', 'fsspec', 'openpyxl', 'pypdfium2', 'bs4'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "[]"
