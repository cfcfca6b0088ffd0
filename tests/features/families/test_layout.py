import numpy as np
import pytest

from stylometry.features.core.base import Batch
from stylometry.features.families.layout import TextLayout
from stylometry.features.families.layout.lines import OPENINGS
from stylometry.text.tokenizer import tokenize

LINES = {
    "headings": "## Plan",
    "blank_lines": "  ",
    "plain_lines": "We need these things:",
    "dash_bullets": "- bread",
    "star_bullets": "  * milk",
    "dot_bullets": "• eggs",
    "bold_bullets": "- **Salt**: a little",
    "numbered_items": "1. Mix.",
    "bold_numbered_items": "2) **Bake** it.",
    "bold_lines": "**Notes:**",
    "bold_lead_ins": "**Heat** matters.",
    "rules": "---",
    "block_quotes": "> Is it done?",
    "table_rows": "| a | b |",
    "code_fences": "```python",
    "labelled_lines": "Serves: four",
}
PAGE = "\n".join(LINES.values())


def batch(*texts):
    return Batch(texts, tokenize(texts))


def measure(*texts):
    names = [column.name for column in TextLayout().columns]
    return [dict(zip(names, row, strict=True)) for row in TextLayout().dense(batch(*texts))]


def test_every_kind_of_line_is_recognised():
    assert set(LINES) == {name for name, _, _ in OPENINGS}
    for name, actual in zip(LINES, measure(*(f"{line}\nend" for line in LINES.values())), strict=True):
        assert actual[name] == (1 if name == "plain_lines" else 0.5), name


def test_lines_and_paragraphs_are_measured_within_each_text():
    first, empty, last = measure("abcd\nab:\n\n\nabcde.", "", " ab")
    expected = {"lines": 3, "paragraphs": 2, "paragraph_length_mean": 6.5, "paragraph_length_spread": 0.5}
    expected |= {"first_line_length": 4, "last_line_length": 6, "colon_lines": 1 / 3, "leading_space": 0}
    assert {name: first[name] for name in expected} == expected
    assert (empty["lines"], empty["paragraphs"], last["paragraphs"], last["leading_space"]) == (0, 0, 1, 1)


def test_typography_is_read_before_normalising():
    curly, straight = measure("“It’s so” — we\u00a0said", '"It\'s so" -- we  said')
    assert [curly[name] for name in ("curly_quotes", "curly_apostrophes", "em_dashes", "special_spaces")] == [
        50,
        25,
        25,
        25,
    ]
    assert [straight[name] for name in ("curly_quotes", "straight_quotes", "double_hyphens")] == [0, 50, 25]


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\u2028"])
def test_the_way_a_file_was_saved_changes_nothing(line_end):
    plain, saved = batch(PAGE), batch(PAGE.replace("\n", line_end) + line_end)
    np.testing.assert_array_equal(TextLayout().dense(saved), TextLayout().dense(plain))
    for view in TextLayout.views:
        np.testing.assert_array_equal(
            TextLayout().stream(saved, view).symbols, TextLayout().stream(plain, view).symbols
        )


def test_terms_have_readable_names_and_point_into_the_text_as_given():
    text = "Steps:\r\n\r\n- mix\r\n- bake."
    lines, chars = (TextLayout().stream(batch("x\r\ny", "", text), view) for view in ("lines", "chars"))
    assert lines.starts.tolist() == [0, 2, 2, 6]
    assert lines.name(2, 4) == "short plain line ending in a colon / blank line"
    assert [text[slice(*lines.span(a, b))] for a, b in [(2, 3), (4, 6)]] == ["Steps:", "- mix\r\n- bake."]
    assert chars.name(8, 12) == ":↵↵-"
    assert text[slice(*chars.span(8, 12))] == ":\r\n\r\n-"


def test_spans_in_a_window_count_from_the_start_of_the_whole_text():
    window = batch("ab\ncd")
    window.text_offsets = np.array([100])
    assert TextLayout().stream(window, "lines").span(1, 2) == (103, 105)
