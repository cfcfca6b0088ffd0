import pytest

from stylometry import StylometryError
from stylometry.model.classes import PAN_COLLABORATION, Classes


@pytest.mark.parametrize(
    ("labels", "settings", "classes"),
    [
        (["1", "0"], {}, ["machine", "human"]),
        ([1.0, False], {}, ["machine", "human"]),
        (["AI", " Human ", "FALSE"], {}, ["machine", "human", "human"]),
        (["human", "gpt"], {}, ["human", "gpt"]),
        (["Human", "ai", "0"], {}, ["human", "machine", "human"]),
        (["Human", "ai", "other"], {}, ["human", "machine", "other"]),
        (["10", "0", "1", "2"], {}, ["10", "0", "1", "2"]),
        (["5", "0", "1"], {"numbering": PAN_COLLABORATION}, ["edited", "human", "polished"]),
        (["me", "bot"], {"label_map": {"me": "human", "bot": "1"}}, ["human", "machine"]),
    ],
)
def test_labels_become_classes_without_guessing(labels, settings, classes):
    assert Classes.from_labels(labels, **settings).names_of(labels) == classes


def test_classes_are_in_the_recipes_order_or_else_sorted_with_numbers_as_numbers():
    assert list(Classes.from_labels(["10", "0", "1", "2"])) == ["0", "1", "2", "10"]
    assert list(Classes.from_labels(["5", "0", "1"], numbering=PAN_COLLABORATION)) == ["human", "polished", "edited"]


@pytest.mark.parametrize("label", [2, -1, "gpt", "fake", None, ""])
def test_a_label_that_leaves_doubt_is_refused(label):
    with pytest.raises(StylometryError, match="but the classes are human, machine"):
        Classes(("human", "machine")).encode([label])


def test_among_many_classes_1_does_not_mean_machine():
    assert Classes(("clerk", "human", "machine")).class_of(1) is None
