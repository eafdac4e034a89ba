"""Data that is already in Python: lists of baskets or of records, matrices and database cursors."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal, cast

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, count_type, factorize, index_type
from wekapriori.base.data import Baskets, Column, Data, Numeric, Table
from wekapriori.base.errors import InputError
from wekapriori.base.names import as_list, name_of
from wekapriori.base.schema import DECLARED_BASKETS
from wekapriori.read.cells import Cells, Objects, is_collection
from wekapriori.read.codes import lengths_of, numbered
from wekapriori.read.grid import Holds, Segment
from wekapriori.read.marks import bad_mark, marks
from wekapriori.read.request import Request


class ColumnSegment(Segment):
    """Named columns whose values have types of their own."""

    names: list[str]
    prefix = ""  # names its file

    @property
    def heading(self) -> list[str]:
        """The names, without those that pandas makes up."""
        return ["" if name.startswith("Unnamed: ") else name for name in self.names]

    @abstractmethod
    def some(self, position: int, rows: Array) -> Cells:
        """A few cells of a column, without encoding it all."""

    def rows(self, positions: Array) -> list[list[str]]:
        columns = (self.some(at, positions) for at in range(self.width))
        texts = (map(cells.values.texts.__getitem__, cells.codes.tolist()) for cells in columns)
        return list(map(list, zip(*texts)))

    def place(self, row: int) -> str:
        return f"{self.prefix}row {row + 1}"

    def excerpt(self, positions: Array) -> "Encoded":
        columns = [self.some(at, positions) for at in range(self.width)]
        return Encoded(self, columns, places=list(map(self.place, positions.tolist())))


class Encoded(ColumnSegment):
    """Columns as narrow codes, which take a small part of a frame's memory."""

    def __init__(
        self, whole: ColumnSegment, columns: Iterable[Cells], places: Sequence[str] = ()
    ) -> None:
        """With `places`, the columns have only the rows that are in those."""
        self.names, self.width, self._places = whole.names, whole.width, places
        self.prefix, self.order, self.is_declared = whole.prefix, whole.order, whole.is_declared
        self.has_integer_names = whole.has_integer_names
        self._kinds = list(map(whole.kind, range(self.width)))
        self._columns = [cells.narrowed() for cells in columns]
        self.n_rows = len(places) or whole.n_rows
        self.nbytes = sum(c.codes.nbytes + 20 * len(c.values) for c in self._columns)

    def column(self, position: int) -> Cells:
        return self._columns[position]

    def some(self, position: int, rows: Array) -> Cells:
        cells = self._columns[position].take(rows)
        used, codes = factorize(cells.codes)
        return cells if cells.values.is_declared else Cells(cells.values.take(used), codes)

    def kind(self, position: int) -> Holds:
        return self._kinds[position]

    def place(self, row: int) -> str:
        return self._places[row] if self._places else super().place(row)


class Arrays(ColumnSegment):
    def __init__(self, names: Sequence[object], arrays: Sequence[Array], n_rows: int) -> None:
        self.names, self._arrays = [str(name_of(name)) for name in names], arrays
        self.n_rows, self.width = n_rows, len(names)
        self.has_integer_names = any(map(is_integer, names))

    @classmethod
    def of_rows(cls, names: Sequence[object], rows: Sequence[Sequence[Any]]) -> "Arrays":
        columns = zip(*rows) if rows else [()] * len(names)
        return cls(names, [np.fromiter(column, object, len(rows)) for column in columns], len(rows))

    def column(self, position: int) -> Cells:
        return Cells.of_array(self._arrays[position])

    def some(self, position: int, rows: Array) -> Cells:
        return Cells.of_array(self._arrays[position][rows])

    def kind(self, position: int) -> Holds:
        first = self._arrays[position][:1000].tolist()
        return kind_of([value for value in first if value is not None])

    def entries(self, position: int) -> Cells:
        is_lists = self.kind(position) == "lists"
        return items_of(self._arrays[position].tolist()) if is_lists else self.column(position)

    def detach(self) -> None:
        self._arrays = [array.copy() for array in self._arrays]


class Declared(ColumnSegment):
    """A finished table, as from ARFF, to which some option must yet be applied."""

    is_declared = True
    table: Table

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, list(table.names)
        self.n_rows, self.width = len(table), len(table.columns)

    def declared(self, position: int) -> Column:
        return self.table.columns[position]

    def column(self, position: int) -> Cells:
        return self._cells(position, self.declared(position).dense(self.n_rows))

    def some(self, position: int, rows: Array) -> Cells:
        return self._cells(position, self.declared(position).dense(self.n_rows).take(rows))

    def entries(self, position: int) -> Cells:
        column = self.declared(position)
        fill = self._cells(position, np.array([column.fill], column.values.dtype))
        if column.rows is None or marks(fill.values).take(fill.codes).any():
            return self.column(position)
        return self._cells(position, column.values)._replace(rows=column.rows)

    def _cells(self, position: int, values: Array) -> Cells:
        attribute = self.table.columns[position].attribute
        if isinstance(attribute, Numeric):
            return Cells.of_array(values, attribute.form)
        labels = Objects([*attribute.labels, None], is_declared=True)
        codes = values.astype(index_type(len(labels)))
        return Cells(labels, np.where(codes < 0, len(labels) - 1, codes))


class BasketSegment(ColumnSegment):
    """Finished baskets as one column of lists, for a folder of several such files."""

    is_declared, width = True, 1

    def __init__(self, baskets: Baskets) -> None:
        self._baskets, self.n_rows, self.names = baskets, len(baskets), ["items"]

    def kind(self, position: int) -> Literal["lists"]:
        return "lists"

    def entries(self, position: int) -> Cells:
        return Cells(Objects(list(self._baskets.names)), self._baskets.items, self._baskets.rows())

    def column(self, position: int) -> Cells:
        raise InputError("it holds baskets, unlike the first part; see `layout`")

    def some(self, position: int, rows: Array) -> Cells:
        return Cells.of([None] * len(rows))


def open_object(source: Any, request: Request) -> ColumnSegment | Data:
    if hasattr(source, "fetchall"):
        return _from_cursor(source)
    if hasattr(source, "tocoo"):
        return _sparse_baskets(source.tocoo(), request)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _open_matrix(np.asarray(source), request)
    if isinstance(source, Mapping) and {"attributes", "data"} <= source.keys():
        from wekapriori.read.arff.decoded import read_decoded

        return read_decoded(source)
    if not is_collection(source):
        raise InputError(
            f"cannot read a {type(source).__name__}; give a path, an open file, a data frame, "
            "a matrix or a list of baskets"
        )
    return open_rows(source.to_pylist() if hasattr(source, "to_pylist") else list(source), request)


def open_rows(rows: list[Any], request: Request) -> ColumnSegment | Baskets:
    """Dictionaries are records. Lists are baskets, unless an option makes a matrix of them."""
    if isinstance(next((row for row in rows if row is not None), None), Mapping):
        if not all(row is None or isinstance(row, Mapping) for row in rows):
            raise InputError("some rows are dictionaries and some are not; make them all alike")
        records = [_flattened(row or {}) for row in rows]
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        return Arrays.of_rows(keys, [list(map(record.get, keys)) for record in records])
    options = request.options
    if options.layout in (None, "baskets") and not (as_list(options.basket) or request.needs_table):
        cells = items_of(rows)
        names, has_integers = _names_of(cells.values.objects)
        baskets = Baskets.of(names, cast(Array, cells.rows), cells.codes, len(rows))
        return replace(baskets, schema=replace(DECLARED_BASKETS, has_integers=has_integers))
    matrix = np.array(rows, object)
    if matrix.ndim != 2:
        raise InputError(f"the layout {options.layout or 'table'} needs rows of one length")
    return _open_matrix(matrix, request)


def _names_of(values: Sequence[Any]) -> tuple[Sequence[str], bool]:
    """The items' names, and whether some were given as integers."""
    types = set(map(type, values))
    if types == {int}:
        return list(map(str, values)), True
    if types == {str} and "".join(values).isascii():
        return values, False
    return [name_of(value) or "" for value in values], any(map(is_integer, values))


def items_of(baskets: list[Any]) -> Cells:
    """The items of some collections, with their rows. None or NaN for a basket is an empty one."""
    if not set(map(type, baskets)) <= {list, tuple, set, frozenset}:
        baskets = list(map(_as_list, baskets))
    lengths = lengths_of(baskets)
    budget.Reservation("data", BYTES_PER_ITEM * int(lengths.sum()))
    try:
        values, codes = numbered(baskets, lengths)
    except TypeError as error:
        raise InputError(f"an item must be text or a number: {error}") from None
    rows = np.arange(len(baskets), dtype=count_type(len(baskets))).repeat(lengths)
    return Cells(Objects(values), codes, rows)


BYTES_PER_ITEM = 32  # of a basket, while it is being read


def _as_list(basket: Any) -> list[Any]:
    if is_collection(basket) or isinstance(basket, Mapping):
        convert = getattr(basket, "tolist", None) or getattr(basket, "to_pylist", None)
        return convert() if convert else list(basket)
    if name_of(basket) is not None:
        kind = type(basket).__name__
        raise InputError(f"each basket must be a list of items, but one is a {kind}")
    return []


def kind_of(values: list[Any]) -> Holds:
    """`Segment.kind`, by some of a column's Python values, of which none is missing."""
    if any(map(is_collection, values)):
        return "lists"
    return "marks" if values and all(isinstance(v, bool | np.bool_) for v in values) else None


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _flattened(record: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """An inner record's fields become columns such as customer.town."""
    if not any(isinstance(value, dict) for value in record.values()):
        return record
    flat: dict[Any, Any] = {}
    for key, value in record.items():
        inner = _flattened(value).items() if isinstance(value, dict) else None
        flat |= {key: value} if inner is None else {f"{key}.{name}": cell for name, cell in inner}
    return flat


def _from_cursor(cursor: Any) -> Arrays:
    """A cursor of Python's database API, or a result of SQLAlchemy."""
    if not hasattr(cursor, "keys") and not cursor.description:
        raise InputError("the cursor has no rows to give; execute a SELECT on it first")
    has_keys = hasattr(cursor, "keys")
    names = list(cursor.keys()) if has_keys else [each[0] for each in cursor.description]
    rows, reserved = [], budget.Reservation("data")
    while more := cursor.fetchmany(2**14):
        reserved.grow(80 * len(names) * len(more))
        rows += [list(row.values()) if isinstance(row, Mapping) else row for row in more]
    return Arrays.of_rows(names, rows)


def _open_matrix(matrix: Array, request: Request) -> Arrays | Baskets:
    names, options = _column_names(request, matrix.shape[1]), request.options
    if matrix.dtype == bool and options.layout in (None, "onehot") and not request.needs_table:
        return _marked(names, *np.divmod(np.flatnonzero(matrix), max(len(names), 1)), len(matrix))
    if not (request.names_a_layout or request.needs_table or request.like):
        raise InputError(
            "a matrix that is not boolean needs a layout: onehot, table, baskets or pairs"
        )
    return Arrays(names, list(matrix.T), len(matrix))


def _sparse_baskets(entries: Any, request: Request) -> Baskets:
    names, is_present = _column_names(request, entries.shape[1]), entries.data > 0
    if len(bad := np.flatnonzero(entries.data < 0)):
        problem = bad_mark(str(names[entries.col[bad[0]]]), name_of(entries.data[bad[0]]))
        raise InputError(f"row {entries.row[bad[0]] + 1}: {problem}")
    return _marked(names, entries.row[is_present], entries.col[is_present], entries.shape[0])


def _marked(names: list[object], rows: Array, items: Array, n_rows: int) -> Baskets:
    baskets = Baskets.of([str(name_of(name)) for name in names], rows, items, n_rows)
    has_integers = any(map(is_integer, names))
    return replace(baskets, schema=replace(DECLARED_BASKETS, has_integers=has_integers))


def _column_names(request: Request, n_columns: int) -> list[object]:
    given = request.options.item_names
    names: list[object] = list(range(n_columns) if given is None else given)
    if len(names) != n_columns:
        raise InputError(
            f"the matrix has {n_columns} columns, but there are {len(names)} item_names"
        )
    return names
