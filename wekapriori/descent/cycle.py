"""One cycle of the descent: the itemsets at a support, and the best of their rules."""

import math
from contextlib import suppress
from typing import NamedTuple

from wekapriori import job
from wekapriori.arrays import Array
from wekapriori.errors import MemoryBudgetError
from wekapriori.mine.rows import LocalRows, Rows
from wekapriori.mine.search import TooManyItemsetsError
from wekapriori.rules import make
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.metrics import WEKA_METRICS, chi_square, critical_chi_square, least_confidence
from wekapriori.rules.search import RuleSearch
from wekapriori.select.top import Top
from wekapriori.write.report import Report, Style, class_rule_keys

_SCOUTED_CANDIDATES = 2**12  # of one level; a look ahead must stay cheap


class Cycle(NamedTuple):
    min_count: int
    source: RuleSource
    top: Top


class CycleMiner:
    """Mines one cycle after another. The rows keep their bitmaps in between."""

    def __init__(
        self, rows: Rows, style: Style, labels: Array | None, drop_zeros: bool, upper_bound: float
    ) -> None:
        self.rows, self.style = rows, style
        self.search = RuleSearch(rows, labels, zero_as_missing=drop_zeros)
        self.labels = self.search.labels
        self._short_down_to, self._leap_share = math.inf, 0.25
        self.max_count = math.trunc(upper_bound * rows.n_rows + 0.5) if upper_bound < 1 else None

    def min_count(self, support: float) -> int:
        exact = support * self.rows.n_rows
        return math.trunc(exact + 0.5) if self.labels is None else math.ceil(exact - 1e-6)

    def is_surely_short(self, min_count: int, rows_per_step: float) -> bool:
        """Whether a cycle is known to have too few rules, without mining it.

        Lowering the support loses no rule. So where the steps are fine, one look well ahead that
        finds too few settles all the cycles up to there.
        """
        leap = int(min_count * self._leap_share)
        if min_count < self._short_down_to and leap >= 5 * max(rows_per_step, 1):
            with suppress(TooManyItemsetsError, MemoryBudgetError), job.scope():
                self.run(min_count - leap, _SCOUTED_CANDIDATES)
            if min_count < self._short_down_to:
                self._leap_share /= 2
                for rows in (self.rows, *self.search.targets):  # those of items not yet needed
                    if isinstance(rows, LocalRows):
                        rows.forget_bitmaps()
        return min_count >= self._short_down_to

    def run(self, min_count: int, max_candidates: int | None = None) -> Cycle:
        style = self.style
        min_confidence = least_confidence(
            style.metric, style.min_metric, min_count / self.rows.n_rows
        )
        source = self.search.source(min_count, min_confidence, max_candidates=max_candidates)

        def rate(block: RuleBlock) -> tuple[RuleBlock, Array]:
            counts = source.counts(block)
            values = WEKA_METRICS[style.metric](counts)
            keep = values >= style.min_metric
            if self.max_count is not None:
                keep &= counts.r <= self.max_count
            if style.significance is not None:
                keep &= chi_square(counts) >= critical_chi_square(style.significance)
            return block.where(keep), values if keep.all() else values.take(keep.nonzero()[0])

        def generation_order(block: RuleBlock) -> list[Array]:
            if self.labels is not None:
                return class_rule_keys(source, block)
            ranks = source.premises.ranks
            if style.metric == "confidence" and style.significance is None:
                return [ranks(block.itemset), ranks(block.consequence)]
            return [ranks(block.itemset), ranks(block.premise, as_binary=True)]

        wanted = max(style.num_rules, 0)
        top = Top(source, wanted, rate, generation_order, style.version.tie_tolerance)
        if not top.is_full:
            self._short_down_to = min_count
        return Cycle(min_count, source, top)

    def report(self, cycle: Cycle, support: float, cycles: int) -> Report:
        large, instances = None, cycle.min_count
        if self.labels is not None:
            lattice = cycle.source.premises.lattice
            everything = make.class_rules(lattice, self.rows, self.labels, cycle.min_count, 0)
            large = RuleBlock.join(everything.blocks(lambda block: block))
            instances = math.trunc(support * self.rows.n_rows + 0.5)
        made = cycle.source._replace(tasks=[])
        return Report(self.style, support, instances, cycles, made, large, cycle.top.ranked())
