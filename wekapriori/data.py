"""Data in memory: a `Table` of columns or `Baskets` of items, and the `Items` of either."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekapriori.arrays import Array, distinct, index_type, is_run_start, positions_in, ranges
from wekapriori.errors import InputError, unknown_name


class Attribute(NamedTuple):
    """What a column is called and can hold."""

    name: str
    labels: tuple[str, ...] | None = None  # None for a numeric column
    cuts: tuple[float, ...] | None = None  # set where the labels are bins of numbers
    zero: int = 0  # the label that -Z drops, or -1 for none


class Column(NamedTuple):
    """Label numbers with -1 for missing, or floats with NaN for missing.

    A sparse column has values only for the rising `rows`; all its other cells hold `fill`.
    """

    attribute: Attribute
    values: Array
    rows: Array | None = None
    fill: int = 0

    def dense(self, n_rows: int) -> Array:
        if self.rows is None:
            return self.values
        cells = np.full(n_rows, self.fill, self.values.dtype)
        cells[self.rows] = self.values
        return cells

    def cells_with(self, is_wanted: Array, n_rows: int) -> tuple[Array, Array]:
        """The rows and labels of the cells with a wanted label. The last flag is for missing.

        A sparse column is made dense only if its fill is wanted.
        """
        rows = None if is_wanted[self.fill] else self.rows
        labels = self.dense(n_rows) if rows is None else self.values
        hits = is_wanted.take(labels).nonzero()[0]
        return hits if rows is None else rows.take(hits), labels.take(hits)

    def is_empty(self, n_rows: int) -> bool:
        """Whether every cell is missing."""
        missing = np.isnan(self.values) if self.attribute.labels is None else self.values < 0
        return bool(missing.all()) and (len(missing) == n_rows or self.fill < 0)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    columns: tuple[Column, ...]
    n_rows: int
    name: str = "data"
    notices: tuple[str, ...] = ()  # what the reader thinks the user should know

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        return f"<Table of {self.n_rows:,} rows and {len(self.columns):,} columns>"

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(column.attribute for column in self.columns)

    @property
    def nbytes(self) -> int:
        return sum(c.values.nbytes + (0 if c.rows is None else c.rows.nbytes) for c in self.columns)

    def take(self, rows: Array) -> "Table":
        """The table of the given rising rows."""
        sparse = any(column.rows is not None for column in self.columns)
        new_row = positions_in(rows, self.n_rows) if sparse else rows

        def part(column: Column) -> Column:
            if column.rows is None:
                return column._replace(values=column.values.take(rows))
            moved = new_row.take(column.rows)
            return column._replace(values=column.values[moved >= 0], rows=moved[moved >= 0])

        return replace(self, columns=tuple(map(part, self.columns)), n_rows=len(rows))


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket i holds `items[starts[i]:starts[i + 1]]`, as distinct numbers into `names`."""

    names: tuple[str, ...]
    starts: Array
    items: Array
    name: str = "baskets"
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, names: Sequence[str], rows: Array, items: Array, n_rows: int) -> "Baskets":
        """Baskets from (row, item) occurrences in any order. Equal names are one item.

        >>> baskets = Baskets.of(["b", "a"], np.array([1, 0, 1, 1]), np.array([0, 0, 1, 0]), 2)
        >>> baskets.names, baskets.starts.tolist(), baskets.items.tolist()
        (('a', 'b'), [0, 1, 3], [1, 0, 1])
        """
        number = {name: i for i, name in enumerate(sorted(set(names)))}
        bits = len(number).bit_length()
        keys = rows.astype(index_type(max(n_rows << bits, 2**15))) << bits
        keys |= np.array([number[name] for name in names], np.int32).take(items)
        keys.sort()
        keys = keys if (is_new := is_run_start(keys)).all() else keys[is_new]
        starts = keys.searchsorted(np.arange(n_rows + 1, dtype=keys.dtype) << bits)
        keys &= 2**bits - 1
        return cls(tuple(number), starts, keys.astype(index_type(len(number))))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<{len(self):,} Baskets of {len(self.names):,} items>"

    @property
    def nbytes(self) -> int:
        return self.starts.nbytes + self.items.nbytes

    def rows(self) -> Array:
        """The basket of each entry of `items`."""
        return np.bincount(self.starts[1:], minlength=1)[: len(self.items)].cumsum()

    def take(self, rows: Array) -> "Baskets":
        """The given baskets."""
        lengths = np.diff(self.starts).take(rows)
        _, entries = ranges(self.starts.take(rows), lengths)
        return replace(self, starts=np.append(0, lengths.cumsum()), items=self.items.take(entries))


Data = Table | Baskets


@dataclass(frozen=True, eq=False, repr=False)
class Items:
    """The items of nominal data, numbered in Weka's order: by column, then by label.

    For baskets `attributes` is None, and each item is a column with the one label 0.
    """

    column_names: tuple[str, ...]
    attributes: tuple[Attribute, ...] | None = None

    @classmethod
    def of(cls, data: Data) -> "Items":
        return cls(data.names) if isinstance(data, Baskets) else cls.of_attributes(data.attributes)

    @classmethod
    def of_attributes(cls, attributes: tuple[Attribute, ...]) -> "Items":
        return cls(tuple(attribute.name for attribute in attributes), attributes)

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def starts(self) -> Array:
        """Each column's first item, and lastly the number of items."""
        if self.attributes is None:
            return np.arange(len(self.column_names) + 1)
        return np.cumsum([0, *(len(attribute.labels or ()) for attribute in self.attributes)])

    @cached_property
    def column(self) -> Array:
        """Each item's column."""
        return np.arange(len(self.column_names)).repeat(np.diff(self.starts))

    @cached_property
    def names(self) -> tuple[str, ...]:
        if self.attributes is None:
            return self.column_names
        return tuple(f"{a.name}={label}" for a in self.attributes for label in a.labels or ())

    @cached_property
    def number(self) -> dict[str, int]:
        return {name: item for item, name in enumerate(self.names)}

    def in_column(self, column: int) -> Array:
        return np.arange(self.starts[column], self.starts[column + 1])

    def pair(self, item: int) -> tuple[str, str]:
        """A table's item as its column's name and its label."""
        attribute = (self.attributes or ())[self.column[item]]
        return attribute.name, (attribute.labels or ())[item - self.starts[self.column[item]]]

    def zeros(self) -> Array:
        """The items that -Z drops. Baskets have none: an absent item is no item."""
        columns = zip(self.starts.tolist(), self.attributes or ())
        return np.array([start + a.zero for start, a in columns if a.labels and a.zero >= 0], int)

    def find(self, name: str) -> Array:
        """The item of that name, or all items of the column of that name."""
        if name in self.number:
            return np.array([self.number[name]])
        if name in self.column_names:
            return self.in_column(self.column_names.index(name))
        raise unknown_name("item or column", name, (*self.column_names, *self.names))

    def find_all(self, names: str | Sequence[str] | None) -> Array:
        listed = [names] if isinstance(names, str) else names or ()
        return distinct(np.concatenate([np.zeros(0, int), *(self.find(str(n)) for n in listed)]))


def find_column(names: Sequence[str], column: int | str) -> int:
    """The position of a column given as Weka's -c takes it (from 1, first, last, -1), or by name.

    >>> [find_column(["a", "b", "c"], column) for column in (2, "First", -1, "b")]
    [1, 0, 2, 1]
    """
    word = str(column).lower()
    if is_last(column):
        return len(names) - 1
    if word == "first":
        return 0
    if word.isdecimal() and 1 <= int(word) <= len(names):
        return int(word) - 1
    if column in names:
        return names.index(column)
    if word.removeprefix("-").isdecimal():
        raise InputError(f"-c must be a column from 1 to {len(names)} or its name, not {column}")
    raise unknown_name("column", str(column), names)


def is_last(column: int | str) -> bool:
    return str(column).lower() in ("last", "-1")
