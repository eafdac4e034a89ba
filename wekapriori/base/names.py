"""What an item or a column is called, wherever it comes from, and how that is shown."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from numbers import Rational, Real
from typing import Any, SupportsFloat

Names = Any  # one item or column, as text or a number, or several in a collection; None for none

# Controls, line breaks, and the marks that reverse the direction of text
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

_WIDE_OR_NARROW = re.compile("[\uff00-\uffef]+")


def name_of(value: Any) -> str | None:
    r"""The one name of a value, or None if the value stands for a gap.

    >>> [name_of(value) for value in (1, 1.0, 2.5, "cafe\u0301", float("nan"))]
    ['1', '1', '2.5', 'café', None]
    """
    if isinstance(value, str):
        return unicodedata.normalize("NFC", str(value))
    kind = type(value).__name__
    if value is None or kind in ("NAType", "NaTType"):
        return None
    if kind == "Decimal" or (isinstance(value, Real) and not isinstance(value, Rational)):
        if value != value:
            return None
        if abs(value) < 1e38 and value == int(value):
            return str(int(value))
        return str(value.normalize() if kind == "Decimal" else value)
    return str(value)


def as_list(names: Names) -> list[Any]:
    """
    >>> as_list(None), as_list(0), as_list("tea"), as_list({"tea"})
    ([], [0], ['tea'], ['tea'])
    """
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def printable(text: str) -> str:
    r"""Text that can neither steer a terminal nor start a new line.

    >>> print(printable("a\x1b[2J\nb"))
    a\x1b[2J\nb
    """
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda c: repr(c[0])[1:-1], text)


def spelling_key(word: str) -> str:
    r"""The same for words that differ only in letter case, width, blanks or a final period.

    >>> {spelling_key(word) for word in ("Oat milk", "oat  MILK.", "\uff4fat\xa0milk")}
    {'oat milk'}
    """
    if not word.isascii():
        word = _WIDE_OR_NARROW.sub(lambda run: unicodedata.normalize("NFKC", run[0]), word)
    return " ".join(word.lower().split()).removesuffix(".")


def as_known(
    texts: Iterable[str], known: Collection[str], is_code: bool = False
) -> list[str | None]:
    """The known label that each text stands for, if any. No text's match depends on another.

    Failing an exact match, 1, 1.0 and TRUE stand for one another, and so do the spellings of a
    word.

    >>> as_known(["1.0", "paris", "Rome"], ["1", "Paris"])
    ['1', 'Paris', None]
    """
    exact, texts = set(known), list(texts)
    if exact.issuperset(texts):
        return [*texts]

    def key(text: str) -> object:
        text = str(name_of(text))
        if (number := exact_number(text)) is not None:
            return number
        return text if is_code or sum(map(str.isalpha, text)) <= 2 else spelling_key(text)

    by_key = {key(label): label for label in reversed(list(known))}
    return [text if text in exact else by_key.get(key(text)) for text in texts]


def exact_number(text: str) -> SupportsFloat | None:
    """The number that a label spells, without rounding a long id. True and false are 1 and 0."""
    from decimal import Decimal, InvalidOperation

    try:
        number = Decimal({"false": "0", "true": "1"}.get(text.lower(), text))
    except InvalidOperation:
        return None
    return None if number.is_nan() else number


def in_any_case(name: str, known: Collection[str]) -> str | None:
    """The name as it is known. Upper and lower case count only where two differ in nothing else."""
    if name in known:
        return name
    alike = {each for each in known if each.casefold() == name.casefold()}
    return alike.pop() if len(alike) == 1 else None
