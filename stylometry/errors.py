"""Errors that a user can fix. Each message is one line: the cause, the place and the fix.

A message names a keyword with `option` and a public function with `call`. In Python these read `fast=True` and
`stylometry.train()`. A program with other names for them, such as the command with its flags, sets its own `Naming`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple


class StylometryError(ValueError):
    """A run failed for a reason that the user can fix. The message is one line: the cause, the place and the fix.

    Examples
    --------
    >>> import stylometry
    >>> try:
    ...     stylometry.load("missing.zip")
    ... except stylometry.StylometryError as error:
    ...     print(str(error).partition(". ")[0])
    There is no model 'missing.zip'
    """


class UsageError(StylometryError):
    """A `StylometryError` for a wrong call: an unknown name, or options that contradict each other.

    Examples
    --------
    >>> import stylometry
    >>> try:
    ...     stylometry.extract(["A text."], ["diversty"])
    ... except stylometry.UsageError as error:
    ...     print(error)
    There is no feature family 'diversty'. Did you mean 'diversity'?
    """


class Naming(NamedTuple):
    """How messages name an option (from its keyword, and a value or None) and a public function."""

    option: Callable[[str, object], str]
    call: Callable[[str], str]


def _keyword(keyword: str, value: object) -> str:
    return f"`{keyword}`" if value is None else f"`{keyword}={value!r}`"


def _function(name: str) -> str:
    return f"`stylometry.{name}()`"


_namings = [Naming(_keyword, _function)]


def option(keyword: str, value: object = None) -> str:
    """The name of a keyword of the public calls, as the user would write it."""
    return _namings[-1].option(keyword, value)


def call(function: str) -> str:
    """The name of a public function, as the user would write it."""
    return _namings[-1].call(function)


def current_naming() -> Naming:
    """The naming in force, to hand to another process."""
    return _namings[-1]


@contextmanager
def use_naming(naming: Naming) -> Iterator[None]:
    """Word all messages of this process with `naming` until the block ends."""
    _namings.append(naming)
    try:
        yield
    finally:
        _namings.pop()


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as "1 file" or "2,000 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggest(name: object, choices: Iterable[str], aliases: Iterable[str] = ()) -> str:
    """A sentence with the choice or alias that is nearest to a wrong name, or else with the choices."""
    choices = list(choices)
    if nearest := get_close_matches(str(name), [*choices, *aliases], n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices[:40])}{', ...' * (len(choices) > 40)}." if choices else "It takes none."
