"""Closed and maximal itemsets: filtered from Apriori's levels if those are few, or else
searched."""

import math

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array
from wekapriori.base.errors import MemoryBudgetError
from wekapriori.base.store import ItemsetStore
from wekapriori.mine.choice import Choice
from wekapriori.mine.count.rows import Rows
from wekapriori.mine.forecast import BYTES_PER_NODE, Forecast
from wekapriori.mine.lattice import Lattice, LatticeStore, Level, is_condensed
from wekapriori.mine.levels import apriori, can_be_searched, compiled
from wekapriori.mine.support import SupportCounter
from wekapriori.options import Kind

_FEW = 2**16  # frequent itemsets


def condensed(
    rows: Rows, min_count: int, kind: Kind, without: Array | None, max_length: int | None
) -> tuple[ItemsetStore, Array]:
    """A store, and the ids of the closed or maximal itemsets with up to `max_length` items."""
    support = SupportCounter(rows, (), min_count, without)
    with budget.scope():
        levels = _few_levels(rows, support, max_length + 1 if max_length else math.inf)
    if is_searched := levels is None:
        with budget.scope():
            levels = _searched(rows, support, kind, max_length)
    assert levels is not None
    store = LatticeStore(Lattice(rows.items, support.order, tuple(levels)))
    budget.Reservation("itemsets", store.nbytes + 16 * len(store))
    if is_searched:  # the other itemsets of its levels are mere prefixes
        is_kept = store.counts > 0
    else:
        lengths = range(len(levels))[: max_length and max_length + 1]
        is_kept = np.concatenate([is_condensed(levels, length, kind) for length in lengths])
    ids = is_kept[1:].nonzero()[0].astype(np.int32) + 1
    # A result that may have come either way is sorted, so that its order is the same.
    if not is_searched or max(len(ids), 2**store.longest - 1) <= _FEW:
        ids = ids.take(store.ranks(ids).argsort())
    return store, ids


def _few_levels(rows: Rows, support: SupportCounter, max_length: float) -> list[Level] | None:
    """All frequent itemsets, or None if the compiled search should take over."""
    levels = support.single_items()
    choice = Choice(rows.n_rows, levels[1].counts[0], max_length)

    def hands_over(at_any_cost: bool) -> bool:
        return can_be_searched(rows) and choice.prefers_compiled(levels, at_any_cost)

    def are_many() -> bool:
        return sum(level.size for level in levels[1:]) > _FEW

    try:
        for _ in apriori(levels, support, Forecast(levels, support, max_length, math.inf)):
            has_many_candidates = len(levels) > 2 and levels[-1].n_later.sum() > 16 * _FEW
            if hands_over(at_any_cost=are_many() or has_many_candidates):
                return None
    except MemoryBudgetError:
        if hands_over(at_any_cost=True):
            return None
        raise
    return None if are_many() and hands_over(at_any_cost=True) else levels


def _searched(
    rows: Rows, support: SupportCounter, kind: Kind, max_length: int | None
) -> list[Level]:
    reserved = budget.Reservation("itemsets", min_support="a higher support", max_length="")

    def watch(sizes: Array) -> None:
        reserved.resize(int(sizes.sum()) * BYTES_PER_NODE if sizes.sum() < 2**31 else 2**62)
        progress.report(f"about {sizes.sum():,} itemsets")

    return compiled(rows, support, watch, kind, max_length)
