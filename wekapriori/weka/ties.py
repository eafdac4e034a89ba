"""Weka 3.6's ranking, in which near-equal values count as equal."""

import math
from functools import partial

import numpy as np

from wekapriori.base.arrays import Array, distinct, factorize
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.select.top import Bar, OnBar, Rate, TieKeys, Top

_MARGIN = 1000  # how many tolerances below the N-th value a gap is first looked for


class GroupedTop(Top):
    """The least value of all opens a group that takes those within the tolerance of it, the least
    that is left opens the next, and so on. So rules outside the best N can shift the groups, though
    never across a gap, and the values just below the bar are kept.
    """

    def __init__(
        self,
        source: RuleSource,
        n: int,
        rate: Rate,
        tie_keys: TieKeys,
        on_bar: OnBar,
        tolerance: float,
        margin: float | None = None,
    ) -> None:
        self._again = partial(GroupedTop, source, n, rate, tie_keys, on_bar, tolerance, math.inf)
        self._tolerance, self._margin = tolerance, margin or tolerance * _MARGIN
        self._below = [np.zeros(0)]
        super().__init__(source, n, rate, tie_keys, on_bar)

    def ranked(self) -> RuleBlock:
        block, values = self._raise_bar()
        if not block.size:
            return block
        known = distinct(np.concatenate([values, *self._below]))
        gaps = np.diff(known[known <= values.min()], prepend=self._bar.value - self._margin)
        if gaps.max() < self._tolerance:  # where the groups start lies beyond what was kept
            return self._again().ranked()
        own, position = factorize(values)
        group = groups(known, self._tolerance).take(known.searchsorted(own)).take(position)
        return block.take(self._order(block, group)[: self._n])

    def _new_bar(self, block: RuleBlock, values: Array) -> Bar:
        bar = Bar.of_nth(self._n, block, values, reach=2 * self._tolerance)
        # Other threads may be adding to the list.
        below = np.concatenate([self._below.pop(0) for _ in range(len(self._below))])
        self._below.append(distinct(np.append(below[below >= bar.value - self._margin], bar.value)))
        return bar

    def _admits(self, bar: Bar, block: RuleBlock, values: Array) -> Array:
        admitted = bar.admits(block, values, reach=self._tolerance)
        is_near = ~admitted & (values < bar.value) & (values >= bar.value - self._margin)
        self._below.append(distinct(values[is_near]))
        return admitted


def groups(values: Array, tolerance: float) -> Array:
    """Each distinct rising value's group.

    >>> groups(np.array([1.0, 1.6, 2.2, 2.8, 9.0]), tolerance=1).tolist()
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
