"""The details that a row has besides its items: its amount, its count, and a log's catalogue."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import cast

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, Coded, runs
from wekapriori.base.catalogue import Catalogue, Pairs
from wekapriori.base.data import Baskets
from wekapriori.base.errors import InputError, shown
from wekapriori.base.schema import ColumnSchema, Schema
from wekapriori.read import grammar
from wekapriori.read.grid import Grid
from wekapriori.read.guess.evidence import Profile
from wekapriori.read.request import Request, factors_in, one_column


def value_of_rows(request: Request, names: Sequence[str]) -> str | None:
    """What the user names, or else what was saved if the data has it: a column, or a product."""
    if request.value is not None:
        factors = factors_in(request.value, names)
        return "*".join(names[cast(int, one_column(name, names, "value"))] for name in factors)
    saved = request.saved.value if request.saved and not request.every_row else None
    return saved if saved and {*factors_in(saved, names)} <= {*names} else None


def amounts_in(grid: Grid, schema: ColumnSchema) -> Array:
    """Each row's number. A blank adds nothing."""
    column = Profile(grid, grid.names.index(schema.name), schema.missing)
    if column.all_traits & (others := grammar.WORD | grammar.DATE | grammar.TIME):
        place, text = column.first_with(others)
        raise InputError(
            f"{place}: `value` needs numbers, but {shown(schema.name)} has {shown(text)}"
        )
    if len(units := [s for s, trait in grammar.UNITS.items() if column.all_traits & trait]) > 1:
        raise InputError(
            f"{shown(schema.name)} has amounts in {' and '.join(units)}; convert them to one"
        )
    numbers = grammar.in_style(*column.cells.values.examined, schema.decimal)
    return np.where(column.value_traits & grammar.NUMBER, numbers, 0).take(column.cells.codes)


def repeated_rows(grid: Grid, schema: Schema, rows: Array) -> Array:
    """These rows, each as often as the column of counts says."""
    column = Profile(grid, grid.names.index(str(schema.count_column)))
    numbers, traits = column.cells.values.examined
    decimal = next(each.decimal for each in schema.columns if each.name == schema.count_column)
    counts = grammar.in_style(numbers, traits, decimal).take(column.cells.codes.take(rows))
    is_count = (traits & grammar.NUMBER > 0).take(column.cells.codes.take(rows))
    if len(wrong := rows[~(is_count & (counts >= 0) & (counts == np.floor(counts)))]):
        text = column.cells.text_at(wrong[0])
        raise InputError(
            f"{grid.place(wrong[0])}: `count_column` needs whole numbers from 0, but "
            f"{shown(column.title)} has {shown(text)}; round the counts, or leave the row out"
        )
    n_bytes = int(min(counts.sum(), 2**50)) * (16 + 8 * len(grid.names))
    budget.Reservation("rows that the counts stand for", n_bytes, rows="smaller counts")
    return rows.repeat(counts.astype(np.int64))


def with_entry_values(baskets: Baskets, rows: Array, items: Coded, amounts: Array) -> Baskets:
    """The baskets with the sum of these lines' amounts for each of their items."""
    number = {name: item for item, name in enumerate(baskets.names)}
    item = np.array([number.get(text, -1) for text in items.values], np.int64).take(items.codes)
    entries, is_item = baskets.rows() * len(number) + baskets.items, item >= 0
    entry = entries.searchsorted((rows.astype(np.int64) * len(number) + item)[is_item])
    return replace(baskets, entry_values=np.bincount(entry, amounts[is_item], len(entries)))


def catalogue_of(levels: Sequence[Coded], labels: Coded | None, groups: Coded | None) -> Catalogue:
    """Each column has a text for each line of the log, where an empty text stands for none."""
    if labels and len(levels) > 1:
        raise InputError("`label` names the items of one column; give one `item`")
    return Catalogue(
        _pairs(levels[0], labels) if labels else {},
        {k: n for level in levels if groups for k, n in _pairs(level, groups).items()},
        {k: n for two in combinations(levels, 2) for k, n in _pairs(*two).items()},
    )


def _pairs(first: Coded, second: Coded) -> Pairs:
    size, pairs = len(second.values), dict[tuple[str, str], int]()
    keys, counts = runs(np.sort(first.codes.astype(np.int64) * size + second.codes))
    for key, count in zip(keys.tolist(), counts.tolist()):
        if all(pair := (first.values[key // size], second.values[key % size])):
            pairs[pair] = pairs.get(pair, 0) + count
    return pairs
