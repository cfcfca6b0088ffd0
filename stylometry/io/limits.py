"""How large an input may be. Each limit is well above what people bring, and docs/input.md states them."""

MIB = 1 << 20

MAX_TEXT_CHARACTERS = 20_000_000  # six times a very long novel
MAX_RECORD_BYTES = 64 * MIB  # a line, a row or a text file; holds a long book even as JSON escapes
MAX_JSON_DEPTH = 100  # leaves room below the depth at which pickle and the JSON writer give up
MAX_DOCUMENT_BYTES = 1024 * MIB  # a PDF or office file, pictures and all
MAX_OFFICE_BYTES = 512 * MIB  # the XML inside a DOCX, ODT or XLSX, unpacked
MAX_MODEL_BYTES = 1024 * MIB  # all members of a model file, unpacked

# Archives are streamed, so size alone is no fault: one is refused only if it passes both limits.
MAX_ARCHIVE_BYTES = 4096 * MIB
MAX_ARCHIVE_RATIO = 200  # prose packs about four to one
MAX_ZSTD_WINDOW = 2048 * MIB  # what `zstd --long=31` writes


def is_bomb(packed: int, unpacked: int) -> bool:
    return unpacked > MAX_ARCHIVE_BYTES and unpacked > MAX_ARCHIVE_RATIO * packed


def in_mib(size: int) -> str:
    return f"{size / MIB:,.0f} MiB"
