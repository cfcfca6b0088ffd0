"""Measuring each token of a text with causal language models. All values are in nats."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.pretrained import Pretrained, load

MODEL_MEASURES = ("surprisal", "entropy", "log_rank", "backward")
PAIR_MEASURES = ("cross_entropy", "divergence")
_OVERLAP_DIVISOR = 4  # a window begins with the last quarter of the window before, as context
_ROWS = 8  # tokens whose distributions are processed together; few enough to stay in the CPU's cache


def causal_models(names: Sequence[str]) -> list[Pretrained]:
    """Load one language model, or two that have the same tokenizer."""
    models = [load(name, "AutoModelForCausalLM") for name in names]
    if len(models) == 2 and not _have_same_vocabulary(*names):
        raise StylometryError(f"{names[0]} and {names[1]} split text differently. Pair two models with one tokenizer.")
    return models


@lru_cache
def _have_same_vocabulary(*names: str) -> bool:
    first, second = (load(name, "AutoModelForCausalLM").tokenizer.get_vocab() for name in names)
    return bool(first == second)


def token_measures(text: str, models: Sequence[Pretrained], window: int) -> np.ndarray:
    """Measure every token after the first, as float32 [measures, tokens].

    The rows are `MODEL_MEASURES` for each model, and then `PAIR_MEASURES` if there are two. Texts are run one at a
    time, because padding would make a text's values depend on the other texts.
    """
    import torch

    tokenizer = models[0].tokenizer
    ids = tokenizer(text, verbose=False)["input_ids"]
    # A model that was trained with an opening token needs it in every window.
    has_bos = bool(ids) and ids[0] == tokenizer.bos_token_id
    measures = [torch.empty(len(MODEL_MEASURES) * len(models) + len(PAIR_MEASURES) * (len(models) - 1), 0)]
    with torch.inference_mode():
        for start, first, stop in _token_windows(len(ids), min(window, *(model.max_tokens for model in models))):
            window_ids = torch.tensor(ids[start:stop])
            if has_bos:
                window_ids[0] = ids[0]
            logits = [model.network(window_ids[None, :-1], use_cache=False).logits[0] for model in models]
            width = min(model_logits.shape[1] for model_logits in logits)  # some models pad their vocabulary
            for row in range(first - start - 1, len(window_ids) - 1, _ROWS):
                rows = slice(row, row + _ROWS)
                measures.append(
                    _measures(
                        [model_logits[rows, :width] for model_logits in logits],
                        window_ids[:-1][rows],
                        window_ids[1:][rows],
                    )
                )
        values: np.ndarray = torch.cat(measures, 1).numpy()
    return values


def _token_windows(tokens: int, window: int) -> Iterator[tuple[int, int, int]]:
    """Yield (start, first, stop): the model reads tokens `start` to `stop`, and scores those from `first` on."""
    start, first = 0, 1
    while first < tokens:
        stop = min(start + window, tokens)
        yield start, first, stop
        start, first = stop - window // _OVERLAP_DIVISOR, stop


def _measures(logits: Sequence[Any], before: Any, actual: Any) -> Any:
    """Measure some tokens. The backward cross-entropy (BiScope) is the surprisal of the token that was just read."""
    import torch

    logs = [model_logits.log_softmax(1) for model_logits in logits]
    probabilities = [model_logits.exp() for model_logits in logs]
    entropies = [-(p * log).sum(1) for p, log in zip(probabilities, logs, strict=True)]
    measures = []
    for log, entropy in zip(logs, entropies, strict=True):
        chosen = log.gather(1, actual[:, None])
        ranks = 1 + (log > chosen).sum(1, dtype=torch.float32)
        measures += [-chosen[:, 0], entropy, ranks.log(), -log.gather(1, before[:, None])[:, 0]]
    if len(logs) == 2:
        mixture = (probabilities[0] + probabilities[1]) / 2
        divergence = -(mixture * mixture.clamp_min(1e-30).log()).sum(1) - (entropies[0] + entropies[1]) / 2
        measures += [-(probabilities[0] * logs[1]).sum(1), divergence.clamp(0, math.log(2))]
    return torch.stack(measures)
