"""Read every part into one grid, without the rows that are no data: repeats, notes and totals."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array, distinct
from wekapriori.base.data import column_about
from wekapriori.base.names import as_list
from wekapriori.read import grammar, sources
from wekapriori.read.cells import Texts
from wekapriori.read.columns import is_among
from wekapriori.read.grid import Grid, Segment, column_names, order_among
from wekapriori.read.guess import logs
from wekapriori.read.guess.customers import possible_customers
from wekapriori.read.guess.evidence import numbered_run, words_of
from wekapriori.read.guess.header import Header
from wekapriori.read.opening import Opening, as_segment
from wekapriori.read.parts import Part
from wekapriori.read.request import Request, all_positions, factors_in, listed
from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.delimited import Dialect
from wekapriori.read.text.dialect import find_dialect
from wekapriori.read.text.fields import Fields
from wekapriori.read.text.parts import TextPart
from wekapriori.read.text.rows import Deferred, DeferredSegment, RowSegment, n_bytes_of, narrowed

_MOST_ROWS_ABOVE = 30


_TOTAL = re.compile(
    r"(?i)(?:grand |overall )?(?:totals?|totale|totaal|sum|summe|gesamt|合計|合计):?"
)


class Read(NamedTuple):
    """A grid, and what was seen in making it."""

    grid: Grid
    blank: Array  # rows of separators alone, which count only where a blank means something
    notes: list[str]
    has_totals: bool
    # Of lookups in further tables
    on: str | None = None
    joined: tuple[str, ...] = ()
    n_not_found: tuple[int, ...] = ()  # rows, for each

    @property
    def nbytes(self) -> int:
        return self.grid.nbytes

    @property
    def filled(self) -> Grid:
        return self.grid.without(self.blank)


def read_grid(parts: Iterable[tuple[Any, Part]], opening: Opening, request: Request) -> Read:
    reader = _Reader(opening, request)
    for origin, part in parts:
        with sources.naming(origin):
            reader.add(origin, part)
    return reader.finish()


class _Reader:
    def __init__(self, opening: Opening, request: Request) -> None:
        self._opening, self._request, self._notes = opening, request, list(opening.header.notes)
        self._names = column_names(opening.header.cells)
        self._ignored = listed(request.options.ignore, self._names)
        self._split_at_once = _split_at_once(self._names, request)
        self._reserved = budget.Reservation("data", rows="fewer rows", cluster="`cluster='local'`")
        # Each block with what makes a segment of it; neighbours that agree in that share one.
        self._blocks: list[tuple[tuple[Any, ...], str, Any]] = []
        self._n_rows, self._blank, self._trailing = 0, [np.zeros(0, int)], [np.zeros(0, int)]
        self._last_rows: list[int] = []  # of each part

    def add(self, origin: Any, part: Part) -> None:
        if isinstance(part, TextPart):
            return self._add_text(origin, part)
        segment = as_segment(part)
        if segment.n_rows or not self._blocks:
            segment.prefix = sources.prefix_of(origin)
            if segment.n_rows and segment.heading != list(self._opening.header.cells):
                segment.order = self._order_of(segment.heading)
            self._blocks.append(((segment,), "", None))
            self._n_rows += segment.n_rows
            self._last_rows += [self._n_rows - 1] * (segment.n_rows > 2)

    def _add_text(self, origin: Any, part: TextPart) -> None:
        dialect, header = self._opening.dialect or Dialect(","), self._opening.header
        if origin is not self._opening.origin and origin != self._opening.origin:
            dialect, header = self._later_header(part, dialect)
        width = len(header.cells)
        is_numbered = not width or width - 1 in numbered_run(header.cells)[1]
        order = None if is_numbered else self._order_of(header.cells)
        kind = (dialect, order and tuple(order), width)
        first_row = end_of_data = self._n_rows
        item_names = self._item_names(part, dialect)
        split = partial(self._split, dialect, header, order is None, item_names)
        each_with_next = pairwise(chain(part.blocks(dialect), [None]))
        for block, is_blank in threads.in_parallel(split, each_with_next):
            fields = block.fields if isinstance(block, Deferred) else block
            n_characters = len(block.chunk.text) if isinstance(block, Deferred) else 0
            self._reserved.grow(4 * n_bytes_of(fields) + n_characters)
            self._blocks.append(((*kind, block is not fields), sources.prefix_of(origin), block))
            self._blank.append(self._n_rows + is_blank.nonzero()[0])
            if not is_blank.all():
                end_of_data = self._n_rows + len(is_blank) - int(is_blank[::-1].argmin())
            self._n_rows += len(is_blank)
        self._trailing.append(np.arange(end_of_data, self._n_rows))  # as spreadsheets save them
        self._last_rows += [end_of_data - 1] * (end_of_data - first_row > 2)

    def _order_of(self, heading: Sequence[str]) -> list[int] | None:
        return order_among(column_names(heading), self._names, self._ignored)

    def _later_header(self, part: TextPart, dialect: Dialect) -> tuple[Dialect, Header]:
        """A later file may have another title, separator or order of columns, or no header."""
        header = self._opening.header
        for tried in (dialect, None) if header.cells else ():
            tried = tried or find_dialect(part.first_chunk.text, is_basket_file=False)
            rows = [row for row in part.first_rows(tried, _MOST_ROWS_ABOVE) if any(row.cells)]
            for at, row in enumerate(rows):
                n_shared = len({*self._names}.intersection(column_names(row.cells)) - {"column1"})
                shares_most = 2 * n_shared >= len(row.cells) > 1 and not header.recurs
                if row.cells[:2] == list(header.cells[:2]) or shares_most:
                    below = rows[at + 1 + len(header.further) :]
                    first_line = below[0].line if below else rows[-1].line + 1
                    return tried, header._replace(cells=tuple(row.cells), first_line=first_line)
        return dialect, header._replace(first_line=1)

    def _item_names(self, part: TextPart, dialect: Dialect) -> dict[str, str]:
        """SPMF names its codes in lines of their own, above or below the baskets."""
        chunks = part.peek() if dialect.is_spmf else ()
        found = (re.findall(r"(?m)^@ITEM=(\S+?)=(.*\S)", chunk.text) for chunk in chunks)
        return dict(chain.from_iterable(found))

    def _split(
        self,
        dialect: Dialect,
        header: Header,
        may_defer: bool,
        item_names: dict[str, str],
        with_next: tuple[Any, Any],
    ) -> tuple[Fields | Deferred, Array]:
        """A chunk's data rows, and which of them are blank. It runs on the job's threads."""
        chunk, following = with_next
        if may_defer and following and (deferred := self._deferred(chunk, dialect, header)):
            return deferred, np.zeros(len(deferred.line_ends), bool)
        fields = dialect.split(chunk) if isinstance(chunk, Chunk) else chunk
        fields = fields.where(fields.lines >= header.first_line)
        if item_names:
            fields = fields._replace(values=Texts.of(item_names.get(t, t) for t in fields.texts))
        n_filled = fields.filled_lengths()
        keep = ((n_filled > 0) | (fields.lengths > 1)) & ~self._repeats_header(fields, header)
        if not following and len(header.cells) > 2 and not self._request.options.as_is:
            keep[self._notes_below(fields, n_filled)] = False
        return narrowed(fields.where(keep)), n_filled[keep] == 0

    def _deferred(self, chunk: Chunk, dialect: Dialect, header: Header) -> Deferred | None:
        """Just the columns that a log needs, unless it takes the others to tell what a row is."""
        if not self._split_at_once or chunk.first_line <= header.first_line:
            return None
        if not (split := dialect.split_only(chunk, self._split_at_once, len(header.cells))):
            return None
        fields, line_ends = split
        first_name = header.cells[self._split_at_once[0]].encode()
        if first_name in cast(Texts, fields.values).joined or not fields.filled_lengths().all():
            return None
        return Deferred(narrowed(fields), chunk, line_ends)

    def _repeats_header(self, fields: Fields, header: Header) -> Array:
        """Exports that were joined by hand repeat their header."""
        named = [(at, cell) for at, cell in enumerate(header.cells) if cell]
        repeats, values = np.zeros(len(fields.lines), bool), fields.values
        if len(named) < 2 or header.recurs:
            return repeats
        position, name = named[0]
        if isinstance(values, Texts) and name.encode() not in values.joined:
            return repeats
        is_name = np.array([text == name for text in values.texts])
        rows = np.flatnonzero(
            is_name.take(fields.codes.take(fields.starts + position, mode="clip"))
        )
        filled = ([(at, cell) for at, cell in enumerate(row) if cell] for row in fields.rows(rows))
        repeats[rows] = [cells == named for cells in filled]
        self._notes += ["repeats of the header were left out"] * bool(repeats.any())
        return repeats

    def _notes_below(self, fields: Fields, n_filled: Array) -> list[int]:
        """Lone sentences after a blank line, at the very end."""
        rows, lines = (n_filled > 0).nonzero()[0][-6:].tolist(), fields.lines
        lone = [row for row in rows if (n_filled[row:] < 2).all()]
        if not lone or lone[0] == rows[0] or lines[lone[0]] - lines[rows[-len(lone) - 1]] < 2:
            return []
        if n_filled[: lone[0]][-50:].tolist().count(1):  # a row of one cell is nothing unusual here
            return []
        self._notes.append(f"the notes from line {lines[lone[0]]} on were left out")
        return lone

    def finish(self) -> Read:
        runs = groupby(self._blocks, lambda block: block[0])
        segments = [self._segment(kind, [block[1:] for block in run]) for kind, run in runs]
        self._blocks.clear()
        grid = Grid([s for s in segments if s.n_rows] or segments[:1], self._opening.header.cells)
        totals = self._totals(grid)
        dropped = distinct(np.concatenate([totals, *self._trailing]))
        blank = np.setdiff1d(np.concatenate(self._blank), dropped)
        blank -= dropped.searchsorted(blank)
        return Read(grid.without(dropped), blank, self._notes, has_totals=bool(len(totals)))

    def _segment(self, kind: tuple[Any, ...], blocks: list[Any]) -> Segment:
        if len(kind) == 1:
            return kind[0]
        dialect, order, n_columns, is_deferred = kind
        if is_deferred:
            return DeferredSegment(blocks, dialect, self._split_at_once, n_columns)
        segment = RowSegment(blocks)
        segment.order, segment.n_columns = order, n_columns
        return segment

    def _totals(self, grid: Grid) -> Array:
        """The parts' last rows that have one word, such as Total, and otherwise only figures."""
        request, saved = self._request, self._request.saved
        had_none = saved and saved.has_totals is False and not saved.is_declared
        is_literal = grid.is_declared or request.options.as_is or request.every_row
        if (
            had_none
            or is_literal
            or not grid.heading
            or all(map(grid.kind, range(len(grid.names))))
        ):
            return np.zeros(0, int)
        words = zip(self._last_rows, map(_word_of_totals, grid.rows(self._last_rows)))
        found = {row: word for row, word in words if word}
        totals = [row for row in found if not self._is_a_label(grid, *found[row], len(found))]
        if totals:
            line = grid.place(totals[0]).rpartition(": ")[2]
            self._notes.append(f"the totals in {line} were left out")
        return np.array(totals, int)

    def _is_a_label(self, grid: Grid, position: int, word: str, n_totals: int) -> bool:
        """Total is also a brand."""
        cells, like = grid.column(position), self._request.like
        is_known = like is not None and word in like.labels_of(grid.names[position])
        return is_known or int(cells.counts() @ is_among(cells.values, [word])) > n_totals


def _word_of_totals(cells: list[str]) -> tuple[int, str] | None:
    """Its position and its text."""
    traits = [grammar.examine(cell)[1] for cell in cells]
    words = [at for at, each in enumerate(traits) if not each & (grammar.UNFILLED | grammar.NUMBER)]
    has_figures = any(each & grammar.NUMBER for each in traits)
    is_so = has_figures and len(words) == 1 and _TOTAL.fullmatch(cells[words[0]])
    return (words[0], cells[words[0]]) if is_so else None


def _split_at_once(names: Sequence[str], request: Request) -> list[int]:
    """If the source will be a log, by the options or by its heading, the columns that it needs."""
    options = request.options
    given = [all_positions(words, names) for words in (options.basket, options.item)]
    needed = [*chain(*given)] if all(given) else logs.columns_of_a_log(names)
    if not needed or request.needs_table or options.layout in ("table", "onehot", "baskets"):
        return []
    saved = [condition.column for condition in (request.saved.conditions if request.saved else ())]
    tested = {column_about(text, names) for text in as_list(options.where)} | {*saved}
    saved_value = factors_in(request.saved.value if request.saved else None, names)
    tested |= {*request.details(names), *listed(options.on), *saved_value}
    tested |= {name for name in names if logs.QUANTITY.fullmatch(words_of(name))}
    wanted = [at for at, name in enumerate(names) if name in tested]
    return sorted({*needed, *chain(*given), *wanted, *possible_customers(request, names)})
