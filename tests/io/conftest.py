import logging
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import stylometry


@pytest.fixture(scope="session")
def build():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parent / "read" / "builders.py")))


@pytest.fixture
def put(tmp_path):
    def put(name, data):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return put


@pytest.fixture
def records(put):
    return lambda name, data, **options: list(stylometry.read(put(name, data), **options))


@pytest.fixture
def outcomes(records):
    """Each record's id, and its text or else its error code."""

    def outcomes(name, data, **options):
        return [(record.id, record.error_code or record.text) for record in records(name, data, **options)]

    return outcomes


@pytest.fixture(autouse=True)
def notices_reach_caplog(monkeypatch):
    """The command line, if a test has run it in this process, keeps notices to itself."""
    monkeypatch.setattr(logging.getLogger("stylometry"), "propagate", True)
