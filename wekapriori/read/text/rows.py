"""The data rows of one text, in a known shape: without titles, headers, totals or blank lines."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple, TypeVar, cast

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, ranges
from wekapriori.base.errors import LineError, shown
from wekapriori.read.parts import TextPart
from wekapriori.read.shape import Shape
from wekapriori.read.shape.dialect import SPMF_NOTE, find_dialect, first_rows
from wekapriori.read.shape.header import column_names, is_totals
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.fields import Fields, Spans

Result = TypeVar("Result")

_MOST_ROWS_ABOVE = 30
_CHUNKS_PER_BLOCK = 128


class Block(NamedTuple):
    """The rows of one chunk. Cells are numbers into the texts."""

    texts: list[str]
    cells: Array  # a row for each line, and a column for each wanted one
    loose: tuple[Array, Array] | None  # for ragged lines, the row and the text of each item
    lines: Array
    is_filled: Array
    notes: list[str]


def map_blocks(part: TextPart, shape: Shape, work: Callable[[Block], Result]) -> Iterator[Result]:
    """`work` for each block, on the job's threads."""
    reader = _Reader(part, shape)
    chunks = reader.dialect.whole_records(reader.without_notes(part.chunks()))
    with_next = pairwise(chain(chunks, [None]))

    def read(pair: tuple[Chunk | None, Chunk | None]) -> _Picked | list[Result]:
        chunk, following = pair
        assert chunk is not None
        picked = reader.picked(chunk) if following else None
        return picked or [work(reader.block(chunk, is_last=following is None))]

    for kind, run in groupby(threads.in_parallel(read, with_next), type):
        while batch := list(islice(run, _CHUNKS_PER_BLOCK if kind is _Picked else 1)):
            picked = [entry for entry in batch if isinstance(entry, _Picked)]
            yield from [work(reader.joined(picked))] if picked else cast(list[Result], batch[0])


class _Picked(NamedTuple):
    """A few columns of a chunk. In a log most of their texts recur only across many chunks."""

    spans: Spans
    lines: Array


class _Reader:
    def __init__(self, part: TextPart, shape: Shape) -> None:
        self.shape, self.dialect, self.item_names = shape, shape.dialect, dict[str, str]()
        self.header, self.first_line = (
            shape.header,
            shape.first_line if part is shape.sampled else 1,
        )
        self.names = list(shape.names)
        if shape.header and part is not shape.sampled:
            self._find_own_header(part)
        order = {name: position for position, name in enumerate(self.names)}
        self.wanted = [order[shape.names[at]] for at in shape.wanted]

    def _find_own_header(self, part: TextPart) -> None:
        """A later file may have another title, separator or order of columns, or no header."""
        shape, top = self.shape, next(part.peek())
        needed = {shape.names[at] for at in shape.wanted}
        for dialect in (shape.dialect, None):
            dialect = dialect or find_dialect(top.text, is_basket_file=False)
            rows = [row for row in first_rows(top, dialect, _MOST_ROWS_ABOVE) if any(row.cells)]
            for at, row in enumerate(rows):
                names = column_names(row.cells)
                if (
                    row.cells[:2] == list(shape.header or ())[:2]
                    if shape.is_ragged
                    else needed & set(names)
                ):
                    below = rows[at + shape.n_header_rows :]
                    self.first_line = below[0].line if below else rows[-1].line + 1
                    self.dialect, self.header = dialect, tuple(row.cells)
                    if not shape.is_ragged:
                        self.names = shape.matched(names)
                    return

    def without_notes(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        """SPMF names its codes in lines of their own, above or below the baskets."""
        if not self.shape.is_spmf:
            return chunks
        held = list(chunks)
        for chunk in held:
            self.item_names.update(re.findall(r"(?m)^@ITEM=(\S+?)=(.*\S)", chunk.text))
        return (chunk._replace(text=SPMF_NOTE.sub("", chunk.text)) for chunk in held)

    def picked(self, chunk: Chunk) -> _Picked | None:
        """The wanted columns alone, unless the others are needed to tell what a row is."""
        if self.shape.layout != "log" or chunk.first_line <= self.first_line:
            return None
        spans = self.dialect.split_only(chunk, self.wanted, len(self.names))
        if spans is None:
            return None
        heading = (self.header or self.names)[self.wanted[0]].encode()
        texts = b"\0" + spans.joined
        if heading in texts:
            return None
        if b"\0\0" in texts or b"\0 \0" in texts:  # an empty cell, or else a blank row?
            is_blank = np.array([not text.strip() for text in spans.texts()]).take(spans.codes)
            if is_blank.reshape(-1, len(self.wanted)).all(axis=1).any():
                return None
        return _Picked(spans, chunk.first_line + np.arange(len(spans.codes) // len(self.wanted)))

    def joined(self, parts: list[_Picked]) -> Block:
        spans, lines = (
            Spans.merged([part.spans for part in parts]),
            np.concatenate([p.lines for p in parts]),
        )
        texts, cells = list(map(str.strip, spans.texts())), spans.codes.reshape(len(lines), -1)
        return Block(texts, cells, None, lines, np.ones(len(lines), bool), [])

    def block(self, chunk: Chunk, is_last: bool) -> Block:
        fields, notes = self.dialect.split(chunk), list[str]()
        fields = self._without_headers(fields.where(fields.lines >= self.first_line), notes)
        n_filled = fields.filled_lengths() if "" in fields.texts else fields.lengths
        keep = (n_filled > 0) | ((fields.lengths > 1) & self.shape.keeps_empty_rows)
        if is_last and self.shape.header and not self.shape.settings.as_is:
            self._drop_footer(fields, n_filled, keep, notes)
        fields, is_filled = fields.where(keep), n_filled[keep] > 0
        if not self.shape.is_ragged:
            self._check_lengths(fields, is_filled)
        texts = (
            [self.item_names.get(t, t) for t in fields.texts] if self.item_names else fields.texts
        )
        loose = self._loose(fields) if self.shape.is_ragged else None
        return Block([*texts, ""], self._cells(fields), loose, fields.lines, is_filled, notes)

    def _without_headers(self, fields: Fields, notes: list[str]) -> Fields:
        """Exports that were joined by hand repeat their header."""
        named = [(at, cell) for at, cell in enumerate(self.header or ()) if cell]
        if len(named) < 2 or self.shape.header_recurs or named[0][1] not in fields.texts:
            return fields
        is_heading = np.array([text == named[0][1] for text in fields.texts])
        keep = ~is_heading.take(fields.codes.take(fields.starts + named[0][0], mode="clip"))
        for row in (~keep).nonzero()[0].tolist():
            keep[row] = [(at, cell) for at, cell in enumerate(fields.row(row)) if cell] != named
        notes += [] if keep.all() else ["repeats of the header were left out"]
        return fields.where(keep)

    def _drop_footer(self, fields: Fields, n_filled: Array, keep: Array, notes: list[str]) -> None:
        """Lone notes after a blank line, and a row of totals."""
        rows, lines = (n_filled > 0).nonzero()[0][-6:].tolist(), fields.lines
        if len(self.names) > 2 and not self.shape.is_ragged and self.shape.layout != "onehot":
            lone = [row for row in rows if (n_filled[row:] < 2).all()]
            if lone and lone[0] != rows[0] and lines[lone[0]] - lines[rows[-len(lone) - 1]] > 1:
                notes.append(f"the notes from line {lines[lone[0]]} on were left out")
                keep[lone], rows = False, rows[: -len(lone)]
        if len(rows) > 2 and is_totals(
            fields.row(rows[-1]), [fields.row(row) for row in rows[:-1]]
        ):
            notes.append(f"the totals in line {lines[rows[-1]]} were left out")
            keep[rows[-1]] = False

    def _check_lengths(self, fields: Fields, is_filled: Array) -> None:
        """Empty cells past the last column do no harm."""
        width = len(self.names)
        if (fields.lengths == width).all():
            return
        named = max(at + 1 for at, cell in enumerate(self.header or self.names) if cell)
        extra = np.maximum(fields.lengths - width, 0)
        beyond = fields._replace(starts=fields.starts + fields.lengths - extra, lengths=extra)
        is_wrong = ((fields.lengths < named) & is_filled) | (beyond.filled_lengths() > 0)
        for row in is_wrong.nonzero()[0][:1]:
            cure = (
                "quote a cell that holds the separator"
                if extra[row]
                else "leave a missing cell empty"
            )
            raise LineError(
                fields.lines[row],
                f"the {'header' if self.header else 'first row'} has {width} cells, but "
                f"{shown(self.dialect.separator.join(fields.row(row)))} has {fields.lengths[row]}; "
                f"{cure}, or try `layout='baskets'` if each line is a basket",
            )

    def _cells(self, fields: Fields) -> Array:
        """The wanted columns. What a short row lacks is the empty text after all others."""
        wanted = np.array(self.wanted, np.intp)
        if self.wanted == list(range(len(self.names))) and (fields.lengths == len(wanted)).all():
            return fields.matrix(len(wanted))
        if not len(fields.codes):
            return np.zeros((0, len(wanted)), np.intp)
        codes = fields.codes.take(fields.starts[:, None] + wanted, mode="clip")
        return np.where(wanted < fields.lengths[:, None], codes, len(fields.texts))

    def _loose(self, fields: Fields) -> tuple[Array, Array]:
        """Every field but those of the columns that hold no items."""
        rows, entries = ranges(fields.starts, fields.lengths)
        others = sorted({*range(len(self.shape.names))} - {*self.shape.mined})
        if others:
            is_item = ~np.isin(entries - fields.starts.take(rows), others)
            rows, entries = rows[is_item], entries[is_item]
        return rows, fields.codes.take(entries)
