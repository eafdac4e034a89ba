"""A rule's value: the amounts of its items, in the rows that hold the whole rule."""

from typing import cast

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, Lookup, distinct, distinct_rows, slices
from wekapriori.base.data import Baskets
from wekapriori.base.store import in_order
from wekapriori.mine.count.bitmaps import n_words, set_bits
from wekapriori.mine.count.rows import LocalRows

_WORDS_PER_BLOCK = 2**16


def rule_values(premises: Array, consequences: Array, rows: LocalRows) -> Array:
    """A column with each rule's value. Rules of the same items share the work."""
    members, of_rule = distinct_rows(in_order(np.hstack([premises, consequences])))
    data, used = rows.data, distinct(members[members >= 0])
    rows.bitmaps(used)  # before threads start
    entries = _Entries(data) if isinstance(data, Baskets) and data.row_values is None else None

    def values(block: slice) -> Array:
        itemset, row = set_bits(rows.all_covers(members[block]))
        if entries:
            amounts = sum(entries.amounts(row, items.take(itemset)) for items in members[block].T)
        else:
            amounts = cast(Array, data.row_values).take(row)
        return np.bincount(itemset, amounts, block.stop - block.start)

    blocks = slices(len(members), _WORDS_PER_BLOCK // n_words(rows.n_rows))
    of_itemset = np.concatenate([np.zeros(0), *threads.in_parallel(values, blocks)])
    return of_itemset.take(of_rule)[:, None]


def excess_value(values: Array, counts: Array, premise_counts: Array, expected: Array) -> Array:
    """The part of the values that chance, with its `expected` confidences, would not give."""
    return values * (1 - expected * premise_counts / np.maximum(counts, 1))


def mean_amounts(rows: LocalRows) -> Array | None:
    """In a log with amounts, each item's mean amount in a basket, and lastly 0 for the padding."""
    data = rows.data
    if not isinstance(data, Baskets) or data.entry_values is None:
        return None
    totals = np.bincount(data.items, data.entry_values, len(rows.items))
    return np.append(totals / np.maximum(rows.item_counts, 1), 0)


class _Entries:
    """Finds the amount of an item in a basket."""

    def __init__(self, baskets: Baskets) -> None:
        assert baskets.entry_values is not None
        self._size = len(baskets.names) + 1
        keys = baskets.items.astype(np.int64) * len(baskets) + baskets.rows()
        order, self._n_rows = keys.argsort(), len(baskets)
        self._lookup = Lookup(keys.take(order), self._size * self._n_rows)
        self._amounts = np.append(baskets.entry_values.take(order), 0)

    def amounts(self, rows: Array, items: Array) -> Array:
        """The padding, -1, has none."""
        keys = items.astype(np.int64) % self._size * self._n_rows + rows
        return self._amounts.take(self._lookup.find(keys))
