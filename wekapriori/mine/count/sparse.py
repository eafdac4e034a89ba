"""The counter for sparse data, whose full bitmaps would be nearly all zeros."""

from collections.abc import Iterator

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import (
    Array,
    Lookup,
    count_type,
    factorize,
    index_type,
    later_in_run,
    ranges,
    runs,
    slices_by_weight,
    starts_of,
)
from wekapriori.mine.count.bitmaps import from_occurrences
from wekapriori.mine.count.projected import ProjectedCounter

_PAIRS_PER_BLOCK = 2**17


class SparseCounter:
    """Finds an item's companions by visiting only the rows that hold it."""

    def __init__(self, rows: Array, items: Array, n_items: int) -> None:
        """Row `rows[i]` holds the item `items[i]`."""
        bits = n_items.bit_length()
        by_row = rows.astype(count_type((int(rows.max(initial=0)) + 1) << bits)) << bits
        by_row |= items
        by_row.sort()
        self._n_items = n_items
        self._items = (by_row & (2**bits - 1)).astype(index_type(n_items))
        later = later_in_run(by_row >> bits).astype(self._items.dtype)

        # Where each item occurs, and how many higher items follow it in that row.
        self._places = self._items.argsort(kind="stable")
        self._later = later.take(self._places)
        every_item = np.arange(n_items + 1, dtype=self._items.dtype)
        bounds = self._items.take(self._places).searchsorted(every_item)
        self._item_starts, self._item_counts = bounds[:-1], np.diff(bounds)
        self._n_companions = np.diff(starts_of(self._later).take(bounds))

    @property
    def nbytes(self) -> int:
        return self._items.nbytes + self._places.nbytes + self._later.nbytes

    def pairs(self, min_count: int, firsts: slice) -> Iterator[tuple[Array, Array]]:
        def count_block(block: slice) -> tuple[Array, Array]:
            keys, _, _ = self._companions(np.arange(block.start, block.stop))
            keys.sort()
            # In sorted keys, one that occurs k times equals the one k - 1 places on.
            ahead = keys[min_count - 1 :]
            frequent, surplus = runs(ahead[ahead == keys[: len(ahead)]])
            counts = surplus + (min_count - 1)
            return frequent.astype(np.int64) + block.start * self._n_items, counts

        blocks = slices_by_weight(self._n_companions, _PAIRS_PER_BLOCK, firsts)
        return threads.in_parallel(count_block, blocks)

    def prepared(self, pairs: Array, n_candidates: float) -> ProjectedCounter:
        return ProjectedCounter(pairs, self._item_counts, self.project)

    def project(self, first: Array, second: Array, width: int) -> Array:
        firsts, nth_first = factorize(first)

        def project_block(block: slice) -> Array:
            pairs = slice(*nth_first.searchsorted([block.start, block.stop]))
            wanted = (nth_first[pairs] - block.start) * self._n_items + second[pairs]
            keys, occurrence, nth_row = self._companions(firsts[block])
            which = Lookup(wanted, len(firsts[block]) * self._n_items).find(keys)
            hits = (which >= 0).nonzero()[0]
            rows = nth_row.take(occurrence.take(hits))
            return from_occurrences(which.take(hits), rows, len(wanted), width)

        # A block weighs its companions, and its share of a lookup table that is not too large.
        weights = self._n_companions.take(firsts) + self._n_items // 8 + 1
        blocks = slices_by_weight(weights, _PAIRS_PER_BLOCK)
        return np.concatenate(list(threads.in_parallel(project_block, blocks)))

    def _companions(self, firsts: Array) -> tuple[Array, Array, Array]:
        """Pair each occurrence of the items `firsts` with the higher items in its row.

        Returns each pair's key (position in `firsts` * number of items + companion), each pair's
        occurrence, and for each occurrence which of its item's rows it lies in.
        """
        threads.checkpoint()
        starts = self._item_starts.take(firsts)
        first, entry = ranges(starts, self._item_counts.take(firsts))
        occurrence, place = ranges(self._places.take(entry) + 1, self._later.take(entry))
        key_type = count_type(len(firsts) * self._n_items)
        keys = (first * self._n_items).astype(key_type).take(occurrence)
        keys += self._items.take(place)
        return keys, occurrence, entry - starts.take(first)
