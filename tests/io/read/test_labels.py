import json

import pytest

from stylometry.errors import StylometryError
from stylometry.io.read.labels import read_labelled
from stylometry.io.read.records import ReadOptions


def labels(*inputs, **keywords):
    return [example.label for example in read_labelled(inputs, ReadOptions(), **keywords)]


def jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


def test_labels_are_strings(put):
    rows = [{"text": "a", "Label": label} for label in [0, 1.0, "1.0", True, " AI "]]
    assert labels(put("a.jsonl", jsonl(*rows))) == ["0", "1", "1", "true", "AI"]


def test_pans_collaboration_rows_are_read_as_they_are(put):
    row = {"text": "Mine. _SEP_ Theirs.", "label": 3, "language": "English", "machine_spans": [[12, 19]], "group": 7}
    [example] = read_labelled(put("train.jsonl", jsonl(row)), ReadOptions())
    assert (example.id, example.label, example.group) == ("train.jsonl:1", "3", "7")
    assert example.text.split() == ["Mine.", "Theirs."]
    assert [example.text[start:end] for start, end in example.machine_spans] == ["Theirs."]


@pytest.mark.parametrize(
    ("files", "inputs", "expected"),
    [
        (["ann/1.txt", "bo/x/1.txt"], ["."], ["ann", "bo"]),
        (["x/ann/1.txt", "x/bo/1.txt", "y/cy/1.txt"], ["x/ann", "x/bo", "y/cy"], ["ann", "bo", "cy"]),
        (["x/human/1.txt", "x/AI/1.txt", "y/human/1.txt"], ["x", "y"], ["AI", "human", "human"]),
        (["ann/ai/1.txt", "bo/ai/1.txt"], ["."], ["ann", "bo"]),
        (["human/1.txt"], ["human"], ["human"]),
        (["human.txt", "machine.txt"], ["."], ["human", "machine"]),
    ],
)
def test_a_folder_is_a_class(put, tmp_path, files, inputs, expected):
    for name in files:
        put(name, "words")
    assert labels(*(tmp_path / name for name in inputs)) == expected


def test_bad_and_unlabelled_records_are_handed_over(put):
    rows = [
        {"text": "a", "label": 0},
        {"text": "b"},
        {"text": None},
        {"text": "c", "label": 1, "machine_spans": [[0, 9]]},
    ]
    bad = []
    assert labels(put("a.jsonl", jsonl(*rows)), on_bad=bad.append) == ["0"]
    assert [record.error_code for record in bad] == ["bad_label", "not_text", "bad_label"]


@pytest.mark.parametrize(
    ("keywords", "keyword"),
    [({}, "`label_field`"), ({"label_field": "who"}, "`label_field`"), ({"group_field": "g"}, "`group_field`")],
)
def test_a_missing_field_names_the_keyword(put, keywords, keyword):
    with pytest.raises(StylometryError, match=f"among text, author.*{keyword}"):
        labels(put("a.jsonl", jsonl({"text": "a", "author": "x"})), **keywords)
