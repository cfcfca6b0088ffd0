"""The kernels of the fitted families against naive twins."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from stylometry.features.core.base import Batch
from stylometry.features.core.trajectory import trajectory, trajectory_columns
from stylometry.features.core.windows import equal_windows
from stylometry.features.families.correlation import Correlation
from stylometry.features.families.ngrams import Ngrams
from stylometry.features.families.passages import Passages
from stylometry.features.families.surprisal import Surprisal
from stylometry.features.terms.blocks import Block
from stylometry.text.tokenizer import tokenize

RNG = random.Random(0)
LABELS = np.arange(60) % 2
TEXTS = [
    " ".join(RNG.choices("ab cd ef gh ij kl".split(), [6, 5, 4, 3, 2, 1][:: 1 - 2 * label], k=30)) for label in LABELS
]


def batch_of(texts):
    return Batch(texts, tokenize(texts))


def grams(text, lengths):
    words = text.split()
    return [tuple(words[i : i + n]) for n in lengths for i in range(len(words) - n + 1)]


def learned(family, texts=TEXTS, weights=None):
    batches = [batch_of(texts[:25]), batch_of(texts[25:])]
    family.fit(batches)
    family.fit_supervised(batches, LABELS, np.ones(60) if weights is None else weights)
    return family


def test_a_block_is_scikit_learns_tf_idf():
    block = Block(Ngrams(), "word", (1, 3))
    block.fit([batch_of(TEXTS[:25]), batch_of(TEXTS[25:])])
    twin = TfidfVectorizer(ngram_range=(1, 3), min_df=2, sublinear_tf=True).fit(TEXTS)
    assert sorted(block.vocabulary.names) == list(twin.get_feature_names_out())
    texts = [*TEXTS[:5], "", "unknown ab words", "ab " * 100]
    order = [twin.vocabulary_[name] for name in block.vocabulary.names]
    assert block.transform(batch_of(texts)).toarray() == pytest.approx(
        twin.transform(texts).toarray()[:, order], abs=1e-6
    )


def test_pruning_keeps_the_terms_of_most_texts():
    block = Block(Ngrams(), "word", (1, 2), terms=20)
    block.fit([batch_of(TEXTS)])
    holders = Counter(" ".join(gram) for text in TEXTS for gram in set(grams(text, (1, 2))))
    assert [holders[name] for name in block.vocabulary.names] == [count for _, count in holders.most_common(20)]


def test_correlation_sums_each_terms_phi():
    family = learned(Correlation(orders=(1, 2)))
    held = [set(grams(text, (1, 2))) for text in TEXTS]
    holders = Counter(gram for own in held for gram in own)
    phi = {gram: np.corrcoef([gram in own for own in held], LABELS)[0, 1] for gram, n in holders.items() if 2 <= n < 60}
    totals = np.array([sum(phi.get(gram, 0) for gram in grams(text, (1, 2))) / 30 for text in TEXTS])
    assert family.dense(batch_of(TEXTS))[:, 0] == pytest.approx(totals - totals.mean(), abs=2e-3)


def test_surprisal_is_that_of_an_interpolated_model():
    prior, family = 3.0, learned(Surprisal({"word": {"order": 3, "terms": 1000}}, prior=3.0))
    known = {gram for gram, n in Counter(g for text in TEXTS for g in set(grams(text, (1, 2, 3)))).items() if n >= 2}
    words = [*TEXTS[0].split(), "unknown", "ab", "kl", "kl", "ab"]
    for side, found in enumerate(family.of_tokens(batch_of([" ".join(words)]), "word")):
        counts = Counter(gram for text in TEXTS[side::2] for gram in grams(text, (1, 2, 3)) if gram in known)
        counts[()] = 30 * 30

        def probability(gram, counts=counts):
            if not gram:
                return 1 / 7
            seen = counts[gram[:-1]] + prior
            rest = seen - sum(n for other, n in counts.items() if other and other[:-1] == gram[:-1])
            return (counts[gram] + rest * probability(gram[1:])) / seen

        expected = [-np.log(probability(tuple(words[max(i - 2, 0) : i + 1]))) for i in range(len(words))]
        assert found == pytest.approx(expected, abs=0.04)  # the tables keep 1/32 of a nat


@pytest.mark.parametrize("family", [Correlation, Surprisal, Passages])
def test_a_text_of_weight_zero_teaches_nothing(family):
    weights = np.repeat([0.0, 1.0], [10, 50])
    swapped = [TEXTS[i ^ 1] for i in range(10)] + TEXTS[10:]
    one, other = (learned(family(), texts, weights).dense(batch_of(TEXTS)) for texts in (TEXTS, swapped))
    assert one == pytest.approx(other, nan_ok=True)


def naive_trajectory(steps, width):
    n, quarter = len(steps), len(steps) // 4
    means = np.convolve(steps, np.ones(width) / width, "valid")
    sure = np.sign(means[np.abs(means) > steps.std() / np.sqrt(width)])
    cuts = range(width // 2, n - width // 2 + 1)
    changes = {i: (steps[i:].mean() - steps[:i].mean()) * np.sqrt(i * (n - i) / n) for i in cuts}
    cut = max(changes, key=lambda i: abs(changes[i]))
    opening, closing = steps[:quarter].mean(), steps[-quarter:].mean()
    return {
        **{"level": steps.mean(), "spread": steps.std(), "slope": np.polyfit(range(n), steps, 1)[0] * (n - 1)},
        **{"opening": opening, "closing": closing, "shift": closing - opening},
        **{"lowest": means.min(), "highest": means.max(), "above": (means > 0).mean()},
        **{"switches": np.count_nonzero(np.diff(sure)), "change_point": cut / n, "change": changes[cut]},
        **{"before": steps[:cut].mean(), "after": steps[cut:].mean()},
    }


def test_the_trajectory_of_a_sum_agrees_with_its_naive_twin():
    steps, starts = np.random.default_rng(0).normal(size=400), np.array([0, 0, 1, 40, 150, 400])
    found = trajectory(steps, starts, 8)
    assert np.isnan(found[0]).all()
    assert np.isnan(found[1, 1:]).all()
    for row, (a, b) in zip(found[2:], pairwise(starts[2:]), strict=True):
        expected = naive_trajectory(steps[a:b], 8)
        assert row == pytest.approx([expected[column.name] for column in trajectory_columns("", "")])


def test_windows_are_even_end_with_sentences_and_lose_nothing(make_text):
    texts = ["", make_text("human", sentences=60), "Short.", "word " * 1000]
    parts, owner = equal_windows(batch_of(texts), 300)
    words = np.diff(parts.tokens.word_starts)
    assert ["".join(np.array(parts.texts)[owner == i]) for i in range(4)] == texts
    assert words[owner == 3].tolist() == [250] * 4
    assert all(text.endswith(".") for text in np.array(parts.tokens.strings())[owner == 1])
    assert 200 < words[owner == 1].min() <= words.max() < 340
