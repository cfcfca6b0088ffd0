"""A network with one hidden layer, in whole numbers, so that every CPU gives the same result.

Each feature picks one row of 8-bit weights. The hidden layer is the sum of these rows, with negative values set to 0.
A score is the dot product of the hidden layer and a row of output weights. This is the network of Chen and Manning
(2014), with their precomputed products learned directly.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel, unsigned
from stylometry.syntax.builtin.attributes import SIZES
from stylometry.syntax.builtin.vectors import GROUP, dot_product, rectified_sum

# The whole numbers that stand for a weight of 1.
INPUT_SCALE, OUTPUT_SCALE = 48, 512
SCORE_SCALE = INPUT_SCALE * OUTPUT_SCALE  # a difference of 1 in log probability
# The sum of `GROUP` input weights fits into 8 bits, which makes adding them faster. With up to 64 features, a
# hidden unit fits into 16 bits and a score into 32 bits.
LARGEST_INPUT, LARGEST_OUTPUT = 31, 4095
_CACHE_LINE = 64


class Network(NamedTuple):
    inputs: np.ndarray  # int8 [rows, WIDTH]
    outputs: np.ndarray  # int16 [outputs, WIDTH]
    # uint8 [situations, 1 + outputs]: how many outputs are possible in a situation, and then which. Only these are
    # scored, which saves most of the work.
    choices: np.ndarray


def feature_table(columns_by_place: Mapping[int, Sequence[int]]) -> np.ndarray:
    """Return uint32 [features, 3]: the place of a token, a column of its attributes, and the first row of weights."""
    features, first_row = [], 0
    for place, columns in columns_by_place.items():
        for column in columns:
            features.append((place, column, first_row))
            first_row += SIZES[column]
    assert len(features) % GROUP == 0
    return np.array(features, np.uint32)


def aligned(weights: np.ndarray) -> np.ndarray:
    """Copy int8 weights to the start of a cache line, so that reading a row touches two lines and not three."""
    memory = np.empty(weights.size + _CACHE_LINE, np.int8)
    copy = memory[-memory.ctypes.data % _CACHE_LINE :][: weights.size].reshape(weights.shape)
    copy[:] = weights
    return copy


@kernel
def activate(
    inputs: np.ndarray,
    features: np.ndarray,
    table: np.ndarray,
    places: np.ndarray,
    rows: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """Fill `rows` with the row of each feature, and `hidden` (int16) with the hidden layer.

    `places` holds the token at each place, and `table` the attributes of all tokens.
    """
    for i in range(len(rows)):
        rows[i] = features[i, 2] + table[places[features[i, 0]], features[i, 1]]
    rectified_sum(inputs, rows, hidden)


@kernel
def choose(outputs: np.ndarray, choices: np.ndarray, situation: int, hidden: np.ndarray, scores: np.ndarray) -> int:
    """Return the possible output with the highest score, the first in a tie. `scores` gets the score of each choice."""
    best, best_score = 0, -(1 << 31)
    for i in range(choices[unsigned(situation), 0]):
        output = choices[unsigned(situation), unsigned(i + 1)]
        scores[i] = score = dot_product(outputs, hidden, output)
        if score > best_score:
            best, best_score = int(output), int(score)
    return best
