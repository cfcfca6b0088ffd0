"""Find the parts of a manuscript that are not its author's prose: title lines, block quotations, reference lists."""

import re
from collections.abc import Iterator

from stylometry.text.languages.english.cleanup import BYLINE_START, REFERENCE_HEADING, REFERENCE_HEADING_PREFIX

_Range = tuple[int, int]

_HEADING = re.compile(rf"(?:{REFERENCE_HEADING})\b[*_: \t]*", re.IGNORECASE)
_BEFORE_HEADING = re.compile(rf"[\s#*_\d.]*(?:{REFERENCE_HEADING_PREFIX})?", re.IGNORECASE)
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|www\.|\bdoi\b|\bn\.d\.|\bpp\. ?\d")
_ENTRY = re.compile(r"\s*(?:\[\d{1,3}\]|(?:[-*•] |\d{1,3}[.)] )?[^\W\d_a-z][\w'-]+,\s+[^\W\d_a-z](?:\.|\w+[.,]\s))")
_NUMBERED = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)])\s")
_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*+")
_QUESTION_TITLE = re.compile(r"[^\"'.!?][^.!?]*\?[*_ \t]*")  # one question, and not a line of dialogue
_MARKED_QUOTATION = re.compile(r"^[ \t]{0,3}>.*", re.MULTILINE)
_INDENTED_AFTER_COLON = re.compile(r":[ \t]*\n\s*?(?:^(?: {4}|\t).*(?:\n|\Z))+", re.MULTILINE)

_ENTRY_LENGTH = 400  # characters within which an entry shows its year or address
_PROSE_WORDS, _PROSE_SHARE = 30, 0.72  # this many words, with this share in lower case, are prose and not an entry
_HEADING_PREFIX_LENGTH = 30  # characters before a heading on its line, enough for "## 12. Selected "
_MAX_TITLE_LINES = 12  # enough for a title page
MAX_TITLE_LENGTH = 140  # characters in one line of a title
_MAX_QUOTED_SHARE = 0.8  # a text with more quotation, such as a forwarded mail, is what the user wants judged
_WRAPPED_LENGTH = 160  # a text with a longer line is not hard-wrapped


def find_non_prose(text: str, headings: list[int], *, question_titles: bool) -> list[_Range]:
    """The non-prose ranges of a normalised text. `headings` are the offsets where a reference heading may start."""
    ranges = list(_reference_lists(text, headings)) if headings else []
    if "\n" in text:
        body = text[: ranges[0][0]] if ranges else text
        ranges += [*_title(body.rstrip(), question_titles), *_quotations(text), *_last_entries(text)]
    return ranges


def _reference_lists(text: str, headings: list[int]) -> Iterator[_Range]:
    list_end = 0
    for position in headings:
        heading = _HEADING.match(text, position)
        if (
            position < list_end
            or not heading
            or not _CITATION.search(text, heading.end(), heading.end() + _ENTRY_LENGTH)
        ):
            continue
        search_start = max(heading.start() - _HEADING_PREFIX_LENGTH, 0)
        line = max(text.rfind("\n", search_start, heading.start()) + 1, search_start)
        alone = text.startswith("\n", heading.end()) and _BEFORE_HEADING.fullmatch(text, line, heading.start())
        if alone or _ENTRY.match(text, heading.end()) or _NUMBERED.match(text, heading.end()):
            list_end = _end_of_list(text, heading.end())
            # The full stop of the sentence before may look like part of a section number.
            yield (line if alone and text[line - 1 : line] == "\n" else heading.start()), list_end


def _end_of_list(text: str, position: int) -> int:
    """The offset at which prose starts again after a reference list."""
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


def _title(text: str, question_titles: bool) -> Iterator[_Range]:
    """Short opening lines that are not sentences, up to a blank line or a long one. The first may be a question."""
    lines = text.split("\n", _MAX_TITLE_LINES)
    position = end = 0
    for line, following in zip(lines, lines[1:], strict=False):
        is_question = question_titles and position == 0 and _QUESTION_TITLE.fullmatch(line)
        is_sentence = line.rstrip(" \t\"')*_").endswith((".", "!", ",", ";", "?")) and not is_question
        if len(line) > MAX_TITLE_LENGTH or is_sentence:
            break
        if line[:1].islower() and not line.startswith(BYLINE_START):  # a wrapped sentence goes on
            break
        position += len(line) + 1
        after = following.partition("\n")[0]
        if not after.strip() or (len(after) > _WRAPPED_LENGTH and not after.lstrip()[0].islower()):
            end = position
    if 0 < end < len(text) // 2:
        yield 0, end


def _quotations(text: str) -> Iterator[_Range]:
    """Lines marked with ">", and an indented block that a colon introduces."""
    ranges = [match.span() for match in _MARKED_QUOTATION.finditer(text)] if ">" in text else []
    if ":" in text and ("\n    " in text or "\n\t" in text):
        for match in _INDENTED_AFTER_COLON.finditer(text):
            # If the next paragraph is indented too, this author indents every paragraph.
            next_is_indented = text[match.end() : match.end() + 8].lstrip("\n").startswith(("    ", "\t"))
            if not next_is_indented and not _NUMBERED.match(text, match.start() + 1):
                ranges.append((match.start() + 1, match.end()))
    if sum(end - begin for begin, end in ranges) < _MAX_QUOTED_SHARE * len(text):
        yield from ranges
