"""Numbers as spreadsheets write them: 1234.5, 1,234.5, 1234,5 or 1.234,5."""

import re
from collections.abc import Sequence

import numpy as np

from wekapriori.arrays import Array
from wekapriori.read.columns import MISSING
from wekapriori.read.fields import plain_number

# What a text can be, as bits. A column can be what all of its cells can.
WITH_POINT, WITH_COMMA, SOME_NUMBER, PLAIN, NO_VALUE = 1, 2, 4, 8, 16

_WHOLE = r"[+-]?(?:[1-9]\d{0,2}(?:[%s \xa0\u202f']\d{3})+|\d*)"
_WITH_POINT = re.compile(_WHOLE % "," + r"(?:\.\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(_WHOLE % "." + r"(?:,\d*)?(?:[eE][+-]?\d+)?", re.ASCII)


class Numbers:
    """Both readings of some texts: with a decimal point, and with a decimal comma.

    >>> numbers = Numbers(["2.5", "2,5", "1,234", "?", "tea"])
    >>> numbers.with_point.tolist(), numbers.flags.tolist()
    ([2.5, nan, 1234.0, nan, nan], [13, 6, 7, 31, 0])
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.with_point = np.fromiter(map(plain_number, texts), np.float64, len(texts))
        self.flags = np.full(len(texts), WITH_POINT | SOME_NUMBER | PLAIN, np.uint8)
        joined = "".join(texts)
        doubtful = ~np.isfinite(self.with_point)
        if "_" in joined or not joined.isascii():  # Python reads 1_0, and digits of every script
            doubtful |= np.array(["_" in text or not text.isascii() for text in texts], bool)
        for position in doubtful.nonzero()[0].tolist():
            self.with_point[position], self.flags[position] = _examine(texts[position])


def with_comma(texts: Sequence[str]) -> tuple[Array, Array]:
    """The texts read with a decimal comma, and which of them fit that reading."""
    numbers = np.array([_read(text, _WITH_COMMA, ",") for text in texts], np.float64)
    return numbers, ~np.isnan(numbers) | np.array([_is_no_value(text) for text in texts], bool)


def _is_no_value(text: str) -> bool:
    return text in MISSING or text in ("NaN", "nan")


def _examine(text: str) -> tuple[float, int]:
    if _is_no_value(text):
        return np.nan, WITH_POINT | WITH_COMMA | SOME_NUMBER | PLAIN | NO_VALUE
    if text.lstrip("+-") in ("inf", "Inf", "Infinity"):
        return plain_number(text), WITH_POINT | SOME_NUMBER | PLAIN | NO_VALUE
    if text[0] not in "+-.,0123456789":
        return np.nan, 0
    point, comma = _read(text, _WITH_POINT, "."), _read(text, _WITH_COMMA, ",")
    flags = WITH_POINT * (point == point) | WITH_COMMA * (comma == comma)
    return point, flags and flags | SOME_NUMBER


def _read(text: str, form: re.Pattern[str], decimal: str) -> float:
    if not form.fullmatch(text):
        return np.nan
    return plain_number(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
