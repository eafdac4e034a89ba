"""Counting on bitmaps: one row of 64-bit words per item, one bit per data row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, slices

_WORDS_IN_CACHE = 2**17
_WORDS_PER_TASK = 2**22


class TreeLevel(NamedTuple):
    """One depth of a tree of itemsets: each node's rising parent, and the item that it adds."""

    prefix: Array
    item: Array
    pair: Array = np.zeros(0, np.int32)  # which of the frequent pairs its first and last item are


Tree = list[TreeLevel]  # the itemsets to count are the nodes of its last level


def n_words(n_rows: int) -> int:
    return max(1, -(-n_rows // 64))


def pack(holds: Array) -> Array:
    """One bitmap from one truth value per row."""
    bitmap = np.zeros(n_words(len(holds)), np.uint64)
    packed = np.packbits(holds, bitorder="little")
    bitmap.view(np.uint8)[: len(packed)] = packed
    return bitmap


def unpack(bitmaps: Array, n_rows: int) -> Array:
    return np.unpackbits(bitmaps.view(np.uint8), -1, n_rows, "little").view(bool)


def set_bits(bitmaps: Array) -> tuple[Array, Array]:
    """The bitmap and the position of each bit that is set."""
    which, word = bitmaps.nonzero()
    nth, bit = unpack(bitmaps[which, word][:, None], 64).nonzero()
    return which.take(nth), 64 * word.take(nth) + bit


def from_occurrences(which: Array, rows: Array, n_bitmaps: int, width: int) -> Array:
    """Bitmaps of `width` words with the bit `rows[i]` set in bitmap `which[i]`; no bit twice."""
    bitmaps = np.zeros((n_bitmaps, width), np.uint64)
    byte = which.astype(np.intp) * (8 * width) + (rows >> 3)
    bit = np.uint8(1) << (rows.astype(np.uint8) & 7)
    np.add.at(bitmaps.reshape(-1).view(np.uint8), byte, bit)
    return bitmaps


def count_bits(bitmaps: Array) -> Array:
    """The number of rows in each bitmap."""
    bits = np.bitwise_count(bitmaps)
    width = bitmaps.shape[-1]
    if width == 1:
        return np.asarray(bits[..., 0], np.int64)
    if width > 256:
        return np.asarray(bits.sum(-1, dtype=np.uint32), np.int64)
    # NumPy sums short rows slowly; a product of small whole floats is exact and far faster.
    return np.asarray(bits.astype(np.float32) @ np.ones(width, np.float32), np.int64)


def count_by_run(bitmaps: Array, ends: Array) -> Array:
    """For each bitmap, its number of rows in each run of rows. `ends` are where the runs end.

    >>> count_by_run(np.array([[0b11011]], np.uint64), np.array([2, 3, 5]))
    array([[2, 0, 2]], dtype=int32)
    """
    word = (ends - 1) >> 6
    from_end_on = ~np.uint64(1) << ((ends - 1) & 63).astype(np.uint64)
    totals = np.bitwise_count(bitmaps).cumsum(axis=1, dtype=np.int32).take(word, axis=1)
    totals -= np.bitwise_count(bitmaps.take(word, axis=1) & from_end_on)
    totals[:, 1:] -= totals[:, :-1].copy()
    return totals


def count_tree(bitmaps: Array, tree: Tree) -> Array:
    """How many rows hold each itemset of the tree. Itemsets with one prefix share its work.

    >>> a, b, c = 0b0111, 0b1110, 0b1100
    >>> only_a = TreeLevel(np.array([0]), np.array([0]))
    >>> ab_and_ac = [only_a, TreeLevel(np.array([0, 0]), np.array([1, 2]))]
    >>> count_tree(np.array([[a], [b], [c]], np.uint64), ab_and_ac)
    array([2, 1])
    """
    counts = np.empty(len(tree[-1].item), np.int64)

    def count_part(part: slice) -> None:
        threads.checkpoint()
        for start, covers in _covers(bitmaps, tree, part.start, part.stop):
            counts[start : start + len(covers)] = count_bits(covers)

    threads.for_each(count_part, slices(len(counts), _WORDS_PER_TASK // bitmaps.shape[1]))
    return counts


def _covers(bitmaps: Array, tree: Tree, start: int, stop: int) -> Iterator[tuple[int, Array]]:
    """The bitmaps of the last level's nodes from `start` to `stop`, in blocks that fit in cache."""
    prefix, item, _ = tree[-1]
    size = max(1, _WORDS_IN_CACHE // bitmaps.shape[1])
    if len(tree) == 1:
        for at in range(start, stop, size):
            yield at, bitmaps.take(item[at : min(at + size, stop)], axis=0)
        return
    for first, parents in _covers(bitmaps, tree[:-1], int(prefix[start]), prefix[stop - 1] + 1):
        end = min(stop, int(prefix.searchsorted(first + len(parents))))
        for at in range(start, end, size):
            block = slice(at, min(at + size, end))
            covers = parents.take(prefix[block] - first, axis=0)
            covers &= bitmaps.take(item[block], axis=0)
            yield at, covers
        start = end
