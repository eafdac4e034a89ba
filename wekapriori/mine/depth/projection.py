"""From the rows of one item to short bitmaps of its *companions*: the items frequent with it.

Say that a is in the rows abc, ad, abd and abc, and the least count is 2. Its companions are b, c
and d, and their bitmaps over these four rows are 1011, 1001 and 0110.
"""

from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array, starts_of
from wekapriori.mine.depth.bits import U
from wekapriori.mine.depth.compiling import kernel, step


class Index(NamedTuple):
    """Items are numbered from the rarest up."""

    items: Array  # row after row, each rising, with a -1 after it
    places: Array  # item after item, for each of its rows: where to look for its companions
    starts: Array  # of each item's places, and lastly their number


def index_of(row_starts: Array, ranks: Array, counts: Array, whole_rows: bool) -> Index:
    """`ranks` are the baskets' items by their new numbers, or -1, and `counts` their counts.

    Companions are looked for among the later items of a row, or else in `whole_rows`.
    """
    starts = starts_of(counts.astype(np.int64))
    items = np.full(starts[-1] + len(row_starts), -1, np.int32)
    index = Index(items, np.empty(starts[-1], np.int32), starts)
    of_row = np.empty((len(row_starts), 2), np.int32)
    fill_index(index, row_starts.astype(np.int64), ranks, starts.copy(), of_row, whole_rows)
    return index


@kernel
def fill_index(
    index: Index, row_starts: Array, ranks: Array, of_item: Array, of_row: Array, whole_rows: bool
) -> None:
    """List each item's rows, and then deal the items out to them in order.

    `of_item` has each item's next free place, and `of_row` each row's first and next free one.
    """
    items, places, starts = index
    size = 0
    for row in range(len(row_starts) - 1):
        of_row[row, 0] = of_row[row, 1] = size
        for at in range(U(row_starts[row]), U(row_starts[row + 1])):
            if ranks[at] >= 0:
                places[U(of_item[U(ranks[at])])] = row
                of_item[U(ranks[at])] += 1
                size += 1
        size += 1
    for item in range(len(starts) - 1):
        for at in range(U(starts[item]), U(starts[item + 1])):
            row = U(places[at])
            items[U(of_row[row, 1])] = item
            of_row[row, 1] += 1
            places[at] = of_row[row, 0 if whole_rows else 1]


@step
def find_companions(
    index: Index, first: int, least: int, tally: Array, found: Array
) -> tuple[int, int]:
    """List the companions in `found`, with their counts in `tally`, which is otherwise all zeros.

    Returns their number, and that of the items seen.
    """
    items, places, starts = index
    n_met = n_seen = 0
    meets_most = starts[first + 1] - starts[first] > len(tally)  # so that listing them is no gain
    for at in range(U(starts[first]), U(starts[first + 1])):
        place = start = np.int64(places[at])
        while items[U(place)] >= 0:
            item = U(items[U(place)])
            if not meets_most:
                found[U(n_met)] = item
                n_met += tally[item] == 0
            tally[item] += 1
            place += 1
        n_seen += int(place - start)
    n = 0
    for nth in range(len(tally) if meets_most else n_met):
        met = nth if meets_most else np.int64(found[nth])
        if tally[met] >= least and met != first:
            found[n], n = met, n + 1
        else:
            tally[met] = 0
    return n, n_seen


@step
def draw_bitmaps(index: Index, first: int, bitmap_of: Array, words: Array) -> None:
    """Set a bit for each row of `first`. Items that are no companions share the bitmap at 0."""
    items, places, starts = index
    for row in range(U(starts[first + 1] - starts[first])):
        word, bit = row >> U(6), U(1) << (row & U(63))
        place = np.int64(places[U(starts[first]) + row])
        while items[U(place)] >= 0:
            words[U(bitmap_of[U(items[U(place)])]) + word] |= bit
            place += 1


@step
def sort_rising(values: Array, n: int) -> None:
    """Shell's sort, which compiles far faster than NumPy's."""
    gap = n
    while gap > 1:
        gap = max(gap * 4 // 11, 1)
        for at in range(gap, n):
            value, to = values[U(at)], at
            while to >= gap and values[U(to - gap)] > value:
                values[U(to)] = values[U(to - gap)]
                to -= gap
            values[U(to)] = value
