import pytest

from stylometry.errors import StylometryError, UsageError
from stylometry.syntax.labels import COARSE_NAMES
from stylometry.syntax.trees.external_trees import is_tree, read_trees
from stylometry.syntax.trees.nodes import bracket_string
from stylometry.syntax.trees.projection import trees_of

TREE = "(ROOT (S (NP (PRP We)) (VP (VBD did) (RB n't) (VP (VB go))) (. .)))"


def strings(syntax):
    return [bracket_string(trees_of(syntax), i, syntax.word) for i in range(len(syntax.sentence_starts) - 1)]


@pytest.mark.parametrize(
    "given",
    [
        TREE,
        TREE.replace("ROOT", "TOP"),
        TREE.replace("ROOT", ""),
        TREE[6:-1],
        TREE.replace(" (", "\n    ("),
        TREE.replace("(NP ", "(NP-SBJ-1 ").replace("(VB go)", "(VB go) (NP (-NONE- *T*-1))"),
        [TREE],
    ],
)
def test_the_usual_dialects_give_the_same_tree(given):
    assert is_tree(given)
    texts, syntax = read_trees([given])
    assert texts == ["We didn't go."]
    assert strings(syntax) == [TREE]
    assert syntax.span(2, 3) == (6, 9)
    assert syntax.annotations == {"tags", "trees"}


def test_a_text_may_have_many_trees_or_none():
    texts, syntax = read_trees([f"{TREE}\n{TREE}", "", [], [TREE, "(NP (DT That) (CD 7))", "(CD 8)"]])
    assert texts == ["We didn't go. We didn't go.", "", "", "We didn't go. That 7 8"]
    assert syntax.text_sentences.tolist() == [0, 2, 2, 2, 5]
    assert COARSE_NAMES[syntax.coarse[-3]] == "DET"


def test_labels_of_other_treebanks_are_kept():
    tree = "(ROOT (CNP (NE Ute) (KON und) (NE Max)))"
    assert strings(read_trees([tree])[1]) == [tree]


def test_a_very_deep_tree_is_read():
    assert trees_of(read_trees(["(S " * 5000 + "(NN x)" + ")" * 5000])[1]).depths.max() == 5001


@pytest.mark.parametrize("text", ["", "Plain words.", "(A) is right.", "(See (a) above)", "(AP) (Rome) News", [], 7])
def test_prose_is_not_read_as_a_tree(text):
    assert not is_tree(text)


@pytest.mark.parametrize(
    ("broken", "fault"),
    [(TREE[:-1], "1 unclosed"), (TREE + ")", "closes nothing"), ("(S (NP the cat))", "untagged word 'the'")],
)
def test_a_broken_tree_is_refused_with_its_position(broken, fault):
    with pytest.raises(StylometryError, match=f"position 1 has .*{fault}"):
        read_trees([TREE, broken])


def test_an_item_that_is_not_a_tree_is_a_usage_error():
    with pytest.raises(UsageError, match="position 0 is a NoneType"):
        read_trees([None])
