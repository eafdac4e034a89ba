"""Bring each basket's lines together in one partition, and then each customer's baskets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from zlib import crc32

import dask.bag
import numpy as np
from distributed import Client

from wekapriori.base.arrays import Array, distinct, run_slices
from wekapriori.base.schema import Schema
from wekapriori.cluster.tasks import Task, each, gathered
from wekapriori.read.build import Builder, customer_codes
from wekapriori.read.cells import Cells
from wekapriori.read.grid import Grid, Segment
from wekapriori.read.guess.customers import NO_CUSTOMER, chosen_customer, possible_customers
from wekapriori.read.reader import Read
from wekapriori.read.request import Request, columns_named


def together(
    client: Client, reads: list[Task], schema: Schema, request: Request
) -> tuple[list[Task], Request]:
    """The partitions of a log anew, and a request that names the customer as one process would."""
    names = [column.name for column in schema.columns]
    customers = possible_customers(request, names)
    tested = {condition.column for condition in schema.conditions}
    needed = {at for at, c in enumerate(schema.columns) if c.role in ("mined", "id")}
    needed |= {at for at, name in enumerate(names) if name in tested}
    needed |= {*customers, *columns_named(request.details(names), names)}
    reads = _shuffled(client, reads, schema, needed, None)
    is_named = request.options.customer is not None
    customer = None
    if customers:
        surveys = gathered(each(client, _customers_in, reads, schema, request))
        found: dict[int, list[set[str]]] = defaultdict(list)
        for _, by_column in (surveys := [survey for survey in surveys if survey[0]]):
            for position, texts in by_column.items():
                found[position].append(texts)
        constant = [at for at in found if len(found[at]) == len(surveys)]
        sizes = {at: len(set().union(*found[at])) for at in constant}
        customer = chosen_customer(sizes, sum(n for n, _ in surveys), is_named)
    if customer is not None:
        reads = _shuffled(client, reads, schema, needed, customer)
    name = NO_CUSTOMER if customer is None else names[customer]
    return reads, request._replace(options=request.options.replace(customer=name))


def _shuffled(
    client: Client, reads: list[Task], schema: Schema, needed: set[int], customer: int | None
) -> list[Task]:
    # The pieces must be held until the end.
    pieces = each(client, _pieces, reads, schema, needed, customer, len(reads))
    groups = dask.bag.from_delayed(pieces).groupby(_destination, shuffle="tasks").to_delayed()
    names = [column.name for column in schema.columns]
    return each(client, _as_read, client.compute(groups), names)


class _Piece(Segment):
    """Some lines of a log, with only the columns that are needed."""

    def __init__(self, columns: Mapping[int, Cells], n_rows: int, width: int) -> None:
        self._columns, self.n_rows, self.width = columns, n_rows, width
        self.nbytes = 16 * n_rows * len(columns)

    def column(self, position: int) -> Cells:
        return self._columns.get(position, Cells.blank(self.n_rows))

    def place(self, row: int) -> str:
        return "on the cluster"

    def rows(self, positions: Array) -> list[list[str]]:
        columns = map(self.excerpt(positions).column, range(self.width))
        return [[*row] for row in zip(*(cells.texts() for cells in columns))]

    def excerpt(self, positions: Array) -> "_Piece":
        columns = {at: cells.take(positions).compacted() for at, cells in self._columns.items()}
        return _Piece(columns, len(positions), self.width)


# What runs on the workers


def _pieces(
    read: Read, schema: Schema, needed: set[int], customer: int | None, n_partitions: int
) -> list[tuple[int, _Piece]]:
    """The lines by where they go: by their customer if they have one, or else by their basket."""
    grid = read.filled
    if not grid.n_rows:
        return []
    keys = [at for at, column in enumerate(schema.columns) if column.role == "id"]
    hashes = sum(_hashes(grid.column(position)) for position in keys)
    if customer is not None:
        cells = grid.column(customer)
        hashes = np.where(customer_codes(cells, schema) < 0, hashes, _hashes(cells))
    whole = _Piece({at: grid.column(at) for at in needed}, grid.n_rows, len(schema.columns))
    destination = np.asarray(hashes) % n_partitions
    order = destination.argsort(kind="stable")
    return [
        (int(destination[order[run.start]]), whole.excerpt(order[run]))
        for run in run_slices(destination.take(order))
    ]


def _hashes(cells: Cells) -> Array:
    """Python's own hash differs from one process to the next."""
    cells = cells.compacted().distinct()
    return np.array([crc32(text.encode()) for text in cells.values.texts]).take(cells.codes)


def _destination(piece: tuple[int, _Piece]) -> int:
    return piece[0]


def _as_read(groups: Sequence[tuple[int, Any]], names: list[str]) -> Read:
    pieces = [piece for _, group in groups for _, piece in group]
    return Read(Grid(pieces, names), np.zeros(0, int), [], False)


def surveying_builder(read: Read, schema: Schema, request: Request) -> Builder:
    """One that asks for no item, since a partition's baskets may not be whole yet."""
    on_columns = tuple(condition for condition in schema.conditions if condition.tests)
    return Builder(read, replace(schema, conditions=on_columns), request)


def _customers_in(read: Read, schema: Schema, request: Request) -> tuple[int, dict[int, set[str]]]:
    """The number of baskets, and the values of each column that is constant within them."""
    if not read.grid.n_rows:
        return 0, {}
    builder = surveying_builder(read, schema, request)
    n_baskets, found = len(builder.build()), {}
    for position, codes in builder.customer_codes.items():
        texts = [*read.grid.column(position).distinct().values.texts, ""]
        found[position] = {texts[code] for code in distinct(codes).tolist()}
    return n_baskets, found
