"""Zstandard, with any number of frames. This library reports a file that is cut off, and `zstandard` does not."""

import sys
from typing import IO

from stylometry.io import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def unpack(file: IO[bytes]) -> zstd.ZstdFile:
    return zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: limits.MAX_ZSTD_WINDOW_BITS})
