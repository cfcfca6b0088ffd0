"""Input as people have it, through the command line. tests/io/read has the finer cases of each reader."""

import csv
import gzip
import io
import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard

from stylometry.io import limits

IO_TESTS = Path(__file__).parents[1] / "io" / "read"
SAMPLES = IO_TESTS / "samples"
ESSAY = (SAMPLES / "essay.txt").read_text("utf-8").strip()
FIRST, SECOND = ESSAY.split("\n\n", 2)[2], ESSAY.rsplit("\n\n", 3)[0]
ROWS = [{"id": "007", "text": FIRST}, {"id": "é", "text": SECOND}]
build = SimpleNamespace(**runpy.run_path(str(IO_TESTS / "builders.py")))


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def table(rows, separator=",", title=()):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([*title, rows[0].keys(), *(row.values() for row in rows)])
    return text.getvalue()


def put(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def column(result, name):
    return [row.get(name) for row in result.rows]


@pytest.fixture
def classify(cli, small_model):
    return lambda *arguments: cli("classify", *arguments, "--model", small_model, "--jobs", 1)


@pytest.fixture
def clean(classify):
    result = classify(put("clean.jsonl", jsonl(ROWS)))
    assert column(result, "id") == ["007", "é"]
    assert len(set(column(result, "score"))) == 2
    return result.rows


SAVED_AS = {
    "a.json": lambda: json.dumps(ROWS, indent=2),
    "a.jsonl.gz": lambda: gzip.compress(jsonl(ROWS).encode()),
    "a.jsonl.zst": lambda: zstandard.compress(jsonl(ROWS).encode()),
    "a.zip": lambda: build.archive({"inner/a.jsonl": jsonl(ROWS)}),
    "marked.jsonl": lambda: jsonl(ROWS).replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.jsonl": lambda: jsonl(ROWS).replace("\n", "\r"),
    "utf16.jsonl": lambda: jsonl(ROWS).encode("utf-16"),
    "a.csv": lambda: table(ROWS),
    "a.tsv": lambda: table(ROWS, "\t"),
    "excel.csv": lambda: table(ROWS, ";", [["Essays", ""], ["", ""]]).replace("text", "ESSAY", 1).encode("cp1252"),
    "a.xlsx": lambda: build.xlsx(One=[["Essays"], [], ["ID", "Body"], [], *(list(row.values()) for row in ROWS)]),
    "a.parquet": lambda: build.parquet(id=["007", "é"], content=[FIRST, SECOND]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_rows_of_a_clean_one(classify, clean, name):
    result = classify(put(name, SAVED_AS[name]()))
    assert (result.status, result.rows) == (0, clean)
    assert ("Windows-1252" in result.err) == (name == "excel.csv")


def test_standard_input_and_long_zstd_windows_are_read(classify, clean, monkeypatch):
    settings = zstandard.ZstdCompressionParameters(window_log=28)
    packer = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    data = packer.compress(jsonl(ROWS).encode()) + packer.flush()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert classify("-").rows == clean


def test_one_essay_gets_one_verdict_in_every_format(classify):
    page = "<title>No</title><script>no()</script>" + "".join(f"<p>{part}" for part in ESSAY.split("\n\n"))
    deleted = "<w:del><w:r><w:delText>Words that were taken back.</w:delText></w:r></w:del>"
    tracked = "".join(f"<w:p>{deleted}<w:ins>{build.run(part)}</w:ins></w:p>" for part in ESSAY.split("\n\n"))
    result = classify(
        *(SAMPLES / name for name in ["essay.txt", "writer.docx", "writer.odt", "writer.pdf", "typeset.pdf"]),
        put("a.html", page),
        put("tracked.docx", build.docx(tracked)),
        put("windows.md", ESSAY.replace("\n", "\r\n").encode("utf-16")),
    )
    assert len(result.rows) == 8
    assert len({(row["verdict"], row["score"], row["words"]) for row in result.rows}) == 1


def test_another_encoding_is_named_by_the_flag(classify):
    result = classify(put("a.csv", table([{"id": "Юля", "text": "Да"}]).encode("cp1251")), "--encoding", "cp1251")
    assert column(result, "id") == ["Юля"]
    assert classify("a.csv", "--encoding", "klingon").status == 2


def test_folders_and_globs_are_read_in_order_and_skipped_files_are_named(classify):
    for name in ["b.txt", "a/c.md", ".hidden.txt", "~$lock.docx", "photo.jpg"]:
        put(f"in/{name}", FIRST)
    result = classify("in")
    assert (result.status, column(result, "id")) == (0, ["a/c.md", "b.txt"])
    assert "photo.jpg" in result.err
    assert "lock" not in result.err
    assert column(classify("in/**/*.md"), "id") == ["a/c.md"]


def test_an_unclear_text_column_gives_a_list_of_the_columns(classify):
    result = classify(put("a.csv", table([{"pupil": "x", "body": FIRST, "content": "c"}])))
    assert (result.status, result.rows) == (1, [])
    assert "pupil, body, content" in result.err
    assert "--text-field" in result.err
    assert column(classify("a.csv", "--text-field", "body", "--id-field", "pupil"), "id") == ["x"]


def test_ids_come_out_as_they_went_in_and_repeats_get_one_warning(classify):
    ids = [7, "7", "007", 10**30, 1.5, "", "a", "a", "a", 7]
    result = classify(put("a.jsonl", jsonl({"id": id, "text": "Words."} for id in ids)))
    assert list(map(repr, column(result, "id"))) == list(map(repr, ids))
    assert (result.status, result.err.count("Warning")) == (0, 1)


def test_filtering_needs_no_join(classify):
    rows = [{"id": 1, "text": FIRST, "meta": {"n": 10**30}}, {"id": 2, "text": "", "meta": {"n": 2}}]
    plain = classify(put("a.jsonl", jsonl(rows))).rows
    assert column(classify("a.jsonl", "--keep", "meta.n"), "meta.n") == [10**30, 2]
    annotated = classify("a.jsonl", "--annotate", "style").rows
    assert [row.pop("style")["verdict"] for row in annotated] == [row["verdict"] for row in plain]
    assert annotated == rows
    assert classify("a.jsonl", "--only", "undecided").rows == [row for row in plain if row["verdict"] == "undecided"]
    assert classify("a.jsonl", "--only", "human,machine").rows == [r for r in plain if r["verdict"] != "undecided"]


def test_each_bad_record_is_one_row_that_names_its_place(classify, clean):
    put("in/a.jsonl", '{"id": 1, "text": "cut\n{"id": 2, "text": null}\n{"id": 3, "text": 3}\n' + jsonl(ROWS))
    put("in/b.docx", "damaged")
    put("in/c.pdf", build.pdf([]))
    result = classify("in")
    assert result.status == 3
    assert result.rows[3:5] == clean
    bad = [row for row in result.rows if row["verdict"] == "error"]
    assert [(row["id"], row["reason_code"]) for row in bad] == [
        (1, "broken_record"),
        (2, "not_text"),
        (3, "not_text"),
        ("b.docx", "unreadable"),
        ("c.pdf", "no_text_layer"),
    ]
    assert "a.jsonl, line 2" in bad[1]["reason"]
    assert "no text layer" in bad[4]["reason"]
    assert "5 records" in result.err


def test_a_truncated_archive_gives_its_whole_records_and_then_an_error(classify, clean):
    data = jsonl([*ROWS, {"text": " ".join(map(str, range(50_000)))}]).encode()
    result = classify(put("a.jsonl.gz", gzip.compress(data)[:-2000]))
    assert (result.status, result.rows[:2]) == (3, clean)
    assert column(result, "reason_code")[2:] == ["truncated"]


def test_pan_answers_every_id(cli, small_model):
    put("a.jsonl", '{"id": "x", "text": "cut\n{"id": "y", "text": null}\n{"id": "z"}\n' + jsonl(ROWS))
    assert cli("pan", "a.jsonl", "out", "--model", small_model, "--jobs", 1).status in (0, 3)
    [answers] = Path("out").glob("*.jsonl")
    rows = [json.loads(line) for line in answers.read_bytes().splitlines()]
    assert [row["id"] for row in rows] == ["x", "y", "z", "007", "é"]
    assert [row["label"] for row in rows[:3]] == [0.5] * 3


def test_the_spellings_of_a_label_mean_the_same_and_no_other_is_guessed(cli, small_model):
    def evaluate(human, machine):
        rows = [{"text": FIRST, "label": human}, {"text": SECOND, "label": machine}]
        return cli("evaluate", put("a.jsonl", jsonl(rows)), "--model", small_model, "--json")

    figures = json.loads(evaluate(0, 1).out)
    for spellings in [(False, True), ("Human", "AI"), ("HUMAN", "machine"), ("0", "TRUE")]:
        assert json.loads(evaluate(*spellings).out) == figures
    assert json.loads(evaluate(1, 0).out)["roc-auc"] == 1 - figures["roc-auc"]
    refused = evaluate("cat", "dog")
    assert refused.status in (1, 2)
    assert "cat" in refused.err


def test_a_class_too_small_to_fold_is_refused(cli):
    rows = [{"text": f"{FIRST} {number}", "label": "many" if number else "rare"} for number in range(20)]
    result = cli("train", put("a.jsonl", jsonl(rows)), "-o", "model.zip", "--fast")
    assert result.status == 1
    assert "rare" in result.err
    assert not Path("model.zip").exists()


def test_evaluate_joins_on_ids_and_refuses_repeated_ones(classify, cli):
    rows = [{"id": "=a", "text": FIRST, "label": 0}, {"id": 2, "text": SECOND, "label": 1}]
    put("a.jsonl", jsonl(rows))
    figures = []
    for name in ["p.jsonl", "p.csv", "p.parquet"]:
        classify("a.jsonl", "-o", name)
        figures.append(json.loads(cli("evaluate", "a.jsonl", "--predictions", name, "--json").out)["brier"])
    assert len(set(figures)) == 1
    refused = cli("evaluate", put("b.jsonl", jsonl(rows + rows)), "--predictions", "p.jsonl")
    assert refused.status == 1
    assert "=a" in refused.err


def test_a_run_leaves_its_input_and_an_old_output_alone_unless_it_finishes(classify):
    data = jsonl(ROWS).encode()
    assert classify(put("a.jsonl", data), "-o", "./a.jsonl").status in (1, 2)
    assert classify(put("b.csv", "name,mark\nx,1\n"), "-o", "a.jsonl").status == 1
    assert Path("a.jsonl").read_bytes() == data


def test_an_output_that_cannot_be_written_is_found_before_anything_is_read(classify):
    result = classify(put("b.csv", "name,mark\nx,1\n"), "-o", "b.csv/out.jsonl")
    assert result.status == 1
    assert "out.jsonl" in result.err
    assert "--text-field" not in result.err


def test_csv_output_is_safe_in_a_spreadsheet(classify):
    ids = ["=1+1", "+a", "-b", "@c", "-1.5", "é"]
    classify(
        put("a.jsonl", jsonl({"id": id, "text": "Words.", "note": id} for id in ids)), "--keep", "note", "-o", "o.csv"
    )
    data = Path("o.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [row["id"] for row in rows] == [row["note"] for row in rows] == ["'=1+1", "'+a", "'-b", "'@c", "-1.5", "é"]


@pytest.mark.parametrize("flags", [[], ["--annotate", "style"], ["--spans", "--explain"]])
def test_control_codes_do_not_reach_the_terminal(classify, monkeypatch, flags):
    codes = "\x1b]0;title\x07\x9b2J"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    rows = [{"id": codes, "text": codes + FIRST}, {"id": codes, "text": None}]
    result = classify(put("a.jsonl", jsonl(rows)), *flags)
    assert "title" in result.out
    assert not any(code in result.out + result.err for code in ["\x1b]", "\x07", "\x9b"])


def test_very_long_texts_are_scored(classify):
    texts = {
        "book": (ESSAY + "\n\n") * (6_000_000 // len(ESSAY) + 1),
        "no full stop": "and then we walked on " * 20_000,
        "one long word": f"{FIRST} {'x' * 300_000} {SECOND}",
    }
    result = classify(put("a.jsonl", jsonl({"id": id, "text": text} for id, text in texts.items())))
    assert result.status == 0
    assert all(0 <= score <= 1 for score in column(result, "score"))
    book, unstopped, long_word = column(result, "words")
    assert (book > 1_000_000, unstopped, long_word < 1000) == (True, 100_000, True)


def test_past_a_limit_that_record_alone_is_refused(classify, clean, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_OFFICE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 100_000)
    put("in/a.jsonl", jsonl([{"text": "a" * 200_000}]) + '{"text": "a", "b": ' + "[" * 5000 + "]" * 5000 + "}")
    put("in/b.docx", build.docx(" " * 200_000))
    put("in/c.zip", build.archive({"a.jsonl": "\n" * 1_000_000}))
    put("in/d.jsonl", jsonl(ROWS))
    result = classify("in")
    assert (result.status, result.rows[4:]) == (3, clean)
    assert column(result, "reason_code")[:4] == ["too_large", "too_deep", "too_large", "too_large"]
