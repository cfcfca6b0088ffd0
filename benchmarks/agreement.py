"""Compare our values with those of LexicalRichness and TextDescriptives, on the same tokens.

    python benchmarks/agreement.py DATA... [--texts 300]

It needs the `peers` dependency group. It prints a Markdown table, and fails if a measure with the same definition
differs on any text.
"""

import argparse
import random
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import spacy
import textdescriptives
from lexicalrichness import LexicalRichness
from spacy.tokens import Doc

import stylometry
from stylometry.features.families.shape.spelling import LONGEST_WORD
from stylometry.syntax.spacy.parser import SpacyParser
from stylometry.text.tokenizer import tokenize
from stylometry.text.tokens import counts_as_word

TOLERANCE = 1e-9
WINDOW = 50
SHORTEST = WINDOW + 1  # LexicalRichness raises an error below this

SYLLABLES = "They count hyphenation points, we count runs of vowels"
ARCS = "They average over sentences, with punctuation and roots; we average over arcs between words"
TAGS = "They take spaCy's coarse tag; we map it from the fine tag and the relation"
# Our column, their name, and how the definitions differ.
ON_OUR_TOKENS = (
    ("shape.words", "n_tokens", ""),
    ("shape.sentences", "n_sentences", ""),
    ("diversity.ttr", "proportion_unique_tokens", ""),
    ("shape.word_length_mean", "token_length_mean", ""),
    ("shape.word_length_spread", "token_length_std", ""),
    ("shape.sentence_length_mean", "sentence_length_mean", ""),
    ("shape.sentence_length_spread", "sentence_length_std", ""),
    *((f"shape.{name}", name, "") for name in ("automated_readability_index", "coleman_liau_index", "lix", "rix")),
    ("shape.syllables_mean", "syllables_per_token_mean", SYLLABLES),
    *(
        (f"shape.{name}", name, "Syllables, as above")
        for name in ("flesch_reading_ease", "flesch_kincaid_grade", "gunning_fog", "smog")
    ),
)
ON_ONE_PARSE = (
    ("dependency.distance_mean", "dependency_distance_mean", ARCS),
    ("dependency.adjacent", "prop_adjacent_dependency_relation_mean", "As above"),
    ("pos.noun", "pos_prop_NOUN", TAGS),
    *(
        (f"pos.{tag.lower()}", f"pos_prop_{tag}", "As above")
        for tag in (
            "ADJ",
            "ADP",
            "ADV",
            "AUX",
            "CCONJ",
            "DET",
            "NUM",
            "PART",
            "PRON",
            "PROPN",
            "PUNCT",
            "SCONJ",
            "VERB",
        )
    ),
)


@dataclass(frozen=True)
class Comparison:
    ours: pd.Series
    peer: str
    theirs: pd.Series
    difference: str = ""  # in the definitions

    def both(self) -> pd.DataFrame:
        """The texts for which both give a value."""
        return pd.DataFrame({"ours": self.ours, "theirs": self.theirs}).dropna()

    def equal(self) -> np.ndarray:
        return np.isclose(*self.both().to_numpy().T, rtol=TOLERANCE, atol=TOLERANCE)

    def row(self) -> str:
        both = self.both()
        cells = (
            f"`{self.ours.name}`",
            self.peer,
            f"{self.equal().sum()} of {len(both)}",
            f"{both.ours.corr(both.theirs, method='spearman'):.3f}",
            f"{(both.ours - both.theirs).median():+.2g}" if self.difference else "",
            self.difference,
        )
        return f"| {' | '.join(cells)} |"


def our_sentences(text: str) -> list[list[str]]:
    """The words of each sentence, in lower case."""
    tokens = tokenize([text])
    is_word = counts_as_word(tokens.kind)
    sentences = [
        [tokens.string(i, i + 1, lower=True) for i in range(first, stop) if is_word[i]]
        for first, stop in pairwise(tokens.sentence_starts)
    ]
    return [words for words in sentences if words]


def richness(words: list[str]) -> dict[str, float]:
    peer = LexicalRichness(words, preprocessor=None, tokenizer=None)
    return {
        "ttr": peer.ttr,
        "mattr": peer.mattr(WINDOW),
        # Asked to discard a partial last segment, it discards a whole one too.
        "msttr": peer.msttr(WINDOW, discard=len(words) % WINDOW > 0),
        "mtld": peer.mtld(),
        "hdd": peer.hdd(),
        "yule_k": peer.yulek,
        "simpson_d": peer.simpsond,
        "maas": peer.Maas,
    }


def beside_lexicalrichness(texts: Sequence[str], ours: pd.DataFrame) -> Iterator[Comparison]:
    words = [[word for sentence in our_sentences(text) for word in sentence] for text in texts]
    began = time.process_time()
    theirs = pd.DataFrame([richness(some) for some in words])
    their_time, began = time.process_time() - began, time.process_time()
    stylometry.extract(texts, families=["diversity"])
    our_time, total = time.process_time() - began, sum(map(len, words))
    print(
        f"Diversity of {total:,} words, in words per CPU second: ours {total / our_time:,.0f} with tokenising, "
        f"LexicalRichness {total / their_time:,.0f} without.",
        file=sys.stderr,
    )
    for name in theirs:
        yield Comparison(ours[f"diversity.{name}"], "LexicalRichness", theirs[name])


def beside_textdescriptives(texts: Sequence[str], ours: pd.DataFrame) -> Iterator[Comparison]:
    nlp = spacy.load(SpacyParser().folder, exclude=["ner", "lemmatizer"])
    for component in ("descriptive_stats", "readability", "dependency_distance", "pos_proportions"):
        nlp.add_pipe(f"textdescriptives/{component}")

    def same_tokens(text: str) -> Doc:
        # It would drop a word with a straight apostrophe, and we count no word as longer than LONGEST_WORD.
        pairs = [(w.replace("'", "’")[:LONGEST_WORD], i == 0) for s in our_sentences(text) for i, w in enumerate(s)]
        return Doc(nlp.vocab, words=[word for word, _ in pairs], sent_starts=[opens for _, opens in pairs])

    theirs = textdescriptives.extract_df(map(same_tokens, texts), metrics=["descriptive_stats", "readability"])
    for column, name, difference in ON_OUR_TOKENS:
        yield Comparison(ours[column], "TextDescriptives", theirs[name], difference)

    docs = list(nlp.pipe((" ".join(text.split()) for text in texts), batch_size=16))
    parsed = stylometry.extract(docs, families=["pos", "dependency"])
    theirs = textdescriptives.extract_df(docs, metrics=["dependency_distance", "pos_proportions"])
    for column, name, difference in ON_ONE_PARSE:
        yield Comparison(parsed[column], "TextDescriptives", theirs[name], difference)


def beside_zlib(texts: Sequence[str], ours: pd.DataFrame) -> Comparison:
    data = [text.lower().replace("\n", " ").encode() for text in tokenize(texts).strings()]
    theirs = pd.Series([len(zlib.compress(some, wbits=-15)) / len(some) for some in data])
    return Comparison(ours["entropy.compression_ratio"], "zlib", theirs, "Ours is an estimate, made for speed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+", help="files or folders of texts")
    parser.add_argument("--texts", type=int, default=300, help="how many to draw")
    arguments = parser.parse_args()

    texts = [record.text for record in stylometry.read(arguments.data) if record.text]
    random.Random(0).shuffle(texts)
    words = stylometry.extract(texts[: 3 * arguments.texts], families=["shape"])["shape.words"]
    texts = [text for text, count in zip(texts, words, strict=False) if count >= SHORTEST][: arguments.texts]
    ours = stylometry.extract(texts, families=["shape", "diversity", "entropy"])
    comparisons = [
        *beside_lexicalrichness(texts, ours),
        *beside_textdescriptives(texts, ours),
        beside_zlib(texts, ours),
    ]

    print("| Column | Peer | Equal on | Rank correlation | Median of ours − theirs | How the definitions differ |")
    print("|---|---|---|---|---|---|")
    print("\n".join(comparison.row() for comparison in comparisons))
    faults = [str(c.ours.name) for c in comparisons if not c.difference and not c.equal().all()]
    if faults:
        print(f"Same definition, different values: {', '.join(faults)}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
