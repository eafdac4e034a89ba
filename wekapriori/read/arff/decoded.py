"""What liac-arff's `load` returns, in any of its forms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wekapriori.base.arrays import index_type
from wekapriori.base.data import Column, Nominal, Numeric, Table
from wekapriori.base.errors import InputError, shown


def read_decoded(decoded: Mapping[str, Any]) -> Table:
    """Rows are lists, or if sparse dictionaries, or else three lists: values, rows and columns."""
    declared, data = decoded["attributes"], decoded["data"]
    if isinstance(data, tuple):
        rows: list[Any] = [{} for _ in range(max(data[1], default=-1) + 1)]
        for value, row, position in zip(*data):
            rows[row][position] = value
    else:
        rows = list(data)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) and len(row) != len(declared):
            raise InputError(f"row {number} has {len(row)} values for {len(declared)} attributes")

    def column(position: int) -> Column:
        cells = [row.get(position, 0) if isinstance(row, dict) else row[position] for row in rows]
        name, kind = declared[position]
        return _column(name, kind, cells)

    columns = tuple(map(column, range(len(declared))))
    return Table(columns, len(rows), decoded.get("relation", "data"))


def _column(name: str, kind: str | list[str], cells: list[Any]) -> Column:
    if isinstance(kind, str) and kind.upper() != "STRING":
        return Column(Numeric(name), np.array(cells, np.float64))
    seen = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
    labels = tuple(seen if isinstance(kind, str) else kind)
    # With encode_nominal, and where a sparse row leaves a cell out, a number stands for a label.
    code: dict[Any, int] = {key: at for at, label in enumerate(labels) for key in (label, at)}
    code[None] = -1
    if unknown := set(cells) - code.keys():
        value = shown(unknown.pop())
        raise InputError(f"{shown(name)} has the value {value}, which it does not declare")
    codes = np.array([code[cell] for cell in cells], index_type(len(labels)))
    return Column(Nominal(name, labels), codes)
