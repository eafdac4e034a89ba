"""The errors that wekapriori raises on purpose. Each message is one line for the user.

A keyword stands in backticks, as `min_support` or `layout='pairs'`; the command line puts its own
option in that place.
"""

import importlib
import math
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any, get_args


class InputError(ValueError):
    """The data or an option cannot be used."""


class MemoryBudgetError(MemoryError):
    """The job would need more memory than it is allowed.

    `remedies` are the changes that would help, by option, so that a caller can amend them.
    """

    def __init__(self, problem: str, remedies: Mapping[str, str | None] = {}) -> None:
        super().__init__(problem)
        self.remedies = dict(remedies)

    def __str__(self) -> str:
        return f"{self.args[0]}; try {either(*self.remedies.values(), 'a larger `max_memory`')}"


class ReadingNotice(UserWarning):
    """Something that the user should know about how the data was read."""


class MissingExtraError(ImportError):
    """A feature needs a package that is not installed."""


class LineError(InputError):
    """A fault in one line of a file; the reader's caller adds the file's name."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)

    def __str__(self) -> str:
        return "line {}: {}".format(*self.args)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, from the extra '{extra}': "
            f'run pip install ".[{extra}]" in wekapriori\'s folder'
        ) from error


def shown(text: object) -> str:
    """A user's value as a message quotes it: on one line, and not too long."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def either(*options: str | bool | None) -> str:
    """
    >>> either("a", None, "b", False, "c")
    'a, b or c'
    """
    *others, last = [option for option in options if isinstance(option, str) and option] or [""]
    return f"{', '.join(others)} or {last}" if others else last


def how_many(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def unknown_name(kind: str, name: str, known: Collection[str]) -> InputError:
    """The error for a misspelt name, with the nearest right ones."""
    import difflib

    folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=3, cutoff=0.3)
    suggestions = [folded[match] for match in nearest] or list(known)[:3]
    advice = f"; the nearest: {', '.join(map(shown, suggestions))}" if suggestions else ""
    return InputError(f"there is no {kind} {shown(name)}{advice}")


def check_choice(keyword: str, value: object, choices: Any) -> None:
    """`choices` is a collection or a Literal."""
    choices = get_args(choices) or choices
    if value not in choices:
        raise InputError(
            f"`{keyword}` must be one of {', '.join(map(str, choices))}, not {value!r}"
        )


def check_fraction(keyword: str, value: float) -> None:
    if not 0 <= value <= 1:
        advice = f"; for {value:g}% write {value / 100:g}" if 1 < value <= 100 else ""
        raise InputError(f"`{keyword}` must be a fraction from 0 to 1, not {value:g}{advice}")


def check_whole(keyword: str, value: float | None, least: float = 1) -> None:
    """Accept a whole number from `least` up, or None for an option that is not set."""
    if value is not None and not (hasattr(value, "__index__") and value >= least):
        bound = f" of at least {least}" if math.isfinite(least) else ""
        raise InputError(f"`{keyword}` must be a whole number{bound}, not {value!r}")


def announce(notices: Iterable[str]) -> None:
    """Warn of each notice."""
    depth, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("wekapriori."):
        depth, frame = depth + 1, frame.f_back  # a warning names the user's own line
    for notice in notices:
        warnings.warn(notice, ReadingNotice, stacklevel=depth)


@contextmanager
def handing_notices_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Instead of warning of them. Other libraries' warnings are not for our users, and are
    dropped."""

    def keep(message: object, category: type[Warning], *_: object) -> None:
        if issubclass(category, ReadingNotice):
            listener(str(message))

    with warnings.catch_warnings(action="always", category=ReadingNotice):
        warnings.showwarning = keep  # type: ignore[assignment]
        yield


def some_of(names: Sequence[object], most: int = 5) -> str:
    """
    >>> some_of("abc", most=2)
    "'a', 'b' and 1 more"
    """
    listed = ", ".join(map(shown, names[:most]))
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
