"""Baskets from cells: each an item, a list of items, or a mark that its column's item is there."""

import ast
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, count_type, ranges
from wekapriori.base.data import Baskets, Column, Numeric
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import name_of
from wekapriori.read.columns import MISSING
from wekapriori.read.text.fields import Vocabulary, numbered

TRUTHS = {"true": 1, "t": 1, "wahr": 1, "vrai": 1, "false": 0, "f": 0, "falsch": 0, "faux": 0}
ANSWERS = {"yes": 1, "y": 1, "x": 1, "\u2713": 1, "\u2714": 1, "no": 0, "n": 0}
BRACKETS = re.compile(r"(?:frozenset\(|c(?=\())?[\[{(](.*?)[\]})]\)?", re.DOTALL)

_ABSENT = dict.fromkeys([*MISSING, "na", "n/a", "#n/a", "nan", "null", "none", "-"], 0)
_BYTES_PER_OCCURRENCE = 32


class BasketBuilder:
    """Gathers (row, item) occurrences part by part."""

    def __init__(self, no_items: Collection[str] = ()) -> None:
        self._names, self._held = Vocabulary(["", *no_items]), budget.Reservation("data")
        self._rows, self._items = [np.zeros(0, np.int32)], [np.zeros(0, np.int8)]

    @property
    def nbytes(self) -> int:
        return self._held.n_bytes

    def add(self, texts: Sequence[str], rows: Array, codes: Array, first_row: int = 0) -> None:
        """Row `first_row + rows[i]` holds the item `texts[codes[i]]`."""
        self._held.grow(len(rows) * _BYTES_PER_OCCURRENCE)
        item_of = self._names.numbers(texts)
        items = item_of.take(codes)
        if items.min(initial=0) < 0:
            rows, items = rows[items >= 0], items[items >= 0]
        self._rows.append(rows.astype(count_type(first_row + int(rows.max(initial=0)))) + first_row)
        self._items.append(items)

    def baskets(self, n_baskets: int, basket_of_row: Array | None = None) -> Baskets:
        """Each row is a basket, unless it is given one, or with -1 none."""
        rows, items, names = (
            np.concatenate(self._rows),
            np.concatenate(self._items),
            self._names.texts(),
        )
        if basket_of_row is not None:
            rows = basket_of_row.take(rows)
            if rows.min(initial=0) < 0:
                rows, items = rows[rows >= 0], items[rows >= 0]
        return Baskets.of(names, rows, items, n_baskets)


def marks(texts: Sequence[str]) -> Array:
    """1 for a mark of presence, 0 for one of absence, and -1 for anything else.

    >>> marks(["YES", "f", "", "3", "0.0", "1,5", "-1", "maybe"]).tolist()
    [1, 0, 0, 1, 0, 1, -1, -1]
    """
    words = _ABSENT | TRUTHS | ANSWERS

    def mark(text: str) -> int:
        try:
            quantity = float(text.replace(",", "."))
        except ValueError:
            return words.get(text.lower(), -1)
        return -1 if quantity < 0 or math.isinf(quantity) else int(quantity > 0)

    return np.fromiter(map(mark, texts), np.int8, len(texts))


def marked_rows(column: Column, n_rows: int) -> Array:
    """The rows in which a column marks its item as present."""
    attribute = column.attribute
    if isinstance(attribute, Numeric):
        is_sparse = column.rows is not None and not column.fill
        cells = column.values if is_sparse else column.dense(n_rows)
        hits = cells.nonzero()[0]
        rows, values = (
            column.rows.take(hits) if column.rows is not None and is_sparse else hits,
            cells[hits],
        )
        if values.dtype == bool:
            return rows
        is_bad, is_present = (values < 0) | np.isinf(values), values > 0
    else:
        mark_of = np.append(marks(attribute.labels), np.int8(0))
        rows, values = column.cells_with(mark_of != 0, n_rows)
        is_bad = mark_of.take(values) < 0
        is_present = ~is_bad
    for bad in is_bad.nonzero()[0][:1]:
        value = (
            name_of(values[bad])
            if isinstance(attribute, Numeric)
            else attribute.labels[values[bad]]
        )
        raise InputError(f"row {rows[bad] + 1}: {bad_mark(attribute.name, value)}")
    return rows[is_present]


def bad_mark(column: str, value: object) -> str:
    return (
        f"column {shown(column)} has the value {shown(value)}, which is neither a count nor a mark "
        "such as 1/0, yes/no or true/false; `ignore` it if it is no item, or give `layout='table'`"
    )


def items_in(cell: str, separator: str) -> list[str]:
    """The items of a list in one cell, as it is typed or as Python, R or JSON prints it.

    >>> items_in("tea; oat milk", ";"), items_in("['a, b', 7]", ","), items_in("{tea,bun}", ",")
    (['tea', 'oat milk'], ['a, b', '7'], ['tea', 'bun'])
    """
    inner = BRACKETS.fullmatch(cell)
    if inner and inner[1][:1] in ("'", '"'):
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
            listed = re.sub(r"""(['"])\s+(?=\1)""", r"\1,", inner[1])  # NumPy prints no commas
            return [(name_of(item) or "").strip() for item in ast.literal_eval(f"[{listed}]")]
    words = (inner[1] if inner else cell).split(None if separator == " " else separator)
    return [] if cell == "set()" else [word.strip() for word in words]


def listed_items(
    texts: Sequence[str], codes: Array, separator: str
) -> tuple[list[str], Array, Array]:
    """The names, rows and codes of the items in a column of lists. Each text is split once."""
    names, items, lengths = numbered([items_in(text, separator) for text in texts])
    rows, entries = ranges((lengths.cumsum() - lengths).take(codes), lengths.take(codes))
    return names, rows, items.take(entries)
