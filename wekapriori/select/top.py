"""The best N of a stream of rules: by value, then by count, then in a given order."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, factorize, later_in_run, order_by
from wekapriori.rules.make import RuleBlock, RuleSource

Rate = Callable[[RuleBlock], tuple[RuleBlock, Array]]  # keeps the rules that qualify; their values
TieKeys = Callable[[RuleBlock], list[Array]]

OnBar = Callable[["Bar", RuleBlock], None]  # is told each new bar, and the rules that reach it

_SPARE_RULES = 2**17
_BYTES_PER_RULE = 120  # held, joined and sorted


class Bar(NamedTuple):
    """What a rule must reach to have a chance: the value and the count of the N-th best so far.

    Values within some `reach` of the bar's count as ties.
    """

    value: float = -math.inf
    count_at_value: int = 0

    @classmethod
    def of_nth(cls, n: int, block: RuleBlock, values: Array, reach: float = 0) -> "Bar":
        nth = np.partition(values, -n)[-n]
        is_above = values > nth + reach
        tied_counts, places_left = (
            block.count_of_both[(values >= nth) & ~is_above],
            n - is_above.sum(),
        )
        return cls(float(nth), int(np.partition(tied_counts, -places_left)[-places_left]))

    def admits(self, block: RuleBlock, values: Array, reach: float = 0) -> Array:
        ties = values >= self.value - reach
        return (values > self.value) | (ties & (block.count_of_both >= self.count_at_value))


class Top:
    """Makes the rules of a source once, and holds only those that may be among the best `n`."""

    def __init__(
        self, source: RuleSource, n: int, rate: Rate, tie_keys: TieKeys, on_bar: OnBar
    ) -> None:
        self._n, self._tie_keys, self._bar = n, tie_keys, Bar()
        self._blocks, self._values = [RuleBlock.join([])], [np.zeros(0)]
        size, limit, held = 0, 2 * n + _SPARE_RULES, budget.Hold("rules", top="a lower `num_rules`")
        for block, values in source.blocks(lambda made: self._sift(*rate(made))) if n > 0 else ():
            self._blocks.append(block)
            self._values.append(values)
            size += block.size
            held.resize(size * _BYTES_PER_RULE)
            if size > limit:
                leaders = self._raise_bar()[0]
                size = leaders.size
                on_bar(self._bar, leaders)
                limit = 2 * size + _SPARE_RULES

    @property
    def is_full(self) -> bool:
        """Whether there are at least `n` rules."""
        return sum(block.size for block in self._blocks) >= self._n

    def ranked(self) -> RuleBlock:
        block, values = self._raise_bar()
        return block.take(self._order(block, factorize(values)[1])[: self._n])

    def _new_bar(self, block: RuleBlock, values: Array) -> Bar:
        return Bar.of_nth(self._n, block, values)

    def _admits(self, bar: Bar, block: RuleBlock, values: Array) -> Array:
        return bar.admits(block, values)

    def _sift(self, block: RuleBlock, values: Array) -> tuple[RuleBlock, Array]:
        if self._bar.value == -math.inf:
            return block, values
        admitted = self._admits(self._bar, block, values)
        return block.where(admitted), values[admitted]

    def _raise_bar(self) -> tuple[RuleBlock, Array]:
        """The rules that still have a chance, and their values."""
        block, values = RuleBlock.join(self._blocks), np.concatenate(self._values)
        if block.size > self._n:
            self._bar = self._new_bar(block, values)
            block, values = self._sift(block, values)
        if block.size > 2 * self._n + _SPARE_RULES:  # a flood of ties: n of each value will do
            order = self._order(block, factorize(values)[1])[::-1]
            order = order[later_in_run(values.take(order)) < self._n]
            block, values = block.take(order), values.take(order)
        self._blocks, self._values = [block], [values]
        return block, values

    def _order(self, block: RuleBlock, rank_of_value: Array) -> Array:
        falling = [key.max(initial=0) - key for key in (rank_of_value, block.count_of_both)]
        return order_by([*falling, *self._tie_keys(block)])
