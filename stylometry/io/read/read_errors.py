"""Why a record could not be read: a fixed code for programs, and words for people."""

from typing import Literal

from stylometry.io import limits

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


class Fault(Exception):
    """Raised, it ends a file; yielded in place of a row, it spoils that row alone. Either way it becomes a record."""

    def __init__(self, code: Code, message: str, salvage: dict | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.salvage = salvage or {}  # the fields that could still be made out, so that the row keeps its id


class FieldFault(Fault):
    """A whole file cannot be read until a flag says which field to take."""


def record_too_large(salvage: dict | None = None) -> Fault:
    return Fault("too_large", f"larger than the limit of {limits.in_mib(limits.MAX_RECORD_BYTES)}; split it", salvage)


def text_too_long() -> Fault:
    return Fault("too_large", f"the text is over the limit of {limits.MAX_TEXT_CHARACTERS:,} characters; split it")


def archive_too_large() -> Fault:
    return Fault(
        "too_large",
        f"unpacks to over {limits.in_mib(limits.MAX_ARCHIVE_BYTES)} and {limits.MAX_ARCHIVE_RATIO} times its size; "
        "if you trust it, unpack it first",
    )


def cut_off() -> Fault:
    return Fault("truncated", "the file is cut off here; copy or download it again")


def as_fault(error: Exception) -> Fault:
    """Parsers of outside formats raise nearly any exception on a damaged file."""
    if isinstance(error, Fault):
        return error
    if isinstance(error, EOFError):
        return cut_off()
    if isinstance(error, OSError) and error.strerror:
        return Fault("unreadable", f"cannot be read ({error.strerror}); check the file and its permissions")
    detail = " ".join(str(error).split())[:120] or type(error).__name__
    return Fault("unreadable", f"the file is damaged ({detail}); save or copy it again")
