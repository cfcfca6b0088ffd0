"""Tests of `train`, `calibrate`, `importance`, `features` and `models`, and of the manual."""

import re
from pathlib import Path

import pandas as pd
import pytest
import typer

import stylometry
from stylometry.features.core.selection import DEFAULT_FAMILIES
from stylometry_cli.main import app

COMMANDS = typer.main.get_command(app).commands


def test_train_takes_a_folder_for_each_author_and_ends_with_out_of_fold_metrics(cli, made, tmp_path):
    for row in made.rows(45, styles=3):
        made.write(tmp_path / "authors" / ["ann", "bo", "cy"][row["label"]] / f"{row['id']}.txt", [row["text"]])
    done = cli("train", "authors", "-o", "mine.zip", "--recipe", made.plain, "--jobs", 1)
    assert done.status == 0 and "Out-of-fold metrics, 45 texts" in done.out and "macro F1" in done.out
    new = made.write(tmp_path / "new.jsonl", made.rows(3, styles=3, seed=9))
    assert [row["verdict"] for row in cli("classify", new, "--model", "mine.zip").rows] == ["ann", "bo", "cy"]
    assert "ann" in cli("models", "mine.zip").out


def test_a_model_remembers_the_field_of_its_labels(cli, made, tmp_path):
    rows = [{"text": row["text"], "by": "xyz"[row["label"]]} for row in made.rows(45, styles=3)]
    data = made.write(tmp_path / "data.jsonl", [*rows, {"text": "No label."}])
    done = cli("train", data, "-o", "mine.zip", "--recipe", made.plain, "--label-field", "by", "--jobs", 1)
    assert done.status == 3 and "line 46" in done.err
    assert cli("evaluate", data, "--model", "mine.zip", "--json").rows[0]["classes"] == ["x", "y", "z"]


def test_a_training_that_fails_leaves_the_old_model(cli, made, tmp_path):
    data = made.write(tmp_path / "data.jsonl", made.rows(4))
    (tmp_path / "mine.zip").write_text("old")
    done = cli("train", data, "-o", "mine.zip", "--fast")
    assert done.status == 1 and "too few texts" in done.lines[-1]
    assert (tmp_path / "mine.zip").read_text() == "old"
    assert cli("train", data, "-o", data).status == 2
    assert cli("train", data, "-o", "mine.zip", "--fast", "--recipe", made.plain).status == 2


def test_calibrate_moves_thresholds_but_no_score_and_says_how_many_texts_it_needs(cli, made, tmp_path, tiny_detector):
    # In this field, people write as the machine of the training data did.
    human = made.write(tmp_path / "human.jsonl", made.rows(120, seed=5)[1::2])
    refused = cli("calibrate", human, "-o", "calibrated.zip", "--model", tiny_detector)
    assert refused.status == 1 and re.search(r"needs at least \d+ human texts", refused.err)
    assert cli("calibrate", human, "-o", "calibrated.zip", "--model", tiny_detector, "--fpr", 0.1).status == 0
    before, after = (
        cli("classify", human, "--model", model, "--fpr", 0.1).rows for model in (tiny_detector, "calibrated.zip")
    )
    assert [row["score"] for row in before] == [row["score"] for row in after]
    flagged = [sum(row["verdict"] == "machine" for row in rows) for rows in (before, after)]
    assert flagged[0] > 50 and flagged[1] <= 6


def test_importance_adds_permutation_importance_only_with_data(cli, made, tmp_path, tiny_detector):
    data = made.write(tmp_path / "data.jsonl", made.rows(20))
    alone, measured = (cli("importance", *each, "--model", tiny_detector) for each in ([], [data]))
    assert "ngrams" in alone.out and "permutation" not in alone.out
    assert "permutation" in measured.out and "±" in measured.out
    assert cli("importance", "--model", tiny_detector, "-o", "out.csv").status == 0
    expected = stylometry.importance(model=tiny_detector)
    assert pd.read_csv("out.csv")["share"].tolist() == pytest.approx(expected["share"].tolist())
    assert cli("importance", "--model", tiny_detector, "-o", "out.xml").status == 2


def test_features_writes_the_columns_that_its_list_describes(cli, made, tmp_path):
    data = made.write(tmp_path / "data.jsonl", made.rows(2))
    listed = [row["name"] for row in cli("features", "--list", "--families", "diversity,entropy").rows]
    rows = cli("features", data, "--families", "diversity,entropy", "--keep", "genre").rows
    assert [list(row) for row in rows] == [["id", "genre", *listed]] * 2
    windows = cli("features", data, "--families", "diversity", "--window", 50).rows
    assert [(row["id"], row["window"]) for row in windows] == [("t0", 0), ("t0", 1), ("t1", 0), ("t1", 1)]
    assert cli("features", data, "--families", "colour").status == cli("features").status == 2


def test_models_lists_the_recipes_and_describes_one(cli):
    listed = cli("models").out
    assert all(row["name"] in listed for row in stylometry.models()) and "detect-fast" in listed
    assert "detect-fast" in cli("models", "detect-fast").out
    assert cli("models", "nonesuch").status == 2


def test_the_version_flag_prints_the_version(cli):
    assert cli("--version").out == f"stylometry {stylometry.__version__}\n"


def manual_section(command):
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    return dict(section.split("\n", 1) for section in manual.split("\n## "))[command]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_names_every_command_and_option(name):
    flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts if flag.startswith("-")}
    assert flags - set(re.findall(r"`(-[\w-]+)", manual_section(name))) == set()


def test_the_help_and_the_manual_list_the_default_families():
    (families,) = (parameter for parameter in COMMANDS["features"].params if parameter.name == "families")
    for text in (families.help, manual_section("features")):
        listed = re.search(r"The default is ([^.]+)\.", text)[1].replace("`", "")
        assert tuple(re.split(", | and ", listed)) == DEFAULT_FAMILIES
