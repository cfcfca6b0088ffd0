from pathlib import Path

from stylometry import extract
from stylometry.features.core.catalogue import catalogue, with_catalogue
from stylometry.features.core.selection import DEFAULT_FAMILIES

PAGE = Path(__file__).parents[3] / "docs" / "features.md"


def test_the_page_of_features_is_current():
    page = PAGE.read_text(encoding="utf-8")
    current = page == with_catalogue(page)
    assert current, "run: python -m stylometry.features.core.catalogue docs/features.md"


def test_it_lists_exactly_the_columns_that_extract_gives():
    assert [entry["name"] for entry in catalogue(DEFAULT_FAMILIES)] == extract([]).columns.tolist()


def test_every_column_is_described_and_has_a_name_of_its_own():
    entries = catalogue()
    assert len({entry["name"] for entry in entries}) == len(entries)
    assert [e["name"] for e in entries if not (e["meaning"] and e["formula"] and e["range"] and e["min_words"])] == []
