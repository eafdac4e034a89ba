"""Data that is already in Python: lists of baskets or of records, matrices and frames."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.base.errors import InputError
from wekapriori.base.names import name_of
from wekapriori.read import layouts
from wekapriori.read.settings import Settings
from wekapriori.read.values import column_of, read_lists, records_as_columns


def read_object(source: Any, settings: Settings) -> Data:
    if hasattr(source, "columns"):
        from wekapriori.read.frames import read_frame

        return read_frame(source, settings)
    if hasattr(source, "tocoo"):
        return _read_sparse(source, settings)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _read_array(np.asarray(source), settings)
    if isinstance(source, Mapping) and {"attributes", "data"} <= source.keys():
        from wekapriori.read.arff.decoded import read_decoded

        return layouts.reshaped(read_decoded(source), settings)
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
        raise InputError(
            f"cannot read a {type(source).__name__}; give a path, an open file, a data frame, "
            "a matrix or a list of baskets"
        )
    rows = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    if isinstance(next((row for row in rows if row is not None), None), Mapping):
        if not all(row is None or isinstance(row, Mapping) for row in rows):
            raise InputError("some rows are dictionaries and some are not; make them all alike")
        return _read_columns(records_as_columns(rows), len(rows), settings)
    if settings.layout in (None, "baskets"):
        return read_lists(rows, settings.ignored_items())
    matrix = np.array(rows, object)
    if matrix.ndim != 2:
        raise InputError(f"the layout {settings.layout} needs rows of one length")
    return _read_array(matrix, settings)


def _read_sparse(matrix: Any, settings: Settings) -> Baskets:
    entries = matrix.tocoo()
    names = _names(settings, entries.shape[1])
    for bad in (entries.data < 0).nonzero()[0][:1]:
        problem = layouts.bad_mark(names[entries.col[bad]], entries.data[bad])
        raise InputError(f"row {entries.row[bad] + 1}: {problem}")
    present = entries.data > 0
    return _marked(names, entries.row[present], entries.col[present], entries.shape[0], settings)


def _read_array(matrix: Array, settings: Settings) -> Data:
    names = _names(settings, matrix.shape[1])
    if matrix.dtype == bool and settings.layout in (None, "onehot"):
        rows, items = np.divmod(np.flatnonzero(matrix), max(len(names), 1))
        return _marked(names, rows, items, len(matrix), settings)
    if settings.layout is None:
        raise InputError(
            "a matrix that is not boolean needs a layout: onehot, table, baskets or pairs"
        )
    settings.kept(names)
    return _read_columns(dict(zip(names, matrix.T)), len(matrix), settings)


def _read_columns(cells: Mapping[Any, Array], n_rows: int, settings: Settings) -> Data:
    budget.Hold("data", len(cells) * n_rows * 8)
    names = [str(name_of(name)) for name in cells]
    nominal = set(names) if settings.layout in ("pairs", "baskets") else settings.as_labels(names)
    columns = tuple(column_of(n, values, n in nominal) for n, values in zip(names, cells.values()))
    return layouts.reshaped(Table(columns, n_rows), settings)


def _names(settings: Settings, n_columns: int) -> list[str]:
    given = range(n_columns) if settings.item_names is None else settings.item_names
    names = [str(name_of(name)) for name in given]
    if len(names) != n_columns:
        raise InputError(
            f"the matrix has {n_columns} columns, but there are {len(names)} item_names"
        )
    return names


def _marked(
    names: list[str], rows: Array, items: Array, n_rows: int, settings: Settings
) -> Baskets:
    builder = layouts.BasketBuilder(set(names) - {names[at] for at in settings.kept(names)})
    builder.add(names, rows, items, n_rows)
    return builder.baskets()
