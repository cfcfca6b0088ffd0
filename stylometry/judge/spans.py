"""Where in a text the evidence lies: its passages, and the running correlation sum."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from stylometry.features.core.base import Batch
from stylometry.features.core.trajectory import sides_of
from stylometry.features.families.correlation import Correlation
from stylometry.model.model import Model
from stylometry.model.segmenter import Segmenter, segment, sentence_words
from stylometry.text.tokenize import tokenize

_LONGEST_GAP = 80  # characters; what was left out between two sentences, if longer, belongs to no machine span


def find_spans(
    segmenter: Segmenter, texts: Sequence[str], unjudged: Sequence[bool], whole_text: bool
) -> list[dict[str, Any]]:
    """`spans` and `machine_share` of each text. One that the model cannot judge is a single undecided span."""
    tokens = tokenize(texts, [step for step in segmenter.cleanup if not (whole_text and step == "apparatus")])
    batch = Batch(texts, tokens)
    logits, words = np.ascontiguousarray(segmenter.scores(batch)), sentence_words(batch)
    machine = segment(logits, tokens.text_sentences, *segmenter.costs)
    begins, ends = tokens.source_begin[tokens.sentence_starts[:-1]], tokens.source_end[tokens.sentence_starts[1:] - 1]
    found = []
    for text, skip, (first, stop) in zip(texts, unjudged, pairwise(tokens.text_sentences.tolist()), strict=True):
        marked = machine[first:stop] & (not skip)
        gaps = begins[first + 1 : stop] - ends[first : max(stop - 1, first)] > _LONGEST_GAP
        cuts = first + 1 + np.flatnonzero((marked[1:] != marked[:-1]) | (gaps & marked[1:]))
        spans = []
        for a, b in pairwise([first, *cuts.tolist(), stop] if stop > first else []):
            start, end = int(begins[a]), int(ends[b - 1])
            verdict = "undecided" if skip else "machine" if machine[a] else "human"
            logit = np.average(logits[a:b], weights=np.maximum(words[a:b], 1))
            score = float(1 / (1 + np.exp(-logit)))
            spans.append({"start": start, "end": end, "verdict": verdict, "score": score, "text": text[start:end]})
        share = float(words[first:stop] @ marked / max(words[first:stop].sum(), 1))
        found.append({"spans": spans, "machine_share": share})
    return found


def curves(model: Model, batch: Batch, targets: np.ndarray) -> list[dict[str, np.ndarray] | None]:
    """For each text, the running correlation sum at the end of each token; None if the model has no such family."""
    family, tokens = model.features.families.get("correlation"), batch.tokens
    if not isinstance(family, Correlation):
        return [None] * len(batch)
    channels = targets if sides_of(model.classes) is None else np.zeros_like(targets)
    steps = {channel: family.steps(batch, channel) for channel in set(channels.tolist())}
    return [
        {"offsets": tokens.source_end[first:stop].copy(), "values": np.cumsum(steps[channel][first:stop])}
        for channel, (first, stop) in zip(channels.tolist(), pairwise(tokens.token_starts), strict=True)
    ]
