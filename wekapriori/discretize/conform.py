"""Express other rows in known items: the same columns, labels and bins, matched by name."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import SupportsFloat

import numpy as np

from wekapriori.base.arrays import Array, index_type
from wekapriori.base.conditions import written
from wekapriori.base.data import (
    Baskets,
    Binned,
    Column,
    Data,
    Nominal,
    Numeric,
    Table,
    column_named,
)
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.base.names import name_of

_TRUTH_VALUES = {"false": "0", "true": "1"}


def conform(data: Data, items: Items, needed: Collection[int] | None = None) -> Binned:
    """The data with exactly the given items. An unknown label or basket item becomes missing.

    `needed` lists the columns that the data must have (by default all); the others are left empty.
    """
    if isinstance(data, Baskets) != (items.are_baskets):
        kinds = ("a table", "baskets") if isinstance(data, Baskets) else ("baskets", "a table")
        raise InputError("the rules are about {}, but the data is {}; see `layout`".format(*kinds))
    if isinstance(data, Baskets):
        known_as = map(items.item, data.names)
        number = np.array([-1 if item is None else item for item in known_as], np.int32)
        renumbered = number.take(data.items)
        known = (renumbered >= 0).nonzero()[0]
        starts = known.searchsorted(data.starts)
        return replace(data, names=items.names, starts=starts, items=renumbered.take(known))

    names = [column.attribute.name for column in data.columns]
    by_name = dict(zip(names, data.columns))
    empty = np.broadcast_to(np.int8(-1), len(data))
    columns = []
    for position, attribute in enumerate(items.attributes):
        if needed is not None and position not in needed:
            columns.append(Column(attribute, empty))
        elif attribute.name in by_name:
            columns.append(conformed(by_name[attribute.name], attribute, len(data)))
        elif (alike := column_named(names, attribute.name)) is not None:
            columns.append(conformed(data.columns[alike], attribute, len(data)))
        else:
            raise InputError(f"the data has no column {shown(attribute.name)}, which is needed")
    return Table(tuple(columns), len(data), data.name)


def conformed(column: Column, wanted: Nominal, n_rows: int) -> Column[Nominal]:
    """One column in the labels of another."""
    attribute = column.attribute
    if attribute is wanted:
        return Column(wanted, *column[1:])
    is_binned_so = attribute.labels is not None and set(attribute.labels) <= set(wanted.labels)
    if wanted.form and not is_binned_so:
        column = as_numbers(column)
        if wanted.cuts is not None:
            cuts = np.array(wanted.cuts)
            codes = cuts.searchsorted(column.values).astype(index_type(len(cuts)))
            codes[np.isnan(column.values)] = -1
            return Column(wanted, codes, column.rows, int(cuts.searchsorted(column.fill)))
    if wanted.conditions and not is_binned_so:
        cells = column._replace(
            values=np.append(column.values, column.values.dtype.type(column.fill)), rows=None
        )
        codes = np.full(len(cells.values), -1, index_type(len(wanted.labels)))
        for code, condition in enumerate(wanted.conditions):
            codes[cells.meets(condition, len(codes))] = code
        return Column(wanted, codes[:-1], column.rows, int(codes[-1]))
    if attribute.labels is None:
        numbers, codes = np.unique(np.append(column.values, column.fill), return_inverse=True)
        texts = [written(number, attribute.form) or "nan" for number in numbers.tolist()]
        as_labels = Column(Nominal("", tuple(texts)), codes[:-1], column.rows, int(codes[-1]))
        return _recoded(as_labels, wanted, _by_name(texts, wanted))
    return _recoded(column, wanted, _by_name(attribute.labels, wanted))


def as_numbers(column: Column) -> Column[Numeric]:
    """The column with labels such as 0 and 1 as the numbers that they spell."""
    attribute = column.attribute
    if isinstance(attribute, Numeric):
        return Column(attribute, *column[1:])
    values = np.array([*(float(_number(label)) for label in attribute.labels), math.nan])
    if np.isnan(values[:-1]).any():
        label = attribute.labels[np.isnan(values).argmax()]
        raise InputError(
            f"column {shown(attribute.name)} must hold numbers, not {shown(label)}; "
            "leave a missing value empty or write ?"
        )
    fill = 0 if column.rows is None else values[column.fill]
    return Column(Numeric(attribute.name), values.take(column.values), column.rows, fill)


def _by_name(texts: Collection[str], wanted: Nominal) -> list[int]:
    """Each text's label. Failing an exact match, 1, 1.0 and TRUE stand for one another."""
    codes = {label: code for code, label in enumerate(wanted.labels)}
    if all(text in codes for text in texts):
        return [codes[text] for text in texts]
    composed = {name_of(label): code for label, code in codes.items()}
    unmatched = sorted(codes.keys() - set(texts), key=codes.__getitem__, reverse=True)
    by_value = {_number(label): codes[label] for label in unmatched}
    return [
        codes.get(text, composed.get(name_of(text), by_value.get(_number(text), -1)))
        for text in texts
    ]


def _number(text: str) -> SupportsFloat:
    """Exact, for long ids. Other text gets a NaN of its own, which no dictionary finds."""
    from decimal import Decimal, InvalidOperation

    try:
        number = Decimal(_TRUTH_VALUES.get(text.lower(), text))
    except InvalidOperation:
        return Decimal("NaN")
    return Decimal("NaN") if number.is_nan() else number


def _recoded(column: Column, wanted: Nominal, new_codes: list[int]) -> Column[Nominal]:
    new_code: Array = np.array([*new_codes, -1], index_type(len(wanted.labels)))
    fill = 0 if column.rows is None else int(new_code[column.fill])
    return Column(wanted, new_code.take(column.values), column.rows, fill)
