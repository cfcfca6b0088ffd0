"""Why a text got its score: the strongest contributions, a few sentences, and the phrases to mark."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stylometry.explain.attribution import attribute
from stylometry.explain.phrases import Places
from stylometry.explain.wording import OTHERS, Clue, explanation, plainest, term_feature
from stylometry.model.model import Model, Scores

# How many are listed for the verdict and against it. Any one term is faint beside a measure of the whole text, yet
# terms are what a reader can check, so some places are kept for them, and one for the measure in the explanation.
_FOR, _TERMS_FOR = 10, 3
_AGAINST, _TERMS_AGAINST = 5, 1
_DIGITS = 5


def explain(model: Model, scores: Scores, targets: Sequence[int] | np.ndarray) -> list[dict[str, Any]]:
    """For each text `evidence`, `baseline`, `explanation` and `phrases`.

    With two classes, contributions are to the logit of the second; with more, to the margin of the text's target.
    """
    found = attribute(model, scores, np.asarray(targets))
    places, columns, values = Places(model, scores, found), list(model.columns.items()), _text_values(scores)
    dense = found.gather @ found.dense
    terms = {block: (found.gather @ parts).sorted_indices() for block, parts in found.terms.items()}

    def column_clues(text: int, sign: int) -> list[Clue]:
        return [
            Clue(
                columns[i][0],
                round(float(dense[text, i]), _DIGITS),
                float(f"{values[text, i]:.6g}") if np.isfinite(values[text, i]) else None,
                columns[i][1].meaning,
                unit=columns[i][1].unit,
                ranges=model.reference["ranges"][:, :, i],
                learned=model.features.families[columns[i][0].partition(".")[0]].needs_labels,
            )
            for i in _strongest(sign * dense[text], 4 * _FOR)  # enough to hold a plain measure
        ]

    def term_clues(text: int, sign: int, most: int) -> list[Clue]:
        best = []
        for name, parts in terms.items():
            own = slice(*parts.indptr[text : text + 2])
            amounts, numbers = parts.data[own], parts.indices[own]
            best += [(round(float(amounts[i]), _DIGITS), name, numbers[i]) for i in _strongest(sign * amounts, most)]
        clues = []
        for amount, name, term in sorted(best, key=lambda item: -abs(item[0]))[:most]:
            block, (count, example) = model.features.blocks[name], places.term(text, name, term)
            feature = term_feature(name, block.vocabulary.names[term])
            clues.append(Clue(feature, amount, float(count), block.family.views[block.view], example=example))
        return clues

    results = []
    for text, (margin, baseline) in enumerate(zip(found.margins.tolist(), found.baselines.tolist(), strict=True)):
        lean, classes = _lean(scores.margins[text], int(targets[text]))
        in_favour = _by_strength(column_clues(text, lean) + term_clues(text, lean, _FOR))
        against = _by_strength(column_clues(text, -lean) + term_clues(text, -lean, _AGAINST))
        in_favour = _listed(in_favour, _FOR, _TERMS_FOR, plainest(in_favour, classes))
        listed = _by_strength(in_favour + _listed(against, _AGAINST, _TERMS_AGAINST))
        baseline = round(baseline, _DIGITS)
        others = round(margin - baseline - sum(clue.contribution for clue in listed), _DIGITS)
        evidence = [{"feature": c.feature, "value": c.value, "contribution": c.contribution} for c in listed]
        phrases, written = places.phrases(text, lean), scores.whole.texts[text]
        quotes = [written[phrase["start"] : phrase["end"]] for phrase in phrases if phrase["contribution"] * lean > 0]
        results.append(
            {
                "evidence": [*evidence, {"feature": OTHERS, "value": None, "contribution": others}],
                "baseline": baseline,
                "explanation": explanation(in_favour, against, quotes, model.classes, classes),
                "phrases": phrases,
            }
        )
    return results


def _lean(margins: np.ndarray, target: int) -> tuple[int, tuple[int, int]]:
    """The sign of contributions that support the likeliest class; then that class, and its nearest rival."""
    if len(margins) == 1:
        return (1, (1, 0)) if margins[0] >= 0 else (-1, (0, 1))
    return 1, (target, next(int(k) for k in np.argsort(-margins, kind="stable") if k != target))


def _text_values(scores: Scores) -> np.ndarray:
    """[texts, columns]: the mean over the windows in which a column is defined."""
    values = scores.inputs.dense.astype(np.float64)
    defined = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return scores.of_texts(np.where(defined, values, 0)) / scores.of_texts(defined)


def _strongest(amounts: np.ndarray, most: int) -> np.ndarray:
    amounts = amounts.round(_DIGITS)
    best = np.argsort(-amounts, kind="stable")[:most]
    return best[amounts[best] > 0]


def _by_strength(clues: list[Clue]) -> list[Clue]:
    return sorted(clues, key=lambda clue: -abs(clue.contribution))


def _listed(clues: list[Clue], most: int, kept_for_terms: int, plain: Clue | None = None) -> list[Clue]:
    kept = [clue for clue in clues if clue.ranges is None][:kept_for_terms] + ([plain] if plain else [])
    return _by_strength(kept + [clue for clue in clues if clue not in kept][: most - len(kept)])
