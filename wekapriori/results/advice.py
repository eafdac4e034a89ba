"""Suggestions: the items that a basket lacks, by the confidence of the best rule for each."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, factorize, later_in_run, order_by, ranges, slices
from wekapriori.base.data import Baskets, Column, Data, Numeric, Table
from wekapriori.base.errors import InputError, check_whole, unknown_name
from wekapriori.base.items import Items
from wekapriori.base.names import as_list, name_of
from wekapriori.mine.count.bitmaps import from_occurrences, pack, unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results.itemsets import rows_for
from wekapriori.results.rules import Rule, Rules
from wekapriori.write.records import Field, records

_ROWS_PER_BLOCK = 2**12


class Recommendation(NamedTuple):
    item: str
    confidence: float
    rule: Rule  # the best rule that suggests the item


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
    """An *offer* is a rule with one item of its consequence. Better offers come first."""

    rules: Rules
    rule: Array  # by offer
    item: Array  # by offer
    n_rows: int
    row: Array  # rising
    offer: Array  # each row's best first


def suggest(rules: Rules, rows: LocalRows, n: int | None) -> Suggestions:
    """Take the offers in turn, on bitmaps of a block of rows, until each row has `n`."""
    check_whole("n", n)
    items = rules.items
    rules = rules[~rules.premises.contains_any(np.flatnonzero(rows.item_counts == 0))].sort()
    consequences = rules.consequences.members()
    rule, item = (consequences >= 0).nonzero()[0], consequences[consequences >= 0]
    premises, (offered, slot) = rules.premises.members()[rule], factorize(item)
    found, held = [(rule[:0], rule[:0])], budget.Hold("suggestions", n="fewer for each basket")
    for block in slices(rows.n_rows, _ROWS_PER_BLOCK):
        progress.report(f"suggesting: {block.start / rows.n_rows:.0%}")
        part = LocalRows(rows.data.take(np.arange(block.start, block.stop)), items)
        with budget.scope():
            closed, room = _filled(part, offered), np.full(part.n_rows, n or len(offered))
            for offers, covers in part.covers(premises):
                covers &= ~closed[slot[offers]] & pack(room > 0)
                offer, row = _first_for_each_item(covers, slot[offers], offers.start)
                fits = later_in_run(row[::-1])[::-1] < room.take(row)
                offer, row = offer[fits], row[fits]
                found.append((row + block.start, offer))
                closed |= from_occurrences(slot.take(offer), row, *closed.shape)
                room -= np.bincount(row, minlength=len(room))
                if not room.any():
                    break
        held.resize(64 * sum(len(own) for own, _ in found))
    row, offer = map(np.concatenate, zip(*found))
    order = row.argsort(kind="stable")
    return Suggestions(rules, rule, item, rows.n_rows, row.take(order), offer.take(order))


def _filled(rows: LocalRows, offered: Array) -> Array:
    """For each item, the rows that have it or, in a table, any label of its column."""
    items = rows.items
    if items.are_baskets:
        return rows.bitmaps(offered)
    names = np.array(items.column_names, object).take(items.column)
    filled = [
        np.bitwise_or.reduce(rows.bitmaps(np.flatnonzero(names == names[i]))) for i in offered
    ]
    return np.array(filled, np.uint64).reshape(len(offered), len(rows.everywhere()))


def _first_for_each_item(covers: Array, slot: Array, first_offer: int) -> tuple[Array, Array]:
    """The offers and rows of the set bits, by row, without later offers of the same item."""
    offer, word = covers.nonzero()
    which, bit = unpack(covers[offer, word][:, None], 64).nonzero()
    offer, row = offer.take(which), 64 * word.take(which) + bit
    firsts = np.unique(slot.take(offer) * _ROWS_PER_BLOCK + row, return_index=True)[1]
    firsts = firsts.take(order_by([row.take(firsts), offer.take(firsts)]))
    return offer.take(firsts) + first_offer, row.take(firsts)


def as_lists(found: Suggestions) -> list[list[Recommendation]]:
    made, choice = _recommendations(found)
    flat = [made[at] for at in choice.tolist()]
    starts = found.row.searchsorted(np.arange(found.n_rows + 1)).tolist()
    return [flat[start:stop] for start, stop in pairwise(starts)]


def as_records(found: Suggestions, data: Data, format: str) -> Iterator[str]:
    """A record for each suggestion, and an empty one for a basket with none."""
    made, choice = _recommendations(found)
    sizes = np.bincount(found.row, minlength=found.n_rows)
    row, place = ranges(np.zeros(found.n_rows, int), np.maximum(sizes, 1))
    chosen = np.full(len(row), -1)
    chosen[sizes.take(row) > 0] = choice
    fields: dict[str, Field] = {
        "rank": ([*range(1, int(sizes.max()) + 1), None], np.where(chosen < 0, -1, place)),
        "item": ([*(own.item for own in made), None], chosen),
        "confidence": ([*(own.confidence for own in made), None], chosen),
        "lift": ([*(own.rule.lift for own in made), None], chosen),
        "rule": ([*(str(own.rule) for own in made), None], chosen),
    }
    ids = data.ids or [Column(Numeric("basket"), np.arange(1.0, found.n_rows + 1))]
    return records(ids, row, found.n_rows, fields, format)


def _recommendations(found: Suggestions) -> tuple[list[Recommendation], Array]:
    used, choice = factorize(found.offer)
    pairs = zip(found.item.take(used).tolist(), found.rules.view(found.rule.take(used)))
    names = found.rules.items.names
    return [Recommendation(names[item], rule.confidence, rule) for item, rule in pairs], choice


def rows_of(rules: Rules, data: Data) -> LocalRows:
    """A table may lack the columns that are to be suggested."""
    names = rules.items.column_names
    there = [
        c
        for c in rules.consequences.used_columns()
        if isinstance(data, Table) and names[c] in data.names
    ]
    return rows_for([rules.premises], data, there)


def one_basket(basket: Iterable[object], items: Items) -> LocalRows:
    values = [value for value in as_list(basket) if name_of(value) is not None]
    is_nested = any(isinstance(v, Iterable) and not isinstance(v, str | tuple) for v in values)
    held = [item for item in map(items.item, values) if item is not None] if not is_nested else []
    is_several = is_nested or bool(values and not held and isinstance(values[0], tuple))
    if is_several or hasattr(basket, "columns") or isinstance(basket, Mapping):
        example = [*items.names[:2]]
        raise InputError(
            f"recommend takes one basket, as a list such as {example}; see recommend_all"
        )
    if values and not held:
        raise unknown_name("item", str(name_of(values[0])), items.names)
    own = np.array(sorted(set(held)), np.int32)
    return LocalRows(Baskets(items.names, np.array([0, len(own)]), own), items)


def hit_rate(rules: Rules, data: Data, n: int, seed: int) -> HitRate:
    check_whole("seed", seed, least=0)
    if not isinstance(data, Baskets) or np.diff(data.starts).max() < 2:
        raise InputError("a hit rate needs baskets with two or more items")
    data = data.take(np.flatnonzero(np.diff(data.starts) > 1))
    place = data.starts[:-1] + np.random.default_rng(seed).integers(np.diff(data.starts))
    hidden = data.items.take(place)
    rest = replace(
        data, starts=data.starts - np.arange(len(data) + 1), items=np.delete(data.items, place)
    )

    found = suggest(rules, rows_of(rules, rest), n)
    known_as = np.array([-1 if i is None else i for i in map(rules.items.item, data.names)])
    n_hits = np.count_nonzero(found.item.take(found.offer) == known_as.take(hidden).take(found.row))

    rank = np.argsort(-np.bincount(rest.items, minlength=len(data.names)), kind="stable").argsort()
    of_hidden, rows = rank.take(hidden), rest.rows()
    n_passed_over = np.bincount(
        rows[rank.take(rest.items) < of_hidden.take(rows)], minlength=len(rest)
    )
    by_best_sellers = float(np.mean(of_hidden - n_passed_over < n))
    n_served = len(np.unique(found.row))
    return HitRate(int(n_hits) / len(rest), by_best_sellers, n_served / len(rest), len(rest))
