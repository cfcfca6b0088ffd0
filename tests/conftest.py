"""Made-up texts in three styles, and small models trained on them.

No person wrote these: the labels "human" and "machine" only name two settings of one random generator.
"""

import json
import random
from pathlib import Path

import pytest

import stylometry

ROOT = Path(__file__).parents[1]
SMALL_RECIPE = """
base = "detect-fast"
folds = 3
crops = []
[learners.lightgbm]
trees = 30
[learners.catboost]
trees = 20
"""
NOUNS = "garden river market teacher window engine letter village storm kitchen bridge doctor road field".split()
STYLES = {
    "human": {
        "openers": ["I think", "Well,", "But", "So", "We saw that", "Then", "Maybe", "And"],
        "verbs": ["got", "was near", "had", "didn't have", "went past", "took"],
        "adjectives": ["old", "big", "very odd", "bad", "little", "nice"],
        "clauses": (1, 4),
    },
    "machine": {
        "openers": ["Moreover,", "Additionally,", "In conclusion,", "Overall,", "Notably,", "Furthermore,"],
        "verbs": ["highlights", "fosters", "enhances", "reflects", "ensures", "shapes"],
        "adjectives": ["crucial", "vibrant", "significant", "diverse", "essential", "unique"],
        "clauses": (2, 2),
    },
    "clerk": {
        "openers": ["Hereby", "Whereas", "In witness,", "Provided that", "Save that"],
        "verbs": ["shall convey", "shall grant", "may void", "shall bind"],
        "adjectives": ["said", "aforesaid", "lawful", "prior"],
        "clauses": (3, 4),
    },
}


def made_up(style, seed=0, sentences=8, purity=0.7):
    """A text in `style`; the share 1 - purity of its choices comes from any style."""
    chance = random.Random(f"{style}{seed}")

    def setting(key):
        return STYLES[style if chance.random() < purity else chance.choice(list(STYLES))][key]

    def clause():
        verb, adjective = chance.choice(setting("verbs")), chance.choice(setting("adjectives"))
        return f"the {chance.choice(NOUNS)} {verb} the {adjective} {chance.choice(NOUNS)} of the {chance.choice(NOUNS)}"

    def sentence():
        clauses = [clause() for _ in range(chance.randint(*setting("clauses")))]
        return f"{chance.choice(setting('openers'))} {' and '.join(clauses)}."

    return " ".join(sentence() for _ in range(sentences))


@pytest.fixture(scope="session")
def make_text():
    return made_up


@pytest.fixture(scope="session")
def styles():
    """The three styles that `make_text` knows."""
    return list(STYLES)


@pytest.fixture(scope="session")
def small_recipe(tmp_path_factory):
    """The path of a recipe like `detect-fast` that trains in seconds."""
    path = tmp_path_factory.mktemp("recipe") / "small.toml"
    path.write_text(SMALL_RECIPE)
    return path


def _trained(folder, recipe, styles, count):
    rows = [{"text": made_up(style, i), "label": style} for style in styles for i in range(count)]
    (folder / "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    stylometry.train(folder / "texts.jsonl", folder / "small.zip", recipe=recipe, jobs=1)
    return folder / "small.zip"


@pytest.fixture(scope="session")
def small_model(tmp_path_factory, small_recipe):
    """The path of a model of human against machine, with a segmenter. Its texts.jsonl lies beside it."""
    return _trained(tmp_path_factory.mktemp("two"), small_recipe, ["human", "machine"], 120)


@pytest.fixture(scope="session")
def three_class_model(tmp_path_factory, small_recipe):
    return _trained(tmp_path_factory.mktemp("three"), small_recipe, list(STYLES), 40)


@pytest.fixture(scope="session")
def corpora():
    """The public corpora, where they lie beside the checkout."""
    folder = ROOT.parent / "shared" / "corpora"
    if not folder.is_dir():
        pytest.skip("the corpora are not beside the checkout")
    return folder
