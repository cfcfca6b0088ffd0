"""The calls that a program makes with texts in memory. tests/cli covers the calls on files, through their commands."""

import inspect
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
import typer

import stylometry
from stylometry.errors import StylometryError, UsageError
from stylometry.syntax.spacy.parser import SpacyParser
from stylometry_cli.main import app, run

CALLS = {"classify": "classify_files", "features": "extract_files", "evaluate": "evaluate_files"}


@pytest.fixture
def texts(make_text):
    return [make_text(style, seed=900, purity=0.8) for style in ("human", "machine")]


def test_results_have_the_fields_of_the_command_as_attributes(texts, small_model, tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)))
    written = io.BytesIO()
    options = {"model": small_model, "explain": True, "spans": True}
    stylometry.classify_files(tmp_path / "in.jsonl", written, **options)
    human, machine = results = stylometry.classify(texts, **options)
    assert [result.to_dict() for result in results] == list(map(json.loads, written.getvalue().splitlines()))
    assert (human.verdict, machine.verdict, human.reason, human.probabilities) == ("human", "machine", None, None)
    assert machine.spans[0].start == machine.spans[0]["start"] == 0
    assert pickle.loads(pickle.dumps(results)) == results
    assert stylometry.classify(stylometry.read(tmp_path / "in.jsonl"), **options) == results


def test_any_column_of_texts_will_do_and_a_missing_one_is_an_error_row(texts, small_model):
    model, given = stylometry.load(small_model), [texts[0], None, texts[1]]
    expected = stylometry.classify(given, model=model)
    assert [(result.id, result.verdict) for result in expected] == [(0, "human"), (1, "error"), (2, "machine")]
    for column in (iter(given), pd.Series(given), pa.array(given)):
        assert [r.score for r in stylometry.classify(column, model=model)] == [r.score for r in expected]
    assert stylometry.classify([], model=model) == []


@pytest.mark.parametrize("wrong", ["One text.", b"bytes", Path("a.txt"), {"text": "a"}, 3])
def test_what_is_no_list_of_texts_is_refused(wrong, small_model):
    with pytest.raises(UsageError, match="list of texts"):
        stylometry.classify(wrong, model=small_model)


def test_a_report_can_be_had_for_texts_in_memory(texts, small_model, tmp_path):
    results = stylometry.classify(texts, model=small_model, report=tmp_path / "report.html")
    assert results == stylometry.classify(texts, model=small_model)
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_model_adds_its_fitted_families_to_a_table(texts, small_model, tmp_path):
    (tmp_path / "a.txt").write_text(texts[0])
    rows = []
    stylometry.extract_files(tmp_path / "a.txt", rows.extend, model=small_model, fast=True)
    listed = [row["name"] for row in stylometry.catalogue(model=small_model, fast=True)]
    assert list(rows[0]) == ["id", *listed] and any(name.startswith("correlation.") for name in listed)


def test_every_option_of_a_command_is_a_keyword_of_its_call():
    only_for_printing = {"as_json", "as_list", "name"}
    for name, command in typer.main.get_command(app).commands.items():
        keywords = inspect.signature(getattr(stylometry, CALLS.get(name, name))).parameters
        assert {parameter.name for parameter in command.params} - only_for_printing <= set(keywords)


def test_without_spacys_parser_only_features_fail(texts, monkeypatch):
    def missing(self):
        raise StylometryError("No parser: run `stylometry download`.")

    monkeypatch.setattr(SpacyParser, "require", missing)
    monkeypatch.setattr(SpacyParser, "__call__", lambda self, *_: missing(self))
    assert stylometry.classify(texts)[0].model.startswith("detect@")
    with pytest.raises(StylometryError, match="stylometry download"):
        stylometry.extract(texts)


def test_a_folder_filled_by_download_serves_a_run_without_compiling_or_fetching(tmp_path):
    """The folder starts as a copy of the cache, or the test would take as long as a first run."""
    shutil.copytree(stylometry.download() / "kernels", tmp_path / "kernels")
    for built in tmp_path.glob("kernels/model.unjudgeable.*"):
        shutil.rmtree(built)
    assert stylometry.download(tmp_path) == tmp_path
    program = (
        "import logging, stylometry; logging.basicConfig(level='INFO');"
        "print(stylometry.classify(['It rained.'], spans=True)[0].words, stylometry.constituent_trees('It rained.'))"
    )
    environment = os.environ | {"STYLOMETRY_CACHE": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout.startswith("2 ['(ROOT") and "Compiling" not in done.stderr and "Fetching" not in done.stderr


def test_two_unsaved_models_are_told_apart(texts, small_model, make_text, tmp_path):
    """A second model must not take the first one's files for its own finished work."""
    humans = [make_text("human", seed) for seed in range(20)]
    one, other = (stylometry.load(small_model).calibrate(some, fpr=0.1) for some in (humans[:10], humans[10:]))
    assert len({stylometry.classify(texts, model=model)[0].model for model in (one, other, small_model)}) == 3
    (tmp_path / "a.txt").write_text(texts[0])
    stylometry.classify_files(tmp_path / "a.txt", f"{tmp_path}/out/", model=one)
    with pytest.raises(StylometryError, match="the model has changed"):
        stylometry.classify_files(tmp_path / "a.txt", f"{tmp_path}/out/", model=other)


def test_a_message_names_keywords_in_python_and_flags_in_the_command(small_model, tmp_path, capsys):
    with pytest.raises(UsageError, match="`model` names a model, and `task` and `fast` pick"):
        stylometry.classify(["A text."], model=small_model, fast=True)
    (tmp_path / "a.txt").write_text("A text.")
    assert run(["classify", str(tmp_path / "a.txt"), "--model", str(small_model), "--fast"]) == 2
    assert "--model names a model, and --task and --fast pick" in capsys.readouterr().err
