"""The classes whose names have a meaning, and the two sides into which a set of classes may fall."""

from collections.abc import Sequence

import numpy as np

HUMAN, MACHINE = "human", "machine"
POLISHED, HUMANIZED, CONTINUED, MIXED, EDITED = "polished", "humanized", "continued", "mixed", "edited"
HUMAN_AND_MACHINE = (HUMAN, MACHINE)
# The ways in which a person and a machine work together, in the order of PAN's labels.
COLLABORATION = (HUMAN, POLISHED, HUMANIZED, CONTINUED, MIXED, EDITED)
MACHINE_WRITTEN = (MACHINE, POLISHED, HUMANIZED)  # a machine put every sentence into words
PARTLY_MACHINE = (CONTINUED, MIXED)  # some sentences are a person's, and some a machine's
NEITHER = -1


def sides_of(classes: Sequence[str]) -> np.ndarray | None:
    """The side of each class (0, 1 or NEITHER), or None if the classes have no sides.

    The columns of fitted families depend on this rule, so it is part of their version.
    """
    if len(classes) == 2:
        return np.arange(2)
    if HUMAN in classes and set(classes) & set(MACHINE_WRITTEN):
        return np.array([0 if name == HUMAN else 1 if name in MACHINE_WRITTEN else NEITHER for name in classes])
    return None


def side_names(classes: Sequence[str]) -> Sequence[str]:
    """The names of the two sides or, where there are none, of the classes."""
    return classes if len(classes) == 2 or sides_of(classes) is None else HUMAN_AND_MACHINE


def balance_sides(sides: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` scaled so that both sides weigh the same, and 0 for a text of neither."""
    totals = [max(weights[sides == side].sum(), 1e-12) for side in (0, 1)]
    return weights * np.array([min(totals) / totals[0], min(totals) / totals[1], 0.0])[sides]
