"""Stochastic gradient descent for the network of `syntax/builtin/network.py`.

The forward pass is the parser's own, on rounded weights, so rounding loses nothing after training. The steps are added
to an exact copy of the weights, which is then rounded again.
"""

from typing import NamedTuple

import numpy as np

from stylometry.runtime.jit import kernel
from stylometry.syntax.builtin.attributes import SIZES
from stylometry.syntax.builtin.network import (
    INPUT_SCALE,
    LARGEST_INPUT,
    LARGEST_OUTPUT,
    OUTPUT_SCALE,
    SCORE_SCALE,
    Network,
    aligned,
)
from stylometry.syntax.builtin.vectors import WIDTH

_GOOD_ENOUGH = 0.99  # no step is taken when the right answer is this probable, which saves most of the time
_SMALLEST_ERROR = 1e-4  # an output with a smaller gradient is skipped
_LOWEST_LOG_PROBABILITY = -30.0  # keeps the probability of the right answer above 0
# These three were chosen on texts held out from training.
_OUTPUT_RATE = 0.05  # the output weights' share of the learning rate
_EARLY_STEPS = 1000  # after about this many steps a row's rate falls, with the fourth root of its steps
_WEIGHT_DECAY = 0.01
_INPUT_DEVIATION, _OUTPUT_DEVIATION = 0.05, 0.1  # of the first, random weights
_LARGEST_RANDOM_FEATURE = 128  # features with more values start at 0, because many of their rows get few steps


class Learner(NamedTuple):
    """A network in training."""

    network: Network
    exact_inputs: np.ndarray  # float32, on the scale of the rounded weights
    exact_outputs: np.ndarray
    steps: np.ndarray  # float32 [rows]: how many steps each row of input weights has had


def new_learner(features: np.ndarray, choices: np.ndarray, random: np.random.Generator) -> Learner:
    """Return an untrained network for these features and choices."""
    sizes = np.array([SIZES[column] for column in features[:, 1]])
    deviations = np.repeat(np.where(sizes <= _LARGEST_RANDOM_FEATURE, _INPUT_DEVIATION * INPUT_SCALE, 0), sizes)
    inputs = (random.standard_normal((len(deviations), WIDTH)) * deviations[:, None]).astype(np.float32)
    outputs = random.normal(0, _OUTPUT_DEVIATION * OUTPUT_SCALE, (choices.shape[1] - 1, WIDTH)).astype(np.float32)
    network = Network(aligned(np.rint(inputs).astype(np.int8)), np.rint(outputs).astype(np.int16), choices)
    return Learner(network, inputs, outputs, np.zeros(len(inputs), np.float32))


@kernel
def error_of_scores(
    choices: np.ndarray, situation: int, scores: np.ndarray, is_right: np.ndarray, errors: np.ndarray
) -> bool:
    """Set `errors[output]` to the gradient of -log P(a right output), and return whether a step is worth taking."""
    count, highest = choices[situation, 0], scores[0]
    for i in range(count):
        highest = max(highest, scores[i])
    total = right = 0.0
    for i in range(count):
        output = choices[situation, i + 1]
        errors[output] = np.exp(np.float32(max((scores[i] - highest) / SCORE_SCALE, _LOWEST_LOG_PROBABILITY)))
        total += errors[output]
        right += errors[output] * is_right[output]
    worth_a_step = 0 < right < _GOOD_ENOUGH * total
    for i in range(count):
        output = choices[situation, i + 1]
        errors[output] = errors[output] * (1 / total - is_right[output] / right) if worth_a_step else 0
    return worth_a_step


@kernel
def descend(learner: Learner, rows: np.ndarray, hidden: np.ndarray, errors: np.ndarray, rate: float) -> None:
    """Take one step against the gradient `errors` of the scores, and set `errors` back to 0."""
    (inputs, outputs, _), exact_inputs, exact_outputs, steps = learner
    gradient = np.zeros(WIDTH, np.float32)
    for output in range(len(outputs)):
        error, errors[output] = errors[output], 0
        if abs(error) > _SMALLEST_ERROR:
            step, limit = (
                np.float32(error * rate * _OUTPUT_RATE * OUTPUT_SCALE / INPUT_SCALE),
                np.float32(LARGEST_OUTPUT),
            )
            for unit in range(WIDTH):
                weight = exact_outputs[output, unit]
                gradient[unit] += error * weight
                exact_outputs[output, unit] = min(max(weight - step * np.float32(hidden[unit]), -limit), limit)
            for unit in range(WIDTH):
                outputs[output, unit] = np.int32(np.rint(exact_outputs[output, unit]))
    for unit in range(WIDTH):
        gradient[unit] = gradient[unit] if hidden[unit] > 0 else np.float32(0)
    for row in rows:
        steps[row] += 1
        step = np.float32(rate * INPUT_SCALE / OUTPUT_SCALE / np.sqrt(np.sqrt(1 + steps[row] / _EARLY_STEPS)))
        limit = np.float32(LARGEST_INPUT)
        keep = np.float32(1 - step * _WEIGHT_DECAY)
        for unit in range(WIDTH):
            weight = min(max(keep * exact_inputs[row, unit] - step * gradient[unit], -limit), limit)
            exact_inputs[row, unit] = weight
            inputs[row, unit] = np.int32(np.rint(weight))
