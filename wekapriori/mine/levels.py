"""Apriori's loop: from each level of frequent itemsets, make the next."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import cast

from wekapriori.base import budget, progress, threads
from wekapriori.base.arrays import Array, slices_by_weight
from wekapriori.base.errors import MemoryBudgetError
from wekapriori.mine.choice import Choice
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.forecast import Forecast
from wekapriori.mine.lattice import Lattice, Level
from wekapriori.mine.merge import merge_prefixes
from wekapriori.mine.prune import SubsetTable, prune_by_subsets
from wekapriori.mine.support import SupportCounter
from wekapriori.options import Kind

_CANDIDATES_PER_BLOCK, _COUNTS_PER_BLOCK = 2**16, 2**22


def mine(
    rows: Rows,
    min_count: int,
    *,
    targets: Sequence[Rows] = (),
    without: Array | None = None,
    max_length: int | None = None,
    max_candidates: int | None = None,
    only_free: bool = False,
    with_links: bool = False,
) -> Lattice:
    """All itemsets that `min_count` rows hold, made of any items but those in `without`.

    `targets` are parts of the rows, such as those of each class. With them an itemset is frequent
    if `min_count` rows of some one target hold it, and it gets a joint count for each.

    `max_candidates` is for callers that choose their own limits, and choose again when refused.
    `only_free` leaves out each itemset with the count of a non-empty subset, and its supersets.
    """
    with budget.scope():
        support = SupportCounter(rows, targets, min_count, without)
        levels = support.single_items()
        forecast = Forecast(levels, support, max_length or math.inf, max_candidates or math.inf)
        may_hand_over = can_be_searched(rows) and not (targets or only_free)
        choice = Choice(rows.n_rows, levels[1].counts[0], max_length or math.inf)
        for _ in apriori(levels, support, forecast, only_free):
            if may_hand_over and choice.prefers_compiled(levels):
                may_hand_over = False
                with suppress(MemoryBudgetError), budget.scope():  # Apriori knows what to advise
                    watch = forecast.of_tree(with_links)
                    levels[:] = compiled(rows, support, watch, "all", max_length)
                    forecast.check_candidates()
                    break

    budget.Reservation("itemsets", forecast.n_bytes())
    lattice = Lattice(rows.items, support.order, tuple(levels))
    if with_links:
        lattice.link()
    return lattice


def apriori(
    levels: list[Level], support: SupportCounter, forecast: Forecast, only_free: bool = False
) -> Iterator[None]:
    """Add level after level. It yields before each, so that the caller can hand the job over."""
    progress.report(f"level 1: {levels[1].size:,} itemsets")
    while levels[-1].n_later.any() and len(levels) <= forecast.max_length:
        yield
        forecast.check_next_level()
        if len(levels) == 2:  # every pair is a candidate, and a counter finds them faster whole
            blocks = support.frequent_pairs(levels, forecast.check_pairs)
        else:
            blocks = _next_level(levels, support)
        if only_free:
            blocks = (block.where(~block.is_implied[0]) for block in blocks)
        level = Level.join(forecast.watching(blocks))
        if not level.size:
            return
        levels.append(level)


def can_be_searched(rows: Rows) -> bool:
    """The compiled search needs all rows in this process, and keeps no relatives apart."""
    return isinstance(rows, LocalRows) and not rows.items.catalogue.relatives


def compiled(
    rows: Rows,
    support: SupportCounter,
    watch: Callable[[Array], None],
    kind: Kind,
    max_length: int | None,
) -> list[Level]:
    from wekapriori.mine.depth import depth_first

    baskets, singles = cast(LocalRows, rows).as_baskets(), support.single_items()
    return depth_first(baskets, support.order, singles, support.min_count, kind, max_length, watch)


def _next_level(levels: list[Level], support: SupportCounter) -> Iterator[Level]:
    """The next level, in blocks that stay in the processor's cache."""
    last, table = levels[-1], SubsetTable(levels[-2], levels[-1])
    support.prepare(last)

    def one_pass(part: slice) -> Level:
        candidates = merge_prefixes(last, part)
        candidates = prune_by_subsets(candidates, table)
        counted = support.count(levels, candidates)
        return support.keep_frequent(levels, counted)

    size = min(_CANDIDATES_PER_BLOCK, _COUNTS_PER_BLOCK // len(last.counts))
    return threads.in_parallel(one_pass, slices_by_weight(last.n_later, size))
