"""Put the evidence for a verdict into plain sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylometry.features.core.base import Column

OTHERS = "all others"
_MAX_QUOTES = 3
_NEARLY_AS_STRONG = 0.6  # a clearer measure replaces the strongest one if it has this share of its contribution
_LONGEST_QUOTE = 60  # characters
_MAX_CLASSES_COMPARED = 3  # with more, a value is compared only with the likeliest class and its nearest rival


@dataclass(frozen=True, eq=False)
class ColumnClue:
    """The contribution of a dense column, with what is needed to describe it."""

    feature: str  # the column's full name
    contribution: float
    value: float | None  # None if it is undefined in this text
    column: Column
    ranges: np.ndarray  # [classes, 3]: the first decile, the median and the ninth decile in training
    learned: bool = False  # a similarity to the training texts, which a reader cannot check


@dataclass(frozen=True, eq=False)
class TermClue:
    """The contribution of a term of a sparse block, with what is needed to describe it."""

    block: str
    term: str
    contribution: float
    value: float  # how often the text uses it
    meaning: str  # what a term of this block is: "tag sequence"
    example: str = ""  # its first use, as written

    @property
    def feature(self) -> str:
        return term_feature(self.block, self.term)


Clue = ColumnClue | TermClue


def term_feature(block: str, term: str) -> str:
    """The name of a term in the output, such as `ngrams.word "in conclusion"`."""
    return f"{block} {_quoted_term(term)}"


def term_of(feature: str) -> tuple[str, str] | None:
    """The block and the quoted term in a name from `term_feature`, or None for a column's name.

    This is for reports, which are made from output rows and so have only the name.
    """
    block, _, rest = feature.partition(" ")
    return (block, rest) if rest.startswith(("'", '"')) else None


def number(value: float | None) -> str:
    """Format a number with two or three significant digits and no exponent."""
    if value is None or not math.isfinite(value):
        return ""
    if abs(value) >= 20 or value == round(value):
        return f"{value:z,.0f}"
    significant = 3 if 1 <= abs(value) < 2 or abs(value) >= 10 else 2  # ratios near 1 differ in their third digit
    decimals = min(significant - 1 - math.floor(math.log10(abs(value))), 6)
    return f"{value:z.{decimals}f}".rstrip("0").rstrip(".")


def explanation(
    in_favour: Sequence[Clue],
    against: Sequence[Clue],
    quotes: Sequence[str],
    classes: Sequence[str],
    pair: tuple[int, int],
) -> str:
    """Two to four sentences. Clues and quotes come strongest first; `pair` is the likeliest class and its rival."""
    name = classes[pair[0]]
    compared = range(len(classes)) if len(classes) <= _MAX_CLASSES_COMPARED else pair

    def describe(clue: Clue, verb: str = "") -> str:
        if isinstance(clue, TermClue):
            return _describe_term(clue)
        return _describe_column(clue, {classes[k]: clue.ranges[k] for k in compared}, verb)

    # What a reader can check comes first.
    sentences = []
    checkable = clearest_measure(in_favour, pair)
    if checkable:
        sentences.append(f"T{describe(checkable, f' points to {name}')[1:]}.")
    if shown := _distinct(quotes):
        subject = "phrase that points" if len(shown) == 1 else "phrases that point"
        sentences.append(
            f"The {subject} most to {name} {'is' if len(shown) == 1 else 'are'} {_joined_with_and(shown)}."
        )
    if not in_favour:
        sentences.append(f"No single feature points to {name}, which is where the model starts from.")
    elif in_favour[0] is not checkable:
        sentences.append(f"The strongest evidence for {name} is {describe(in_favour[0])}.")
    if against:
        sentences.append(f"The strongest evidence against {name} is {describe(against[0])}.")
    else:
        sentences.append(f"No feature speaks against {name}.")
    return " ".join(sentences)


def clearest_measure(in_favour: Sequence[Clue], pair: tuple[int, int]) -> ColumnClue | None:
    """The strongest measure that a reader can check. One whose value is unusual in the rival class is preferred."""
    checkable = [clue for clue in in_favour if isinstance(clue, ColumnClue) and _is_checkable(clue, pair)]
    for clue in checkable:
        low, _, high = clue.ranges[pair[1]]
        if not low <= clue.value <= high and clue.contribution / checkable[0].contribution >= _NEARLY_AS_STRONG:
            return clue
    return checkable[0] if checkable else None


def _is_checkable(clue: ColumnClue, pair: tuple[int, int]) -> bool:
    """Whether a reader can measure it, and its value is nearer to the class that it supports than to the rival."""
    if clue.learned or clue.value is None:
        return False
    supported, rival = clue.ranges[list(pair)].mean(axis=1)
    return bool(abs(clue.value - supported) < abs(clue.value - rival))


def _describe_column(clue: ColumnClue, ranges: dict[str, np.ndarray], verb: str) -> str:
    column = clue.column
    if clue.value is None:
        return f"that the {column.meaning} cannot be measured in this text"

    def shown(value: float) -> str:
        return f"{number(100 * value)}%" if column.kind == "share" else number(value)

    def usual(deciles: np.ndarray) -> str:
        low, _, high = map(shown, deciles)
        return low if low == high else f"{low} to {high}"

    known = [(name, usual(deciles)) for name, deciles in ranges.items() if np.isfinite(deciles).all()]
    comparison = ", ".join(f"{name} texts {'' if i else 'mostly '}{span}" for i, (name, span) in enumerate(known))
    if clue.value == 0 and column.kind == "frequency" and comparison:
        return f"the absence of {column.counted}{verb} ({f'{comparison} {column.unit}'.strip()})"
    value = f"{shown(clue.value)} {column.unit}".strip()
    return f"the {column.meaning}{verb}: {value}" + (f" ({comparison})" if comparison else "")


def _describe_term(clue: TermClue) -> str:
    term = _quoted_term(clue.term)
    if not clue.value:
        return f"the absence of the {clue.meaning} {term}"
    times = {1: "once", 2: "twice"}.get(int(clue.value), f"{clue.value:,.0f} times")
    example = _quoted(clue.example)
    is_literal = "".join(_one_line(clue.term).casefold().split()) == "".join(clue.example.casefold().split())
    return f"the {clue.meaning} {term}, used {times}" + ("" if is_literal or not example else f", as in {example}")


def _quoted_term(term: str) -> str:
    return _in_quotes(_one_line(term))


def _one_line(term: str) -> str:
    return term.replace("\n", "¶")


def _quoted(words: str) -> str:
    words = " ".join(words.split()).strip(" .")
    if len(words) > _LONGEST_QUOTE:
        words = words[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + " …"
    return _in_quotes(words) if words else ""


def _in_quotes(words: str) -> str:
    return f"'{words}'" if '"' in words else f'"{words}"'


def _distinct(quotes: Sequence[str]) -> list[str]:
    """The first few quotes, without those that an earlier one contains."""
    shown: list[str] = []
    for quote in filter(None, map(_quoted, quotes)):
        if len(shown) < _MAX_QUOTES and not any(quote[1:-1].casefold() in earlier.casefold() for earlier in shown):
            shown.append(quote)
    return shown


def _joined_with_and(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
