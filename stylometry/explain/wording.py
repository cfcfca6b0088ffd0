"""Plain sentences from evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

OTHERS = "all others"
_QUOTES = 3
_NEARLY_AS_STRONG = 0.6
_LONGEST_QUOTE = 60  # characters
_MOST_CLASSES_COMPARED = 3  # with more, a value is set beside the likeliest class and its nearest rival


@dataclass(frozen=True, eq=False)
class Clue:
    """One feature's contribution, with what it takes to put it into words."""

    feature: str
    contribution: float
    value: float | None  # for a term, how often it is used
    meaning: str
    unit: str = ""
    ranges: np.ndarray | None = None  # [classes, 3]: first decile, median and ninth decile; None for a term
    learned: bool = False  # a likeness to the training texts, which no reader can count
    example: str = ""  # of a term, as written


def term_feature(block: str, term: str) -> str:
    return block + " " + _in_quotes(term.replace("\n", "¶"))


def term_of(feature: str) -> tuple[str, str] | None:
    """The block and the quoted term, if the feature is a term."""
    block, _, rest = feature.partition(" ")
    return (block, rest) if rest.startswith(("'", '"')) else None


def number(value: float | None) -> str:
    """Two or three figures, with no exponent."""
    if value is None or not math.isfinite(value):
        return ""
    if abs(value) >= 20 or value == round(value):
        return f"{value:z,.0f}"
    figures = 3 if 1 <= abs(value) < 2 or abs(value) >= 10 else 2  # ratios near 1 differ in their third figure
    digits = min(figures - 1 - math.floor(math.log10(abs(value))), 6)
    return f"{value:z.{digits}f}".rstrip("0").rstrip(".")


def explanation(
    in_favour: Sequence[Clue],
    against: Sequence[Clue],
    quotes: Sequence[str],
    classes: Sequence[str],
    pair: tuple[int, int],
) -> str:
    """Two to four sentences. Clues and quotes come strongest first; `pair` is the likeliest class and its rival."""
    name = classes[pair[0]]
    compared = range(len(classes)) if len(classes) <= _MOST_CLASSES_COMPARED else pair

    def told(clue: Clue, verb: str = "") -> str:
        if clue.ranges is None:
            return _term(clue)
        return _measure(clue, {classes[k]: clue.ranges[k] for k in compared}, verb)

    # What a reader can check comes first.
    sentences = []
    checkable = plainest(in_favour, pair)
    if checkable:
        sentences.append(f"T{told(checkable, f' points to {name}')[1:]}.")
    if shown := _distinct(quotes):
        subject = "phrase that points" if len(shown) == 1 else "phrases that point"
        sentences.append(f"The {subject} most to {name} {'is' if len(shown) == 1 else 'are'} {_and(shown)}.")
    if not in_favour:
        sentences.append(f"No single feature points to {name}, which is where the model starts from.")
    elif in_favour[0] is not checkable:
        sentences.append(f"The strongest evidence for {name} is {told(in_favour[0])}.")
    if against:
        sentences.append(f"The strongest evidence against {name} is {told(against[0])}.")
    else:
        sentences.append(f"No feature speaks against {name}.")
    return " ".join(sentences)


def plainest(in_favour: Sequence[Clue], pair: tuple[int, int]) -> Clue | None:
    """The strongest measure that a reader can check; for choice, one whose value is unusual in the rival class."""
    checkable = [clue for clue in in_favour if _is_checkable(clue, pair)]
    for clue in checkable:
        assert clue.ranges is not None
        low, _, high = clue.ranges[pair[1]]
        if not low <= clue.value <= high and clue.contribution / checkable[0].contribution >= _NEARLY_AS_STRONG:
            return clue
    return checkable[0] if checkable else None


def _is_checkable(clue: Clue, pair: tuple[int, int]) -> bool:
    """A plain measure whose value lies on the side of the class that it speaks for, as a reader would expect."""
    if clue.ranges is None or clue.learned or clue.value is None:
        return False
    own, rival = clue.ranges[list(pair)].mean(axis=1)
    return bool(abs(clue.value - own) < abs(clue.value - rival))


def _measure(clue: Clue, ranges: dict[str, np.ndarray], verb: str) -> str:
    if clue.value is None:
        return f"that the {clue.meaning} cannot be measured in this text"
    as_share = clue.meaning.startswith("share of") and not clue.unit

    def shown(value: float) -> str:
        return f"{number(100 * value)}%" if as_share else number(value)

    def usual(low: float, high: float) -> str:
        return shown(low) if shown(low) == shown(high) else f"{shown(low)} to {shown(high)}"

    known = [(name, usual(own[0], own[-1])) for name, own in ranges.items() if np.isfinite(own).all()]
    beside = ", ".join(f"{name} texts {'' if i else 'mostly '}{span}" for i, (name, span) in enumerate(known))
    if clue.value == 0 and clue.meaning.startswith("use of ") and beside:
        return f"the absence of {clue.meaning.removeprefix('use of ')}{verb} ({f'{beside} {clue.unit}'.strip()})"
    value = f"{shown(clue.value)} {clue.unit}".strip()
    return f"the {clue.meaning}{verb}: {value}" + (f" ({beside})" if beside else "")


def _term(clue: Clue) -> str:
    _, term = term_of(clue.feature) or ("", "")
    if not clue.value:
        return f"the absence of the {clue.meaning} {term}"
    times = {1: "once", 2: "twice"}.get(int(clue.value), f"{clue.value:,.0f} times")
    example = _quoted(clue.example)
    literal = "".join(term[1:-1].casefold().split()) == "".join(clue.example.casefold().split())
    return f"the {clue.meaning} {term}, used {times}" + ("" if literal or not example else f", as in {example}")


def _quoted(words: str) -> str:
    words = " ".join(words.split()).strip(" .")
    if len(words) > _LONGEST_QUOTE:
        words = words[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + " …"
    return _in_quotes(words) if words else ""


def _in_quotes(words: str) -> str:
    return f"'{words}'" if '"' in words else f'"{words}"'


def _distinct(quotes: Sequence[str]) -> list[str]:
    shown: list[str] = []
    for quote in filter(None, map(_quoted, quotes)):
        if len(shown) < _QUOTES and not any(quote[1:-1].casefold() in earlier.casefold() for earlier in shown):
            shown.append(quote)
    return shown


def _and(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
