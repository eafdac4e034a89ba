"""One cycle of the descent: the itemsets at a support, and the best of their rules."""

import math
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.errors import MemoryBudgetError
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import Counts, least_confidence
from wekapriori.rules.search import RuleSearch
from wekapriori.select.top import Bar, Top
from wekapriori.weka.measures import WEKA_METRICS, chi_square, critical_chi_square
from wekapriori.weka.order import generation_keys
from wekapriori.weka.settings import Descent
from wekapriori.weka.ties import GroupedTop

_SCOUTED_CANDIDATES = 2**12  # of one level; a look ahead must stay cheap


class Cycle(NamedTuple):
    min_count: int
    source: RuleSource
    top: Top


class CycleMiner:
    """Mines one cycle after another. The rows keep their bitmaps in between."""

    def __init__(self, rows: Rows, descent: Descent, labels: Array | None) -> None:
        self.rows, self.descent, upper_bound = rows, descent, descent.upper_bound
        self.search = RuleSearch(rows, labels, zero_as_missing=descent.zero_as_missing)
        self._short_down_to, self._leap_share = math.inf, 0.25
        self.max_count = math.trunc(upper_bound * rows.n_rows + 0.5) if upper_bound < 1 else None

    def min_count(self, support: float) -> int:
        exact = support * self.rows.n_rows
        return math.trunc(exact + 0.5) if not self.descent.class_rules else math.ceil(exact - 1e-6)

    def is_surely_short(self, min_count: int) -> bool:
        """Whether a cycle is known to have too few rules, without mining it.

        Lowering the support loses no rule. So where the steps are fine, one look well ahead that
        finds too few settles all the cycles up to there.
        """
        leap = int(min_count * self._leap_share)
        if min_count < self._short_down_to and leap >= 5 * max(
            self.descent.delta * self.rows.n_rows, 1
        ):
            with suppress(TooManyItemsetsError, MemoryBudgetError), budget.scope():
                self.run(min_count - leap, _SCOUTED_CANDIDATES)
            if min_count < self._short_down_to:
                self._leap_share /= 2
                for rows in (self.rows, *self.search.targets):  # those of items not yet needed
                    if isinstance(rows, LocalRows):
                        rows.forget_bitmaps()
        return min_count >= self._short_down_to

    def run(self, min_count: int, max_candidates: int | None = None) -> Cycle:
        descent, support = self.descent, min_count / self.rows.n_rows
        min_confidence = least_confidence(descent.metric, descent.min_metric, support)
        source = self.search.source(min_count, min_confidence, max_candidates=max_candidates)

        def rate(block: RuleBlock) -> tuple[RuleBlock, Array]:
            counts = source.counts(block)
            values = WEKA_METRICS[descent.metric](counts)
            keep = values >= descent.min_metric
            if self.max_count is not None:
                keep &= counts.r <= self.max_count
            if descent.significance is not None:
                keep &= chi_square(counts) >= critical_chi_square(descent.significance)
            return block.where(keep), values if keep.all() else values.take(keep.nonzero()[0])

        def may_pass(counts: Array, length: int) -> Array:
            """No rule beats one whose sides each have just the rows of the whole."""
            best = WEKA_METRICS[descent.metric](Counts(counts, counts, counts, self.rows.n_rows))
            return (best >= descent.min_metric - 1e-9) & (counts <= (self.max_count or math.inf))

        def on_bar(bar: Bar, held: RuleBlock) -> None:
            """Nothing beats a confidence of 1 but a higher count, or else an earlier itemset."""
            if (
                descent.metric == "confidence"
                and bar.value == 1
                and tolerance * self.rows.n_rows < 0.25
            ):
                longest = source.premises.lengths(held.itemset).max()
                source.demand.may_serve = lambda counts, k: (
                    counts >= bar.count_at_value + (k > longest)
                )

        if descent.metric != "confidence":
            source.demand.may_serve = may_pass
        tolerance, tie_keys = (
            descent.version.tie_tolerance,
            partial(generation_keys, descent, source),
        )
        ranking = (source, max(descent.num_rules, 0), rate, tie_keys, on_bar)
        top = GroupedTop(*ranking, tolerance) if tolerance else Top(*ranking)
        if not top.is_full:
            self._short_down_to = min_count
        return Cycle(min_count, source, top)
