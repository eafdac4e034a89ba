"""Columns and baskets from Python's own values."""

import datetime
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array, slices_by_weight
from wekapriori.base.conditions import Form
from wekapriori.base.data import Baskets, Column
from wekapriori.base.errors import InputError
from wekapriori.base.names import name_of
from wekapriori.read import columns
from wekapriori.read.baskets import BasketBuilder
from wekapriori.read.text.fields import numbered

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def read_lists(baskets: list[Any]) -> Baskets:
    """None and NaN are no items, and in place of a basket they are an empty one."""
    for kind in set(map(type, baskets)):
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            baskets = [() if type(b) is kind and name_of(b) is None else b for b in baskets]
            if kind in map(type, baskets):
                raise InputError(
                    f"each basket must be a list of items, but one is a {kind.__name__}"
                )
        elif not issubclass(kind, Sized):
            baskets = [tuple(b) if type(b) is kind else b for b in baskets]
    builder, has_integers = BasketBuilder(), False
    for block in slices_by_weight(np.fromiter(map(len, baskets), np.intp, len(baskets)) + 1, 2**20):
        try:
            values, codes, lengths = numbered(baskets[block])
        except TypeError as error:
            raise InputError(f"an item must be text or a number: {error}") from None
        names = [v if type(v) is str and v.isascii() else name_of(v) or "" for v in values]
        has_integers = has_integers or any(map(is_integer, set(map(type, values))))
        builder.add(names, np.arange(len(lengths)).repeat(lengths), codes, block.start)
    return replace(builder.baskets(len(baskets)), reading={"has_integers": has_integers})


def is_integer(kind: type) -> bool:
    return issubclass(kind, int | np.integer) and kind is not bool


def column_of(name: str, cells: Array, as_labels: bool = False) -> Column:
    """A column from numbers, or from any Python values. As labels, long ids stay exact."""
    if cells.dtype.kind in "iuf" and not as_labels:
        return columns.numeric(name, cells.astype(np.float64))
    listed = cells.tolist()
    try:
        values, codes, _ = numbered([listed])
    except TypeError:
        values, codes, _ = numbered([list(map(name_of, listed))])
    texts, recoded = columns.recoded(values, np.arange(len(values)))
    present = [value for value, code in zip(values, recoded.tolist()) if code >= 0]
    forms = {_form(kind) for kind in set(map(type, present))}
    if not as_labels and len(forms) < 2 and (form := forms.pop() if forms else "number"):
        numbers = np.full(len(values), np.nan)
        numbers[recoded >= 0] = list(map(_as_number, present))
        return columns.numeric(name, numbers.take(codes), form)
    return columns.labelled(name, texts, recoded.take(codes))


def records_as_columns(records: list[Mapping[Any, Any] | None]) -> dict[Any, Array]:
    filled = [record or {} for record in records]
    keys = dict.fromkeys(key for record in filled for key in record)
    return {k: np.fromiter((r.get(k) for r in filled), object, len(filled)) for k in keys}


def _form(kind: type) -> Form | None:
    if issubclass(kind, datetime.date | datetime.time):
        return "date" if issubclass(kind, datetime.date) else "time"
    is_number = issubclass(kind, Real | datetime.timedelta) or kind.__name__ == "Decimal"
    return "number" if is_number and kind is not bool else None


def _as_number(value: Any) -> float:
    """Times are milliseconds since 1970, as in ARFF."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_EPOCH, value)
    if isinstance(value, datetime.date):
        if not isinstance(value, datetime.datetime):
            value = datetime.datetime.combine(value, datetime.time())
        value = (value if value.tzinfo else value.replace(tzinfo=datetime.UTC)) - _EPOCH
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(milliseconds=1)
    return float(value)
