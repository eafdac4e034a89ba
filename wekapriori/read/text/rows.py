"""The data rows of text files and sheets, as segments of a grid."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array, count_type, index_type, ranges, run_slices, slices
from wekapriori.base.errors import InputError, shown
from wekapriori.read.cells import Cells, Texts
from wekapriori.read.grid import Segment
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.delimited import Dialect
from wekapriori.read.text.fields import Fields


class RowSegment(Segment):
    """Rows of any lengths, from one file or from several."""

    n_columns = 0  # in the header of these rows, where that is not the grid's

    def __init__(self, blocks: Sequence[tuple[str, Fields]]) -> None:
        """Each block has the prefix that names its file."""
        self._fields = fields = Fields.joined([block for _, block in blocks])
        self._files = [file for file, _ in blocks]
        self._block_ends = np.cumsum([len(block.lines) for _, block in blocks])
        self.n_rows, self.width = len(fields.lines), int(fields.lengths.max(initial=0))
        self.nbytes = n_bytes_of(fields)
        self._is_rectangular = self.width == fields.lengths.min(initial=self.width)

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "RowSegment":
        return cls([("", Fields.of_rows(rows, range(1, len(rows) + 1)))])

    def column(self, position: int) -> Cells:
        fields = self._fields
        if self._is_rectangular and position < self.width:
            return Cells(fields.values, self._by_column[position]).compacted()
        has_it = fields.lengths > position
        present = fields.codes.take(fields.starts[has_it] + position)
        cells = Cells(fields.values, present).compacted()
        if has_it.all():
            return cells
        values, codes, _ = Cells.joined([cells, Cells.blank(1)])
        padded = np.full(self.n_rows, codes[-1])
        padded[has_it] = codes[:-1]
        return Cells(values, padded)

    @cached_property
    def _by_column(self) -> Array:
        matrix = self._fields.matrix(self.width)
        if self.width > self.n_rows // 16:  # many short columns are examined faster all at once
            _ = self._fields.values.examined
        by_column = np.empty(matrix.shape[::-1], matrix.dtype)
        for block in slices(self.n_rows, max(2**16 // self.width, 64)):  # it stays in cache
            by_column[:, block] = matrix[block].T
        return by_column

    def slots(self, without: Collection[int]) -> Cells:
        _, codes, starts, lengths, _ = fields = self._fields
        rows = np.arange(self.n_rows, dtype=count_type(self.n_rows)).repeat(lengths)
        if without or len(rows) < len(codes):
            entries = ranges(starts, lengths)[1]
            is_item = ~np.isin(entries - starts.take(rows), list(without))
            rows, codes = rows[is_item], codes.take(entries[is_item])
        return Cells(fields.values, codes, rows).compacted()

    def rows(self, positions: Array) -> list[list[str]]:
        return self._fields.rows(positions)

    def lengths(self) -> Array:
        return self._fields.lengths

    def excerpt(self, positions: Array) -> "RowSegment":
        excerpt = RowSegment([(self._files[0], self._fields.excerpt(positions))])
        excerpt.n_columns = self.n_columns
        return excerpt

    def place(self, row: int) -> str:
        file = self._files[self._block_ends.searchsorted(row, "right")]
        return f"{file}line {self._fields.lines[row]}"

    def check_lengths(self, heading: Sequence[str], separator: str) -> None:
        """Empty cells past the last column do no harm, and a row of separators alone is no
        fault."""
        fields = self._fields
        width = (len(heading) if self.order is None else self.n_columns) or int(fields.lengths[0])
        if (fields.lengths == width).all():
            return
        n_named = max((at + 1 for at, name in enumerate(heading) if name), default=width)
        extra = np.maximum(fields.lengths - width, 0)
        beyond = fields._replace(starts=fields.starts + fields.lengths - extra, lengths=extra)
        is_short = (fields.lengths < min(n_named, width)) & (fields.filled_lengths() > 0)
        if len(wrong := np.flatnonzero(is_short | (beyond.filled_lengths() > 0))):
            row, text = wrong[0], separator.join(fields.rows(wrong[:1])[0])
            cure = "leave a missing cell empty"
            if extra[row]:
                cure = "quote a cell that holds the separator"
            raise InputError(
                f"{self.place(row)}: the {'header' if heading else 'first row'} has {width} cells, "
                f"but {shown(text)} has {fields.lengths[row]}; "
                f"{cure}, or try `layout='baskets'` if each line is a basket"
            )


class Deferred(NamedTuple):
    """A chunk of which only a few columns have been split."""

    fields: Fields
    chunk: Chunk
    line_ends: Array  # in its UTF-8


class DeferredSegment(Segment):
    """Most columns of a log are never needed. They stay text, to be split if one is asked for."""

    def __init__(
        self,
        blocks: Sequence[tuple[str, Deferred]],
        dialect: Dialect,
        split: Sequence[int],
        width: int,
    ) -> None:
        self._few = RowSegment([(file, block.fields) for file, block in blocks])
        self._chunks = [(file, block.chunk, block.line_ends) for file, block in blocks]
        self._dialect, self._split = dialect, split
        self.width, self.n_rows = width, self._few.n_rows
        self.nbytes = self._few.nbytes + sum(len(block.chunk.text) for _, block in blocks)

    def column(self, position: int) -> Cells:
        if position in self._split:
            return self._few.column(self._split.index(position))
        return self._all.column(position)

    @cached_property
    def _all(self) -> RowSegment:
        budget.Reservation("data", 12 * self.width * self.n_rows)
        split = threads.in_parallel(self._dialect.split, (chunk for _, chunk, _ in self._chunks))
        return RowSegment([("", narrowed(fields)) for fields in split])

    def rows(self, positions: Array) -> list[list[str]]:
        firsts, lines = np.cumsum([0, *(len(ends) for *_, ends in self._chunks)]), []
        owners = firsts.searchsorted(positions, "right") - 1
        for run in run_slices(owners):
            _, chunk, ends = self._chunks[owners[run.start]]
            raw, starts = chunk.encoded(), np.append(0, ends + 1)
            local = positions[run] - firsts[owners[run.start]]
            lines += [raw[starts[at] : starts[at + 1]] for at in local]
        return self._dialect.split(Chunk(b"".join(lines).decode(), 1)).rows(np.arange(len(lines)))

    def place(self, row: int) -> str:
        return self._few.place(row)

    def excerpt(self, positions: Array) -> RowSegment:
        return RowSegment([(self._chunks[0][0], self._all._fields.excerpt(positions))])


def narrowed(fields: Fields) -> Fields:
    """In the least memory, for holding."""
    if fields.lengths.sum() < len(fields.codes):
        fields = fields.excerpt(np.arange(len(fields.lengths)))
    values, codes, *of_rows = fields
    if isinstance(values, Texts):  # without what it has cached
        values = Texts(values.joined, values.is_distinct)
    of_rows = [array.astype(count_type(array.max(initial=0))) for array in of_rows]
    return Fields(values, codes.astype(index_type(len(values))), *of_rows)


def n_bytes_of(fields: Fields) -> int:
    values, *arrays = fields
    of_values = len(values.joined) if isinstance(values, Texts) else 80 * len(values)
    return of_values + sum(array.nbytes for array in arrays)
