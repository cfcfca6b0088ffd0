"""Which format a file has, by its name and by its first bytes."""

import re
from pathlib import PurePosixPath

from stylometry.io.read.read_errors import Fault

SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md", ".markdown"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".jsonlines"], "jsonl"),
    ".json": "json",
    **dict.fromkeys([".csv", ".tsv", ".tab"], "delimited"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".docx", ".docm"], "docx"),
    ".odt": "odt",
    ".pdf": "pdf",
    ".zip": "zip",
}
COMPRESSED = (".gz", ".gzip", ".zst", ".zstd")
ZIPPED = ("zip", "docx", "odt", "xlsx")
BINARY = (*ZIPPED, "pdf", "parquet")

_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")
_SIGNATURES = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "zip": re.compile(rb"PK\x03\x04|PK\x05\x06"),
    "pdf": re.compile(rb"\s*%PDF-\d"),
    "parquet": re.compile(rb"PAR1[\x00-\x1f]"),
}
_REFUSED = {
    re.compile(rb"\xd0\xcf\x11\xe0"): "an old or password-protected Office file; save it as plain DOCX or XLSX",
    re.compile(rb"\{\\rtf"): "an RTF file; save it as DOCX or text",
    re.compile(rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ]", re.S): (
        "an archive other than ZIP, gzip or zstd; unpack it first"
    ),
    re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a"): "a picture; run it through OCR first",
}
_CONTROL_CODES = bytes([*range(9), *range(14, 26), *range(28, 32)])
_BINARY_SHARE = 0.03  # random bytes have three times this share of control codes, and text has next to none
_STRAY_CODES = 4
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*"[^\n]*"\s*[,\]]|\s*\[\s*\]\s*$')
_JSON_LINE = re.compile(rb'\{\s*"[^"]*"\s*:.*\}\s*')
_HTML_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--.{0,999}?-->\s*)?<(!doctype\s+html|html[\s>])", re.I | re.S)


def is_hidden(name: str) -> bool:
    """Hidden files, Word's lock files, and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def by_name(name: str) -> str | None:
    """The format that a name promises, under any compression."""
    path = PurePosixPath(name.lower())
    return SUFFIXES.get(PurePosixPath(path.stem).suffix if path.suffix in COMPRESSED else path.suffix)


def is_readable(name: str) -> bool:
    return by_name(name) is not None or name.lower().endswith(COMPRESSED)


def by_signature(head: bytes) -> str | None:
    """A binary format or a compression. Its signature counts for more than the file's name."""
    for signature, what in _REFUSED.items():
        if signature.match(head):
            raise Fault("unsupported_format", f"this is {what}")
    return next((kind for kind, signature in _SIGNATURES.items() if signature.match(head)), None)


def by_content(head: bytes, promised: str | None) -> str | None:
    """The format of UTF-8 text, where its start settles it, and otherwise the one promised."""
    starts_as_json = _JSON_START.match(head)
    control_codes = len(head) - len(head.translate(None, _CONTROL_CODES))
    if not starts_as_json and control_codes > max(_STRAY_CODES, _BINARY_SHARE * len(head)):
        raise Fault("unsupported_format", "this is not text; save it as text, DOCX or PDF, or give --encoding")
    if promised not in (None, "text"):
        return promised
    if _HTML_START.match(head):
        return "html"
    if starts_as_json and promised is None:
        return "json"
    lines = [line for line in head.splitlines() if line.strip()]
    records = sum(1 for line in lines if _JSON_LINE.fullmatch(line))
    # One broken line at the top must not turn a stream of records into a single essay.
    return "jsonl" if records and 2 * records >= len(lines) else promised
