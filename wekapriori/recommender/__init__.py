"""A recommender with no thresholds to guess: rules of one item to one item, each with points.

`pairs` weighs the baskets and finds each item's nearest, and `ridge` turns those into points.
"""

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import (
    Array,
    earlier_in_run,
    falling_within,
    greatest_first,
    positions_in,
)
from wekapriori.base.data import Baskets
from wekapriori.base.errors import InputError
from wekapriori.base.keywords import takes
from wekapriori.base.store import FlatStore
from wekapriori.mine.count.rows import local_rows
from wekapriori.options import LoadOptions, ReadOptions
from wekapriori.prepare import job_for
from wekapriori.read import Source, load_for_job
from wekapriori.read.request import Request
from wekapriori.recommender.pairs import Pairs, basket_weights, weighted_pairs
from wekapriori.recommender.ridge import regression_points
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules
from wekapriori.results.tallies import Tallies

_LEAST_COUNT, _FEW_ITEMS = 5, 1000  # a rarer item has no rules, unless it is among so few
# From which place among the best sellers on an item has how many neighbours
_NEIGHBOURS = {0: 300, 300: 100, 1500: 40, 4000: 16}
_MOST_FOR_A_PREMISE = 100
_WEIGHT_OF_POPULARITY = 0.35


@takes(LoadOptions)
def fit_recommender(data: Source, options: LoadOptions) -> Rules:
    """Pair rules with a column `points`, which their `recommend` adds up for a basket.

    `data` is anything that `load` reads as baskets. Best sellers fill any gap in the suggestions.
    """
    with job_for(options), budget.scope():
        baskets = baskets_to_fit(data, options)
        rows = local_rows(baskets)
        weights = basket_weights(baskets.sizes())
        own_weights = np.bincount(baskets.items, weights.repeat(baskets.sizes()), len(rows.items))
        pairs, points = _fitted(baskets, rows.item_counts, own_weights)
        singles = np.arange(len(rows.items))[:, None]
        store = FlatStore(rows.items, rows.n_rows, singles, rows.item_counts)
        rules = Rules(Itemsets(store, pairs.second), Itemsets(store, pairs.first), pairs.n_baskets)
        # The count itself only parts ties, such as those of items that are always bought alone.
        shares = (own_weights + 1e-4 * rows.item_counts) / weights.sum()
        base_points = (_WEIGHT_OF_POPULARITY * shares).round(12)
        rules._tallies = Tallies({}, best_sellers=rows.item_counts, base_points=base_points)
        rules.settings = {"baskets": f"{len(baskets):,}"}
        return rules.with_columns(points=points)


def baskets_to_fit(source: Source, options: ReadOptions) -> Baskets:
    data = load_for_job(source, Request(ReadOptions.among(options.given()), finds_customers=False))
    if not isinstance(data, Baskets):
        raise InputError(
            "a recommender needs baskets, but this is a table; see `layout` and `item`"
        )
    if data.schema.has_levels:
        raise InputError("a recommender suggests the items of one column; give one `item`")
    if data.sizes().max() < 2:
        raise InputError("a recommender needs baskets with two or more items")
    return data


def _fitted(baskets: Baskets, counts: Array, own_weights: Array) -> tuple[Pairs, Array]:
    """The strongest pairs of each premise, with their points falling."""
    n_used = max(np.count_nonzero(counts >= _LEAST_COUNT), _FEW_ITEMS)
    used = greatest_first(own_weights)[:n_used]
    ranked = baskets.renumbered(("",) * len(used), positions_in(used, len(counts)))
    tier = np.searchsorted([*_NEIGHBOURS], np.arange(len(used)), "right") - 1
    n_nearest, own_weights = np.take([*_NEIGHBOURS.values()], tier), own_weights.take(used)
    keys, weights, nearest = weighted_pairs(ranked, baskets.sizes(), own_weights, n_nearest)
    points = regression_points(keys, weights, own_weights, nearest).round(6)
    order = falling_within(nearest.second, abs(points))
    kept = order[earlier_in_run(nearest.second.take(order)) < _MOST_FOR_A_PREMISE]
    kept = kept[points.take(kept) != 0]
    kept = kept.take(greatest_first(points.take(kept)))
    pairs = nearest.take(kept)
    pairs = pairs._replace(first=used.take(pairs.first), second=used.take(pairs.second))
    return pairs, points.take(kept)
