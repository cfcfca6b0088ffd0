import pytest

from stylometry.errors import StylometryError
from stylometry.syntax.parser import make_parser


@pytest.fixture(scope="session")
def parser():
    parser = make_parser()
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


@pytest.fixture
def save_pipeline():
    """Save a tiny pipeline with spaCy's default metadata. It gives every word the same tag."""
    import spacy

    def save(folder, tag):
        nlp = spacy.blank("en")
        nlp.add_pipe("tagger").add_label(tag)
        nlp.initialize()
        nlp.to_disk(folder)
        return folder

    return save
