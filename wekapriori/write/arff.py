"""A nominal table as ARFF that Weka opens."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wekapriori.base.arrays import order_by, slices_by_weight, starts_of
from wekapriori.base.data import Nominal, Table
from wekapriori.write.listing import Piece, lines

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def quoted(text: str) -> str:
    r"""liac-arff's writer leaves braces, `?` and some names bare, which changes their meaning.

    >>> print(*map(quoted, ["plain", "?", "{x}", "'All'"]))
    plain '?' '{x}' '\'All\''
    """
    is_plain = text != "?" and re.fullmatch(r"""[^\x00-\x20,'"%{}\\]+""", text)
    return text if is_plain else f"'{text.translate(_ESCAPES)}'"


def arff(table: Table[Nominal]) -> Iterator[str]:
    labels = [[*map(quoted, attribute.labels), "?"] for attribute in table.attributes]
    n_called = Counter(table.names)
    yield f"@relation {quoted(table.name)}\n\n"
    for attribute, texts in zip(table.attributes, labels):
        # Each of a column's choices needs a name of its own.
        name = attribute.item_names[0] if n_called[attribute.name] > 1 else attribute.name
        yield f"@attribute {quoted(name)} {{{','.join(texts[:-1])}}}\n"
    yield "\n@data\n"
    if any(column.rows is not None for column in table.columns):
        yield from _sparse_rows(table, labels)
        return
    ends = [","] * (len(labels) - 1) + ["\n"]
    cells = [np.array(texts, object) + end for texts, end in zip(labels, ends)]

    def pieces(at: slice) -> list[Piece]:
        return [(texts, column.values[at]) for texts, column in zip(cells, table.columns)]

    yield from lines(len(table), pieces)


def _sparse_rows(table: Table[Nominal], labels: list[list[str]]) -> Iterator[str]:
    """Rows that leave out every first label."""
    texts: list[str] = []
    rows_by_column, cells_by_column = [], []
    for position, (column, names) in enumerate(zip(table.columns, labels)):
        is_written = np.array([*range(len(names) - 1), 1]) > 0  # missing is always written
        rows, codes = column.cells_with(is_written, len(table))
        rows_by_column.append(rows)
        cells_by_column.append(len(texts) + codes.astype(np.intp) % len(names))
        texts += [f"{position} {name}" for name in names]
    rows, cells = np.concatenate(rows_by_column), np.concatenate(cells_by_column)
    cells = cells.take(order_by([rows, cells]))
    starts = starts_of(np.bincount(rows, minlength=len(table)))
    text_of = np.array(texts, object)
    for block in slices_by_weight(np.diff(starts) + 1, 2**16):
        bounds = (starts[block.start : block.stop + 1] - starts[block.start]).tolist()
        listed = text_of.take(cells[starts[block.start] : starts[block.stop]]).tolist()
        yield "".join(f"{{{','.join(listed[a:b])}}}\n" for a, b in pairwise(bounds))
