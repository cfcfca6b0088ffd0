"""The body of an OpenDocument text with its tracked changes accepted; no headers, footers, notes or comments."""

from stylometry.io.read.formats.office import local_name, open_parts, parse_part
from stylometry.io.read.formats.paragraphs import Paragraphs
from stylometry.io.read.read_errors import Fault
from stylometry.io.read.streams import Stream

_PARAGRAPHS = {"p", "h"}
# Deleted text is kept under `tracked-changes`; `title` and `desc` describe pictures.
_UNSEEN = {"tracked-changes", "annotation", "note", "title", "desc", "binary-data", "ruby-text", "number"}
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_MAX_SPACES = 1000
_MANIFEST = "META-INF/manifest.xml"


def read_text(stream: Stream) -> str:
    body = _Body()
    with open_parts(stream) as archive:
        if _MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_MANIFEST):
            raise Fault("encrypted", "protected by a password; save a copy without one")
        parse_part(archive, "content.xml", body)
    return body.paragraphs.text()


class _Body:
    def __init__(self) -> None:
        self.paragraphs = Paragraphs()
        self._unseen_depth = 0
        self._paragraph_depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = local_name(tag)
        is_title_field = name == "title" and ":text:" in tag
        if self._unseen_depth or (name in _UNSEEN and not is_title_field):
            self._unseen_depth += 1
        elif name in _PARAGRAPHS:
            self.paragraphs.end()
            self._paragraph_depth += 1
        elif name in _CHARACTERS:
            self.paragraphs.add(_CHARACTERS[name])
        elif name == "s":
            count = next((value for key, value in attributes.items() if local_name(key) == "c"), "1")
            self.paragraphs.add(" " * min(int(count), _MAX_SPACES))

    def data(self, text: str) -> None:
        if self._paragraph_depth and not self._unseen_depth:
            self.paragraphs.add_flowing(text)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif local_name(tag) in _PARAGRAPHS:
            self.paragraphs.end()
            self._paragraph_depth -= 1

    def close(self) -> None:
        pass
