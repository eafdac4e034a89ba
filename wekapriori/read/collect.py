"""Read every part in the decided shape, and join the rows into a table or baskets."""

from dataclasses import replace
from itertools import groupby
from typing import Any, cast

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, factorize, positions_in
from wekapriori.base.data import Baskets, Column, Data, Nominal, Table
from wekapriori.base.errors import InputError, LineError, shown, unknown_name
from wekapriori.read import columns, sources, tidy
from wekapriori.read.baskets import BasketBuilder, bad_mark, listed_items, marked_rows, marks
from wekapriori.read.join import joined
from wekapriori.read.memory.values import read_lists
from wekapriori.read.parts import ColumnsPart, Part, Parts, TablePart, TextPart, stem_of
from wekapriori.read.settings import Settings
from wekapriori.read.shape import Shape
from wekapriori.read.shape.decide import decide
from wekapriori.read.shape.header import column_names, is_totals
from wekapriori.read.shape.top import frame_rows
from wekapriori.read.text.cells import Grid, Verdict, typed_columns
from wekapriori.read.text.fields import by_first_appearance, used_texts
from wekapriori.read.text.rows import Block, map_blocks

Occurrences = tuple[list[str], Array, Array]  # names; and each one's row, and number in the names


def collect(parts: Parts, settings: Settings) -> Data:
    shape = decide(parts, settings)
    collector, first = Collector(shape), next(parts.peek())[1]
    name = first.table.name if isinstance(first, TablePart) else stem_of(parts.source)
    for origin, part in parts:
        collector.add(origin, part)
    with sources.naming(parts.source if len(parts.origins) == 1 else None):
        data, notes = collector.finish(collector.bits())
        plan = tidy.plan(tidy.Outline.of(data), shape)
    data = tidy.tidied(data, plan)
    source = parts.source
    can_reread = shape.layout == "onehot" and not settings.layout and not hasattr(source, "read")
    if isinstance(data, Baskets) and can_reread:
        data = replace(data, origin=(source, settings))
    reading = (
        source.reading
        if isinstance(source, Table | Baskets) and source.reading
        else shape.remembered()
    )
    notices = tidy.notices(data, shape, [*notes, *plan.notes], sources.suffix_of(parts.origins[0]))
    return replace(data, name=name, notices=notices, reading=reading)


class Collector:
    """Gathers the items of each row, and beside them the columns that are read as a table."""

    def __init__(self, shape: Shape) -> None:
        self.shape, self.side, self.n_rows, self.notes = shape, shape.side, 0, list(shape.notes)
        self._builder = BasketBuilder(shape.gaps)
        self._blocks: list[Grid | Table] = []
        self._surplus: list[slice | Array] = []  # rows that turned out to be no data
        self._held = budget.Reservation("data", rows="fewer rows", cluster="`cluster='local'`")

    @property
    def nbytes(self) -> int:
        return self._held.n_bytes + self._builder.nbytes

    def add(self, origin: Any, part: Part) -> None:
        with sources.naming(origin):
            if isinstance(part, TextPart):
                self._add_text(origin, part)
            elif isinstance(part, ColumnsPart):
                self._add_columns(origin, part)
            elif self.shape.layout == "table":
                raise InputError("it holds baskets, unlike the first part; see `layout`")
            else:
                self._builder.add(part.names, part.rows(), part.items, self.n_rows)
                self._blocks.append(Table((), len(part), ids=part.ids))
                self.n_rows += len(part)

    def _add_text(self, origin: Any, part: TextPart) -> None:
        shape, wanted = self.shape, self.shape.wanted
        slot_of = {position: slot for slot, position in enumerate(wanted)}
        side = [slot_of[at] for at in self.side]
        mined = [slot_of[at] for at in shape.mined if at in slot_of]
        typed = np.array([at not in shape.as_labels for at in self.side], bool)

        def read(block: Block) -> tuple[Block, Grid, Occurrences | None]:
            cells = block.cells if len(side) == len(wanted) else block.cells.take(side, axis=1)
            texts = block.texts
            if len(side) < len(wanted) or shape.is_ragged:
                texts, cells = used_texts(texts, cells) if side else ([], cells)
            grid = Grid(texts, cells, typed, shape.gaps_among_numbers, (origin, block.lines))
            return block, grid, None if shape.layout == "table" else self._items(block, mined)

        end_of_data = self.n_rows
        for block, grid, items in map_blocks(part, shape, read):
            if items is not None:
                self._builder.add(*items, self.n_rows)
            self._blocks.append(grid)
            self._held.grow(grid.nbytes if side else 0)
            self.notes += block.notes
            for last in block.is_filled.nonzero()[0][-1:].tolist():
                end_of_data = self.n_rows + last + 1
            self.n_rows += len(block.lines)
        self._surplus.append(slice(end_of_data, self.n_rows))  # as spreadsheets save empty rows

    def _items(self, block: Block, mined: list[int]) -> Occurrences:
        shape = self.shape
        if block.loose is not None:
            texts, codes = (
                used_texts(block.texts, block.loose[1], 0)
                if len(shape.mined) < len(shape.names)
                else (block.texts, block.loose[1])
            )
            return texts, block.loose[0], codes
        cells = (
            block.cells if len(mined) == block.cells.shape[1] else block.cells.take(mined, axis=1)
        )
        if shape.layout == "onehot":
            names = [shape.names[at] for at in shape.mined]
            texts, cells = used_texts(block.texts, cells)
            kinds = marks([text if text not in shape.gaps else "" for text in texts]).take(cells)
            for row, column in np.argwhere(kinds < 0)[:1] if kinds.min(initial=0) < 0 else ():
                raise LineError(
                    block.lines[row], bad_mark(names[column], texts[cells[row, column]])
                )
            return names, *np.divmod(np.flatnonzero(kinds > 0), max(len(names), 1))
        texts, codes = used_texts(block.texts, cells.reshape(-1), 0)
        if shape.layout == "lists":
            return listed_items(texts, codes, shape.list_separator)
        return texts, np.arange(len(cells)).repeat(len(mined)), codes

    def _add_columns(self, origin: Any, part: ColumnsPart) -> None:
        shape = self.shape
        if not part.n_rows:
            return
        names = column_names(part.heading)
        order = {
            name: at for at, name in enumerate(names if shape.is_ragged else shape.matched(names))
        }
        n_rows, is_filled = part.n_rows, np.zeros(part.n_rows, bool)
        for position in shape.mined if shape.layout != "table" else ():
            if (own := order.get(shape.names[position])) is not None:
                texts, rows, codes = self._column_items(part, own, position)
                self._builder.add(texts, rows, codes, self.n_rows)
                if shape.is_ragged:
                    is_filled[rows[np.array(list(map(bool, texts))).take(codes)]] = True
        if shape.is_ragged and not (shape.settings.layout or shape.settings.every_row or shape.ids):
            self._surplus.append(self.n_rows + (~is_filled).nonzero()[0])  # as in the frame's file

        if not (part.is_declared or shape.settings.as_is) and n_rows > 2 and self.side:
            *above, last = frame_rows(part, slice(max(n_rows - 6, 0), n_rows))
            if is_totals(last, above):
                self.notes.append("the last row, of totals, was left out")
                self._surplus.append(slice(self.n_rows + n_rows - 1, self.n_rows + n_rows))

        def column(position: int) -> Column:
            own = part.column(order[shape.names[position]], position in shape.as_labels)
            own = own._replace(attribute=own.attribute._replace(name=shape.names[position]))
            if position in shape.as_text - shape.as_labels and isinstance(own.attribute, Nominal):
                texts, lines = [*own.attribute.labels, ""], np.arange(1, n_rows + 1)
                codes = own.dense(n_rows)[:, None] % np.intp(len(texts))
                grid = Grid(
                    texts, codes, np.ones(1, bool), shape.gaps_among_numbers, (origin, lines)
                )
                return typed_columns(
                    [grid], [position], Verdict.of(grid.bits, [position], shape), shape
                )[0]
            return columns.without(own, shape.gaps)

        self._blocks.append(Table(tuple(map(column, self.side)), n_rows, ids=part.ids))
        self._held.grow(2 * self._blocks[-1].nbytes if len(self._blocks) > 1 else 0)
        self.n_rows += n_rows

    def _column_items(self, part: ColumnsPart, own_position: int, position: int) -> Occurrences:
        if self.shape.layout == "onehot":
            rows = marked_rows(part.marks(own_position), part.n_rows)
            return [self.shape.names[position]], rows, np.zeros(len(rows), np.int8)
        if part.holds_lists(own_position):
            lists = read_lists(part.values(own_position, slice(None)))
            return list(lists.names), lists.rows(), lists.items
        column = columns.as_labels(part.column(own_position, True))
        texts = [*column.attribute.labels, ""]
        codes = column.dense(part.n_rows) % np.intp(len(texts))
        if self.shape.layout == "lists":
            return listed_items(texts, codes, self.shape.list_separator)
        texts, codes = used_texts(texts, codes, 0)
        return texts, np.arange(part.n_rows), codes

    def bits(self) -> Array:
        """What the text of each side column was seen to be."""
        nothing = np.zeros(len(self.side), np.uint32)
        return np.bitwise_or.reduce(
            [nothing, *(b.bits for b in self._blocks if isinstance(b, Grid))]
        )

    def finish(self, bits: Array) -> tuple[Data, list[str]]:
        """The data and the notes on it, given the `bits` of the whole source."""
        shape, table = self.shape, self._side_table(bits)
        by_position = dict(zip(self.side, table.columns))
        is_kept = self._kept_rows(by_position)
        kept = is_kept.nonzero()[0]
        ids = tuple(by_position[at] for at in shape.ids) or table.ids
        if shape.layout == "table":
            unnamed = {at for at, cell in enumerate(shape.header or ()) if not cell}
            mined = [
                at
                for at in shape.mined
                if not (at in unnamed and by_position[at].is_empty(len(table)))
            ]
            table = replace(table, columns=tuple(by_position[at] for at in mined), ids=ids)
            return table if is_kept.all() else self._only(table, kept), self.notes

        if shape.quantity is not None and not isinstance(
            by_position[shape.quantity].attribute, Nominal
        ):
            name, quantities = (
                shape.names[shape.quantity],
                by_position[shape.quantity].dense(len(table)),
            )
            if n_negative := np.count_nonzero((quantities < 0) & is_kept):
                self.notes.append(
                    f"{n_negative:,} rows with a negative {shown(name)} count as bought, unless "
                    f"you give `where='{name}>0'`"
                )
        basket_of_row = None if is_kept.all() else positions_in(kept, self.n_rows)
        if shape.layout == "log":
            basket_of_row, kept = self._grouped(ids, kept)
        baskets = self._builder.baskets(len(kept), basket_of_row)
        id_table = (
            Table(ids, self.n_rows).take(kept)
            if basket_of_row is not None
            else Table(ids, len(kept))
        )
        return replace(baskets, ids=id_table.columns), self.notes

    def _side_table(self, bits: Array) -> Table:
        verdict, tables = Verdict.of(bits, self.side, self.shape), []
        for is_text, run in groupby(self._blocks, lambda block: isinstance(block, Grid)):
            if is_text:
                grids = cast(list[Grid], list(run))
                own = typed_columns(grids, self.side, verdict, self.shape) if self.side else []
                tables.append(Table(tuple(own), sum(len(grid.lines) for grid in grids)))
            else:
                tables += cast(list[Table], list(run))
        names = [self.shape.names[at] for at in self.side]
        return joined(
            tables or [Table(tuple(columns.numeric(name, np.zeros(0)) for name in names), 0)]
        )

    def _kept_rows(self, by_position: dict[int, Column]) -> Array:
        is_kept = np.ones(self.n_rows, bool)
        for rows in self._surplus:
            is_kept[rows] = False
        for condition in self.shape.conditions:
            column = by_position[self.shape.names.index(condition.column)]
            is_kept &= column.meets(condition, self.n_rows)
            if self.n_rows and not is_kept.any() and not self.shape.is_partition:
                labels, (operator, value) = column.attribute.labels, condition.tests[0]
                if labels and operator == "=" and not condition.holds_for_labels(labels).any():
                    raise unknown_name(f"{shown(condition.column)} of", value, labels)
                raise InputError(f"no row is left by `where={str(condition)!r}`")
        return is_kept

    def _only(self, table: Table, rows: Array) -> Table:
        """Labels that no row has any more go, unless they were declared."""
        table = table.take(rows)
        if self.shape.is_declared:
            return table
        return replace(table, columns=tuple(map(columns.compacted, table.columns)))

    def _grouped(self, keys: tuple[Column, ...], kept: Array) -> tuple[Array, Array]:
        """Each row's basket, in order of first appearance, or -1; and each basket's first row."""
        combined = np.zeros(len(kept), np.int64)
        for key in map(columns.as_labels, keys):
            codes = key.dense(self.n_rows).take(kept)
            for row in kept[codes < 0][:1]:
                problem = f"the basket's id, in column {shown(key.attribute.name)}, is missing"
                cure = f"`where='{key.attribute.name}!='` leaves such rows out"
                raise InputError(f"{self._place_of(row)}: {problem}; {cure}")
            combined = (
                factorize(factorize(combined)[1] * len(key.attribute.labels) + codes)[1]
                if combined.any()
                else codes.astype(np.int64)
            )
        _, baskets = by_first_appearance(combined)
        first_rows = np.empty(int(baskets.max(initial=-1)) + 1, np.intp)
        first_rows[baskets[::-1]] = kept[::-1]
        basket_of_row = np.full(self.n_rows, -1, baskets.dtype)
        basket_of_row[kept] = baskets
        return basket_of_row, first_rows

    def _place_of(self, row: int) -> str:
        for block in self._blocks:
            size = len(block.lines) if isinstance(block, Grid) else len(block)
            if row < size:
                break
            row -= size
        return (
            f"{sources.prefix_of(block.origin)}line {block.lines[row]}"
            if isinstance(block, Grid)
            else f"row {row + 1}"
        )
