"""Find the parts of a manuscript that are not its author's prose: title matter, block quotations, reference lists."""

import re
from collections.abc import Iterator

_Range = tuple[int, int]

_HEADING = re.compile(
    r"(?:references?(?: list| cited)?|bibliography|(?:works?|literature) (?:cited|consulted)"
    r"|sources|citations|endnotes|footnotes|further reading)\b[*_: \t]*",
    re.IGNORECASE,
)
_BEFORE_HEADING = re.compile(r"[\s#*_\d.]*(?:selected |list of )?", re.IGNORECASE)
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|www\.|\bdoi\b|\bn\.d\.|\bpp\. ?\d")
_ENTRY = re.compile(r"\s*(?:\[\d{1,3}\]|(?:[-*•] |\d{1,3}[.)] )?[^\W\d_a-z][\w'-]+,\s+[^\W\d_a-z](?:\.|\w+[.,]\s))")
_NUMBERED = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)])\s")
_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*+")
_MARKED_QUOTATION = re.compile(r"^[ \t]{0,3}>.*", re.MULTILINE)
_INTRODUCED = re.compile(r":[ \t]*\n\s*?(?:^(?: {4}|\t).*(?:\n|\Z))+", re.MULTILINE)

_ENTRY_LENGTH = 400  # characters within which an entry shows its year or address
_PROSE_WORDS, _PROSE_SHARE = 30, 0.72  # so many words, with this share in lower case, are no entry
_TITLE_LINES, TITLE_LENGTH = 12, 140
_WRAPPED_LENGTH = 160  # a text with a longer line is not hard-wrapped


def find_non_prose(text: str, headings: list[int]) -> list[_Range]:
    """Stretches of a normalised text. `headings` says where the words stand that may head a reference list."""
    ranges = list(_reference_lists(text, headings)) if headings else []
    if "\n" in text:
        body = text[: ranges[0][0]] if ranges else text
        ranges += [*_title(body.rstrip()), *_quotations(text), *_last_entries(text)]
    return ranges


def _reference_lists(text: str, headings: list[int]) -> Iterator[_Range]:
    done = 0
    for position in headings:
        heading = _HEADING.match(text, position)
        if position < done or not heading or not _CITATION.search(text, heading.end(), heading.end() + _ENTRY_LENGTH):
            continue
        reach = max(heading.start() - 30, 0)
        line = max(text.rfind("\n", reach, heading.start()) + 1, reach)
        alone = text.startswith("\n", heading.end()) and _BEFORE_HEADING.fullmatch(text, line, heading.start())
        if alone or _ENTRY.match(text, heading.end()) or _NUMBERED.match(text, heading.end()):
            done = _end_of_list(text, heading.end())
            # The stop of the sentence before may look like part of a section number.
            yield (line if alone and text[line - 1 : line] == "\n" else heading.start()), done


def _end_of_list(text: str, position: int) -> int:
    """Where prose takes over again."""
    for paragraph in _PARAGRAPH.finditer(text, position):
        lines = paragraph[0].split("\n")
        offset = paragraph.start()
        for part in lines if max(map(len, lines)) > _WRAPPED_LENGTH else [paragraph[0]]:
            if _is_prose(part):
                return offset
            offset += len(part) + 1
    return len(text)


def _is_prose(part: str) -> bool:
    words = part.split()
    return len(words) >= _PROSE_WORDS and sum(word[0].islower() for word in words) >= _PROSE_SHARE * len(words)


def _last_entries(text: str) -> Iterator[_Range]:
    """A reference list that ends the text without a heading."""
    end = len(text.rstrip())
    while (begin := text.rfind("\n", 0, end)) > 0:
        line = text[begin:end]
        if line.strip():
            if not (_ENTRY.match(line) and _CITATION.search(line)) or _is_prose(line):
                return
            yield begin, end
        end = begin


def _title(text: str) -> Iterator[_Range]:
    """Short opening lines that are no sentences, up to a blank line or a long one."""
    lines = text.split("\n", _TITLE_LINES)
    position = end = 0
    for line, following in zip(lines, lines[1:], strict=False):
        if len(line) > TITLE_LENGTH or line.rstrip(" \t\"')*_").endswith((".", "!", ",", ";", "?")):
            break
        if line[:1].islower() and not line.startswith("by "):  # a wrapped sentence goes on
            break
        position += len(line) + 1
        after = following.partition("\n")[0]
        if not after.strip() or (len(after) > _WRAPPED_LENGTH and not after.lstrip()[0].islower()):
            end = position
    if 0 < end < len(text) // 2:
        yield 0, end


def _quotations(text: str) -> Iterator[_Range]:
    """Lines marked with ">", and an indented block that a colon introduces."""
    found = [match.span() for match in _MARKED_QUOTATION.finditer(text)] if ">" in text else []
    if ":" in text and ("\n    " in text or "\n\t" in text):
        for match in _INTRODUCED.finditer(text):
            # Where the next paragraph is indented as well, that is how this author begins paragraphs.
            indented_on = text[match.end() : match.end() + 8].lstrip("\n").startswith(("    ", "\t"))
            if not indented_on and not _NUMBERED.match(text, match.start() + 1):
                found.append((match.start() + 1, match.end()))
    # A text that is nearly all quotation, such as a forwarded mail, is what the user wants judged.
    if sum(end - begin for begin, end in found) < 0.8 * len(text):
        yield from found
