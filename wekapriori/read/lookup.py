"""Look each row up in a second table, such as a catalogue, and add that table's columns."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, cast

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.data import Column
from wekapriori.base.errors import InputError, either, how_many, shown, some_of
from wekapriori.base.names import as_known
from wekapriori.options import ReadOptions
from wekapriori.read import sources
from wekapriori.read.cells import Cells
from wekapriori.read.grid import Grid, Holds, Segment, column_names
from wekapriori.read.opening import find_opening
from wekapriori.read.parts import Parts
from wekapriori.read.reader import Read, read_grid
from wekapriori.read.request import Request, listed, one_column


class SecondTable:
    """The second table, and the column by which it goes with the data's."""

    def __init__(self, source: Any, on: str | None, names: Sequence[str], request: Request) -> None:
        source, sheet = sources.with_sheet(source)
        as_table = Request(ReadOptions(encoding=request.options.encoding, sheet=sheet), True)
        try:
            opening = find_opening(parts := Parts(source, as_table), as_table)
        except InputError as error:
            raise InputError(str(error).replace("`sheet`", "`join='FILE#SHEET'`")) from None
        read = read_grid(parts, opening, as_table)
        table, self._name = read.filled, sources.file_name(source)
        with sources.naming(source):
            table.check_lengths(opening.separator)
            self.position, key = _keys(on, names, table.names, request)
            self._row_of = _rows_by_key(table, key)
        others = [at for at in range(len(table.names)) if at != key]
        self.names = column_names([*names, *(table.names[at] for at in others)])[len(names) :]
        self._key = names[self.position]
        old_names = (table.names[at] for at in others)
        self._renamed = [(old, new) for old, new in zip(old_names, self.names) if old != new]
        blank = Cells.blank(1)  # the last row, for keys that it lacks
        self.columns = [Cells.joined([table.column(at), blank]).compacted() for at in others]

    def joined(self, read: Read) -> Read:
        grid, key = read.grid, read.grid.column(self.position).distinct()
        row_of_key = np.array([self._row_of.get(text, -1) for text in key.values.texts], np.int32)
        others = np.flatnonzero((row_of_key < 0) & (key.counts() > 0))
        if len(others):  # such as 007 for 7
            alike = as_known(key.values.take(others).texts, [*self._row_of], is_code=True)
            row_of_key[others] = [self._row_of.get(text or "", -1) for text in alike]
        rows = row_of_key.take(key.codes)
        heading = [*grid.written_names, *self.names]
        return read._replace(
            grid=Grid([_Joined(grid, self.columns, rows)], heading),
            on=read.on or self._key,
            joined=(*read.joined, *self.names),
            n_not_found=(*read.n_not_found, int(np.count_nonzero(np.delete(rows, read.blank) < 0))),
        )

    def notes(self, n_not_found: int, n_rows: int) -> list[str]:
        table, key = shown(self._name) if self._name else "the second table", shown(self._key)
        if n_not_found == n_rows > 0:
            raise InputError(f"no {key} of the data is in {table}; name the column with `on`")
        lacks = f"{table} lacks the {key} of {how_many(n_not_found, 'line')}"
        renamed = [f"the {shown(old)} of {table} is called {shown(n)}" for old, n in self._renamed]
        return [lacks] * bool(n_not_found) + renamed[:3]


def lookups_for(request: Request, names: Sequence[str]) -> list[SecondTable]:
    """One for each table of `join`. A later one can use the columns of those before."""
    join, lookups = request.options.join, list[SecondTable]()
    is_several = isinstance(join, list | tuple) and all(
        sources.is_file(each) or sources.is_frame(each) for each in join
    )
    tables, keys = (join if is_several else [join]), listed(request.options.on, names)
    if len(keys) not in (0, len(tables)):
        raise InputError("give `on` once for each `join`, or not at all")
    for table, key in zip_longest(tables, keys):
        lookups.append(SecondTable(table, key, names, request))
        names = [*names, *lookups[-1].names]
    return lookups


def _keys(
    on: str | None, names: Sequence[str], others: Sequence[str], request: Request
) -> tuple[int, int]:
    """The key's position in the data, and in the second table."""
    shared = [name for name in names if name in others]
    if on is None and request.saved and request.saved.on in shared:
        on = request.saved.on
    if on is None and len(shared) > 1:
        choices = either(*(f"`on={name!r}`" for name in shared))
        raise InputError(f"it shares several columns with the data; give {choices}")
    if on is None and not shared:
        raise InputError(
            f"none of its columns ({some_of(others)}) is in the data ({some_of(names)}); "
            "give `on='COL=COL'`, with the data's column first"
        )
    mine, _, theirs = (shared[0], "", "") if on is None else str(on).partition("=")
    mine, theirs = (str(on), "") if on in shared else (mine, theirs)
    found = one_column(mine, names, "on"), one_column(theirs or mine, others, "on")
    return cast(tuple[int, int], found)


def _rows_by_key(table: Grid, position: int) -> dict[str, int]:
    cells, row_of = table.column(position), dict[str, int]()
    for row, key in enumerate(map(cells.values.texts.__getitem__, cells.codes.tolist())):
        if key and row_of.setdefault(key, row) != row:
            raise InputError(
                f"{table.place(row)}: the {shown(table.names[position])} {shown(key)} is repeated; "
                "keep one row for each, or name another column with `on`"
            )
    return row_of


class _Joined(Segment):
    """The data's columns, and then those of the second table in the given rows."""

    def __init__(self, grid: Grid, columns: list[Cells], rows: Array) -> None:
        self._grid, self._columns, self._rows, self._n_own = grid, columns, rows, len(grid.names)
        self.n_rows, self.width = grid.n_rows, self._n_own + len(columns)
        self.nbytes = grid.nbytes + rows.nbytes
        self.table = grid.segments[0].table

    def column(self, position: int) -> Cells:
        if position < self._n_own:
            return self._grid.column(position)
        return self._columns[position - self._n_own].take(self._rows)

    def entries(self, position: int) -> Cells:
        return self._grid.entries(position) if position < self._n_own else self.column(position)

    def kind(self, position: int) -> Holds:
        return self._grid.kind(position) if position < self._n_own else None

    def declared(self, position: int) -> Column | None:
        return self._grid.declared(position) if position < self._n_own else None

    def rows(self, positions: Array) -> list[list[str]]:
        rows = self._rows.take(positions)
        added = [cells.take(rows).texts() for cells in self._columns]
        return [
            [*own, *[""] * self._n_own][: self._n_own] + [texts[at] for texts in added]
            for at, own in enumerate(self._grid.rows(positions))
        ]

    def place(self, row: int) -> str:
        return self._grid.place(row)

    def excerpt(self, positions: Array) -> "_Joined":
        return _Joined(self._grid.excerpt(positions), self._columns, self._rows.take(positions))

    def check_lengths(self, heading: Sequence[str], separator: str) -> None:
        self._grid.check_lengths(separator)

    def detach(self) -> None:
        self._grid.detach()
