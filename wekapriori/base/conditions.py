"""Conditions as people write them: `age>60`, `35<age<=60`, `day>=2024-03-01`, `country!=France`."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import in_any_case, name_of, spelling_key

_COMPARE = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_OPERATOR = re.compile(r"\s*(<=|>=|!=|==?|<|>)\s*")
_MIRRORED = {"<": ">", "<=": ">="}
DAY = 86_400_000
MISSING = (("=", ""),)

Form = Literal["number", "date", "time"]  # dates and times are milliseconds since 1970 or midnight


class Condition(NamedTuple):
    """Comparisons of one column, which must all hold. A missing value meets only MISSING."""

    column: str
    tests: tuple[tuple[str, str], ...]  # an operator, and a value as it is written

    def __str__(self) -> str:
        if self.asks_for_missing:
            return f"{self.column} is missing"
        if len(self.tests) < 2:  # a basket's item has no test
            return self.column + "".join(*self.tests or [""])
        (above, low), below = self.tests
        return f"{low}{above.replace('>', '<')}{self.column}{''.join(below)}"

    @property
    def is_equality(self) -> bool:
        return self.tests[0][0] in ("=", "!=")

    @property
    def asks_for_missing(self) -> bool:
        return self.tests == MISSING

    def holds_for_numbers(self, numbers: Array, form: Form) -> Array:
        if self.asks_for_missing:
            return np.isnan(numbers)
        holds: Array = ~np.isnan(numbers)
        for operator, text in self.tests:
            value = value_of(text, form)
            if (operator, text) == ("!=", ""):  # any value
                continue
            if value is None:
                example = {"number": "2.5", "date": "2024-03-01", "time": "09:30"}[form]
                raise InputError(
                    f"{shown(self)} needs a {form} such as {example}, not {shown(text)}"
                )
            is_whole_day = form == "date" and len(text) == len("2024-03-01")
            compared = np.floor(numbers / DAY) * DAY if is_whole_day else numbers
            holds &= _COMPARE[operator](compared, value)
        return holds

    def holds_for_labels(self, labels: Sequence[str]) -> Array:
        operator, text = self.tests[0]
        if self.is_equality:
            is_equal = [label == text for label in labels]
            if not any(is_equal):  # as a user may type it; but codes are exact
                key, number = spelling_key(text), value_of(text, "number")
                is_equal = [
                    (len(key) > 2 and spelling_key(label) == key)
                    or (number is not None and value_of(label, "number") == number)
                    for label in labels
                ]
            return np.array(is_equal, bool) ^ (operator == "!=")
        values = [value_of(label, "number") for label in labels]
        if None in values:
            raise InputError(
                f"{shown(self)} compares numbers, but {shown(self.column)} has labels such as "
                f"{shown(labels[values.index(None)])}; use = or !="
            )
        return self.holds_for_numbers(np.array(values, float), "number")


def between(column: str, low: float, high: float, form: Form) -> Condition:
    """Above `low`, and up to `high`.

    >>> print(between("age", 35, 60, "number"), between("day", -np.inf, DAY - 1, "date"))
    35<age<=60 day<=1970-01-01
    """

    def text(cut: float) -> str:
        if form != "date":
            return written(cut, form)
        if (cut + 1) % DAY == 0:  # a day alone means all of it
            return written(cut + 1 - DAY, form)
        return written(cut, form) + ("T00:00" if cut % DAY == 0 else "")

    bounds = ((">", low), ("<=", high))
    tests = tuple((operator, text(cut)) for operator, cut in bounds if np.isfinite(cut))
    return Condition(column, tests or (("!=", ""),))


def parse(text: str, columns: Sequence[str]) -> Condition | None:
    """The condition that a text states about one of the columns, whose names may hold anything.

    >>> parse("35 < age <= 60", ["age"]).tests
    (('>', '35'), ('<=', '60'))
    >>> str(parse("a>b=>5", ["a", "a>b"]))
    'a>b=>5'
    """
    text = re.sub(" is missing$", "=", text.strip())
    cuts = list(_OPERATOR.finditer(text))
    for cut in reversed(cuts):  # the longest name wins
        test = (cut[1].replace("==", "="), text[cut.end() :])
        if (name := in_any_case(text[: cut.start()], columns)) is not None:
            return Condition(name, (test,))
        name, first = in_any_case(text[cuts[0].end() : cut.start()], columns), cuts[0][1]
        if name is not None and first in _MIRRORED and cut[1] in _MIRRORED:
            return Condition(name, ((_MIRRORED[first], text[: cuts[0].start()]), test))
    return None


def subject_of(text: str) -> str:
    """What was probably meant as the column's name, for a message."""
    words = _OPERATOR.split(text.strip())
    return words[2] if len(words) == 5 else words[0]


def value_of(text: str, form: Form) -> float | None:
    """
    >>> value_of("1970-01-02", "date"), value_of("0:01", "time"), value_of("tea", "number")
    (86400000.0, 60000.0, None)
    """
    import datetime

    try:
        if form == "number":
            return float(text)
        if form == "time":
            text = f"1970-01-01 {text if text[1:2] != ':' else '0' + text}"
        instant = datetime.datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    return float(round(instant.replace(tzinfo=instant.tzinfo or datetime.UTC).timestamp() * 1000))


def written(value: float, form: Form) -> str:
    """
    >>> written(2.0, "number"), written(86_400_000, "date"), written(90_000, "time")
    ('2', '1970-01-02', '00:01:30')
    """
    if form == "number" or not abs(value) < 2**53:
        return name_of(value) or ""
    day, time = str(np.datetime64(round(value), "ms")).split("T")
    time = time.removesuffix(".000")
    time = time[:-3] if time.endswith(":00") else time
    return time if form == "time" else day if time == "00:00" else f"{day}T{time}"
