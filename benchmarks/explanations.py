"""Write the example and the importance tables in docs/explanations.md. Run it after training `detect` again.

python benchmarks/explanations.py CORPORA
"""

import argparse
import textwrap
from pathlib import Path

import pandas as pd
from accuracy_tables import table, write_section

import stylometry
from stylometry.features.core.selection import DEFAULT_FAMILIES

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "explanations.md"
MODEL = "detect"
SAMPLE_STEP = 20  # leaves about 500 test texts, enough for small standard errors
ROWS_SHOWN = 8
BLOCKS_SHOWN = ("ngrams.word", "ngrams.skeleton")


def example(model: stylometry.StyleClassifier) -> str:
    (result,) = model.explain([(ROOT / "data" / "samples" / "model-essay.txt").read_text(encoding="utf-8")])
    return textwrap.fill(result.explanation, 120, initial_indent="> ", subsequent_indent="> ", break_on_hyphens=False)


def family_table(families: pd.DataFrame) -> str:
    lines = [
        [
            f"`{row.family}`",
            f"{row.share:.1%}",
            f"{row.contribution:.2f} ± {row.contribution_error:.2f}",
            f"{row.permutation:.3f} ± {row.permutation_error:.3f}",
        ]
        for row in families.itertuples()
    ]
    return table(["family", "share", "contribution", "permutation"], lines)


def findings(families: pd.DataFrame, features: pd.DataFrame) -> str:
    uncertain = families["family"][families["permutation"] < 2 * families["permutation_error"]]
    strongest = features.iloc[0]
    return textwrap.fill(
        f"Families whose `permutation` is under two standard errors: {', '.join(f'`{name}`' for name in uncertain)}. "
        f"The strongest single feature, `{strongest.feature}`, moves the logit by {strongest.contribution:.2f} on "
        "average.",
        120,
    )


def column_table(features: pd.DataFrame) -> str:
    """List the strongest columns of the default families. They need no trained model, so a reader can check them."""
    columns = features[features["feature"].isin([column["name"] for column in stylometry.catalogue(DEFAULT_FAMILIES)])]
    lines = [
        [f"`{row.feature}`", row.meaning, {"for": "machine", "against": "human"}[row.direction], row.contribution]
        for row in columns.head(ROWS_SHOWN).itertuples()
    ]
    return table(["column", "meaning", "a higher value points to", "contribution"], lines)


def term_table(features: pd.DataFrame) -> str:
    def strongest(block: str, direction: str) -> str:
        names = features["feature"][features["direction"] == direction]
        quoted = names[names.str.startswith(f"{block} ")].str.removeprefix(f"{block} ").head(ROWS_SHOWN)
        return ", ".join(f"`{term[1:-1]}`" for term in quoted).replace("|", r"\|")

    lines = [[f"`{block}`", strongest(block, "for"), strongest(block, "against")] for block in BLOCKS_SHOWN]
    return table(["block", "toward machine", "toward human"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds detect/test")
    records = list(stylometry.read(parser.parse_args().corpora / "detect" / "test"))[SAMPLE_STEP - 1 :: SAMPLE_STEP]
    model = stylometry.load(MODEL)
    importance = model.importance([record.text for record in records], [record.get("label") for record in records])
    families, features = (importance[importance["level"] == level] for level in ("family", "feature"))
    sample = f"These figures are for `{MODEL}` on {len(records):,} texts: one in {SAMPLE_STEP} of the test corpora."
    write_section("example", example(model), PAGE)
    write_section("families", f"{sample}\n\n{family_table(families)}\n\n{findings(families, features)}", PAGE)
    write_section("columns", column_table(features), PAGE)
    write_section("terms", term_table(features), PAGE)


if __name__ == "__main__":
    main()
