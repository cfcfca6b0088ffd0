"""Reading trees in Penn Treebank brackets, such as those of a treebank or of benepar."""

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
_FUNCTION_TAG = re.compile(r"(?<=.)[-=].*")  # NP-SBJ-1, PP=2
_WRAPPERS = ("", "ROOT", "TOP")
_UNESCAPED = {escape: mark for mark, escape in ESCAPES.items()} | {"``": '"', "''": '"'}


class Bracketing(NamedTuple):
    """The trees of one text. Positions count its leaves."""

    words: list[str]
    tags: list[str]
    phrases: list[tuple[str, int, int]]  # label, first and stop, in the order in which they open
    sentence_starts: list[int]


def read_brackets(trees: str, place: str) -> Bracketing:
    """Read each outermost bracket as one sentence. `place` names the input in error messages.

    Function tags, traces and an outer ROOT or TOP are dropped.
    """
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
            phrases.append((_FUNCTION_TAG.sub("", part["label"]), len(words), len(words)))
        elif part["closing"] and unclosed:
            closed = unclosed.pop()
            phrases[closed] = (*phrases[closed][:2], len(words))
        else:
            problem = "a bracket that closes nothing" if part["closing"] else f"the untagged word {part[0][:30]!r}"
            raise _malformed(place, f"{problem} at character {part.start()}")
    if unclosed:
        raise _malformed(place, f"{len(unclosed)} unclosed bracket(s)")
    kept = [phrase for phrase in phrases if phrase[0] not in _WRAPPERS and phrase[2] > phrase[1]]
    return Bracketing(words, tags, kept, sorted(set(starts) - {len(words)}))


def join_bracketings(parts: Sequence[Bracketing]) -> Bracketing:
    """Join the trees of several texts, as if they were one text."""
    whole = Bracketing([], [], [], [])
    for part in parts:
        before = len(whole.words)
        whole.words.extend(part.words)
        whole.tags.extend(part.tags)
        whole.phrases.extend((label, before + first, before + stop) for label, first, stop in part.phrases)
        whole.sentence_starts.extend(before + start for start in part.sentence_starts)
    return whole


def has_benepar_trees(doc: "Doc") -> bool:
    """Return whether benepar, the parser in constituent-treelib's pipelines, has parsed this doc."""
    first_token = doc[:1]  # in benepar's trees, every single token is a constituent
    if not first_token.has_extension("parse_string"):
        return False
    try:
        return bool(first_token._.parse_string)
    except Exception:  # benepar raises a plain Exception for a doc that it has not parsed, and has no other test
        return False


def benepar_brackets(doc: "Doc") -> Bracketing:
    """Return benepar's trees for the doc. Their leaves are the doc's tokens without white space."""
    # A sentence may come as several fragments; one bracket around them keeps them one sentence.
    bracketing = read_brackets("".join(f"({sentence._.parse_string})" for sentence in doc.sents), "A tree from benepar")
    if len(bracketing.words) != sum(not token.is_space for token in doc):
        raise StylometryError("benepar's trees do not match spaCy's tokens: put it last in the pipeline.")
    return bracketing


def _malformed(place: str, problem: str) -> StylometryError:
    return StylometryError(f"{place} has {problem}: give whole Penn brackets, each word with its tag, as in (NN cat).")
