"""Bins as people write them: `age<=35`, `35<age<=60`, `children=2`.

A cut is moved to a number that prints in full, and rows are binned by the moved cut. So the text
selects exactly the rows that were counted.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array, distinct
from wekapriori.base.conditions import DAY, Condition, Form, between, written
from wekapriori.base.data import Attribute, Column, Nominal, Numeric

FEW_VALUES = 10

_MOST_DECIMALS = 6
_TIME_UNITS = {"date": (DAY, 3_600_000, 60_000, 1000, 1), "time": (3_600_000, 60_000, 1000, 1)}


class Extent(NamedTuple):
    """A numeric column in brief: enough to cut it by width, and to name its bins."""

    low: float = math.inf
    high: float = -math.inf
    decimals: int = 0  # that the numbers need; one over the limit stands for any more
    values: frozenset[float] = frozenset()  # the distinct values, if there are only a few

    @classmethod
    def of(cls, column: Column, n_rows: int) -> "Extent":
        values = column.values[np.isfinite(column.values)]
        values = np.append(values, column.fill) if len(column.values) < n_rows else values
        decimals, few = 0, values[:0]
        for part in (values[:1000], values):  # the first rows mostly settle both
            while decimals <= _MOST_DECIMALS and not _have_decimals(part, decimals):
                decimals += 1
            few = few if len(few) > FEW_VALUES else distinct(part)[: FEW_VALUES + 1]
        low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
        return cls(low, high, decimals, frozenset(few.tolist()))

    def joined(self, other: "Extent") -> "Extent":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Extent(low, high, max(self.decimals, other.decimals), self.values | other.values)


def _have_decimals(values: Array, decimals: int) -> bool:
    small = values[np.abs(values) < 2**53 / 10**decimals] if decimals else values
    return bool((np.round(small, decimals) == small).all())


def of_conditions(name: str, conditions: Sequence[Condition], form: Form | None) -> Nominal:
    return Nominal(name, tuple(map(str, conditions)), None, -1, form, tuple(conditions))


def attributes_for(conditions: Iterable[Condition], columns: Sequence[Attribute]) -> list[Nominal]:
    """Attributes in which each condition is an item: its own column if the condition is one of that
    column's labels, and otherwise a new attribute that has the condition as its only label."""

    def attribute_for(condition: Condition) -> Nominal:
        alike = [column for column in columns if column.name == condition.column]
        having = (c for c in alike if isinstance(c, Nominal) and str(condition) in c.item_names)
        return next(having, of_conditions(condition.column, [condition], alike[0].form))

    return list(dict.fromkeys(map(attribute_for, conditions)))


def by_value(attribute: Numeric, extent: Extent, most: int) -> Nominal | None:
    """A label for each value, if they are a few whole numbers."""
    are_few = 0 < len(extent.values) <= min(most, FEW_VALUES)
    if extent.decimals or attribute.form != "number" or not are_few:
        return None
    texts = (written(value, "number") for value in sorted(extent.values))
    equal = [Condition(attribute.name, (("=", text),)) for text in texts]
    return of_conditions(attribute.name, equal, attribute.form)._replace(zero=0)


def by_range(attribute: Numeric, cuts: Sequence[float], are_whole: bool = False) -> Nominal:
    name, form = attribute.name, attribute.form
    ranges = [
        Condition(name, (("=", written(high, form)),))
        if are_whole and form == "number" and high - low == 1
        else between(name, low, high, form)
        for low, high in pairwise([-math.inf, *cuts, math.inf])
    ]
    return of_conditions(name, ranges, form)._replace(cuts=tuple(cuts), zero=0)


def shortened(
    cuts: Sequence[float], form: Form, extent: Extent, values: Array | None
) -> list[float]:
    """The cuts with no more decimals than the data has.

    Where the data has very many, a cut becomes the roundest number between its neighbours among
    the rising `values`. Without those it is rounded to a thousandth of a bin.

    >>> shortened([2.45, 4.75], "number", Extent(1, 7, decimals=1), None)
    [2.4, 4.7]
    """
    reach = (extent.high / 2 - extent.low / 2) / (len(cuts) + 1) / 1000

    def short(cut: float) -> float:
        if form == "number" and extent.decimals <= _MOST_DECIMALS and abs(cut) < 1e9:
            scale = 10**extent.decimals
            units = math.floor(cut * scale) + 1
            return next(n / scale for n in range(units, units - 3, -1) if n / scale <= cut)
        if values is None:
            slack = reach * (1 if form == "number" else 500)
            return roundest(cut - slack, cut + slack, form)
        above = min(int(values.searchsorted(cut, "right")), len(values) - 1)
        return roundest(float(values[above - 1]), float(values[above]), form)

    return sorted(set(map(short, cuts)))


def roundest(low: float, high: float, form: Form) -> float:
    """The number with the fewest digits from `low` to under `high`, near the middle.

    >>> [roundest(*gap, "number") for gap in [(1.9, 3.0), (29_921.3, 30_250), (35, 36)]]
    [2.0, 30000.0, 35.0]
    """
    middle = low / 2 + high / 2
    if form == "number":
        coarsest = -math.floor(math.log10(max(high / 2 - low / 2, 1e-300))) - 2
        decimals = range(max(coarsest, -300), min(coarsest + 4, 300))
        tries = [round(middle + side * 10.0**-d / 2, d) for d in decimals for side in (0, -1)]
    else:  # the end of a day, or else a full hour, minute or second
        units = _TIME_UNITS[form]
        tries = [(middle // unit + up) * unit - (unit == DAY) for unit in units for up in (0, 1)]
    return next((float(number) + 0.0 for number in tries if low <= number < high), float(low))
