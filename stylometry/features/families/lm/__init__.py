"""The `lm` family: how a pretrained causal language model, or a pair of them, takes a text."""

from collections.abc import Sequence

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.pretrained import check_settings, identity, import_transformers, recall, remember
from stylometry.features.families.lm.tokens import OF_ONE, OF_PAIR, causal_models, token_measures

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
_BINOCULARS = Column(
    "binoculars",
    "Binoculars score",
    "mean of −ln q(token) / mean of −Σ p ln q (Hans et al., 2024)",
    "0 or more",
    min_words=50,
)


class Lm(Family):
    """`models` are one or two names or folders; of a pair, the first is Binoculars' observer and the second its
    performer. `measures` limits the columns. `window` is in tokens. With `cache`, values are kept on disk.
    """

    name = "lm"
    summary = (
        "Each token under a pretrained causal language model p, and a second one q, in nats: moments of the values, "
        "and of their first and second differences. Needs the lm extra."
    )

    def __init__(
        self,
        models: Sequence[str] = DEFAULT_MODELS,
        measures: Sequence[str] = (*OF_ONE, *OF_PAIR),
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
        rows = [("", name) for name in OF_ONE]
        if self._paired:
            rows += [("second_", name) for name in OF_ONE] + [("", name) for name in OF_PAIR]
        self._rows = {row: pair for row, pair in enumerate(rows) if pair[1] in measures}

    @property
    def columns(self) -> Sequence[Column]:
        each = [column for prefix, name in self._rows.values() for column in _described(prefix, name)]
        return [*each, _BINOCULARS] if self._paired else each

    def require(self) -> None:
        import_transformers()

    def dense(self, batch: Batch) -> np.ndarray:
        values = np.full((len(batch), len(self.columns)), np.nan)
        for row, text in zip(values, batch.tokens.strings(), strict=True):
            tokens = self.of_tokens(text).astype(np.float64)
            if tokens.shape[1]:
                found = summaries(tokens[list(self._rows)]).ravel()
                row[: len(found)] = found
                if self._paired:
                    row[-1] = tokens[len(OF_ONE)].mean() / tokens[2 * len(OF_ONE)].mean()
        return values

    def of_tokens(self, text: str) -> np.ndarray:
        """As `token_measures`."""
        if not self.cache:
            return token_measures(text, causal_models(self.models), self.window)
        names = list(map(identity, self.models))
        values = recall(self.name, names, self.window, text)
        if values is None:
            models = causal_models(self.models)
            values = token_measures(text, models, self.window)
            remember(values, self.name, names, self.window, text)
            # What a pair has worked out also serves a recipe with one of the two, if it would read the same.
            if self._paired and len({(own.longest, own.network.config.vocab_size) for own in models}) == 1:
                for name, own in zip(names, np.split(values[: 2 * len(OF_ONE)], 2), strict=True):
                    remember(own, self.name, [name], self.window, text)
        return values


def summaries(series: np.ndarray) -> np.ndarray:
    """[series, summaries] in the order of their columns, from [series, tokens]."""
    found = [_moments(np.diff(series, order)) for order in range(len(_SERIES))]
    return np.vstack([*found, np.quantile(series, [0, 0.5, 1], axis=1)]).T


def _moments(series: np.ndarray) -> np.ndarray:
    """Of the population; the kurtosis is the excess over a normal distribution's."""
    found = np.full((len(_MOMENTS), len(series)), np.nan)
    if series.shape[1]:
        found[0] = series.mean(axis=1)
    if series.shape[1] > 1:
        off = series - found[0, :, None]
        found[1] = (off**2).mean(axis=1)
        variance = np.where(found[1] > 0, found[1], np.nan)
        found[2], found[3] = (off**3).mean(axis=1) / variance**1.5, (off**4).mean(axis=1) / variance**2 - 3
    return found


def _described(prefix: str, name: str) -> list[Column]:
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
