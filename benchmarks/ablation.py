"""What each family, and what the non-commercial corpora, give the detector. It writes into docs/accuracy.md.

python benchmarks/ablation.py CORPORA families [--most 250]
python benchmarks/ablation.py CORPORA terms
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from accuracy_tables import detection_figures, ranking_figures, read_corpora, table, write_section

from stylometry.features.core.featureset import FeatureSet
from stylometry.io.read.labels import Example, read_labelled
from stylometry.io.read.records import ReadOptions
from stylometry.judge.judge import Judge
from stylometry.model.card import non_commercial
from stylometry.model.model import ParserChoice
from stylometry.model.model_file import load_model
from stylometry.training.augment import augment
from stylometry.training.fitting import Threads, fit_features, fit_members, fit_meta, fold_batches
from stylometry.training.folds import source_weights
from stylometry.training.recipe_files import load_recipe
from stylometry.training.sampling import choose
from stylometry.training.train import train
from stylometry.training.wiring import wire

SYNTAX = ("pos", "dependency", "constituents")


def families(examples: list[Example], most: int, jobs: int) -> str:
    """The stack of `detect` refitted without each family, and judged on corpora left out of training."""
    recipe = load_recipe("build/detect", {"max_texts_per_source": most, "folds": 3})
    classes, chosen, _ = choose(examples, recipe)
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
        logits = fit_meta(members, margins, labels, folds.final, vote=False).combine(margins)[:, 0]
        auc, caught = ranking_figures(labels, logits, source_weights(rows, 1.0)).values()
        losses = [f"{lines[0][1] - auc:+.4f}", f"{lines[0][2] - caught:+.3f}"] if lines else ["", ""]
        lines.append([", ".join(dropped) or "nothing", auc, caught, *losses])
        print(lines[-1], flush=True)
    header = ["dropped", "AUC", "TPR at 1% FPR", "AUC lost", "TPR lost"]
    return f"{len(rows):,} training texts, at most {most} for each corpus and class.\n\n{table(header, lines)}"


def terms(examples: list[Example], corpora: Path, jobs: int) -> str:
    shipped, test = load_model("detect-fast"), read_corpora(corpora / "detect" / "test")
    restricted = non_commercial(shipped)
    free = train(
        examples, load_recipe(shipped.recipe, {"exclude_sources": restricted, "segmenter": False}), jobs=jobs
    ).model
    models = {"all corpora": shipped, f"without {', '.join(restricted)}": free}
    found = {name: detection_figures(test, Judge(model)([e.text for e in test])) for name, model in models.items()}
    return table(["`detect-fast` trained on", *found["all corpora"]], [[k, *own.values()] for k, own in found.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("study", choices=["families", "terms"])
    parser.add_argument("--most", type=int, default=250, help="texts for each corpus and class")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    examples = read_labelled(arguments.corpora / "detect" / "train", ReadOptions())
    if arguments.study == "families":
        text = families(examples, arguments.most, arguments.jobs)
    else:
        text = terms(examples, arguments.corpora, arguments.jobs)
    print(text)
    write_section(arguments.study, text)


if __name__ == "__main__":
    main()
