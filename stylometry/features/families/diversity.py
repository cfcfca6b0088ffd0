"""The `diversity` family: how varied the vocabulary is. Words are compared in lower case."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylometry.errors import UsageError
from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.counting import previous_uses, ratio, stack_columns
from stylometry.runtime.jit import kernel

# Both as in McCarthy and Jarvis (2010).
_MTLD_PERCENT = 72
_HDD_DRAWS = 42


class _Spectrum(NamedTuple):
    """Sums over each text's frequency spectrum, where Vk is the number of different words that are used k times."""

    different: np.ndarray  # V
    once: np.ndarray  # V1
    twice: np.ndarray  # V2
    squares: np.ndarray  # Σ k² Vk
    hdd: np.ndarray


class Diversity(Family):
    """`window` is the number of words in a window of MATTR and in a segment of MSTTR."""

    name = "diversity"
    summary = "Richness of vocabulary. N is the number of words, V of different words, and Vk of those used k times."

    def __init__(self, window: int = 50) -> None:
        if isinstance(window, bool) or not isinstance(window, int | np.integer) or window < 1:
            raise UsageError(f"The diversity window must be a whole number of words, 1 or more, not {window!r}.")
        self.window = int(window)

    @property
    def columns(self) -> Sequence[Column]:
        window = self.window
        return (
            Column("ttr", "share of different words (type-token ratio)", "V / N", min_words=50, kind="share"),
            Column(
                "mattr",
                f"variety of words within any {window} in a row (MATTR)",
                f"mean of V / N over every window of {window} words",
                min_words=window,
            ),
            Column(
                "msttr",
                f"variety of words within each block of {window} (MSTTR)",
                f"mean of V / N over whole segments of {window} words",
                min_words=window,
            ),
            Column(
                "mtld",
                "length of text over which the words stay varied (MTLD)",
                "N / factors, where a factor closes at V / N ≤ 0.72; mean of both directions",
                "1 or more",
                "words",
                min_words=100,
            ),
            Column(
                "hdd",
                "variety of words in a random sample of the text (HD-D)",
                f"expected V / N of {_HDD_DRAWS} words drawn without replacement",
                min_words=50,
            ),
            Column(
                "yule_k", "repetitiveness of words (Yule's K)", "10⁴ (Σ k² Vk − N) / N²", "0 to 10,000", min_words=100
            ),
            Column(
                "simpson_d",
                "chance that two words picked at random are the same (Simpson's D)",
                "Σ k (k − 1) Vk / (N (N − 1))",
                min_words=100,
            ),
            Column(
                "honore_r",
                "richness in words used once (Honoré's R)",
                "100 ln N / (1 − V1 / V)",
                "0 or more",
                min_words=100,
            ),
            Column(
                "sichel_s",
                "share of the vocabulary used exactly twice (Sichel's S)",
                "V2 / V",
                min_words=100,
                kind="share",
            ),
            Column("maas", "narrowness of the vocabulary (Maas)", "(ln N − ln V) / ln² N", "0 to 1.45", min_words=100),
            Column("hapax", "share of words that occur only once", "V1 / N", min_words=50, kind="share"),
        )

    def dense(self, batch: Batch) -> np.ndarray:
        ids, starts, types = batch.tokens.word_ids, batch.tokens.word_starts, len(batch.tokens.type_hashes)
        words = np.diff(starts).astype(np.float64)
        log_words = np.log(np.maximum(words, 1))
        spectrum = _Spectrum(*np.zeros((len(_Spectrum._fields), len(words))))
        _fill_spectrum(ids, starts, types, int(words.max(initial=0)), spectrum)
        different, once, squares = spectrum.different, spectrum.once, spectrum.squares
        previous = previous_uses(ids, types)
        mattr, msttr = _windowed_ttr(previous, starts, self.window)
        backwards = _mtld(previous_uses(ids[::-1].copy(), types), len(ids) - starts[::-1])[::-1]
        measures = {
            "ttr": ratio(different, words),
            "mattr": mattr,
            "msttr": msttr,
            "mtld": (_mtld(previous, starts) + backwards) / 2,
            "hdd": spectrum.hdd,
            "yule_k": ratio(1e4 * (squares - words), np.where(words > 1, words**2, 0)),
            "simpson_d": ratio(squares - words, words * (words - 1)),
            "honore_r": ratio(100 * log_words * different, different - once),
            "sichel_s": ratio(spectrum.twice, different),
            "maas": ratio(log_words - np.log(np.maximum(different, 1)), log_words**2),
            "hapax": ratio(once, words),
        }
        return stack_columns(measures, self.columns)


@kernel
def _fill_spectrum(ids: np.ndarray, starts: np.ndarray, types: int, longest: int, result: _Spectrum) -> None:
    """Fill `result`, which starts as zeros. HD-D follows McCarthy and Jarvis (2007)."""
    uses = np.zeros(types, np.int32)
    v = np.zeros(longest + 1, np.int64)  # v[k] is Vk
    for text in range(len(starts) - 1):
        words = ids[starts[text] : starts[text + 1]]
        n, max_uses = len(words), 0
        for i in range(n):
            uses[words[i]] += 1
        for i in range(n):
            k = uses[words[i]]  # 0 from a word's second use on, and v[0] is never read
            uses[words[i]] = 0
            v[k] += 1
            max_uses = max(max_uses, k)
        result.once[text] = v[1] if max_uses >= 1 else 0
        result.twice[text] = v[2] if max_uses >= 2 else 0
        miss_probability, expected_types = 1.0, 0.0  # the first is that no draw hits a word that is used k times
        for k in range(1, max_uses + 1):
            miss_probability *= max(n - k + 1 - _HDD_DRAWS, 0) / (n - k + 1)
            expected_types += v[k] * (1 - miss_probability)
            result.different[text] += v[k]
            result.squares[text] += v[k] * k * k
            v[k] = 0
        result.hdd[text] = min(expected_types / _HDD_DRAWS, 1.0) if n >= _HDD_DRAWS else np.nan


@kernel
def _windowed_ttr(previous: np.ndarray, starts: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """MATTR (Covington and McFall 2010) and MSTTR (Johnson 1944).

    A word adds a type to each window that holds it but not its previous use.
    """
    mattr, msttr = np.full(len(starts) - 1, np.nan), np.full(len(starts) - 1, np.nan)
    for text in range(len(starts) - 1):
        first, stop = starts[text], starts[text + 1]
        if stop - first < window:
            continue
        window_types = 0
        for i in range(first, stop):
            window_types += max(min(i, stop - window) - max(previous[i], i - window, first - 1), 0)
        mattr[text] = window_types / (window * (stop - first - window + 1))
        segments, segment_types = (stop - first) // window, 0
        for segment in range(segments):
            begin = first + segment * window
            for i in range(begin, begin + window):
                segment_types += previous[i] < begin
        msttr[text] = segment_types / (window * segments)
    return mattr, msttr


@kernel
def _mtld(previous: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """MTLD in one direction (McCarthy and Jarvis 2010). What is left at the end counts as part of a factor."""
    mtld = np.full(len(starts) - 1, np.nan)
    for text in range(len(starts) - 1):
        begin, stop = starts[text], starts[text + 1]
        factors, different = 0.0, 0
        for i in range(starts[text], stop):
            different += previous[i] < begin
            if 100 * different <= _MTLD_PERCENT * (i + 1 - begin):
                factors, different, begin = factors + 1, 0, i + 1
        if begin < stop:
            factors += (1 - different / (stop - begin)) / (1 - _MTLD_PERCENT / 100)
        if factors > 0:
            mtld[text] = (stop - starts[text]) / factors
    return mtld
