import codecs

import pytest

from stylometry.errors import UsageError

TEXT = "“Café…” costs €3 – naïve"
LAYOUTS = {"a.txt": TEXT, "a.csv": f"text\n{TEXT}\n", "a.jsonl": f'{{"text": "{TEXT}"}}', "a.html": f"<p>{TEXT}"}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_usual_encodings_need_no_flag(records, caplog, name, encoding):
    assert [record.text for record in records(name, LAYOUTS[name].encode(encoding))] == [TEXT]
    assert ("Windows-1252" in caplog.text) == (encoding == "cp1252")


def test_the_flag_names_any_other_and_a_byte_order_mark_overrules_it(records):
    for data in ["Привет".encode("cp1251"), codecs.BOM_UTF16_BE + "Привет".encode("utf-16-be")]:
        assert records("a.txt", data, encoding="cp1251")[0].text == "Привет"


def test_one_stray_byte_does_not_garble_the_rest(records):
    assert records("a.txt", TEXT.encode() + b" d\xe9j\xe0")[0].text == TEXT + " déjà"


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.jsonl", b'{"id": "1", "text": "\xe9"}\n{"id": "2", "text": "b"}'), ("a.csv", b"id,text\n1,\xe9\n2,b")],
)
def test_bytes_outside_the_named_encoding_spoil_only_their_record(outcomes, name, data):
    assert outcomes(name, data, encoding="utf-8") == [("1", "bad_encoding"), ("2", "b")]


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_a_wrong_call(records, encoding):
    with pytest.raises(UsageError, match="--encoding"):
        records("a.txt", "a", encoding=encoding)


def test_line_endings_are_kept_so_that_offsets_point_into_the_file(records):
    assert records("a.txt", "a\r\nb\rc\n")[0].text == "a\r\nb\rc\n"
