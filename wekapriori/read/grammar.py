"""What the text of a cell can be: a number in one style or another, a date, a time, or missing.

`examine` is the one grammar. It gives a text's value and its *traits*, one bit for each. A column
has all the traits of its cells.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.conditions import value_of
from wekapriori.read.codes import distinct_spans, zero_positions

WORD, NUMBER, DATE, TIME = 1, 2, 4, 8
POINT, COMMA = 16, 32  # it makes sense only with this decimal mark, as 2.5 and 1.234,5 do
DOUBTFUL_POINT, DOUBTFUL_COMMA = 64, 128  # 1.234 and 1,234: the mark may group thousands
FRACTION, LONG = 2**8, 2**9  # it is not whole; it has more digits than a float holds
DRESSED = 2**10  # it is written with more than its digits need, as 007 is
QUOTED, TYPED = 2**11, 2**12  # a source that has types held it as text; or as a number or a date
LOCAL_DATE = 2**13  # a word such as 09.03.2025, which could be March or September
BLANK, ERROR = 2**14, 2**15  # nothing or "?"; a spreadsheet's error
DASH, NONE = 2**16, 2**17  # a sign for "nothing", which counts only among many numbers; "None"
UNITS = {sign: 2**18 << bit for bit, sign in enumerate("$€£¥₹%")}
_WORDS_FOR_MISSING = [["NA", "na"], ["N/A", "n/a", "N/a", "n.a."], ["NULL", "null", "Null", "\\N"]]
_WORDS_FOR_MISSING += [["NaN", "nan", "NAN", "<NA>", "NaT"]]
MISSING_WORDS = {w: 2**24 << bit for bit, words in enumerate(_WORDS_FOR_MISSING) for w in words}
ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!")
DASHES = ("-", "--", "\u2013", "\u2014", ".", "None", "none", "missing", "unknown", "Unknown")

ANY_UNIT, ANY_MISSING_WORD = sum(UNITS.values()), sum({*MISSING_WORDS.values()})
DOUBTFUL = DOUBTFUL_POINT | DOUBTFUL_COMMA
UNFILLED = BLANK | ERROR | NONE | ANY_MISSING_WORD  # what no guess takes for a value

_SPECIAL = {"": BLANK, "?": BLANK, **dict.fromkeys(DASHES, DASH), "None": DASH | NONE}
_SPECIAL |= dict.fromkeys(ERRORS, ERROR) | MISSING_WORDS
UNFILLED_TEXTS = frozenset(text for text, traits in _SPECIAL.items() if traits & UNFILLED)

_WHOLE = r"[+-]?(?:[1-9]\d{0,2}(?:[%s ']\d{3})+|\d*)"
_WITH_POINT = re.compile(_WHOLE % "," + r"(?:\.\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(_WHOLE % "." + r"(?:,\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_AMOUNT = re.compile(r"([-(]?)([$€£¥₹]?) ?([-+\d.,' eE]+?) ?([$€£¥₹%]?)(\)?)", re.ASCII)
_DATE, _TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|$)"), re.compile(r"\d\d?:\d\d(?::[\d.]+)?")
_LOCAL_DATE = re.compile(
    r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1(?:\d\d?|\d{4})(?:[T ,].*)?|\d\d?:[\d:]+ ?[AaPp][Mm]"
)
_INFINITE = {sign + word for sign in ("", "+", "-") for word in ("inf", "Inf", "Infinity")}
_STARTS = frozenset("+-.,(0123456789$€£¥₹")
_FEW_TEXTS = 32


def examine(text: str) -> tuple[float, int]:
    """A text's value or NaN, and its traits. A doubtful mark is read as the decimal one.

    >>> examine("$1,234.50") == (1234.5, NUMBER | POINT | UNITS["$"])
    True
    >>> examine("1,234") == (1.234, NUMBER | DOUBTFUL_COMMA), examine("tea")[1] == WORD
    (True, True)
    """
    if text in _SPECIAL:
        return math.nan, _SPECIAL[text]
    if text in _INFINITE:
        return float(text), NUMBER
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2019", "'")
    return _date_or_amount(text) if text[:1] in _STARTS else (math.nan, WORD)


@lru_cache(4096)
def _date_or_amount(text: str) -> tuple[float, int]:
    if _DATE.match(text) or _TIME.fullmatch(text):
        is_date = text[4:5] == "-"
        value = value_of(text, "date" if is_date else "time")
        return (math.nan, WORD) if value is None else (value, DATE if is_date else TIME)
    if _LOCAL_DATE.fullmatch(text):
        return math.nan, WORD | LOCAL_DATE
    amount = _AMOUNT.fullmatch(text)
    if not amount or (amount[1] == "(") != (amount[5] == ")") or (amount[2] and amount[4]):
        return math.nan, WORD
    value, traits = _number("-" * bool(amount[1]) + amount[3])
    unit = UNITS.get(amount[2] or amount[4], 0)
    return (math.nan, WORD) if math.isnan(value) else (value, traits | unit)


def _number(digits: str) -> tuple[float, int]:
    point, comma = _read(digits, _WITH_POINT, "."), _read(digits, _WITH_COMMA, ",")
    if math.isnan(point) or math.isnan(comma):
        return (comma, NUMBER | COMMA) if math.isnan(point) else (point, NUMBER | POINT)
    if point != comma:
        value, doubt = (point, DOUBTFUL_POINT) if "." in digits else (comma, DOUBTFUL_COMMA)
        return value, NUMBER | doubt
    is_bare = re.fullmatch(r"0|-?[1-9]\d*", digits)
    return point, NUMBER | DRESSED * (not is_bare) | LONG * (digits.isdigit() and len(digits) > 15)


def _read(text: str, form: re.Pattern[str], decimal: str) -> float:
    if not form.fullmatch(text) or not re.match(r"[^eE]*\d", text):
        return math.nan
    return float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))


def examine_all(joined: bytes) -> tuple[Array, Array]:
    """`examine` for texts that each end with a zero.

    Texts that differ only in their digits have the same traits, so one of each pattern is examined.
    Where `float` agrees about that one, it reads them all.
    """
    whole = joined.decode(errors="replace")
    texts = whole.split("\0")[:-1]
    if len(texts) <= _FEW_TEXTS:
        numbers, traits = _examine_each(texts)
    else:
        pattern, example = _digit_patterns(joined)
        examples = [texts[at] for at in example.tolist()]
        values, of_pattern = _examine_each(examples)
        is_plain = np.array(list(map(_agrees_with_float, examples, values)), bool)
        numbers, traits = np.full(len(texts), np.nan), of_pattern.take(pattern)
        plain = is_plain.take(pattern).nonzero()[0]
        dotted = whole.replace(",", ".").split("\0")[:-1] if "," in whole else texts
        chosen = dotted if len(plain) == len(texts) else map(dotted.__getitem__, plain.tolist())
        numbers[plain] = np.fromiter(map(float, chosen), float, len(plain))
        is_date_like = np.array([":" in text[:3] or text[4:5] == "-" for text in examples], bool)
        rest = ((~np.isnan(values) | is_date_like) & ~is_plain).take(pattern).nonzero()[0]
        numbers[rest], traits[rest] = _examine_each([texts[at] for at in rest.tolist()])
    return numbers, with_size_traits(numbers, traits)


def with_size_traits(numbers: Array, traits: Array) -> Array:
    """The traits that depend on the value itself. A number is LONG only if a float rounds it."""
    is_held = (np.abs(numbers) < 2**53) * np.uint32(LONG)
    return traits & ~is_held | (np.floor(numbers) < numbers) * np.uint32(FRACTION)


def _examine_each(texts: Sequence[str]) -> tuple[Array, Array]:
    numbers, traits = zip(*map(examine, texts)) if texts else ((), ())
    return np.array(numbers, float), np.array(traits, np.uint32)


def _agrees_with_float(text: str, value: float) -> bool:
    is_plain = value == value and bool(_PLAIN.fullmatch(text))
    return is_plain and float(text.replace(",", ".")) == value


_PLAIN = re.compile(r"[-+]?\d*[.,]?\d*(?:[eE][-+]?\d+)?", re.ASCII)


def _digit_patterns(joined: bytes) -> tuple[Array, Array]:
    """Each text's pattern, and a text of each. All digits are alike, but for leading zeros."""
    byte = np.frombuffer(joined, np.uint8)
    is_digit = byte - np.uint8(ord("0")) < 10
    is_masked = is_digit & (byte != ord("0"))
    is_masked[1:] |= is_digit[1:] & is_digit[:-1]
    masked, ends = np.where(is_masked, np.uint8(ord("1")), byte), zero_positions(joined)
    _, pattern = distinct_spans(masked.tobytes(), np.append(0, ends + 1)[:-1], ends)
    example = np.empty(pattern.max() + 1, np.intp)
    example[pattern] = np.arange(len(pattern))
    return pattern, example


def in_style(numbers: Array, traits: Array, decimal: str | None) -> Array:
    """The numbers, with a doubtful mark taken to group thousands unless it is the decimal one."""
    groups = traits & {".": DOUBTFUL_COMMA, ",": DOUBTFUL_POINT, None: 0}[decimal]
    return np.where(groups, np.rint(numbers * 1000), numbers) if groups.any() else numbers


NO_ITEMS = tuple(sorted(UNFILLED_TEXTS - {"None", "na", "", "?"}))  # in a log, or among choices
