"""Where in a text the evidence lies: its passages, and the running correlation sum."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from stylometry.features.core.base import Batch
from stylometry.features.core.sides import HUMAN, MACHINE
from stylometry.model.model import Model
from stylometry.model.segmenter import Segmenter, segment, sentence_words

_MAX_GAP = 80  # characters; what was left out between two sentences, if longer, belongs to no machine span


def find_spans(
    segmenter: Segmenter, texts: Sequence[str], unjudged: Sequence[bool], whole_text: bool
) -> list[dict[str, Any]]:
    """The fields `spans` and `machine_share` of each text. An `unjudged` text is a single undecided span."""
    batch = Batch.of(texts, segmenter.tokenizer.for_whole_text(whole_text))
    tokens = batch.tokens
    logits, words = np.ascontiguousarray(segmenter.scores(batch)), sentence_words(batch)
    machine = segment(logits, tokens.text_sentences, *segmenter.costs)
    begins, ends = tokens.source_begin[tokens.sentence_starts[:-1]], tokens.source_end[tokens.sentence_starts[1:] - 1]
    results = []
    for text, skip, (first, stop) in zip(texts, unjudged, pairwise(tokens.text_sentences.tolist()), strict=True):
        marked = machine[first:stop] & (not skip)
        gaps = begins[first + 1 : stop] - ends[first : max(stop - 1, first)] > _MAX_GAP
        cuts = first + 1 + np.flatnonzero((marked[1:] != marked[:-1]) | (gaps & marked[1:]))
        spans = []
        for a, b in pairwise([first, *cuts.tolist(), stop] if stop > first else []):
            start, end = int(begins[a]), int(ends[b - 1])
            verdict = "undecided" if skip else MACHINE if machine[a] else HUMAN
            logit = np.average(logits[a:b], weights=np.maximum(words[a:b], 1))
            score = float(1 / (1 + np.exp(-logit)))
            spans.append({"start": start, "end": end, "verdict": verdict, "score": score, "text": text[start:end]})
        share = float(words[first:stop] @ marked / max(words[first:stop].sum(), 1))
        results.append({"spans": spans, "machine_share": share})
    return results


def curves(model: Model, batch: Batch, targets: np.ndarray) -> list[dict[str, list[Any]] | None]:
    """For each text, the running sum of token scores at the end of each token; None if no family scores tokens."""
    family, tokens = model.features.token_scorer, batch.tokens
    if family is None:
        return [None] * len(batch)
    steps = {target: family.token_scores(batch, target) for target in set(targets.tolist())}
    return [
        {"offsets": tokens.source_end[first:stop].tolist(), "values": np.cumsum(steps[target][first:stop]).tolist()}
        for target, (first, stop) in zip(targets.tolist(), pairwise(tokens.token_starts), strict=True)
    ]
