"""Why a text got its score: the strongest contributions, a few sentences, and the phrases to mark."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stylometry.explain.attribution import attribute
from stylometry.explain.phrases import PhraseFinder
from stylometry.explain.wording import OTHERS, Clue, ColumnClue, TermClue, clearest_measure, explanation
from stylometry.features.core.registry import family_of
from stylometry.model.model import Model, Scores

# How many features are listed for the verdict and against it. One term contributes little compared with a measure of
# the whole text, but a reader can check it. So some places are kept for terms, and one for the explanation's measure.
_FOR, _TERMS_FOR = 10, 3
_AGAINST, _TERMS_AGAINST = 5, 1
_DIGITS = 5


def explain(model: Model, scores: Scores, targets: Sequence[int] | np.ndarray) -> list[dict[str, Any]]:
    """For each text, the fields `evidence`, `baseline`, `explanation` and `phrases`.

    With two classes, contributions are to the logit of the second; with more, to the margin of the text's target.
    """
    attribution = attribute(model, scores, np.asarray(targets))
    finder, values = PhraseFinder(model, scores, attribution), _text_values(scores)
    names, columns = list(model.columns), list(model.columns.values())
    dense = attribution.gather @ attribution.dense
    terms = {block: (attribution.gather @ parts).sorted_indices() for block, parts in attribution.terms.items()}

    def column_clues(text: int, sign: int) -> list[Clue]:
        return [
            ColumnClue(
                feature=names[i],
                contribution=round(float(dense[text, i]), _DIGITS),
                value=float(f"{values[text, i]:.6g}") if np.isfinite(values[text, i]) else None,
                column=columns[i],
                ranges=model.reference["ranges"][:, :, i],
                learned=model.features.families[family_of(names[i])].needs_labels,
            )
            for i in _strongest(sign * dense[text], 4 * _FOR)  # enough to include one that a reader can check
        ]

    def term_clues(text: int, sign: int, limit: int) -> list[Clue]:
        best = []
        for name, parts in terms.items():
            row = slice(*parts.indptr[text : text + 2])
            amounts, numbers = parts.data[row], parts.indices[row]
            best += [(round(float(amounts[i]), _DIGITS), name, numbers[i]) for i in _strongest(sign * amounts, limit)]
        clues: list[Clue] = []
        for amount, name, term in sorted(best, key=lambda item: -abs(item[0]))[:limit]:
            block, (count, example) = model.features.blocks[name], finder.term(text, name, term)
            meaning = block.family.views[block.view]
            clues.append(TermClue(name, block.vocabulary.names[term], amount, float(count), meaning, example))
        return clues

    results = []
    for text, (margin, baseline) in enumerate(
        zip(attribution.margins.tolist(), attribution.baselines.tolist(), strict=True)
    ):
        sign, classes = _direction(scores.margins[text], int(targets[text]))
        in_favour = _by_strength(column_clues(text, sign) + term_clues(text, sign, _FOR))
        against = _by_strength(column_clues(text, -sign) + term_clues(text, -sign, _AGAINST))
        in_favour = _listed(in_favour, _FOR, _TERMS_FOR, clearest_measure(in_favour, classes))
        listed = _by_strength(in_favour + _listed(against, _AGAINST, _TERMS_AGAINST))
        baseline = round(baseline, _DIGITS)
        # The rest: the features that are not listed, and the part that attribution could not give to any feature.
        others = round(margin - baseline - sum(clue.contribution for clue in listed), _DIGITS)
        evidence = [{"feature": c.feature, "value": c.value, "contribution": c.contribution} for c in listed]
        phrases, written = finder.phrases(text, sign), scores.whole.texts[text]
        quotes = [written[phrase["start"] : phrase["end"]] for phrase in phrases if phrase["contribution"] * sign > 0]
        results.append(
            {
                "evidence": [*evidence, {"feature": OTHERS, "value": None, "contribution": others}],
                "baseline": baseline,
                "explanation": explanation(in_favour, against, quotes, model.classes, classes),
                "phrases": phrases,
            }
        )
    return results


def _direction(margins: np.ndarray, target: int) -> tuple[int, tuple[int, int]]:
    """The sign of contributions that support the likeliest class; then that class, and its nearest rival."""
    if len(margins) == 1:
        return (1, (1, 0)) if margins[0] >= 0 else (-1, (0, 1))
    return 1, (target, next(int(k) for k in np.argsort(-margins, kind="stable") if k != target))


def _text_values(scores: Scores) -> np.ndarray:
    """For each text and column, the mean over the windows in which a column is defined."""
    values = scores.inputs.dense.astype(np.float64)
    defined = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return scores.of_texts(np.where(defined, values, 0)) / scores.of_texts(defined)


def _strongest(amounts: np.ndarray, limit: int) -> np.ndarray:
    """The indices of the `limit` greatest positive amounts."""
    amounts = amounts.round(_DIGITS)
    best = np.argsort(-amounts, kind="stable")[:limit]
    return best[amounts[best] > 0]


def _by_strength(clues: list[Clue]) -> list[Clue]:
    return sorted(clues, key=lambda clue: -abs(clue.contribution))


def _listed(clues: list[Clue], limit: int, kept_for_terms: int, required: Clue | None = None) -> list[Clue]:
    """The `limit` strongest clues, but always with the `kept_for_terms` strongest terms and the `required` clue."""
    terms: list[Clue] = [clue for clue in clues if isinstance(clue, TermClue)]
    kept = terms[:kept_for_terms] + ([required] if required else [])
    return _by_strength(kept + [clue for clue in clues if clue not in kept][: limit - len(kept)])
