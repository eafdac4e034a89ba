"""How often two items share a basket, with small baskets weighing more, and each item's nearest."""

from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import (
    Array,
    earlier_in_run,
    falling_within,
    is_run_start,
    ranges,
    slices_by_weight,
    starts_of,
)
from wekapriori.base.data import Baskets

_PAIRS_PER_BLOCK = 2**19
_MANY_BASKETS = 1000
_SIZE_BITS = 16
_BYTES_PER_PAIR = 56
PRIOR = 10  # the weight of evidence that an item needs before it counts for much


def basket_weights(sizes: Array) -> Array:
    """Two items say more of each other in a small basket, and a single item says nothing."""
    return np.where(sizes > 1, np.maximum(sizes - 1, 1) ** -0.75, 0)


class Pairs(NamedTuple):
    first: Array
    second: Array
    weight: Array  # of the baskets with both
    n_baskets: Array

    def take(self, at: Array) -> "Pairs":
        return Pairs(*(array.take(at) for array in self))


def weighted_pairs(
    baskets: Baskets, sizes: Array, own_weights: Array, n_nearest: Array
) -> tuple[Array, Array, Pairs]:
    """The rising keys of all pairs with first < second, and their weights; and each item's nearest.

    A key is first * number of items + second. `sizes` also count the items that were left out.
    """
    n_items, rows = len(baskets.names), baskets.rows()
    holders = np.sort(baskets.items.astype(np.int64) * len(baskets) + rows) % len(baskets)
    n_holders, lengths = np.bincount(baskets.items, minlength=n_items), baskets.sizes()
    starts, weight_of_size = starts_of(n_holders), basket_weights(np.arange(2**_SIZE_BITS))
    least_count = 1 if len(baskets) < _MANY_BASKETS else 2  # once is no reason to give a shopper
    sizes = np.minimum(sizes, 2**_SIZE_BITS - 1)

    def pairs_of(block: slice) -> Pairs:
        """A pair's basket rides in the low bits of its key, as its size, so one sort is enough."""
        own = holders[starts[block.start] : starts[block.stop]]
        first = np.arange(block.start, block.stop).repeat(n_holders[block])
        nth, entries = ranges(baskets.starts.take(own), lengths.take(own))
        keys = (first * n_items << _SIZE_BITS | sizes.take(own)).take(nth)
        keys += baskets.items.take(entries).astype(np.int64) << _SIZE_BITS
        keys.sort()
        firsts = is_run_start(keys >> _SIZE_BITS).nonzero()[0]
        weight = np.add.reduceat(weight_of_size.take(keys & 2**_SIZE_BITS - 1), firsts)
        first, second = np.divmod(keys.take(firsts) >> _SIZE_BITS, n_items)
        return Pairs(first, second, weight, np.diff(firsts, append=len(keys)))

    def digest(block: slice) -> tuple[Array, Array, Pairs]:
        pairs = pairs_of(block)
        others = np.flatnonzero((pairs.first != pairs.second) & (pairs.n_baskets >= least_count))
        nearness = pairs.weight[others] / np.sqrt(own_weights.take(pairs.second[others]) + PRIOR)
        first = pairs.first.take(others)
        order = others.take(falling_within(first - block.start, nearness))
        nearest = order[earlier_in_run(first) < n_nearest.take(first)]
        half = pairs.take(np.flatnonzero(pairs.first < pairs.second))
        keys = half.first * n_items + half.second
        return keys, half.weight.astype(np.float32), pairs.take(nearest)

    work = np.bincount(baskets.items, lengths.take(rows), n_items)
    found, reserved = [], budget.Reservation("pairs of items", rows="fewer baskets")
    blocks = slices_by_weight(work, _PAIRS_PER_BLOCK)
    for part in threads.reported("counting pairs", digest, blocks):
        reserved.grow(_BYTES_PER_PAIR * len(part[0]))
        found.append(part)
    keys, weights, nearest = zip(*found)
    return np.concatenate(keys), np.concatenate(weights), Pairs(*map(np.concatenate, zip(*nearest)))
