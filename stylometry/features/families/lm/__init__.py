"""The `lm` family: how predictable a text is to one or two pretrained causal language models."""

from collections.abc import Sequence

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.pretrained import check_settings, import_transformers, read_cached, write_cached
from stylometry.features.families.lm.tokens import MODEL_MEASURES, PAIR_MEASURES, causal_models, token_measures

DEFAULT_MODELS = ("distilbert/distilgpt2", "openai-community/gpt2")

_MEASURES = {
    "surprisal": ("surprisal of tokens to {}", "−ln p(token)"),
    "entropy": ("uncertainty of {}", "entropy of p"),
    "log_rank": ("rank of tokens among the guesses of {}", "ln rank of the token in p"),
    "backward": ("backward cross-entropy of {}", "−ln p(the token before)"),
    "cross_entropy": ("cross-entropy of the two language models", "−Σ p ln q"),
    "divergence": ("divergence of the two language models", "Jensen-Shannon divergence of p and q"),
}
_MOMENTS = ("mean", "variance", "skewness", "kurtosis")
_SERIES = {"": "the {}", "diff_": "the changes in the {}", "diff2_": "the second differences of the {}"}
_QUANTILES = {"min": "least", "median": "median", "max": "greatest"}
# The rows of `token_measures` that the Binoculars score is made from.
_SECOND_SURPRISAL = len(MODEL_MEASURES) + MODEL_MEASURES.index("surprisal")
_CROSS_ENTROPY = 2 * len(MODEL_MEASURES) + PAIR_MEASURES.index("cross_entropy")
_BINOCULARS = Column(
    "binoculars",
    "Binoculars score",
    "mean of −ln q(token) / mean of −Σ p ln q (Hans et al., 2024)",
    "0 or more",
    min_words=50,
)


class Lm(Family):
    """Summarises the language models' measures of each token.

    `models` are one or two names or folders. In a pair, the first is Binoculars' observer and the second is its
    performer. `measures` limits the columns. `window` is in tokens. `cache` keeps the measures on disk.
    """

    name = "lm"
    words_per_second = 500
    summary = (
        "Each token under a pretrained causal language model p, and a second one q, in nats: moments of the values, "
        "and of their first and second differences. Needs the lm extra."
    )

    def __init__(
        self,
        models: Sequence[str] | str = DEFAULT_MODELS,
        measures: Sequence[str] = (*MODEL_MEASURES, *PAIR_MEASURES),
        window: int = 512,
        cache: bool = False,
    ) -> None:
        self.models = [models] if isinstance(models, str) else list(models)
        self.window, self.cache = window, cache
        check_settings(self.name, self.models, window)
        if len(self.models) not in (1, 2):
            raise StylometryError("lm.models must list one language model, or two with the same tokenizer.")
        if unknown := sorted(set(measures) - set(_MEASURES)):
            raise StylometryError(f"The family lm has no measure {unknown[0]!r}. Choose from: {', '.join(_MEASURES)}.")
        self._paired = len(self.models) == 2
        rows = [("", name) for name in MODEL_MEASURES]
        if self._paired:
            rows += [("second_", name) for name in MODEL_MEASURES] + [("", name) for name in PAIR_MEASURES]
        self._rows = {row: pair for row, pair in enumerate(rows) if pair[1] in measures}

    @property
    def columns(self) -> Sequence[Column]:
        columns = [column for prefix, name in self._rows.values() for column in _measure_columns(prefix, name)]
        return [*columns, _BINOCULARS] if self._paired else columns

    def require(self) -> None:
        import_transformers()

    def dense(self, batch: Batch) -> np.ndarray:
        values = np.full((len(batch), len(self.columns)), np.nan)
        for row, text in zip(values, batch.tokens.strings(), strict=True):
            tokens = self.measure_tokens(text).astype(np.float64)
            if tokens.shape[1]:
                summary = summaries(tokens[list(self._rows)]).ravel()
                row[: len(summary)] = summary
                if self._paired:
                    row[-1] = tokens[_SECOND_SURPRISAL].mean() / tokens[_CROSS_ENTROPY].mean()
        return values

    def measure_tokens(self, text: str) -> np.ndarray:
        """Return `token_measures` for the text, from the cache if it is on."""
        if not self.cache:
            return token_measures(text, causal_models(self.models), self.window)
        values = read_cached(self, self.models, self.window, text)
        if values is None:
            models = causal_models(self.models)
            values = token_measures(text, models, self.window)
            write_cached(self, self.models, self.window, text, values)
            # Each model of a pair gives the same values alone, if both have the same window and vocabulary size.
            if self._paired and len({(model.max_tokens, model.network.config.vocab_size) for model in models}) == 1:
                for name, model_values in zip(self.models, np.split(values[: 2 * len(MODEL_MEASURES)], 2), strict=True):
                    write_cached(self, [name], self.window, text, model_values)
        return values


def summaries(series: np.ndarray) -> np.ndarray:
    """Summarise [series, tokens] as [series, summaries], in the order of the columns."""
    moments = [_moments(np.diff(series, order)) for order in range(len(_SERIES))]
    return np.vstack([*moments, np.quantile(series, [0, 0.5, 1], axis=1)]).T


def _moments(series: np.ndarray) -> np.ndarray:
    """Return the population moments of each series, in the order of `_MOMENTS`. The kurtosis is excess kurtosis."""
    mean = variance = skewness = kurtosis = np.full(len(series), np.nan)
    if series.shape[1]:
        mean = series.mean(axis=1)
    if series.shape[1] > 1:
        deviations = series - mean[:, None]
        variance = (deviations**2).mean(axis=1)
        positive_variance = np.where(variance > 0, variance, np.nan)
        skewness = (deviations**3).mean(axis=1) / positive_variance**1.5
        kurtosis = (deviations**4).mean(axis=1) / positive_variance**2 - 3
    return np.array([mean, variance, skewness, kurtosis])


def _measure_columns(prefix: str, name: str) -> list[Column]:
    what, formula = _MEASURES[name]
    what = what.format("the second language model" if prefix else "the language model")
    formula = formula.replace(" p", " q") if prefix else formula
    meanings = {
        f"{series}{moment}": f"{moment} of {phrase.format(what)}"
        for series, phrase in _SERIES.items()
        for moment in _MOMENTS
    }
    meanings |= {key: f"{word} {what}" for key, word in _QUANTILES.items()}
    return [Column(f"{prefix}{name}_{key}", meaning, formula, "any", min_words=50) for key, meaning in meanings.items()]
