import codecs
import json

import pytest

from stylometry.errors import UsageError

TEXT = "“Café…” costs €3 – naïve"
LAYOUTS = {"a.txt": TEXT, "a.csv": f"text\n{TEXT}\n", "a.jsonl": f'{{"text": "{TEXT}"}}', "a.html": f"<p>{TEXT}"}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_usual_encodings_need_no_keyword(records, caplog, name, encoding):
    assert [record.text for record in records(name, LAYOUTS[name].encode(encoding))] == [TEXT]
    assert ("Windows-1252" in caplog.text) == (encoding == "cp1252")


def test_the_keyword_names_any_other_and_a_byte_order_mark_overrules_it(records):
    for data in ["Привет".encode("cp1251"), codecs.BOM_UTF16_BE + "Привет".encode("utf-16-be")]:
        assert records("a.txt", data, encoding="cp1251")[0].text == "Привет"


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_refused_until_it_is_named(records, name, encoding):
    [refused] = records(name, LAYOUTS[name].encode(encoding))
    assert "UTF-16" in refused.error
    assert [record.text for record in records(name, LAYOUTS[name].encode(encoding), encoding=encoding)] == [TEXT]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_mark_alone_is_an_empty_text(outcomes, encoding):
    assert outcomes("a.txt", "".encode(encoding)) == [("a.txt", "")]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_windows_1252_is_read_however_late_it_shows(records, name):
    texts = ["plain words " * 50] * 500 + [TEXT]
    rows = [json.dumps({"text": text}, ensure_ascii=False) for text in texts]
    data = {"a.csv": "\n".join(["text", *texts]), "a.jsonl": "\n".join(rows), "a.json": f"[{','.join(rows)}]"}[name]
    assert [record.text for record in records(name, data.encode("cp1252"))] == texts


def test_no_encoding_is_guessed(outcomes):
    assert outcomes("a.txt", ("これは日本語の文章です。" * 20).encode("shift_jis")) == [("a.txt", "bad_encoding")]


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.jsonl", b'{"id": "1", "text": "\xe9"}\n{"id": "2", "text": "b"}'), ("a.csv", b"id,text\n1,\xe9\n2,b")],
)
def test_bytes_outside_the_named_encoding_spoil_only_their_record(outcomes, name, data):
    assert outcomes(name, data, encoding="utf-8") == [("1", "bad_encoding"), ("2", "b")]


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_a_wrong_call(records, encoding):
    with pytest.raises(UsageError, match="`encoding`"):
        records("a.txt", "a", encoding=encoding)


def test_line_endings_are_kept_so_that_offsets_point_into_the_file(records):
    assert records("a.txt", "a\r\nb\rc\n")[0].text == "a\r\nb\rc\n"
