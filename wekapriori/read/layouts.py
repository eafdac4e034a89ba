"""Baskets from the other layouts: one-hot sheets, and long tables of basket and item."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, count_type, factorize, index_type
from wekapriori.base.data import Baskets, Column, Data, Nominal, Table
from wekapriori.base.errors import InputError, shown
from wekapriori.read.columns import MISSING, as_labels
from wekapriori.read.fields import Vocabulary, by_first_appearance
from wekapriori.read.settings import Settings

MARKS = dict.fromkeys(["true", "t", "yes", "y"], 1) | dict.fromkeys(["false", "f", "no", "n"], 0)

_BYTES_PER_OCCURRENCE = 32


class BasketBuilder:
    """Gathers (row, item) occurrences part by part."""

    def __init__(self, ignored: Collection[str] = ()) -> None:
        self._no_items = {"", *ignored}
        self._names = Vocabulary()
        self._rows, self._items = [np.zeros(0, np.int32)], [np.zeros(0, np.int8)]
        self._n_rows, self._held = 0, budget.Hold("data")

    def add(self, texts: Sequence[str], rows: Array, codes: Array, n_rows: int) -> None:
        """Add `n_rows` baskets, of which the `rows[i]`-th holds the item `texts[codes[i]]`."""
        self._held.grow(len(rows) * _BYTES_PER_OCCURRENCE)
        item_of = self._names.numbers([None if text in self._no_items else text for text in texts])
        items = item_of.take(codes)
        if item_of.min(initial=0) < 0:
            rows, items = rows[items >= 0], items[items >= 0]
        self._rows.append(rows.astype(count_type(self._n_rows + n_rows)) + self._n_rows)
        self._items.append(items)
        self._n_rows += n_rows

    def baskets(self) -> Baskets:
        rows, items = np.concatenate(self._rows), np.concatenate(self._items)
        return Baskets.of(self._names.texts(), rows, items, self._n_rows)


def marks(texts: Sequence[str]) -> Array:
    """1 for a mark of presence, 0 for one of absence, and -1 for anything else.

    >>> marks(["YES", "f", "", "3", "0.0", "1,5", "-1", "maybe"]).tolist()
    [1, 0, 0, 1, 0, 1, -1, -1]
    """

    def mark(text: str) -> int:
        try:
            quantity = float(text.replace(",", "."))
        except ValueError:
            return 0 if text in MISSING else MARKS.get(text.lower(), -1)
        return -1 if quantity < 0 or math.isinf(quantity) else int(quantity > 0)

    return np.fromiter(map(mark, texts), np.int8, len(texts))


def bad_mark(column: str, value: object) -> str:
    return (
        f"column {shown(column)} has the value {shown(value)}, which is neither a count nor a mark "
        "such as 1/0, yes/no or true/false; if it is not an item, `ignore` it"
    )


def reshaped(data: Data, settings: Settings) -> Data:
    """Data that is already in memory, under the settings."""
    if isinstance(data, Baskets):
        builder = BasketBuilder(settings.ignored_items())
        builder.add(data.names, data.rows(), data.items, len(data))
        return builder.baskets()
    names = [attribute.name for attribute in data.attributes]
    nominal = settings.as_labels(names)
    columns = [data.columns[position] for position in settings.kept(names)]
    columns = [as_labels(c) if c.attribute.name in nominal else c for c in columns]
    table = replace(data, columns=tuple(columns))
    convert = {"onehot": _from_onehot, "pairs": from_pairs, "baskets": _from_cells}
    return convert[settings.layout](table) if settings.layout in convert else table


def _from_onehot(table: Table) -> Baskets:
    present = []
    for column in table.columns:
        labelled = as_labels(column)
        labels = labelled.attribute.labels
        mark_of = np.append(marks(labels), np.int8(0))
        rows, codes = labelled.cells_with(mark_of != 0, len(table))
        for bad in (mark_of.take(codes) < 0).nonzero()[0][:1]:
            problem = bad_mark(column.attribute.name, labels[codes[bad]])
            raise InputError(f"row {rows[bad] + 1}: {problem}")
        present.append(rows)
    return from_columns([attribute.name for attribute in table.attributes], present, len(table))


def from_columns(names: Sequence[str], present: Sequence[Array], n_rows: int) -> Baskets:
    """Baskets from the rows in which each item is present."""
    items = np.arange(len(names), dtype=index_type(len(names))).repeat([len(p) for p in present])
    return Baskets.of(names, np.concatenate([np.zeros(0, np.int32), *present]), items, n_rows)


def from_pairs(table: Table, lines: Array | None = None) -> Baskets:
    """Baskets from a table whose first two columns are a basket's id and one of its items."""
    if len(table.columns) < 2:
        raise InputError("`layout='pairs'` needs two columns: a basket's id, then an item")
    ids, items = (as_labels(column) for column in table.columns[:2])
    _, baskets = by_first_appearance(ids.dense(len(table)))
    for row in (baskets < 0).nonzero()[0][:1]:
        place = f"row {row + 1}" if lines is None else f"line {lines[row]}"
        raise InputError(
            f"{place}: the basket's id, in column {shown(ids.attribute.name)}, is missing"
        )
    return _of_labels([items], baskets, int(baskets.max(initial=-1)) + 1)


def _from_cells(table: Table) -> Baskets:
    return _of_labels([as_labels(c) for c in table.columns], np.arange(len(table)), len(table))


def _of_labels(columns: list[Column[Nominal]], basket_of_row: Array, n_baskets: int) -> Baskets:
    """Baskets whose items are the labels in these columns."""
    names: list[str] = []
    baskets, items = [basket_of_row[:0]], [np.zeros(0, np.intp)]
    for column in columns:
        codes = column.dense(len(basket_of_row))
        used, position = factorize(codes[codes >= 0])
        baskets.append(basket_of_row[codes >= 0])
        items.append(position + len(names))
        names += [(column.attribute.labels)[code] for code in used.tolist()]
    return Baskets.of(names, np.concatenate(baskets), np.concatenate(items), n_baskets)
