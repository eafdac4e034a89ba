"""Data in memory: a `Table` of columns or `Baskets` of items, and the `Items` of either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wekapriori.arrays import Array, distinct, index_type, is_run_start, positions_in, ranges
from wekapriori.errors import InputError, unknown_name
from wekapriori.names import Names, as_list, name_of, printable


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
    reading: Mapping[str, Any] = field(default_factory=dict)  # how to read other data like it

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
    reading: Mapping[str, Any] = field(default_factory=dict)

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
    reading: Mapping[str, Any] = field(default_factory=dict)  # that of the data

    @classmethod
    def of(cls, data: Data) -> "Items":
        own = cls(data.names) if isinstance(data, Baskets) else cls.of_attributes(data.attributes)
        return replace(own, reading=data.reading)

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
        """Each item by its name; also by that name as it is typed and as it is printed."""
        exact = {name: item for item, name in enumerate(self.names)}
        odd = [name for name in exact if not (name.isascii() and name.isprintable())]
        forms = {str(form(name)): exact[name] for name in odd for form in (name_of, printable)}
        return forms | exact

    @cached_property
    def printed_names(self) -> tuple[str, ...]:
        return tuple(map(printable, self.names))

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

    def item(self, value: object) -> int | None:
        """The item that a user's value names."""
        exact = self.number.get(value) if isinstance(value, str) else None
        return self.number.get(name_of(value) or "") if exact is None else exact

    def find(self, value: object) -> Array:
        """The item of that name, or all items of the column of that name."""
        if (item := self.item(value)) is not None:
            return np.array([item])
        if (column := column_named(self.column_names, value)) is not None:
            return self.in_column(column)
        known = (*self.column_names, *self.names)
        raise unknown_name("item or column", str(name_of(value)), known)

    def find_all(self, names: Names) -> Array:
        return distinct(np.concatenate([np.zeros(0, int), *map(self.find, as_list(names))]))


def column_named(names: Sequence[str], value: object) -> int | None:
    if isinstance(value, str) and value in names:
        return names.index(value)
    name, composed = name_of(value), list(map(name_of, names))
    return composed.index(name) if name in composed else None


def find_column(names: Sequence[str], column: int | str | None) -> int:
    """The position of a column given by name or else as Weka's -c takes it; by default the last.

    >>> [find_column(["a", "1", "c"], column) for column in (3, "First", -1, 1, None)]
    [2, 0, 2, 1, 2]
    """
    if is_last(names, column):
        return len(names) - 1
    if (position := column_named(names, column)) is not None:
        return position
    word = str(column).lower()
    if word == "first":
        return 0
    if word.isdecimal() and 1 <= int(word) <= len(names):
        return int(word) - 1
    if word.removeprefix("-").isdecimal():
        raise InputError(f"-c must be a column from 1 to {len(names)} or its name, not {column}")
    raise unknown_name("column", str(column), names)


def is_last(names: Sequence[str], column: int | str | None) -> bool:
    """Whether `column` means whichever is the last, and is no name."""
    return column is None or (str(column).lower() in ("last", "-1") and str(column) not in names)
