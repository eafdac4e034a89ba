"""Decide, once all rows are read, which columns of a delimited table hold numbers."""

from collections.abc import Collection

import numpy as np

from wekapriori import job
from wekapriori.arrays import Array, factorize, index_type
from wekapriori.data import Column
from wekapriori.errors import LineError, shown
from wekapriori.read import numbers
from wekapriori.read.columns import MISSING, labelled, numeric
from wekapriori.read.fields import Fields, Vocabulary


class Grid:
    """One chunk's cells, held compactly: a row of `codes` for each column."""

    def __init__(self, fields: Fields, codes: Array) -> None:
        self.lines = fields.lines
        self.codes = codes.astype(index_type(len(fields.texts))).T.copy()
        self.numbers = numbers.Numbers(fields.texts)
        self.flags = np.bitwise_and.reduce(self.numbers.flags.take(self.codes), axis=1)
        self._texts = "\0".join(fields.texts)

    @property
    def nbytes(self) -> int:
        """Now, and with its share of the finished columns and of the work on them."""
        n_numeric = int(np.count_nonzero(self.flags & numbers.SOME_NUMBER)) * len(self.lines)
        return 3 * self.codes.nbytes + 8 * n_numeric + 8 * len(self._texts) + 96 * len(self.lines)

    def texts(self, columns: Array) -> tuple[list[str], Array]:
        """Texts that include those of the columns, and the columns' codes into them."""
        texts, codes = self._texts.split("\0"), self.codes.take(columns, axis=0)
        if len(texts) <= 2**10:
            return texts, codes
        used, position = factorize(codes.reshape(-1))
        return [texts[code] for code in used.tolist()], position.reshape(codes.shape)


def typed_columns(
    grids: list[Grid], names: list[str], nominal: Collection[str], separator: str
) -> list[Column]:
    flags = np.bitwise_and.reduce([grid.flags for grid in grids])
    may_be_numeric = np.array([name not in nominal for name in names], bool)
    is_numeric = may_be_numeric & (
        flags & (numbers.SOME_NUMBER | numbers.NO_VALUE) == numbers.SOME_NUMBER
    )
    has_comma = _has_decimal_comma(grids, names, is_numeric.nonzero()[0], flags, separator)

    columns: dict[int, Column] = {}
    for position in is_numeric.nonzero()[0].tolist():
        if position in has_comma:
            cells = has_comma[position]
        else:
            cells = np.concatenate([g.numbers.with_point.take(g.codes[position]) for g in grids])
        columns[position] = numeric(names[position], cells)

    of_labels, vocabulary, parts = (~is_numeric).nonzero()[0], Vocabulary(), []
    for grid in grids:
        texts, codes = grid.texts(of_labels) if len(of_labels) else ([], grid.codes[:0])
        parts.append(vocabulary.numbers([None if t in MISSING else t for t in texts]).take(codes))
    words, cells_of = (
        vocabulary.texts(),
        dict(zip(of_labels.tolist(), np.concatenate(parts, axis=1))),
    )
    columns.update(
        zip(
            cells_of, job.in_parallel(lambda at: labelled(names[at], words, cells_of[at]), cells_of)
        )
    )

    return [columns[position] for position in range(len(names))]


def _has_decimal_comma(
    grids: list[Grid], names: list[str], numeric_columns: Array, flags: Array, separator: str
) -> dict[int, Array]:
    """The values of the columns that have a decimal comma.

    1,234 fits both readings. Then the separator decides: semicolons go with decimal commas.
    """
    marked = [
        position for position in numeric_columns.tolist() if not flags[position] & numbers.PLAIN
    ]
    values = {}
    for position in marked:
        cells, fits = _with_comma(grids, position)
        fits_point = bool(flags[position] & numbers.WITH_POINT)
        if fits.all() and (not fits_point or separator == ";"):
            values[position] = cells
        elif not fits_point:
            line, text = _cell(grids, position, int(fits.argmin()))
            problem = f"column {shown(names[position])} has decimal commas, but also {shown(text)}"
            raise LineError(line, f"{problem}; write all alike, or name it in --nominal")
        elif fits.all() and separator == "\t":
            as_point = np.concatenate([g.numbers.with_point.take(g.codes[position]) for g in grids])
            for row in (np.nan_to_num(as_point) != np.nan_to_num(cells)).nonzero()[0][:1]:
                line, text = _cell(grids, position, int(row))
                problem = (
                    f"{shown(text)} in column {shown(names[position])} can be read in two ways"
                )
                raise LineError(line, f"{problem}; use decimal points and no thousands separators")
    return values


def _with_comma(grids: list[Grid], position: int) -> tuple[Array, Array]:
    cells, fits = [], []
    for grid in grids:
        texts, codes = grid.texts(np.array([position]))
        values, fitting = numbers.with_comma(texts)
        cells.append(values.take(codes[0]))
        fits.append(fitting.take(codes[0]))
    return np.concatenate(cells), np.concatenate(fits)


def _cell(grids: list[Grid], position: int, row: int) -> tuple[int, str]:
    """A cell's line and text."""
    for grid in grids:
        if row < len(grid.lines):
            break
        row -= len(grid.lines)
    texts, codes = grid.texts(np.array([position]))
    return int(grid.lines[row]), texts[codes[0, row]]
