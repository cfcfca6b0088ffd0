"""Which sentences of a text read as machine-written: each is scored alone, then in context, then runs are chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stylometry.features.core.base import Batch
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.core.windows import sentences
from stylometry.model.stack import Inputs, Stack
from stylometry.runtime.jit import kernel
from stylometry.training.fitting import measure

_REACH = 12  # sentences on either side that count as context, so that a long text is read like a short one
_STRETCH = 30  # sentences in which a machine passage must prove itself at once


class Costs(NamedTuple):
    """In logits."""

    bias: float  # taken from each sentence's score
    switch: float  # for each change of writer
    entry: float  # for having any machine passage in a stretch of text


@dataclass(frozen=True)
class Segmenter:
    cleanup: Sequence[str]
    features: FeatureSet
    alone: Stack
    in_context: Stack
    costs: Costs
    figures: Mapping[str, float]  # out of fold

    def scores(self, batch: Batch) -> np.ndarray:
        """The logit of each sentence."""
        single = sentences(batch)
        if not len(single):
            return np.empty(0)
        inputs = measure(self.features, single)
        inputs = context(
            self.alone, inputs, self.alone.member_margins(inputs), sentence_words(batch), batch.tokens.text_sentences
        )
        return self.in_context.combine(self.in_context.member_margins(inputs))[:, 0]

    def state(self) -> dict[str, Any]:
        return {
            "cleanup": self.cleanup,
            "families": self.features.settings,
            "features": self.features.state(),
            "alone": self.alone.state(),
            "in_context": self.in_context.state(),
            "costs": list(self.costs),
            "figures": self.figures,
        }

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "Segmenter":
        features, alone = FeatureSet(state["families"]).restore(state["features"]), Stack.restored(state["alone"])
        in_context = Stack.restored(state["in_context"])
        return cls(state["cleanup"], features, alone, in_context, Costs(*state["costs"]), state["figures"])


def sentence_words(batch: Batch) -> np.ndarray:
    return np.diff(batch.tokens.words_before(batch.tokens.sentence_starts))


def context(
    alone: Stack, inputs: Inputs, margins: Mapping[str, np.ndarray], words: np.ndarray, starts: np.ndarray
) -> Inputs:
    """A row for each sentence: what was measured on it, and how the sentences around it score."""
    own = np.ascontiguousarray(alone.combine(margins)[:, 0]), words.astype(np.float64), starts
    return Inputs(np.hstack([_around(*own), _turn(*own), *margins.values(), inputs.dense], dtype=np.float32), {})


@kernel
def _turn(scores: np.ndarray, words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Among the sentences in reach: the words before and after it, its place, the first score and the spread; then the
    sharpest rise in score, the means before and after that, its distance from there, and the mean of its own side."""
    found = np.full((len(scores), 10), np.nan)
    for text in range(len(starts) - 1):
        for s in range(starts[text], starts[text + 1]):
            first, stop, row = max(starts[text], s - _REACH), min(starts[text + 1], s + _REACH + 1), found[s]
            count, total, squares, before, after = stop - first, 0.0, 0.0, 0.0, 0.0
            for other in range(first, stop):
                total, squares = total + scores[other], squares + scores[other] ** 2
                before, after = before + words[other] * (other < s), after + words[other] * (other > s)
            row[0], row[1], row[2] = before, after, (before + words[s] / 2) / max(before + words[s] + after, 1.0)
            row[3], row[4] = scores[first], np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
            so_far = 0.0
            for cut in range(first + 1, stop):
                so_far += scores[cut - 1]
                left, right = so_far / (cut - first), (total - so_far) / (stop - cut)
                rise = (right - left) * np.sqrt((cut - first) * (stop - cut) / count)
                if cut == first + 1 or rise > row[5]:
                    row[5], row[6], row[7], row[8], row[9] = rise, left, right, s - cut, right if s >= cut else left
    return found


@kernel
def _around(scores: np.ndarray, words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Its score and length; on each side the mean over 1, 2, 4 and all sentences in reach, and their number; then the
    mean, highest and lowest on both sides together, and its own lead over that mean."""
    found = np.full((len(scores), 16), np.nan)
    for text in range(len(starts) - 1):
        for s in range(starts[text], starts[text + 1]):
            row, count, both = found[s], 1, scores[s]
            row[0], row[1], row[13], row[14] = scores[s], words[s], scores[s], scores[s]
            for side in range(2):
                total, reached = 0.0, 0
                for distance in range(1, _REACH + 1):
                    other = s + (distance if side else -distance)
                    if not starts[text] <= other < starts[text + 1]:
                        break
                    total, reached = total + scores[other], distance
                    row[13], row[14] = max(row[13], scores[other]), min(row[14], scores[other])
                    for slot, span in enumerate((1, 2, 4, _REACH)):
                        if distance <= span:
                            row[2 + 5 * side + slot] = total / distance
                row[6 + 5 * side] = min(reached, 4)
                count, both = count + reached, both + total
            row[12], row[15] = both / count, scores[s] - both / count
    return found


@kernel
def segment(scores: np.ndarray, starts: np.ndarray, bias: float, switch: float, entry: float) -> np.ndarray:
    """Which sentences are a machine's: Viterbi's best path, less the passages that do not pay for their entry.

    Machine runs with fewer than `_STRETCH` sentences between them pay one entry together.
    """
    machine = np.zeros(len(scores), np.bool_)
    switched = np.zeros((len(scores), 2), np.bool_)
    for text in range(len(starts) - 1):
        first, stop = starts[text], starts[text + 1]
        as_human = as_machine = 0.0
        for s in range(first, stop):
            switched[s, 0], switched[s, 1] = as_machine - switch > as_human, as_human - switch > as_machine
            as_human, as_machine = max(as_human, as_machine - switch), max(as_machine, as_human - switch)
            as_machine += scores[s] - bias
        state = int(as_machine > as_human)
        for s in range(stop - 1, first - 1, -1):
            machine[s] = state
            state ^= int(switched[s, state])
        begin, last, gain = first, first, 0.0
        for s in range(first, stop + 1):
            if s == stop or (machine[s] and s - last > _STRETCH):
                if gain < entry:
                    machine[begin:s] = False
                begin, gain = s, 0.0
            if s < stop and machine[s]:
                switches = int(s > first and not machine[s - 1]) + int(s + 1 < stop and not machine[s + 1])
                last, gain = s, gain + scores[s] - bias - switch * switches
    return machine
