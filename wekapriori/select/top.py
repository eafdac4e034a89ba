"""The best N of a stream of rules: by metric, then by count, then in a given order."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori import job
from wekapriori.arrays import Array, distinct, factorize, later_in_run, order_by
from wekapriori.rules.make import RuleBlock, RuleSource

Rate = Callable[[RuleBlock], tuple[RuleBlock, Array]]  # keeps the rules that qualify; their values
TieKeys = Callable[[RuleBlock], list[Array]]

_SPARE_RULES = 2**17
_BYTES_PER_RULE = 120  # held, joined and sorted
_MARGIN = 1000  # how many tolerances below the N-th value a gap is first looked for


class _Bar(NamedTuple):
    """What a rule must reach to have a chance: the value and the count of the N-th best so far."""

    value: float = -math.inf
    count_at_value: int = 0

    def admits(self, block: RuleBlock, values: Array, tolerance: float) -> Array:
        ties = values >= self.value - tolerance
        return (values > self.value) | (ties & (block.count_of_both >= self.count_at_value))


class Top:
    """Makes all rules of a source once, and holds only those that may be among the best `n`.

    With a `tolerance`, values rank in groups as in Weka 3.6: the least value opens a group that
    takes all within the tolerance of it, the least that is left opens the next, and so on.
    """

    def __init__(
        self,
        source: RuleSource,
        n: int,
        rate: Rate,
        tie_keys: TieKeys,
        tolerance: float = 0.0,
        margin: float | None = None,
    ) -> None:
        self._source, self._n, self._rate, self._tie_keys = source, n, rate, tie_keys
        self._tolerance, self._margin = tolerance, tolerance * (margin or _MARGIN)
        self._bar = _Bar()
        self._blocks, self._values = [RuleBlock.join([])], [np.zeros(0)]
        self._anchors = [np.zeros(0)]  # values of dropped rules, which may still open a group
        held, limit, memory = 0, 2 * n + _SPARE_RULES, job.Hold("rules", top="a lower -N")
        for block, values, dropped in source.blocks(self._choose) if n > 0 else ():
            self._blocks.append(block)
            self._values.append(values)
            self._anchors.append(dropped)
            held += block.size + len(dropped)
            memory.resize(held * _BYTES_PER_RULE)
            if held > limit:
                self._raise_bar()
                held = self._blocks[0].size + len(self._anchors[0])
                limit = 2 * held + _SPARE_RULES

    @property
    def is_full(self) -> bool:
        """Whether there are at least `n` rules."""
        return sum(block.size for block in self._blocks) >= self._n

    def ranked(self) -> RuleBlock:
        self._raise_bar()
        block, values = self._blocks[0], self._values[0]
        levels, level = factorize(values)
        if self._tolerance and block.size:
            known = distinct(np.concatenate([levels, self._anchors[0]]))
            up_to_least = known[known <= levels[0]]
            gaps = np.diff(up_to_least, prepend=self._bar.value - self._margin)
            if gaps.max() < self._tolerance:  # where the groups start lies beyond what was kept
                same = (self._source, self._n, self._rate, self._tie_keys, self._tolerance)
                return Top(*same, margin=math.inf).ranked()
            level = _groups(known, self._tolerance).take(known.searchsorted(levels)).take(level)
        return block.take(self._order(block, level)[: self._n])

    def _choose(self, block: RuleBlock) -> tuple[RuleBlock, Array, Array]:
        return self._sift(*self._rate(block))

    def _sift(self, block: RuleBlock, values: Array) -> tuple[RuleBlock, Array, Array]:
        """The rules that reach the bar, their values, and the values just below it."""
        bar = self._bar
        if bar.value == -math.inf:
            return block, values, values[:0]
        admitted = bar.admits(block, values, self._tolerance)
        near = ~admitted & (values < bar.value) & (values >= bar.value - self._margin)
        return block.where(admitted), values[admitted], distinct(values[near])

    def _raise_bar(self) -> None:
        block, values = RuleBlock.join(self._blocks), np.concatenate(self._values)
        anchors = np.concatenate(self._anchors)
        if block.size > self._n:
            nth = np.partition(values, -self._n)[-self._n]
            clearly_above = (values > nth) & (values > nth + 2 * self._tolerance)
            at_nth = block.count_of_both[(values >= nth) & ~clearly_above]
            places_left = self._n - int(clearly_above.sum())
            self._bar = _Bar(float(nth), int(np.partition(at_nth, -places_left)[-places_left]))
            block, values, dropped = self._sift(block, values)
            anchors = np.concatenate([anchors[anchors >= nth - self._margin], dropped, [nth]])
        if block.size > 2 * self._n + _SPARE_RULES:  # a flood of ties: n of each value will do
            order = self._order(block, factorize(values)[1])[::-1]
            order = order[later_in_run(values.take(order)) < self._n]
            block, values = block.take(order), values.take(order)
        self._blocks, self._values, self._anchors = [block], [values], [distinct(anchors)]

    def _order(self, block: RuleBlock, level: Array) -> Array:
        falling = [key.max(initial=0) - key for key in (level, block.count_of_both)]
        return order_by([*falling, *self._tie_keys(block)])


def _groups(values: Array, tolerance: float) -> Array:
    """Each distinct rising value's group.

    >>> _groups(np.array([1.0, 1.6, 2.2, 2.8, 9.0]), tolerance=1).tolist()
    [1, 1, 2, 2, 3]
    """
    opens = np.diff(values, prepend=-np.inf) >= tolerance  # after a gap a group opens for sure
    close = (~opens).nonzero()[0]
    anchor = 0.0
    walk = zip(
        close.tolist(),
        values[close].tolist(),
        values[close - 1].tolist(),
        opens[close - 1].tolist(),
    )
    for position, value, previous, previous_opens in walk:
        anchor = previous if previous_opens else anchor
        if value - anchor >= tolerance:
            opens[position], anchor = True, value
    return opens.cumsum()
