"""Add style features to a Hugging Face dataset, and filter it by one. Needs `pip install datasets`.

python examples/datasets_map.py sample.jsonl
"""

import sys

from datasets import Dataset

import stylometry


def style(batch: dict[str, list]) -> dict[str, list]:
    return stylometry.extract(batch["text"], families=["diversity", "entropy"]).to_dict("list")


def main(path: str) -> None:
    dataset = Dataset.from_json(path).map(style, batched=True)
    varied = dataset.filter(lambda row: row["diversity.mattr"] > 0.6)
    print(f"kept {len(varied)} of {len(dataset)}")


if __name__ == "__main__":
    main(sys.argv[1])
