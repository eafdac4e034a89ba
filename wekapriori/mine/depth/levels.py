"""From the tree that the search writes to Apriori's own levels, and to their links."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, slices, starts_of
from wekapriori.mine.depth.bits import U
from wekapriori.mine.depth.compiling import kernel, step
from wekapriori.mine.lattice import Level

_LINKS_PER_BLOCK = 2**18


def levels_of(pieces: Sequence[tuple[Array, Array]], root: Level) -> list[Level]:
    """Levels whose only links are their prefixes. A piece is a tree and its size at each length.

    In preorder, an itemset's prefix is the last one before it that is one item shorter.
    """
    sizes = np.zeros((len(pieces) + 1, max((len(own) for _, own in pieces), default=1)), np.int64)
    for row, (_, own) in zip(sizes[1:], pieces):
        row[: len(own)] = own
    places = sizes.cumsum(axis=0)
    places[:, 0] = 1  # the empty itemset
    starts = starts_of(places[-1])
    columns = np.empty((3, starts[-1]), np.int32)

    def place(at: int) -> None:
        sort_by_length(pieces[at][0], starts, places[at].copy(), columns)

    threads.for_each(place, range(len(pieces)))
    parts = (columns[:, start:stop] for start, stop in pairwise(starts[1:]))
    return [root, *(Level(part[:1], part[1], part[2:]) for part in parts)]


@kernel
def count_by_length(tree: Array, sizes: Array) -> None:
    for at in range(len(tree)):
        sizes[U(tree[at].length)] += 1


@kernel
def sort_by_length(tree: Array, starts: Array, places: Array, columns: Array) -> None:
    """`places` has the next free place in each level, and `starts` where each level starts."""
    for at in range(len(tree)):
        row = tree[at]
        to = U(starts[U(row.length)] + places[U(row.length)])
        columns[0, to] = places[U(row.length - 1)] - 1
        columns[1, to], columns[2, to] = row.item, row.count
        places[U(row.length)] += 1


def link(before: Level, level: Level, n_of_prefixes: int) -> Array:
    """All links of a level, given those of the level before, whose prefixes are so many."""
    links = np.empty((len(before.links) + 1, level.size), np.int32)
    first_child = starts_of(np.bincount(before.prefix, minlength=n_of_prefixes))

    def fill(block: slice) -> None:
        arrays = before.links, before.item, first_child, level.prefix, level.item
        find_links(*arrays, links, block.start, block.stop)

    threads.for_each(fill, slices(level.size, _LINKS_PER_BLOCK // len(links)))
    return links


@kernel
def find_links(
    links_before: Array,
    item_before: Array,
    first_child: Array,
    prefix: Array,
    item: Array,
    links: Array,
    start: int,
    stop: int,
) -> None:
    """ABC without A is the child C of AB without A. Siblings find theirs in one sweep."""
    for slot in range(len(links_before)):
        child = end = 0
        for at in range(U(start), U(stop)):
            if at == U(start) or prefix[at] != prefix[at - U(1)]:
                without = U(links_before[slot, U(prefix[at])])
                child, end = first_child[without], first_child[without + U(1)]
            child = _find(item_before, child, end, item[at])
            links[slot, at] = child
            child += 1
    for at in range(U(start), U(stop)):
        links[len(links_before), at] = prefix[at]


@step
def _find(rising: Array, at: int, end: int, value: int) -> int:
    """Where the value is. It is there, and mostly near the start."""
    stride = (end - at) >> 2
    while stride > 2:
        if at + stride < end and rising[U(at + stride)] <= value:
            at += stride
        else:
            stride >>= 1
    while rising[U(at)] != value:
        at += 1
    return at
