"""The body of a Word document with its tracked changes accepted; no headers, footers, notes or comments."""

import re

from stylometry.io.read.formats.office import local_name, open_parts, parse_part
from stylometry.io.read.formats.paragraphs import Paragraphs
from stylometry.io.read.read_errors import Fault
from stylometry.io.read.streams import Stream

_MAIN_PART = re.compile(r"word/document\d*\.xml")
_REMOVED = {"del", "moveFrom"}
# Formatting as it was before a change, the second copy of a text box, and pronunciation guides.
_UNSEEN = {*_REMOVED, "rPrChange", "pPrChange", "trPrChange", "Fallback", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")


def read_text(stream: Stream) -> str:
    body = _Body()
    with open_parts(stream) as archive:
        parse_part(archive, min(filter(_MAIN_PART.fullmatch, archive.namelist()), default="word/document.xml"), body)
    return body.paragraphs.text()


class _Body:
    def __init__(self) -> None:
        self.paragraphs = Paragraphs()
        self._open = ["", "", ""]  # the elements around this point, padded so that three can always be looked at
        self._unseen_from: int | None = None  # the depth of the element that is being passed over
        self._runs_on = False  # this paragraph's mark was deleted, so the next one continues it
        self._boxed: list[Paragraphs] = []  # the text around the text boxes that are open
        self._asides: list[str] = []  # text boxes, which wait for the end of the paragraph that holds them

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name, parents = local_name(tag), self._open[-2:]
        self._open.append(name)
        if self._unseen_from is not None:
            return
        depth = len(self._open)
        if name in _UNSEEN:
            self._runs_on |= name in _REMOVED and parents == ["pPr", "rPr"]
            self._unseen_from = depth - 2 if name in _REMOVED and parents == ["tr", "trPr"] else depth
        elif name == "vanish" and parents == ["r", "rPr"]:
            if not any(value in _OFF for value in attributes.values()):
                self._unseen_from = depth - 2
        elif name in _CHARACTERS and parents[1] == "r":
            self.paragraphs.add(_CHARACTERS[name])
        elif name == "txbxContent":
            self._boxed.append(self.paragraphs)
            self.paragraphs = Paragraphs()
        elif name == "altChunk":
            raise Fault("unsupported_format", "its text is in an embedded file; open it in Word and save it again")

    def data(self, text: str) -> None:
        if self._unseen_from is None and self._open[-1] == "t":
            self.paragraphs.add(text)

    def end(self, tag: str) -> None:
        depth, name = len(self._open), self._open.pop()
        if self._unseen_from is not None:
            if depth == self._unseen_from:
                self._unseen_from = None
        elif name == "txbxContent":
            aside, self.paragraphs = self.paragraphs.text(), self._boxed.pop()
            self._asides.append(aside)
        elif name == "p" and self._runs_on:
            self._runs_on = False
        elif name in ("p", "body"):
            self.paragraphs.end()
            if not self._boxed:
                self.paragraphs.add("\n\n".join(filter(None, self._asides)))
                self.paragraphs.end()
                self._asides.clear()

    def close(self) -> None:
        pass
