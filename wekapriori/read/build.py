"""Apply a `Schema` to a grid, and so make the table or the baskets."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import (
    Array,
    Coded,
    distinct,
    factorize,
    index_type,
    positions_in,
    taken,
)
from wekapriori.base.conditions import Condition
from wekapriori.base.data import Baskets, Column, Data, Numeric, Table
from wekapriori.base.errors import InputError, shown
from wekapriori.base.schema import Schema
from wekapriori.read import grammar
from wekapriori.read.cells import Cells
from wekapriori.read.codes import by_first_appearance
from wekapriori.read.columns import is_among, labelled
from wekapriori.read.details import amounts_in, catalogue_of, repeated_rows, with_entry_values
from wekapriori.read.grammar import NO_ITEMS
from wekapriori.read.guess.customers import chosen_customer, named_customer, possible_customers
from wekapriori.read.guess.evidence import Profile, words_of
from wekapriori.read.guess.logs import QUANTITY
from wekapriori.read.marks import bad_mark, marks
from wekapriori.read.narrow import meets_condition, narrowed_baskets, no_row_left, without_items
from wekapriori.read.objects import BYTES_PER_ITEM, is_integer
from wekapriori.read.reader import Read
from wekapriori.read.recode import Recoder, Spellings
from wekapriori.read.request import Request, columns_named, factors_in, one_column


class Builder:
    def __init__(
        self, read: Read, schema: Schema, request: Request, spellings: Spellings | None = None
    ) -> None:
        self.schema, self.notes, self.n_left_out = schema, list[str](), dict[Condition, int]()
        self._request, self._grid = request, read.grid
        self.n_returns = Counter[str]()  # a log's lines with a negative quantity, by its column
        self.customer_codes: dict[int, Array] = {}  # each basket's, by the columns that may serve
        if len(read.blank) and not self._keeps_blank_rows(read):
            self._grid = read.filled
        self.recoder = Recoder(self._grid, schema, request, spellings)

    def build(self) -> Data:
        schema, is_kept = self.schema, self._rows_that_meet_conditions()
        if schema.layout != "table":
            baskets, left_out = self._baskets(is_kept), self.n_left_out
            return narrowed_baskets(baskets, self.schema, self._request, left_out, self.notes)
        rows = None if is_kept.all() else is_kept.nonzero()[0]
        if schema.count_column:
            rows = repeated_rows(self._grid, schema, is_kept.nonzero()[0])
        mined = chain(*(self.recoder.columns(at, rows) for at in self._with_role("mined")))
        columns = tuple(without_items(column, schema.ignored_items) for column in mined)
        customers = self._customers(rows)  # it names their column in the schema
        return Table(
            columns,
            n_rows=len(is_kept if rows is None else rows),
            schema=self.schema,
            ids=self._ids(rows),
            customers=customers,
            row_values=self._row_values(rows),
        )

    def _with_role(self, role: str) -> list[int]:
        return [at for at, column in enumerate(self.schema.columns) if column.role == role]

    def _keeps_blank_rows(self, read: Read) -> bool:
        """Where an empty cell means absent, a row of separators is an empty basket."""
        if self._request.every_row or self.schema.layout != "onehot":
            return self._request.every_row and self.schema.layout != "log"
        filled = read.filled
        return any(Profile(filled, at).has_blanks for at in self._with_role("mined"))

    def _ids(self, rows: Array | None) -> tuple[Column, ...]:
        """Just as they are written. Plain whole numbers take far less memory as numbers."""

        def as_written(position: int) -> Column:
            name, cells = self.schema.columns[position].name, self._grid.column(position)
            codes = taken(cells.codes, rows)
            numbers, traits = cells.values.examined
            if (traits.take(codes) & ~np.uint32(grammar.TYPED) == grammar.NUMBER).all():
                return Column(Numeric(name), numbers.take(codes))
            return labelled(name, [text or None for text in cells.values.texts], codes)

        given = columns_named(self._request.options.basket, self._grid.names)
        ids = given or self._with_role("id")
        earlier = self._grid.segments[0].table  # loaded, and now narrowed
        kept = Table(earlier.ids if earlier else (), self._grid.n_rows)
        return tuple(map(as_written, ids)) or (kept if rows is None else kept.take(rows)).columns

    def _customers(self, rows: Array | None, basket_of_row: Array | None = None) -> Array | None:
        """The customer of each of these rows. In a log, they are the baskets' first lines."""
        request, names, is_log = self._request, self._grid.names, self.schema.layout == "log"
        named = named_customer(request, names)
        found = self.customer_codes
        for at in possible_customers(request, names) if is_log else named:
            codes = customer_codes(self._grid.column(at), self.schema)
            found[at] = taken(codes, rows)
            if not is_log or basket_of_row is None:
                continue
            if (line := _first_to_differ(codes, found[at], basket_of_row)) is not None:
                if named and request.options.customer:
                    raise InputError(
                        f"{self._grid.place(line)}: {shown(names[at])} changes within a basket; "
                        "add it to `basket`, or name another `customer`"
                    )
                del found[at]
        sizes = {at: len(distinct(codes)) for at, codes in found.items()}
        n_rows = self._grid.n_rows if rows is None else len(rows)
        if (best := chosen_customer(sizes, n_rows, bool(named))) is None:
            earlier = self._grid.segments[0].table  # loaded, and now narrowed
            return None if earlier is None else taken(earlier.customers, rows)
        self.schema = replace(self.schema, customer=names[best])
        return found[best]

    def _row_values(self, rows: Array | None) -> Array | None:
        columns = {column.name: column for column in self.schema.columns}
        factors = factors_in(self.schema.value, [*columns])
        amounts = [amounts_in(self._grid, columns[name]) for name in factors]
        return taken(np.prod(amounts, axis=0), rows) if amounts else None

    # Rows

    def _rows_that_meet_conditions(self) -> Array:
        is_kept = np.ones(self._grid.n_rows, bool)
        for condition in (condition for condition in self.schema.conditions if condition.tests):
            named = [at for at, c in enumerate(self.schema.columns) if c.name == condition.column]
            columns = list(chain(*map(self.recoder.columns, named)))
            meets = meets_condition(condition, columns, len(is_kept))
            self.n_left_out[condition] = int(np.count_nonzero(is_kept & ~meets))
            is_kept &= meets
            if not is_kept.any() and not (self._request.is_partition or self._empties_carts()):
                raise no_row_left(condition, columns, self._request)
        return is_kept

    def _empties_carts(self) -> bool:
        return self._request.every_row and self.schema.layout == "log"

    # Baskets

    def _baskets(self, is_kept: Array) -> Baskets:
        is_log = self.schema.layout == "log"
        names, lines, items = self._marked() if self.schema.layout == "onehot" else self._items()
        first_rows = None if is_kept.all() else is_kept.nonzero()[0]
        basket_of_row = None if first_rows is None else positions_in(first_rows, len(is_kept))
        if is_log:
            self._count_returns(is_kept)
            basket_of_row, first_rows = self._grouped(is_kept)
        if not is_kept.all():
            counts = is_kept.take(lines)
            lines, items = lines[counts], items[counts]
        rows = lines if basket_of_row is None else basket_of_row.take(lines)
        budget.Reservation("data", BYTES_PER_ITEM // 2 * len(items))
        baskets = Baskets.of(names, rows, items, len(is_kept if first_rows is None else first_rows))
        customers = self._customers(first_rows, basket_of_row)
        baskets = replace(baskets, ids=self._ids(first_rows), customers=customers)
        if is_log:
            return self._with_details(baskets, lines, rows, Coded(names, items))
        baskets = replace(baskets, row_values=self._row_values(first_rows))
        if self.schema.count_column:
            kept = is_kept.nonzero()[0]
            return baskets.take(kept.searchsorted(repeated_rows(self._grid, self.schema, kept)))
        is_from_a_frame = not (self.schema.separator or self._with_role("id"))
        is_padded_frame = self.schema.layout == "slots" and is_from_a_frame
        if is_padded_frame and not (self._request.options.layout or self._request.every_row):
            return baskets.take(baskets.sizes().nonzero()[0])  # as in the frame's file
        return baskets

    def _with_details(self, baskets: Baskets, lines: Array, rows: Array, items: Coded) -> Baskets:
        """Each occurrence of an item has its line and its basket. They come level by level."""
        if (amounts := self._row_values(lines)) is not None:
            baskets = with_entry_values(baskets, rows, items, amounts)
        n_levels = len(self._with_role("mined")) if self.schema.has_levels else 1
        levels = [Coded(items.values, codes) for codes in np.split(items.codes, n_levels)]

        def detail(name: str | None, keyword: str) -> Coded | None:
            if (position := one_column(name, self._grid.names, keyword)) is None:
                return None
            cells = self._grid.column(position).distinct()
            is_blank = is_among(cells.values, ["?", *NO_ITEMS, *(self.schema.missing or ())])
            texts = ["" if blank else text for text, blank in zip(cells.values.texts, is_blank)]
            return Coded(texts, cells.codes.take(lines[: len(levels[0].codes)]))

        labels = detail(self._request.options.label, "label")
        groups = detail(self._request.across, "across")
        return replace(baskets, catalogue=catalogue_of(levels, labels, groups))

    def _levels(self) -> tuple[list[str], Array, Array]:
        names, codes = list[str](), []
        for position in self._with_role("mined"):
            cells, schema = self._grid.column(position).distinct(), self.schema.columns[position]
            labels = zip(self.recoder.labels(schema.name, cells, schema), cells.counts().tolist())
            codes.append(cells.codes + np.int32(len(names)))
            names += [f"{schema.name}={label}" if label and n else "" for label, n in labels]
        return names, np.tile(np.arange(self._grid.n_rows), len(codes)), np.concatenate(codes)

    def _items(self) -> tuple[list[str], Array, Array]:
        """The items' names, and the row and the number of each occurrence."""
        mined, grid = self._with_role("mined"), self._grid
        if self.schema.has_levels:
            return self._levels()
        if self.schema.layout == "lists":
            cells = self.recoder.listed_in(mined[0])
        elif self.schema.layout == "slots" or len(mined) > 1:
            cells = grid.slots({*range(len(self.schema.columns))} - {*mined})
        else:
            cells = grid.column(mined[0])
        cells = cells.distinct()
        is_used = cells.counts() > 0
        has_integers = any(map(is_integer, cells.values.objects[:100]))
        self.schema = replace(self.schema, has_integers=has_integers)
        labels = self.recoder.labels(None, cells, self.schema.columns[mined[0]])
        names = [label if label and used else "" for label, used in zip(labels, is_used.tolist())]
        return names, np.arange(grid.n_rows) if cells.rows is None else cells.rows, cells.codes

    def _marked(self) -> tuple[list[str], Array, Array]:
        mined, present = self._with_role("mined"), []
        mark_of = cache(lambda values, missing: marks(values) * ~is_among(values, missing))
        for position in mined:
            cells, schema = self._grid.entries(position), self.schema.columns[position]
            mark = mark_of(cells.values, schema.missing).take(cells.codes)
            filled = mark.nonzero()[0]
            rows = filled if cells.rows is None else cells.rows.take(filled)
            if len(bad := np.flatnonzero(mark.take(filled) < 0)):
                problem = bad_mark(schema.name, cells.text_at(filled[bad[0]]))
                raise InputError(f"{self._grid.place(rows[bad[0]])}: {problem}")
            present.append(rows)
        has_integers = any(segment.has_integer_names for segment in self._grid.segments)
        self.schema = replace(self.schema, has_integers=has_integers)
        items = np.arange(len(mined), dtype=index_type(len(mined))).repeat(list(map(len, present)))
        return self.schema.named("mined"), np.concatenate([np.zeros(0, int), *present]), items

    def _grouped(self, is_kept: Array) -> tuple[Array, Array]:
        """Each line's basket, in order of first appearance, or -1; and each basket's first line."""
        counted = np.arange(len(is_kept)) if self._empties_carts() else is_kept.nonzero()[0]
        key = np.zeros(len(is_kept), np.int64)
        for position in self._with_role("id"):
            schema, cells = self.schema.columns[position], self._grid.column(position).distinct()
            labels = self.recoder.labels(schema.name, cells, replace(schema, type=None))
            codes = labelled(schema.name, labels, cells.codes, keeps_order=True).values
            if len(lacking := counted[codes.take(counted) < 0]):
                raise InputError(
                    f"{self._grid.place(lacking[0])}: the basket's id, in column "
                    f"{shown(schema.name)}, is missing; "
                    f"`where='{schema.name}!='` leaves such rows out"
                )
            codes = codes + np.int64(1)
            key = factorize(key * (len(cells.values) + 1) + codes)[1] if key.any() else codes
        self.schema = replace(self.schema, line_columns=self._varying_within(key))
        _, baskets = by_first_appearance(key.take(counted))
        first_rows = np.empty(int(baskets.max(initial=-1)) + 1, np.intp)
        first_rows[baskets[::-1]] = counted[::-1]
        basket_of_row = np.full(len(is_kept), -1, baskets.dtype)
        basket_of_row[counted] = baskets
        return np.where(is_kept, basket_of_row, -1), first_rows

    def _varying_within(self, key: Array) -> tuple[str, ...]:
        """The columns of conditions that are about a line, such as its quantity, and not a
        basket."""
        tested, varying = {condition.column for condition in self.schema.conditions}, []
        for position, column in enumerate(self.schema.columns):
            if column.name in tested:
                codes = self._grid.column(position).distinct().codes
                of_basket = np.zeros(key.max() + 1, int)
                of_basket[key] = codes
                varying += [column.name] * bool((of_basket.take(key) != codes).any())
        return tuple(varying)

    def _count_returns(self, is_kept: Array) -> None:
        for position, schema in enumerate(self.schema.columns):
            if schema.type == "number" and QUANTITY.fullmatch(words_of(schema.name)):
                is_return = self.recoder.columns(position)[0].values < 0
                self.n_returns[schema.name] = int(np.count_nonzero(is_return & is_kept))
                return


def _first_to_differ(of_line: Array, of_basket: Array, basket_of_line: Array) -> int | None:
    differs = basket_of_line >= 0
    if len(of_basket):
        differs &= of_basket.take(basket_of_line) != of_line
    return int(differs.argmax()) if differs.any() else None


def customer_codes(cells: Cells, schema: Schema) -> Array:
    """Codes into the distinct values, with -1 for nobody."""
    cells = cells.distinct()
    is_nobody = cells.values.examined[1] & grammar.UNFILLED > 0
    is_nobody |= is_among(cells.values, schema.missing or ())
    return np.where(is_nobody, -1, np.arange(len(is_nobody), dtype=np.int32)).take(cells.codes)
