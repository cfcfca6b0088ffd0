import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from stylometry.syntax.assemble import _depths, annotations_of, syntax_from_docs
from stylometry.syntax.labels import COARSE_NAMES, RELATION_NAMES
from stylometry.text.hashing import hash_strings


def test_docs_lose_their_white_space_and_keep_their_offsets(parser):
    import spacy

    docs = list(spacy.load(parser.folder, exclude=["ner"]).pipe(["İt  was\n\nLate. ", "", " \n", "We’re here."]))
    syntax = syntax_from_docs(docs)
    assert syntax.annotations == {"tags", "parse", "trees", "lemmas", "morphology"}
    assert syntax.token_starts.tolist() == [0, 4, 4, 4, 8]
    assert [docs[0].text[slice(*syntax.span(i, i + 1))] for i in range(4)] == ["İt", "was", "Late", "."]
    assert np.array_equal(syntax.hashes, hash_strings(["it", "was", "late", ".", "we", "'re", "here", "."]))


def test_a_word_whose_head_is_white_space_gets_the_next_head():
    import spacy

    doc = Doc(spacy.blank("en").vocab, words=["go", "\n", "now"], heads=[0, 0, 1], deps=["ROOT", "dep", "advmod"])
    assert syntax_from_docs([doc]).heads.tolist() == [0, 0]


def test_only_annotations_that_every_doc_has_are_claimed(make_doc):
    parsed, tagged = make_doc("Go/VB/ROOT/0"), Doc(Vocab(), words=["Go"], tags=["VB"])
    assert annotations_of([parsed, Doc(Vocab())]) == {"tags", "parse", "trees"}
    assert annotations_of([parsed, tagged]) == {"tags"}
    assert annotations_of([Doc(Vocab(), words=["Go"])]) == set()


def test_universal_labels_are_understood():
    doc = Doc(
        Vocab(), words=["Lies", "das"], tags=["VVIMP", "PDS"], pos=["VERB", "PRON"], heads=[0, 0], deps=["root", "obj"]
    )
    syntax = syntax_from_docs([doc])
    assert [COARSE_NAMES[tag] for tag in syntax.coarse] == ["VERB", "PRON"]
    assert [RELATION_NAMES[role] for role in syntax.relations] == ["ROOT", "dobj"]


def test_a_note_mark_joins_the_sentence_before_but_never_another_text(make_doc):
    noted = make_doc("Go/VB/ROOT/0 !/./punct/0 [/-LRB-/punct/3 7/CD/ROOT/3 ]/-RRB-/punct/3")
    syntax = syntax_from_docs([noted, make_doc("8/CD/ROOT/0")])
    assert syntax.sentence_starts.tolist() == [0, 5, 6]
    assert syntax.heads.tolist() == [0, 0, 3, 0, 3, 5]


@pytest.mark.parametrize("seed", range(5))
def test_depths_match_the_naive_count_even_with_cycles(seed):
    heads = np.random.default_rng(seed).integers(0, 40, 40).astype(np.int32)
    depths = _depths(heads)

    def naive(token):
        return 0 if heads[token] == token else 1 + naive(heads[token])

    assert depths.tolist() == [naive(token) for token in range(40)]
