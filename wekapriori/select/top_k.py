"""The best k rules of a source, by a measure and then by count, without holding all of them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, factorize, later_in_run, order_by
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import Counts, Measure

_SPARE_RULES = 2**17
_BYTES_PER_RULE = 120  # held, joined and sorted


class Ranking(NamedTuple):
    """Which rules take part, and how they are ordered."""

    k: int
    measure: Measure
    qualifies: Callable[[RuleBlock, Counts, Array], Array | bool]  # also gets the measure's values
    tie_keys: Callable[[RuleSource, RuleBlock], list[Array]]  # for equal values and counts
    # Is told each new cutoff and the rules that reach it, so that it can prune the source.
    on_cutoff: Callable[["Cutoff", RuleBlock], None] = lambda *_: None
    # From this length on, a rule with a needless item ranks just below the same rule without it.
    shorter_first_from: float = math.inf


def by_sides(source: RuleSource, block: RuleBlock) -> list[Array]:
    """The tie keys of `Rules.sort`."""
    return [source.premises.ranks(block.premise), source.consequences.ranks(block.consequence)]


class Cutoff(NamedTuple):
    """The value and the count of the k-th best rule so far, which any further rule must reach.

    Values that differ by no more than a `tolerance` count as equal.
    """

    value: float = -math.inf
    count_at_value: int = 0

    @classmethod
    def of_kth(cls, k: int, block: RuleBlock, values: Array, tolerance: float = 0) -> "Cutoff":
        kth = np.partition(values, -k)[-k]
        is_above = values > kth + tolerance
        tied_counts = block.count_of_both[(values >= kth) & ~is_above]
        places_left = k - is_above.sum()
        return cls(float(kth), int(np.partition(tied_counts, -places_left)[-places_left]))

    def admits(self, counts: Array, values: Array, tolerance: float = 0) -> Array:
        ties = values >= self.value - tolerance
        return (values > self.value) | (ties & (counts >= self.count_at_value))


class TopK:
    """Makes the rules of a source once, and holds only those that may be among the best."""

    def __init__(self, source: RuleSource, ranking: Ranking) -> None:
        self.source, self.ranking, self._cutoff = source, ranking, Cutoff()
        self.n_qualified = 0  # of the rules that were made
        self._blocks, self._values = [RuleBlock.join([])], [np.zeros(0)]
        size, limit = 0, 2 * ranking.k + _SPARE_RULES
        reserved = budget.Reservation("rules", top="a lower `num_rules`")
        for n_qualified, block, values in self._rated() if ranking.k > 0 else ():
            self.n_qualified += n_qualified
            self._blocks.append(block)
            self._values.append(values)
            size += block.size
            reserved.resize(size * _BYTES_PER_RULE)
            if size > limit:
                leaders = self._raise_cutoff()[0]
                ranking.on_cutoff(self._cutoff, leaders)
                size, limit = leaders.size, 2 * leaders.size + _SPARE_RULES

    def _rated(self) -> Iterator[tuple[int, RuleBlock, Array]]:
        """A rule with a needless item ties with one that is an item shorter, and ranks below it. So
        unless a leader has that length, such rules need not be made. They can be billions."""
        source, tasks = self.source, self.source.tasks
        if self.ranking.shorter_first_from > max(tasks, default=0):
            yield from source.blocks(self._rate)
            return
        for length in tasks:
            yield from source._replace(tasks={length: tasks[length]}).blocks(self._rate)
            leaders = self.ranked()
            if leaders.size == self.ranking.k and self._cutoff.value > -math.inf:
                self.ranking.on_cutoff(self._cutoff, leaders)
            lengths = source.premises.lattice.lengths.take(leaders.itemset)
            is_long_enough = length >= self.ranking.shorter_first_from
            source.bounds.only_free = is_long_enough and length not in lengths

    @property
    def is_full(self) -> bool:
        return self.n_qualified >= self.ranking.k

    def ranked(self) -> RuleBlock:
        block, values = self._raise_cutoff()
        return block.take(self._order(block, factorize(values)[1])[: self.ranking.k])

    def _rate(self, block: RuleBlock) -> tuple[int, RuleBlock, Array]:
        """How many of the rules qualify, and those that reach the cutoff, with their values."""
        counts = self.source.counts(block)
        values = self.ranking.measure(counts)
        keep = np.broadcast_to(self.ranking.qualifies(block, counts, values), len(values))
        block, values = block.where(keep), values if keep.all() else values.take(keep.nonzero()[0])
        return block.size, *self._above_cutoff(block, values)

    def _new_cutoff(self, block: RuleBlock, values: Array) -> Cutoff:
        return Cutoff.of_kth(self.ranking.k, block, values)

    def _admits(self, cutoff: Cutoff, block: RuleBlock, values: Array) -> Array:
        return cutoff.admits(block.count_of_both, values)

    def _above_cutoff(self, block: RuleBlock, values: Array) -> tuple[RuleBlock, Array]:
        if self._cutoff.value == -math.inf:
            return block, values
        admitted = self._admits(self._cutoff, block, values)
        return block.where(admitted), values[admitted]

    def _raise_cutoff(self) -> tuple[RuleBlock, Array]:
        """The rules that still have a chance, and their values."""
        block, values = RuleBlock.join(self._blocks), np.concatenate(self._values)
        k = self.ranking.k
        if block.size > k:
            self._cutoff = self._new_cutoff(block, values)
            block, values = self._above_cutoff(block, values)
        if block.size > 2 * k + _SPARE_RULES:  # very many tie, and k of each value will do
            order = self._order(block, factorize(values)[1])[::-1]
            order = order[later_in_run(values.take(order)) < k]
            block, values = block.take(order), values.take(order)
        self._blocks, self._values = [block], [values]
        return block, values

    def _order(self, block: RuleBlock, rank_of_value: Array) -> Array:
        falling = [key.max(initial=0) - key for key in (rank_of_value, block.count_of_both)]
        return order_by([*falling, *self.ranking.tie_keys(self.source, block)])
