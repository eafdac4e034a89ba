"""Suggestions: the items that a basket lacks, by the confidence of the best rule for each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import (
    Array,
    earlier_in_run,
    factorize,
    greatest_first,
    order_by,
    slices,
)
from wekapriori.base.data import Baskets, Data
from wekapriori.base.errors import InputError, unknown_name
from wekapriori.base.items import Items
from wekapriori.base.names import as_list, name_of
from wekapriori.mine.count.bitmaps import from_occurrences, pack, set_bits
from wekapriori.mine.count.rows import LocalRows, local_rows

_ROWS_PER_BLOCK = 2**12


class HitRate(NamedTuple):
    """Shares of the baskets with two or more items."""

    rules: float
    best_sellers: float  # by always suggesting the commonest items that the basket lacks
    with_suggestions: float
    n_baskets: int

    def __str__(self) -> str:
        return (
            f"With one item hidden from each of {self.n_baskets:,} baskets, the rules find it in "
            f"{self.rules:.1%}, and the best sellers in {self.best_sellers:.1%}.\n"
            f"The rules have a suggestion for {self.with_suggestions:.1%} of them."
        )


class Suggestions(NamedTuple):
    """Row after row, and each row's best first."""

    row: Array
    item: Array
    rule: Array  # the one that says most for the item, or -1 for a best seller
    points: Array | None = None


def suggest(premises: Array, consequences: Array, rows: LocalRows, n: int | None) -> Suggestions:
    """An *offer* is a rule with one item of its consequence, and better offers come first. They are
    taken in turn, on bitmaps of a block of rows, until each row has `n`."""
    rule, item = (consequences >= 0).nonzero()[0], consequences[consequences >= 0]
    premises, (offered, slot) = premises[rule], factorize(item)
    found = [(rule[:0], rule[:0])]
    reserved = budget.Reservation("suggestions", n="fewer for each basket")
    for block in slices(rows.n_rows, _ROWS_PER_BLOCK):
        progress.report(f"suggesting: {block.start / rows.n_rows:.0%}")
        part = rows.take(np.arange(block.start, block.stop))
        with budget.scope():
            closed, room = _filled(part, offered), np.full(part.n_rows, n or len(offered))
            for offers, covers in part.covers(premises):
                covers &= ~closed[slot[offers]] & pack(room > 0)
                offer, row = _first_for_each_item(covers, slot[offers], offers.start)
                fits = earlier_in_run(row) < room.take(row)
                offer, row = offer[fits], row[fits]
                found.append((row + block.start, offer))
                closed |= from_occurrences(slot.take(offer), row, *closed.shape)
                room -= np.bincount(row, minlength=len(room))
                if not room.any():
                    break
        reserved.resize(64 * sum(len(served) for served, _ in found))
    row, offer = map(np.concatenate, zip(*found))
    order = row.argsort(kind="stable")
    offer = offer.take(order)
    return Suggestions(row.take(order), item.take(offer), rule.take(offer))


def _filled(rows: LocalRows, offered: Array) -> Array:
    """For each item, the rows that have it or, in a table, any label of its column."""
    items = rows.items
    if items.are_baskets:
        return rows.bitmaps(offered)
    names = np.array(items.column_names, object).take(items.column)
    alike = (np.flatnonzero(names == names[item]) for item in offered)
    filled = [np.bitwise_or.reduce(rows.bitmaps(of_column)) for of_column in alike]
    return np.array(filled, np.uint64).reshape(len(offered), len(rows.everywhere()))


def _first_for_each_item(covers: Array, slot: Array, first_offer: int) -> tuple[Array, Array]:
    """The offers and rows of the set bits, by row, without later offers of the same item."""
    offer, row = set_bits(covers)
    firsts = np.unique(slot.take(offer) * _ROWS_PER_BLOCK + row, return_index=True)[1]
    firsts = firsts.take(order_by([row.take(firsts), offer.take(firsts)]))
    return offer.take(firsts) + first_offer, row.take(firsts)


def one_basket(basket: Iterable[object], items: Items, may_be_unknown: bool) -> LocalRows:
    values = [value for value in as_list(basket) if name_of(value) is not None]
    is_nested = any(isinstance(v, Iterable) and not isinstance(v, str | tuple) for v in values)
    held = [item for item in map(items.item, values) if item is not None] if not is_nested else []
    is_several = is_nested or bool(values and not held and isinstance(values[0], tuple))
    if is_several or hasattr(basket, "columns") or isinstance(basket, Mapping):
        example = [*items.names[:2]]
        raise InputError(
            f"recommend takes one basket, as a list such as {example}; see recommend_all"
        )
    if values and not (held or may_be_unknown):
        raise unknown_name("item", str(name_of(values[0])), items.names)
    numbers = np.array(sorted(set(held)), np.int32)
    return local_rows(Baskets(items.names, np.array([0, len(numbers)]), numbers), items)


def hide_one_item(data: Data, seed: int) -> tuple[Baskets, Array]:
    """The baskets of two or more items, each without a random one of them, and those items."""
    if not isinstance(data, Baskets) or data.sizes().max() < 2:
        raise InputError("a hit rate needs baskets with two or more items")
    data = data.take(np.flatnonzero(data.sizes() > 1))
    place = data.starts[:-1] + np.random.default_rng(seed).integers(data.sizes())
    starts = data.starts - np.arange(len(data) + 1)
    rest = replace(data, starts=starts, items=np.delete(data.items, place), entry_values=None)
    return rest, data.items.take(place)


def hit_rate(
    found: Suggestions,
    items: Items,
    item_counts: Array | None,
    rest: Baskets,
    hidden: Array,
    n: int,
) -> HitRate:
    """`item_counts` are those of the rules' own data. Without them, those of `rest` serve."""
    known_as = items.numbers_of(rest.names)
    n_hits = np.count_nonzero(found.item == known_as.take(hidden).take(found.row))
    if item_counts is None:
        rank = greatest_first(np.bincount(rest.items, minlength=len(rest.names))).argsort()
    else:  # an unknown item is never suggested
        rank = np.append(greatest_first(item_counts).argsort(), 2**40).take(known_as)
    of_hidden, rows = rank.take(hidden), rest.rows()
    outranks_hidden = rank.take(rest.items) < of_hidden.take(rows)
    n_passed_over = np.bincount(rows[outranks_hidden], minlength=len(rest))
    by_best_sellers = float(np.mean(of_hidden - n_passed_over < n))
    n_served = len(np.unique(found.row))
    return HitRate(int(n_hits) / len(rest), by_best_sellers, n_served / len(rest), len(rest))
