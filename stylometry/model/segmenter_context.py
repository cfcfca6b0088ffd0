"""What the segmenter knows about the sentences around each sentence. This is version 1, and never changes."""

import numpy as np

from stylometry.runtime.jit import kernel

_REACH = 12  # sentences on either side that count as context, so that a long text is read like a short one


def context_columns(scores: np.ndarray, words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A row for each sentence, from the score and the length of each. `starts` divides the sentences into texts."""
    return np.hstack([_neighbours(scores, words, starts), _place_and_sharpest_rise(scores, words, starts)])


@kernel
def _side(scores: np.ndarray, sentence: int, step: int, count: int) -> tuple[float, float, float, float, float]:
    """The mean score of the nearest 1, 2, 4 and all `count` sentences on one side, and their sum."""
    total, of_one, of_two, of_four = 0.0, np.nan, np.nan, np.nan
    for distance in range(1, count + 1):
        total += scores[sentence + step * distance]
        of_one = total if distance == 1 else of_one
        of_two = total / distance if distance <= 2 else of_two
        of_four = total / distance if distance <= 4 else of_four
    return of_one, of_two, of_four, total / count if count else np.nan, total


@kernel
def _neighbours(scores: np.ndarray, words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    rows = np.empty((len(scores), 16))
    for text in range(len(starts) - 1):
        for s in range(starts[text], starts[text + 1]):
            before, after = min(s - starts[text], _REACH), min(starts[text + 1] - s - 1, _REACH)
            left_1, left_2, left_4, left_all, left_sum = _side(scores, s, -1, before)
            right_1, right_2, right_4, right_all, right_sum = _side(scores, s, 1, after)
            nearby, mean = scores[s - before : s + after + 1], (scores[s] + left_sum + right_sum) / (1 + before + after)
            row = (
                (scores[s], words[s])
                + (left_1, left_2, left_4, left_all, float(min(before, 4)))
                + (right_1, right_2, right_4, right_all, float(min(after, 4)))
                + (mean, nearby.max(), nearby.min(), scores[s] - mean)
            )
            for column, value in enumerate(row):
                rows[s, column] = value
    return rows


@kernel
def _place_and_sharpest_rise(scores: np.ndarray, words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Among the sentences in reach: where this one lies, and the cut at which the mean score rises most."""
    rows = np.empty((len(scores), 10))
    for text in range(len(starts) - 1):
        for s in range(starts[text], starts[text + 1]):
            first, stop = max(starts[text], s - _REACH), min(starts[text + 1], s + _REACH + 1)
            count, total, squares, words_before, words_after = stop - first, 0.0, 0.0, 0.0, 0.0
            for other in range(first, stop):
                total, squares = total + scores[other], squares + scores[other] ** 2
                words_before += words[other] * (other < s)
                words_after += words[other] * (other > s)
            place = (words_before + words[s] / 2) / max(words_before + words[s] + words_after, 1.0)
            deviation = np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
            sharpest = mean_before = mean_after = distance = np.nan
            so_far = 0.0
            for cut in range(first + 1, stop):
                so_far += scores[cut - 1]
                left, right = so_far / (cut - first), (total - so_far) / (stop - cut)
                rise = (right - left) * np.sqrt((cut - first) * (stop - cut) / count)
                if cut == first + 1 or rise > sharpest:
                    sharpest, mean_before, mean_after, distance = rise, left, right, float(s - cut)
            its_side = mean_after if distance >= 0 else mean_before
            row = (words_before, words_after, place, scores[first], deviation)
            for column, value in enumerate(row + (sharpest, mean_before, mean_after, distance, its_side)):
                rows[s, column] = value
    return rows
