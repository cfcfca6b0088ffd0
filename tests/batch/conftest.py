import json
import random

import pytest

from stylometry.batch import work

WORDS = "the a of to and river stone window carried slowly never bright under morning we they it was had naïve"


@pytest.fixture
def write_texts():
    """Writes `count` records of random words to a JSONL file."""

    def write(path, count, seed=0):
        rng = random.Random(seed)
        rows = [
            {"id": f"{seed}-{n}", "text": " ".join(rng.choices(WORDS.split(), k=rng.randint(5, 90))) + "."}
            for n in range(count)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return path

    return write


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(work, "CHUNK_RECORDS", 10)
