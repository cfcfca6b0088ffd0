import json
import random
from dataclasses import replace

import numpy as np
import pytest

import stylometry
from stylometry.errors import StylometryError
from stylometry.io.read.labels import Example
from stylometry.model.model_file import model_to_bytes
from stylometry.training.attacks import ATTACKS, attack
from stylometry.training.augment import augment, splice
from stylometry.training.folds import assign_folds, weigh_folds
from stylometry.training.recipe import Recipe, load_recipe
from stylometry.training.sampling import choose, name_classes
from stylometry.training.train import train

COLLAB = load_recipe("collab-fast")


def examples_of(make_text, count=30, **settings):
    return [
        Example(make_text(name, i, **settings), name, str(i)) for name in ("human", "machine") for i in range(count)
    ]


@pytest.mark.parametrize(
    ("labels", "recipe", "classes"),
    [
        (["1", "0"], Recipe(), ["human", "machine"]),
        (["AI", "Human", "false"], Recipe(), ["human", "machine"]),
        (["human", "gpt"], Recipe(), ["gpt", "human"]),
        (["10", "0", "1", "2"], Recipe(), ["0", "1", "2", "10"]),
        (["5", "0", "1"], COLLAB, ["human", "polished", "edited"]),
        (["me", "bot"], Recipe(labels={"me": "human", "bot": "machine"}), ["human", "machine"]),
    ],
)
def test_labels_become_classes_without_guessing(labels, recipe, classes):
    assert name_classes(labels, recipe)[0] == classes


def test_a_folder_rule_says_what_its_labels_mean():
    paths = ["c/collab/train/a.jsonl", "c\\detect\\train\\a.jsonl"]
    examples = [Example(f"text {i} {path}", "1", path=path) for path in paths for i in range(5)]
    assert choose(examples, COLLAB)[0] == ["polished", "machine"]


def test_a_class_too_small_to_fold_is_refused(make_text):
    with pytest.raises(StylometryError, match="'rare' has too few texts"):
        choose([*examples_of(make_text), *[Example("the same", "rare")] * 9], Recipe())


def test_folds_leave_whole_sources_out_and_share_no_group():
    examples = [Example("", "ab"[i % 2], f"group {i % 150}", f"source {i // 20}") for i in range(200)]
    held, by_source = assign_folds(examples, 5, 0)
    folds = weigh_folds(examples, held, by_source, Recipe())
    assert by_source
    for fold, weights in enumerate(folds.weights):
        for field in ("source", "group"):
            values = np.array([getattr(example, field) for example in examples])
            assert not set(values[held == fold]) & set(values[weights > 0])


def test_a_class_of_one_source_is_folded_by_group():
    examples = [Example("", "a", str(i), f"source {i % 5}") for i in range(50)]
    examples += [Example("", "b", f"b{i}", "only") for i in range(50)]
    assert np.bincount(assign_folds(examples, 5, 0)[0][50:]).tolist() == [10] * 5


def test_weights_balance_each_genre_and_damp_large_sources():
    cells = [
        ("a", "x", "s", 400),
        ("a", "x", "t", 100),
        ("b", "x", "u", 100),
        ("a", "y", "v", 100),
        ("b", "y", "w", 400),
    ]
    examples = [Example("", a, f"{s}{i}", s, genre) for a, genre, s, count in cells for i in range(count)]
    weights = weigh_folds(examples, np.arange(1100) % 2, False, Recipe(balance="genre", damping=0.5)).final
    s, t, u, v, w = np.add.reduceat(weights, [0, 400, 500, 600, 700])
    assert (s + t, v, s) == pytest.approx((u, w, 2 * t))


def test_augmentations_depend_on_the_seed_and_the_text_alone(make_text):
    examples = examples_of(make_text, 1001, sentences=7)
    recipe = Recipe(crops=[30, 60], attacks=["typos"], attack_share=0.5)
    texts = [example.text for example in augment(examples, recipe, [])]
    assert [example.text for example in augment(examples[::-1], recipe, [])] == texts[::-1]
    assert [example.text for example in augment(examples, replace(recipe, seed=1), [])] != texts
    assert max(len(text.split()) for text in texts) < 60 + 45


def test_a_splice_knows_its_machine_spans(make_text):
    made = splice(examples_of(make_text, purity=1), 10, Recipe())
    assert [example.label for example in made] == ["continued", "mixed"] * 10
    for example in made:
        machine = make_text("machine", int(example.group), purity=1)
        assert all(example.text[a:b] in machine for a, b in example.machine_spans)
        if example.label == "continued":
            assert example.machine_spans[0][0] > 0
            assert example.machine_spans[-1][1] == len(example.text)


@pytest.mark.parametrize(("splices", "made"), [(10, ["mixed"]), (2, [])])
def test_enough_splices_make_up_a_class_that_the_data_lack(make_text, small_recipe, splices, made):
    examples = examples_of(make_text) + [Example(make_text("clerk", i), "continued") for i in range(10)]
    recipe = replace(load_recipe(small_recipe), classes=COLLAB.classes, splices=splices, segmenter=False)
    assert train(examples, recipe).model.classes == ["human", "continued", *made, "machine"]


def test_machine_texts_stand_in_for_humanized_ones_only_where_a_source_has_none():
    cells = [("both", "machine"), ("both", "humanized"), ("pure", "machine"), ("pure", "human")]
    examples = [Example(f"{i} {cell}", cell[1], source=cell[0]) for cell in cells for i in range(200)]
    after = augment(examples, Recipe(stand_ins=0.3), ["human", "humanized", "machine"])
    changed = [
        (old.source, old.label, new.label) for old, new in zip(examples, after, strict=True) if old.label != new.label
    ]
    assert set(changed) == {("pure", "machine", "humanized")}
    assert len(changed) == pytest.approx(60, abs=20)


def test_stand_ins_may_not_take_every_machine_text():
    examples = [Example(f"{name} {i}", name, source=name) for name in ("machine", "humanized") for i in range(5)]
    with pytest.raises(StylometryError, match="stand_ins = 1 leaves no machine text"):
        augment(examples, Recipe(stand_ins=1), ["humanized", "machine"])


def test_an_edit_keeps_much_of_the_machine_text_and_brings_in_human_words(make_text):
    examples = examples_of(make_text, sentences=20, purity=1)
    made = augment(examples, Recipe(edits=10), ["human", "edited", "machine"])[len(examples) :]
    assert [example.label for example in made] == ["edited"] * 10
    machine = {word for example in examples if example.label == "machine" for word in example.text.split()}
    assert 0.6 < np.mean([word in machine for example in made for word in example.text.split()]) < 1


@pytest.mark.parametrize("name", ATTACKS)
def test_every_attack_changes_a_text_the_same_way_each_time(name, make_text):
    text = make_text("human", sentences=30) + '\n\n"Yes."'
    assert attack([text, ""], name) == [attack([text], name)[0], ""] != [text, ""]


def test_jobs_change_no_byte_of_a_model(make_text, small_recipe):
    recipe = replace(load_recipe(small_recipe), segmenter=False)
    one, two = (train(examples_of(make_text), recipe, jobs=jobs).model for jobs in (1, 2))
    assert model_to_bytes(one) == model_to_bytes(two)


def test_out_of_fold_figures_find_nothing_in_random_labels(make_text, small_recipe):
    chance = random.Random(0)
    examples = [Example(make_text("human", i), chance.choice("01")) for i in range(200)]
    trained = train(examples, replace(load_recipe(small_recipe), segmenter=False))
    assert trained.model.card["figures"]["ROC-AUC"] < 0.62
    assert np.abs(trained.probabilities - 0.5).mean() < 0.1


def test_a_small_russian_model_gives_verdicts_and_says_what_rate_it_supports(tmp_path, small_recipe, make_text):
    common = "и в на не что мы он был дом река сад окно".split()
    own = {"human": "ну вот же просто опять".split(), "machine": "однако важно кроме того следует".split()}

    def russian(label, seed):
        chance = random.Random(f"{label}{seed}")
        return " ".join(" ".join(chance.choices(common + own[label], k=9)).capitalize() + "." for _ in range(7))

    rows = [{"text": russian(label, i), "label": label} for label in own for i in range(24)]
    (tmp_path / "ru.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    stylometry.train(tmp_path / "ru.jsonl", tmp_path / "ru.zip", recipe=small_recipe, jobs=1)
    texts = [russian("human", 99), russian("machine", 99), make_text("human")]
    human, machine, english = stylometry.classify(texts, model=tmp_path / "ru.zip")
    assert (human.verdict, machine.verdict, english.reason_code) == ("human", "machine", "language")
    assert human.warnings is None
    assert "false-positive rate down to 0.04" in stylometry.model_card(tmp_path / "ru.zip")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "detect-fast"\nwindwo = 3', "unknown key 'windwo'"),
        ('base = "detect-fast"\nwindow = "wide"', "will not do for 'window'"),
        ('base = "mine.toml"', "its own base"),
        ("seed = ", "cannot be read as TOML"),
        ("seed = 1", r"needs \[families.NAME\]"),
        ('base = "detect-fast"\n[families.rhyme]', "no feature family 'rhyme'"),
        ('base = "detect-fast"\n[families.diversity]\nwidth = 3', "diversity has a wrong setting"),
        ('base = "detect-fast"\n[learners.oracle]', "no kind of learner 'oracle'"),
    ],
)
def test_a_slip_in_a_recipe_is_named_before_any_work(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(StylometryError, match=message):
        train([], load_recipe(tmp_path / "mine.toml"))


def test_a_missing_openmp_library_gets_the_remedy(monkeypatch):
    from stylometry.learners.boosting import import_lightgbm

    def refuse(name, *rest, real=__import__):
        if name == "lightgbm":
            raise OSError("Library not loaded: libomp.dylib")
        return real(name, *rest)

    monkeypatch.setattr("builtins.__import__", refuse)
    with pytest.raises(StylometryError, match="brew install libomp"):
        import_lightgbm()
