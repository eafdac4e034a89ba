"""Dates in the patterns of Java's SimpleDateFormat, as milliseconds since 1970 in UTC."""

import re
import time
from collections.abc import Callable, Sequence

import numpy as np

from wekapriori.base.arrays import Array

_MONTHS = "january february march april may june july august september october november december"
_ZONE_HOURS = {
    **dict.fromkeys(["z", "utc", "gmt", "wet"], 0),
    **{"bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9},
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
_ZONE = r"(?:gmt)?[+-]\d\d?(?::?\d\d)?|" + "|".join(sorted(_ZONE_HOURS, key=len, reverse=True))
_RANGES = {"y": (1, 99_999), "M": (1, 12), "d": (1, 31), "D": (1, 366), "H": (0, 23), "k": (1, 24)}
_RANGES |= {"K": (0, 11), "h": (1, 12), "m": (0, 59), "s": (0, 59), "S": (0, 999), "w": (1, 53)}
_RANGES |= {"u": (1, 7)}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SYNONYMS = str.maketrans("YLZX", "yMzz")


class DatePattern:
    """
    >>> DatePattern("d MMM yyyy h:mm a Z").parse(["2 Jan 1970 1:00 PM +0100", "31 Feb 1970"])
    array([1.296e+08,       nan])
    """

    def __init__(self, pattern: str) -> None:
        """Raises ValueError for a letter that is not supported."""
        self._fields: list[tuple[str, Callable[[str], int]]] = []
        parts = [m[0] for m in re.finditer(r"([A-Za-z])\1*|'(?:[^']|'')*'|.", pattern, re.DOTALL)]
        expression = ""
        for part, following in zip(parts, [*parts[1:], ""]):
            if part[0].isascii() and part[0].isalpha():
                is_packed = following[:1].translate(_SYNONYMS) in _RANGES
                expression += self._field(part, is_packed)
            else:
                literal = part[1:-1].replace("''", "'") if len(part) > 2 else part[0]
                expression += re.escape(literal)
        # As in Java, whatever follows the date is ignored.
        self._match = re.compile(expression, re.IGNORECASE | re.ASCII).match

    def parse(self, texts: Sequence[str]) -> Array:
        """NaN where a text does not fit."""
        matches = list(map(self._match, texts))
        fits = np.array([match is not None for match in matches], bool)
        columns = zip(*(match.groups() for match in matches if match))
        value = {
            letter: np.fromiter(map(convert, column), np.int64)
            for (letter, convert), column in zip(self._fields, columns)
        }
        valid = np.ones(fits.sum(), bool)
        for letter in value.keys() & _RANGES:
            valid &= (value[letter] >= _RANGES[letter][0]) & (value[letter] <= _RANGES[letter][1])

        def field(letter: str, default: int = 0) -> Array:
            return value.get(letter, np.full(len(valid), default))

        month = (field("y", 1970) - 1970) * 12 + field("M", 1) - 1
        day = _first_day(month) + field("d", 1) - 1
        if "D" in value:  # the day of the year, with which a month and its day must agree
            of_year = _first_day(month // 12 * 12) + field("D") - 1
            month = month if "M" in value else of_year.astype("M8[D]").astype("M8[M]").astype(int)
            valid &= of_year == _first_day(month) + field("d") - 1 if "d" in value else True
            valid &= (of_year >= _first_day(month)) & (month // 12 + 1970 == field("y", 1970))
            day = of_year
        valid &= day < _first_day(month + 1)
        if "w" in value and not value.keys() & {"d", "D"}:
            # Weeks start on Sunday, and 1 January is in week 1.
            new_year = _first_day(month // 12 * 12)
            day = new_year - (new_year + 4) % 7 + 7 * (field("w") - 1) + field("u") % 7
        has_full_hour = bool(value.keys() & {"H", "k"})
        half_day = field("h") % 12 + field("K") + 12 * field("a")
        hour = field("H") + field("k") % 24 if has_full_hour else half_day
        minutes = (day * 24 + hour) * 60 + field("m") - field("z")
        times = np.full(len(texts), np.nan)
        times[fits] = np.where(valid, (minutes * 60.0 + field("s")) * 1000 + field("S"), np.nan)
        return times

    def _field(self, part: str, is_packed: bool) -> str:
        """The expression for a letter's run. A number that touches the next has a fixed width."""
        letter = part[0].translate(_SYNONYMS)
        convert: Callable[[str], int] = int
        if letter == "M" and len(part) > 2:
            expression, convert = _one_of(_MONTHS)
        elif letter == "E":
            letter, (expression, convert) = "u", _one_of(_WEEKDAYS)
        elif letter == "a":
            expression, convert = "[ap]m", lambda text: text.lower() == "pm"
        elif letter == "G":
            expression, convert = "ad", len
        elif letter == "z":
            expression, convert = _ZONE, _zone_minutes
        elif letter in _RANGES:
            expression = rf"\d{{1,{len(part) if is_packed else 9}}}+"
            convert = _full_year if letter == "y" and len(part) <= 2 else int
        else:
            raise ValueError(letter)
        self._fields.append((letter, convert))
        return f"[ \t]*({expression})"


def _one_of(names: str) -> tuple[str, Callable[[str], int]]:
    """The expression for these names, whole or in three letters, and their numbers from 1."""
    short = [name[:3] for name in names.split()]
    return "|".join(names.split() + short), lambda text: short.index(text[:3].lower()) + 1


def _first_day(month: Array) -> Array:
    return month.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _full_year(text: str) -> int:
    """As in Java, two digits mean a year from 80 years ago on."""
    earliest = time.gmtime().tm_year - 80
    return earliest + (int(text) - earliest) % 100 if len(text) == 2 else int(text)


def _zone_minutes(text: str) -> int:
    if text.lower() in _ZONE_HOURS:
        return 60 * _ZONE_HOURS[text.lower()]
    digits = re.sub(r"\D", "", text)
    minutes = 60 * int(digits) if len(digits) <= 2 else 60 * int(digits[:-2]) + int(digits[-2:])
    return -minutes if "-" in text else minutes
