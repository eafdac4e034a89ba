"""How Weka ranks rules: its own arithmetic, which decides last bits, and its order among ties."""

import math
from functools import cache

import numpy as np

from wekapriori.base.arrays import Array, distinct, factorize
from wekapriori.options import AprioriOptions
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import Measure, confidence
from wekapriori.select.top_k import Cutoff, Ranking, TopK

_MARGIN = 1000  # how many tolerances below the k-th value a gap is first looked for


WEKA_METRICS: dict[str, Measure] = {
    "confidence": confidence,
    "lift": lambda c: (c.r / c.p) / (c.q / c.n),
    "leverage": lambda c: c.r / c.n - (c.p / c.n) * (c.q / c.n),
    # The textbook has no + 1.
    "conviction": lambda c: (c.p.astype(float) * (c.n - c.q) / c.n) / (c.p - c.r + 1),
}


@cache
def critical_chi_square(level: float) -> float:
    """The least statistic whose P is at most `level`. As in Weka, P is 0 above 1425.

    >>> round(critical_chi_square(0.05), 4)
    3.8415
    """
    from statistics import NormalDist

    exact = NormalDist().inv_cdf(level / 2) ** 2 if level / 2 > 0 else math.inf
    return min(exact, math.nextafter(1425, math.inf))


def generation_keys(options: AprioriOptions, source: RuleSource, block: RuleBlock) -> list[Array]:
    """The order in which Weka makes rules, which settles ties in value and count."""
    premises = source.premises
    if options.class_rules:  # by length, first item, class label, and the other items
        unique, position = factorize(block.premise)
        first_item = premises.members(unique)[:, :1].reshape(-1).take(position)
        ranks = premises.ranks(block.premise)
        return [premises.lengths(block.premise), first_item, block.consequence, ranks]
    if options.metric_name == "confidence" and options.significance_level is None:
        return [premises.ranks(block.itemset), premises.ranks(block.consequence)]
    return [premises.ranks(block.itemset), premises.ranks(block.premise, as_binary=True)]


class GroupedTopK(TopK):
    """Weka 3.6's ranking, in which near-equal values count as equal.

    The least value of all opens a group, which takes the values within the tolerance of it. The
    least that is left opens the next, and so on. So rules below the best k can shift the groups,
    though never across a gap wider than the tolerance. We therefore keep the values within a
    `margin` below the cutoff, and start again with all values if there is no such gap among them.
    """

    def __init__(
        self, source: RuleSource, ranking: Ranking, tolerance: float, margin: float | None = None
    ) -> None:
        self._tolerance, self._margin = tolerance, margin or tolerance * _MARGIN
        self._below = [np.zeros(0)]
        super().__init__(source, ranking)

    def ranked(self) -> RuleBlock:
        block, values = self._raise_cutoff()
        if not block.size:
            return block
        known = distinct(np.concatenate([values, *self._below]))
        gaps = np.diff(known[known <= values.min()], prepend=self._cutoff.value - self._margin)
        if gaps.max() < self._tolerance:
            return GroupedTopK(self.source, self.ranking, self._tolerance, math.inf).ranked()
        unique, position = factorize(values)
        group = groups(known, self._tolerance).take(known.searchsorted(unique)).take(position)
        return block.take(self._order(block, group)[: self.ranking.k])

    def _new_cutoff(self, block: RuleBlock, values: Array) -> Cutoff:
        cutoff = Cutoff.of_kth(self.ranking.k, block, values, 2 * self._tolerance)
        # Other threads may be adding to the list.
        below = np.concatenate([self._below.pop(0) for _ in range(len(self._below))])
        near = below[below >= cutoff.value - self._margin]
        self._below.append(distinct(np.append(near, cutoff.value)))
        return cutoff

    def _admits(self, cutoff: Cutoff, block: RuleBlock, values: Array) -> Array:
        admitted = cutoff.admits(block.count_of_both, values, self._tolerance)
        is_near = ~admitted & (values < cutoff.value) & (values >= cutoff.value - self._margin)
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
    steps = (close, values[close], values[close - 1], opens[close - 1])
    walk = zip(*(array.tolist() for array in steps))
    for position, value, previous, previous_opens in walk:
        anchor = previous if previous_opens else anchor
        if value - anchor >= tolerance:
            opens[position], anchor = True, value
    return opens.cumsum()
