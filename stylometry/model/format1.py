"""The migration of a model file from format 1, which release 0.1.0 wrote, to format 2.

Format 1 saved only the settings that a recipe spelled out, so the defaults and names of that release are fixed here.
Nothing in this module may follow a later change of the code.
"""

from collections.abc import Mapping
from typing import Any

from stylometry.learners.registry import learner_class

_DEFAULTS: dict[str, dict[str, Any]] = {
    "function_words": {"words": None},
    "diversity": {"window": 50},
    "ngrams": {"kept_words": 400},
    "correlation": {"orders": [1, 3], "terms": 50_000, "stems": False},
    "surprisal": {
        "models": {"word": {"order": 3, "terms": 150_000}, "chars": {"order": 5, "terms": 80_000}},
        "prior": 50.0,
    },
    "passages": {"terms": 25_000},
    "dependency": {"depth": 2},
    "constituents": {"longest": 7},
    "tfidf": {"terms": 20_000},
    "lm": {
        "models": ["distilbert/distilgpt2", "openai-community/gpt2"],
        "measures": ["surprisal", "entropy", "log_rank", "backward", "cross_entropy", "divergence"],
        "window": 512,
        "cache": False,
    },
    "embedding": {"model": "sentence-transformers/all-MiniLM-L6-v2", "window": 256, "cache": False},
}
_PARTS = {name: {"ngrams": 1} for name in ("correlation", "surprisal", "passages", "tfidf")}
_PARTS["constituents"] = {"tree_rules": 1}
_RENAMED = {
    "apparatus": "non_prose",
    "common": "kept_words",
    "skeleton": "masked",
    "echoes": "repetition",
    "glue": "common_words",
    "bare": "words_only",
    "mixed": "tags_and_function_words",
    "bayes": "nb_power",
    "caution": "false_positive_cost",
    "passes": "epochs",
}


def migrate(old: Mapping[str, Any]) -> dict[str, Any]:
    """The content of a format 1 file, in the form of format 2."""
    recipe = old["recipe"]
    return {
        "name": old["name"],
        "task": recipe["task"],
        "classes": {"names": old["classes"], "label_map": recipe["labels"], "numbering": recipe["classes"]},
        "label_field": recipe["label_field"],
        "tokenizer": _tokenizer(recipe["cleanup"]),
        "parser": {"name": recipe["parser"], "version": old["parser_version"], "lemmas": recipe["lemmas"]},
        "windows": {"version": 1, "max_words": recipe["window"]},
        "screen": {"version": 1, "min_words": recipe["min_words"], "language": old["language"]},
        "features": _features(recipe["families"], old["features"], old["columns"]),
        "stack": _stack(old["stack"]),
        "verdict": {
            "undecided_margin": recipe["decline"],
            "detect_first": recipe["chain"],
            "open_set_threshold": old["least_fit"],
        },
        "thresholds": old["thresholds"],
        "segmenter": old["segmenter"] and _segmenter(old["segmenter"]),
        "reference": old["reference"],
        "card": {"recipe": recipe["name"], "description": recipe["description"], "differences": recipe["departures"]}
        | old["card"],
        "recipe": recipe,
    }


def _renamed(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_RENAMED.get(key, key): value for key, value in table.items()}


def _tokenizer(cleanup: list[str]) -> dict[str, Any]:
    return {"version": 1, "cleanup": list(_renamed(dict.fromkeys(cleanup)))}


def _features(tables: Mapping[str, Any], old: Mapping[str, Any], columns: list[str]) -> dict[str, Any]:
    families = {}
    for name, table in tables.items():
        settings = _renamed({key: value for key, value in table.items() if key not in ("blocks", "only", "skip")})
        if name == "surprisal" and "models" in settings:
            settings["models"] = _renamed(settings["models"])
        blocks = {}
        for view, learned in _of_family(name, old["blocks"]).items():
            defaults = {"orders": learned["orders"], "terms": len(learned["idf"]), "weighting": "damped", "scale": 1.0}
            blocks[view] = {"settings": defaults | table.get("blocks", {}).get(view, {}), "learned": learned}
        families[name] = {
            "version": old["versions"][name],
            "parts": _PARTS.get(name, {}),
            "settings": _DEFAULTS.get(name, {}) | settings,
            "columns": list(_of_family(name, dict.fromkeys(columns))),
            "learned": old["families"][name],
            "blocks": _renamed(blocks),
        }
    return families


def _of_family(family: str, by_full_name: Mapping[str, Any]) -> dict[str, Any]:
    prefix = f"{family}."
    return {name.removeprefix(prefix): value for name, value in by_full_name.items() if name.startswith(prefix)}


def _stack(old: Mapping[str, Any]) -> dict[str, Any]:
    members = {}
    for name, member in old["members"].items():
        settings, learned, selection = _renamed(member["settings"]), member["learned"], None
        if "kind" in settings:  # the learner was wrapped in a selection of columns
            selection = {key: learned[key] for key in ("kept", "width", "dense")}
            selection["densify"], learned = bool(settings.get("densify")), learned["inner"]
            settings = {key: value for key, value in settings.items() if key not in ("kind", "select", "densify")}
        if "skops" in learned:
            from stylometry.model.format1_estimators import read_estimator

            estimator_class: Any = learner_class(member["kind"], 1)
            scaling = {key: value for key, value in learned.items() if key != "skops"}
            learned = scaling | estimator_class.arrays_of(read_estimator(learned["skops"]))
        members[name] = {**member, "version": 1, "settings": settings, "learned": learned, "selection": selection}
    return {**old, "members": members}


def _segmenter(old: Mapping[str, Any]) -> dict[str, Any]:
    tables = old["families"]  # each of these either had `only`, or no dense columns
    columns = [f"{name}.{column}" for name, table in tables.items() for column in table.get("only", ())]
    return {
        "version": 1,
        "tokenizer": _tokenizer(old["cleanup"]),
        "features": _features(tables, old["features"], columns),
        "alone": _stack(old["alone"]),
        "in_context": _stack(old["in_context"]),
        "costs": dict(zip(("bias", "switch", "entry"), old["costs"], strict=True)),
        "figures": old["figures"],
    }
