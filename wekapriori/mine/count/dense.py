"""The counter for dense data, on one bitmap for each item."""

from collections.abc import Iterator

import numpy as np

from wekapriori.base.arrays import Array, pairs_within_runs, run_slices, slices, slices_by_weight
from wekapriori.mine.count.bitmaps import Tree, TreeLevel, count_bits, count_tree, unpack
from wekapriori.mine.count.projected import ProjectedCounter, widths

_PAIRS_PER_BLOCK = 2**17
_WORDS_PER_PROJECTED_ITEM = 2**15  # what it costs to start on a first item, in bitmap words


class DenseCounter:
    def __init__(self, bitmaps: Array) -> None:
        self._bitmaps, self.nbytes = bitmaps, bitmaps.nbytes

    def pairs(self, min_count: int, firsts: slice) -> Iterator[tuple[Array, Array]]:
        items = np.arange(len(self._bitmaps))
        later = items[::-1]
        for block in slices_by_weight(later, _PAIRS_PER_BLOCK, firsts):
            first, second = pairs_within_runs(later, block)
            counts = self.count([TreeLevel(items, items), TreeLevel(first, second)])
            frequent = (counts >= min_count).nonzero()[0]
            yield first.take(frequent) * len(items) + second.take(frequent), counts.take(frequent)

    def prepared(self, pairs: Array, n_candidates: float) -> "DenseCounter | ProjectedCounter":
        """Short bitmaps, once they would save more than it costs to make them."""
        n_items, full_width = self._bitmaps.shape
        start_cost = n_items * _WORDS_PER_PROJECTED_ITEM
        if not len(pairs) or n_candidates * full_width < start_cost:
            return self
        item_counts = count_bits(self._bitmaps)
        width = widths(item_counts).take(pairs // n_items)
        if 2 * n_candidates * (full_width - width.mean()) < start_cost + 64 * width.sum():
            return self
        return ProjectedCounter(pairs, item_counts, self.project)

    def count(self, tree: Tree) -> Array:
        return count_tree(self._bitmaps, tree)

    def project(self, first: Array, second: Array, width: int) -> Array:
        source = self._bitmaps.view(np.uint8)
        projected = np.zeros((len(first), 8 * width), np.uint8)
        for run in run_slices(first):
            rows = unpack(self._bitmaps[first[run.start]], 8 * source.shape[1]).nonzero()[0]
            byte, bit = rows >> 3, np.uint8(1) << (rows.astype(np.uint8) & 7)
            for block in slices(run.stop - run.start, 2**17 // source.shape[1]):
                holds = source.take(second[run][block], axis=0).take(byte, axis=1) & bit
                packed = np.packbits(holds, axis=1, bitorder="little")
                projected[run][block, : packed.shape[1]] = packed
        return projected.view(np.uint64)
