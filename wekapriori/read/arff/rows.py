"""The dense and sparse rows after @data."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array, count_type, factorize, index_type, positions_in, ranges
from wekapriori.base.conditions import Form
from wekapriori.base.data import Column, Nominal, Numeric, Table
from wekapriori.base.errors import LineError, shown
from wekapriori.read.arff.header import Declaration, Header
from wekapriori.read.arff.tokens import tokens, unquoted
from wekapriori.read.arff.values import Kind, Vocabulary, java_number, kinds_of
from wekapriori.read.codes import by_first_appearance
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.fields import Fields


class _Cells(NamedTuple):
    """Cells of one chunk: a matrix with a row for each of `columns`, or, with `rows`, a list."""

    values: Array
    columns: Array
    rows: Array | None = None

    def listed(self) -> tuple[Array, Array, Array]:
        if self.rows is not None:
            return self.values, self.columns, self.rows
        n_columns, n_rows = self.values.shape
        rows = np.tile(np.arange(n_rows), n_columns)
        return self.values.reshape(-1), self.columns.repeat(n_rows), rows


def read_rows(header: Header, chunks: Iterator[Chunk]) -> Table:
    declarations, strings = header.declarations, Vocabulary()
    kinds = kinds_of(declarations, strings)

    def read_chunk(chunk: Chunk) -> tuple[int, list[_Cells]]:
        fields = tokens(chunk)
        cells = _token_cells(fields, len(declarations))
        return len(fields.lines), [_converted(kind, cells, fields, declarations) for kind in kinds]

    offsets, parts, held = [0], [], budget.Reservation("data")
    for n_rows, part in threads.in_parallel(read_chunk, chunks):
        offsets.append(offsets[-1] + n_rows)
        parts.append(part)
        n_listed = sum(len(cells.rows) for cells in part if cells.rows is not None)
        held.grow(2 * sum(cells.values.nbytes for cells in part) + 40 * n_listed)

    columns, texts = {}, strings.texts()
    for kind, cells in zip(kinds, zip(*parts)):
        for position, values, rows in _joined(kind, cells, offsets):
            columns[position] = _column(declarations[position], values, rows, texts)
    return Table(tuple(columns[i] for i in range(len(columns))), offsets[-1], header.relation)


def _token_cells(fields: Fields, width: int) -> _Cells:
    """Each cell's token. A sparse row is `{index value ...}`, and any row may end in `{weight}`."""
    is_sparse = np.zeros(len(fields.starts), bool)
    if "{" in fields.texts:
        fields = _without_weights(fields)
        is_sparse = fields.codes.take(fields.starts) == fields.texts.index("{")
    dense = fields.where(~is_sparse)
    if len(wrong := np.flatnonzero(dense.lengths != width)):
        (cells_of_row,), length = dense.rows(wrong[:1]), dense.lengths[wrong[0]]
        problem = f"expected {width} values, but found {length} in {shown(','.join(cells_of_row))}"
        advice = "write ? for a missing one" if length < width else "quote any with blanks"
        raise LineError(dense.lines[wrong[0]], f"{problem}; {advice}")
    cells = _Cells(dense.matrix(width).T, np.arange(width))
    if not is_sparse.any():
        return cells

    codes, columns, rows = cells.listed()
    of_dense = codes, columns, (~is_sparse).nonzero()[0].take(rows)
    codes, columns, rows = _sparse_cells(fields.where(is_sparse), width)
    of_sparse = codes, columns, is_sparse.nonzero()[0].take(rows)
    codes, columns, rows = map(np.concatenate, zip(of_dense, of_sparse))
    order = rows.argsort(kind="stable")
    return _Cells(codes.take(order), columns.take(order), rows.take(order))


def _without_weights(fields: Fields) -> Fields:
    ends = fields.starts + fields.lengths
    opens, closes = (fields.codes.take(ends - back, mode="clip") for back in (3, 1))
    are_braces = (opens == fields.texts.index("{")) & (closes == _closing(fields))
    weighted = are_braces & (fields.lengths > 3)
    weights, first = np.unique(fields.codes.take(ends[weighted] - 2), return_index=True)
    for row, weight in sorted(zip(first.tolist(), weights.tolist())):
        if java_number(fields.texts[weight]) != 1:
            problem = f"the row has the weight {shown(fields.texts[weight])}"
            advice = "but only 1 can be mined; repeat the row instead"
            raise LineError(fields.lines[weighted][row], f"{problem}, {advice}")
    return fields._replace(lengths=fields.lengths - 3 * weighted)


def _closing(fields: Fields) -> int:
    return fields.texts.index("}") if "}" in fields.texts else -1


def _sparse_cells(fields: Fields, width: int) -> tuple[Array, Array, Array]:
    is_closed = fields.codes.take(fields.starts + fields.lengths - 1) == _closing(fields)
    if (is_wrong := ~is_closed | (fields.lengths % 2 == 1)).any():
        line = fields.lines[is_wrong.argmax()]
        raise LineError(line, "a sparse row must be {index value, index value, ...}")
    rows, nth = ranges(np.zeros(len(fields.starts), int), fields.lengths // 2 - 1)
    at = fields.starts.take(rows) + 2 * nth + 1
    used, position = factorize(fields.codes.take(at))
    texts = [unquoted(fields.texts[code]) for code in used.tolist()]
    numbers = [int(text) if text.isdecimal() and len(text) < 10 else width for text in texts]
    columns = np.array(numbers, np.intp).take(position)
    is_falling = (np.diff(columns, prepend=-1) <= 0) & (nth > 0)
    if (is_wrong := is_falling | (columns >= width)).any():
        line, text = fields.lines[rows[is_wrong.argmax()]], texts[position[is_wrong.argmax()]]
        problem = f"indexes must rise from 0 to at most {width - 1}"
        raise LineError(line, f"{problem}, but one is {shown(text)}")
    return fields.codes.take(at + 1), columns, rows


def _converted(
    kind: Kind, cells: _Cells, fields: Fields, declarations: list[Declaration]
) -> _Cells:
    if cells.rows is None:
        # The tokens lie row by row; only the narrow values are turned to lie column by column.
        codes = cells.values.T
        if len(kind.columns) < len(declarations):
            codes = codes.take(kind.columns, axis=1)
        values, is_faulty = kind.values(fields.texts, codes, kind.columns)
        own, converted = _Cells(codes.T, kind.columns), _Cells(values.T.copy(), kind.columns)
        is_faulty = is_faulty.T
    else:
        is_own = np.flatnonzero(
            positions_in(kind.columns, len(declarations)).take(cells.columns) >= 0
        )
        own = _Cells(*(array.take(is_own) for array in cells.listed()))
        values, is_faulty = kind.values(fields.texts, own.values, own.columns)
        converted = _Cells(values, *(array.astype(np.int32) for array in own.listed()[1:]))
    if is_faulty.any():
        codes, columns, rows = (array[is_faulty.reshape(-1)] for array in own.listed())
        cell = rows.argmin()
        name, value = declarations[columns[cell]].name, unquoted(fields.texts[codes[cell]])
        problem = f"{shown(name)} has the value {shown(value)}, but must be {kind.expected}"
        raise LineError(fields.lines[rows[cell]], problem)
    return converted


def _joined(
    kind: Kind, parts: tuple[_Cells, ...], offsets: list[int]
) -> Iterator[tuple[int, Array, Array | None]]:
    """Each column's position, its values and, if any row was sparse, the rows that they are in."""
    if all(part.rows is None for part in parts):
        matrix = np.concatenate([part.values for part in parts], axis=1)
        yield from zip(kind.columns.tolist(), matrix, repeat(None))
        return
    of_values, of_columns, of_rows = zip(*(part.listed() for part in parts))
    column_type, row_type = index_type(kind.columns[-1] + 1), count_type(offsets[-1])
    values = np.concatenate(of_values)
    columns = np.concatenate(of_columns, dtype=column_type, casting="unsafe")
    rows = np.concatenate([own.astype(row_type) + offset for own, offset in zip(of_rows, offsets)])
    order = columns.argsort(kind="stable")
    values, rows = values.take(order), rows.take(order)
    ends = np.bincount(columns, minlength=kind.columns[-1] + 1).cumsum().take(kind.columns).tolist()
    for position, start, end in zip(kind.columns.tolist(), [0, *ends], ends):
        yield position, values[start:end], rows[start:end]


def _column(
    declaration: Declaration, values: Array, rows: Array | None, texts: list[str]
) -> Column:
    if declaration.kind in ("numeric", "date"):
        form: Form = "date" if declaration.kind == "date" else "number"
        return Column(Numeric(declaration.name, form=form), values, rows)
    labels = declaration.labels
    if declaration.kind == "string":
        words, values = by_first_appearance(values)
        labels = tuple(texts[word] for word in words.tolist())
    return Column(Nominal(declaration.name, labels), values, rows, 0 if labels else -1)
