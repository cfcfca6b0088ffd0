"""How well one half of a text compresses with the other (the PPMd baseline of PAN 2025)."""

from collections.abc import Sequence

import numpy as np

from stylometry.features.core.base import Batch, Column, Family
from stylometry.features.core.counting import stack_columns

_COLUMNS = (
    Column(
        "ppmd_bits",
        "size of the compressed text",
        "8 × Cxy / characters",
        "0 or more",
        "bits a character",
        min_words=50,
    ),
    Column(
        "ppmd_cosine",
        "likeness of the two halves to a compressor",
        "(Cx + Cy − Cxy) / √(Cx × Cy)",
        "about 0 to 1",
        min_words=50,
    ),
)


class Compression(Family):
    name = "compression"
    summary = "PPMd sizes in bytes: Cx and Cy of the two halves of a text, and Cxy of the whole."

    @property
    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def dense(self, batch: Batch) -> np.ndarray:
        import pyppmd

        bits, cosine = np.full((2, len(batch)), np.nan)
        for i, text in enumerate(batch.tokens.strings()):
            if middle := len(text) // 2:
                parts = text[:middle], text[middle:], text
                first, second, whole = (len(pyppmd.compress(part.encode("utf-8", "replace"))) for part in parts)
                bits[i] = 8 * whole / len(text)
                cosine[i] = (first + second - whole) / np.sqrt(first * second)
        return stack_columns({"ppmd_bits": bits, "ppmd_cosine": cosine}, _COLUMNS)
