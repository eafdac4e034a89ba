"""The large itemsets, level by level, as a few arrays each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekapriori.arrays import Array, Lookup, later_in_run
from wekapriori.data import Items


class Level(NamedTuple):
    """The itemsets of k items. Those with one prefix are adjacent, in rising order of `item`."""

    links: Array  # k rows; row j: where the itemset without its j-th item is in the level before
    item: Array  # the last item, as a position in the lattice's `order`
    counts: Array  # row 0: the count; then the joint count with each target, or 0 if it is small

    @property
    def prefix(self) -> Array:
        """Where the itemset without its last item is in the level before."""
        return self.links[-1]

    @property
    def size(self) -> int:
        return len(self.item)

    @property
    def nbytes(self) -> int:
        return self.links.nbytes + self.item.nbytes + self.counts.nbytes


class MergeIndex:
    """Finds the merge of two itemsets with one prefix in the next level, or -1 if it is not large.

    The merges of `a` come one after another among the candidates, so `offset[a] + b` numbers them
    all without a collision: a perfect hash.
    """

    def __init__(self, parents: Level, merged: Level) -> None:
        later = later_in_run(parents.prefix)
        self._offset = later.cumsum() - later - np.arange(1, parents.size + 1)
        keys = self._offset.take(merged.links[-1]) + merged.links[-2]
        self._lookup = Lookup(keys, int(later.sum()))

    def find(self, a: Array, b: Array) -> Array:
        keys = self._offset.take(a)
        keys += b
        return self._lookup.find(keys)


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """`levels[k]` holds the itemsets of k items, from the empty one up.

    An itemset's *id* is its position when all levels are laid end to end.
    """

    items: Items
    n_rows: int
    order: Array  # the items that take part, rarest first
    levels: tuple[Level, ...]

    @classmethod
    def of_items(cls, items: Items, order: Array, totals: Array, counts: Array) -> "Lattice":
        """The first two levels, given each kind of count for no item and for the single items."""
        empty = Level(np.zeros((0, 1), np.int32), np.zeros(1, np.int32), totals[:, None])
        ranks = np.arange(len(order), dtype=np.int32)
        singles = Level(np.zeros((1, len(order)), np.int32), ranks, counts)
        return cls(items, int(totals[0]), order, (empty, singles))

    @cached_property
    def starts(self) -> Array:
        """Each level's first id, and lastly the number of ids."""
        return np.cumsum([0, *(level.size for level in self.levels)])

    @cached_property
    def counts(self) -> Array:
        """Each kind of count, by id."""
        return np.concatenate([level.counts for level in self.levels], axis=1)

    def lengths(self, ids: Array) -> Array:
        return self._length.take(ids)

    def members(self, ids: Array) -> Array:
        """One row for each itemset: its items in Weka's order, padded with the number of items."""
        parent, item = self._tree
        longest = int(self.lengths(ids.max(initial=0)))
        members = np.empty((len(ids), longest), np.int32)
        for slot in range(longest):
            members[:, slot] = item.take(ids)
            ids = parent.take(ids)
        members.sort(axis=1)
        return members

    def has_any(self, items: Array) -> Array:
        """By id, whether the itemset has one of these items."""
        is_listed = np.isin(self.order, items)
        flags = [np.zeros(1, bool)]
        for level in self.levels[1:]:
            flags.append(flags[-1].take(level.prefix) | is_listed.take(level.item))
        return np.concatenate(flags)

    @cached_property
    def _length(self) -> Array:
        return np.arange(len(self.levels), dtype=np.int8).repeat(np.diff(self.starts))

    @cached_property
    def _tree(self) -> tuple[Array, Array]:
        """By id, the prefix's id and the last item. The empty itemset leads to itself."""
        parent = np.zeros(self.starts[-1], np.int32)
        item = np.full(self.starts[-1], len(self.items), np.int32)
        for length, level in enumerate(self.levels[1:], 1):
            ids = slice(self.starts[length], self.starts[length + 1])
            parent[ids] = level.prefix + self.starts[length - 1]
            item[ids] = self.order.take(level.item)
        return parent, item
