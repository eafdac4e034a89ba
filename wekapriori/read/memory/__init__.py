"""Data that is already in Python: lists of baskets or of records, matrices and frames."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Column, Numeric
from wekapriori.base.errors import InputError
from wekapriori.base.names import as_list, name_of
from wekapriori.read import sources
from wekapriori.read.baskets import marked_rows
from wekapriori.read.memory.values import (
    COLLECTIONS,
    column_of,
    is_integer,
    read_lists,
    records_as_columns,
)
from wekapriori.read.parts import ColumnsPart, Part, TablePart
from wekapriori.read.settings import Settings


def open_object(source: Any, settings: Settings) -> Part:
    if sources.is_file(source) or hasattr(source, "columns"):
        from wekapriori.read.memory.frames import FramePart, read_parquet

        return FramePart(
            read_parquet(source, settings) if sources.is_file(source) else source, settings
        )
    if hasattr(source, "tocoo"):
        return _sparse_baskets(source.tocoo(), settings)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _open_matrix(np.asarray(source), settings)
    if isinstance(source, Mapping) and {"attributes", "data"} <= source.keys():
        from wekapriori.read.arff.decoded import read_decoded

        return TablePart(read_decoded(source))
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
        raise InputError(
            f"cannot read a {type(source).__name__}; give a path, an open file, a data frame, "
            "a matrix or a list of baskets"
        )

    rows = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    if isinstance(next((row for row in rows if row is not None), None), Mapping):
        if not all(row is None or isinstance(row, Mapping) for row in rows):
            raise InputError("some rows are dictionaries and some are not; make them all alike")
        columns = records_as_columns(rows)
        return _ArraysPart([str(name_of(key)) for key in columns], [*columns.values()], len(rows))
    if settings.layout in (None, "baskets") and not (
        as_list(settings.basket) or settings.needs_table
    ):
        return read_lists(rows)
    matrix = np.array(rows, object)
    if matrix.ndim != 2:
        raise InputError(f"the layout {settings.layout or 'table'} needs rows of one length")
    return _open_matrix(matrix, settings)


class _ArraysPart(ColumnsPart):
    def __init__(self, names: list[str], arrays: list[Array], n_rows: int) -> None:
        self.names, self._arrays, self.n_rows = names, arrays, n_rows

    def column(self, position: int, as_labels: bool) -> Column:
        return column_of(self.names[position], self._arrays[position], as_labels)

    def values(self, position: int, rows: slice) -> list[Any]:
        return self._arrays[position][rows].tolist()

    def holds_lists(self, position: int) -> bool:
        return any(isinstance(value, COLLECTIONS) for value in self.values(position, slice(100)))


def _open_matrix(matrix: Array, settings: Settings) -> Part:
    names = _names(settings, matrix.shape[1])
    if matrix.dtype == bool and settings.layout in (None, "onehot") and not settings.needs_table:
        rows, items = np.divmod(np.flatnonzero(matrix), max(len(names), 1))
        return _with_names_as_given(Baskets.of(names, rows, items, len(matrix)), settings)
    if not (settings.layout or as_list(settings.basket) or settings.needs_table or settings.like):
        raise InputError(
            "a matrix that is not boolean needs a layout: onehot, table, baskets or pairs"
        )
    return _ArraysPart(names, list(matrix.T), len(matrix))


def _sparse_baskets(entries: Any, settings: Settings) -> Baskets:
    names, n_rows = _names(settings, entries.shape[1]), entries.shape[0]
    for bad in (entries.data < 0).nonzero()[0][:1]:  # which that column's reading refuses
        at = slice(bad, bad + 1)
        marked_rows(
            Column(Numeric(names[entries.col[bad]]), entries.data[at], entries.row[at]), n_rows
        )
    present = entries.data > 0
    baskets = Baskets.of(names, entries.row[present], entries.col[present], n_rows)
    return _with_names_as_given(baskets, settings)


def _with_names_as_given(baskets: Baskets, settings: Settings) -> Baskets:
    kinds = set(map(type, settings.item_names or [0]))
    return replace(baskets, reading={"has_integers": any(map(is_integer, kinds))})


def _names(settings: Settings, n_columns: int) -> list[str]:
    given = range(n_columns) if settings.item_names is None else settings.item_names
    names = [str(name_of(name)) for name in given]
    if len(names) != n_columns:
        raise InputError(
            f"the matrix has {n_columns} columns, but there are {len(names)} item_names"
        )
    return names
