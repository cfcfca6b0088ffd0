import random

import numpy as np

from stylometry.features.core.base import Batch
from stylometry.features.core.windows import equal_windows, sentences
from stylometry.features.families.ngrams import Ngrams
from stylometry.text.tokenizer import tokenize


def batch_of(*texts):
    return Batch(texts, tokenize(texts))


def keeping(common):
    family = Ngrams(common)
    family.fit([batch_of("the cat of the dog of the")])
    return family


def test_the_masked_view_masks_all_but_the_commonest_tokens():
    stream = keeping(2).stream(batch_of("The walking of Paris talking 42"), "masked")
    assert stream.name(0, 6) == "the …ng of A…is …ng <number>"
    assert stream.symbols[1] == stream.symbols[4] != stream.symbols[3]
    assert stream.span(1, 3) == (4, 14)


def test_common_words_reach_across_other_words_but_not_across_texts():
    stream = keeping(4).stream(
        batch_of("The long road of stones, the end", "", "no small words", "of it"), "common_words"
    )
    assert stream.starts.tolist() == [0, 4, 4, 4, 5]
    assert stream.name(0, 4) == "the … of … , … the"
    assert stream.span(1, 3) == (14, 24)


def test_repetition_tells_new_words_from_repeated_words_and_pairs():
    stream = keeping(4).stream(batch_of("the road to Rome the road Rome", "the road"), "repetition")
    assert stream.name(0, 9) == "the … … A… the′ …″ A…′ the …"
    names = [stream.name(t, t + 1) for t in range(9)]
    assert len(set(zip(names, stream.symbols.tolist(), strict=True))) == len(set(names)) == len(set(stream.symbols))


def test_repetition_against_a_naive_twin_in_texts_longer_than_their_memory():
    rng = random.Random(0)
    texts = [[f"w{int(rng.paretovariate(0.4))}x" for _ in range(size)] for size in (3000, 0, 1, 40, 1500)]
    expected = []
    for words in texts:
        for t, word in enumerate(words):
            recent = words[max(t - 600, 0) : t]
            pair = t > 0 and (words[t - 1], word) in zip(recent, recent[1:], strict=False)
            expected.append("…" + ("", "′", "″")[(word in recent) + pair])
    stream = keeping(4).stream(batch_of(*map(" ".join, texts)), "repetition")
    assert stream.name(0, len(expected)).split() == expected


def test_a_sentence_repeats_those_before_it_but_a_window_starts_afresh():
    family, batch = keeping(4), batch_of("Rain fell hard. Rain fell again.")
    whole = family.stream(batch, "repetition").symbols
    assert np.array_equal(family.stream(sentences(batch), "repetition").symbols, whole)
    assert family.stream(equal_windows(batch, 3)[0], "repetition").name(4, 8) == "A… … … ."
