"""Counting on occurrence lists, for sparse data whose bitmaps would be nearly all zeros."""

from collections.abc import Iterator

import numpy as np

from wekapriori import job
from wekapriori.arrays import (
    Array,
    Lookup,
    count_type,
    factorize,
    index_type,
    later_in_run,
    ranges,
    run_slices,
    runs,
    slices_by_weight,
)
from wekapriori.mine.bitmaps import Step, Tree, count_tree, from_occurrences, n_words

_PAIRS_PER_BLOCK = 2**17


class OccurrenceCounter:
    """Finds an item's companions by visiting only the rows that hold it."""

    def __init__(self, rows: Array, items: Array, n_items: int) -> None:
        """Row `rows[i]` holds the item `items[i]`."""
        bits = n_items.bit_length()
        by_row = rows.astype(count_type((int(rows.max(initial=0)) + 1) << bits)) << bits
        by_row |= items
        by_row.sort()
        self._n_items = n_items
        self._items = (by_row & (2**bits - 1)).astype(index_type(n_items))
        later = later_in_run(by_row >> bits)

        # Where each item occurs, and how many higher items follow it in that row.
        self._places = self._items.argsort(kind="stable")
        self._later = later.take(self._places)
        self._item_counts = np.bincount(self._items, minlength=n_items)
        self._item_starts = self._item_counts.cumsum() - self._item_counts
        self._n_companions = np.bincount(self._items, later, n_items).astype(np.int64)

    @property
    def nbytes(self) -> int:
        return self._items.nbytes + self._places.nbytes + self._later.nbytes

    def pairs(self, min_count: int, firsts: slice) -> Iterator[tuple[Array, Array]]:
        def count_block(block: slice) -> tuple[Array, Array]:
            keys, _, _ = self._companions(np.arange(block.start, block.stop))
            keys.sort()
            # In sorted keys, one that occurs k times equals the one k - 1 places on.
            ahead = keys[min_count - 1 :]
            large, surplus = runs(ahead[ahead == keys[: len(ahead)]])
            return large.astype(np.int64) + block.start * self._n_items, surplus + (min_count - 1)

        return job.in_parallel(
            count_block, slices_by_weight(self._n_companions, _PAIRS_PER_BLOCK, firsts)
        )

    def count(self, tree: Tree) -> Array:
        """Count on short bitmaps that span only the rows of each itemset's first item."""
        firsts = tree[0].item
        # First items are grouped by the width of their bitmaps, to within a factor of four.
        width_class = np.frexp(self._item_counts.take(firsts) // 256)[1] // 2
        groups = [
            slice(run.start + part.start, run.start + part.stop)
            for run in run_slices(width_class)
            for part in slices_by_weight(self._n_companions[firsts[run]] + 1, _PAIRS_PER_BLOCK)
        ]
        counts = job.in_parallel(lambda group: self._count_below(tree, group), groups)
        return np.concatenate(list(counts))

    def _count_below(self, tree: Tree, group: slice) -> Array:
        """Count the itemsets whose first item is in this part of the tree's first step."""
        firsts = tree[0].item[group]
        prefixes, keys, first_of = [], [], np.arange(len(firsts))
        for prefix, item in tree[1:]:
            below = slice(*prefix.searchsorted([group.start, group.stop]))
            prefixes.append(prefix[below] - group.start)
            first_of = first_of.take(prefixes[-1])
            keys.append(first_of * self._n_items + item[below])
            group = below

        # One bitmap for each (first item, other item) that the tree needs.
        needed, bitmap_of = factorize(np.concatenate(keys))
        companions, occurrence, nth_row = self._companions(firsts)
        which = Lookup(needed, len(firsts) * self._n_items).find(companions)
        hits = (which >= 0).nonzero()[0]
        width = n_words(int(self._item_counts.take(firsts).max()))
        rows = nth_row.take(occurrence.take(hits))
        bitmaps = from_occurrences(which.take(hits), rows, len(needed), width)

        items = np.split(bitmap_of, np.cumsum([len(step) for step in keys[:-1]]))
        return count_tree(bitmaps, list(map(Step, prefixes, items)))

    def _companions(self, firsts: Array) -> tuple[Array, Array, Array]:
        """Pair each occurrence of the items `firsts` with the higher items in its row.

        Returns each pair's key (position in `firsts` * number of items + companion), each pair's
        occurrence, and for each occurrence which of its item's rows it lies in.
        """
        job.checkpoint()
        starts = self._item_starts.take(firsts)
        first, entry = ranges(starts, self._item_counts.take(firsts))
        occurrence, place = ranges(self._places.take(entry) + 1, self._later.take(entry))
        key_type = count_type(len(firsts) * self._n_items)
        keys = (first * self._n_items).astype(key_type).take(occurrence)
        keys += self._items.take(place)
        return keys, occurrence, entry - starts.take(first)
