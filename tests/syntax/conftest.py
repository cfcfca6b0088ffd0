import pytest

from stylometry.errors import StylometryError
from stylometry.syntax.spacy.parser import Parser


@pytest.fixture(scope="session")
def parser():
    parser = Parser()
    try:
        parser.require()
    except StylometryError as error:
        pytest.skip(f"no parser: {error}")
    return parser


@pytest.fixture
def make_doc():
    """A doc from "word/TAG/relation/head" items, where the head is a position."""
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    def make(items):
        words, tags, relations, heads = map(list, zip(*(item.split("/") for item in items.split(" ")), strict=True))
        return Doc(Vocab(), words=words, tags=tags, deps=relations, heads=[int(head) for head in heads])

    return make
