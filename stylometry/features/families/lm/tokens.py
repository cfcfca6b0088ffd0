"""What causal language models make of each token of a text. All values are in nats."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.pretrained import Pretrained, load

OF_ONE = ("surprisal", "entropy", "log_rank", "backward")
OF_PAIR = ("cross_entropy", "divergence")
_CONTEXT_SHARE = 4  # a later window opens with one part in this many that the one before has scored
_ROWS = 8  # tokens whose distributions are worked on together, so that they stay near the processor


def causal_models(names: Sequence[str]) -> list[Pretrained]:
    models = [load(name, "AutoModelForCausalLM") for name in names]
    if len(models) == 2 and not _share_tokens(*names):
        raise StylometryError(f"{names[0]} and {names[1]} split text differently. Pair two models with one tokenizer.")
    return models


@lru_cache
def _share_tokens(*names: str) -> bool:
    first, second = (load(name, "AutoModelForCausalLM").tokenizer.get_vocab() for name in names)
    return bool(first == second)


def token_measures(text: str, models: Sequence[Pretrained], window: int) -> np.ndarray:
    """float32 [measures, tokens after the first]: `OF_ONE` for each model, then `OF_PAIR` if there are two.

    Texts go through one at a time: padding would make a text's values depend on its neighbours.
    """
    import torch

    tokenizer = models[0].tokenizer
    ids = tokenizer(text, verbose=False)["input_ids"]
    # A model that was trained with an opening token needs it in every window.
    opens = bool(ids) and ids[0] == tokenizer.bos_token_id
    found = [torch.empty(len(OF_ONE) * len(models) + len(OF_PAIR) * (len(models) - 1), 0)]
    with torch.inference_mode():
        for start, first, stop in windows(len(ids), min(window, *(model.longest for model in models))):
            read = torch.tensor(ids[start:stop])
            if opens:
                read[0] = ids[0]
            logits = [model.network(read[None, :-1], use_cache=False).logits[0] for model in models]
            width = min(own.shape[1] for own in logits)  # some models pad their vocabulary
            for row in range(first - start - 1, len(read) - 1, _ROWS):
                rows = slice(row, row + _ROWS)
                found.append(_measures([own[rows, :width] for own in logits], read[:-1][rows], read[1:][rows]))
        values: np.ndarray = torch.cat(found, 1).numpy()
    return values


def windows(tokens: int, window: int) -> Iterator[tuple[int, int, int]]:
    """(start, first, stop): tokens `start` to `stop` are read, and those from `first` on are scored, each once."""
    start, first = 0, 1
    while first < tokens:
        stop = min(start + window, tokens)
        yield start, first, stop
        start, first = stop - window // _CONTEXT_SHARE, stop


def _measures(logits: Sequence[Any], before: Any, actual: Any) -> Any:
    """Backward cross-entropy is the surprisal, by the same distribution, of the token just read (BiScope)."""
    import torch

    logs = [own.log_softmax(1) for own in logits]
    chances = [own.exp() for own in logs]
    entropies = [-(chance * log).sum(1) for chance, log in zip(chances, logs, strict=True)]
    found = []
    for log, entropy in zip(logs, entropies, strict=True):
        chosen = log.gather(1, actual[:, None])
        ranks = 1 + (log > chosen).sum(1, dtype=torch.float32)
        found += [-chosen[:, 0], entropy, ranks.log(), -log.gather(1, before[:, None])[:, 0]]
    if len(logs) == 2:
        middle = (chances[0] + chances[1]) / 2
        divergence = -(middle * middle.clamp_min(1e-30).log()).sum(1) - (entropies[0] + entropies[1]) / 2
        found += [-(chances[0] * logs[1]).sum(1), divergence.clamp(0, math.log(2))]
    return torch.stack(found)
