"""Express other rows in known items: the same columns, labels and bins, matched by name."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from wekapriori.arrays import Array, index_type
from wekapriori.data import Attribute, Baskets, Column, Data, Items, Table
from wekapriori.discretize.bins import binned
from wekapriori.errors import InputError, shown

_TRUTH_VALUES = {"false": 0.0, "true": 1.0}


def conform(data: Data, items: Items, needed: Collection[int] | None = None) -> Data:
    """The data with exactly the given items. An unknown label or basket item becomes missing.

    `needed` lists the columns that the data must have (by default all); the others are left empty.
    """
    if isinstance(data, Baskets) != (items.attributes is None):
        kinds = ("a table", "baskets") if isinstance(data, Baskets) else ("baskets", "a table")
        raise InputError("the rules are about {}, but the data is {}; see --layout".format(*kinds))
    if isinstance(data, Baskets):
        number = np.array([items.number.get(name, -1) for name in data.names], np.int32)
        renumbered = number.take(data.items)
        known = (renumbered >= 0).nonzero()[0]
        starts = known.searchsorted(data.starts)
        return replace(data, names=items.names, starts=starts, items=renumbered.take(known))

    by_name = {column.attribute.name: column for column in data.columns}
    empty = np.broadcast_to(np.int8(-1), len(data))
    columns = []
    for position, attribute in enumerate(items.attributes or ()):
        if needed is not None and position not in needed:
            columns.append(Column(attribute, empty))
        elif attribute.name not in by_name:
            raise InputError(f"the data has no column {shown(attribute.name)}, which is needed")
        else:
            columns.append(_conform_column(by_name[attribute.name], attribute))
    return Table(tuple(columns), len(data), data.name)


def _conform_column(column: Column, wanted: Attribute) -> Column:
    labels = column.attribute.labels
    if labels is None:
        if wanted.cuts is not None:
            return binned(column, wanted)
        numbers, codes = np.unique(np.append(column.values, column.fill), return_inverse=True)
        texts = [str(number) for number in numbers.tolist()]
        as_labels = Column(Attribute("", tuple(texts)), codes[:-1], column.rows, int(codes[-1]))
        return _recoded(as_labels, wanted, _by_name(texts, wanted, exact=False))
    if wanted.cuts is not None and not set(labels) <= set(wanted.labels or ()):
        values = np.array([_number(label) for label in labels])
        for label, value in zip(labels, values):
            if math.isnan(value):
                raise InputError(
                    f"column {shown(wanted.name)} must hold numbers, not {shown(label)}; "
                    "leave a missing value empty or write ?"
                )
        return _recoded(column, wanted, binned(Column(wanted, values), wanted).values.tolist())
    return _recoded(column, wanted, _by_name(labels, wanted, exact=True))


def _by_name(texts: Collection[str], wanted: Attribute, exact: bool) -> list[int]:
    """Each text's label. Failing an exact match, 1, 1.0 and TRUE stand for one another."""
    codes = {label: code for code, label in enumerate(wanted.labels or ())}
    by_value = {_number(label): code for label, code in reversed(codes.items())}
    return [
        codes[text] if exact and text in codes else by_value.get(_number(text), -1)
        for text in texts
    ]


def _number(text: str) -> float:
    try:
        return float(text) + 0  # a NaN of its own, which no dictionary finds
    except ValueError:
        return _TRUTH_VALUES.get(text.lower(), float("nan"))


def _recoded(column: Column, wanted: Attribute, new_codes: list[int]) -> Column:
    new_code: Array = np.array([*new_codes, -1], index_type(len(wanted.labels or ())))
    fill = 0 if column.rows is None else int(new_code[column.fill])
    return Column(wanted, new_code.take(column.values), column.rows, fill)
