"""Why a record could not be read: a fixed code for programs, and a message for people."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from stylometry.io import limits
from stylometry.io.paths import reason

Code = Literal[
    "ambiguous_field",
    "bad_encoding",
    "bad_label",
    "broken_record",
    "encrypted",
    "missing_field",
    "no_text_layer",
    "not_text",
    "too_deep",
    "too_large",
    "truncated",
    "unreadable",
    "unsupported_format",
]


class ReadError(Exception):
    """Becomes a bad record. A reader raises it to end the file, or yields it in place of one row and goes on."""

    def __init__(self, code: Code, message: str, fields: dict | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.fields = fields or {}  # the fields that could still be read, so that the row keeps its id


class FieldError(ReadError):
    """No row of a file can be read until the user says which field to take."""


def too_large(limit: int) -> ReadError:
    return ReadError("too_large", f"larger than the limit of {limits.in_mib(limit)}; split it")


def text_too_long() -> ReadError:
    return ReadError("too_large", f"the text is over the limit of {limits.MAX_TEXT_CHARACTERS:,} characters; split it")


@contextmanager
def file_errors(*kinds: type[Exception]) -> Iterator[None]:
    """Report exceptions of these kinds as errors in the file. The default is any kind, as parsers raise nearly any.

    Use the default only around calls into a library, so that a bug of ours is never reported as a damaged file.
    """
    try:
        yield
    except (ReadError, ImportError, MemoryError):
        raise
    except kinds or Exception as error:  # noqa: B030
        if isinstance(error, EOFError):
            raise ReadError("truncated", "the file is cut off; copy or download it again") from error
        if isinstance(error, OSError) and error.strerror:
            message = f"cannot be read ({error.strerror}); check the file and its permissions"
            raise ReadError("unreadable", message) from error
        raise ReadError("unreadable", f"the file is damaged ({reason(error):.120}); save or copy it again") from error
