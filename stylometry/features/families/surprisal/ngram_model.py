"""Pruned n-gram language models with Dirichlet interpolation, several over one vocabulary.

    P(w | h) = (c(hw) + rest(h) · P(w | h without its first symbol)) / (c(h) + prior)

where rest(h) is the prior plus the count of what was pruned after h. The back-off weights are summed in advance, so
that the surprisal of a symbol is `enter[its longest term] + leave[the longest term of the symbol before]`.
"""

from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Stream
from stylometry.features.terms.vocabulary import Vocabulary
from stylometry.runtime.jit import kernel

STEPS_PER_NAT = 32  # the tables are kept as whole numbers


def longest_terms(vocabulary: Vocabulary, stream: Stream) -> np.ndarray:
    """int32 [positions]: the longest term that ends at each, or -1."""
    return _longest_terms(vocabulary.find(stream))


@kernel
def _longest_terms(found: np.ndarray) -> np.ndarray:
    longest, allowed = np.empty(len(found), np.int32), 0
    for i in range(len(found)):
        term, length = -1, 0
        for order in range(found.shape[1]):
            usable = (found[i, order] >= 0) & (order <= allowed)  # a term is at most one longer than the one before
            term += usable * (found[i, order] - term)
            length += usable * (order + 1 - length)
        longest[i], allowed = term, length
    return longest


def link_terms(vocabulary: Vocabulary, streams: Sequence[Stream]) -> np.ndarray:
    """int32 [3, terms]: each term's length, the term without its first symbol, and without its last; -1 for none."""
    links = np.full((3, len(vocabulary)), -1, np.int32)
    for stream in streams:
        _link(vocabulary.find(stream), links)
    return links


@kernel
def _link(found: np.ndarray, links: np.ndarray) -> None:
    for i in range(len(found)):
        for order in range(found.shape[1]):
            term = found[i, order]
            if term >= 0 and links[0, term] < 0:
                links[0, term] = order + 1
                if order:
                    links[1, term], links[2, term] = found[i, order - 1], found[i - 1, order - 1]


@kernel
def add_counts(
    found: np.ndarray, starts: np.ndarray, sides: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    """Add each text's weight to `counts[longest term, its side]` for each of its positions."""
    for text in range(len(starts) - 1):
        if weights[text] > 0 and sides[text] >= 0:
            for term in found[starts[text] : starts[text + 1]]:
                counts[term, sides[text]] += weights[text]


def estimate(counts: np.ndarray, links: np.ndarray, prior: float) -> np.ndarray:
    """int16 [terms + 1, 2, sides]: `enter` and `leave`, from the counts of longest terms. The last term is unknown."""
    length, suffix, context = links
    levels = [np.flatnonzero(length == n) for n in range(1, length.max(initial=0) + 1)]
    totals = np.maximum(counts.sum(axis=0), 1e-9)
    counts = counts * (totals.min() / totals)  # or the side with more text would seem to know every phrase better
    for terms in levels[:0:-1]:
        np.add.at(counts, suffix[terms], counts[terms] * (suffix[terms] >= 0)[:, None])
    seen = np.vstack([counts[:-1], np.full_like(totals, totals.min())])  # as a context, the last row is the empty one
    continued = np.zeros_like(seen)
    np.add.at(continued, context, counts[:-1])
    seen = np.maximum(seen, continued) + prior
    rest = 1 - continued / seen
    chance, leave = np.empty_like(seen), np.zeros_like(seen)
    chance[:] = 1 / (np.count_nonzero(length == 1) + 1)
    for terms in levels:
        chance[terms] = counts[terms] / seen[context[terms]] + rest[context[terms]] * chance[suffix[terms]]
        leave[terms] = leave[suffix[terms]] - np.log(rest[terms])
    chance[-1] *= rest[-1]
    enter = -np.log(chance) - leave[np.append(context, -1)]
    return np.round(np.stack([enter, leave], axis=1) * STEPS_PER_NAT).astype(np.int16)


@kernel
def surprisals(
    found: np.ndarray, starts: np.ndarray, tables: np.ndarray, token_starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """float64 [sides, tokens], in nats. Token `t` takes the positions from the token before up to `ends[t]`."""
    values = np.empty((tables.shape[2], len(ends)))
    for side in range(tables.shape[2]):
        for text in range(len(starts) - 1):
            i, leave = starts[text], 0
            for t in range(token_starts[text], token_starts[text + 1]):
                total = 0
                while i < ends[t]:
                    term = found[np.uint64(i)]
                    total += tables[term, 0, side] + leave
                    leave = tables[term, 1, side]
                    i += 1
                values[side, t] = total / STEPS_PER_NAT
    return values


@kernel
def token_surprisals(rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The same where each token is one position. `rows` are those of the tables, already gathered for each."""
    values = np.empty((rows.shape[2], len(rows)))
    for side in range(rows.shape[2]):
        own, enter, leave = values[side], rows[:, 0, side], rows[:, 1, side]
        for t in range(1, len(own)):
            own[t] = (np.int32(enter[t]) + leave[t - 1]) / STEPS_PER_NAT
        for t in starts[:-1]:
            if t < len(own):
                own[t] = enter[t] / STEPS_PER_NAT
    return values
