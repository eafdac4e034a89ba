"""The frequent itemsets, level by level, as a few arrays each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct_rows, index_type, later_in_run
from wekapriori.base.items import Items
from wekapriori.base.store import ItemsetStore, in_order


@dataclass(eq=False, repr=False)
class Level:
    """The itemsets of k items, in rising order. Each is its prefix and one more item."""

    links: Array  # k rows; row j: where the itemset without its j-th item is in the level before
    item: Array  # the last item, as a position in the lattice's `order`
    counts: Array  # row 0: the count; then the joint count with each target, or 0 if it is rare
    # For each count, whether it equals that of one of the itemset's subsets. The depth-first search
    # leaves this empty, and has only the last row of the links; see `Lattice.link`.
    is_implied: Array = field(default_factory=lambda: np.zeros((0, 0), bool))

    @classmethod
    def of_items(cls, totals: Array, counts: Array) -> list["Level"]:
        """The first two levels, given each group's number of rows and its counts of the items."""
        n_items, totals = counts.shape[1], totals[:, None]
        empty = cls(np.zeros((0, 1), np.int32), np.zeros(1, np.int32), totals, totals < 0)
        items = np.arange(n_items, dtype=np.int32)
        return [empty, cls(np.zeros((1, n_items), np.int32), items, counts, counts == totals)]

    @classmethod
    def join(cls, parts: Iterable["Level"]) -> "Level":
        first, *rest = parts
        alike = zip(first.arrays, *(part.arrays for part in rest))
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in alike)) if rest else first

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.links, self.item, self.counts, self.is_implied

    @property
    def prefix(self) -> Array:
        """Where the itemset without its last item is in the level before."""
        return self.links[-1]

    @cached_property
    def n_later(self) -> Array:
        """How many itemsets with the same prefix follow each."""
        return later_in_run(self.prefix).astype(np.int32)

    @property
    def size(self) -> int:
        return len(self.item)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays) + 4 * self.size

    def where(self, keep: Array) -> "Level":
        if keep.all():
            return self
        kept = keep.nonzero()[0]
        return Level(*(array.take(kept, axis=-1) for array in self.arrays))


def levels_under(members: Array) -> tuple[list[Level], Array]:
    """Uncounted levels of some itemsets and all their subsets, and each itemset's place in its own.

    >>> levels, places = levels_under(np.array([[1, 2, 3], [2, 4, -1]]))
    >>> spelt(levels), spelt(levels[:3]), places.tolist()
    (['123'], ['12', '13', '23', '24'], [0, 3])
    """
    lengths, places = (members >= 0).sum(axis=1), np.zeros(len(members), np.intp)
    levels: list[Level] = []
    above = np.zeros((0, members.shape[1] + 1), members.dtype)
    for length in range(members.shape[1], -1, -1):
        subsets = [np.delete(above, slot, axis=1) for slot in range(length + 1)]
        rows, place = distinct_rows(np.vstack([*subsets, members[lengths == length, :length]]))
        links, places[lengths == length] = np.split(place, [above.size])
        uncounted = np.zeros((0, len(above)), np.int32)
        levels.append(Level(links.reshape(above.T.shape), above[:, -1], uncounted, uncounted))
        above = rows
    return [Level.of_items(np.zeros(0), np.zeros((0, 0)))[0], *levels[:0:-1]], places


def members_of(levels: Sequence[Level], places: Array) -> Array:
    """The items of some itemsets of the last level, a row for each, as positions in `order`."""
    members = np.empty((len(levels) - 1, len(places)), np.int32)
    for level, slot in zip(levels[:0:-1], members[::-1]):
        level.item.take(places, out=slot, mode="wrap")  # the usual mode makes a copy first
        places = level.prefix.take(places).astype(np.intp)
    return members.T


def is_condensed(levels: Sequence[Level], length: int, kind: str) -> Array:
    """Which itemsets of a length are closed (no superset has their count) or maximal (none is
    frequent)."""
    counts = levels[length].counts[0]
    is_kept = np.ones(len(counts), bool)
    for supersets in levels[length + 1 : length + 2]:
        for link in supersets.links:
            absorbed = link[counts.take(link) == supersets.counts[0]] if kind == "closed" else link
            is_kept[absorbed] = False
    return is_kept


def spelt(levels: Sequence[Level], links: Array | None = None) -> list[str]:
    """For small examples: the last level, or candidates made from it, with items as digits."""
    members = members_of(levels, np.arange(levels[-1].size) if links is None else links[-1])
    if links is not None:
        members = np.column_stack([members, levels[-1].item.take(links[-2])])
    return ["".join(map(str, row)) for row in members.tolist()]


@dataclass(eq=False, repr=False)
class Lattice:
    """`levels[k]` holds the itemsets of k items, from the empty one up.

    An itemset's id is its position when all levels are laid end to end.
    """

    items: Items
    order: Array  # the items that take part, rarest first
    levels: tuple[Level, ...]

    @property
    def n_rows(self) -> int:
        return int(self.levels[0].counts[0, 0])

    def link(self) -> None:
        """Make the links that the depth-first search left out."""
        unlinked = [k for k, level in enumerate(self.levels) if len(level.links) < k]
        n_bytes = sum(4 * k * self.levels[k].size for k in unlinked)
        remedies = {"min_support": "a higher support", "max_length": "a lower `max_length`"}
        budget.Reservation("itemsets", n_bytes, **remedies)
        for k in unlinked:
            from wekapriori.mine.depth.levels import link

            self.levels[k].links = link(self.levels[k - 1], self.levels[k], self.levels[k - 2].size)

    def is_implied(self, length: int, group: int) -> Array:
        """Which itemsets of a level have the count of one of their subsets."""
        before, level = self.levels[length - 1 : length + 1]
        if not len(level.is_implied):
            is_implied = np.zeros(level.size, bool)
            for link in level.links:
                is_implied |= before.counts[0].take(link) == level.counts[0]
            level.is_implied = is_implied[None]
        return level.is_implied[group]

    @cached_property
    def starts(self) -> Array:
        """Each level's first id, and lastly the number of ids."""
        return np.cumsum([0, *(level.size for level in self.levels)])

    @cached_property
    def counts(self) -> Array:
        """Each group's counts, by id."""
        return np.concatenate([level.counts for level in self.levels], axis=1)

    @cached_property
    def lengths(self) -> Array:
        of_level = np.arange(len(self.levels), dtype=index_type(len(self.levels)))
        return of_level.repeat(np.diff(self.starts))

    @cached_property
    def tree(self) -> tuple[Array, Array]:
        """By id, the prefix's id and the last item. The empty itemset leads to itself."""
        parent, item = np.zeros(self.starts[-1], np.int32), np.full(self.starts[-1], -1, np.int32)
        for length, level in enumerate(self.levels[1:], 1):
            ids = slice(self.starts[length], self.starts[length + 1])
            parent[ids] = level.prefix + self.starts[length - 1]
            item[ids] = self.order.take(level.item)
        return parent, item


class LatticeStore(ItemsetStore):
    """A lattice's itemsets with their counts in one group. Each also has the `shared` items."""

    def __init__(self, lattice: Lattice, group: int = 0, shared: tuple[int, ...] = ()) -> None:
        self.lattice, self.shared = lattice, shared
        self.items, self.n_rows, self.counts = lattice.items, lattice.n_rows, lattice.counts[group]

    def lengths(self, ids: Array) -> Array:
        return self.lattice.lengths.take(ids).astype(np.int32) + len(self.shared)

    def members(self, ids: Array) -> Array:
        parent, item = self.lattice.tree
        longest = int(self.lattice.lengths[ids.max(initial=0)])
        members = np.empty((len(ids), longest + len(self.shared)), np.int32)
        members[:, longest:] = self.shared
        for slot in range(longest):
            members[:, slot] = item.take(ids)
            ids = parent.take(ids)
        return in_order(members)

    def has_any(self, items: Array) -> Array:
        is_listed = np.isin(self.lattice.order, items)
        flags = [np.isin(items, self.shared).any(keepdims=True)]
        for level in self.lattice.levels[1:]:
            flags.append(flags[-1].take(level.prefix) | is_listed.take(level.item))
        return np.concatenate(flags)

    @property
    def nbytes(self) -> int:
        return sum(level.nbytes for level in self.lattice.levels)
