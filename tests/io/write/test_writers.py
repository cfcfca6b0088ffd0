import csv
import datetime
import errno
import io
import json
import os
import tempfile
from pathlib import Path

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylometry.errors import StylometryError, UsageError
from stylometry.io.escaping import guard_formula, printable, unguard_formula
from stylometry.io.read.reader import read_source
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources
from stylometry.io.write.atomic import atomic_write, check_writable, remove_leftovers
from stylometry.io.write.writers import OutputColumns, OutputRows, encode_rows, open_writer, write_rows

FORMATS = ["jsonl", "jsonl.gz", "jsonl.zst", "csv", "parquet"]
ROWS = [{"id": 1, "verdict": "error"}, {"id": 2, "score": 0.1 + 0.2, "warnings": ["é"], "p": {"a": 1.0}}]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=1), inner), max_leaves=4
)


def read_back(path):
    return [record.fields for record in read_source(find_sources(path)[0], ReadOptions(need_text=False))]


def written(rows, format, types=None):
    """The bytes of a file that got its rows one at a time."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"other.{format}")
        with open_writer(str(path), OutputColumns(types or {})) as write:
            for row in rows:
                write(OutputRows([row]))
        return path.read_bytes()


def in_two_row_groups(first, second, types=None):
    """The table of two rows, without a column that is long enough to put them in separate row groups."""
    file = pq.ParquetFile(io.BytesIO(written([first | {"long": "x" * 20_000_000}, second], "parquet", types)))
    assert file.num_row_groups == 2
    return file.read().drop_columns("long")


@pytest.mark.parametrize("format", FORMATS)
def test_the_bytes_depend_on_the_rows_alone(tmp_path, format):
    write_rows(tmp_path / f"a.{format}", iter(ROWS), ["id", "score"])
    assert (tmp_path / f"a.{format}").read_bytes() == written(ROWS, format, {"id": float, "score": float})
    assert written(ROWS, "jsonl.gz")[3:8] == bytes(5)  # no name, no time


@pytest.mark.parametrize("format", FORMATS)
def test_no_rows_make_a_valid_file(tmp_path, format):
    write_rows(tmp_path / f"a.{format}", [], ["id", "score"])
    assert read_back(tmp_path / f"a.{format}") == []


@pytest.mark.parametrize("format", ["jsonl", "jsonl.gz", "jsonl.zst", "parquet"])
@pytest.mark.parametrize("ids", [[1, 2**62], ["007", "7"], [7, "7", "a", 10**30, 1.5, True, '"7"'], [1, 2.5]])
def test_ids_keep_their_type(tmp_path, format, ids):
    write_rows(tmp_path / f"a.{format}", [{"id": id} for id in ids])
    assert [repr(row["id"]) for row in read_back(tmp_path / f"a.{format}")] == list(map(repr, ids))


@pytest.mark.parametrize("id", [1, 10**30, "\ud800"])
def test_json_is_strict_whatever_the_values(id):
    row = {"id": id, "a": float("nan"), "b": np.array([np.inf, 0.5]), "c": datetime.date(2024, 3, 1), "d": np.int64(3)}
    assert json.loads(encode_rows([row])) == {"id": id, "a": None, "b": [None, 0.5], "c": "2024-03-01", "d": 3}


def test_csv_suits_a_spreadsheet():
    data = written([{"id": "=1+1", "@note": "-é", "n": "-1.5", "m": -2, "p": {"a": [1]}, "q": None}], "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["id", "'@note", "n", "m", "p", "q"],
        ["'=1+1", "'-é", "-1.5", "-2", '{"a":[1]}', ""],
    ]


@pytest.mark.parametrize("cell", ["=a", "+a", "-1+1", "@a", "\t=a", "-", "-inf"])
def test_the_guard_on_formulas_can_be_undone(cell):
    assert guard_formula(cell) == "'" + cell
    assert unguard_formula(guard_formula(cell)) == cell


def test_parquet_finds_types_across_row_groups():
    table = in_two_row_groups(*ROWS, {"id": str, "reason": str, "rate": float, "spans": [{"start": int}]})
    assert dict(zip(table.column_names, table.schema.types, strict=True)) == {
        "id": pa.int64(),
        "reason": pa.string(),
        "rate": pa.float64(),
        "spans": pa.list_(pa.struct({"start": pa.int64()})),
        "verdict": pa.string(),
        "score": pa.float64(),
        "warnings": pa.list_(pa.string()),
        "p": pa.struct({"a": pa.float64()}),
    }
    assert table["score"].to_pylist() == [None, 0.1 + 0.2]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (1, 2.5, [1.0, 2.5]),
        ({"a": 1}, {"b": []}, [{"a": 1, "b": None}, {"a": None, "b": []}]),
        ("\ud83d", "\\ud83d", ["\\ud83d", "\\ud83d"]),
        (1, "1", ["1", '"1"']),
        (1.5, True, ["1.5", "true"]),
        (2**60 + 1, 0.5, [str(2**60 + 1), "0.5"]),
        ({}, None, ["{}", None]),
    ],
)
def test_parquet_widens_a_column_and_falls_back_to_json_text(first, second, expected):
    assert in_two_row_groups({"kept": first}, {"kept": second})["kept"].to_pylist() == expected


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(VALUES, min_size=1, max_size=4))
def test_any_values_can_be_written(values):
    rows = [{"id": number, "kept": value} for number, value in enumerate(values)]
    assert pq.read_table(io.BytesIO(written(rows, "parquet"))).num_rows == len(rows)
    assert len(list(csv.reader(io.StringIO(written(rows, "csv").decode(), newline="")))) == len(rows) + 1


def test_control_codes_are_shown_and_not_obeyed():
    assert printable("é\x1b[2J\n\x9b\u202e\ud800") == r"é\x1b[2J\n\x9b\u202e\ud800"


def test_an_unknown_ending_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"\.parquet"):
        write_rows(tmp_path / "a.xlsx", ROWS)


@pytest.mark.parametrize(
    ("error", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), StylometryError)]
)
def test_an_output_is_replaced_only_by_a_finished_one(tmp_path, error, seen):
    path = tmp_path / "a.jsonl"
    path.write_text("old")
    with pytest.raises(seen), atomic_write(path) as file:
        file.write(b"new")
        raise error
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["a.jsonl"]


def test_leftovers_of_one_output_are_removed_and_no_others(tmp_path):
    names = ["x" * 100 + "1.csv", "x" * 100 + "2.csv"]
    parts = []
    for name in names:
        with atomic_write(tmp_path / name) as file:
            parts.append(file.name)
        open(file.name, "w").close()
    remove_leftovers([str(tmp_path / names[0])])
    assert list(map(os.path.exists, parts)) == [False, True]


def test_a_path_that_cannot_be_written_is_found_early(tmp_path):
    (tmp_path / "file").touch()
    for path in [tmp_path, tmp_path / "missing" / "a.csv", tmp_path / "file" / "a.csv"]:
        with pytest.raises(StylometryError, match="cannot be written"):
            check_writable(path)
    check_writable(tmp_path / "a.csv")
    assert os.listdir(tmp_path) == ["file"]


def test_a_url_is_written_through_fsspec(tmp_path):
    url = f"memory://{tmp_path.name}/deep/a.jsonl"
    check_writable(url)
    write_rows(url, ROWS)
    assert read_back(url) == ROWS
    assert len(fsspec.filesystem("memory").find(f"/{tmp_path.name}")) == 1
