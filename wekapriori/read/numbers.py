"""Numbers as spreadsheets write them: 1234.5, 1,234.5, 1234,5 or 1.234,5."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.read.columns import MISSING
from wekapriori.read.fields import plain_numbers

# What a text can be, as bits. A column can be what all of its cells can.
SOME_NUMBER = 1  # in either reading
WITH_POINT = 2
PLAIN = 4  # with a point and without thousands separators
NO_VALUE = 8  # missing or infinite

_WHOLE = r"[+-]?(?:[1-9]\d{0,2}(?:[%s \xa0\u202f']\d{3})+|\d*)"
_WITH_POINT = re.compile(_WHOLE % "," + r"(?:\.\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(_WHOLE % "." + r"(?:,\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_NOT_FINITE = {
    sign + word for sign in ("", "+", "-") for word in ("NaN", "nan", "inf", "Inf", "Infinity")
}


class Numbers:
    """Both readings of some texts: with a decimal point, and with a decimal comma.

    >>> numbers = Numbers(["2.5", "2,5", "1,234", "?", "tea"])
    >>> numbers.with_point.tolist(), numbers.with_comma.tolist()
    ([2.5, nan, 1234.0, nan, nan], [nan, 2.5, 1.234, nan, nan])
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.joined = "\0".join(texts)
        has_comma = _having(",", texts, self.joined)
        dotted = self.joined.replace(",", ".").split("\0") if has_comma.any() else texts
        self._simple = plain_numbers(dotted)
        self.with_point = np.where(has_comma, np.nan, self._simple)
        self.flags = np.where(has_comma, SOME_NUMBER, WITH_POINT | SOME_NUMBER | PLAIN).astype(
            np.uint8
        )

        # Python reads 1_0, and digits of every script; and 1,234 may be a whole number.
        self._doubtful = ~np.isfinite(self._simple) | _having("_", texts, self.joined)
        if has_comma.any() or not self.joined.isascii():
            self._doubtful |= np.array([t[-4:-3] == "," or not t.isascii() for t in texts], bool)
        for position in self._doubtful.nonzero()[0].tolist():
            self.with_point[position], self.flags[position] = _examine(texts[position])

    @cached_property
    def with_comma(self) -> Array:
        """NaN for a text that has no value or does not fit."""
        texts, numbers = self.joined.split("\0"), self._simple.copy()
        unsure = (self._doubtful | _having(".", texts, self.joined)) & (self.flags > 0)
        for position in unsure.nonzero()[0].tolist():
            numbers[position] = _read(texts[position], _WITH_COMMA, ",")
        return numbers


def _having(character: str, texts: Sequence[str], joined: str) -> Array:
    if character not in joined:
        return np.zeros(len(texts), bool)
    return np.array([character in text for text in texts], bool)


def _examine(text: str) -> tuple[float, int]:
    """The reading with a point, and the flags."""
    if text in MISSING or text in _NOT_FINITE:
        value = np.nan if text in MISSING else float(text)
        return value, WITH_POINT | SOME_NUMBER | PLAIN | NO_VALUE
    if text[0] not in "+-.,0123456789":
        return np.nan, 0
    if not math.isnan(point := _read(text, _WITH_POINT, ".")):
        return point, WITH_POINT | SOME_NUMBER
    return np.nan, 0 if math.isnan(_read(text, _WITH_COMMA, ",")) else SOME_NUMBER


def _read(text: str, form: re.Pattern[str], decimal: str) -> float:
    if not form.fullmatch(text) or not re.match(r"[^eE]*\d", text):
        return np.nan
    return float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
