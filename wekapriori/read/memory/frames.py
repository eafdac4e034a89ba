"""pandas, Polars and Arrow frames, all through narwhals, and Parquet files."""

import os
from typing import Any

import narwhals as nw
import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.conditions import Form
from wekapriori.base.data import Column, Nominal, Numeric
from wekapriori.base.errors import InputError, import_extra, shown
from wekapriori.base.names import name_of
from wekapriori.read import columns
from wekapriori.read.memory.values import COLLECTIONS, column_of, is_integer
from wekapriori.read.parts import ColumnsPart
from wekapriori.read.settings import Settings
from wekapriori.read.shape.header import column_names


def read_parquet(source: Any, settings: Settings) -> Any:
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
        if _is_wanted(name, frame.column_names, settings):
            frame = frame.add_column(0, name, [cells])
    for name, value in getattr(source, "keys", ()):
        if name not in frame.column_names:
            frame = frame.append_column(
                name, arrow.repeat(arrow.scalar(value, "string"), len(frame))
            )
    return frame


def _is_wanted(index: object, others: list[str], settings: Settings) -> bool:
    """Whether an option speaks of an index, which is otherwise no column."""
    if index is None or index in others:
        return False
    return settings.mentions(str(index)) or (settings.layout == "pairs" and len(others) == 1)


class FramePart(ColumnsPart):
    def __init__(self, native: Any, settings: Settings) -> None:
        for index in getattr(getattr(native, "index", None), "names", ()):
            if _is_wanted(index, list(native.columns), settings):
                native = native.reset_index(index)
        if getattr(native.columns, "has_duplicates", False):
            native = native.set_axis(column_names([str(name) for name in native.columns]), axis=1)
        try:
            frame = nw.from_native(_without_views(native))
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot read this frame: {' '.join(str(error).split())}") from None
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        fields = [
            f
            for key, dtype in frame.schema.items()
            for f in _fields(key, frame.get_column(key), dtype)
        ]
        self.names, self._series = [field[0] for field in fields], [field[1] for field in fields]
        self._is_boolean = [isinstance(field[2], nw.Boolean) for field in fields]
        self.n_rows, self._has_integer_names = (
            len(frame),
            any(is_integer(type(key)) for key in frame.columns),
        )

    def column(self, position: int, as_labels: bool) -> Column:
        budget.Reservation("data", 8 * self.n_rows)
        return _column(self.names[position], self._series[position], as_labels)

    def values(self, position: int, rows: slice) -> list[Any]:
        cells = self._series[position]
        return (
            cells.to_native().iloc[rows].tolist()
            if cells.implementation.is_pandas()
            else cells[rows].to_list()
        )

    def is_marks(self, position: int) -> bool:
        cells = self._series[position]
        if self._is_boolean[position]:
            return True
        if (sparse := _sparse(cells)) is not None:
            return sparse.dtype.subtype.kind in "biuf"
        objects = _objects(cells)
        return bool(objects) and all(isinstance(value, bool | np.bool_) for value in objects)

    def has_integer_names(self) -> bool:
        return self._has_integer_names

    def holds_lists(self, position: int) -> bool:
        return _holds_lists(self._series[position])

    def marks(self, position: int) -> Column:
        cells, attribute = self._series[position], Numeric(self.names[position])
        if self._is_boolean[position] and (values := cells.to_numpy()).dtype == bool:
            return Column(attribute, values)
        sparse = _sparse(cells)
        if sparse is not None and name_of(sparse.fill_value) in (None, "0", "False"):
            return Column(attribute, sparse.sp_values, sparse.sp_index.indices)
        values = np.asarray(cells.to_numpy()) if cells.dtype != nw.Categorical else np.array([""])
        return (
            Column(attribute, values)
            if values.dtype.kind in "biuf"
            else self.column(position, False)
        )


def _without_views(native: Any) -> Any:
    """Few of Arrow's functions take its string_view."""
    if not type(native).__module__.startswith("pyarrow"):
        return native
    for position, field in enumerate(native.schema):
        if str(field.type) == "string_view":
            native = native.set_column(position, field.name, native[position].cast("large_string"))
    return native


def _fields(key: object, cells: "nw.Series[Any]", dtype: object) -> list[tuple[str, Any, object]]:
    """A column's name, cells and type; of a struct, those of each field."""
    if isinstance(dtype, nw.Struct):
        return [
            f
            for own in dtype.fields
            for f in _fields(own.name, cells.struct.field(own.name), own.dtype)
        ]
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


def _holds_lists(cells: "nw.Series[Any]") -> bool:
    return cells.dtype.is_nested() or any(isinstance(c, COLLECTIONS) for c in _objects(cells))


def _column(name: str, cells: "nw.Series[Any]", as_labels: bool) -> Column:
    dtype = cells.dtype
    if _holds_lists(cells):
        raise InputError(
            f"column {shown(name)} holds lists; if they are baskets, name it with `item`"
        )
    if (sparse := _sparse(cells)) is not None:
        return column_of(name, np.asarray(sparse), as_labels)
    is_mixed = dtype == nw.String and str(getattr(cells.to_native(), "dtype", "")) == "object"
    if dtype in (nw.Object, nw.Unknown, nw.Decimal, nw.Time) or is_mixed:
        return column_of(name, np.fromiter(cells.to_list(), object, len(cells)), as_labels)
    form: Form = "date" if dtype in (nw.Date, nw.Datetime) else "number"
    if form == "date":
        cells = cells.cast(nw.Datetime("ms")) if dtype == nw.Date else cells
        cells, dtype = cells.dt.timestamp("ms"), nw.Int64()
    elif dtype == nw.Duration:
        cells, dtype = cells.dt.total_milliseconds(), nw.Int64()
    if dtype.is_numeric() and not (as_labels and dtype.is_integer() and form == "number"):
        numbers = cells.to_numpy()
        if numbers.dtype == object:
            numbers = cells.cast(nw.Float64).to_numpy()
        column = columns.numeric(name, np.asarray(numbers, np.float64), form)
        return columns.as_labels(column) if as_labels else column

    # As labels, whole numbers come here too: long ids would merge as floats.
    declared, (values, codes) = _categories(cells), _factorized(cells)
    labels, code_of = columns.recoded(declared + values, len(declared) + np.arange(len(values)))
    attribute: Nominal = columns.nominal(name, tuple(labels))
    return Column(attribute, np.append(code_of, code_of.dtype.type(-1)).take(codes))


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
    known = (
        cells.cast(nw.String) if cells.dtype in (nw.Categorical, nw.Enum) else cells
    ).drop_nulls()
    values, codes = known.unique(maintain_order=True).to_list(), np.full(len(cells), -1, np.intp)
    if values:
        numbered = known.replace_strict(values, list(range(len(values))), return_dtype=nw.Int32)
        codes[(~cells.is_null()).to_numpy() if len(known) < len(cells) else slice(None)] = (
            numbered.to_numpy()
        )
    return values, codes
