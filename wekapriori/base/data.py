"""Data in memory: a `Table` of columns or `Baskets` of items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np

from wekapriori.base.arrays import (
    Array,
    index_type,
    is_run_start,
    positions_in,
    ranges,
    starts_of,
    taken,
)
from wekapriori.base.catalogue import NO_CATALOGUE, Catalogue
from wekapriori.base.conditions import Condition, Form, parse, written
from wekapriori.base.errors import InputError, shown, unknown_name
from wekapriori.base.names import in_any_case, name_of
from wekapriori.base.schema import DECLARED_BASKETS, DECLARED_TABLE, Schema

FEWEST_CUSTOMERS = 30  # by whom rules can be judged


class Numeric(NamedTuple):
    """A column of numbers, which must be binned before it can be mined."""

    name: str
    labels: None = None
    form: Form = "number"


class Nominal(NamedTuple):
    """A column of labels."""

    name: str
    labels: tuple[str, ...]
    cuts: tuple[float, ...] | None = None  # set where the labels are bins of numbers
    zero: int = 0  # the label that -Z drops, or -1 for none
    form: Form | None = None  # set where the labels stand for numbers, dates or times
    conditions: tuple[Condition, ...] = ()  # set where each label is the text of a condition

    @property
    def missing_is_absent(self) -> bool:
        """A column with one label is like an item of baskets. A lone test, as age>35, is not."""
        return len(self.labels) <= 1 and not (self.conditions and self.zero < 0)

    @property
    def item_names(self) -> tuple[str, ...]:
        return self.labels if self.conditions else tuple(f"{self.name}={x}" for x in self.labels)


Attribute = Numeric | Nominal
if TYPE_CHECKING:  # Python itself takes a default only from 3.13 on
    import typing_extensions

    AttributeType = typing_extensions.TypeVar(
        "AttributeType", bound=Attribute, covariant=True, default=Attribute
    )
else:
    AttributeType = TypeVar("AttributeType", bound=Attribute, covariant=True)


class Column(NamedTuple, Generic[AttributeType]):
    """Label numbers with -1 for missing, or floats with NaN for missing.

    A sparse column has values only for the rising `rows`; all its other cells hold `fill`.
    """

    attribute: AttributeType
    values: Array
    rows: Array | None = None
    fill: int = 0
    blank: Array | None = None  # by row; set where a cell may have a value and yet no label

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

    def recoded(self, attribute: Nominal, new_codes: Sequence[int]) -> "Column[Nominal]":
        """With label i as the attribute's label `new_codes[i]`, or as missing if that is -1."""
        new_code = np.array([*new_codes, -1], index_type(len(attribute.labels)))
        fill = 0 if self.rows is None else int(new_code[self.fill])
        return Column(attribute, new_code.take(self.values), self.rows, fill)

    def take(self, rows: Array, new_row: Array) -> "Column[AttributeType]":
        """The given rising rows. A sparse column needs each old row's new number, or -1."""
        blank = None if self.blank is None else self.blank.take(rows)
        if self.rows is None or not is_run_start(rows).all():
            values = self.dense(len(new_row) - 1).take(rows)
            return self._replace(values=values, rows=None, fill=0, blank=blank)
        moved = new_row.take(self.rows)
        return self._replace(values=self.values[moved >= 0], rows=moved[moved >= 0], blank=blank)

    def texts(self, n_rows: int, rows: slice = slice(None)) -> list[str]:
        """Each cell as it would be written; empty where it is missing."""
        cells = self.dense(n_rows)[rows]
        if isinstance(self.attribute, Nominal):
            return np.array([*self.attribute.labels, ""], object).take(cells).tolist()
        return [written(value, self.attribute.form) for value in cells.tolist()]

    def meets(self, condition: Condition, n_rows: int) -> Array:
        """Where the condition holds."""
        attribute, cells = self.attribute, self.dense(n_rows)
        if isinstance(attribute, Nominal):
            holds = condition.holds_for_labels(attribute.labels)
            return np.append(holds, condition.asks_for_missing).take(cells)
        return condition.holds_for_numbers(cells, attribute.form)

    def is_known(self, n_rows: int) -> Array:
        """Where there is a value."""
        if self.blank is not None:
            return ~self.blank
        cells = self.dense(n_rows)
        return ~np.isnan(cells) if isinstance(self.attribute, Numeric) else cells >= 0

    def is_empty(self, n_rows: int) -> bool:
        """Whether every cell is missing."""
        missing = np.isnan(self.values) if isinstance(self.attribute, Numeric) else self.values < 0
        return bool(missing.all()) and (len(missing) == n_rows or self.fill < 0)


@dataclass(frozen=True, eq=False, repr=False)
class Table(Generic[AttributeType]):
    columns: tuple[Column[AttributeType], ...]
    n_rows: int
    name: str = "data"
    notices: tuple[str, ...] = ()  # what the reader thinks the user should know
    schema: Schema = DECLARED_TABLE
    ids: tuple[Column, ...] = ()  # columns that only tell the rows apart
    customers: Array | None = None  # each row's, as a number, or -1 for none
    row_values: Array | None = None  # the amounts in the column `value`

    catalogue: ClassVar[Catalogue] = NO_CATALOGUE

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        return f"<Table of {self.n_rows:,} rows and {len(self.columns):,} columns>"

    @property
    def attributes(self) -> tuple[AttributeType, ...]:
        return tuple(column.attribute for column in self.columns)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.attribute.name for column in self.columns)

    column_names = names

    @property
    def nbytes(self) -> int:
        return sum(c.values.nbytes + (0 if c.rows is None else c.rows.nbytes) for c in self.columns)

    def take(self, rows: Array) -> Self:
        """The table of the given rising rows."""
        sparse = any(column.rows is not None for column in (*self.columns, *self.ids))
        new_row = positions_in(rows, self.n_rows) if sparse else rows
        columns = tuple(column.take(rows, new_row) for column in self.columns)
        ids = tuple(column.take(rows, new_row) for column in self.ids)
        customers, amounts = taken(self.customers, rows), taken(self.row_values, rows)
        return replace(
            self,
            columns=columns,
            ids=ids,
            n_rows=len(rows),
            customers=customers,
            row_values=amounts,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket i holds `items[starts[i]:starts[i + 1]]`, as distinct numbers into `names`."""

    names: tuple[str, ...]
    starts: Array
    items: Array
    name: str = "baskets"
    notices: tuple[str, ...] = ()
    schema: Schema = DECLARED_BASKETS
    ids: tuple[Column, ...] = ()
    customers: Array | None = None
    row_values: Array | None = None
    entry_values: Array | None = None  # a log has an amount for each entry of `items` instead
    catalogue: Catalogue = NO_CATALOGUE
    origin: Any = None  # their source's cells, from which a later job can read them otherwise

    # Baskets have no columns, so a step that goes through the columns of any data passes them by.
    columns: ClassVar[tuple[Column[Nominal], ...]] = ()
    attributes: ClassVar[tuple[Nominal, ...]] = ()
    column_names: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def of(cls, names: Sequence[str], rows: Array, items: Array, n_rows: int) -> "Baskets":
        """Baskets from (row, item) occurrences in any order. Equal names are one item, and "" none.

        >>> baskets = Baskets.of(["b", "a"], np.array([1, 0, 1, 1]), np.array([0, 0, 1, 0]), 2)
        >>> baskets.names, baskets.starts.tolist(), baskets.items.tolist()
        (('a', 'b'), [0, 1, 3], [1, 0, 1])
        """
        if "" in names:
            is_item = np.array(list(map(bool, names)), bool).take(items)
            rows, items = (rows, items) if is_item.all() else (rows[is_item], items[is_item])
        rising, number = _sorted_names(names)
        bits = len(rising).bit_length()
        keys = rows.astype(index_type(max(n_rows << bits, 2**15))) << bits
        keys |= number.take(items)
        keys.sort()
        keys = keys if (is_new := is_run_start(keys)).all() else keys[is_new]
        starts = keys.searchsorted(np.arange(n_rows + 1, dtype=keys.dtype) << bits)
        keys &= 2**bits - 1
        return cls(rising, starts, keys.astype(index_type(len(rising))))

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

    def sizes(self) -> Array:
        return np.diff(self.starts)

    def take(self, rows: Array) -> "Baskets":
        """The given baskets."""
        lengths = np.diff(self.starts).take(rows)
        _, entries = ranges(self.starts.take(rows), lengths)
        starts, items = starts_of(lengths), self.items.take(entries)
        ids = tuple(Column(c.attribute, c.dense(len(self)).take(rows)) for c in self.ids)
        return replace(
            self,
            starts=starts,
            items=items,
            ids=ids,
            customers=taken(self.customers, rows),
            row_values=taken(self.row_values, rows),
            entry_values=taken(self.entry_values, entries),
            origin=None,
        )

    def renumbered(self, names: tuple[str, ...], number: Array) -> "Baskets":
        """With item i as `names[number[i]]`, or left out if its number is -1."""
        items = number.take(self.items)
        kept = (items >= 0).nonzero()[0]
        starts, amounts = kept.searchsorted(self.starts), taken(self.entry_values, kept)
        return replace(
            self, names=names, starts=starts, items=items.take(kept), entry_values=amounts
        )


def _sorted_names(names: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """The distinct names but "", rising, and each name's position among them."""
    order = np.array(sorted(range(len(names)), key=names.__getitem__), np.intp)
    rising = np.fromiter(names, object, len(names)).take(order)
    is_new = is_run_start(rising)
    is_new[:1] &= rising[:1] != ""
    position = np.empty(len(names), np.int32)
    position[order] = is_new.cumsum() - 1
    return tuple(rising[is_new].tolist()), position


Data = Table | Baskets
Binned = Table[Nominal] | Baskets  # what can be mined


Some = TypeVar("Some", bound=Data)


def with_values(data: Some, names: Sequence[str]) -> Some:
    """The rows that have a value in each of these columns."""
    is_kept = np.ones(len(data), bool)
    for column in data.columns:
        if column.attribute.name in names:
            is_kept &= column.is_known(len(data))
    return data if is_kept.all() else cast(Some, data.take(is_kept.nonzero()[0]))


def with_columns(data: Data, columns: Iterable[Column]) -> Any:
    """The data with other columns in place of its own."""
    return replace(data, columns=tuple(columns)) if isinstance(data, Table) else data


def column_named(names: Sequence[str], value: object) -> int | None:
    if isinstance(value, str) and value in names:
        return names.index(value)
    composed = [name_of(name) or "" for name in names]
    found = (name := name_of(value)) and in_any_case(name, composed)
    return composed.index(found) if found else None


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
        raise InputError(
            f"`class_column` must be a column from 1 to {len(names)} or its name, not {column}"
        )
    raise unknown_name("column", str(column), names)


def class_named(names: Sequence[str], schema: Schema, column: int | str | None) -> int | str | None:
    """A class given by position counts the columns that the reader left out as ids too."""
    listed = [each.name for each in schema.columns if each.role != "ignored"]
    if schema.layout != "table" or is_last(listed, column) or listed in ([], list(names)):
        return column
    name: str = listed[find_column(listed, column)]
    if name not in names:
        raise InputError(f"the class {shown(name)} was left out as an id; name it in `nominal`")
    return name


def is_last(names: Sequence[str], column: int | str | None) -> bool:
    """Whether `column` means whichever is the last, and is no name."""
    return column is None or (str(column).lower() in ("last", "-1") and str(column) not in names)


def column_about(name: object, columns: Sequence[str]) -> str | None:
    """The column that a name or a condition is about."""
    if (position := column_named(columns, name)) is not None:
        return columns[position]
    condition = parse(str(name_of(name)), columns)
    return condition and condition.column
