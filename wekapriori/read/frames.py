"""pandas, Polars and Arrow frames, all through narwhals, and Parquet files."""

from typing import Any

import narwhals as nw
import numpy as np

from wekapriori import job
from wekapriori.arrays import Array
from wekapriori.data import Column, Data, Table
from wekapriori.errors import InputError, import_extra, shown
from wekapriori.read import columns, hints, layouts
from wekapriori.read.objects import column_of, read_lists, read_sparse
from wekapriori.read.settings import Settings


def read_parquet(source: Any, settings: Settings) -> Data:
    parquet = import_extra("pyarrow.parquet", "pandas")
    try:
        file = parquet.ParquetFile(source)
        job.claim("data", file.metadata.num_rows * file.metadata.num_columns * 16, owner=file)
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        unnamed = [name for name in index if str(name).startswith("__index_level_")]
        frame = file.read([name for name in file.schema_arrow.names if name not in unnamed])
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read as Parquet: {str(error).splitlines()[0]}") from None
    return read_frame(frame, settings)


def read_frame(native: Any, settings: Settings) -> Data:
    if hasattr(native, "sparse") and len(native.columns) and settings.layout in (None, "onehot"):
        return read_sparse(native.sparse.to_coo(), settings._replace(item_names=native.columns))
    try:
        frame = nw.from_native(native)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot read this frame: {' '.join(str(error).split())}") from None
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    names = [str(name).strip() for name in frame.columns]
    kept, nominal = settings.kept(names), settings.as_labels(names)
    if settings.layout == "pairs":
        kept = kept[:2]
    if settings.layout in ("pairs", "baskets"):
        nominal = set(names)
    keys = frame.columns
    series = {names[position]: frame.get_column(keys[position]) for position in kept}

    dtypes = [cells.dtype for cells in series.values()]
    if settings.layout in (None, "onehot") and dtypes and all(d == nw.Boolean for d in dtypes):
        present = [_truths(cells).nonzero()[0] for cells in series.values()]
        return layouts.from_columns(list(series), present, len(frame))
    if settings.layout in (None, "baskets") and len(series) == 1 and _holds_lists(*series.values()):
        lists = next(iter(series.values())).to_list()
        return read_lists([() if basket is None else basket for basket in lists], Settings())

    job.claim("data", len(frame) * len(series) * 8, owner=frame)
    table = Table(tuple(_column(n, cells, n in nominal) for n, cells in series.items()), len(frame))
    if settings.layout is None:
        return Table(table.columns, len(table), notices=tuple(hints.other_layouts(table)))
    return layouts.reshaped(table, Settings(settings.layout))


def _truths(cells: "nw.Series[Any]") -> Array:
    values: Array = cells.to_numpy()
    return values if values.dtype == bool else cells.fill_null(False).to_numpy().astype(bool)


def _holds_lists(cells: "nw.Series[Any]") -> bool:
    first = cells.head(1).to_list() if cells.dtype == nw.Object else []
    return cells.dtype.is_nested() or any(
        isinstance(c, list | tuple | set | np.ndarray) for c in first
    )


def _column(name: str, cells: "nw.Series[Any]", as_labels: bool) -> Column:
    dtype = cells.dtype
    if _holds_lists(cells):
        raise InputError(
            f"column {shown(name)} holds lists; if they are baskets, --ignore the others"
        )
    if dtype in (nw.Date, nw.Datetime):
        cells = cells.cast(nw.Datetime("ms")) if dtype == nw.Date else cells
        cells, dtype = cells.dt.timestamp("ms"), nw.Int64()
    elif dtype == nw.Duration:
        cells, dtype = cells.dt.total_milliseconds(), nw.Int64()
    if dtype.is_numeric() and not (as_labels and dtype.is_integer()):  # long ids are not floats
        column = columns.numeric(name, np.asarray(cells.cast(nw.Float64).to_numpy(), np.float64))
        return columns.as_labels(column) if as_labels else column
    if dtype in (nw.Object, nw.Unknown):
        column = column_of(name, np.fromiter(cells.to_list(), object, len(cells)))
        return columns.as_labels(column) if as_labels else column

    declared, (values, codes) = _categories(cells), _factorized(cells)
    labels, code_of = columns.recoded(
        list(map(str, declared + values)), len(declared) + np.arange(len(values))
    )
    return Column(
        columns.nominal(name, tuple(labels)), np.append(code_of, code_of.dtype.type(-1)).take(codes)
    )


def _categories(cells: "nw.Series[Any]") -> list[Any]:
    """A categorical's own order. Polars has one only in an Enum."""
    if isinstance(cells.dtype, nw.Enum):
        return list(cells.dtype.categories)
    if cells.dtype != nw.Categorical or cells.implementation.is_polars():
        return []
    native = cells.to_native()
    is_arrow = cells.implementation.is_pyarrow()
    return (
        native.combine_chunks().dictionary.to_pylist() if is_arrow else list(native.cat.categories)
    )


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
