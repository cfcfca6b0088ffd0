"""Plain text and Markdown, taken as they are so that offsets point into the file."""

from stylometry.io.read.decoding import decode
from stylometry.io.read.streams import Stream


def read_text(stream: Stream) -> str:
    return decode(stream.whole(), stream).lstrip("\ufeff").removesuffix("\x1a")  # DOS marked the end of a file so
