"""Thresholds with a stated false-positive rate, from the scores of human texts of each length."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from stylometry.errors import UsageError, call, option

DEFAULT_FPR = 0.01
_BAND_EDGES = (75, 125, 200)  # words; few corpora have longer texts, and one of them would set the threshold
_BAND_TEXTS = 1200  # a band with fewer joins its neighbour; this many support a rate of 0.1%


@dataclass(frozen=True)
class Thresholds:
    """For each length band, the logits of human texts in falling order, and the conformal rate of each.

    At most the share `rates[i]` of new human texts is expected to score above `logits[i]`.
    """

    edges: list[int]
    logits: list[np.ndarray]
    rates: list[np.ndarray]
    origin: str  # which human texts these were
    headroom: float = 1.0  # the limits are those for a rate this many times lower than the one asked for

    @cached_property
    def lowest_fpr(self) -> float:
        return self.headroom * float(max(rates[0] for rates in self.rates))

    def rate_in_force(self, asked: float | None) -> float:
        """The false-positive rate for verdicts: by default 1%, or the lowest that the data support."""
        if asked is None:
            return max(DEFAULT_FPR, self.lowest_fpr)
        check_fpr(asked)
        if asked < self.lowest_fpr * (1 - 1e-9):
            raise UsageError(
                f"This model's human texts support no {option('fpr')} under {rounded_up(self.lowest_fpr):g}. "
                f"Ask for that or more, or run {call('calibrate')} on at least {texts_needed(asked):,} human texts."
            )
        return asked

    def limits(self, words: np.ndarray, fpr: float) -> np.ndarray:
        """The logit that a text of each length must exceed to be called machine-written.

        It is never under 0, nor under that of a longer text.
        """
        if fpr not in self._limits_of_bands:
            each = [
                logits[np.searchsorted(rates, fpr / self.headroom * (1 + 1e-9), "right") - 1]
                for logits, rates in zip(self.logits, self.rates, strict=True)
            ]
            strictest = np.maximum.accumulate(each[::-1])[::-1]
            self._limits_of_bands[fpr] = np.array(self.edges, np.int64), np.maximum(strictest, 0.0)
        edges, limits = self._limits_of_bands[fpr]
        return limits[edges.searchsorted(words, "right")]

    @cached_property
    def _limits_of_bands(self) -> dict[float, tuple[np.ndarray, np.ndarray]]:
        """The edges and the limits for each rate that was asked for."""
        return {}

    def rate_at(self, words: int, logit: float) -> float:
        """The share of human texts of this length that score at least as high."""
        band = int(np.searchsorted(self.edges, words, "right"))
        return float(np.append(self.rates[band], 1.0)[np.searchsorted(-self.logits[band], -logit, "right")])

    def state(self) -> dict[str, Any]:
        bands = {str(i): {"logits": self.logits[i], "rates": self.rates[i]} for i in range(len(self.logits))}
        return {"edges": self.edges, "bands": bands, "origin": self.origin, "headroom": self.headroom}

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "Thresholds":
        logits, rates = ([band[key] for band in state["bands"].values()] for key in ("logits", "rates"))
        return cls(state["edges"], logits, rates, state["origin"], state.get("headroom", 1.0))


def fit_thresholds(
    logits: np.ndarray, words: np.ndarray, weights: np.ndarray, origin: str, fpr: float = 1
) -> Thresholds:
    """Weighted conformal quantiles of human logits. A length band is split while each part still supports `fpr`."""
    edges, min_texts = [0], max(_BAND_TEXTS, texts_needed(fpr))
    for edge in _BAND_EDGES:
        if min(np.count_nonzero((edges[-1] <= words) & (words < edge)), np.count_nonzero(words >= edge)) >= min_texts:
            edges.append(edge)
    band_logits, band_rates = [], []
    for shortest, longest in pairwise([*edges, math.inf]):
        inside = np.flatnonzero((shortest <= words) & (words < longest))
        inside = inside[np.argsort(-logits[inside], kind="stable")]
        band_weights = weights[inside]
        new_text = (
            band_weights @ band_weights / band_weights.sum()
        )  # 1 / the effective number of texts, in these weights
        band_logits.append(logits[inside])
        band_rates.append((np.cumsum(band_weights) - band_weights + new_text) / (band_weights.sum() + new_text))
    return Thresholds(edges[1:], band_logits, band_rates, origin)


def check_fpr(fpr: float) -> None:
    if not 0 < fpr < 1:
        raise UsageError(f"{option('fpr')} is a share between 0 and 1, such as 0.01 for 1%, not {fpr}.")


def texts_needed(fpr: float) -> int:
    return math.ceil(1 / fpr - 1 - 1e-9)


def rounded_up(rate: float) -> float:
    """The rate, rounded up to two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return round(math.ceil(rate / unit - 1e-9) * unit, 12)
