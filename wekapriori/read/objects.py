"""Data that is already in Python: lists of baskets, matrices and frames."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np

from wekapriori import job
from wekapriori.arrays import Array, slices_by_weight
from wekapriori.data import Baskets, Column, Data, Table
from wekapriori.errors import InputError
from wekapriori.read import columns
from wekapriori.read.fields import numbered
from wekapriori.read.layouts import BasketBuilder, bad_mark, reshaped
from wekapriori.read.settings import Settings


def read_object(source: Any, settings: Settings) -> Data:
    if hasattr(source, "columns"):
        from wekapriori.read.frames import read_frame

        return read_frame(source, settings)
    if hasattr(source, "tocoo"):
        return read_sparse(source, settings)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _read_array(source, settings)
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
        raise InputError(
            f"cannot read a {type(source).__name__}; give a path, an open file, a data frame, "
            "a matrix or a list of baskets"
        )
    rows = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    if settings.layout in (None, "baskets"):
        return read_lists(rows, settings)
    matrix = np.array(rows, object)
    if matrix.ndim != 2:
        raise InputError(f"the layout {settings.layout} needs rows of one length")
    return _read_array(matrix, settings)


def read_lists(baskets: list[Any], settings: Settings) -> Baskets:
    """Each item is named by its `str`. None and NaN are no items."""
    for kind in set(map(type, baskets)):
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            raise InputError(f"each basket must be a list of items, but one is a {kind.__name__}")
        if not issubclass(kind, Sized):
            baskets = [tuple(basket) for basket in baskets]
    builder = BasketBuilder(settings.ignored_items())
    for block in slices_by_weight(np.fromiter(map(len, baskets), np.intp, len(baskets)) + 1, 2**20):
        try:
            values, codes, lengths = numbered(baskets[block])
        except TypeError as error:
            raise InputError(f"an item must be text or a number: {error}") from None
        names = [value if type(value) is str else _text(value) or "" for value in values]
        builder.add(names, np.arange(len(lengths)).repeat(lengths), codes, len(lengths))
    return builder.baskets()


def read_sparse(matrix: Any, settings: Settings) -> Baskets:
    entries = matrix.tocoo()
    names = _names(settings, entries.shape[1])
    for bad in (entries.data < 0).nonzero()[0][:1]:
        raise InputError(
            f"row {entries.row[bad] + 1}: {bad_mark(names[entries.col[bad]], entries.data[bad])}"
        )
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
    job.claim("data", matrix.size * 8, owner=matrix)
    table = Table(tuple(map(column_of, names, matrix.T)), len(matrix))
    return reshaped(table, settings)


def column_of(name: str, cells: Array) -> Column:
    """A column from numbers, or from any Python values."""
    if cells.dtype.kind in "iuf":
        return columns.numeric(name, cells.astype(np.float64))
    listed = cells.tolist()
    try:
        values, codes, _ = numbered([listed])
    except TypeError:
        values, codes, _ = numbered([list(map(_text, listed))])
    texts, recoded = columns.recoded(list(map(_text, values)), np.arange(len(values)))
    present = [value for value, code in zip(values, recoded.tolist()) if code >= 0]
    if all(isinstance(v, int | float | np.number) and not isinstance(v, bool) for v in present):
        numbers = np.full(len(values), np.nan)
        numbers[recoded >= 0] = present
        return columns.numeric(name, numbers.take(codes))
    return columns.labelled(name, texts, recoded.take(codes))


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return None if value != value else columns.number_label(float(value))
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    return None if is_missing else str(value)


def _names(settings: Settings, n_columns: int) -> list[str]:
    given = range(n_columns) if settings.item_names is None else settings.item_names
    names = [str(name) for name in given]
    if len(names) != n_columns:
        raise InputError(
            f"the matrix has {n_columns} columns, but there are {len(names)} item_names"
        )
    return names


def _marked(
    names: list[str], rows: Array, items: Array, n_rows: int, settings: Settings
) -> Baskets:
    builder = BasketBuilder(set(names) - {names[position] for position in settings.kept(names)})
    builder.add(names, rows, items, n_rows)
    return builder.baskets()
