"""A source's rows and columns, encoded but not yet understood.

A `Grid` lays `Segment`s end to end: the rows of text files and sheets, or the columns of frames.
A column is encoded only when it is asked for.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from wekapriori.base.arrays import Array, positions_in, run_slices
from wekapriori.base.data import Column, Table
from wekapriori.base.errors import InputError, shown
from wekapriori.read.cells import Cells

Holds = Literal["marks", "lists"] | None


class Segment(ABC):
    n_rows: int
    width: int
    order: Sequence[int] | None = None  # where the grid's columns are, if elsewhere; -1 for nowhere
    nbytes = 0
    is_declared = False  # then nothing about it is guessed
    has_integer_names = False
    table: Table | None = None  # the finished table that it stands for, if there is one

    @abstractmethod
    def column(self, position: int) -> Cells: ...

    @abstractmethod
    def rows(self, positions: Array) -> list[list[str]]:
        """A few rows as text."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a row is, for a message."""

    @abstractmethod
    def excerpt(self, positions: Array) -> "Segment":
        """A few rows, which share no memory with the others."""

    def lengths(self) -> Array:
        """Each row's number of cells."""
        return np.full(self.n_rows, self.width, np.int32)

    def check_lengths(self, heading: Sequence[str], separator: str) -> None:
        """Refuse a row with too few or too many cells."""
        return

    def entries(self, position: int) -> Cells:
        """A column without the cells that are surely absent, and with each item of a list apart."""
        return self.column(position)

    def slots(self, without: Collection[int]) -> Cells | None:
        """All cells but those of some columns, if that is quicker than going column by column."""
        return None

    def kind(self, position: int) -> Holds:
        """What a column's type says that it holds."""
        return None

    def declared(self, position: int) -> Column | None:
        """The finished column, if the source declares its type."""
        return None

    def detach(self) -> None:
        """Stop sharing memory with what the user may change."""
        return


class Grid:
    def __init__(
        self, segments: Sequence[Segment], heading: Sequence[str] = (), kept: Array | None = None
    ) -> None:
        """`kept` are the rising rows that count; by default all. Without a `heading` there is
        none."""
        self.segments, self.heading, self._kept = segments, list(heading), kept
        self._starts = np.cumsum([0, *(segment.n_rows for segment in segments)])
        self.n_rows = int(self._starts[-1]) if kept is None else len(kept)
        self.is_declared = all(segment.is_declared for segment in segments)
        self._columns: dict[int, Cells] = {}

    @cached_property
    def lengths(self) -> Array:
        lengths = np.concatenate([np.zeros(0, np.int32), *(s.lengths() for s in self.segments)])
        return lengths if self._kept is None else lengths.take(self._kept)

    @cached_property
    def written_names(self) -> list[str]:
        """The heading, with "" for each further column that some row has."""
        widths = (segment.width for segment in self.segments if segment.order is None)
        return self.heading + [""] * (max(widths, default=0) - len(self.heading))

    @cached_property
    def names(self) -> list[str]:
        return self.written_names if self.is_declared else column_names(self.written_names)

    @property
    def nbytes(self) -> int:
        return sum(segment.nbytes for segment in self.segments)

    def without(self, rows: Array) -> "Grid":
        if not len(rows):
            return self
        kept = np.arange(self.n_rows) if self._kept is None else self._kept
        return Grid(self.segments, self.heading, np.delete(kept, rows))

    def check_lengths(self, separator: str) -> None:
        for segment in self.segments:
            segment.check_lengths(self.heading, separator)

    def excerpt(self, rows: Array) -> "Grid":
        """Some rising rows, standing alone."""
        excerpts = [segment.excerpt(local) for segment, local in self._located(rows)]
        for excerpt, (segment, _) in zip(excerpts, self._located(rows)):
            excerpt.order = segment.order
        return Grid(excerpts, self.heading)

    def detach(self) -> None:
        """Stop sharing memory with what the user may change."""
        self._columns.clear()
        for segment in self.segments:
            segment.detach()

    def column(self, position: int) -> Cells:
        if position not in self._columns:
            parts = [
                Cells.blank(s.n_rows) if at < 0 else s.column(at) for s, at in self._homes(position)
            ]
            self._columns[position] = Cells.joined(parts).take(self._kept)
        return self._columns[position]

    def entries(self, position: int) -> Cells:
        """See `Segment.entries`."""
        if not self.kind(position) and not self.declared(position):
            return self.column(position)
        return self._with_rows([segment.entries(at) for segment, at in self._homes(position)])

    def slots(self, without: Collection[int]) -> Cells:
        """All cells but those of some columns, with their rows."""

        def of_segment(segment: Segment) -> Cells:
            if (cells := segment.slots(without)) is not None:
                return cells
            columns = [segment.entries(at) for at in range(segment.width) if at not in without]
            rows = [np.arange(segment.n_rows) if c.rows is None else c.rows for c in columns]
            return Cells.joined(columns)._replace(rows=np.concatenate(rows))

        return self._with_rows(list(map(of_segment, self.segments)))

    def kind(self, position: int) -> Holds:
        kinds = {segment.kind(at) if at >= 0 else None for segment, at in self._homes(position)}
        return kinds.pop() if len(kinds) == 1 else None

    def declared(self, position: int) -> Column | None:
        """The finished column, if all segments declare it alike. A sparse one stays sparse."""
        if self._kept is not None:
            return None
        parts: list[Column] = []
        for segment, at in self._homes(position):
            part = segment.declared(at) if at >= 0 else None
            if part is None or (parts and part.attribute != parts[0].attribute):
                return None
            parts.append(part)
        return parts[0] if len(parts) == 1 else _end_to_end(parts, self._starts)

    def rows(self, positions: Array | Sequence[int]) -> list[list[str]]:
        """Some rising rows as text."""
        found: list[list[str]] = []
        for segment, local in self._located(np.asarray(positions, np.intp)):
            rows, order = segment.rows(local), segment.order
            if order is not None:
                rows = [[row[at] if 0 <= at < len(row) else "" for at in order] for row in rows]
            found += rows
        return found

    def place(self, row: int) -> str:
        segment, local = next(self._located(np.array([row])))
        return segment.place(int(local[0]))

    def _homes(self, position: int) -> list[tuple[Segment, int]]:
        """Each segment with its own position of a column, or -1 if it has none."""
        return [(s, position if s.order is None else s.order[position]) for s in self.segments]

    def _located(self, rows: Array) -> Iterator[tuple[Segment, Array]]:
        rows = rows if self._kept is None else self._kept.take(rows)
        owners = self._starts.searchsorted(rows, "right") - 1
        for run in run_slices(owners):
            yield self.segments[owners[run.start]], rows[run] - self._starts[owners[run.start]]

    def _with_rows(self, parts: list[Cells]) -> Cells:
        """The segments' cells as one, with rows as this grid numbers them."""
        own = [np.arange(len(part.codes)) if part.rows is None else part.rows for part in parts]
        rows = own[0] if len(own) == 1 else np.concatenate([*map(np.add, own, self._starts)])
        cells = Cells.joined(parts)
        if self._kept is None:
            return cells._replace(rows=rows)
        rows = positions_in(self._kept, int(self._starts[-1])).take(rows)
        return Cells(cells.values, cells.codes[rows >= 0], rows[rows >= 0])


def _end_to_end(parts: Sequence[Column], starts: Array) -> Column:
    rows = [part.rows + start for part, start in zip(parts, starts) if part.rows is not None]
    if len(rows) == len(parts):  # equal attributes have an equal fill
        values = np.concatenate([part.values for part in parts])
        return parts[0]._replace(values=values, rows=np.concatenate(rows))
    dense = [part.dense(n_rows) for part, n_rows in zip(parts, np.diff(starts))]
    return Column(parts[0].attribute, np.concatenate(dense))


def order_among(
    names: Sequence[str], first: Sequence[str], optional: Collection[str]
) -> list[int] | None:
    """`Segment.order` for a later part, which must have the columns of the first."""
    if names == first:
        return None
    if differing := sorted(({*names} ^ {*first}) - {*optional}):
        has = "has" if differing[0] in names else "lacks"
        raise InputError(f"it {has} the column {shown(differing[0])}, unlike the first file")
    position = {name: at for at, name in enumerate(names)}
    return [position.get(name, -1) for name in first]


def column_names(cells: Sequence[str]) -> list[str]:
    """
    >>> column_names(["a", "", "a", "a"])
    ['a', 'column2', 'a_2', 'a_3']
    """
    names, taken, repeats = [], set(cells), Counter[str]()
    for position, cell in enumerate(cells):
        name = stem = cell or f"column{position + 1}"
        repeats[stem] += 1
        while (repeats[stem] > 1 or not cell) and name in taken:
            repeats[stem] += name != stem or repeats[stem] == 1
            name = f"{stem}_{repeats[stem]}"
        names.append(name)
        taken.add(name)
    return names
