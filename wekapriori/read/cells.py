"""Decide, once all rows are read, which columns of a delimited table hold numbers."""

from collections.abc import Collection

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, index_type
from wekapriori.base.data import Column
from wekapriori.base.errors import LineError, shown
from wekapriori.read import numbers
from wekapriori.read.columns import MISSING, labelled, numeric
from wekapriori.read.fields import Fields, Vocabulary, used_texts


class Grid:
    """One chunk's cells, held compactly: a row of `codes` for each column."""

    def __init__(self, fields: Fields, codes: Array) -> None:
        self.lines = fields.lines
        self.codes = codes.astype(index_type(len(fields.texts))).T.copy()
        self.numbers = numbers.Numbers(fields.texts)
        self.flags = np.bitwise_and.reduce(self.numbers.flags.take(self.codes), axis=1)

    @property
    def nbytes(self) -> int:
        """Now, and with its share of the finished columns and of the work on them."""
        n_numeric = int(np.count_nonzero(self.flags & numbers.SOME_NUMBER)) * len(self.lines)
        return (
            3 * self.codes.nbytes
            + 8 * n_numeric
            + 6 * len(self.numbers.joined)
            + 96 * len(self.lines)
        )

    def texts(self, columns: Array) -> tuple[list[str], Array]:
        """Texts that include those of the columns, and the columns' codes into them."""
        return used_texts(self.numbers.joined.split("\0"), self.codes.take(columns, axis=0))


def typed_columns(
    grids: list[Grid], names: list[str], nominal: Collection[str], separator: str
) -> list[Column]:
    flags = np.bitwise_and.reduce([grid.flags for grid in grids])
    is_numeric = flags & (numbers.SOME_NUMBER | numbers.NO_VALUE) == numbers.SOME_NUMBER
    is_numeric &= np.array([name not in nominal for name in names], bool)
    words, cells_of = _words(grids, (~is_numeric).nonzero()[0])

    def column(position: int) -> Column:
        name = names[position]
        if position in cells_of:
            return labelled(name, words, cells_of[position])
        return numeric(name, _numbers(grids, position, name, flags[position], separator))

    return list(threads.in_parallel(column, range(len(names))))


def _words(grids: list[Grid], columns: Array) -> tuple[list[str], dict[int, Array]]:
    """The texts of these columns, and each column's cells as numbers into them."""
    if not len(columns):
        return [], {}
    vocabulary, parts = Vocabulary(), []
    for grid in grids:
        texts, codes = grid.texts(columns)
        parts.append(vocabulary.numbers([None if t in MISSING else t for t in texts]).take(codes))
    return vocabulary.texts(), dict(zip(columns.tolist(), np.concatenate(parts, axis=1)))


def _numbers(grids: list[Grid], position: int, name: str, flags: int, separator: str) -> Array:
    """A column in the reading that fits all its cells.

    1,234 fits both. Then the separator decides: semicolons go with decimal commas.
    """

    def cells(reading: str) -> Array:
        return np.concatenate([getattr(g.numbers, reading).take(g.codes[position]) for g in grids])

    with_point, fits_point = cells("with_point"), flags & numbers.WITH_POINT
    if flags & numbers.PLAIN or (fits_point and separator == ","):
        return with_point
    has_value = cells("flags") & numbers.NO_VALUE == 0
    with_comma = np.where(has_value, cells("with_comma"), with_point)
    misfits = has_value & np.isnan(with_comma)
    if misfits.any() and not fits_point:
        line, text = _cell(grids, position, int(misfits.argmax()))
        problem = f"column {shown(name)} has decimal commas, but also {shown(text)}"
        raise LineError(line, f"{problem}; write all alike, or name it in `nominal`")
    if misfits.any():
        return with_point
    if (
        fits_point
        and separator == "\t"
        and (differs := has_value & (with_point != with_comma)).any()
    ):
        line, text = _cell(grids, position, int(differs.argmax()))
        problem = f"{shown(text)} in column {shown(name)} can be read in two ways"
        raise LineError(line, f"{problem}; use decimal points and no thousands separators")
    return with_comma


def _cell(grids: list[Grid], position: int, row: int) -> tuple[int, str]:
    """A cell's line and text."""
    for grid in grids:
        if row < len(grid.lines):
            break
        row -= len(grid.lines)
    texts, codes = grid.texts(np.array([position]))
    return int(grid.lines[row]), texts[codes[0, row]]
