"""pandas, Polars and Arrow frames, all through narwhals, and Parquet files."""

import os
from functools import cached_property
from itertools import chain
from typing import Any

import narwhals as nw
import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError, import_extra
from wekapriori.base.names import name_of
from wekapriori.read.cells import Cells, Objects
from wekapriori.read.codes import numbered
from wekapriori.read.grid import Holds, column_names
from wekapriori.read.objects import ColumnSegment, is_integer, items_of, kind_of
from wekapriori.read.request import Request


def read_parquet(source: Any, request: Request) -> Any:
    """The columns that pandas gives: those of the folders too, and an index only if it is named."""
    parquet, arrow = (import_extra(name, "pandas") for name in ("pyarrow.parquet", "pyarrow"))
    try:
        file = parquet.ParquetFile(os.fspath(source) if isinstance(source, os.PathLike) else source)
        budget.Reservation("data", file.metadata.num_rows * file.metadata.num_columns * 16)
        frame = file.read()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read as Parquet: {str(error).splitlines()[0]}") from None
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict):  # a range, which is not stored
            name, cells = index["name"], np.arange(len(frame)) * index["step"] + index["start"]
        else:
            name, cells, frame = index, frame[index], frame.drop_columns(index)
        if _is_wanted(name, frame.column_names, request):
            frame = frame.add_column(0, name, [cells])
    for name, value in getattr(source, "keys", ()):
        if name not in frame.column_names:
            cells = arrow.repeat(arrow.scalar(value, "string"), len(frame))
            frame = frame.append_column(name, cells)
    return frame


def _is_wanted(index: object, others: list[str], request: Request) -> bool:
    """Whether an option speaks of an index, which is otherwise no column."""
    if index is None or index in others:
        return False
    return request.mentions(str(index)) or (request.options.layout == "pairs" and len(others) == 1)


class Frame(ColumnSegment):
    def __init__(self, native: Any, request: Request) -> None:
        for index in getattr(getattr(native, "index", None), "names", ()):
            if _is_wanted(index, list(native.columns), request):
                native = native.reset_index(index)
        if getattr(native.columns, "has_duplicates", False):
            native = native.set_axis(column_names([str(name) for name in native.columns]), axis=1)
        try:
            frame = nw.from_native(_without_views(native))
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot read this frame: {' '.join(str(error).split())}") from None
        self._use(frame.collect() if isinstance(frame, nw.LazyFrame) else frame)

    def _use(self, frame: "nw.DataFrame[Any]") -> None:
        self._frame, self.n_rows = frame, len(frame)
        self.names, self._dtypes = ([field[at] for field in self._fields] for at in (0, 2))
        self.width, self.has_integer_names = len(self.names), any(map(is_integer, frame.columns))
        self._kinds: dict[int, Holds] = {}

    @cached_property
    def _fields(self) -> list[tuple[Any, ...]]:
        types = self._frame.schema.items()
        return [f for key, dtype in types for f in _fields(key, self._frame.get_column(key), dtype)]

    def detach(self) -> None:
        self._frame = self._frame.clone()
        vars(self).pop("_fields", None)

    def column(self, position: int) -> Cells:
        budget.Reservation("data", 8 * self.n_rows)
        return _encoded(self._fields[position][1])

    def some(self, position: int, rows: Array) -> Cells:
        cells = self._fields[position][1]
        if len(rows) == 1 and cells.implementation.is_pandas():  # far quicker, for a look at totals
            return Cells.of([cells.to_native().iloc[int(rows[0])]])
        return _encoded(cells[rows])

    def kind(self, position: int) -> Holds:
        if position not in self._kinds:
            cells, dtype = self._fields[position][1], self._dtypes[position]
            sparse = None if dtype == nw.Boolean else _sparse(cells)
            if dtype == nw.Boolean or (sparse is not None and sparse.dtype.subtype.kind in "biuf"):
                self._kinds[position] = "marks"
            else:
                self._kinds[position] = "lists" if dtype.is_nested() else kind_of(_objects(cells))
        return self._kinds[position]

    def entries(self, position: int) -> Cells:
        cells = self._fields[position][1]
        if self.kind(position) == "lists":
            is_pandas = cells.implementation.is_pandas()
            return items_of(cells.to_native().tolist() if is_pandas else cells.to_list())
        if self._dtypes[position] == nw.Boolean and (truths := cells.to_numpy()).dtype == bool:
            rows = truths.nonzero()[0]
            return Cells(_TRUE, np.zeros(len(rows), np.int8), rows)
        sparse = _sparse(cells)
        if sparse is not None and name_of(sparse.fill_value) in (None, "0", "False"):
            return Cells.of_array(sparse.sp_values)._replace(rows=sparse.sp_index.indices)
        return self.column(position)


_TRUE = Objects([True])


def _without_views(native: Any) -> Any:
    """Few of Arrow's functions take its string_view."""
    if not type(native).__module__.startswith("pyarrow"):
        return native
    for position, field in enumerate(native.schema):
        if str(field.type) == "string_view":
            native = native.set_column(position, field.name, native[position].cast("large_string"))
    return native


def _fields(key: object, cells: "nw.Series[Any]", dtype: Any) -> list[tuple[Any, ...]]:
    """A column's name, cells and type; of a struct, those of each field."""
    if isinstance(dtype, nw.Struct):
        inner = (_fields(f.name, cells.struct.field(f.name), f.dtype) for f in dtype.fields)
        return list(chain(*inner))
    return [(str(name_of(key)).strip(), cells, dtype)]


def _sparse(cells: "nw.Series[Any]") -> Any:
    """pandas' sparse array, if that is what the column is."""
    array = cells.to_native().array if cells.implementation.is_pandas() else None
    return array if hasattr(array, "sp_index") else None


def _objects(cells: "nw.Series[Any]") -> list[Any]:
    """The first values, if the column holds Python objects."""
    if not cells.implementation.is_pandas():
        return cells.drop_nulls().head(100).to_list() if cells.dtype == nw.Object else []
    native = cells.to_native()
    return native.dropna().head(100).tolist() if native.dtype == object else []


def _encoded(cells: "nw.Series[Any]") -> Cells:
    dtype = cells.dtype
    if (sparse := _sparse(cells)) is not None:
        return Cells.of_array(np.asarray(sparse))
    is_mixed = dtype == nw.String and str(getattr(cells.to_native(), "dtype", "")) == "object"
    if dtype in (nw.Object, nw.Unknown, nw.Decimal, nw.Time) or is_mixed or dtype.is_nested():
        return Cells.of(cells.to_list())
    if dtype in (nw.Date, nw.Datetime):  # a zoned time is taken as its own clock shows it
        is_day = dtype == nw.Date
        local = cells.cast(nw.Datetime("ms")) if is_day else cells.dt.replace_time_zone(None)
        return Cells.of_array(_numbers(local.dt.timestamp("ms")), "date")
    if dtype == nw.Duration:
        return Cells.of_array(_numbers(cells.dt.total_milliseconds()))
    if dtype.is_float() or (dtype.is_integer() and not cells.null_count()):
        return Cells.of_array(_numbers(cells))
    # Whole numbers with nulls come here too, since long ids would merge as floats.
    declared, (values, codes) = _categories(cells), _factorized(cells)
    listed, code = numbered([[*declared, *values, None]])
    return Cells(Objects(listed, is_declared=bool(declared)), code[len(declared) :].take(codes))


def _numbers(cells: "nw.Series[Any]") -> Array:
    numbers = cells.to_numpy()
    return cells.cast(nw.Float64).to_numpy() if numbers.dtype == object else numbers


def _categories(cells: "nw.Series[Any]") -> list[Any]:
    """A categorical's own order. Polars has one only in an Enum."""
    if isinstance(cells.dtype, nw.Enum):
        return list(cells.dtype.categories)
    if cells.dtype != nw.Categorical or cells.implementation.is_polars():
        return []
    native = cells.to_native()
    if str(getattr(native, "dtype", "")) == "category":
        return list(native.cat.categories)
    return cells.to_arrow().dictionary.to_pylist()


def _factorized(cells: "nw.Series[Any]") -> tuple[list[Any], Array]:
    """The distinct values by first appearance, and each cell's position among them or -1."""
    if cells.implementation.is_pandas():  # five times faster than the general way
        codes, distinct = cells.to_native().factorize()
        return distinct.tolist(), codes
    is_coded = cells.dtype in (nw.Categorical, nw.Enum)
    known = (cells.cast(nw.String) if is_coded else cells).drop_nulls()
    values, codes = known.unique(maintain_order=True).to_list(), np.full(len(cells), -1, np.intp)
    if values:
        numbered = known.replace_strict(values, list(range(len(values))), return_dtype=nw.Int32)
        filled = (~cells.is_null()).to_numpy() if len(known) < len(cells) else slice(None)
        codes[filled] = numbered.to_numpy()
    return values, codes
