"""Tiny models of made-up styles, which train and load in no time. The commands are under test, not the models."""

import json
import random
from types import SimpleNamespace

import pytest

import stylometry
from stylometry_cli.main import run

_COMMON = "the of and to a in that it was for on with as at by from they we had not but this which were"
_STEMS = "walk look call turn work open wait paint clean cook climb fill land mark pull rest sail talk wash count"
_ENDINGS = ["ed", "ing", "er", "s", "ers", "able", "less"]
_RECIPE = """
task = "{task}"
classes = {classes}
folds = 2
min_words = 20
segmenter = {segmenter}
[families.diversity]
[families.ngrams.blocks]
word = {{ orders = [1, 1], terms = 500 }}
[learners.svm]
"""
COLLABORATION = ["human", "polished", "humanized", "continued", "mixed", "edited", "machine"]


def _text(style, chance):
    """Random words, in which each style favours an ending of its own."""

    def word():
        if chance.random() < 0.5:
            return chance.choice(_COMMON.split())
        return chance.choice(_STEMS.split()) + (_ENDINGS[style] if chance.random() < 0.6 else chance.choice(_ENDINGS))

    return " ".join(" ".join(word() for _ in range(chance.randint(8, 16))).capitalize() + "." for _ in range(7))


def _rows(count, styles=2, seed=0):
    chance = random.Random(seed)
    return [
        {"id": f"t{n}", "text": _text(n % styles, chance), "label": n % styles, "genre": "ab"[n // styles % 2]}
        for n in range(count)
    ]


def _write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """`rows(count, styles, seed)`, `write(path, rows)`, and the recipes of the tiny models."""
    folder = tmp_path_factory.mktemp("recipes")
    (folder / "two.toml").write_text(_RECIPE.format(task="detect", classes=[], segmenter="true"))
    (folder / "plain.toml").write_text(_RECIPE.format(task="detect", classes=[], segmenter="false"))
    (folder / "seven.toml").write_text(_RECIPE.format(task="collab", classes=COLLABORATION, segmenter="false"))
    return SimpleNamespace(rows=_rows, write=_write, **{path.stem: path for path in folder.iterdir()})


@pytest.fixture(scope="session")
def tiny_detector(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("detector")
    stylometry.train(_write(folder / "data.jsonl", _rows(400, seed=1)), folder / "tiny.zip", recipe=made.two, jobs=1)
    return folder / "tiny.zip"


@pytest.fixture(scope="session")
def tiny_collab(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("collab")
    data = _write(folder / "data.jsonl", _rows(140, styles=7, seed=2))
    stylometry.train(data, folder / "seven.zip", recipe=made.seven, jobs=1)
    return folder / "seven.zip"


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def cli(*arguments):
        capfd.readouterr()
        status = run(list(map(str, arguments)))
        out, err = capfd.readouterr()
        assert "Unexpected" not in err
        rows = [json.loads(line) for line in out.split("\n") if line.startswith("{")]
        return SimpleNamespace(status=status, rows=rows, out=out, err=err, lines=err.splitlines())

    return cli
