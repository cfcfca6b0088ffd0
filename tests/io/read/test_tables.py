import csv
import datetime
import io

import pytest

from stylometry.errors import StylometryError
from stylometry.io import limits

ROWS = [("007", 'She said "no"; then,\r\n\r\nshe left.'), ("1e5", " Café\tnoir "), ("=x", "long " * 50_000)]


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", [[], [["Essay"], []], [["Class 9, spring", ""], ["Exported", "today"], ["", ""]]])
def test_cells_come_out_as_they_went_in(outcomes, separator, title):
    rows = [*title, ["ID", " Content "], ROWS[0], [], ["", ""], *ROWS[1:]]
    assert outcomes("a.csv", table(rows, separator)) == ROWS


def test_a_single_column_may_hold_the_separators_that_it_does_not_use(outcomes):
    assert [text for _, text in outcomes("a.csv", "text\nOne, two\nThree\n")] == ["One, two", "Three"]


def test_a_table_typed_with_spaces_is_read(outcomes):
    assert outcomes("a.csv", 'id, text\n1, "a, b"\n') == [("1", "a, b")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("id,answer,genre\n1,Some words here,essay\n2,More words here,essay\n", "among id, answer, genre"),
        ("Title\nid;answer\n1;a\n", "among id, answer;"),
        ("text,Body\na,b\n", "'text' or 'Body'"),
        ("text,text\na,b\n", "could be"),
    ],
)
def test_an_unclear_text_column_gives_a_list_of_the_columns(records, data, message):
    with pytest.raises(StylometryError, match=f"{message}.*`text_field`"):
        records("a.csv", data)


@pytest.mark.parametrize("bad", ["2,one, too many", "2", '2,"not" doubled" here'])
def test_a_bad_row_does_not_affect_the_others(records, bad):
    found = records("a.csv", f'id,text\n1,a\n{bad}\n3,c\n4,"d\ne"\n5,f\n')
    assert [(record.id, record.text) for record in found] == [
        ("1", "a"),
        ("2", None),
        ("3", "c"),
        ("4", "d\ne"),
        ("5", "f"),
    ]
    assert "a.csv, line 3:" in found[1].error
    assert found[4].place.endswith("line 7")


def test_an_unclosed_quotation_mark_says_how_many_lines_it_takes(records):
    _, bad, last = records("a.csv", 'id,text\n1,a\n2,"never closed\n3,c\n4,"d"\n5,f\n')
    assert (bad.id, last.id, last.text) == ("2", "5", "f")
    assert "line 3:" in bad.error
    assert "3 line(s)" in bad.error


def test_reading_leaves_the_limit_of_the_csv_module_as_it_was(outcomes):
    before = csv.field_size_limit(1000)
    try:
        assert outcomes("a.csv", table([["id", "text"], *ROWS])) == ROWS
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)


def test_a_cut_inside_a_long_cell_is_one_bad_row(outcomes):
    assert outcomes("a.csv", 'id,text\n1,a\n2,"first\nsecond\nthird, and') == [("1", "a"), ("2", "broken_record")]


def test_a_tsv_that_never_quotes_keeps_its_quotation_marks(outcomes):
    assert outcomes("a.tsv", 'id\ttext\n1\t"No," she said\n2\tb\n') == [("1", '"No," she said'), ("2", "b")]


def test_a_row_over_the_limit_does_not_affect_the_others(outcomes, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 1000)
    assert outcomes("a.csv", f"id,text\n1,{'a' * 2000}\n2,b\n") == [("1", "too_large"), ("2", "b")]


def test_excels_unicode_text_is_a_table(outcomes):
    assert outcomes("a.txt", "id\ttext\r\n1\tCafé\r\n".encode("utf-16")) == [("1", "Café")]


@pytest.mark.parametrize("name", ["a.md", "a"])
@pytest.mark.parametrize(
    "essay",
    ["I liked the plot, content, and style.\nIt was long, dull, and sad.\n", "Essay\n\nIt began.", "id|text\n-|-\n1|a"],
)
def test_an_essay_is_not_taken_for_a_table(outcomes, name, essay):
    assert outcomes(name, essay) == [(name, essay)]


def test_every_sheet_with_texts_is_read_and_the_others_are_named(records, build, caplog):
    day = datetime.datetime(2024, 3, 1)
    data = build.xlsx(
        Notes=[["Nothing here"]],
        One=[["Spring term"], [], ["id", "Essay", "due"], [1, "a_x000D_\nb", day], [], ["02", 5], [3, None]],
        Two=[["text"], ["c"]],
    )
    found = records("a.xlsx", data)
    assert [(record.id, record.error_code or record.text) for record in found] == [
        (1, "a\r\nb"),
        ("02", "not_text"),
        (3, ""),
        ("a.xlsx:4", "c"),
    ]
    assert found[0].get("due") == day
    assert "sheet 'One', row 6" in found[1].error
    assert "Notes" in caplog.text


def test_parquet_keeps_types_and_nesting(outcomes, build):
    assert outcomes("a.parquet", build.parquet(id=[2**62, 2], Text=["a", None])) == [(2**62, "a"), (2, "not_text")]
    nested = build.parquet(post=[{"said": "a"}])
    assert outcomes("a.parquet", nested, text_field="post.said") == [("a.parquet:1", "a")]


def test_parquet_text_stored_as_bytes_is_decoded(outcomes, build):
    found = outcomes("a.parquet", build.parquet(text=["é".encode(), b"\xff", b"c"]))
    assert [text for _, text in found] == ["é", "bad_encoding", "c"]
