"""What the text of a cell can be: a number in one style or another, a date, a time or a gap."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.conditions import value_of
from wekapriori.read.columns import MISSING
from wekapriori.read.text.fields import plain_numbers

# One bit for each thing that a text is. A column has all the bits of its cells.
WORD, NUMBER, DATE, TIME = 1, 2, 4, 8
POINT, COMMA = 16, 32  # it makes sense only with this decimal mark, as 2.5 and 1.234,5 do
DOUBTFUL_POINT, DOUBTFUL_COMMA = 64, 128  # 1.234 and 1,234: the mark may group thousands
DASH = 256  # some sign for "nothing", which counts as such only in a column of measures
UNITS = {sign: 512 << bit for bit, sign in enumerate("$€£¥₹%")}
_WORDS_FOR_MISSING = [["NA", "na"], ["N/A", "n/a", "N/a", "n.a."], ["NULL", "null", "Null", "\\N"]]
_WORDS_FOR_MISSING += [["NaN", "nan", "NAN", "<NA>", "NaT"]]
GAP_WORDS = {w: 2**16 << bit for bit, words in enumerate(_WORDS_FOR_MISSING) for w in words}
ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!")
DASHES = ("-", "--", "\u2013", "\u2014", ".", "None", "none", "missing", "unknown", "Unknown")

_WHOLE = r"[+-]?(?:[1-9]\d{0,2}(?:[%s ']\d{3})+|\d*)"
_WITH_POINT = re.compile(_WHOLE % "," + r"(?:\.\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(_WHOLE % "." + r"(?:,\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_AMOUNT = re.compile(r"([-(]?)([$€£¥₹]?) ?([-+\d.,' eE]+?) ?([$€£¥₹%]?)(\)?)", re.ASCII)
_DATE, _TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|$)"), re.compile(r"\d\d?:\d\d(?::[\d.]+)?")
_INFINITE = {sign + word for sign in ("", "+", "-") for word in ("inf", "Inf", "Infinity")}
_STARTS = frozenset("+-.,(0123456789$€£¥₹")


class Values:
    """The value and the bits of some texts. A doubtful mark is read as the decimal one.

    >>> values = Values(["2.5", "$1,234.50", "1,234", "?", "tea"])
    >>> values.numbers.tolist()
    [2.5, 1234.5, 1.234, nan, nan]
    >>> values.bits[[0, 2, 3, 4]].tolist() == [NUMBER | POINT, NUMBER | DOUBTFUL_COMMA, 0, WORD]
    True
    """

    def __init__(self, texts: Sequence[str], gaps: Collection[str] = MISSING) -> None:
        self.joined = "\0".join(texts)
        raw = np.frombuffer(f"{self.joined}\0".encode(), np.uint8)
        ends = (raw == 0).nonzero()[0][: len(texts)]

        def having(is_it: Array) -> Array:
            found = np.zeros(len(texts), bool)
            found[ends.searchsorted(is_it.nonzero()[0])] = True
            return found

        has_comma = having(raw == ord(",")) if "," in self.joined else np.zeros(len(texts), bool)
        dotted = self.joined.replace(",", ".").split("\0") if has_comma.any() else texts
        self.numbers = plain_numbers(dotted)
        fourth_last, size = raw.take(ends - 4, mode="clip"), np.abs(self.numbers)
        may_group = ((fourth_last == ord(".")) | (fourth_last == ord(","))) & (size >= 1)
        may_group &= (size < 1000) & (np.diff(ends, prepend=-1) > 5)
        has_point = (np.floor(size) < size) | (fourth_last == ord("."))
        if "e-" in self.joined or "E-" in self.joined:
            has_point = having(raw == ord("."))
        mark = np.where(has_comma, np.uint32(COMMA), has_point * np.uint32(POINT))
        self.bits: Array = np.where(may_group, 4 * mark, mark) | np.uint32(NUMBER)

        # Python also reads 1_0, and the digits of every script.
        is_odd = ~np.isfinite(self.numbers)
        if "_" in self.joined or not self.joined.isascii():
            is_odd |= having((raw == ord("_")) | (raw > 127))
        if any(not math.isnan(number) for number in plain_numbers(list(gaps))):
            is_odd |= np.array([text in gaps for text in texts], bool)
        odd = is_odd.nonzero()[0]
        found = [(math.nan, 0) if texts[at] in gaps else _examine(texts[at]) for at in odd.tolist()]
        if found:
            self.numbers[odd], self.bits[odd] = zip(*found)

    def in_style(self, decimal: str) -> Array:
        grouping = DOUBTFUL_COMMA if decimal == "." else DOUBTFUL_POINT
        return np.where(self.bits & grouping, np.rint(self.numbers * 1000), self.numbers)


def _examine(text: str) -> tuple[float, int]:
    if text in GAP_WORDS or text in DASHES:
        return math.nan, GAP_WORDS.get(text, DASH)
    if text in _INFINITE:
        return float(text), NUMBER
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2019", "'")
    if text[:1] not in _STARTS:
        return math.nan, WORD
    if _DATE.match(text) or _TIME.fullmatch(text):
        is_date = text[4:5] == "-"
        value = value_of(text, "date" if is_date else "time")
        return (math.nan, WORD) if value is None else (value, DATE if is_date else TIME)
    amount = _AMOUNT.fullmatch(text)
    if not amount or (amount[1] == "(") != (amount[5] == ")") or (amount[2] and amount[4]):
        return math.nan, WORD
    digits, unit = ("-" if amount[1] else "") + amount[3], UNITS.get(amount[2] or amount[4], 0)
    point, comma = _read(digits, _WITH_POINT, "."), _read(digits, _WITH_COMMA, ",")
    if math.isnan(point) or math.isnan(comma):
        value, mark = (comma, COMMA) if math.isnan(point) else (point, POINT)
    elif point != comma:
        value, mark = (point, DOUBTFUL_POINT) if "." in digits else (comma, DOUBTFUL_COMMA)
    else:
        value, mark = point, 0
    return (math.nan, WORD) if math.isnan(value) else (value, NUMBER | mark | unit)


def _read(text: str, form: re.Pattern[str], decimal: str) -> float:
    if not form.fullmatch(text) or not re.match(r"[^eE]*\d", text):
        return math.nan
    return float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
