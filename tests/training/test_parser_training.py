import json

import numpy as np
import pytest

from stylometry.errors import StylometryError
from stylometry.syntax.builtin.parser import parse_with
from stylometry.syntax.builtin.weights import weights_from_bytes
from stylometry.syntax.parser import make_parser
from stylometry.text.tokenizer import tokenize
from stylometry.training.parser import __main__ as command
from stylometry.training.parser.examples import UNKNOWN, examples_of
from stylometry.training.parser.fit import fit_weights


@pytest.fixture
def texts_file(tmp_path, make_text, monkeypatch):
    """Texts to train on. The built-in parser stands in for spaCy as the teacher."""
    monkeypatch.setattr(command, "make_parser", lambda cache: make_parser("builtin"))
    rows = [{"text": make_text(style, i)} for style in ("human", "machine") for i in range(40)]
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "texts.jsonl"


def test_the_command_writes_weights_that_follow_the_teacher_and_are_the_same_each_time(texts_file, tmp_path, make_text):
    for name in "ab":
        command.main([str(texts_file), "-o", str(tmp_path / name)])
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    tokens = tokenize([make_text("human", seed) for seed in range(100, 110)])
    student, teacher = (
        parse_with(weights_from_bytes((tmp_path / "a").read_bytes()), tokens),
        make_parser("builtin")(tokens),
    )
    assert np.mean(student.tags == teacher.tags) > 0.95
    assert np.mean((student.heads == teacher.heads) & (student.relations == teacher.relations)) > 0.85


def test_a_sample_takes_as_many_words_from_each_input(texts_file):
    lengths = [len(text.split()) for text in command.sample_texts([str(texts_file)] * 2, 1000)]
    assert 2000 <= sum(lengths) < 2000 + 2 * max(lengths)


def test_too_little_text_is_refused():
    tokens = tokenize(["One short text."])
    for batches in [], [examples_of(tokens, make_parser("builtin")(tokens))]:
        with pytest.raises(StylometryError, match="too little text"):
            fit_weights(batches)


def test_a_token_that_the_teacher_splits_differently_has_no_answers():
    tokens = tokenize(["We sing loudly."])
    teacher = make_parser("builtin")(tokens)
    teacher.end[2] -= 2
    examples = examples_of(tokens, teacher)
    assert examples.heads.tolist() == [1, 4, UNKNOWN, 1]
    assert (examples.tags == UNKNOWN).tolist() == [False, False, True, False]
