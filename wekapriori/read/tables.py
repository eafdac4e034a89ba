"""Tables in delimited text with a header."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Data, Table
from wekapriori.base.errors import InputError, LineError, shown
from wekapriori.read import delimited, hints, layouts
from wekapriori.read.cells import Grid, typed_columns
from wekapriori.read.fields import Fields
from wekapriori.read.heading import find_heading
from wekapriori.read.settings import Settings
from wekapriori.read.text import Chunk, peek


class _Head(NamedTuple):
    separator: str
    names: list[str]  # "" where the header names none
    line: int
    title: list[str]


def read_table(chunks: Iterator[Chunk], settings: Settings) -> Data:
    first, chunks = peek(chunks)
    separator, title_rows = find_heading(first.text)
    chunks = delimited.whole_records(chunks, separator)
    first = next(chunks)
    top = delimited.split(first, separator)
    if not len(top.lines):
        return Table((), 0)
    header = top.row(title_rows)
    head = _Head(separator, header, top.lines[title_rows], top.row(0) if title_rows else [])
    names = [name or f"column{position + 1}" for position, name in enumerate(header)]
    try:
        kept, nominal = settings.kept(names), settings.as_labels(names)
    except InputError as error:
        raise LineError(head.line, str(error)) from None
    if settings.layout == "pairs":
        kept, nominal = kept[:2], set(names)

    first_rows = top.where(np.arange(len(top.lines)) > title_rows)
    has_gaps = bool((delimited.filled_lengths(first_rows) < len(header)).any())
    empty_rows = (settings.every_row and settings.layout != "pairs") or (
        settings.layout == "onehot" and has_gaps
    )
    if empty_rows:
        top = delimited.split(first, separator, empty_rows)
        first_rows = top.where(top.lines > head.line)
    filled_lines = [0]

    def cells_of(part: Fields | Chunk) -> tuple[Fields, Array]:
        fields = part if isinstance(part, Fields) else delimited.split(part, separator, empty_rows)
        if empty_rows:
            filled_lines.append(fields.lines[delimited.filled_lengths(fields) > 0].max(initial=0))
            fields = fields._replace(texts=[*fields.texts, ""])
        codes = _matrix(fields, head)
        return fields, codes if len(kept) == len(names) else codes.take(kept, axis=1)

    def without_last_empty_rows(data: Data, lines: Array) -> Data:
        """A spreadsheet saves the rows below its data as separators."""
        return data.take((lines <= max(filled_lines)).nonzero()[0]) if empty_rows else data

    parts: Iterator[Fields | Chunk] = chain([first_rows], chunks)
    kept_names = [names[position] for position in kept]
    if settings.layout == "onehot":
        baskets = without_last_empty_rows(
            *_onehot(threads.in_parallel(cells_of, parts), kept_names)
        )
        ids = hints.id_among_marks(kept_names, cells_of(first_rows)[1])
        return replace(baskets, notices=tuple(ids))

    grids, held = [], budget.Hold("data")
    for grid in threads.in_parallel(lambda part: Grid(*cells_of(part)), parts):
        grids.append(grid)
        held.grow(grid.nbytes)
    lines = np.concatenate([grid.lines for grid in grids])
    columns = typed_columns(grids, kept_names, nominal, separator)
    if settings.layout == "pairs":
        return layouts.from_pairs(Table(tuple(columns), len(lines)), lines)

    # Separators at the ends of the lines leave columns that have neither a name nor a value.
    real = [c for c, at in zip(columns, kept) if header[at] or not c.is_empty(len(lines))]
    table = cast(Table, without_last_empty_rows(Table(tuple(real), len(lines)), lines))
    notices = hints.doubts(table, nominal)
    if head.title:
        notices.append(
            f"took line {head.line} as the header, below the title {shown(head.title[0])}"
        )
    if settings.layout is None:
        notices += hints.other_layouts(table)
    return Table(table.columns, len(table), notices=tuple(notices))


def _matrix(fields: Fields, head: _Head) -> Array:
    """One code for each row and column. Empty cells past the last column do no harm."""
    width = len(head.names)
    if (fields.lengths == width).all():
        return fields.matrix(width)
    named = max(position + 1 for position, name in enumerate(head.names) if name)
    extra = np.maximum(fields.lengths - width, 0)
    beyond = fields._replace(starts=fields.starts + fields.lengths - extra, lengths=extra)
    is_short = (fields.lengths < named) & (delimited.filled_lengths(fields) > 0)
    for row in (is_short | (delimited.filled_lengths(beyond) > 0)).nonzero()[0][:1]:
        advice = (
            "quote a cell that holds the separator" if extra[row] else "leave a missing cell empty"
        )
        raise LineError(
            fields.lines[row],
            f"the header has {width} cells, but {shown(head.separator.join(fields.row(row)))} has "
            f"{fields.lengths[row]}; {advice}, or try `layout='baskets'` if each line is a basket",
        )
    codes = fields.codes.take(fields.starts[:, None] + np.arange(width), mode="clip")
    fields.texts.append("")
    return np.where(np.arange(width) < fields.lengths[:, None], codes, len(fields.texts) - 1)


def _onehot(parts: Iterator[tuple[Fields, Array]], names: list[str]) -> tuple[Baskets, Array]:
    builder, lines = layouts.BasketBuilder(), []
    for fields, codes in parts:
        lines.append(fields.lines)
        marks = layouts.marks(fields.texts).take(codes)
        for row, column in np.argwhere(marks < 0)[:1] if marks.min(initial=0) < 0 else ():
            problem = layouts.bad_mark(names[column], fields.texts[codes[row, column]])
            raise LineError(fields.lines[row], problem)
        rows, columns = np.divmod(np.flatnonzero(marks > 0), max(len(names), 1))
        builder.add(names, rows, columns, len(codes))
    return builder.baskets(), np.concatenate(lines)
