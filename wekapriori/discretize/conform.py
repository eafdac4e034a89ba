"""Express other rows in known items: the same columns, labels and bins, matched by name."""

import math
from collections.abc import Collection

import numpy as np

from wekapriori.base.arrays import index_type
from wekapriori.base.data import Baskets, Binned, Column, Data, Nominal, Numeric, with_columns
from wekapriori.base.errors import InputError, shown, some_of
from wekapriori.base.items import Items
from wekapriori.base.names import as_known, exact_number, name_of
from wekapriori.read.columns import as_labels


def conform(data: Data, items: Items, needed: Collection[int] | None = None) -> Binned:
    """The data with exactly the given items. An unknown label or basket item becomes missing.

    `needed` lists the columns that the data must have (by default all); the others are left empty.
    """
    if isinstance(data, Baskets) != (items.are_baskets):
        kinds = ("a table", "baskets") if isinstance(data, Baskets) else ("baskets", "a table")
        raise InputError("the rules are about {}, but the data is {}; see `layout`".format(*kinds))
    if isinstance(data, Baskets):
        return data.renumbered(items.column_names, items.numbers_of(data.names))

    by_name = _by_name(data)
    empty = np.broadcast_to(np.int8(-1), len(data))
    columns = []
    for position, attribute in enumerate(items.attributes):
        if needed is not None and position not in needed:
            columns.append(Column(attribute, empty))
        elif alike := by_name.get(name_of(attribute.name)):
            # Of several columns of choices, the one with this label
            column = next((c for c in alike if c.attribute.labels == attribute.labels), alike[0])
            columns.append(conformed(column, attribute, len(data)))
        else:
            raise InputError(f"the data has no column {shown(attribute.name)}, which is needed")
    return with_columns(data, columns)


def conformed(column: Column, wanted: Nominal, n_rows: int) -> Column[Nominal]:
    """One column in the labels of another. A value that has no label there is still known."""
    if column.attribute is wanted:
        return Column(wanted, *column[1:])
    result = _relabelled(column, wanted)
    if wanted.missing_is_absent or (result.rows is None and result.values.min(initial=0) >= 0):
        return result
    is_known = column.is_known(n_rows)
    is_same = (is_known == result.is_known(n_rows)).all()
    return result if is_same else result._replace(blank=~is_known)


def _relabelled(column: Column, wanted: Nominal) -> Column[Nominal]:
    attribute = column.attribute
    is_binned_so = bool(attribute.labels) and set(attribute.labels or ()) <= set(wanted.labels)
    if wanted.form and not is_binned_so:
        column = as_numbers(column)
        if wanted.cuts is not None:
            cuts = np.array(wanted.cuts)
            codes = cuts.searchsorted(column.values).astype(index_type(len(cuts)))
            codes[np.isnan(column.values)] = -1
            return Column(wanted, codes, column.rows, int(cuts.searchsorted(column.fill)))
    if wanted.conditions and not is_binned_so:
        with_fill = np.append(column.values, column.values.dtype.type(column.fill))
        cells = Column(column.attribute, with_fill)
        codes = np.full(len(cells.values), -1, index_type(len(wanted.labels)))
        for code, condition in enumerate(wanted.conditions):
            codes[cells.meets(condition, len(codes))] = code
        return Column(wanted, codes[:-1], column.rows, int(codes[-1]))
    labelled = as_labels(column)
    known = as_known(labelled.attribute.labels, wanted.labels, is_code=True)
    code_of: dict[str | None, int] = {label: at for at, label in enumerate(wanted.labels)}
    return labelled.recoded(wanted, [code_of.get(label, -1) for label in known])


def as_numbers(column: Column) -> Column[Numeric]:
    """The column with labels such as 0 and 1 as the numbers that they spell."""
    attribute = column.attribute
    if isinstance(attribute, Numeric):
        return Column(attribute, *column[1:])
    numbers = map(exact_number, attribute.labels)
    values = np.array([*(math.nan if n is None else float(n) for n in numbers), math.nan])
    if np.isnan(values[:-1]).any():
        label = attribute.labels[np.isnan(values).argmax()]
        raise InputError(
            f"column {shown(attribute.name)} must hold numbers, not {shown(label)}; "
            "leave a missing value empty or write ?"
        )
    fill = 0 if column.rows is None else values[column.fill]
    return Column(Numeric(attribute.name), values.take(column.values), column.rows, fill)


def _by_name(data: Data) -> dict[str | None, list[Column]]:
    columns: dict[str | None, list[Column]] = {}
    for column in data.columns:
        columns.setdefault(name_of(column.attribute.name), []).append(column)
    return columns


def unknown_labels(data: Data, items: Items, used: Collection[str]) -> list[str]:
    """A notice of the labels in these columns that the items' own data did not have."""
    if isinstance(data, Baskets) and items.are_baskets:
        is_unknown = items.numbers_of(data.names).take(data.items) < 0
        if 2 * is_unknown.sum() > max(len(is_unknown), 20):
            example = data.names[data.items[is_unknown.argmax()]]
            return [f"the rules know few of these items; they never had {shown(example)}, for one"]
    found = []
    for attribute in (attribute for attribute in data.attributes if attribute.name in used):
        if attribute.labels and (known := items.labels_of(attribute.name)):
            matches = zip(attribute.labels, as_known(attribute.labels, known, is_code=True))
            found += [f"{attribute.name}={label}" for label, match in matches if match is None]
    return [f"the rules' own data never had {some_of(found)}; check the spelling"] if found else []
