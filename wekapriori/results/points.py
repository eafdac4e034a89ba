"""Suggestions by points: an item's base points, plus those of each pair rule that applies."""

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import (
    Array,
    earlier_in_run,
    falling_within,
    greatest_first,
    is_run_start,
    ranges,
    slices_by_weight,
)
from wekapriori.base.data import Baskets
from wekapriori.results.recommend import Suggestions

_OFFERS_PER_BLOCK = 2**18


class Scorecards:
    """One for each item. An *offer* gives an item points in one basket.

    Tea gives jam 0.3 points, which lifts it over milk, the best seller:

    >>> tea, jam, milk = np.array([[0], [1], [2]])
    >>> cards = Scorecards(tea, jam, np.array([0.3]), base_points=np.array([0.1, 0.1, 0.2]))
    >>> found = cards.suggest(Baskets(("tea", "jam", "milk"), np.array([0, 1]), tea), 2)
    >>> found.item.tolist(), found.rule.tolist(), found.points.tolist()
    ([1, 2], [0, -1], [0.4, 0.2])
    """

    def __init__(self, premise: Array, item: Array, points: Array, base_points: Array) -> None:
        """The rules come with their points falling."""
        self._n_items, self._n_rules = len(base_points), len(points)
        self._item, self._base_points = item, base_points
        self._points = np.append(points, [0, -np.inf])  # for a best seller, and a held item
        self._by_premise = premise.argsort(kind="stable")
        self._n_from = np.bincount(premise, minlength=self._n_items)
        self._n_against = np.bincount(premise[points < 0], minlength=self._n_items)
        self._best_sellers = greatest_first(base_points)

    def suggest(self, baskets: Baskets, n: int | None) -> Suggestions:
        most = min(n or self._n_items, self._n_items)
        budget.Reservation("suggestions", 96 * most * len(baskets), n="fewer for each basket")
        n_offers = np.bincount(baskets.rows(), self._n_from.take(baskets.items), len(baskets))

        def of_block(block: slice) -> tuple[Array, ...]:
            part = baskets.take(np.arange(block.start, block.stop))
            row, *others = self._best(*self._totals(*self._offers(part, most)), most)
            return row + block.start, *others

        blocks = slices_by_weight(n_offers + most + baskets.sizes(), _OFFERS_PER_BLOCK)
        found = threads.reported("suggesting", of_block, blocks)
        return Suggestions(*map(np.concatenate, zip(*found)))

    def _offers(self, baskets: Baskets, n: int) -> tuple[Array, Array, Array]:
        """Those of the rules, of enough best sellers, and one that bars each item in the basket."""
        rows, held = baskets.rows(), baskets.items
        entry, nth = ranges((self._n_from.cumsum() - self._n_from).take(held), self._n_from[held])
        rule = self._by_premise.take(nth)
        n_may_fail = np.bincount(rows, self._n_against.take(held) + 1, len(baskets)).astype(int)
        buyer, rank = ranges(np.zeros(len(baskets), int), np.minimum(n + n_may_fail, self._n_items))
        return (
            np.concatenate([rows.take(entry), buyer, rows]),
            np.concatenate([self._item.take(rule), self._best_sellers.take(rank), held]),
            np.append(rule, np.repeat([self._n_rules, self._n_rules + 1], [len(rank), len(held)])),
        )

    def _totals(self, row: Array, item: Array, rule: Array) -> tuple[Array, Array, Array, Array]:
        """Each row's items with their strongest rule and their points. One sort does it all."""
        bits = (self._n_rules + 1).bit_length()
        keys = np.sort((row * self._n_items + item) << bits | rule)
        rule, firsts = keys & 2**bits - 1, is_run_start(keys >> bits).nonzero()[0]
        row, item = np.divmod(keys.take(firsts) >> bits, self._n_items)
        points = np.add.reduceat(self._points.take(rule), firsts) + self._base_points.take(item)
        strongest = rule.take(firsts)
        return row, item, np.where(self._points.take(strongest) > 0, strongest, -1), points

    def _best(self, row: Array, item: Array, rule: Array, points: Array, n: int) -> list[Array]:
        """The `n` items of each row that have the most points."""
        kept = np.flatnonzero(points > -np.inf)
        kept = kept.take(falling_within(row.take(kept), points.take(kept)))
        kept = kept[earlier_in_run(row.take(kept)) < n]
        return [array.take(kept) for array in (row, item, rule, points)]
