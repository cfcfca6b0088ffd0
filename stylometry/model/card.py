"""A model's card: its data and their terms, its figures and its limits."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stylometry.io.escaping import printable
from stylometry.io.read.labels import Example
from stylometry.model.model import Model
from stylometry.model.thresholds import rounded_up
from stylometry.training.folds import Folds
from stylometry.training.recipe import MODELS_FOLDER


def terms_of(sources: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Credit and terms of those that are public corpora we know."""
    known = tomllib.loads((MODELS_FOLDER / "corpora.toml").read_text(encoding="utf-8"))
    return {source: known[source] for source in sources if source in known}


def training_facts(
    examples: Sequence[Example], folds: Folds, labels: np.ndarray, chances: np.ndarray
) -> dict[str, Any]:
    from sklearn.metrics import roc_auc_score

    sources = Counter(example.source for example in examples if example.source)
    right = chances.argmax(axis=1) == labels
    recalls = np.bincount(labels, folds.final * right) / np.bincount(labels, folds.final)
    figures = {"macro recall": float(recalls.mean())}
    if chances.shape[1] == 2:
        figures["ROC-AUC"] = float(roc_auc_score(labels, chances[:, 1], sample_weight=folds.final))
    return {
        "texts": dict(Counter(example.label for example in examples)),
        "sources": dict(sorted(sources.items())),
        "terms": terms_of(sorted(sources)),
        "folds": f"{len(folds.weights)} folds by {'source' if folds.by_source else 'group'}",
        "figures": figures,
        "recalls": recalls.tolist(),
    }


def non_commercial(model: Model) -> list[str]:
    return [source for source, terms in model.card["terms"].items() if terms.get("non_commercial")]


def card_text(model: Model) -> str:
    """Markdown. A default model's card, which ships beside it, also has its figures on unseen corpora."""
    shipped = {path.stem: path for path in MODELS_FOLDER.glob("*.md")}
    if model.name in shipped and (text := shipped[model.name].read_text(encoding="utf-8")).startswith(_title(model)):
        return text
    return own_card(model)


def own_card(model: Model) -> str:
    """What the model file itself can tell."""
    return "\n".join(map(printable, _lines(model))) + "\n"


def _title(model: Model) -> str:
    return f"# {model.name} ({model.digest})" if model.digest else f"# {model.name}"


def _lines(model: Model) -> Iterator[str]:
    card, recipe = model.card, model.recipe
    kinds = dict.fromkeys(member.kind for member in model.stack.members)
    yield from (_title(model), "", f"Recipe `{recipe.name}`: {recipe.description}".rstrip(": "), "")
    yield f"- Families: {', '.join(model.features.families)}."
    yield f"- Learners: {', '.join(kinds)}. Parser: {model.parser_version or 'none'}."
    if recipe.departures:
        yield f"- Departures from the published system: {' '.join(recipe.departures.split())}"
    yield from ("", "## Out of fold", "", f"With {card['folds']}, weighted as in training.", "")
    yield from ("| class | training texts | recall |", "|---|---|---|")
    for name, recall in zip(model.classes, card["recalls"], strict=True):
        yield f"| {name} | {card['texts'].get(name, 0):,} | {recall:.3f} |"
    yield from ("", "; ".join(f"{name} {value:.3f}" for name, value in card["figures"].items()) + ".")
    yield from ("", "## Limits", "", "- A verdict is evidence, never proof.")
    yield from _limits(model)
    if card["sources"]:
        yield from ("", "## Training data", "")
        if restricted := non_commercial(model):
            yield from (f"Some of it is for **non-commercial** use only: {', '.join(restricted)}.", "")
        yield from ("| source | texts | credit | terms |", "|---|---|---|---|")
        for source in dict.fromkeys([*card["sources"], *card.get("segmenter_sources", ())]):
            terms, count = card["terms"].get(source, {}), card["sources"].get(source, "segmenter only")
            yield f"| {source} | {count} | {terms.get('credit', '')} | {terms.get('terms', 'not known')} |"


def _limits(model: Model) -> Iterator[str]:
    if model.recipe.min_words > 1:
        yield f"- A text of fewer than {model.recipe.min_words} words is undecided."
    if model.language.name != "any":
        named = "the language of its training texts" if model.language.name == "auto" else model.language.name
        yield f"- It judges prose in {named} alone."
    if model.thresholds:
        yield "- `human` does not clear a text: edited or disguised machine text often gets that verdict."
        yield (
            f"- Thresholds come from {model.thresholds.origin}, which support a false-positive rate down to "
            f"{rounded_up(model.thresholds.lowest_fpr):g}. On another kind of text the real rate can be higher."
        )
    if model.segmenter:
        figures = model.segmenter.figures
        yield (
            f"- Out of fold, `--spans` has a balanced accuracy of {figures['balanced_accuracy']:.2f} on mixed texts "
            f"and marks {figures['human_words_marked']:.1%} of the words in human ones."
        )
    if not model.detects:
        yield f"- It knows {len(model.classes)} classes and no others: {', '.join(model.classes)}."
    if strangers := model.card.get("open_set"):
        yield (
            f"- With one class left out of training, {strangers['unknown_turned_away']:.0%} of its texts were "
            f"undecided, and {strangers['known_turned_away']:.0%} of the others. The rest get a known class's name."
        )
