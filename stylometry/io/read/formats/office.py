"""What DOCX, ODT and XLSX share: each is a ZIP archive of XML parts."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from stylometry.io import limits
from stylometry.io.read.formats.archive import check_member, open_whole
from stylometry.io.read.read_errors import Fault
from stylometry.io.read.streams import Stream, chunks_of

_ODT = b"application/vnd.oasis.opendocument.text"
_MEDIA_FOLDERS = ("media", "embeddings", "Pictures")  # never unpacked here, so their size is no matter


def kind_of(file: IO[bytes], promised: str | None) -> str | None:
    """The office format of a ZIP archive, or None for an archive of files."""
    archive = open_whole(file)
    names = archive.namelist() if archive else []
    if archive and "mimetype" in names:
        member = archive.getinfo("mimetype")
        check_member(member.flag_bits, member.compress_type)
        with archive.open(member) as mimetype:
            if mimetype.read(len(_ODT)) == _ODT:
                return "odt"
    if any(name.startswith("word/document") for name in names):
        return "docx"
    if "xl/workbook.xml" in names:
        return "xlsx"
    if promised == "odt" and "content.xml" in names:
        return "odt"
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise Fault("unsupported_format", "this kind of office file is not read; save it as DOCX, ODT, XLSX or PDF")
    if promised in ("docx", "odt", "xlsx"):
        raise Fault("unreadable", f"cut off, or no {promised.upper()} file despite its name; save or copy it again")
    return None


@contextmanager
def open_parts(stream: Stream) -> Iterator[zipfile.ZipFile]:
    """zipfile never unpacks more than the index declares, so checking the index is enough."""
    with stream.seekable(limits.MAX_DOCUMENT_BYTES) as file, zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            check_member(member.flag_bits, member.compress_type)
        sizes = (
            member.file_size
            for member in archive.infolist()
            if member.filename.endswith((".xml", ".rels")) or not any(f in member.filename for f in _MEDIA_FOLDERS)
        )
        total = sum(member.file_size for member in archive.infolist())
        if sum(sizes) > limits.MAX_OFFICE_BYTES or total > limits.MAX_OFFICE_BYTES + limits.MAX_DOCUMENT_BYTES:
            limit = limits.in_mib(limits.MAX_OFFICE_BYTES)
            raise Fault("too_large", f"unpacks to more than the limit of {limit}; split it, or save it as text or CSV")
        yield archive


def parse_part(archive: zipfile.ZipFile, name: str, target: Any) -> None:
    """Call `target.start`, `.data` and `.end` along an XML part. No tree is built, and entities are refused."""
    from defusedxml.ElementTree import XMLParser

    parser = XMLParser(target=target)
    with archive.open(name) as part:
        for chunk in chunks_of(part):
            parser.feed(chunk)
    parser.close()


def local_name(name: str) -> str:
    """Without the namespace, which differs between the strict and the usual form of a format."""
    return name.rpartition("}")[2]
