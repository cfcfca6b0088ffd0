import json

import pytest

from stylometry.errors import StylometryError
from stylometry.io import limits
from stylometry.io.read.formats import json as json_format

ROWS = [{"id": 1, "text": 'One "quoted" \\ {text}]'}, {"id": "b", "text": "Café\u2028two"}]
EXPECTED = [(row["id"], row["text"]) for row in ROWS]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a"])
@pytest.mark.parametrize(
    "data",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(LINES) + "\r\n",
        "\r".join(LINES),
        "".join(f"\ufeff{line}\n" for line in LINES),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "[\n" + ",\n".join(LINES) + "\n]",
        "".join(json.dumps(row, indent=2) + "\n" for row in ROWS),
        json.dumps({"version": 1, "data": ROWS}, indent=1),
    ],
)
def test_every_layout_gives_the_same_records(outcomes, name, data):
    assert outcomes(name, data) == EXPECTED


def test_items_do_not_depend_on_where_chunks_end(records, monkeypatch):
    data = json.dumps([row | {"x": [-1.5e-7, None, float("-inf"), "😀"]} for row in ROWS * 2], indent=1)
    expected = records("a.json", data)
    assert [record.error for record in expected] == [None] * 4
    for size in range(1, 150):
        monkeypatch.setattr(json_format, "CHUNK_BYTES", size)
        assert records("a.json", data) == expected


def test_an_array_of_strings_is_a_list_of_texts(outcomes):
    assert outcomes("a.json", '["one", "two"]') == [("a.json:1", "one"), ("a.json:2", "two")]


def test_ids_keep_their_type_and_size(records):
    ids = [0, "", "007", 1.5, True, 10**30, -(10**19), 2**64 - 1, ["a", 1]]
    found = records("a.jsonl", "\n".join(json.dumps({"id": id, "text": "t", "n": [10**25]}) for id in ids))
    assert [repr(record.id) for record in found] == list(map(repr, ids))
    assert found[0].get("n.0") == 10**25


def test_each_bad_line_is_one_record_that_keeps_its_id_and_names_its_place(records):
    lines = ['{"id": 1, "text": "cut', '{"id": 2, "text": null}', '{"id": 3, "text": 5}', '{"id": 4}', "[1]", "oops"]
    found = records("a.jsonl", "\n".join([*lines, '{"id": 7, "text": "fine"}']))
    assert [(record.id, record.error_code) for record in found] == [
        (1, "broken_record"),
        (2, "not_text"),
        (3, "not_text"),
        (4, "missing_field"),
        ("a.jsonl:5", "broken_record"),
        ("a.jsonl:6", "broken_record"),
        (7, None),
    ]
    assert all(f"a.jsonl, line {number}:" in record.error for number, record in enumerate(found[:-1], 1))


@pytest.mark.parametrize("first", ["[1, 2]", "[1,", "{", '{"text": "raw\nbreak"}', "oops", "[" * 99_999])
def test_a_broken_first_line_loses_no_other(outcomes, first):
    assert outcomes("a.jsonl", "\n".join([first, *LINES]))[-2:] == EXPECTED


@pytest.mark.parametrize(
    ("rest", "code"),
    [(f'{{"id": 9, text: 1}}, {LINES[1]}]', "broken_record"), ('{"id": 5, "te', "truncated"), ("", "truncated")],
)
def test_invalid_json_in_an_array_ends_the_file_with_a_bad_record(outcomes, rest, code):
    assert outcomes("a.json", f"[{LINES[0]}, null, {rest}") == [
        EXPECTED[0],
        ("a.json:2", "broken_record"),
        ("a.json:3", code),
    ]


@pytest.mark.parametrize("layout", ["{}", "[{}]"])
def test_what_python_writes_is_read(outcomes, layout):
    data = layout.format(f'{{"id": {10**30}, "x": NaN, "text": "a\\ud83d\tb"}}')
    assert outcomes("a.json", data) == [(10**30, "a\ufffd\tb")]


def test_fields_are_found_in_any_case_and_by_dotted_path(outcomes):
    assert outcomes("a.jsonl", '{"ID": 4, "Essay": "a"}\n{"body": "b"}') == [(4, "a"), ("a.jsonl:2", "b")]
    data = '{"meta": {"key": 3}, "turns": [{"said": "a"}]}'
    assert outcomes("a.jsonl", data, text_field="turns.0.said", id_field="meta.key") == [(3, "a")]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ('{"id": 1, "post": {"said": "a"}}', {}, "id, post.said.*`text_field`"),
        ('{"text": "a", "body": "b"}', {}, "'text' or 'body'.*`text_field`"),
        ('{"text": "a"}', {"id_field": "key"}, "'key'.*`id_field`"),
    ],
)
def test_an_unclear_field_names_the_keyword(records, data, options, message):
    with pytest.raises(StylometryError, match=message):
        records("a.jsonl", data, **options)


@pytest.mark.parametrize("depth", [limits.MAX_JSON_DEPTH, 100_000])
def test_deep_nesting_is_refused(outcomes, depth):
    data = '{"id": 1, "text": "a", "x": ' + "[" * depth + "]" * depth + "}\n" + LINES[1]
    assert outcomes("a.jsonl", data) == [(1, "too_deep"), EXPECTED[1]]


def test_a_record_over_the_limit_is_refused_and_the_next_line_is_read(outcomes, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 300_000)
    large = json.dumps({"id": 1, "text": "a" * 900_000})
    assert outcomes("a.jsonl", f"{large}\n{LINES[1]}") == [(1, "too_large"), EXPECTED[1]]
    assert outcomes("a.json", f"[{LINES[1]}, {large}]") == [EXPECTED[1], ("a.json:2", "too_large")]
