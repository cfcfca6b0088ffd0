"""What each family, learner and parser gives the detector, on corpora left out. It writes into docs/accuracy.md.

python benchmarks/ablation.py CORPORA families|learners|parsers [--most 100]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from accuracy_tables import ranking_figures, table, write_section

from stylometry.features.core.featureset import FeatureSet
from stylometry.io.read.labels import Example, read_labelled
from stylometry.io.read.records import ReadOptions
from stylometry.model.model import ParserChoice
from stylometry.training.augment import augment
from stylometry.training.experts import join
from stylometry.training.fitting import Threads, fit_features, fit_members, fit_meta, fold_batches
from stylometry.training.folds import source_weights
from stylometry.training.recipe import Recipe
from stylometry.training.recipe_files import load_recipe
from stylometry.training.sampling import choose
from stylometry.training.train import Trained, train
from stylometry.training.wiring import wire

FIGURES = ("AUC", "TPR at 1% FPR", "AUC lost", "TPR lost")
SYNTAX = ("pos", "dependency", "constituents")


def families(examples: list[Example], most: int, jobs: int) -> str:
    """`detect` as one stack, refitted without each family."""
    recipe = load_recipe("build/detect", {"max_texts_per_source": most, "folds": 3})
    classes, chosen, *_ = choose(examples, recipe)
    rows, batches, folds = fold_batches(
        augment(chosen, recipe, classes), recipe, ParserChoice(recipe.text.parser).load(cache=True)
    )
    labels = np.array([classes.index(row.label) for row in rows])
    features, inputs = fit_features(
        FeatureSet.from_settings(recipe.families), batches, labels, classes, folds, Threads(jobs)
    )
    family_of = np.array([column.partition(".")[0] for column in features.columns])
    lines: list[list] = []
    for dropped in [(), *((name,) for name in recipe.families), SYNTAX]:
        members = [
            replace(
                member,
                columns=member.columns[~np.isin(family_of[member.columns], dropped)],
                blocks=[block for block in member.blocks if block.partition(".")[0] not in dropped],
            )
            for member in wire(recipe.learners, list(features.columns), list(features.blocks), classes)
        ]
        left = {member.name for member in members if len(member.columns) or member.blocks}
        members = [replace(m, feeders=[name for name in m.feeders if name in left]) for m in members if m.name in left]
        members, margins = fit_members(members, inputs, labels, folds, recipe.seed, Threads(jobs))
        logits = fit_meta(members, margins, labels, folds.final, recipe.stack).combine(margins)[:, 0]
        lines.append(with_losses(", ".join(dropped) or "nothing", labels, logits, rows, lines))
    header = ["dropped", *FIGURES]
    return f"{len(rows):,} training texts, at most {most} for each corpus and class.\n\n{table(header, lines)}"


def learners(examples: list[Example], most: int, jobs: int) -> str:
    recipe = load_recipe("build/detect", {"max_texts_per_source": most, "segmenter": False})
    return without_each_kind(train(examples, recipe, jobs=jobs), recipe)


def without_each_kind(trained: Trained, recipe: Recipe) -> str:
    """The weights of the stack refitted without each kind of learner."""
    labels, members = (np.array(trained.labels) == "machine").astype(int), trained.model.stack.members
    lines: list[list] = []
    for kind in ["nothing", *dict.fromkeys(member.kind for member in members)]:
        stacks = []
        for part in trained.parts:
            own = [member for member in members if member.kind != kind and member.name.startswith(part.name)]
            stacks.append(fit_meta(own, trained.margins, labels, part.folds.final, recipe.stack))
        logits = join(trained.parts, stacks).combine(trained.margins)[:, 0]
        lines.append(with_losses(kind, labels, logits, trained.examples, lines))
    return f"{len(labels):,} training texts.\n\n{table(['dropped', *FIGURES], lines)}"


def parsers(examples: list[Example], most: int, jobs: int) -> str:
    lines: list[list] = []
    for name in ("en_core_web_sm", "builtin"):
        changes = {"max_texts_per_source": most, "crops_per_text": 1, "folds": 3, "segmenter": False, "parser": name}
        trained = train(examples, load_recipe("build/detect", changes), jobs=jobs)
        labels = np.array(trained.labels) == "machine"
        lines.append(with_losses(name, labels, trained.probabilities[:, 1], trained.examples, lines))
    return f"{len(labels):,} training texts.\n\n{table(['parser', *FIGURES], lines)}"


def with_losses(name: str, labels: np.ndarray, scores: np.ndarray, rows: Sequence[Example], above: list[list]) -> list:
    """A line of a table, with what it loses against the first one."""
    auc, caught = ranking_figures(labels, scores, source_weights(rows, 1.0)).values()
    losses = [f"{above[0][1] - auc:+.4f}", f"{above[0][2] - caught:+.3f}"] if above else ["", ""]
    return [name, auc, caught, *losses]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    studies = {study.__name__: study for study in (families, learners, parsers)}
    parser.add_argument("study", choices=studies)
    parser.add_argument("--most", type=int, default=100, help="texts for each corpus and class")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    examples = read_labelled(arguments.corpora / "detect" / "train", ReadOptions())
    text = studies[arguments.study](examples, arguments.most, arguments.jobs)
    print(text)
    write_section(arguments.study, text)


if __name__ == "__main__":
    main()
