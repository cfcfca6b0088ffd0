"""Loading spaCy with the fast settings, and running it over pieces of text."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stylometry.syntax.assemble import annotations_of
from stylometry.syntax.parses import BEGIN, END, LEMMA, WIDTH, Parse, read_docs
from stylometry.syntax.spacy.locate import damaged
from stylometry.syntax.spacy.pieces import Cut, for_spacy, offsets_in
from stylometry.syntax.trees.penn import joined

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# About a dozen essays. Smaller batches pay spaCy's overhead too often, larger ones fall out of the processor's cache.
BATCH_CHARACTERS = 20_000
# spaCy never forgets a word. After this many new strings (some 40 MB) the pipeline is loaded afresh, in half a second.
MOST_NEW_STRINGS = 100_000
_UNUSED = ["ner", "senter"]
_FOR_LEMMAS = ["attribute_ruler", "lemmatizer"]

_loaded: dict[tuple[Path, bool], tuple["Language", int]] = {}


def load_pipeline(folder: Path, lemmas: bool) -> "Language":
    """This process's copy of the pipeline."""
    nlp, strings = _loaded.get((folder, lemmas), (None, 0))
    if nlp is not None:
        if len(nlp.vocab.strings) <= strings + MOST_NEW_STRINGS:
            return nlp
        del nlp
        _loaded.pop((folder, lemmas), None)
        gc.collect()  # its layers are in cycles, and so old that Python may never look at them again
    import spacy
    from thinc.api import get_current_ops, set_current_ops

    from stylometry.syntax.spacy.batch_invariant_ops import SteadyOps

    # Layers keep the ops that they were made under, so the host program's setting can be put back at once.
    theirs = get_current_ops()
    set_current_ops(SteadyOps())
    try:
        nlp = spacy.load(folder, exclude=_UNUSED if lemmas else _UNUSED + _FOR_LEMMAS)
    except Exception as error:  # a damaged file fails in whichever library reads it
        raise damaged(folder, error) from error
    finally:
        set_current_ops(theirs)
    _loaded[folder, lemmas] = nlp, len(nlp.vocab.strings)
    return nlp


def probe_annotations(nlp: "Language") -> frozenset[str]:
    """What the pipeline sets, found by trying it: components declare too little."""
    return annotations_of([nlp("She reads the letters.")])


def parse_texts(nlp: "Language", cuts: Sequence[Cut], *, lemmas: bool) -> list[Parse]:
    """One parse for each text. No more than a batch of `Doc`s exists at a time."""
    pieces = [(number, begin, cut.text[begin:end]) for number, cut in enumerate(cuts) for begin, end in cut.pieces]
    parts: list[list[Parse]] = [[] for _ in cuts]
    # With more threads the sums come out in another order, and the workers fight over the cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        for batch in _batches(pieces):
            fed = [for_spacy(piece) for _, _, piece in batch]
            parses = read_docs(annotate(nlp, fed), lemmas=lemmas)
            for (number, begin, piece), seen, parse in zip(batch, fed, parses, strict=True):
                offsets = parse.table[:, BEGIN : END + 1]
                offsets[:] = begin + (offsets if len(seen) == len(piece) else offsets_in(piece, offsets))
                parts[number].append(parse)
    return [_joined(parses) for parses in parts]


def annotate(nlp: "Language", texts: Sequence[str]) -> list["Doc"]:
    """Run the pipeline over `texts` as one batch."""
    from stylometry.syntax.spacy.batch_invariant_ops import batch_of

    docs = [nlp.make_doc(text) for text in texts]
    # spaCy's parser sorts a batch by length, and works through a quarter of `batch_size` at a time.
    order = sorted(range(len(docs)), key=lambda number: len(docs[number]))
    with batch_of([len(docs[number]) for number in order]):
        done = list(nlp.pipe([docs[number] for number in order], batch_size=4 * len(docs)))
    # The parser leaves its activations in a cycle. Python goes by the number of objects, and would let many pile up.
    gc.collect(0)
    for number, doc in zip(order, done, strict=True):
        docs[number] = doc
    return docs


def _batches(pieces: Iterable[tuple[int, int, str]]) -> Iterator[list[tuple[int, int, str]]]:
    batch, size = [], 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece[2])
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(parses: Sequence[Parse]) -> Parse:
    names: list[str] = []
    for parse in parses:
        parse.table[:, LEMMA:] += len(names)
        names += parse.names
    table = np.concatenate([np.empty((0, WIDTH), np.int32), *(parse.table for parse in parses)])
    given = [parse.bracketing for parse in parses if parse.bracketing]
    return Parse(table, tuple(names), joined(given) if given else None)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
