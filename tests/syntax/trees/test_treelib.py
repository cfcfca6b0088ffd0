"""Tests with the real constituent-treelib and benepar. These run only where the `treelib` extra is installed."""

import numpy as np
import pytest

import stylometry
from stylometry.features.core.base import Batch
from stylometry.features.families.constituents import Constituents
from stylometry.syntax.assemble import syntax_from_docs
from stylometry.syntax.parser import make_parser
from stylometry.syntax.trees.external_trees import is_tree, read_trees
from stylometry.syntax.trees.nodes import bracket_string
from stylometry.syntax.trees.projection import trees_of
from stylometry.text.tokenizer import tokenize

treelib = pytest.importorskip("constituent_treelib", reason="needs the treelib extra")

TEXT = "The keeper (who never slept) didn't light the lamp [3] that night. Why had the {old} ships not come home?"


def strings(syntax):
    return [bracket_string(trees_of(syntax), i, syntax.word) for i in range(len(syntax.sentence_starts) - 1)]


@pytest.fixture(scope="module")
def benepar_nlp(parser, tmp_path_factory):
    """A real benepar component with small random weights: its trees are nonsense, but have the true form."""
    import spacy
    import torch
    from benepar import char_lstm, nkutil, parse_chart

    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_char_emb": 8, "d_label_hidden": 8, "num_layers": 1, "num_heads": 1, "d_kv": 8, "d_ff": 8}
    sizes |= {"encoder_max_len": 64}
    sizes |= dict.fromkeys(["char_lstm_input_dropout", "morpho_emb_dropout", "relu_dropout"], 0.0)
    sizes |= dict.fromkeys(["residual_dropout", "attention_dropout"], 0.0)
    switches = {"use_pretrained": False, "use_encoder": True, "predict_tags": False}
    model = parse_chart.ChartParser(
        tag_vocab={"NN": 0},
        label_vocab={"": 0, "S": 1, "NP": 2, "S::VP": 3},
        char_vocab=char_lstm.RetokenizerForCharLSTM.build_vocab([TEXT.split()]),
        hparams=nkutil.HParams(use_chars_lstm=True, force_root_constituent=True, **sizes, **switches),
    )
    path = tmp_path_factory.mktemp("models") / "benepar_en_random.pt"
    torch.save({"config": model.config, "state_dict": model.state_dict()}, path)
    nlp = spacy.load(parser.folder, exclude=["ner"])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path.parent)  # constituent-treelib reads the language from the name
        nlp.add_pipe("benepar", config={"model": path.name, "disable_tagger": True})
    return nlp


def test_our_trees_load_in_treelib_and_come_back_unchanged(parser):
    ours = stylometry.constituent_trees(TEXT)
    theirs = [treelib.BracketedTree(tree) for tree in ours]
    assert all(tree.valid_structure() for tree in theirs)
    assert theirs[0].nltk_tree.leaves()[:4] == ["The", "keeper", "-LRB-", "who"]
    for given in (theirs, [tree.nltk_tree for tree in theirs]):
        assert is_tree(given) and is_tree(given[0])
        assert strings(read_trees([given])[1]) == ours


def test_treelibs_trees_give_the_features_of_the_text(parser):
    texts, syntax = read_trees([[treelib.BracketedTree(tree) for tree in stylometry.constituent_trees(TEXT)]])
    given = Constituents().dense(Batch(texts, tokenize(texts), lambda _: syntax))
    np.testing.assert_allclose(given, Constituents().dense(Batch([TEXT], tokenize([TEXT]), parser)))


def test_trees_without_tags_are_refused():
    tree = treelib.BracketedTree("(S (NP (DT A) (NN cat)) (VP (VBD sat)))", treelib.Structure.WithoutPostagNodes)
    with pytest.raises(stylometry.StylometryError, match="untagged word"):
        read_trees([tree])


def test_a_benepar_pipeline_gives_its_own_trees(benepar_nlp):
    docs = [benepar_nlp(TEXT), benepar_nlp("Rain fell.")]
    expected = [f"(ROOT {sentence._.parse_string})" for doc in docs for sentence in doc.sents]
    assert strings(make_parser(nlp=benepar_nlp)(tokenize([f"{TEXT}\n\nRain fell.", ""]))) == expected
    assert strings(syntax_from_docs(docs)) == expected
    assert expected[:-1] != stylometry.constituent_trees(TEXT)


def test_a_constituent_tree_object_is_accepted(benepar_nlp):
    sentence = "The keeper of the lighthouse did not light the lamp that night."
    expected = f"(ROOT {next(benepar_nlp(sentence).sents)._.parse_string})"
    assert strings(read_trees([treelib.ConstituentTree(sentence, benepar_nlp)])[1]) == [expected]


def test_a_doc_that_benepar_has_not_parsed_gets_projected_trees(benepar_nlp):
    doc = benepar_nlp(TEXT, disable=["benepar"])
    assert strings(syntax_from_docs([doc, benepar_nlp.make_doc("")])) == stylometry.constituent_trees(TEXT)
