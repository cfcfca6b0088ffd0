"""Reading Penn brackets that were made elsewhere."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from stylometry.errors import StylometryError
from stylometry.syntax.trees.nodes import ESCAPES

if TYPE_CHECKING:
    from spacy.tokens import Doc

_PART = re.compile(
    r"\(\s*(?P<tag>[^\s()]+)\s+(?P<word>[^\s()]+)\s*\)|\(\s*(?P<label>[^\s()]*)|(?P<closing>\))|[^\s()]+"
)
_FUNCTION = re.compile(r"(?<=.)[-=].*")  # NP-SBJ-1, PP=2
_WRAPPERS = ("", "ROOT", "TOP")
_UNESCAPED = {escape: mark for mark, escape in ESCAPES.items()} | {"``": '"', "''": '"'}


class Bracketing(NamedTuple):
    """The trees of one text. Positions count its leaves."""

    words: list[str]
    tags: list[str]
    phrases: list[tuple[str, int, int]]  # label, first and stop, in the order in which they open
    sentence_starts: list[int]


def read_brackets(trees: str, place: str) -> Bracketing:
    """One sentence for each outermost bracket. Function tags, traces and the label at the very top are dropped."""
    words: list[str] = []
    tags: list[str] = []
    phrases: list[tuple[str, int, int]] = []
    starts: list[int] = []
    unclosed: list[int] = []
    for part in _PART.finditer(trees):
        if not unclosed:
            starts.append(len(words))
        if part["tag"]:
            if part["tag"] != "-NONE-":
                words.append(_UNESCAPED.get(part["word"], part["word"]))
                tags.append(part["tag"])
        elif part["label"] is not None:
            unclosed.append(len(phrases))
            phrases.append((_FUNCTION.sub("", part["label"]), len(words), len(words)))
        elif part["closing"] and unclosed:
            closed = unclosed.pop()
            phrases[closed] = (*phrases[closed][:2], len(words))
        else:
            fault = "a bracket that closes nothing" if part["closing"] else f"the untagged word {part[0][:30]!r}"
            raise _malformed(place, f"{fault} at character {part.start()}")
    if unclosed:
        raise _malformed(place, f"{len(unclosed)} unclosed bracket(s)")
    kept = [phrase for phrase in phrases if phrase[0] not in _WRAPPERS and phrase[2] > phrase[1]]
    return Bracketing(words, tags, kept, sorted(set(starts) - {len(words)}))


def joined(parts: Sequence[Bracketing]) -> Bracketing:
    whole = Bracketing([], [], [], [])
    for part in parts:
        before = len(whole.words)
        whole.words.extend(part.words)
        whole.tags.extend(part.tags)
        whole.phrases.extend((label, before + first, before + stop) for label, first, stop in part.phrases)
        whole.sentence_starts.extend(before + start for start in part.sentence_starts)
    return whole


def has_benepar_trees(doc: "Doc") -> bool:
    """Whether benepar, which constituent-treelib's pipelines hold, has parsed this doc."""
    # benepar offers no public test: its default for this attribute is a bare object.
    return doc.has_extension("_constituent_data") and hasattr(doc._._constituent_data, "labels")


def benepar_brackets(doc: "Doc") -> Bracketing:
    """Its leaves are the doc's tokens without white space."""
    # A sentence may come as several fragments; one bracket round them keeps them one sentence.
    found = read_brackets("".join(f"({sentence._.parse_string})" for sentence in doc.sents), "A tree from benepar")
    if len(found.words) != sum(not token.is_space for token in doc):
        raise StylometryError("benepar's trees do not match spaCy's tokens: put it last in the pipeline.")
    return found


def _malformed(place: str, fault: str) -> StylometryError:
    return StylometryError(f"{place} has {fault}: give whole Penn brackets, each word with its tag, as in (NN cat).")
