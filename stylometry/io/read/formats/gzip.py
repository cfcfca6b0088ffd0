"""gzip, with any number of members."""

from gzip import open as unpack  # noqa: F401
