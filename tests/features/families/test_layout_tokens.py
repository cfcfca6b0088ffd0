from stylometry.features.core.base import Batch
from stylometry.features.families.layout import TextLayout
from stylometry.text.tokenizer import tokenize

TEXTS = ["", "Sure! Some tips for you:\r\n\r\n- **Rest** well, sure\n" + "and so on " * 20]


def stream(view):
    return TextLayout().stream(Batch(TEXTS, tokenize(TEXTS, ["markdown", "preamble"])), view)


def test_typed_tokens_keep_what_clean_up_drops():
    tokens = stream("tokens")
    assert tokens.name(0, 10) == "^Sure ! Some tips for you : ↵— ** Rest"
    assert tokens.symbols[0] != tokens.symbols[13]
    assert TEXTS[1][slice(*tokens.span(8, 11))] == "**Rest**"


def test_the_edges_of_a_text_and_of_its_lines():
    assert stream("opening").starts.tolist() == [0, 0, 20]
    assert stream("closing").starts.tolist() == [0, 0, 30]
    assert stream("line_openings").name(0, 9) == "^Sure ! Some ↵— ** Rest ↵and so on"
