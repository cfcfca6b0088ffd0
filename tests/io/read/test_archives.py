import gzip
import hashlib
import io
import json
import zipfile

import pytest
import zstandard

from stylometry.io import limits

TEXTS = [hashlib.sha512(b"%d" % number).hexdigest() for number in range(4000)]
DATA = "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(TEXTS)).encode()
PACKERS = {"gz": gzip.compress, "zst": zstandard.compress}


@pytest.mark.parametrize("ending", PACKERS)
def test_joined_archives_are_read_to_the_end(outcomes, ending):
    pack = PACKERS[ending]
    assert outcomes(f"a.jsonl.{ending}", pack(DATA[:999]) + pack(DATA[999:])) == list(enumerate(TEXTS))


def test_zstd_with_a_long_window_is_read(outcomes):
    # A frame header that asks for a window of 2 GiB, and one block that is stored as it is.
    frame = b"\x28\xb5\x2f\xfd\x00" + bytes([21 << 3]) + (5 << 3 | 1).to_bytes(3, "little") + b"words"
    assert outcomes("a.txt.zst", frame) == [("a.txt.zst", "words")]


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.jsonl.zst"])
def test_a_truncated_archive_gives_its_whole_records_and_then_a_bad_one(outcomes, name):
    data = PACKERS[name.split(".")[-1]](DATA)
    *whole, last = outcomes(name, data[: len(data) * 3 // 4])
    assert len(whole) > len(TEXTS) / 2
    assert whole == list(enumerate(TEXTS))[: len(whole)]
    assert last[1] == "truncated"


def test_a_row_that_the_cut_goes_through_is_not_read_as_a_whole_one(outcomes):
    data = gzip.compress(b"id,text\n" + b"1,a whole text\n" * 20_000, compresslevel=0)[:-12]
    *whole, last = outcomes("a.csv.gz", data)
    assert (set(whole), last[1]) == ({("1", "a whole text")}, "truncated")


def test_a_zip_is_read_like_a_folder(outcomes, build, caplog):
    members = {
        "b/two.docx": build.docx(f"<w:p>{build.run('two')}</w:p>"),
        "a.txt": "one",
        "c.csv.gz": gzip.compress(b"text\nthree"),
        "d.pdf": "damaged",
        "e.zip": build.archive({"f.txt": "inner"}),
        "__MACOSX/a.txt": "no",
        "b/~$two.docx": "no",
        "photo.png": "no",
    }
    assert outcomes("x.zip", build.archive(members)) == [
        ("x.zip/a.txt", "one"),
        ("x.zip/b/two.docx", "two"),
        ("x.zip/c.csv.gz:1", "three"),
        ("x.zip/d.pdf", "unreadable"),
        ("x.zip/e.zip", "unsupported_format"),
    ]
    assert "photo.png" in caplog.text
    assert "MACOSX" not in caplog.text


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_that_lost_its_index_is_one_bad_record(outcomes, build, method):
    data = build.archive({"a.txt": "one", "b.docx": build.docx(f"<w:p>{build.run('two')}</w:p>")}, method)
    index = zipfile.ZipFile(io.BytesIO(data)).start_dir
    assert outcomes("x.zip", data[:index]) == [("x.zip", "truncated")]


def test_an_archive_that_unpacks_too_far_is_refused(outcomes, build, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 100_000)
    bomb = b" " * 1_000_000
    assert outcomes("a.zip", build.archive({"a.txt": bomb})) == [("a.zip", "too_large")]
    assert outcomes("a.txt.gz", gzip.compress(bomb)) == [("a.txt.gz", "too_large")]
    assert outcomes("a.jsonl.gz", gzip.compress(DATA)) == list(enumerate(TEXTS))
