"""Write a record of the installed release: `python record.py FOLDER`. See README.md.

The tests call the same functions on the current code. Only the public interface is used.
"""

import csv
import hashlib
import inspect
import json
import random
import re
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import typer

import stylometry
from stylometry_cli.main import app

HERE = Path(__file__).parent
SHIPPED = [task + tier for task in ("detect", "collab", "generator") for tier in ("", "-fast")]

# Made-up training texts. Each style has its openers, verbs and adjectives.
NOUNS = "garden river market teacher window engine letter village storm kitchen bridge doctor".split()
STYLES = {
    "human": ("I think|Well,|But|So|Maybe", "got|was near|didn't have|took", "old|big|very odd|nice"),
    "machine": ("Moreover,|Additionally,|Overall,", "highlights|fosters|ensures", "crucial|vibrant|diverse"),
    "clerk": ("Hereby|Whereas|Provided that", "shall convey|may void|shall bind", "said|lawful|prior"),
    "sailor": ("Aye,|At dawn|Then", "hauled|was lashed to|drifted past", "wet|salty|northern"),
}
TEXTS_PER_STYLE = 24
PURITY = 0.4  # low, so that no learner is sure and each one moves the logits

DENSE = "shape function_words diversity entropy layout pos dependency constituents compression".split()
FITTED = "correlation surprisal passages tfidf".split()
VIEWS = {
    "layout": "chars lines tokens opening closing line_openings".split(),
    "ngrams": "word chars skeleton echoes glue bare stems".split(),
    "pos": "tags coarse mixed lemmas morphology".split(),
    "dependency": "triples relations subtrees".split(),
    "constituents": "paths productions".split(),
}
PRETRAINED = {
    "lm": {"models": ["first", "second"], "measures": ["surprisal", "divergence"], "window": 128, "cache": False},
    "embedding": {"model": "sentence-transformers/all-MiniLM-L6-v2", "window": 128, "cache": False},
}


def made_up_rows(texts):
    """Labelled texts. Each borrows one sentence from `texts`, so that the models know some of their words."""
    prose = " ".join(texts[name] for name in ("essay", "dialogue", "chat_preamble", "abbreviations", "note_marks"))
    borrowed = re.split(r"(?<=[a-z]{3}\.)\s+", prose)

    def text(style, number):
        generator = random.Random(f"{style}{number}")

        def choose(part):
            source = style if generator.random() < PURITY else generator.choice(list(STYLES))
            return generator.choice(STYLES[source][part].split("|"))

        def clause():
            return f"the {generator.choice(NOUNS)} {choose(1)} the {choose(2)} {generator.choice(NOUNS)}"

        sentences = [f"{choose(0)} {' and '.join(clause() for _ in range(generator.randint(1, 2)))}." for _ in range(5)]
        sentences.insert(generator.randrange(6), generator.choice(borrowed))
        return "".join(sentence + generator.choice([" ", " ", " ", "\n\n"]) for sentence in sentences).strip()

    return [
        {
            "text": text(style, number),
            "label": style,
            "writer": f"by-{style}",
            "group": f"group {number}",
            "source": f"source {number % 3}",
            "genre": f"genre {number % 2}",
        }
        for style in STYLES
        for number in range(TEXTS_PER_STYLE)
        if style != "sailor" or number % 3  # `stand_ins` needs a source that lacks one class
    ]


def write_rows(rows, folder):
    """Write the rows of each label to `folder/LABEL/texts.jsonl`, and return the paths by label."""
    paths = {row["label"]: folder / row["label"] / "texts.jsonl" for row in rows}
    for label, path in paths.items():
        path.parent.mkdir(parents=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows if row["label"] == label), encoding="utf-8")
    return paths


def two_classes(rows):
    rows = [row for row in rows if row["label"] in ("human", "machine")]
    return [row["text"] for row in rows], [row["label"] for row in rows]


# The interface


def parameters(function):
    """Each parameter in order, as [name, kind, default]. The default is None where a value is required."""
    return [
        [name, parameter.kind.name, None if parameter.default is parameter.empty else repr(parameter.default)]
        for name, parameter in inspect.signature(function).parameters.items()
    ]


def signatures():
    """The parameters of every public function, class and method. What scikit-learn defines is left out."""
    public = {name: getattr(stylometry, name) for name in stylometry.__all__}
    for name, value in list(public.items()):
        if inspect.isclass(value):
            for method_name, method in inspect.getmembers(value, inspect.isfunction):
                if not method_name.startswith("_") and method.__module__.startswith("stylometry"):
                    public[f"{name}.{method_name}"] = method
    return {
        name: parameters(value)
        for name, value in public.items()
        if callable(value) and not (inspect.isclass(value) and issubclass(value, Exception))
    }


def commands():
    """The arguments and flags of each command, and under "" those of `stylometry` itself."""
    main = typer.main.get_command(app)
    described = {}
    for name, command in {"": main, **main.commands}.items():
        arguments, flags = [], {}
        for parameter in command.params:
            facts = {"required": parameter.required, "values": parameter.nargs, "default": repr(parameter.default)}
            if parameter.param_type_name == "argument":
                arguments.append({"name": parameter.name} | facts)
            else:
                facts |= {"switch": parameter.is_flag, "repeats": parameter.multiple}
                flags |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], facts)
        described[name] = {"arguments": arguments, "flags": flags}
    described[""]["flags"] |= dict.fromkeys(main.context_settings["help_option_names"], {"required": False})
    return described


def key_paths(value, prefix=""):
    """The dotted path of every key in nested dicts and lists."""
    if isinstance(value, dict):
        return {path for key, item in value.items() for path in {f"{prefix}{key}", *key_paths(item, f"{prefix}{key}.")}}
    return {path for item in value for path in key_paths(item, prefix)} if isinstance(value, list) else set()


def attributes(value, *methods):
    """The public attributes that hold data, and those of `methods` that exist."""
    public = [name for name in dir(value) if not name.startswith("_")]
    return [name for name in public if name in methods or not callable(getattr(value, name, None))]


def outputs(inputs, models, scratch):
    """The names in all that the package gives: `names`, in any order, and `columns`, whose order counts."""
    texts, (training_texts, labels) = list(inputs["texts"].values()), two_classes(inputs["rows"])
    paths = write_rows(inputs["rows"], scratch / "data")
    data, model, table = [paths["human"], paths["machine"]], models / "fast.zip", scratch / "table.csv"
    names, columns, progress = {}, {}, []

    def header():
        with table.open(encoding="utf-8-sig", newline="") as file:
            return next(csv.reader(file))

    sample = scratch / "sample.jsonl"
    sample.write_text(json.dumps({"id": "a", "text": texts[0], "note": 1}) + "\n", encoding="utf-8")
    some = [inputs["texts"][name] for name in ("essay", "chat_preamble", "look_alikes", "very_short", "empty")]
    for task in ("detect", "collab", "generator"):
        options = {"task": task, "fast": True, "spans": True, "explain": True, "jobs": 1}
        results = stylometry.classify([*some, None], **options)
        names[f"classify {task}"] = key_paths([result.to_dict() for result in results])
        summary = stylometry.classify_files(sample, table, keep="note", progress=progress.append, **options)
        columns[f"classify_files {task}"] = header()
    stylometry.extract_files(sample, table, families=["diversity"], window=50, keep="note", jobs=1)
    columns["extract_files"] = header()
    columns["extract"] = stylometry.extract(texts[:1]).columns
    columns["extract fast"] = stylometry.extract(texts[:1], fast=True).columns
    columns["StyleFeatures"] = stylometry.StyleFeatures().fit(texts[:2]).get_feature_names_out()
    columns["catalogue"] = [row["name"] for row in stylometry.catalogue()]
    for family, settings in PRETRAINED.items():
        features = stylometry.StyleFeatures({family: settings}).fit(texts[:2])
        columns[f"{family} with settings"] = features.get_feature_names_out()
    columns["importance"] = stylometry.importance(model=model).columns
    importance = stylometry.importance(data, model=models / "syntax.zip")
    columns["importance with data"] = importance.columns

    classifier = stylometry.StyleClassifier(models / "vote.toml").fit(training_texts, labels)
    inherited = "get_params", "set_params"
    names |= {
        "stylometry": stylometry.__all__,
        "StylometryError bases": [base.__name__ for base in stylometry.StylometryError.__mro__],
        "StyleClassifier": attributes(classifier, *inherited, "score"),
        "StyleFeatures": attributes(features, *inherited, "set_output"),
        "loaded model": attributes(stylometry.load(model)),
        "result": attributes(results[0], "to_dict"),
        "summary": attributes(summary),
        "progress": attributes(progress[0]),
        "record": attributes(next(iter(stylometry.read(sample))), "get"),
        "shipped": [f"{row['kind']} {row['name']} for {row['task']}" for row in stylometry.models()],
        "models": key_paths(stylometry.models()),
        "catalogue": key_paths(stylometry.catalogue()),
        "importance attrs": importance.attrs,
        "evaluate": key_paths(stylometry.evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])),
        "evaluate_files": key_paths(stylometry.evaluate_files(data, model=model, by="genre", jobs=1)),
        "evaluate_files, many classes": key_paths(
            stylometry.evaluate_files(list(paths.values()), model=models / "collab.zip", jobs=1)
        ),
        "train": key_paths(stylometry.train(data, scratch / "vote.zip", recipe=models / "vote.toml", jobs=1)),
    }
    names |= {f"classes of {name}": stylometry.load(name).classes_.tolist() for name in SHIPPED}
    return {
        "names": {key: sorted(value) for key, value in names.items()},
        "columns": {key: list(value) for key, value in columns.items()},
    }


def trained(recipe, rows, scratch):
    """Train `recipe`. Return its classes and, unless it makes more texts, how many it took."""
    write_rows(rows, scratch / "data")
    figures = stylometry.train(scratch / "data", scratch / "model.zip", recipe=recipe, jobs=1)
    facts = {"classes": stylometry.load(scratch / "model.zip").classes_.tolist()}
    return facts if recipe.stem in ("augment", "splices") else facts | {"texts": figures["texts"]}


# Feature values


def feature_cases():
    """The arguments of `feature_values`, by the name of the case."""
    cases = {family: {"call": "extract", "families": [family]} for family in DENSE}
    cases["windows"] = {"call": "extract", "families": ["diversity"], "window": 400}
    cases["settings"] = {"call": "extract", "families": {"diversity": {"window": 20}}}
    cases["fitted in a model"] = {"call": "extract", "families": FITTED, "model": "fast.zip"}
    cases["fitted for collab"] = {"call": "extract", "families": ["correlation", "surprisal"], "model": "collab.zip"}
    cases |= {family: {"call": "transform", "families": [family]} for family in FITTED}
    cases["ngrams"] = {"call": "terms", "families": ["ngrams"]}
    for family, views in VIEWS.items():
        for view in views:
            settings = {"only": [], "blocks": {view: {}}}
            cases[f"{family}.{view}"] = {"call": "terms", "families": {family: settings}}
    for weighting in ("damped", "plain", "frequency"):
        block = {"orders": [1, 2], "terms": 300, "weighting": weighting, "scale": 0.5}
        cases[f"{weighting} weighting"] = {"call": "terms", "families": {"ngrams": {"blocks": {"word": block}}}}
    return cases


def feature_values(inputs, models, call, families, window=None, model=None):
    """The values of each column on the texts. Terms are too many to keep, so checksums stand for them."""
    texts = list(inputs["texts"].values())
    if call == "extract":
        table = stylometry.extract(texts, families, window=window, model=model and models / model)
        return {name: table[name].tolist() for name in table}
    features = stylometry.StyleFeatures(families)
    if call == "transform":
        matrix = features.fit(*two_classes(inputs["rows"])).transform(texts)
        return dict(zip(features.get_feature_names_out(), matrix.T.tolist(), strict=True))
    matrix = features.fit_transform(texts)
    terms = features.get_feature_names_out()
    directions = np.random.RandomState(0).standard_normal((len(terms), 2))  # NumPy never changes this stream
    digest = hashlib.sha256(json.dumps(terms.tolist()).encode()).hexdigest()[:12]
    return {
        f"how many of the {len(terms)} terms, whose names have the digest {digest}": matrix.getnnz(axis=1).tolist(),
        **{f"projection {number}": values.tolist() for number, values in enumerate((matrix @ directions).T)},
    }


# Models


def logits(model, texts):
    return stylometry.load(model).decision_function(texts).tolist()


def verdicts(model, texts):
    """[verdict, reason code, words, words scored] for each text."""
    results = stylometry.classify(texts, model=model, jobs=1)
    return [[result.verdict, result.reason_code, result.words, result.words_scored] for result in results]


def spans(model, texts):
    """For each text, [start, end, verdict, score] of each span."""
    results = stylometry.classify(texts, model=model, spans=True, jobs=1)
    return [[[span.start, span.end, span.verdict, span.score] for span in result.spans] for result in results]


def digest(model):
    return stylometry.classify(["A text."], model=model, jobs=1)[0].model.rpartition("@")[2]


def small_model(recipe, paths, texts):
    """Train `recipe` into a file beside it, and return what that model says."""
    settings, model = tomllib.loads(recipe.read_text(encoding="utf-8")), recipe.with_suffix(".zip")
    labels = list(STYLES) if {"classes", "labels"} & set(settings) else ["human", "machine"]
    stylometry.train([paths[label] for label in labels], model, recipe=recipe, jobs=1)
    answers = {"logits": logits(model, texts), "verdicts": verdicts(model, texts)}
    if settings.get("chain"):  # the verdict `human` comes from a shipped model, which may be trained again
        answers["verdicts"] = [None if row[0] == "human" else row for row in answers["verdicts"]]
    if settings.get("segmenter"):
        answers["spans"] = spans(model, texts)
    return answers | {"chain": settings.get("chain", False)}


# Writing


def rounded(value):
    """Numbers to nine digits, and None for NaN, which JSON lacks."""
    if isinstance(value, list):
        return [rounded(item) for item in value]
    if isinstance(value, float):
        return None if np.isnan(value) else float(f"{value:.9g}")
    return value


def as_json(value, indent=""):
    """One line for each key, and for each item of a long list of strings or dicts, so that a search finds it."""
    inner = indent + " "
    if isinstance(value, dict) and any(
        isinstance(item, dict | list) or len(str(item)) > 500 for item in value.values()
    ):
        lines = [f"{inner}{json.dumps(key)}: {as_json(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict | str):
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in value) + f"\n{indent}]"
    return json.dumps(rounded(value), allow_nan=False)


def versions():
    from stylometry.features.core.registry import FAMILIES
    from stylometry.text.tokenizer import TOKENIZERS

    return {"tokenizer": max(TOKENIZERS), "families": {name: max(table) for name, table in FAMILIES.items()}}


def write_record(folder, scratch):
    def write(name, value):
        (folder / f"{name}.json").write_text(as_json(value) + "\n", encoding="utf-8", newline="\n")

    write("versions", versions())
    folder.mkdir()  # a record is never written over
    models = shutil.copytree(HERE / "models", folder / "models")
    recipes = shutil.copytree(HERE / "recipes", folder / "recipes")
    named_texts = tomllib.loads((HERE / "texts.toml").read_text(encoding="utf-8"))
    texts, rows = list(named_texts.values()), made_up_rows(named_texts)
    inputs, paths = {"texts": named_texts, "rows": rows}, write_rows(rows, scratch / "training")
    write("inputs", inputs)
    write("models", {recipe.stem: small_model(recipe, paths, texts) for recipe in sorted(models.glob("*.toml"))})
    write("recipes", {path.stem: trained(path, rows, scratch / path.stem) for path in sorted(recipes.glob("*.toml"))})
    write("interface", {"signatures": signatures(), "commands": commands(), **outputs(inputs, models, scratch)})
    cases = feature_cases().items()
    write("features", {name: {"case": case, "values": feature_values(inputs, models, **case)} for name, case in cases})
    write("trees", {name: stylometry.constituent_trees(text) for name, text in named_texts.items()})
    write("shipped", {name: {"digest": digest(name), "logits": logits(name, texts)} for name in SHIPPED})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python record.py FOLDER")
    with tempfile.TemporaryDirectory() as temporary:
        write_record(Path(sys.argv[1]), Path(temporary))
