"""The text that a browser would show. Style sheets are not applied, and scripts are not run."""

import re
from collections import Counter
from contextlib import suppress
from html.parser import HTMLParser

from stylometry.io.read.decoding import decode
from stylometry.io.read.formats.paragraphs import Paragraphs
from stylometry.io.read.streams import HEAD_BYTES, Stream


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_UNSEEN = _names("audio canvas datalist iframe noscript object rp rt script select style svg template title video xml")
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_BLOCKS = _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol p pre section summary table td th tr ul"
)
# Which open elements a start tag closes, where HTML lets their end tags be left out.
_CLOSES = {"li": {"li"}, "dd": {"dd", "dt"}, "dt": {"dd", "dt"}, "td": {"td", "th"}, "th": {"td", "th"}}
_CLOSES["tr"] = {"td", "th", "tr"}
_HIDING_STYLE = re.compile(r"(^|[;\s])(display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_CHARSET = re.compile(rb"""<(?:meta[^<>]{0,200}?charset|\?xml[^<>]{0,200}?encoding)\s*=\s*["']?([\w.:-]+)""", re.I)
_READ_AS_WINDOWS = (b"iso-8859-1", b"latin1", b"us-ascii", b"ascii")  # as browsers do


def read_text(stream: Stream) -> str:
    page = _Page()
    # A last tag flushes the parser. Closing it instead takes quadratic time on a page that ends in unclosed tags.
    page.feed(_decode(stream.whole(), stream) + "<br>")
    return page.paragraphs.text()


def _decode(data: bytes, stream: Stream) -> str:
    """Pages keep their declaration when they are saved again as UTF-8, so it counts only if they are not."""
    with suppress(UnicodeDecodeError):
        return data.decode()
    declared = _CHARSET.search(data, 0, HEAD_BYTES)
    if declared and not stream.encoding and not declared[1].lower().startswith(b"utf"):
        with suppress(LookupError, ValueError):
            return data.decode("cp1252" if declared[1].lower() in _READ_AS_WINDOWS else declared[1].decode())
    return decode(data, stream)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs = Paragraphs()
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()
        self._unseen_from: int | None = None  # the depth of the element that hides this point

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and (self._open[-1] in _CLOSES.get(tag, ()) or (self._open[-1] == "p" and tag in _BLOCKS)):
            self._close_last()
        values = dict(attrs)
        is_hidden = tag in _UNSEEN or "hidden" in values or _HIDING_STYLE.search(values.get("style") or "")
        if self._unseen_from is None and not is_hidden:
            if tag in _BLOCKS:
                self.paragraphs.end()
            elif tag == "br":
                self.paragraphs.add("\n")
        if tag not in _VOID:
            self._open.append(tag)
            self._counts[tag] += 1
            if is_hidden and self._unseen_from is None:
                self._unseen_from = len(self._open)

    def handle_endtag(self, tag: str) -> None:
        still_open = self._counts[tag] - 1
        while 0 <= still_open < self._counts[tag]:
            self._close_last()

    def handle_data(self, data: str) -> None:
        if self._unseen_from is not None:
            return
        if self._counts["pre"]:
            self.paragraphs.add(data.replace("\r\n", "\n"))
        else:
            self.paragraphs.add_flowing(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Browsers take any `<![...>` for a comment; the base class raises on those it does not know."""
        return self.parse_bogus_comment(i)

    def _close_last(self) -> None:
        tag = self._open.pop()
        self._counts[tag] -= 1
        if self._unseen_from is None and tag in _BLOCKS:
            self.paragraphs.end()
        elif self._unseen_from == len(self._open) + 1:
            self._unseen_from = None
