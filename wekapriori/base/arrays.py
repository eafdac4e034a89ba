"""Small whole-array steps that several stages share."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MaybeArray = TypeVar("MaybeArray", bound=Array | None)


class Coded(NamedTuple):
    """A column as its distinct values, and each cell's position among them."""

    values: Sequence[Any]
    codes: Array


@cache
def warm_allocator() -> None:
    """Once a block this large has been freed, glibc reuses smaller ones instead of asking the
    system for fresh pages each time, which halves the time of small jobs. It is never touched."""
    np.empty(2**24, np.uint8)


def index_type(limit: int) -> type[np.signedinteger[Any]]:
    """The narrowest signed type that holds -1 to `limit`."""
    if limit < 2**15:
        return np.int8 if limit < 2**7 else np.int16
    return count_type(limit)


def count_type(limit: int) -> type[np.signedinteger[Any]]:
    return np.int32 if limit < 2**31 else np.int64


def taken(values: MaybeArray, rows: Array | None) -> MaybeArray:
    """The values in these rows, where None stands for all."""
    return values if values is None or rows is None else cast(MaybeArray, values.take(rows))


def greatest_first(values: Array) -> Array:
    """The order of falling values. Ties keep their order."""
    return np.argsort(-values, kind="stable")


def starts_of(lengths: Array) -> Array:
    """Where pieces of these lengths start when they are laid end to end, and lastly their total."""
    return np.append(0, lengths.cumsum())


def share(flags: Sequence[object]) -> float:
    return sum(map(bool, flags)) / max(len(flags), 1)


def slices(length: int, size: int) -> list[slice]:
    """Cut `length` positions into blocks of `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def slices_by_weight(weights: Array, limit: int, within: slice = slice(0, None)) -> list[slice]:
    """Cut positions into blocks that weigh about `limit`; a block of no weight is left out.

    >>> slices_by_weight(np.array([3, 1, 0, 4, 2]), 4)
    [slice(0, 3, None), slice(3, 4, None), slice(4, 5, None)]
    """
    totals = np.cumsum(weights[within])
    blocks, start, done = [], 0, 0
    while len(totals) and done < totals[-1]:
        first_heavy = int(totals.searchsorted(done, "right"))
        stop = max(int(totals.searchsorted(done + limit, "right")), first_heavy + 1)
        blocks.append(slice(within.start + start, within.start + stop))
        start, done = stop, int(totals[stop - 1])
    return blocks


def is_run_start(values: Array) -> Array:
    """Mark the first of each run of equal neighbours."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def runs(values: Array) -> tuple[Array, Array]:
    """The value and the length of each run of equal neighbours.

    >>> runs(np.array([4, 4, 7, 9, 9, 9]))
    (array([4, 7, 9]), array([2, 1, 3]))
    """
    starts = is_run_start(values).nonzero()[0]
    return values.take(starts), np.diff(starts, append=len(values))


def run_slices(values: Array) -> Iterator[slice]:
    """Where each run of equal neighbours lies."""
    starts = is_run_start(values).nonzero()[0].tolist()
    return (slice(*bounds) for bounds in pairwise([*starts, len(values)]))


def later_in_run(values: Array) -> Array:
    """How many members of its run follow each position.

    >>> later_in_run(np.array([4, 4, 7, 9, 9, 9]))
    array([1, 0, 0, 2, 1, 0])
    """
    _, lengths = runs(values)
    run_ends: Array = lengths.cumsum().repeat(lengths)
    return run_ends - np.arange(1, len(values) + 1)


def earlier_in_run(values: Array) -> Array:
    """How many members of its run come before each position."""
    return later_in_run(values[::-1])[::-1]


def ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Lay ranges end to end. Returns each member's range, and the member.

    >>> ranges(np.array([10, 20, 30]), np.array([2, 0, 3]))
    (array([0, 0, 2, 2, 2]), array([10, 11, 30, 31, 32]))
    """
    ends = lengths.cumsum()
    total = int(ends[-1]) if len(ends) else 0
    owner = np.bincount(ends, minlength=1)[:total].cumsum()  # several times faster than repeat
    members = (starts - (ends - lengths)).take(owner)
    members += np.arange(total)
    return owner, members


def pairs_within_runs(later: Array, block: slice) -> tuple[Array, Array]:
    """Pair each position of `block` with the later ones of its run, given `later_in_run`.

    >>> pairs_within_runs(later_in_run(np.array([4, 4, 7, 9, 9, 9])), slice(0, 6))
    (array([0, 3, 3, 4]), array([1, 4, 5, 5]))
    """
    first, second = ranges(np.arange(block.start + 1, block.stop + 1), later[block])
    first += block.start
    return first, second


def distinct(values: Array) -> Array:
    """The distinct values, rising. Sorting is several times faster than `np.unique`'s hashing."""
    ordered = np.sort(values, axis=None)
    return ordered.take(is_run_start(ordered).nonzero()[0])


def factorize(values: Array) -> tuple[Array, Array]:
    """The distinct values, rising, and each value's position among them.

    >>> factorize(np.array([7, 4, 7, 9]))
    (array([4, 7, 9]), array([1, 0, 1, 2]))
    """
    small_integers = values.dtype.kind == "i" and len(values) and values.min() >= 0
    if not small_integers or values.max() > 8 * len(values):
        return np.unique(values, return_inverse=True)
    present = np.zeros(int(values.max()) + 1, bool)
    present[values] = True
    found = present.nonzero()[0]
    position = np.empty(len(present), np.intp)
    position[found] = np.arange(len(found))
    return found, position.take(values)


def positions_in(chosen: Array, size: int) -> Array:
    """For each number below `size`, its position in `chosen`, or -1. Index -1 gives -1 too.

    >>> positions_in(np.array([3, 0]), 4).tolist()
    [1, -1, -1, 0, -1]
    """
    position = np.full(size + 1, -1, count_type(len(chosen)))
    position[chosen] = np.arange(len(chosen))
    return position


def order_by(keys: Sequence[Array]) -> Array:
    """The order that sorts by the first key, then the second, and so on. Keys are whole, from 0.

    Keys are packed into as few 64-bit words as hold them, since each word costs one sort.

    >>> order_by([np.array([1, 0, 1]), np.array([5, 9, 2])])
    array([1, 2, 0])
    """
    words: list[Array] = []
    free_bits = 0
    for key in keys:
        bits = int(key.max(initial=0)).bit_length()
        if not words or bits > free_bits:
            words.append(key.astype(np.int64))
            free_bits = 63 - bits
        else:
            words[-1] <<= bits
            words[-1] |= key
            free_bits -= bits
    return words[0].argsort() if len(words) == 1 else np.lexsort(words[::-1])


def falling_within(groups: Array, scores: Array) -> Array:
    """The order by rising groups, and then by falling scores, as 32-bit floats tell them apart.

    Ties keep their order. Sorting packed keys is several times faster than any `argsort`.

    >>> falling_within(np.array([0, 0, 0, 1]), np.array([-2.0, 0.5, -1.0, 9.0])).tolist()
    [1, 2, 0, 3]
    """
    bits = (-scores).astype(np.float32).view(np.int32).astype(np.int64)
    rank = np.where(bits < 0, ~bits, bits + 2**31)  # rises with the float
    n_bits = len(scores).bit_length()
    if int(groups.max(initial=0)).bit_length() + 32 + n_bits > 63:
        return ((groups.astype(np.int64) << 32) | rank).argsort(kind="stable")
    keys = (groups.astype(np.int64) << 32 | rank) << n_bits | np.arange(len(scores))
    return np.sort(keys) & 2**n_bits - 1


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The distinct rows in rising order, and each row's position among them. Cells are from -1 up.

    >>> [part.tolist() for part in distinct_rows(np.array([[2, 1], [0, 5], [2, 1]]))]
    [[[0, 5], [2, 1]], [1, 0, 1]]
    """
    order = order_by([np.zeros(len(rows), np.int8), *(rows.T + np.int32(1))])
    ordered = rows.take(order, axis=0)
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    position = np.empty(len(rows), np.intp)
    position[order] = is_new.cumsum() - 1
    return ordered[is_new], position


class Lookup:
    """Finds the position of keys among distinct rising ones, or -1.

    It is a perfect hash table where that is small enough. Next best is a word for each 32 possible
    keys, with a bit for each and the number of keys before them. Else it is a binary search.

    >>> Lookup(np.array([2, 5]), size=6).find(np.array([5, 3])).tolist()
    [1, -1]
    """

    def __init__(self, keys: Array, size: int) -> None:
        room = max(2**19, 8 * len(keys))
        self._table = positions_in(keys, size) if size <= room else None
        self._words, self._keys = None, keys[:0]
        if room < size <= 32 * room:
            self._words = np.zeros(size // 32 + 1, np.uint64)
            firsts = is_run_start(keys >> 5).nonzero()[0]
            bits = np.bitwise_or.reduceat(1 << (keys.astype(np.int64) & 31), firsts)
            self._words[keys.take(firsts) >> 5] = firsts << 32 | bits
        elif size > room:
            self._keys = np.append(keys, size)

    def find(self, keys: Array) -> Array:
        if self._table is not None:
            return self._table.take(keys)
        if self._words is not None:
            words = self._words.take(keys >> 5)
            up_to_it = words.astype(np.uint32) << (~keys.astype(np.uint32) & 31)
            rank = (words >> 32).astype(np.int32) + np.bitwise_count(up_to_it)
            return (rank & (up_to_it.view(np.int32) >> 31)) - 1  # the sign says if it is there
        position = self._keys.searchsorted(keys)
        return np.where(self._keys.take(position) == keys, position, -1)


def distinct_columns(bits: Array) -> tuple[Array, Array]:
    """The distinct columns of a boolean matrix, and which of them each column is.

    >>> found, position = distinct_columns(np.array([[1, 0, 1], [0, 1, 0]], bool))
    >>> found.astype(int).tolist(), position.tolist()
    ([[0, 1], [1, 0]], [1, 0, 1])
    """
    position = np.zeros(bits.shape[1], np.int64)
    for block in slices(len(bits), 30):
        for row in bits[block]:
            position = 2 * position + row
        position = factorize(position)[1].astype(np.int64)
    example = np.zeros(position.max(initial=-1) + 1, np.intp)
    example[position] = np.arange(len(position))
    return bits[:, example], position


def padded(rows: Sequence[Sequence[int]]) -> Array:
    """
    >>> padded([[4], [1, 2]]).tolist()
    [[4, -1], [1, 2]]
    """
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    matrix = np.full((len(rows), lengths.max(initial=0)), -1)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return matrix


def stratified_folds(strata: Array, shuffled: Array, n_folds: int) -> Array:
    """Each row's fold, or -1. The `shuffled` rows are dealt out like cards, stratum by stratum.

    >>> stratified_folds(np.array([0, 0, 1, 1, 1]), np.array([1, 4, 0, 2]), 2).tolist()
    [1, 0, 1, -1, 0]
    """
    fold = np.full(len(strata), -1)
    in_order = shuffled.take(strata.take(shuffled).argsort(kind="stable"))
    fold[in_order] = np.arange(len(in_order)) % n_folds
    return fold


def grouped_folds(strata: Array, shuffled: Array, n_folds: int, groups: Array | None) -> Array:
    """`stratified_folds`, with all rows of a group in the fold of the first that is drawn."""
    if groups is None:
        return stratified_folds(strata, shuffled, n_folds)
    firsts = shuffled.take(np.sort(np.unique(groups.take(shuffled), return_index=True)[1]))
    of_group, fold = np.full(groups.max() + 1, -1), np.full(len(strata), -1)
    of_group[groups.take(firsts)] = stratified_folds(strata, firsts, n_folds).take(firsts)
    fold[shuffled] = of_group.take(groups.take(shuffled))
    return fold
