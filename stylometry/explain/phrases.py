"""Where in a text its contributions arise, and the phrases that gather most of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylometry.explain.attribution import Attribution, bounded_slope, usual_values
from stylometry.features.core.registry import family_of
from stylometry.model.model import Model, Scores
from stylometry.text.hashing import hash_strings
from stylometry.text.tokens import counts_as_word

_USES_PLACED = 120  # the strongest, for each block and window: the rest are too faint to make a phrase
_LONGEST_PHRASE = 4  # tokens
_WORDS_A_PHRASE = 25  # so that marks stay sparse enough to read
_FEWEST_PHRASES, _MOST_PHRASES = 3, 60
_FAINTEST = 0.15  # of the strongest phrase
_DECILES_TO_DEVIATION = 2.56  # from the first to the ninth, in a normal distribution


@dataclass(frozen=True)
class Uses:
    """Every use of a block's terms in the windows, in the order of the stream."""

    terms: np.ndarray
    first: np.ndarray  # positions in the stream
    stop: np.ndarray
    starts: np.ndarray  # [windows + 1], into the above
    span: Any  # (first, stop) -> offsets into the text


class PhraseFinder:
    def __init__(self, model: Model, scores: Scores, attribution: Attribution) -> None:
        self._model, self._scores, self._attribution = model, scores, attribution
        self._tokens = scores.whole.tokens
        self._windows = np.searchsorted(scores.owner, np.arange(len(scores.margins) + 1))
        self._uses = {block: self._find(block) for block, parts in attribution.terms.items() if parts.nnz}

    def _find(self, name: str) -> Uses:
        block = self._model.features.blocks[name]
        stream = block.family.stream(self._scores.windows, block.view)
        term_ids = block.vocabulary.find(stream)
        last, order = np.nonzero(term_ids >= 0)
        first = last + 1 - block.vocabulary.shortest - order
        return Uses(term_ids[last, order], first, last + 1, np.searchsorted(last, stream.starts), stream.span)

    def term(self, text: int, block: str, term: int) -> tuple[int, str]:
        """How often the text uses a term, and its first use as written."""
        uses = self._uses[block]
        begin, end = uses.starts[self._windows[text : text + 2]]
        hits = begin + np.flatnonzero(uses.terms[begin:end] == term)
        if not len(hits):
            return 0, ""
        start, stop = uses.span(int(uses.first[hits[0]]), int(uses.stop[hits[0]]))
        return len(hits), self._scores.whole.texts[text][start:stop]

    def phrases(self, text: int, lean: int) -> list[dict[str, Any]]:
        """Runs of tokens that do not overlap, strongest first. `lean` is the sign of the evidence for the verdict."""
        tokens = self._tokens
        own = slice(*tokens.token_starts[text : text + 2])
        heat = self._heat_of_columns[own] + self._heat_of_terms(text, own)
        is_word = counts_as_word(tokens.kind[own])
        sentence = np.searchsorted(tokens.sentence_starts, np.arange(own.start, own.stop), "right")
        wanted = int(np.clip(is_word.sum() // _WORDS_A_PHRASE, _FEWEST_PHRASES, _MOST_PHRASES))
        taken = np.zeros(len(heat), bool)
        runs = [
            (first, stop, float(heat[first:stop].sum()))
            for sign, most in ((lean, wanted), (-lean, wanted // 2))
            for first, stop in _best_runs(sign * heat, is_word, sentence, taken, most)
        ]
        runs.sort(key=lambda run: -abs(run[2]))
        begins, ends = tokens.source_begin[own], tokens.source_end[own]
        return [
            {"start": int(begins[first]), "end": int(ends[stop - 1]), "contribution": round(total, 5)}
            for first, stop, total in runs
            if abs(total) >= _FAINTEST * abs(runs[0][2])
        ]

    def _heat_of_terms(self, text: int, own: slice) -> np.ndarray:
        """A term's contribution is shared among its uses, and that of a use among its tokens."""
        spans: list[tuple[int, int]] = []
        amounts: list[float] = []
        for block, uses in self._uses.items():
            parts = self._attribution.terms[block]
            for window in range(*self._windows[text : text + 2]):
                begin, end = uses.starts[window : window + 2]
                terms, which, counts = np.unique(uses.terms[begin:end], return_inverse=True, return_counts=True)
                each = (parts[window].toarray()[0, terms] / counts)[which]
                best = np.argsort(-np.abs(each), kind="stable")[:_USES_PLACED]
                spans += map(uses.span, uses.first[begin + best].tolist(), uses.stop[begin + best].tolist())
                amounts += each[best].tolist()
        starts, stops = np.array(spans, np.int64).reshape(-1, 2).T
        first = np.searchsorted(self._tokens.source_end[own], starts, "right")
        stop = np.searchsorted(self._tokens.source_begin[own], stops)
        each = np.where(stop > first, np.array(amounts) / np.maximum(stop - first, 1), 0)
        size = own.stop - own.start + 1
        return np.cumsum(np.bincount(first, each, size) - np.bincount(stop, each, size))[:-1]

    @cached_property
    def _heat_of_columns(self) -> np.ndarray:
        """[tokens]: the contributions of the dense columns that can be traced to single tokens."""
        tokens, dense, values = self._scores.windows.tokens, self._attribution.dense, self._scores.inputs.dense
        window = np.repeat(np.arange(len(dense)), np.diff(tokens.token_starts))
        heat = self._heat_of_token_scores(window)
        # A word that is rarer than usual contributes by being rare, so its few uses are not marked.
        above = np.where(values > usual_values(self._model), dense, 0)
        for number, column in enumerate(self._model.columns.values()):
            if column.quotes and above[:, number].any():
                counted = np.isin(tokens.type_hashes, hash_strings(column.quotes))
                hits = np.flatnonzero(counted[tokens.type_ids])
                heat[hits] += above[window[hits], number] / np.bincount(window[hits])[window[hits]]
        return heat

    def _heat_of_token_scores(self, window: np.ndarray) -> np.ndarray:
        """The whole contribution of the family that scores tokens, shared out by those scores."""
        model, scores = self._model, self._scores
        family, names = model.features.token_scorer, list(model.columns)
        if (
            family is None
            or len(model.classes) > 2
            or (mean := f"{family.name}.{family.token_score_column}") not in names
        ):
            return np.zeros(len(window))
        level = names.index(mean)
        credit = self._attribution.dense[:, [family_of(name) == family.name for name in names]].sum(axis=1)
        ranges = model.reference["ranges"][:, :, level]
        spread = float(ranges.max() - ranges.min()) / _DECILES_TO_DEVIATION
        slope = bounded_slope(credit / scores.shares, np.nan_to_num(scores.inputs.dense[:, level]), spread)
        a_step = np.maximum(slope, 0) * scores.shares / np.maximum(np.diff(scores.windows.tokens.token_starts), 1)
        return np.nan_to_num(family.token_scores(scores.windows, 1) * a_step[window])


def _best_runs(
    heat: np.ndarray, is_word: np.ndarray, sentence: np.ndarray, taken: np.ndarray, most: int
) -> Iterator[tuple[int, int]]:
    """Runs within one sentence that hold a word. A token joins a run only if it brings a fair share of heat."""
    sums, words = np.append(0, np.cumsum(heat)), np.append(0, np.cumsum(is_word))
    first = np.repeat(np.arange(len(heat)), _LONGEST_PHRASE)
    stop = np.minimum(first + np.tile(np.arange(1, _LONGEST_PHRASE + 1), len(heat)), len(heat))
    merit = (sums[stop] - sums[first]) / np.sqrt(stop - first)
    fit = np.flatnonzero((merit > 1e-6) & (words[stop] > words[first]) & (sentence[first] == sentence[stop - 1]))
    for run in fit[np.argsort(-merit[fit].round(9), kind="stable")]:
        if most == 0:
            return
        if not taken[first[run] : stop[run]].any():
            taken[first[run] : stop[run]] = True
            most -= 1
            yield int(first[run]), int(stop[run])
